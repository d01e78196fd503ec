package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

var creationForm = kind.CreationForm{
	Attributes: strings.Fields("template cpu vcpu memory nic.network owner"),
	Advice:     "An empty field takes the template's value.",
	Entries:    templateEntries,
	Refuses:    refusesTemplatesNIC,
}

// templateCalled gives the VM that the template of a form's choice describes, or nil.
func templateCalled(cloud *core.Snapshot, chosen string) *model.VM {
	for _, template := range model.Templates.All(cloud) {
		if cloud.Pool(model.KindTemplate).NameOf(template.ID) == chosen {
			return template.VM()
		}
	}
	return nil
}

func networksOf(cloud *core.Snapshot, vm *model.VM) (names []string) {
	for _, nic := range vm.Devices(model.SectionNIC) {
		name := cloud.Pool(model.KindNetwork).NameOf(nic.IDUnder("NETWORK_ID"))
		names = append(names, cmp.Or(nic.Text(model.KeyNetwork), name))
	}
	return names
}

// refusesTemplatesNIC refuses a new NIC that a request would take for one of the template's.
func refusesTemplatesNIC(cloud *core.Snapshot, typed func(core.Field) string) (core.Field, string) {
	nic := core.Field{Section: model.SectionNIC}
	network := typed(nic.With(model.KeyNetwork))
	vm := templateCalled(cloud, typed(core.Field{Key: model.KeyTemplate}))
	if vm == nil || typed(nic.With(core.KeyName)) != "" || !slices.Contains(networksOf(cloud, vm), network) {
		return nic, ""
	}
	return nic.With(model.KeyNetwork), "The template has a NIC on " + network +
		" already. For another one there, fill in nic.name too. To keep only the template's, choose no network."
}

// templateEntries asks for the inputs of the template that has been chosen, and offers to leave out its NICs.
func templateEntries(cloud *core.Snapshot, chosen string) (entries []kind.FormEntry) {
	if chosen == "" {
		blank := kind.Ask(core.Field{Key: keyCreate}, "without a template, it needs cpu and memory")
		blank.Text = blank.Choices[0]
		return []kind.FormEntry{blank}
	}
	vm := templateCalled(cloud, chosen)
	if vm == nil {
		return nil
	}
	listed := kind.Listed{Ref: core.Ref{Kind: model.KindVM, ID: core.NoID}, Object: vm, Cloud: cloud}
	for _, key := range []core.Key{model.KeyCPU, model.KeyVCPU, model.KeyMemory} {
		field := core.Field{Key: key}
		if value := vm.Value(field); value.Reveal() != "" && vm.Inputs[core.Key(key.ServerName())].Type == "" {
			entries = append(entries, kind.FormEntry{Field: field, Now: "by default " + value.Reveal() + unitOf(key)})
		}
	}
	for name, input := range core.Sorted(vm.Inputs) {
		if input.Type != model.InputFixed {
			entries = append(entries, inputEntry(listed, model.InputField(name), input))
		}
	}
	networks := networksOf(cloud, vm)
	for _, network := range networks {
		part := kind.Labelled(model.SectionNIC, model.KindNIC, network)
		entries = append(entries, kind.Ask(part.With(core.KeyDelete), "leaves out this NIC of the template"))
	}
	hint := "the template has no NIC"
	if networks != nil {
		hint = "beside the template's " + core.Some(networks)
	}
	return append(entries, kind.PartEntry(model.SectionNIC, model.KeyNetwork, hint))
}

func unitOf(key core.Key) string {
	if key == model.KeyMemory {
		return " MB"
	}
	return ""
}

func inputEntry(l kind.Listed, field core.Field, input model.Input) kind.FormEntry {
	entry := kind.FormEntry{
		Field:     field,
		IsSecret:  l.Masker().IsSecretKey(field, "text"),
		IsEncoded: input.Type == model.InputText64,
	}
	hints := []string{input.Description}
	switch input.Type {
	case model.InputList:
		entry.Choices = input.Choices()
	case model.InputBoolean:
		entry.Choices = []string{"YES", "NO"}
	case model.InputRange, model.InputRangeFloat:
		hints = append(hints, strings.Join(input.Choices(), " to ")+unitOf(field.Key))
	case model.InputListMultiple:
		hints = append(hints, "any of "+input.Options)
	default:
	}
	switch {
	case input.Default != "" && (entry.IsSecret || entry.IsEncoded):
		hints = append(hints, "it has a default")
	case input.Default != "":
		hints = append(hints, "by default "+l.Masker().Scrub(input.Default))
	case input.Mandatory:
		hints = append(hints, "required")
	}
	entry.Now = strings.TrimPrefix(strings.Join(hints, "; "), "; ")
	return entry
}
