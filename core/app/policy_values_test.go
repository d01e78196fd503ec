package app_test

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"testing"

	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/policy"
)

// askedValues has a policy for each kind that reads all of after, and keeps what it is asked with, by kind and name.
type askedValues map[string]map[string]any

func (a askedValues) read(
	_ context.Context, _ []policy.File, questions func() []policy.Question,
) (policy.Reply, error) {
	var reply policy.Reply
	for _, name := range kinds.All.Names() {
		reply.Policies = append(reply.Policies,
			policy.Policy{Name: string(name), Kind: name, Reads: []policy.Path{{Steps: []string{policy.After}}}})
	}
	for _, question := range questions() {
		var values struct{ After map[string]any }
		if err := json.Unmarshal(question.Values, &values); err != nil {
			return reply, err
		}
		name, _ := values.After["name"].(string)
		a[reply.Policies[question.Policies[0]].Name+" "+name] = withoutChosen(values.After).(map[string]any)
	}
	return reply, nil
}

// withoutChosen leaves out what the server chooses only during a run, and takes the items of a list in any order.
func withoutChosen(found any) any {
	switch found := found.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, inner := range found {
			switch key {
			case "id", "ip", "mac", "target", "host", "ip4", "bridge", "dev_prefix", "reservation_first_ip", "path":
			case "template", "clone_from_image", "reservation_vnet":
				// Only a new object has these.
			default:
				kept[key] = withoutChosen(inner)
			}
		}
		return kept
	case []any:
		counts := map[string]int{}
		for _, item := range found {
			text, _ := json.Marshal(withoutChosen(item))
			counts[string(text)]++
		}
		return counts
	}
	return found
}

func TestPoliciesSeeWhatTheServerWillStore(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	asked := askedValues{}
	r.app.Policies = func() ([]policy.File, error) { return []policy.File{{Name: "all.hcl"}}, nil }
	r.app.ReadPolicies = asked.read
	for _, c := range []struct {
		spec    string
		objects []string
	}{
		{`datastore "ximages" {
			type      = "image"
			ds_driver = "dummy"
			tm_driver = "dummy"
			clusters  = { add = ["xhome"] }
		}
		security_group "xown" {
			rule {
				protocol  = "all"
				rule_type = "outbound"
			}
		}
		security_group "xranged" {
			rule {
				protocol  = "icmp"
				rule_type = "inbound"
			}
		}
		network "xopen" {
			type            = "fw"
			clusters        = { add = ["xhome"] }
			security_groups = { add = ["xown"] }
			address_range {
				ip4             = "192.0.2.1"
				size            = 50
				security_groups = ["xranged"]
			}
		}
		network "xplain" {
			type = "bridge"
			address_range {
				ip4  = "198.51.100.1"
				size = 50
			}
		}
		image "xsix" {
			datastore   = "ximages"
			size        = "6GB"
			permissions = "644"
		}
		vm_group "xtiers" {
			role "web" {}
			role "db" {}
		}
		template "xboth" {
			vm_group = { name = "xtiers", role = "web" }
			cpu    = 0.1
			memory = 64
			disk { image = "xsix" }
			nic { network = "xopen" }
			disk {
				volatile_type = "swap"
				size          = "1GB"
			}
		}
		vm "xfirst" { template = "xboth" }`,
			[]string{"network xopen", "security_group xown", "template xboth", "vm xfirst", "cluster xhome",
				"cluster default"}},
		{`vm "xsecond" {
			template = "xboth"
			disk { image = "xsix" }
		}
		vm "xweb" {
			vm_group = { name = "xtiers", role = "db" }
			disk { image = "xsix" }
			nic { network = "xopen" }
		}
		image "xcopy" { clone_from_image = "xsix" }
		network "xpart" {
			reservation_vnet = "xplain"
			reservation_size = 2
		}`, []string{"vm xsecond", "vm xweb", "image xcopy", "network xpart"}},
		{`group "xteam" { admins = { add = ["xann"] } }
		cluster "xblue" { networks = { add = ["xopen"] } }`, []string{"group xteam", "cluster xblue", "network xopen"}},
		{`group "xother" {}
		user "xann" { primary_group = "xother" }`, []string{"user xann"}},
	} {
		clear(asked)
		proposal := r.propose(c.spec)
		foreseen := maps.Clone(asked)
		if run, err := r.apply(proposal.Storable(), unheard); err != nil || !run.Succeeded() {
			t.Fatalf("%v\n%v\n%+v", err, proposal.Plan.Findings, run)
		}
		if _, err := r.session().Check(t.Context()); err != nil {
			t.Fatal(err)
		}
		for _, object := range c.objects {
			if foreseen[object] == nil || asked[object] == nil {
				t.Errorf("no policy was asked about %s", object)
			}
			if strings.HasPrefix(object, "vm ") && asked[object]["vm_group"] == nil {
				t.Errorf("%s has no VM group", object)
			}
			for key, stored := range asked[object] {
				if !reflect.DeepEqual(foreseen[object][key], stored) {
					t.Errorf("%s: %s was to be %v, and is %v", object, key, foreseen[object][key], stored)
				}
			}
		}
	}
}

func TestATagDoesNotPassForAnAttribute(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	asked := askedValues{}
	r.app.Policies = func() ([]policy.File, error) { return []policy.File{{Name: "all.hcl"}}, nil }
	r.app.ReadPolicies = asked.read
	r.propose(`vm "xweb" {
		memory                    = 256
		allow_stopping_for_update = true
		tags                      = { LOCK = "use" }
	}`)
	if after := asked["vm xweb"]; after["tags"].(map[string]any)["LOCK"] != "use" || after["lock"] != nil {
		t.Errorf("got %v", after)
	}
}

func TestAPolicyThatReadsOneAttributeSeesItAsOneThatReadsAll(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	seenAt := func(spec string, steps ...string) (values map[string]map[string]any) {
		r.app.ReadPolicies = func(
			_ context.Context, _ []policy.File, questions func() []policy.Question,
		) (policy.Reply, error) {
			var reads []policy.Path
			for _, root := range []string{policy.Before, policy.After} {
				reads = append(reads, policy.Path{Steps: append([]string{root}, steps...)})
			}
			var err error
			for _, question := range questions() {
				err = json.Unmarshal(question.Values, &values)
			}
			return policy.Reply{Policies: []policy.Policy{{Kind: model.KindVM, Reads: reads}}}, err
		}
		r.propose(spec)
		return values
	}
	const otherKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC"
	const first = `vm "xweb" {
		labels   = { add = ["old"] }
		ssh_keys = { add = ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"] }
		sched_requirements = "ID=0 | ID=1"
	}`
	if run, err := r.apply(r.plan(first), unheard); err != nil || !run.Succeeded() {
		t.Fatal(run, err)
	}
	r.app.Policies = func() ([]policy.File, error) { return []policy.File{{Name: "all.hcl"}}, nil }
	for spec, changed := range map[string]string{
		`vm "xweb" { lock = "use" }`:                              "lock",
		`vm "xweb" { labels = { add = ["new"] } }`:                "labels",
		`vm "xweb" { ssh_keys = { add = ["` + otherKey + `"] } }`: "ssh_keys",
		`vm "xweb" { sched_requirements = "ID=0" }`:               "sched_requirements",
	} {
		whole := seenAt(spec)
		if reflect.DeepEqual(whole[policy.Before][changed], whole[policy.After][changed]) {
			t.Errorf("%s: %s stays %v", spec, changed, whole[policy.After][changed])
		}
		for _, name := range policy.Attributes(kinds.Of(model.KindVM)) {
			alone := seenAt(spec, name)
			for root := range whole {
				if !reflect.DeepEqual(alone[root][name], whole[root][name]) {
					t.Errorf("%s: %s.%s is %v, and not %v", spec, root, name, alone[root][name], whole[root][name])
				}
			}
		}
	}
}
