package model

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The lists of a template. Each holds a record under its place, from "0" on.
const (
	SectionDiskList    core.Section = "disk_list"
	SectionNICList     core.Section = "nic_list"
	SectionAliasList   core.Section = "alias_list"
	SectionVMGroupList core.Section = "vm_group_list"
)

// TemplateLists gives the server's name for each of those.
var TemplateLists = map[core.Section]string{
	SectionDiskList:    "DISK",
	SectionNICList:     "NIC",
	SectionAliasList:   "NIC_ALIAS",
	SectionVMGroupList: "VMGROUP",
}

// SizeKeys are the single values of a template that a VM does not get as tags.
var SizeKeys = []string{"CPU", "VCPU", "MEMORY", "VCPU_MAX", "MEMORY_MAX"}

// Template describes VMs. Its Tags are all its single values, and Vectors its sections by their names.
type Template struct {
	Resource
	Vectors Sections
	// SealedFields are encrypted and were not decrypted. Their texts are left empty.
	SealedFields []core.Field
}

// List gives the records of one of TemplateLists.
func (t *Template) List(section core.Section) (records []value.Record) {
	for _, attrs := range t.Vectors[TemplateLists[section]] {
		records = append(records, recordOf(attrs))
	}
	return records
}

// Section gives a section's keys, or nil if the template lacks it.
func (t *Template) Section(section core.Section) value.Attrs {
	if section == core.SectionTags {
		return t.Tags
	}
	if all := t.Vectors[section.ServerName()]; len(all) > 0 {
		return all[0]
	}
	return nil
}

// Value implements core.Object. A size that is no number stays as it is: the server stores any text.
func (t *Template) Value(f core.Field) value.Value {
	key := f.Key.ServerName()
	isSealed := func(other core.Field) bool { return other.Section == f.Section && other.Key.ServerName() == key }
	switch {
	case slices.ContainsFunc(t.SealedFields, isSealed):
		return value.Sealed()
	case f.Is(KeyCPU), f.Is(KeyVCPU), f.Is(KeyMemory):
		if number, err := strconv.ParseFloat(t.firstValue(key), 64); err == nil {
			return value.Plain(value.Number(number))
		}
		return value.Optional(t.firstValue(key))
	case f.Is(KeyHostRequirements), f.Is(KeyDatastoreRequirements):
		return value.Optional(t.firstValue(key))
	case TemplateLists[f.Section] != "":
		list := t.List(f.Section)
		if place, err := strconv.Atoi(key); err == nil && place >= 0 && place < len(list) {
			return list[place].Value()
		}
		return value.Value{}
	case f.Section == core.SectionOther:
		return t.Vectors.Value(f)
	case f.Section == core.SectionContext:
		return t.Section(f.Section).Value(key)
	case slices.Contains(HardwareSections, f.Section):
		return value.Optional(t.Section(f.Section)[key])
	case f.Section == core.SectionTags && t.Vectors[key] != nil:
		return value.Plain(strings.Join(slices.Sorted(maps.Keys(t.Vectors[key][0])), ", ")).Shaped(value.ShapeSection)
	}
	return t.Resource.Value(f)
}

// firstValue gives the text of a key. Of one that occurs several times, the server takes the first.
func (t *Template) firstValue(key string) string {
	if all := t.Vectors[key]; len(all) > 0 {
		return all[0][""]
	}
	return t.Tags[key]
}

// FieldsIn implements core.Object.
func (t *Template) FieldsIn(section core.Section) (fields []core.Field) {
	switch {
	case section == core.SectionTags:
		return t.Settings.FieldsIn(section)
	case section == core.SectionOther:
		return t.Vectors.Fields(isDeviceOrMap)
	case TemplateLists[section] == "":
		return keyFields(section, t.Section(section))
	}
	for place := range t.List(section) {
		fields = append(fields, core.Field{Section: section, Key: core.Key(strconv.Itoa(place))})
	}
	return fields
}

// IsSecretKey implements core.HasSecretKeys.
func (t *Template) IsSecretKey(key core.Key) bool {
	return ParseInputs(t.Section("user_inputs"))[key].Type == InputPassword
}

// Edited gives the template with the edits of what it describes made, and the names of the attributes that they touch.
func (t *Template) Edited(edits []plan.Edit) (after *Template, touched []string) {
	after = &Template{Resource: t.Resource, Vectors: cloneVectors(t.Vectors), SealedFields: t.SealedFields}
	after.Tags = value.Attrs{}
	maps.Copy(after.Tags, t.Tags)
	for _, edit := range edits {
		if name := after.edit(edit); name != "" {
			touched = append(touched, name)
		}
	}
	for _, name := range touched {
		after.Vectors[name] = slices.DeleteFunc(after.Vectors[name], func(attrs value.Attrs) bool {
			return len(attrs) == 0
		})
		if len(after.Vectors[name]) == 0 {
			delete(after.Vectors, name)
		}
	}
	return after, core.Distinct(touched)
}

// edit leaves a section that is to go empty.
func (t *Template) edit(edit plan.Edit) (touched string) {
	field := edit.Field
	key := field.Key.ServerName()
	section := func(name string, place int) *value.Attrs {
		for len(t.Vectors[name]) <= place {
			t.Vectors[name] = append(t.Vectors[name], value.Attrs{})
		}
		return &t.Vectors[name][place]
	}
	attrs := t.Tags
	switch list := TemplateLists[field.Section]; {
	case list != "":
		*section(list, int(core.ParseNumber(key))) = AttrsOf(edit.After.Record())
		return list
	case field.Section == core.SectionTags, slices.Contains(SizeKeys, key), field.Is(KeyHostRequirements),
		field.Is(KeyDatastoreRequirements):
		touched = key
		delete(t.Vectors, key)
	case field.Section == core.SectionOther:
		return t.Vectors.Edit(edit)
	case field.HoldsText():
		touched = field.Section.ServerName()
		attrs = *section(touched, 0)
	default:
		return ""
	}
	attrs[key] = edit.After.Reveal()
	if edit.After.IsAbsent() {
		delete(attrs, key)
	}
	return touched
}

// VM gives the VM that the template would make, under the template's id and name, and with its lock.
// The defaults of its inputs are filled in, as the official tools do; the server would leave them empty.
func (t *Template) VM() *VM {
	vm := BlankVM()
	vm.Named = t.Named
	vm.Lock = t.Lock
	vm.Vectors = cloneVectors(t.Vectors)
	vm.Sealed = t.SealedFields
	vm.Inputs = ParseInputs(vm.Vector("USER_INPUTS"))
	maps.Copy(vm.Tags, t.Tags)
	for name, input := range vm.Inputs {
		if input.Default != "" {
			vm.Tags[string(name)] = input.Default
		}
	}
	for _, key := range slices.Concat(SizeKeys, ExtraKeys) {
		if text, has := vm.Tags[key]; has {
			vm.Template[key] = text
			delete(vm.Tags, key)
		}
	}
	vm.CPU = value.CPU(core.ParseNumber(vm.Template["CPU"]))
	vm.VCPU = int(core.ParseNumber(vm.Template["VCPU"]))
	vm.Memory = value.MB(core.ParseNumber(vm.Template["MEMORY"]))
	return vm
}

// RecordUses reports whether an entry of a template means an object. A name without an owner can mean anyone's.
func RecordUses(record value.Record, of core.Kind, object core.Named, owner core.Named) bool {
	if of == KindSecurityGroup {
		return slices.Contains(IDsIn(record[KeySecurityGroups]), object.ID)
	}
	key := core.Key(strings.ReplaceAll(string(of), "_", ""))
	if id := record[key+"_id"]; id != "" {
		return id == object.ID.String()
	}
	isOthers := cmp.Or(record[key+"_uid"], owner.ID.String()) != owner.ID.String() ||
		cmp.Or(record[key+"_uname"], owner.Name) != owner.Name
	return cmp.Or(record[key], record[key+"_name"]) == object.Name && (!isOthers || owner.Name == "")
}

func cloneVectors(vectors Sections) Sections {
	copied := Sections{}
	for name, all := range vectors {
		for _, attrs := range all {
			copied[name] = append(copied[name], maps.Clone(attrs))
		}
	}
	return copied
}

// WithDisksOf gives the template with the disks of another.
func (t *Template) WithDisksOf(other *Template) *Template {
	copied := *t
	copied.Vectors = maps.Clone(t.Vectors)
	copied.Vectors["DISK"] = other.Vectors["DISK"]
	return &copied
}
