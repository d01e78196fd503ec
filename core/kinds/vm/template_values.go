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
func (c creation) checkTemplateValues() {
	tags := c.vm.Tags
	context := c.sectionAfter(core.SectionContext)
	if tags.IsYes("VROUTER") {
		c.refuse(msgUseRouterInstantiate.With(), msgRouterTemplate.With())
	}
	if len(c.vm.Vectors["OS"]) > 1 {
		c.refuse(fixTemplate, msgSeveralOSSections.With())
	}
	if mode := strings.ToUpper(tags["MEMORY_RESIZE_MODE"]); mode != "" && mode != "BALLOONING" && mode != "HOTPLUG" {
		c.refuse(fixTemplate, msgBadResizeMode.With())
	}
	for _, key := range []string{"CPU_COST", "MEMORY_COST", "DISK_COST"} {
		if core.ParseNumber(tags[key]) < 0 {
			c.refuse(fixTemplate, msgNegative.With(key))
		}
	}
	if text := c.vm.Template["VCPU"]; text != "" && c.want.VCPU.Or(c.vm.VCPU) <= 0 {
		c.refuse(msgGiveVCPU.With(), msgBadVCPU.With())
	}
	const highestPort = 65535
	port := c.vm.Section(core.SectionGraphics)["PORT"]
	if port != "" && (!portForm.MatchString(port) || core.ParseNumber(port) > highestPort) {
		c.refuse(fixTemplate, msgBadGraphicsPort.With())
	}
	for _, device := range c.vm.Vectors["PCI"] {
		if device["VENDOR"]+device["DEVICE"]+device["CLASS"]+device["SHORT_ADDRESS"] == "" {
			c.refuse(fixTemplate, msgBadPCI.With())
		}
	}
	if context.IsYes("TOKEN") && !c.Site.HasOneGate && !c.want.Context["TOKEN"].Given {
		c.refuse(msgSetUpOneGate.With(), msgTokenWithoutOneGate.With())
	}
	for key, text := range core.Sorted(context) {
		if key != string(model.KeyFiles) && !c.want.Context[core.Key(key)].Given && !parses(text) {
			c.refuse(msgOverrideOrCorrect.With(key), msgBadContextVariable.With(key))
		}
	}
	requirements := core.Field{Section: core.SectionTags, Key: "SCHED_REQUIREMENTS"}
	if !parses(kind.EditedTo(c.tags, requirements).Or(c.Stored(requirements)).Reveal()) {
		c.refuse(msgCorrectIt.With(), msgBadRequirementsVariable.With())
	}
	if slices.ContainsFunc(c.vm.Vectors["SCHED_ACTION"], c.hasPassed) {
		c.refuse(fixTemplate, msgActionHasPassed.With())
	}
	c.noteRestricted()
}

// hasPassed reports whether a template's scheduled action is overdue. A time with + counts from the VM's creation.
func (c creation) hasPassed(action value.Attrs) bool {
	due := time.Unix(int64(core.ParseNumber(action["TIME"])), 0)
	return !strings.HasPrefix(action["TIME"], "+") && due.Before(c.Cloud.Now.Add(model.ScheduleMargin))
}

// noteRestricted tells of the one right that a creation can need and that no plain user can read.
func (c creation) noteRestricted() {
	if c.Site.Caller.IsAdmin() {
		return
	}
	for _, path := range c.Site.Restricted[model.KindVM] {
		// The template was read with what the images say of its disks, and these are among that.
		if path == "DISK/ORIGINAL_SIZE" || path == "DISK/SIZE_PREV" {
			continue
		}
		section, key, isNested := strings.Cut(path, "/")
		hasIt := slices.ContainsFunc(c.vm.Vectors[section], func(attrs value.Attrs) bool {
			return !isNested || attrs[key] != ""
		})
		if hasIt || c.vm.Tags[path] != "" {
			c.Note(msgRestrictedInTemplate.With(c.template, path, c.Site.Caller.Name))
			return
		}
	}
}

// checkOwnersValues tells of each $USER[KEY] in the template's context for which the owner has no value.
func (c creation) checkOwnersValues() {
	for _, field := range c.vm.Sealed {
		if c.changesHands() && field.Section == core.SectionContext && !c.want.Context[field.Key].Given {
			c.Block(c.Origin, msgTemplateValueEncrypted.With(field, c.Site.Caller.Name, field.Key))
		}
	}
	for key, text := range core.Sorted(c.vm.Section(core.SectionContext)) {
		if c.want.Context[core.Key(key)].Given {
			continue
		}
		for _, use := range anyVariable.FindAllStringSubmatch(text, -1) {
			if strings.EqualFold(use[1], "USER") && use[2] != "" && !strings.EqualFold(use[2], "TEMPLATE") {
				c.checkOwnersValue(core.Key(key), core.Field{
					Section: core.SectionTags,
					Key:     core.Key(strings.ToUpper(use[2])),
				})
			}
		}
	}
}

func (c creation) checkOwnersValue(key core.Key, tag core.Field) {
	isSecret := c.Masker.IsSecretKey(tag, "") ||
		c.Masker.IsSecretKey(core.Field{Section: core.SectionContext, Key: key}, "")
	if !isSecret && !c.changesHands() {
		return
	}
	if value := expander(c).ownersTag(tag); value.Reveal() != "" || value.IsSealed() {
		return
	}
	found := msgOwnerLacksTag.With(key, tag.Key, c.holders.Owner.Name, key)
	switch {
	case isSecret && c.changesHands():
		c.Block(c.Origin, found)
	case isSecret, !strings.EqualFold(c.vm.Section(core.SectionContext)[string(key)], "$USER["+string(tag.Key)+"]"):
		// Where the variable is the whole value, the key's own row tells.
		found.Code = core.CodeSideEffect
		c.Warn(c.Origin, found)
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
