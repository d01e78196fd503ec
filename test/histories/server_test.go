package histories

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xmlquery"

	"oneplan/test/onetest"
)

// This file reads all that a server stores. It uses nothing of the product.

var owned = []any{-2, -1, -1}

// pools gives the arguments that list each of the server's pools.
var pools = map[string][]any{
	"cluster": nil, "host": nil, "group": nil, "user": nil, "datastore": nil, "vdc": nil, "market": nil,
	"secgroup": owned, "vn": owned, "image": owned, "template": owned, "vmgroup": owned, "vrouter": owned,
	"backupjob": owned, "marketapp": owned, "vm": {-2, -1, -1, -1},
}

// poolOf gives the server's word for a kind of a spec.
func poolOf(kind string) string {
	others := map[string]string{
		"network": "vn", "security_group": "secgroup", "user_quotas": "user", "group_quotas": "group",
		"default_user_quotas": "userquota", "default_group_quotas": "groupquota", "drain": "host",
		"virtual_router": "vrouter", "marketplace": "market", "marketplace_app": "marketapp",
	}
	if pool, isOther := others[kind]; isOther {
		return pool
	}
	return strings.ReplaceAll(kind, "_", "")
}

// noise matches what changes by itself, what follows from another object, and the marks of creation.
var noise = regexp.MustCompile(`(^|/)(MONITORING|HISTORY_RECORDS|HOST_SHARE|LOGIN_TOKEN|PREV_STATE|PREV_LCM_STATE|` +
	`RESCHED|[SE]TIME|REGTIME|MODTIME|NEXT_INDEX|(TOTAL|FREE|USED)_MB|USED_LEASES|\w+_USED|CLONING_OPS|` +
	`(UPDATED|OUTDATED|UPDATING|ERROR)_VMS|DEFAULT_\w+_QUOTAS/DEFAULT|SCHED_MESSAGE|TOKEN_PASSWORD|ONEPLAN_\w+|` +
	`AUTOMATIC_\w+|DEPLOY_ID|TM_MAD_SYSTEM)(\[[^\]]*\])?(/|$)|` +
	`^(VMS|IMAGES|CLONES|RUNNING_VMS|DEFAULT_\w+_QUOTAS)(/|$)|` +
	`^ROLES/ROLE[^/]*/VMS$|` +
	// A datastore's template repeats its type from the first update on.
	`^TEMPLATE/(TYPE|HYPERVISOR|HOSTNAME|ARCH|TOTALCPU|TOTALMEMORY|CPUSPEED|MODELNAME|SECURITY_GROUP_RULE.*)$`)

type objectKey struct {
	pool string
	id   int
}

// object holds each text of an object's XML under its path.
type object struct {
	objectKey
	name   string
	values map[string]string
}

func (o *object) String() string { return fmt.Sprintf("%s %d (%s)", o.pool, o.id, o.name) }

// stored is all that a server has at one moment.
type stored map[objectKey]*object

func (s stored) called(pool, name string) (found []*object) {
	for _, o := range s.sorted() {
		if o.pool == pool && o.name == name {
			found = append(found, o)
		}
	}
	return found
}

func (s stored) sorted() (all []*object) {
	for _, o := range s {
		all = append(all, o)
	}
	slices.SortFunc(all, func(a, b *object) int { return strings.Compare(a.String(), b.String()) })
	return all
}

// readAtRest reads the server once it has stopped working on its objects.
func readAtRest(server onetest.Server) (all stored, err error) {
	err = onetest.Eventually(onetest.Patience, func() error {
		all, err = readServer(server)
		for _, o := range all {
			if isBusy(o) || listsDeletedNetwork(o, all) {
				return fmt.Errorf("%s is still busy: %v", o, o.values)
			}
		}
		return err
	})
	return all, err
}

// listsDeletedNetwork is so for a moment, because the server deletes a network in the background.
func listsDeletedNetwork(o *object, all stored) bool {
	for path, text := range o.values {
		id, _ := strconv.Atoi(text) // only the ids of networks matter
		if o.pool == "cluster" && strings.HasPrefix(path, "VNETS/") && all[objectKey{"vn", id}] == nil {
			return true
		}
	}
	return false
}

func isBusy(o *object) bool {
	state := o.values["STATE"]
	switch o.pool {
	case "vm":
		return state == "3" && o.values["LCM_STATE"] != "3" || state == "10"
	case "image":
		return slices.Contains([]string{"0", "4", "6", "7", "9", "10"}, state)
	case "vn":
		return slices.Contains([]string{"0", "2", "3"}, state)
	}
	return false
}

func readServer(server onetest.Server) (stored, error) {
	all := stored{}
	add := func(pool string, id int, node *xmlquery.Node) {
		o := &object{objectKey: objectKey{pool, id}, values: map[string]string{}}
		addValues(o.values, node, "")
		o.name = o.values["NAME"]
		all[o.objectKey] = o
	}
	// The VMs come first: while they are at rest, so are the images and addresses that they hold.
	for _, pool := range append([]string{"vm"}, slices.Sorted(maps.Keys(pools))...) {
		list, err := server.Read("one."+pool+"pool.info", pools[pool]...)
		if err != nil {
			return nil, err
		}
		for _, node := range list.SelectElements("*[NAME]") {
			id := idOf(node)
			// The lists of these lack some values.
			if slices.Contains([]string{"vm", "vn", "user", "group"}, pool) {
				if node, err = server.Read("one."+pool+".info", id); err != nil {
					return nil, err
				}
			}
			// A VM can end between the list and its own read.
			const done = "6"
			if pool != "vm" || node.SelectElement("STATE").InnerText() != done {
				add(pool, id, node)
			}
		}
	}
	for _, pool := range []string{"userquota", "groupquota"} {
		node, err := server.Read("one." + pool + ".info")
		if err != nil {
			return nil, err
		}
		add(pool, 0, node)
	}
	rules, err := server.Read("one.acl.info")
	if err != nil {
		return nil, err
	}
	for _, rule := range rules.SelectElements("ACL") {
		add("acl", idOf(rule), rule)
	}
	return all, nil
}

func idOf(node *xmlquery.Node) int {
	id, _ := strconv.Atoi(node.SelectElement("ID").InnerText()) // the server has written it
	return id
}

func addValues(values map[string]string, node *xmlquery.Node, prefix string) {
	for _, child := range node.SelectElements("*") {
		path := prefix + child.Data + labelOf(child, prefix)
		text := child.InnerText()
		// The server adds entries to quotas as it counts usage. A limit of -1 says nothing.
		isUnsetLimit := strings.Contains(prefix, "_QUOTA/") && (text == "-1" || child.Data == "ID")
		switch {
		case noise.MatchString(path):
		case child.SelectElement("*") != nil:
			addValues(values, child, path+"/")
			// A driver that a datastore does not have is a hyphen from its first update on.
		case text != "" && text != "-" && !isUnsetLimit:
			values[path] = text
		}
	}
}

// labelOf tells an element from the others of its name, in a way that does not depend on their order.
func labelOf(node *xmlquery.Node, prefix string) string {
	if node.Data == "TEMPLATE" {
		return ""
	}
	if node.Data == "ID" && prefix != "" && node.Parent.SelectElement("*[name()!='ID']") == nil {
		return "[" + node.InnerText() + "]"
	}
	for _, key := range []string{node.Data + "_ID", "NIC_ID", "ID", "MAC"} {
		if id := node.SelectElement(key); id != nil && node.SelectElement("*[name()!='ID']") != nil {
			return "[" + id.InnerText() + "]"
		}
	}
	if node.Data == "RULE" {
		return "[" + strings.ReplaceAll(node.InnerText(), "/", " ") + "]"
	}
	return ""
}
