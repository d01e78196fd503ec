package histories

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"oneplan/test/onetest"
)

// This file holds what a server stores against the text of a preview, and against what was asked for.
// It uses nothing of the product.

// entry is what a preview says of one object.
type entry struct{ sign, pool, heading, text string }

var entryHeading = regexp.MustCompile(`^([-+~]) (\w+)(.*)`)

func entriesOf(preview string) (entries []entry) {
	for block := range strings.SplitSeq(preview, "\n\n") {
		if match := entryHeading.FindStringSubmatch(block); match != nil {
			entries = append(entries, entry{match[1], poolOf(match[2]), match[3] + " ", strings.ToLower(block)})
		}
	}
	return entries
}

var idInHeading = regexp.MustCompile(` \((\d+)[,)]`)

func (e entry) isAbout(o *object) bool {
	if match := idInHeading.FindStringSubmatch(e.heading); match != nil {
		return e.pool == o.pool && match[1] == strconv.Itoa(o.id)
	}
	return e.pool == o.pool && (o.name == "" || strings.Contains(e.heading, " "+o.name+" "))
}

// wordsFor gives the words by which a preview shows the paths whose own names it does not use.
var wordsFor = map[string][]string{
	`^(UID|UNAME)$`:                     {"owner"},
	`^(GID|GNAME|GROUPS/.*)$`:           {"group"},
	`^(LCM_)?STATE$`:                    {"state", "status", "enabled", "poweroff", "resume"},
	`^CLUSTER_ID$`:                      {"cluster"},
	`IM_MAD$`:                           {"im_driver"},
	`VM_MAD$`:                           {"vm_driver"},
	`(VN_MAD|BRIDGE_TYPE)$`:             {"type"},
	`PHYDEV$`:                           {"physical_device"},
	`RESERVED_MEM$`:                     {"reserved_memory"},
	`^AR_POOL/`:                         {"range", "held", "hold", "reservation"},
	`AFFINED$`:                          {"affin", "between", "role"},
	`_QUOTA/`:                           {"_quotas"},
	`^TEMPLATE/CONTEXT/(ETH|D)`:         {"nic", "disk", "context"},
	`^TEMPLATE/(DISK|GRAPHICS|OS/UUID)`: {"state", "resume"},
	// The server writes the context for an alias at the next boot, if the VM was off when it got the alias.
	`^TEMPLATE/CONTEXT/ETH\d+_ALIAS`: {"resume"},
	`^SNAPSHOTS`:                     {"snapshot"},
	`BACKUP_VMS`:                     {"vms"},
	`SCHED_ACTION`:                   {"schedule", "action"},
	`SSH_PUBLIC_KEY$`:                {"ssh"},
	`VMGROUP`:                        {"vm_group"},
	`_DIRS$`:                         {"directories"},
	`VNETS/`:                         {"network"},
}

var pathWords = regexp.MustCompile(`[A-Z][A-Z0-9_]*`)

// shows reports whether the entry names a path, or one of its two values.
func (e entry) shows(path, before, after string) bool {
	words := slices.DeleteFunc(pathWords.FindAllString(path, -1), func(word string) bool {
		return word == "ID" || strings.HasSuffix(word, "TEMPLATE")
	})
	for pattern, others := range wordsFor {
		if regexp.MustCompile(pattern).MatchString(path) {
			words = append(words, others...)
		}
	}
	for _, value := range []string{before, after} {
		if len(value) > 2 {
			words = append(words, value)
		}
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return regexp.MustCompile(`(^|[^a-z])` + regexp.QuoteMeta(strings.ToLower(word))).MatchString(e.text)
	})
}

// poolsInPaths gives the pool of the objects whose ids or names a path holds.
var poolsInPaths = map[string]string{
	`^(UNAME|USERS/|ADMINS/)`: "user", `^(GNAME|GROUPS/)`: "group", `^HOSTS/`: "host", `^CLUSTER`: "cluster",
	`^(DATASTORES?\b|DATASTORE_QUOTA)`: "datastore", `^(VNETS/|NETWORK_QUOTA)`: "vn", `^IMAGE_QUOTA`: "image",
	`^VM_QUOTA`: "vm", `/BACKUP_JOB_ID$`: "backupjob",
}

// follows reports whether a value only mirrors another object, which the preview shows.
func follows(o *object, path string, entries []entry) bool {
	hasEntryFor := func(pools ...string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return slices.Contains(pools, e.pool) })
	}
	for pattern, pool := range poolsInPaths {
		if regexp.MustCompile(pattern).MatchString(path) && hasEntryFor(pool) {
			return true
		}
	}
	switch {
	case strings.HasPrefix(path, "CLUSTERS/"), strings.Contains(path, "/LEASES/"):
		return hasEntryFor("cluster", "vm", "vn")
	case o.pool == "image" && path == "STATE":
		return hasEntryFor("vm")
	case o.pool == "vm" && strings.HasPrefix(path, "TEMPLATE/NIC"):
		return hasEntryFor("vn")
	}
	return false
}

// unshown lists what differs between two readings of a server, and is not in the preview.
func unshown(before, after stored, preview string) (faults []string) {
	entries := entriesOf(preview)
	has := func(sign string, o *object) bool {
		// The server makes and deletes rules along with the objects that they are about.
		return o.pool == "acl" && len(entries) > 0 ||
			slices.ContainsFunc(entries, func(e entry) bool { return e.sign == sign && e.isAbout(o) })
	}
	for _, o := range after.sorted() {
		if before[o.objectKey] == nil && !has("+", o) {
			faults = append(faults, fmt.Sprintf("%s was created, and the preview did not show that", o))
		}
	}
	for _, old := range before.sorted() {
		now := after[old.objectKey]
		if now == nil {
			if !has("-", old) {
				faults = append(faults, fmt.Sprintf("%s was deleted, and the preview did not show that", old))
			}
			continue
		}
		for _, path := range onetest.Differences(old.values, now.values) {
			shows := func(e entry) bool { return e.isAbout(old) && e.shows(path, old.values[path], now.values[path]) }
			if !slices.ContainsFunc(entries, shows) && !follows(old, path, entries) && !isScheduled(old, now, path) &&
				!isDefaultOfMode(old, now, path) {
				faults = append(faults, fmt.Sprintf("%s of %s went from %q to %q, and the preview did not show that",
					path, old, old.values[path], now.values[path]))
			}
		}
	}
	return faults
}

// isScheduled reports whether the server has moved an object on by itself: it has placed a VM or monitored a host.
func isScheduled(old, now *object, path string) bool {
	const pending, unmonitored = "1", "0"
	return old.pool == "vm" && old.values["STATE"] == pending ||
		old.pool == "host" && path == "STATE" && (old.values[path] == unmonitored || now.values[path] == unmonitored)
}

// isDefaultOfMode reports whether the server has filled in its default for a backup job that has become incremental.
func isDefaultOfMode(old, now *object, path string) bool {
	const mode = "TEMPLATE/MODE"
	return path == "TEMPLATE/INCREMENT_MODE" && old.values[path] == "" && now.values[path] == "CBT" &&
		old.values[mode] != now.values[mode]
}

// serverKeys gives the paths of the attributes whose names the server does not use.
var serverKeys = map[string]string{
	"owner": "UNAME", "group": "GNAME", "primary_group": "GNAME", "im_driver": "IM_MAD", "vm_driver": "VM_MAD",
	"ds_driver": "DS_MAD", "tm_driver": "TM_MAD", "physical_device": "PHYDEV",
}

// lacks says how an object differs from a value that was asked for, or gives "". It passes an attribute that the
// server stores in another form; for those, the second plan has to be empty.
func lacks(o *object, attribute, wanted string) string {
	found, isKnown := valueOf(o, attribute)
	if wanted == "null" {
		wanted = ""
	}
	number, notNumber := strconv.ParseFloat(wanted, 64)
	storedNumber, _ := strconv.ParseFloat(found, 64)
	if !isKnown || strings.EqualFold(found, wanted) || notNumber == nil && number == storedNumber {
		return ""
	}
	return fmt.Sprintf("%s of %s is %q, and %q was asked for", attribute, o, found, wanted)
}

func valueOf(o *object, attribute string) (value string, isKnown bool) {
	section, key, hasKey := strings.Cut(strings.ToUpper(attribute), ".")
	switch {
	case section == "PERMISSIONS":
		for _, who := range []string{"OWNER", "GROUP", "OTHER"} {
			bits := o.values["PERMISSIONS/"+who+"_U"] + o.values["PERMISSIONS/"+who+"_M"] +
				o.values["PERMISSIONS/"+who+"_A"]
			digit, _ := strconv.ParseInt(bits, 2, 8) // the server has written them
			value += fmt.Sprint(digit)
		}
		return value, true
	case section == "PASSWORD":
		// An existing user keeps the old one.
		return "", false
	case section == "PERSISTENT", section == "ENABLED" && o.pool == "user":
		return strconv.FormatBool(o.values[section] == "1"), true
	case section == "TAGS" && o.pool == "vm":
		return o.values["USER_TEMPLATE/"+key], true
	case section == "TAGS":
		return o.values["TEMPLATE/"+key], true
	case section == "CONTEXT":
		return o.values["TEMPLATE/CONTEXT/"+key], true
	case hasKey, slices.Contains([]string{"TYPE", "LOCK", "TEMPLATE", "RESERVED_CPU", "FORMAT", "PATH"}, section):
		return "", false
	case serverKeys[attribute] != "":
		section = serverKeys[attribute]
	}
	for _, path := range []string{section, "TEMPLATE/" + section} {
		if value, isKnown = o.values[path]; isKnown {
			return value, true
		}
	}
	return "", false
}
