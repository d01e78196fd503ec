package vm

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// SectionBlocks are the sections of a VM or a template that a spec has blocks for.
var SectionBlocks = []kind.SectionBlock{
	{
		Name:    "pci",
		Section: "PCI",
		Keys:    []core.Key{"vendor", "device", "class", "short_address", "profile"},
		Repeats: true,
		Doc:     "A device of the host that is passed through. The blocks give all of them, and `pci {}` gives none.",
	},
	{
		Name:    "topology",
		Section: "TOPOLOGY",
		Keys: []core.Key{
			"sockets", "cores", "threads", "pin_policy", "node_affinity", "hugepage_size", "memory_access",
		},
		Doc: "How its processors and its memory are laid out. null removes a key.",
	},
	{
		Name:    "user_input",
		Section: core.UserInputs,
		Doc: "A value that is asked for when a VM is made, with its name as the label. It takes `mandatory`, " +
			"`type`, `description`, `options` and `default`; or `definition`, as the server has it; or `delete`. " +
			"What it leaves out stays as it is.",
	},
}

// SectionsWithAttributes gives the remedy for each name that template_section refuses in a VM or a template.
func SectionsWithAttributes() map[core.Key]core.Message {
	reserved := map[core.Key]core.Message{"VMGROUP": kind.UseAttribute(string(sectionVMGroup))}
	for name := range strings.FieldsSeq(`name cpu vcpu memory sched_requirements sched_ds_requirements
		disk nic nic_alias context os features cpu_model graphics video input raw`) {
		reserved[core.Key(strings.ToUpper(name))] = kind.UseAttribute(name)
	}
	return reserved
}

// FirstIsMap gives the sections of a VM or a template that can occur again after the one which has a map.
var FirstIsMap = func() map[string]core.Section {
	byName := map[string]core.Section{}
	for _, section := range append([]core.Section{core.SectionContext}, model.HardwareSections...) {
		byName[section.ServerName()] = section
	}
	return byName
}()

func otherSections() kind.Field {
	reserved := SectionsWithAttributes()
	maps.Copy(reserved, reservedTags)
	reserved["SCHED_ACTION"] = kind.UseAttribute(string(sectionSchedule))
	reserved["SNAPSHOT"] = kind.UseAttribute(string(model.SectionSnapshot))
	texts := kind.Texts{Reserved: reserved, Blocks: SectionBlocks, Generated: isChosenByServer, Allows: allowsSection}
	texts.OfOthers = managerKeys
	texts.FirstIsMap = FirstIsMap
	return kind.OtherSections(texts, plan.OpCreate, model.OpUpdateTags, model.OpUpdateBackups, model.OpKeepFewerBackups)
}

var extraValues = kind.Field{
	Name:     string(core.SectionExtra),
	Type:     kind.Texts{Allows: allowsExtra},
	Write:    kind.Ops(plan.OpCreate),
	Exported: true,
	Doc:      "The values that it gets only when it is created: `" + strings.Join(model.ExtraKeys, "`, `") + "`.",
}

func allowsExtra(s *kind.Subject, edit plan.Edit, origin core.Origin) bool {
	switch {
	case !slices.Contains(model.ExtraKeys, string(edit.Field.Key)):
		s.Block(origin, msgNoExtraKey.With(edit.Field.Key, core.List(model.ExtraKeys, "and"), edit.Field.Key))
	case removesDefault(edit):
	case s.Ref.ID != core.NoID:
		s.Block(origin, msgFixedSection.With(edit.Field, edit.Field.Key))
	default:
		return MayEdit(s, edit.Field, origin)
	}
	return false
}

// removesDefault reports whether an edit removes a value that the server gives to a new VM which is sent without it.
func removesDefault(edit plan.Edit) bool {
	defaults := map[core.Key]string{"TOPOLOGY.PIN_POLICY": "NONE", "MEMORY_RESIZE_MODE": "BALLOONING"}
	return edit.After.IsAbsent() && !edit.Before.IsAbsent() && edit.Before.Reveal() == defaults[edit.Field.Key]
}

// sectionEdits compares the sections and the extra values.
func sectionEdits(t *target) []plan.Edit {
	return append(asBackupsStore(t, t.SectionEdits()),
		t.TextEdits(core.SectionExtra, t.Want.Texts(core.SectionExtra))...)
}

// placeOfDevice matches the keys of a PCI device that the server sets when it finds one on a host.
var placeOfDevice = regexp.MustCompile(
	`^(VM_\w+|(PREV_)?ADDRESS|DOMAIN|BUS|SLOT|FUNCTION|NUMA_NODE|UUID|MDEV_MODE|PCI_ID|NIC_ID)$`)

func isChosenByServer(path core.Key) bool {
	key, _ := core.ParseSectionKey(path)
	return key.Name == "NUMA_NODE" || key.Name == "PCI" && placeOfDevice.MatchString(key.Key)
}

// allowsSection blocks the edit of a section that the server takes only when it creates a VM. An update would put it
// among the tags, where it means nothing.
func allowsSection(s *kind.Subject, edit plan.Edit, origin core.Origin) bool {
	key, _ := core.ParseSectionKey(edit.Field.Key)
	if removesDefault(edit) {
		return false
	}
	if FirstIsMap[key.Name] != "" {
		s.Block(origin, msgLaterSection.With(edit.Field, key.Name))
		return false
	}
	isOfMachine := slices.Contains(creationKeys, key.Name) || key.Name == "TPM" ||
		s.Object.(*model.VM).Vectors[key.Name] != nil
	if isOfMachine && key.Name != model.BackupSection && s.Ref.ID != core.NoID {
		s.Block(origin, msgFixedSection.With(edit.Field, key.Name))
		return false
	}
	return MayEdit(s, edit.Field, origin)
}

var msgNoExtraKey = core.DefineFinding(core.CodeInvalidValue, "vm.no-extra-key",
	"extra cannot have %s. The server takes only %s into a VM's own template.", "Set tags.%s instead.")

var msgFixedSection = core.DefineFinding(core.CodeFixedValue, "vm.fixed-section",
	"%s differs, and oneplan sets %s only when it creates a VM.", "Correct the spec, or create a new VM.")

var msgLaterSection = core.DefineFinding(core.CodeFixedValue, "vm.later-section",
	"%s differs, and a VM gets a second section called %s only from its template.",
	"Change the template, and create a new VM from it.")
