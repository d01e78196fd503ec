// Package template holds the table and the rules of VM templates.
package template

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/vm"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const keyCreate core.Key = "create"

var valueSteps = kind.Ops(plan.OpCreate, plan.OpUpdate)

// Template is the table of templates.
var Template = &kind.Def{
	Kind: model.KindTemplate,
	Doc: "A description of VMs. With `cpu` and `memory`, it is created if it is missing. VMs that exist do not " +
		"change with it.",
	Fields: slices.Concat(
		[]kind.Field{kind.Renamable, kind.Delete, kind.ID, kind.RenamedFrom, kind.NewName},
		[]kind.Field{{
			Name:   string(keyCreate),
			Type:   kind.Boolean,
			Option: true,
			Doc:    "Creates it although it lacks `cpu` or `memory`, or could make no VM.",
		}},
		valueFields(), listFields(),
		[]kind.Field{account.Owner, account.OwningGroup, account.Permissions, account.Lock},
	),
	Hints:       map[string]string{"description": kind.DescriptionHint},
	CarriesMark: kind.AnyCreation,
	Deletion: &kind.Deletion{
		Check:  account.CheckRightToDelete,
		Loses:  kind.Always("all that it describes; its images and its VMs stay"),
		Before: account.UnlockForDeletion,
		Holds:  core.DefineText("template.in-use", "Give those another template first, with the tools of OneFlow."),
	},
	List: &kind.List{
		Name:    "Templates",
		Example: "owner:alice",
		Reads: []core.Kind{
			model.KindUser, model.KindGroup, model.KindNetwork, model.KindImage, model.KindSecurityGroup,
			model.KindVMGroup,
		},
		Facets: []string{"owner"},
		Uses: map[core.Kind]func(kind.Listed) []core.ID{
			model.KindImage:   usedAmong(model.KindImage),
			model.KindNetwork: usedAmong(model.KindNetwork),
		},
		Creation: kind.CreationForm{
			Attributes: []string{"cpu", "vcpu", "memory", "disk.image", "nic.network", "context"},
		},
		Columns: account.Columns(
			kind.FieldColumn("CPU", model.KeyCPU, 0),
			kind.FieldColumn("MEMORY", model.KeyMemory, 0),
			kind.NumberColumn("DISKS", 3, func(t *model.Template) int { return len(t.Vectors["DISK"]) }),
			kind.NumberColumn("NICS", 4, func(t *model.Template) int { return len(t.Vectors["NIC"]) }),
		),
		Forms: []kind.EditForm{
			{
				Name:    "sizes",
				Key:     "e",
				Heading: "Sizes",
				Stages:  "cpu and memory",
				Fields:  strings.Fields("cpu vcpu memory sched_requirements"),
			},
			{
				Name:    "devices",
				Key:     "d",
				Label:   "Disks, NICs",
				Heading: "Disks and NICs",
				Stages:  "disks and NICs",
				Entries: deviceEntries,
				Advice:  "Choose an image or a network to add one.",
			},
			account.AccessForm(account.Lock.Name),
		},
	},
	Rules: kind.Rules{
		Create:       create,
		Update:       update,
		Check:        check,
		Finish:       finish,
		Foresee:      foresee,
		ExportsParts: exportLists,
		AlsoExact:    lackOfVMGroup,
		PartsLeftOut: entriesLeftOut,
		Portable:     portable,
	},
}

// valueFields are those of a VM, as a template holds them.
func valueFields() (fields []kind.Field) {
	for _, key := range []core.Key{
		model.KeyCPU, model.KeyVCPU, model.KeyMemory, model.KeyHostRequirements, model.KeyDatastoreRequirements,
	} {
		own := vm.VM.Line(string(key))
		if !own.Type.(kind.Scalar).TakesNull() {
			// Unlike a VM, a template can lose it again.
			own = &kind.Field{Name: own.Name, Type: kind.OrNull(own.Type.(kind.Scalar)), Doc: own.Doc}
		}
		fields = append(fields, kind.Field{Name: own.Name, Type: own.Type, Write: valueSteps, Doc: own.Doc})
	}
	for _, section := range core.TextSections {
		own := vm.VM.Line(string(section))
		texts := kind.Texts{Keys: own.Type.(kind.Texts).Keys, KeepsVariables: true, Allows: allowsText}
		doc := "A key that is left out stays, and null removes one."
		switch section {
		case core.SectionExtra:
			// A template has those keys among its tags.
			continue
		case core.SectionTags:
			texts.Reserved = reservedTags()
		case core.SectionOther:
			texts.Reserved = vm.SectionsWithAttributes()
			texts.Blocks = vm.SectionBlocks
			texts.FirstIsMap = vm.FirstIsMap
			fields = append(fields, kind.OtherSections(texts, valueSteps...))
			continue
		case core.SectionContext:
			doc += " The server fills in variables such as `$NAME` for each VM."
		}
		fields = append(fields, kind.Field{Name: own.Name, Type: texts, Write: valueSteps, Doc: doc})
	}
	return fields
}

func reservedTags() map[core.Key]core.Message {
	reserved := vm.SectionsWithAttributes()
	for _, block := range vm.SectionBlocks {
		reserved[core.Key(block.Section)] = kind.UseAttribute(block.Name)
	}
	return reserved
}

// allowsText keeps a secret from being changed on its way into a VM.
func allowsText(s *kind.Subject, edit plan.Edit, origin core.Origin) bool {
	if cause := core.NotLiteral(edit.Field, edit.After.Reveal()); edit.After.IsWhollySecret() && !cause.IsZero() {
		s.Block(origin, kind.Mangled(edit.Field, msgSecretHolds.With(cause)))
		return false
	}
	return vm.MayEdit(s, edit.Field, origin)
}

func templateOf(object core.Object) *model.Template { return object.(*model.Template) }

// usedAmong gives the objects of a kind that a template's disks or NICs mean.
func usedAmong(of core.Kind) func(kind.Listed) []core.ID {
	return func(l kind.Listed) (ids []core.ID) {
		template := templateOf(l.Object)
		for section := range core.Sorted(model.TemplateLists) {
			for _, record := range template.List(section) {
				ids = append(ids, model.IDsIn(record[core.Key(of+"_id")])...)
				for _, named := range (core.Objects[core.Object]{Kind: of}).Called(l.Cloud, record[core.Key(of)]) {
					owner, _ := named.(core.Referrer).NamedIn(core.Field{Key: core.KeyOwner})
					if model.RecordUses(record, of, named.Identity(), owner) {
						ids = append(ids, named.Identity().ID)
					}
				}
			}
		}
		return ids
	}
}

func foresee(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	if now == nil {
		now = &model.Template{Resource: account.NewResource(p, model.KindTemplate)}
	}
	after, _ := templateOf(now).Edited(change.Net())
	settings := after.Settings
	after.Resource = after.After(change)
	after.Settings = settings
	return after
}

// emptyMeansNone takes an empty text in a map of hardware for null, as the server does when it makes a VM.
func emptyMeansNone(s *kind.Subject) {
	for _, section := range model.HardwareSections {
		for key, wish := range s.Want.Texts(section) {
			if wish.Value == value.Plain("") {
				field := core.Field{Section: section, Key: key}
				s.Want.Put(kind.Wish{Setting: plan.Setting{Field: field}, Origin: wish.Origin})
			}
		}
	}
}

func valueEdits(s *kind.Subject) (edits []plan.Edit) {
	emptyMeansNone(s)
	for _, field := range s.Def.Fields {
		if slices.Equal(field.Write, valueSteps) && field.Name != string(core.SectionOther) {
			edits = append(edits, s.Diff(field.Name)...)
		}
	}
	return edits
}

func create(s *kind.Subject) core.Object {
	hasSizes := s.Want.Get(model.KeyCPU).Given && s.Want.Get(model.KeyMemory).Given
	if !hasSizes && !s.Want.Get(keyCreate).Value.IsTrue() {
		s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreate.With()))
		return nil
	}
	s.SetObject(&model.Template{Resource: account.NewResource(s.Planning, model.KindTemplate)})
	sections := s.SectionEdits()
	// Which of its texts are secret depends on the inputs that it is to have.
	withInputs, _ := templateOf(s.Object).Edited(sections)
	s.Masker = s.Cloud.Masker(s.Ref, withInputs)
	edits := append(valueEdits(s), sections...)
	for _, list := range lists {
		edits = append(edits, list.edits(s)...)
	}
	account.CreateOwned(s, edits...)
	return s.Object
}

// removeWholeMaps lets null for a map remove its unusual keys too. A spec gives that as null for each usual one.
func removeWholeMaps(s *kind.Subject) {
	for _, section := range model.HardwareSections {
		wishes := s.Want.Texts(section)
		stays := func(key core.Key) bool { return !wishes[key].Given || !wishes[key].Value.IsAbsent() }
		if slices.ContainsFunc(s.Def.Line(string(section)).Type.(kind.Texts).Keys, stays) {
			continue
		}
		for _, field := range s.Object.FieldsIn(section) {
			if !wishes[field.Key].Given {
				s.Want.Put(kind.Wish{Setting: plan.Setting{Field: field}, Origin: s.Origin})
			}
		}
	}
}

func update(s *kind.Subject) {
	removeWholeMaps(s)
	account.UpdateOwnedBy(s, func() {
		if s.IsNew() {
			return
		}
		early, late := orderSectionEdits(s)
		s.Store(plan.OpUpdate, early...)
		s.Store(plan.OpUpdate, valueEdits(s)...)
		s.Store(plan.OpUpdate, late...)
		for _, list := range lists {
			s.Store(plan.OpUpdateList, list.edits(s)...)
		}
	})
}

// check holds the template to what a VM needs, which the server does not. What was wrong with it before is a warning.
func check(s *kind.Subject) {
	warnOfUnusable(s)
	changesContent := func(step plan.Step) bool {
		return step.Op == plan.OpCreate || step.Op == plan.OpUpdate || step.Op == plan.OpUpdateList
	}
	if !slices.ContainsFunc(s.Steps, changesContent) {
		return
	}
	now := templateOf(s.Object)
	after, _ := now.Edited(plan.Change{Steps: s.Steps}.Net())
	checkFirstSections(s, after)
	old := faultsOf(s, now)
	for _, fault := range faultsOf(s, after) {
		severity := core.Blocker
		if slices.Contains(old, fault) || s.IsNew() && s.Want.Get(keyCreate).Value.IsTrue() {
			severity = core.Warning
		}
		s.Report(severity, s.Origin, &fault)
	}
	if memory := s.Want.Get(model.KeyMemory); memory.Given {
		s.WarnIfTiny(core.Field{Key: model.KeyMemory}, core.ParseNumber(memory.Value.Reveal()), memory.Origin)
	}
}

func faultsOf(s *kind.Subject, template *model.Template) (faults []core.FindingText) {
	for _, key := range []core.Key{model.KeyCPU, model.KeyMemory} {
		if value := template.Value(core.Field{Key: key}); !value.IsAbsent() && core.ParseNumber(value.Reveal()) <= 0 {
			faults = append(faults, *msgNoAmount.With(key, value, key))
		}
	}
	for _, finding := range vm.FaultsOf(s, template) {
		faults = append(faults, core.FindingText{Code: finding.Code, Message: finding.Message, Remedy: finding.Remedy})
	}
	return faults
}

var (
	msgSecretHolds = core.DefineMessage("template.secret-holds", "is a secret that holds %s")
	msgHowToCreate = core.DefineMessage("template.how-to-create", "To create it, give its cpu and memory.")
	msgNoAmount    = core.DefineFinding(core.CodeTemplateRefused, "template.no-amount",
		"its %s is %.50q, which is no amount.", "Give %s.")
)

// The findings of stored plans can have this code.
var _ = core.DefineMessage("template.use-attribute", "Use %s.")
