package vm

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// checkTemplateValues foresees the refusals of a creation that lie in the template's own values.
// The server checks none of them when a template is saved.
func checkTemplateValues(d draft) {
	tags := d.vm.Tags
	context := d.sectionAfter(core.SectionContext)
	if tags.IsYes("VROUTER") {
		d.refuse(msgUseRouterInstantiate.With(), msgRouterTemplate.With())
	}
	if len(d.vm.Vectors["OS"]) > 1 {
		d.refuse(fixTemplate, msgSeveralOSSections.With())
	}
	if mode := strings.ToUpper(d.vm.Template["MEMORY_RESIZE_MODE"]); mode != "" && mode != "BALLOONING" &&
		mode != "HOTPLUG" {
		d.refuse(fixTemplate, msgBadResizeMode.With())
	}
	for _, key := range []string{"CPU_COST", "MEMORY_COST", "DISK_COST"} {
		if core.ParseNumber(d.vm.Template[key]) < 0 {
			d.refuse(fixTemplate, msgNegative.With(key))
		}
	}
	if text := d.vm.Template["VCPU"]; text != "" && d.want.VCPU.Or(d.vm.VCPU) <= 0 {
		d.refuse(msgGiveVCPU.With(), msgBadVCPU.With())
	}
	const highestPort = 65535
	port := d.vm.Section(core.SectionGraphics)["PORT"]
	if port != "" && (!portForm.MatchString(port) || core.ParseNumber(port) > highestPort) {
		d.refuse(fixTemplate, msgBadGraphicsPort.With())
	}
	for _, device := range d.vm.Vectors["PCI"] {
		if device["VENDOR"]+device["DEVICE"]+device["CLASS"]+device["SHORT_ADDRESS"] == "" {
			d.refuse(fixTemplate, msgBadPCI.With())
		}
	}
	if context.IsYes("TOKEN") && !d.Site.HasOneGate && !d.want.Context["TOKEN"].Given {
		d.refuse(msgSetUpOneGate.With(), msgTokenWithoutOneGate.With())
	}
	for key, text := range core.Sorted(context) {
		if key != string(model.KeyFiles) && !d.want.Context[core.Key(key)].Given && !parses(text) {
			d.refuse(msgOverrideOrCorrect.With(key), msgBadContextVariable.With(key))
		}
	}
	requirements := core.Field{Section: core.SectionTags, Key: "SCHED_REQUIREMENTS"}
	if !parses(kind.EditedTo(d.tags, requirements).Or(d.Stored(requirements)).Reveal()) {
		d.refuse(msgCorrectIt.With(), msgBadRequirementsVariable.With())
	}
	if slices.ContainsFunc(d.vm.Vectors["SCHED_ACTION"],
		func(action value.Attrs) bool { return hasPassed(d.target, action) }) {
		d.refuse(fixTemplate, msgActionHasPassed.With())
	}
	noteRestricted(d.target)
}

// hasPassed reports whether a template's scheduled action is overdue. A time with + counts from the VM's creation.
func hasPassed(t *target, action value.Attrs) bool {
	due := time.Unix(int64(core.ParseNumber(action["TIME"])), 0)
	return !strings.HasPrefix(action["TIME"], "+") && due.Before(t.Cloud.Now.Add(model.ScheduleMargin))
}

// noteRestricted tells of the one right that a creation can need and that no plain user can read.
func noteRestricted(t *target) {
	if t.Site.Caller.IsAdmin() {
		return
	}
	for _, path := range t.Site.Restricted[model.KindVM] {
		// The template was read with what the images say of its disks, and these are among that.
		if path == "DISK/ORIGINAL_SIZE" || path == "DISK/SIZE_PREV" {
			continue
		}
		section, key, isNested := strings.Cut(path, "/")
		hasIt := slices.ContainsFunc(t.vm.Vectors[section], func(attrs value.Attrs) bool {
			return !isNested || attrs[key] != ""
		})
		if hasIt || t.vm.Tags[path] != "" {
			t.Note(msgRestrictedInTemplate.With(t.template, path, t.Site.Caller.Name))
			return
		}
	}
}

// checkOwnersValues tells of each $USER[KEY] in the template's context for which the owner has no value.
func checkOwnersValues(t *target) {
	for _, field := range t.vm.Sealed {
		if t.changesHands() && field.Section == core.SectionContext && !t.want.Context[field.Key].Given {
			t.Block(t.Origin, msgTemplateValueEncrypted.With(field, t.Site.Caller.Name, field.Key))
		}
	}
	for key, text := range core.Sorted(t.vm.Section(core.SectionContext)) {
		if t.want.Context[core.Key(key)].Given {
			continue
		}
		for _, use := range anyVariable.FindAllStringSubmatch(text, -1) {
			if strings.EqualFold(use[1], "USER") && use[2] != "" && !strings.EqualFold(use[2], "TEMPLATE") {
				checkOwnersValue(t, core.Key(key), core.Field{
					Section: core.SectionTags,
					Key:     core.Key(strings.ToUpper(use[2])),
				})
			}
		}
	}
}

func checkOwnersValue(t *target, key core.Key, tag core.Field) {
	isSecret := t.Masker.IsSecretKey(tag, "") ||
		t.Masker.IsSecretKey(core.Field{Section: core.SectionContext, Key: key}, "")
	if !isSecret && !t.changesHands() {
		return
	}
	if value := ownersTag(t, tag); value.Reveal() != "" || value.IsSealed() {
		return
	}
	found := msgOwnerLacksTag.With(key, tag.Key, t.holders.Owner.Name, key)
	switch {
	case isSecret && t.changesHands():
		t.Block(t.Origin, found)
	case isSecret, !strings.EqualFold(t.vm.Section(core.SectionContext)[string(key)], "$USER["+string(tag.Key)+"]"):
		// Where the variable is the whole value, the key's own row tells.
		found.Code = core.CodeSideEffect
		t.Warn(t.Origin, found)
	}
}

var (
	portForm = regexp.MustCompile(`^\d+$`)
	// refusedAfter is the part of unsafeAfter that makes the server refuse the whole.
	refusedAfter = regexp.MustCompile(`^(?:[ \t]*[,=\]]|[\w\[])`)
)

// parses reports whether the server can read all the variables of a text.
func parses(text string) bool {
	for {
		text = text[len(core.LiteralStart(text)):]
		if text == "" {
			return true
		}
		use := variableUse.FindString(text)
		text = text[len(use):]
		if use == "" || refusedAfter.MatchString(text) {
			return false
		}
	}
}

var (
	msgUseRouterInstantiate = core.DefineMessage("vm.use-router-instantiate",
		"Use onevrouter instantiate.")
	msgActionHasPassed = core.DefineMessage("vm.action-has-passed",
		"it schedules an action for a time that has passed, which the server would do at once")
	msgRouterTemplate    = core.DefineMessage("vm.router-template", "it is a virtual router's")
	msgSeveralOSSections = core.DefineMessage("vm.several-os-sections",
		"it has more than one OS section")
	msgBadResizeMode = core.DefineMessage("vm.bad-resize-mode",
		"its MEMORY_RESIZE_MODE must be BALLOONING or HOTPLUG")
	msgNegative        = core.DefineMessage("vm.negative", "its %s is negative")
	msgGiveVCPU        = core.DefineMessage("vm.give-vcpu", "Give vcpu in this block.")
	msgBadVCPU         = core.DefineMessage("vm.bad-vcpu", "its VCPU is no positive number")
	msgBadGraphicsPort = core.DefineMessage("vm.bad-graphics-port", "its GRAPHICS has no proper PORT")
	msgBadPCI          = core.DefineMessage("vm.bad-pci",
		"a PCI section must give VENDOR, DEVICE, CLASS or SHORT_ADDRESS")
	msgSetUpOneGate = core.DefineMessage("vm.set-up-one-gate",
		`Set ONEGATE_ENDPOINT in oned.conf, or give context = { TOKEN = "NO" }.`)
	msgTokenWithoutOneGate = core.DefineMessage("vm.token-without-one-gate",
		"its context asks for a token, and the server has no OneGate")
	msgOverrideOrCorrect = core.DefineMessage("vm.override-or-correct",
		"Give %s another value in this block's context, or correct the template.")
	msgBadContextVariable = core.DefineMessage("vm.bad-context-variable",
		"context.%s has a $ that the server cannot read as a variable")
	msgCorrectIt               = core.DefineMessage("vm.correct-it", "Correct it.")
	msgBadRequirementsVariable = core.DefineMessage("vm.bad-requirements-variable",
		"SCHED_REQUIREMENTS has a $ that the server cannot read as a variable")
	msgRestrictedInTemplate = core.DefineFinding(core.CodeUnchecked, "vm.restricted-in-template",
		"%s has the restricted attribute %s, so %s needs the right to create templates (CREATE TEMPLATE). "+
			"Only admins can read who has it.",
		"")
	msgTemplateValueEncrypted = core.DefineFinding(core.CodeSecretUnreadable, "vm.template-value-encrypted",
		"the template's %s is encrypted. If it names the owner, the VM would get the value of %s.",
		"Give %s in this block's context, or have an admin apply this.")
	msgOwnerLacksTag = core.DefineFinding(core.CodeInvalidValue, "vm.owner-lacks-tag",
		"the template fills context.%s from its owner's tag %s, and %s has none.",
		"Give the user that tag, or give %s in this block's context.")
)
