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
func (c creation) readTemplate() *model.VM {
	if !c.hasTemplate() {
		return model.BlankVM()
	}
	stored := &model.Template{}
	if c.template.CreatedBy == 0 {
		var status core.ReadStatus
		stored, status = kind.Get(c.Reader, model.ExtendedTemplates, c.template.ID)
		if status == core.Absent || status == core.Forbidden {
			c.Block(c.Origin, c.whyUnreadable())
		}
		if status != core.Seen {
			return nil
		}
	}
	// The server has added what the images say that have the names now. After a rename, those may be others.
	if c.template.CreatedBy == 0 && c.movesImageNames() {
		plain, status := model.Templates.Get(c.Cloud, c.template.ID)
		if c.HasAll(model.KindTemplate) && status == core.Seen {
			stored = stored.WithDisksOf(plain)
		}
	}
	planned := c.Planned(c.template)
	after, _ := stored.Edited(planned.Edits)
	after.Lock.Level = model.LockLevel(planned.Value(lockField).Or(stored.Value(lockField)).Reveal())
	return describe(c.Planning, after, c.changesTemplatesDevices() || c.movesImageNames())
}

// movesImageNames reports whether the plan renames an image, or hands one over. Images are planned before VMs.
func (c creation) movesImageNames() bool {
	type answer bool
	return bool(kind.Shared(c.Planning, func(p *kind.Planning) answer {
		return answer(slices.ContainsFunc(p.ChangesOf(model.KindImage), kind.GivesUpName))
	}))
}

// whyUnreadable tells a template that is closed to the caller from one that has an image or a network which is.
func (c creation) whyUnreadable() *core.FindingText {
	caller := c.Site.Caller.Name
	template, status := model.Templates.Get(c.Cloud, c.template.ID)
	if status != core.Seen || !c.HasAll(model.KindImage, model.KindNetwork) {
		return msgTemplateUnreadable.With(caller, c.template)
	}
	for _, device := range template.VM().Devices(model.DeviceSections...) {
		_, of := sourceOf(device.Section)
		source := sourceNamed(c.Cloud, device)
		_, seen := c.Cloud.Pool(of).Get(source.ID)
		if source != core.Unresolved("") && seen != core.Seen && len(c.Cloud.Pool(of).Called(source.Name)) == 0 {
			return msgSourceUnreadable.With(c.template, of.Noun(), cmp.Or(source.Name, "#"+source.ID.String()), caller)
		}
	}
	return msgTemplateUnreadable.With(caller, c.template)
}

// changesTemplatesDevices reports whether the plan creates the template, or changes its disks or NICs.
func (c creation) changesTemplatesDevices() bool {
	isOfDevice := func(edit plan.Edit) bool { return model.TemplateLists[edit.Field.Section] != "" }
	return c.template.CreatedBy != 0 || slices.ContainsFunc(c.Planned(c.template).Edits, isOfDevice)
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
func (c creation) startFromTemplate(named core.Named) bool {
	described := c.readTemplate()
	if hasNetworks := c.HasAll(model.KindNetwork); described == nil || !hasNetworks {
		return false
	}
	vm := described.Clone()
	vm.Named = named
	vm.Ownership = account.OfCaller(c.Planning)
	if c.hasTemplate() && c.template.ID != core.NoID {
		vm.Template["TEMPLATE_ID"] = c.template.ID.String()
	}
	for _, nic := range leasingDevices(vm) {
		if network, found := networkFor(c.Planning, nic); found {
			nic["NETWORK_ID"] = network.ID.String()
			nic["NETWORK"] = network.Name
		}
	}
	if vm.Section(core.SectionContext) == nil {
		vm.Vectors[core.SectionContext.ServerName()] = []value.Attrs{{}}
	}
	c.blank = vm.Clone()
	// That lock was the template's own.
	vm.Lock = model.Lock{}
	c.setVM(vm)
	return true
}

// devicesOf is what a plan shows of a template, and relies on.
func devicesOf(vm *model.VM) core.Message {
	return model.Devices(vm.Value(core.Field{Key: model.KeyDisks}).String(),
		vm.Value(core.Field{Key: model.KeyNetworks}).String())
}

func (c creation) checkCreation() {
	inputCheck(c).checkInputsGiven()
	resourceCheck{target: c.target}.checkResources()
	c.checkTemplateValues()
	// The caller's own VM of this name is one that the plan renames.
	others := slices.DeleteFunc(model.VMs.Called(c.Cloud, c.vm.Name), func(vm *model.VM) bool {
		return vm.State == core.Done || vm.Owner.ID == c.Site.Caller.ID
	})
	if len(others) > 0 && !c.want.Owner.Given {
		c.Warn(c.Origin, msgNameExistsElsewhere.With(describeVMs(others)))
	}
	for key, isSet := range core.Sorted(map[core.Key]bool{
		model.KeyCPU:    c.want.CPU.Or(c.vm.CPU) > 0,
		model.KeyMemory: c.want.Memory.Or(c.vm.Memory) > 0,
	}) {
		switch {
		case isSet:
		case c.hasTemplate():
			c.Block(c.Origin, msgTemplateLacks.With(c.template, key, key))
		default:
			c.Block(c.Origin, msgNewVMLacks.With(key, key))
		}
	}
	for _, edit := range c.tags {
		if slices.Contains(creationKeys, string(edit.Field.Key)) {
			c.Block(c.want.Tags[edit.Field.Key].Origin, msgReservedOnNewVM.With(edit.Field))
		}
	}
}

// filledFromSecrets lists the template's context keys into which the server will put a secret, such as a password that
// is given as a tag.
func (c creation) filledFromSecrets() (fields []core.Field) {
	for name, text := range core.Sorted(c.vm.Section(core.SectionContext)) {
		if !c.want.Context[core.Key(name)].Given &&
			slices.ContainsFunc(anyVariable.FindAllStringSubmatch(text, -1), func(use []string) bool {
				key := strings.ToUpper(cmp.Or(use[2], use[1]))
				return c.Masker.IsSecretKey(core.Field{Section: core.SectionTags, Key: core.Key(key)}, "") ||
					c.want.Tags[core.Key(key)].Value.IsSecret() || c.want.Context[core.Key(key)].Value.IsSecret()
			}) {
			fields = append(fields, core.Field{Section: core.SectionContext, Key: core.Key(name)})
		}
	}
	return fields
}

// checkTemplate holds a VM that exists to the template that its blocks name, as far as that can still be told.
func (c creation) checkTemplate() {
	wish := c.want.Template
	madeFrom := c.vm.Template["TEMPLATE_ID"]
	if !wish.Given || !c.HasAll(model.KindTemplate) {
		return
	}
	var template core.Named
	found, status := kind.Foreseen(c.Planning, model.Templates, core.ID(core.ParseNumber(madeFrom)))
	if status == core.Seen {
		template = found.Named
	}
	switch {
	case madeFrom == "":
		c.Warn(wish.Origin, msgMadeWithoutTemplate.With())
	case status == core.Seen && wish.Value.Name != template.Name &&
		(wish.Value.Name != "" || wish.Value.ID != template.ID):
		c.Block(wish.Origin, msgMadeFromOtherTemplate.With(template.Name, c.vm.ID))
	}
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
		"Put it in the template.")
	msgMadeWithoutTemplate = core.DefineFinding(core.CodeNeedsNewVM, "vm.made-without-template",
		"the VM exists, and was made without a template; only a new VM would come from this one.",
		"")
	msgMadeFromOtherTemplate = core.DefineFinding(core.CodeNeedsNewVM, "vm.made-from-other-template",
		"the VM was made from template %s. Only a new VM could have another, and none is ever replaced to "+
			"make an edit.",
		"Correct template, give the new VM another name, or first delete this one: id = %d, delete = true.")
)
