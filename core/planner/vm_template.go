package planner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
)

// fromTemplate gives the VM as the server would make it for the caller, or nil.
func (s *subject) fromTemplate(template core.Ref, named core.Named) *core.VM {
	caller := s.site.Caller
	blank, readStatus := byID(s.planner, &s.cloud.Templates, core.KindTemplate, template.ID)
	if readStatus == core.Absent || readStatus == core.Forbidden {
		s.block(s.origin, problemf(core.CodeNotVisible, "%s cannot read %s, or an image of it.", caller.Name, template).fix("Have its owner share it."))
	}
	if hasNetworks := s.has(core.KindNetwork, core.NoID); readStatus != core.Seen || !hasNetworks {
		return nil
	}
	vm := copyOf(blank)
	vm.Named, vm.Owner, vm.Group = named, caller.Named, caller.PrimaryGroup
	if vm.Group.Name == "" && s.has(core.KindGroup, core.NoID) {
		vm.Group.Name = s.cloud.Groups.NameOf(vm.Group.ID)
	}
	for _, nic := range leasingDevices(vm) {
		if network, found := s.networkFor(nic); found {
			nic["NETWORK_ID"] = network.ID.String()
			nic["NETWORK"] = network.Name
		}
	}
	if vm.Section(core.SectionContext) == nil {
		vm.Vectors[core.SectionContext.ServerName()] = []core.Attrs{{}}
	}
	return vm
}

func copyOf(vm *core.VM) *core.VM {
	copied := *vm
	copied.Tags, copied.Vectors = maps.Clone(vm.Tags), map[string][]core.Attrs{}
	for name, all := range vm.Vectors {
		for _, attrs := range all {
			copied.Vectors[name] = append(copied.Vectors[name], maps.Clone(attrs))
		}
	}
	return &copied
}

// devicesOf is what a plan shows of a template, and relies on.
func devicesOf(vm *core.VM) string {
	return fmt.Sprintf("disks: %s; networks: %s", vm.Value(core.Field{Key: core.KeyDisks}), vm.Value(core.Field{Key: core.KeyNetworks}))
}

func (j *vmJob) checkCreation() {
	j.checkInputsGiven()
	j.checkResources()
	j.checkTemplateValues()
	if others := slices.DeleteFunc(j.cloud.VMs.Called(j.vm.Name), func(vm *core.VM) bool { return vm.State == core.Done }); len(others) > 0 && !j.want.Owner.Given {
		j.warn(j.origin, problemf(core.CodeAmbiguousName, "a new VM is created for you, though there is one of this name: %s.", describeVMs(others)).fix("To mean that one, give its owner."))
	}
	for key, isSet := range sorted(map[core.Key]bool{core.KeyCPU: j.want.CPU.Or(j.vm.CPU) > 0, core.KeyMemory: j.want.Memory.Or(j.vm.Memory) > 0}) {
		if !isSet {
			j.block(j.origin, problemf(core.CodeInvalidValue, "%s has no %s, and a VM needs that.", j.template, key).fix("Give %s in this block.", key))
		}
	}
	for _, edit := range j.tags {
		if slices.Contains(creationKeys, string(edit.Field.Key)) {
			j.block(j.want.Tags[edit.Field.Key].Origin, problemf(core.CodeServerOwned, "%s is not a free tag: on a new VM the server gives it a meaning of its own.", edit.Field).
				fix("Put it in the template."))
		}
	}
}

// filledFromSecrets lists the template's context keys into which the server will put a secret, such as a password that is given as a tag.
func (j *vmJob) filledFromSecrets() (fields []core.Field) {
	for name, text := range sorted(j.vm.Section(core.SectionContext)) {
		if !j.want.Context[core.Key(name)].Given && slices.ContainsFunc(anyVariable.FindAllStringSubmatch(text, -1), func(use []string) bool {
			key := strings.ToUpper(cmp.Or(use[2], use[1]))
			return j.masker.IsSecretKey(core.Field{Section: core.SectionTags, Key: core.Key(key)}, "") || j.want.Tags[core.Key(key)].Value.IsSecret() || j.want.Context[core.Key(key)].Value.IsSecret()
		}) {
			fields = append(fields, core.Field{Section: core.SectionContext, Key: core.Key(name)})
		}
	}
	return fields
}

// checkTemplate holds a VM that exists to the template that its blocks name, as far as that can still be told.
func (j *vmJob) checkTemplate() {
	wish, madeFrom := j.want.Template, j.vm.Template["TEMPLATE_ID"]
	if !wish.Given || !j.has(core.KindTemplate, core.NoID) {
		return
	}
	switch template, readStatus := j.cloud.Referred[core.KindTemplate].Get(core.ID(number(madeFrom))); {
	case madeFrom == "":
		j.warn(wish.Origin, problemf(core.CodeNeedsNewVM, "the VM exists, and was made without a template; only a new VM would come from this one."))
	case readStatus == core.Seen && wish.Value.Name != template.Name && (wish.Value.Name != "" || wish.Value.ID != template.ID):
		j.block(wish.Origin, problemf(core.CodeNeedsNewVM, "the VM was made from template %s. Only a new VM could have another, and none is ever replaced to make an edit.", template.Name).
			fix("Correct template, give the new VM another name, or first delete this one: id = %d, delete = true.", j.vm.ID))
	}
}
