package access

import (
	"maps"
	"math"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// firstFreeID is where the ids of VDCs start; lower ones are the server's own.
const firstFreeID = 100

// VDC is the table of virtual data centres.
var VDC = &kind.Def{
	Kind:          model.KindVDC,
	Doc:           "Lets groups use hosts, networks and datastores of this zone. It is created if it is missing.",
	Fields:        vdcFields(),
	CreatedByName: true,
	CarriesMark:   kind.AnyCreation,
	Deletion: &kind.Deletion{
		Loses:       kind.Always("its tags, and the access that it grants in every zone"),
		FirstFreeID: firstFreeID,
		OnlyAdmins:  true,
	},
	List: &kind.List{
		Name:     "VDCs",
		Example:  "name:default",
		Uses:     map[core.Kind]func(kind.Listed) []core.ID{model.KindGroup: kind.MembersOf(model.SectionGroups)},
		Creation: kind.CreationForm{ForAdmins: true, Attributes: []string{"groups.add", "clusters.add"}},
		Reads: []core.Kind{
			model.KindGroup, model.KindCluster, model.KindHost, model.KindNetwork, model.KindDatastore,
		},
		Columns: []kind.Column{
			kind.IDColumn(1), kind.NameColumn, kind.CountColumn("GROUPS", model.SectionGroups, 0),
			grantColumn(model.SectionClusters),
			grantColumn(model.SectionHosts),
			grantColumn(model.SectionNetworks),
			grantColumn(model.SectionDatastores),
		},
		Forms: []kind.EditForm{
			{
				Name:    "groups",
				Key:     "e",
				Label:   "Groups, clusters",
				Heading: "Groups and clusters",
				Stages:  "its name, its groups and its clusters",
				Fields:  []string{kind.NewName.Name, "groups", "clusters", "all_clusters"},
			},
			{
				Name:    "resources",
				Key:     "l",
				Heading: "Hosts, networks and datastores",
				Stages:  "single hosts, networks and datastores",
				Fields:  []string{"hosts", "networks", "datastores"},
			},
		},
	},
	Watch: kind.Watch{
		Fields:    kind.Listed.StatedFields,
		ComesWith: comesWithAccount,
	},
	Rules: kind.Rules{
		Create:   createVDC,
		Update:   updateVDC,
		Check:    checkVDC,
		Foresee:  foreseeVDC,
		Finish:   checkSharedGrants,
		Exports:  exportsOfVDC,
		Portable: portableVDC,
	},
}

func vdcFields() []kind.Field {
	set := func(section core.Section, doc string) kind.Field {
		of := model.MemberKinds[section]
		return kind.Field{
			Name:   string(section),
			Type:   kind.Members{Kind: of, Reach: reachOf(section)},
			Write:  kind.Ops(plan.OpAddMember, plan.OpRemoveMember),
			Label:  of.Noun(),
			Leaves: kind.NeverLeaves,
			Doc:    doc,
		}
	}
	fields := []kind.Field{
		kind.Renamable, kind.Delete, kind.RenamedFrom, kind.NewName, kind.Tags(nil),

		set(model.SectionGroups, "Those that get the access. A new group is also in the VDC `default`."),
	}
	for _, section := range model.VDCSections {
		fields = append(fields,
			kind.Field{
				Name:  string(model.AllOf(section).Key),
				Type:  kind.Boolean,
				Write: kind.Ops(model.OpGrantAll),
				Doc:   "Whether it grants all " + string(section) + ", in place of those listed.",
			},
			set(section, "Those that it grants."))
	}
	return fields
}

func grantColumn(section core.Section) kind.Column {
	return kind.Column{Heading: strings.ToUpper(string(section)), Cell: func(l kind.Listed) kind.Cell {
		if l.Object.(*model.VDC).HasAll[section] {
			return kind.Cell{Text: "all", Rank: math.MaxInt}
		}
		return kind.CountCell(len(l.Object.FieldsIn(section)))
	}}
}

func exportsOfVDC(l kind.Listed) []core.Field {
	return slices.DeleteFunc(l.Def.StatedFields(l), func(f core.Field) bool {
		return f.Section == "" && !l.Object.Value(f).IsTrue()
	})
}

func createVDC(s *kind.Subject) core.Object {
	s.Create()
	s.CheckName(s.Ref.Name, true)
	return &model.VDC{Named: core.Unresolved(s.Ref.Name), Zone: s.Site.Zone}
}

func foreseeVDC(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	if now == nil {
		now = &model.VDC{Zone: p.Site.Zone}
	}
	return withNewGroups(p, now.(*model.VDC)).After(change)
}

func newGroups(p *kind.Planning) (groups []core.Ref) {
	for _, change := range p.ChangesOf(model.KindGroup) {
		if change.Creates() {
			groups = append(groups, change.Object)
		}
	}
	return groups
}

// withNewGroups gives a VDC as it is once the plan's groups have been created.
func withNewGroups(p *kind.Planning, vdc *model.VDC) *model.VDC {
	if vdc.ID != model.DefaultVDC || vdc.Name == "" {
		return vdc
	}
	with := *vdc
	with.Members = maps.Clone(vdc.Members)
	for _, group := range newGroups(p) {
		with.Members[model.SectionGroups] = append(slices.Clip(with.Members[model.SectionGroups]), group.StandIn().ID)
	}
	return &with
}

// vdcsAfter gives the VDCs as the plan leaves them, without those that it deletes.
func vdcsAfter(p *kind.Planning) (all []*model.VDC) {
	for _, vdc := range kind.AllForeseen(p, model.VDCs) {
		ref := p.RefTo(model.KindVDC, vdc.ID)
		if p.Planned(ref).Last == 0 {
			vdc = withNewGroups(p, vdc)
		}
		if p.ToDelete(ref) == nil {
			all = append(all, vdc)
		}
	}
	return all
}

// checkVDC blocks a change of its networks that a lock refuses, at any level.
func checkVDC(s *kind.Subject) {
	for _, step := range s.Steps {
		field := step.Sets[0].Field
		if field.Section != model.SectionNetworks || len(field.Of) == 0 || field.Of[0].Zone != s.Site.Zone {
			continue
		}
		network, status := kind.Foreseen(s.Planning, model.Networks, field.Of[0].StandIn().ID)
		if status == core.Seen && network.Lock.Level != model.Unlocked {
			s.Block(s.Origin, msgNetworkLocked.With(network.Name))
		}
	}
	s.WarnUnlessAdmin()
}

var msgNetworkLocked = core.DefineFinding(core.CodeLocked, "access.network-locked",
	"the network %s is locked, so it cannot join or leave a VDC.",
	"Give lock = null in the network's own block, and lock it again with the next plan.")

func updateVDC(s *kind.Subject) {
	vdc := withNewGroups(s.Planning, s.Object.(*model.VDC))
	s.SetObject(vdc)
	s.Store(plan.OpUpdate, s.Diff(string(core.SectionTags))...)
	s.WriteSections()
	s.WriteMembers(model.SectionGroups)
	for _, section := range model.VDCSections {
		writeGranted(s, vdc, section)
	}
}

// reachOf tells how far a set of a VDC goes.
func reachOf(set core.Section) func(kind.Listed) kind.Reach {
	return func(l kind.Listed) kind.Reach {
		if l.Object.(*model.VDC).HasAll[set] {
			return kind.HasAll
		}
		return kind.HasListed
	}
}

// writeGranted never sends one object to a VDC that has all of its kind: the server would take the others away.
func writeGranted(s *kind.Subject, vdc *model.VDC, section core.Section) {
	field := model.AllOf(section)
	hasOnly := s.Want.Value(core.Field{Section: section}).Given
	hasAll := kind.AsBool(s.Want.Value(field)).Or(vdc.HasAll[section] && !hasOnly)
	setAll := func() {
		if hasAll != vdc.HasAll[section] {
			s.Store(model.OpGrantAll, plan.Edit{Field: field, Before: value.Bool(!hasAll), After: value.Bool(hasAll)})
		}
	}
	if !hasAll {
		setAll()
		s.WriteMembers(section)
		return
	}
	for _, wish := range s.Want.In(section) {
		if !wish.Adds() || hasOnly {
			s.Block(wish.Origin, msgHasAll.With(section, field, section))
			return
		}
	}
	// The server would drop these without a word, and an undo would not know of them.
	for _, member := range s.MembersIn(section) {
		if s.HasAll(model.MemberKinds[section]) {
			s.ChangeMember(kind.WishMember(section, s.RefTo(model.MemberKinds[section], member), false, s.Origin), true)
		}
	}
	setAll()
}

// checkSharedGrants blocks a change that takes a grant out of one VDC while another has it. The two share one ACL rule,
// which the server would delete.
func checkSharedGrants(p *kind.Planning) {
	if p.Cloud.Pool(model.KindVDC).Unlisted == core.Unread {
		return
	}
	after := vdcsAfter(p)
	for _, stored := range model.VDCs.All(p.Cloud) {
		s := p.About(model.KindVDC, stored.Named, core.Origin{})
		if p.Planned(s.Ref).Last == 0 && p.ToDelete(s.Ref) == nil {
			continue
		}
		at := slices.IndexFunc(after, func(vdc *model.VDC) bool { return vdc.ID == stored.ID })
		lost := slices.DeleteFunc(withNewGroups(p, stored).Grants(), func(grant model.Grant) bool {
			return at >= 0 && after[at].Makes(grant)
		})
		warnIfCallerLoses(s, lost)
		for _, other := range after {
			if shared := slices.IndexFunc(lost, other.Makes); shared >= 0 {
				texts := lost[shared].Texts(func(of core.Kind, id core.ID) string {
					p.HasAll(of) // for the name
					return model.NameInRule(p.RefTo(of, id).Name)
				})
				s.Block(s.Origin, msgSharedGrant.With(texts[model.KeyWho], texts[model.KeyResource], other.Name))
				break
			}
		}
	}
}

var (
	msgHasAll = core.DefineFinding(core.CodeConflict, "access.has-all",
		"the VDC grants all %s, so none can be left out.",
		"Give %s = false, and list the %s that it is to grant.")
	msgSharedGrant = core.DefineFinding(core.CodeSharedGrant, "access.shared-grant",
		"this would take from %s the access to %s, which the VDC %s grants too: the server keeps one rule for both.",
		"Take it out of both VDCs, and give it back to the other with the next plan.")
)

// portableVDC says what a VDC does not grant, because the default VDC of a new cloud grants everything.
func portableVDC(l kind.Listed, e *kind.Exported) {
	for _, field := range l.StatedFields() {
		if field.Section == "" && l.Object.Value(field) == value.Bool(false) {
			e.Block.Set(field, value.Bool(false))
		}
	}
}
