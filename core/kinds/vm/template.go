package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func (t *target) hasTemplate() bool { return t.template.Kind != "" }

// readTemplate gives the VM that the template describes, or nil.
func readTemplate(t *target) *model.VM {
	if !t.hasTemplate() {
		return model.BlankVM()
	}
	stored := &model.Template{}
	if t.template.CreatedBy == 0 {
		var status core.ReadStatus
		stored, status = kind.Get(t.Reader, model.ExtendedTemplates, t.template.ID)
		if status == core.Absent || status == core.Forbidden {
			t.Block(t.Origin, whyUnreadable(t))
		}
		if status != core.Seen {
			return nil
		}
	}
	// The server has added what the images say that have the names now. After a rename, those may be others.
	if t.template.CreatedBy == 0 && movesImageNames(t) {
		plain, status := model.Templates.Get(t.Cloud, t.template.ID)
		if t.HasAll(model.KindTemplate) && status == core.Seen {
			stored = stored.WithDisksOf(plain)
		}
	}
	planned := t.Planned(t.template)
	after, _ := stored.Edited(planned.Edits)
	after.Lock.Level = model.LockLevel(planned.Value(lockField).Or(stored.Value(lockField)).Reveal())
	return describe(t.Planning, after, changesTemplatesDevices(t) || movesImageNames(t))
}

// movesImageNames reports whether the plan renames an image, or hands one over. Images are planned before VMs.
func movesImageNames(t *target) bool {
	type answer bool
	return bool(kind.Shared(t.Planning, func(p *kind.Planning) answer {
		return answer(slices.ContainsFunc(p.ChangesOf(model.KindImage), kind.GivesUpName))
	}))
}

// whyUnreadable tells a template that is closed to the caller from one that has an image or a network which is.
func whyUnreadable(t *target) *core.FindingText {
	caller := t.Site.Caller.Name
	template, status := model.Templates.Get(t.Cloud, t.template.ID)
	if status != core.Seen || !t.HasAll(model.KindImage, model.KindNetwork) {
		return msgTemplateUnreadable.With(caller, t.template)
	}
	for _, device := range template.VM().Devices(model.DeviceSections...) {
		_, of := sourceOf(device.Section)
		source := sourceNamed(t.Cloud, device)
		_, seen := t.Cloud.Pool(of).Get(source.ID)
		if source != core.Unresolved("") && seen != core.Seen && len(t.Cloud.Pool(of).Called(source.Name)) == 0 {
			return msgSourceUnreadable.With(t.template, of.Noun(), cmp.Or(source.Name, "#"+source.ID.String()), caller)
		}
	}
	return msgTemplateUnreadable.With(caller, t.template)
}

// changesTemplatesDevices reports whether the plan creates the template, or changes its disks or NICs.
func changesTemplatesDevices(t *target) bool {
	isOfDevice := func(edit plan.Edit) bool { return model.TemplateLists[edit.Field.Section] != "" }
	return t.template.CreatedBy != 0 || slices.ContainsFunc(t.Planned(t.template).Edits, isOfDevice)
}

// describe gives the VM that a template would make. withImages adds what the images say of the disks that lack it.
func describe(p *kind.Planning, template *model.Template, withImages bool) *model.VM {
	vm := template.VM()
	vm.NumberDevices()
	for _, disk := range vm.Devices(model.SectionDisk) {
		if !withImages || disk.IsVolatile() || !p.HasAll(model.KindImage, model.KindDatastore) {
			continue
		}
		if image, found := referredTo(p, model.Images, disk.Attrs, "IMAGE"); found {
			disk.Attrs["IMAGE"] = image.Name
			disk.Attrs["IMAGE_ID"] = image.ID.String()
			describeImage(p, disk, image)
		}
	}
	return vm
}

// startFromTemplate makes the target's VM the one that the server would make for the caller, if that can be told.
func startFromTemplate(t *target, named core.Named) bool {
	described := readTemplate(t)
	if hasNetworks := t.HasAll(model.KindNetwork); described == nil || !hasNetworks {
		return false
	}
	vm := described.Clone()
	vm.Named = named
	vm.Ownership = account.OfCaller(t.Planning)
	if t.hasTemplate() && t.template.ID != core.NoID {
		vm.Template["TEMPLATE_ID"] = t.template.ID.String()
	}
	for _, nic := range leasingDevices(vm) {
		if network, found := networkFor(t.Planning, nic); found {
			nic["NETWORK_ID"] = network.ID.String()
			nic["NETWORK"] = network.Name
		}
	}
	if vm.Section(core.SectionContext) == nil {
		vm.Vectors[core.SectionContext.ServerName()] = []value.Attrs{{}}
	}
	t.blank = vm.Clone()
	// That lock was the template's own.
	vm.Lock = model.Lock{}
	t.setVM(vm)
	return true
}

// devicesOf is what a plan shows of a template, and relies on.
func devicesOf(vm *model.VM) core.Message {
	return model.Devices(vm.Value(core.Field{Key: model.KeyDisks}).String(),
		vm.Value(core.Field{Key: model.KeyNetworks}).String())
}

func checkCreation(d draft) {
	checkInputsGiven(d)
	resourceCheck{draft: d}.checkResources()
	checkTemplateValues(d)
	// The caller's own VM of this name is one that the plan renames.
	others := slices.DeleteFunc(model.VMs.Called(d.Cloud, d.vm.Name), func(vm *model.VM) bool {
		return vm.State == model.Done || vm.Owner.ID == d.Site.Caller.ID
	})
	if len(others) > 0 && !d.want.Owner.Given {
		d.Warn(d.Origin, msgNameExistsElsewhere.With(describeVMs(others)))
	}
	for key, isSet := range core.Sorted(map[core.Key]bool{
		model.KeyCPU:    d.want.CPU.Or(d.vm.CPU) > 0,
		model.KeyMemory: d.want.Memory.Or(d.vm.Memory) > 0,
	}) {
		switch {
		case isSet:
		case d.hasTemplate():
			d.Block(d.Origin, msgTemplateLacks.With(d.template, key, key))
		default:
			d.Block(d.Origin, msgNewVMLacks.With(key, key))
		}
	}
	for _, edit := range d.tags {
		if slices.Contains(creationKeys, string(edit.Field.Key)) {
			d.Block(d.want.Tags[edit.Field.Key].Origin, msgReservedOnNewVM.With(edit.Field))
		}
	}
}

// filledFromSecrets lists the template's context keys into which the server will put a secret, such as a password that
// is given as a tag.
func filledFromSecrets(t *target) (fields []core.Field) {
	for name, text := range core.Sorted(t.vm.Section(core.SectionContext)) {
		if !t.want.Context[core.Key(name)].Given &&
			slices.ContainsFunc(anyVariable.FindAllStringSubmatch(text, -1), func(use []string) bool {
				key := strings.ToUpper(cmp.Or(use[2], use[1]))
				return t.Masker.IsSecretKey(core.Field{Section: core.SectionTags, Key: core.Key(key)}, "") ||
					t.want.Tags[core.Key(key)].Value.IsSecret() || t.want.Context[core.Key(key)].Value.IsSecret()
			}) {
			fields = append(fields, core.Field{Section: core.SectionContext, Key: core.Key(name)})
		}
	}
	return fields
}

// checkTemplate holds a VM that exists to the template that its blocks name, as far as that can still be told.
func checkTemplate(t *target) {
	wish := t.want.Template
	madeFrom := t.vm.Template["TEMPLATE_ID"]
	if !wish.Given || !t.HasAll(model.KindTemplate) {
		return
	}
	found, status := kind.Foreseen(t.Planning, model.Templates, core.ID(core.ParseNumber(madeFrom)))
	switch {
	case madeFrom == "":
		t.Warn(wish.Origin, msgMadeWithoutTemplate.With())
	case status == core.Seen && !canMean(wish.Value, found):
		t.Block(wish.Origin, msgMadeFromOtherTemplate.With(found.Name, t.vm.ID))
	}
}

// canMean reports whether a name, perhaps with an owner before it or an id after it, or an id fits a template.
func canMean(wanted core.NameOrID, template *model.Template) bool {
	if wanted.Name == "" {
		return wanted.ID == template.ID
	}
	names := []string{template.Name, template.Owner.Name + "/" + template.Name,
		template.Name + "#" + template.ID.String()}
	return slices.Contains(names, wanted.Name)
}

var (
	msgTemplateUnreadable = core.DefineFinding(core.CodeNotVisible, "vm.template-unreadable",
		"%s cannot read %s, or something that it uses.",
		"Have its owner share it.")
	msgSourceUnreadable = core.DefineFinding(core.CodeNotVisible, "vm.source-unreadable",
		"%s has the %s %s, which %s cannot see.",
		"Have its owner share that too.")
	msgNameExistsElsewhere = core.DefineFinding(core.CodeAmbiguousName, "vm.name-exists-elsewhere",
		"a new VM is created for you, though there is one of this name: %s.",
		"To mean that one, give its owner.")
	msgTemplateLacks = core.DefineFinding(core.CodeInvalidValue, "vm.template-lacks",
		"%s has no %s, and a VM needs that.",
		"Give %s in this block.")
	msgNewVMLacks = core.DefineFinding(core.CodeInvalidValue, "vm.new-vm-lacks",
		"a VM without a template needs %s.", "Give %s in this block.")
	msgReservedOnNewVM = core.DefineFinding(core.CodeServerOwned, "vm.reserved-on-new-vm",
		"%s is not a free tag: on a new VM the server gives it a meaning of its own.",
		"Set it once the VM exists, or put what the server is to use into the template.")
	msgMadeWithoutTemplate = core.DefineFinding(core.CodeNeedsNewVM, "vm.made-without-template",
		"the VM exists, and was made without a template; only a new VM would come from this one.",
		"")
	msgMadeFromOtherTemplate = core.DefineFinding(core.CodeNeedsNewVM, "vm.made-from-other-template",
		"the VM was made from template %s. Only a new VM could have another, and none is ever replaced to "+
			"make an edit.",
		"Correct template, give the new VM another name, or first delete this one: id = %d, delete = true.")
)
