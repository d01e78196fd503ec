package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// Foreign is an object of a kind that no plan can change.
type Foreign struct {
	core.Named
	Refers []core.Reference
}

// References implements core.HasReferences.
func (f *Foreign) References() []core.Reference { return f.Refers }

func tag(key string) core.Field { return core.Field{Section: core.SectionTags, Key: core.Key(key)} }

func inText(references []core.Reference) []core.Reference {
	for i := range references {
		references[i].IsInText = true
	}
	return references
}

// named gives the reference among keys such as IMAGE_ID, IMAGE, IMAGE_UNAME and IMAGE_UID, which start with the key.
func named(field core.Field, kind core.Kind, key string, attrs value.Attrs) []core.Reference {
	if ids := IDsIn(attrs[key+"_ID"]); len(ids) > 0 {
		return core.RefersByID(field, kind, core.Requires, ids...)
	}
	name := cmp.Or(attrs[key], attrs[key+"_NAME"])
	if name == "" {
		return nil
	}
	owner := core.Unresolved(attrs[key+"_UNAME"])
	for _, id := range IDsIn(attrs[key+"_UID"]) {
		owner.ID = id
	}
	return []core.Reference{{Field: field, Kind: kind, To: core.Unresolved(name), Owner: owner, Tie: core.Requires}}
}

// NICReferences gives the networks and the security groups that some sections name.
func NICReferences(sections Sections, names ...string) (all []core.Reference) {
	const requirementsKey = "SCHED_REQUIREMENTS"
	for _, name := range names {
		for place, attrs := range sections[name] {
			field := core.Field{Section: core.Section(strings.ToLower(name))}
			groups := field
			requirements := field.With(requirementsKey)
			if !isDeviceOrMap(name, place) {
				field = core.SectionKey{Name: name, Place: place, Key: "NETWORK_ID"}.Field()
				groups = core.SectionKey{Name: name, Place: place, Key: "SECURITY_GROUPS"}.Field()
				requirements = core.SectionKey{Name: name, Place: place, Key: requirementsKey}.Field()
			}
			own := slices.Concat(named(field, KindNetwork, "NETWORK", attrs),
				core.RefersByID(groups, KindSecurityGroup, core.Requires, IDsIn(attrs["SECURITY_GROUPS"])...))
			if field.Section == core.SectionOther {
				own = inText(own)
			}
			for _, reference := range idsTestedIn(requirements, KindNetwork, attrs[requirementsKey]) {
				reference.Text = attrs[requirementsKey]
				own = append(own, reference)
			}
			all = append(all, own...)
		}
	}
	return all
}

var (
	// FileUse matches $FILE[IMAGE_ID=3] and $FILE[IMAGE="name", IMAGE_UNAME="owner"].
	FileUse  = regexp.MustCompile(`\$FILE\[([^\]]*)\]`)
	filePair = regexp.MustCompile(`(\w+)\s*=\s*(?:\\?"([^"\\]*)\\?"|([^,\s]*))`)
	// idTest matches ID = 3 and CLUSTER_ID != "100" in an expression of the scheduler.
	idTest = regexp.MustCompile(`\b(ID|CLUSTER_ID|CURRENT_VMS)\s*(?:!?=|@>)\s*\\?"?(\d+)`)
)

// FileReferences gives the images that a text names with $FILE.
func FileReferences(field core.Field, text string) (all []core.Reference) {
	for _, use := range FileUse.FindAllStringSubmatch(text, -1) {
		attrs := value.Attrs{}
		for _, pair := range filePair.FindAllStringSubmatch(use[1], -1) {
			attrs[strings.ToUpper(pair[1])] = pair[2] + pair[3]
		}
		all = append(all, named(field, KindImage, "IMAGE", attrs)...)
	}
	return inText(all)
}

// variableByID matches $NETWORK[DNS, NETWORK_ID=0], $DISK[TARGET, IMAGE_ID="3"] and the like.
var variableByID = regexp.MustCompile(`\$\w+\[[^\]]*,\s*(NETWORK|IMAGE)_ID\s*=\s*\\?"?(\d+)`)

// variableReferences gives the objects whose values a text of a context asks for by their ids.
func variableReferences(field core.Field, text string) (all []core.Reference) {
	if !strings.Contains(text, "_ID") {
		return nil
	}
	for _, use := range variableByID.FindAllStringSubmatch(text, -1) {
		all = append(all, core.RefersByID(field, core.Kind(strings.ToLower(use[1])), core.Prefers, IDsIn(use[2])...)...)
	}
	return inText(all)
}

// idsTestedIn gives the objects that an expression tests the ids of. A plain ID is that of the kind.
func idsTestedIn(field core.Field, kind core.Kind, expression string) (all []core.Reference) {
	for _, test := range idTest.FindAllStringSubmatch(expression, -1) {
		of, tie := kind, core.Prefers
		switch test[1] {
		case "CLUSTER_ID":
			of = KindCluster
		case "CURRENT_VMS":
			of, tie = KindVM, core.Lists
		}
		all = append(all, core.RefersByID(field, of, tie, IDsIn(test[2])...)...)
	}
	return inText(all)
}

func requirementReferences(key core.Key, kind core.Kind, tags value.Attrs) []core.Reference {
	return idsTestedIn(core.Field{Key: key}, kind, tags[key.ServerName()])
}

// machineReferences gives those that VMs and templates have alike.
func machineReferences(tags value.Attrs, sections Sections) []core.Reference {
	all := slices.Concat(
		requirementReferences(KeyHostRequirements, KindHost, tags),
		requirementReferences(KeyDatastoreRequirements, KindDatastore, tags),
		NICReferences(sections, "NIC", "NIC_ALIAS", "NIC_DEFAULT", "PCI"))
	for _, disk := range sections["DISK"] {
		all = append(all, named(core.Field{Section: SectionDisk}, KindImage, "IMAGE", disk)...)
	}
	for _, member := range sections["VMGROUP"] {
		all = append(all, named(core.Field{Section: "vm_group"}, KindVMGroup, "VMGROUP", member)...)
	}
	for _, field := range fileFields {
		for _, attrs := range sections[field.Section.ServerName()] {
			all = append(all, FileReferences(field, attrs[field.Key.ServerName()])...)
		}
	}
	for _, context := range sections["CONTEXT"] {
		for key, text := range core.Sorted(context) {
			all = append(all, variableReferences(core.Field{Section: core.SectionContext, Key: core.Key(key)}, text)...)
		}
	}
	for place, action := range sections["SCHED_ACTION"] {
		if datastore, _, _ := strings.Cut(action["ARGS"], ","); action["ACTION"] == "backup" {
			field := core.SectionKey{Name: "SCHED_ACTION", Place: place, Key: "ARGS"}.Field()
			all = append(all, inText(core.RefersByID(field, KindDatastore, core.Requires, IDsIn(datastore)...))...)
		}
	}
	return all
}

// fileFields are those in which $FILE names images.
var fileFields = []core.Field{
	{Section: core.SectionContext, Key: KeyFiles},
	{Section: core.SectionOS, Key: "kernel_ds"},
	{Section: core.SectionOS, Key: "initrd_ds"},
}

// References implements core.HasReferences.
func (t *Template) References() []core.Reference {
	return slices.Concat(machineReferences(t.Tags, t.Vectors),
		inText(core.RefersByID(tag("AS_UID"), KindUser, core.Requires, IDsIn(t.Tags["AS_UID"])...)),
		inText(core.RefersByID(tag("AS_GID"), KindGroup, core.Requires, IDsIn(t.Tags["AS_GID"])...)))
}

// References implements core.HasReferences. A VM has lost the ids of its context's files, and keeps their names.
func (vm *VM) References() []core.Reference {
	all := machineReferences(vm.Tags, vm.Vectors)
	for _, file := range ContextFilesIn(vm.Section(core.SectionContext)[string(KeyFiles)]) {
		all = append(all, core.Reference{
			Field:  fileFields[0],
			Kind:   KindImage,
			To:     core.Unresolved(file.Name),
			Owner:  core.Unresolved(""),
			Source: file.Source,
			Tie:    core.Requires,
		})
	}
	for _, field := range fileFields[1:] {
		ids := IDsIn(vm.Section(core.SectionOS)[field.Key.ServerName()+"_ID"])
		all = append(all, core.RefersByID(field, KindImage, core.Requires, ids...)...)
	}
	return all
}

// HasSource reports whether the image is kept at a path.
func (i *Image) HasSource(path string) bool { return i.Source == path }

// References implements core.HasReferences.
func (i *Image) References() []core.Reference {
	return core.RefersByID(core.Field{Key: KeyDatastore}, KindDatastore, core.Requires, i.Datastore.ID)
}

// References implements core.HasReferences.
func (n *Network) References() []core.Reference {
	all := slices.Concat(
		core.RefersByID(core.Field{Key: KeyReservedFrom}, KindNetwork, core.Requires, n.Parent),
		core.RefersByID(core.Field{Section: SectionSecurityGroups}, KindSecurityGroup, core.Requires,
			n.SecurityGroups...))
	for _, r := range n.Ranges {
		field := core.Field{Section: "address_range", Key: KeySecurityGroups}
		all = append(all, core.RefersByID(field, KindSecurityGroup, core.Requires,
			IDsIn(r.Attrs["SECURITY_GROUPS"])...)...)
	}
	return all
}

// References implements core.HasReferences.
func (g *SecurityGroup) References() (all []core.Reference) {
	for _, rule := range g.Rules.Records() {
		all = append(all, core.RefersByID(core.Field{Key: KeyRule}, KindNetwork, core.Requires,
			IDsIn(rule[KeyNetworkID])...)...)
	}
	return all
}

// References implements core.HasReferences.
func (g *VMGroup) References() (all []core.Reference) {
	for _, role := range g.Roles {
		all = slices.Concat(all,
			core.RefersByID(core.Field{Section: "role", Key: KeyOnlyOn}, KindHost, core.Prefers, role.OnlyOn...),
			core.RefersByID(core.Field{Section: "role", Key: KeyNeverOn}, KindHost, core.Lists, role.NeverOn...))
	}
	return all
}

// References implements core.HasReferences.
func (d *Datastore) References() []core.Reference {
	const key = "COMPATIBLE_SYS_DS"
	return inText(core.RefersByID(tag(key), KindDatastore, core.Prefers, IDsIn(d.Tags[key])...))
}

// References implements core.HasReferences. The server takes what is deleted out of a VDC.
func (v *VDC) References() (all []core.Reference) {
	for section, ids := range core.Sorted(v.Members) {
		all = append(all, core.RefersByID(core.Field{Section: section}, MemberKinds[section], core.Lists, ids...)...)
	}
	return all
}

// References implements core.HasReferences. The server deletes a rule with what it is about.
func (a *ACL) References() []core.Reference {
	grant := a.Grant
	return append(core.RefersByID(core.Field{Key: KeyWho}, grant.Who.KindOf(KindUser), core.Lists, grant.Who.ID),
		core.RefersByID(core.Field{Key: KeyResource}, grant.Which.KindOf(ACLKinds[grant.Resources]), core.Lists,
			grant.Which.ID)...)
}

// References implements core.HasReferences. An entry without a limit only counts what is used.
func (q *Quotas) References() (all []core.Reference) {
	for _, entry := range q.Entries {
		for key, limit := range entry.Limits {
			if field := (core.Field{Section: entry.Family, Key: key}); limit != q.Unset(field) {
				of := cmp.Or(LimitedBy[entry.Family], KindCluster)
				all = append(all, core.RefersByID(core.Field{Section: entry.Family}, of, core.Prefers, entry.Of...)...)
				break
			}
		}
	}
	return all
}
