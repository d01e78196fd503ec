package vm

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// switches are the hardware keys that hold YES or NO. The server takes anything but "yes" as no.
var switches = map[core.Section][]core.Key{
	core.SectionFeatures: {"pae", "acpi", "apic", "localtime", "hyperv", "guest_agent", "ras", "migrate_compressed"},
	core.SectionVideo:    {"iommu", "ats"},
	core.SectionRaw:      {"validate"},
}

var (
	switchWords = map[string]string{
		"yes":   "YES",
		"true":  "YES",
		"on":    "YES",
		"1":     "YES",
		"no":    "NO",
		"false": "NO",
		"off":   "NO",
		"0":     "NO",
	}
	// passwordLengths says where the server cuts a console password.
	passwordLengths = map[string]int{"vnc": 8, "spice": 59}
	consolePassword = core.Field{Section: core.SectionGraphics, Key: "passwd"}
)

func isSwitch(f core.Field) bool { return slices.Contains(switches[f.Section], f.Key) }

func ignoresCase(f core.Field) bool {
	return isSwitch(f) || f.Key == "boot" || f.Key == "gic" || f.Key == "type" && f.Section != core.SectionInput
}

// hardwareEdits compares the sections that take effect in a new boot. The bootOrder counts unless the blocks give one.
func hardwareEdits(t *target, bootOrder core.Wish[value.Value]) []plan.Edit {
	var edits []plan.Edit
	for _, section := range model.HardwareSections {
		wishes := t.want.Hardware[section]
		if section == bootField.Section && !wishes[bootField.Key].Given {
			wishes = withWish(maps.Clone(wishes), bootField.Key, bootOrder)
		}
		for key, wish := range core.Sorted(wishes) {
			field := core.Field{Section: section, Key: key}
			stored := t.Stored(field)
			if stored.Equal(wish.Value) {
				continue
			}
			wanted := asHardwareStores(t, field, wish)
			if ignoresCase(field) && strings.EqualFold(stored.Reveal(), wanted.Reveal()) {
				continue
			}
			edit, differs := t.TextEdit(field, stored, wanted)
			if key == consolePassword.Key && !wanted.IsAbsent() {
				edit.CutAt = longestPassword(t)
			}
			if differs && serverTakes(t, edit, wish.Origin) && t.Accept(edit, wish.Origin) {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

// asHardwareStores gives a wished value in the form that the server will hold.
func asHardwareStores(t *target, field core.Field, wish core.Wish[value.Value]) value.Value {
	text := value.AsStored(wish.Value.Reveal())
	switch {
	case text == "":
		return value.Value{}
	case isSwitch(field) && switchWords[strings.ToLower(text)] != "":
		text = switchWords[strings.ToLower(text)]
	case field.Key == "boot":
		text = strings.Join(strings.Fields(text), "")
	case field.Key == "gic", field.Key == "type" &&
		(field.Section == core.SectionVideo || field.Section == core.SectionRaw):
		text = strings.ToLower(text)
	case field.Key == consolePassword.Key:
		if longest := longestPassword(t); longest > 0 && len(text) > longest {
			text = text[:longest]
			t.Warn(wish.Origin, msgKeepsFirstBytes.With(longest, field))
		}
	}
	return wish.Value.WithText(text).From(wish.Value.Source())
}

func longestPassword(t *target) int {
	console := t.want.Hardware[core.SectionGraphics]["type"].Or(
		t.Stored(core.Field{Section: core.SectionGraphics, Key: "type"}))
	return passwordLengths[strings.ToLower(value.AsStored(console.Reveal()))]
}

// serverTakes blocks the values that the server would drop or replace without a word.
func serverTakes(t *target, edit plan.Edit, origin core.Origin) bool {
	field := edit.Field
	text := edit.After.Reveal()
	oneOf := func(words ...string) *core.FindingText {
		if text == "" || slices.Contains(words, strings.ToLower(text)) {
			return nil
		}
		return msgBadHardwareValue.With(field, value.UnitText.Show(edit.After), core.List(words, "or"))
	}
	var found *core.FindingText
	switch since, canChange := model.HardwareKeys[field.Section][field.Key]; {
	case !canChange && !t.isNew && (!edit.After.IsAbsent() || !removesSection(t, field.Section)):
		found = msgFixedHardwareKey.With(field)
	case !t.Site.Version.AtLeast(since):
		found = msgHardwareKeyTooNew.With(field, since, t.Site.Version)
	case isSwitch(field):
		found = oneOf("yes", "no")
	case field.Key == "gic":
		found = oneOf("2", "3", "host")
	case field.Section == core.SectionGraphics && field.Key == "type":
		found = oneOf("vnc", "spice", "sdl", "none")
	}
	if found != nil {
		t.Block(origin, found)
	}
	return found == nil
}

func originIn(t *target, section core.Section) core.Origin {
	for _, wish := range core.Sorted(t.want.Hardware[section]) {
		return wish.Origin
	}
	return t.Origin
}

// removesSection reports whether the blocks give null for a whole section.
func removesSection(t *target, section core.Section) bool {
	for key := range model.HardwareKeys[section] {
		if wish := t.want.Hardware[section][key]; !wish.Given || !wish.Value.IsAbsent() {
			return false
		}
	}
	return true
}

func removes(edits []plan.Edit) bool {
	return slices.ContainsFunc(edits, func(edit plan.Edit) bool { return edit.After.IsAbsent() })
}

// checkConfiguration foresees what the server checks, and does besides, in any update of context or hardware.
func checkConfiguration(d draft) {
	edits := slices.Concat(d.hardware, d.context)
	if len(edits) == 0 && !d.isNew {
		return
	}
	checkBootOrder(d)
	checkVideo(d)
	if d.isNew || removes(edits) ||
		slices.ContainsFunc(edits, func(e plan.Edit) bool { return e.Field.Section == core.SectionRaw }) {
		checkRaw(d)
	}
	if removes(edits) && !d.isNew {
		checkReplace(d)
	}
	if longest := longestPassword(d.target); longest > 0 &&
		len(d.sectionAfter(core.SectionGraphics)["PASSWD"]) > longest {
		d.Warn(originIn(d.target, core.SectionGraphics), msgWillBeCut.With(consolePassword, longest))
	}
}

var (
	bootDevice = regexp.MustCompile(`^(DISK|NIC)(\d+)$`)
	resolution = regexp.MustCompile(`^(\d+x\d+)?$`)
)

func checkBootOrder(d draft) {
	order := d.sectionAfter(core.SectionOS)["BOOT"]
	for name := range strings.SplitSeq(strings.ToUpper(order), ",") {
		match := bootDevice.FindStringSubmatch(name)
		if order != "" && (match == nil || d.after.VectorWith(match[1], match[1]+"_ID", match[2]) == nil) {
			var devices []string
			for _, vector := range []string{"DISK", "NIC"} {
				for _, device := range d.after.Vectors[vector] {
					devices = append(devices, strings.ToLower(vector)+device[vector+"_ID"])
				}
			}
			d.Block(originIn(d.target, core.SectionOS), msgNoSuchBootDevice.With(strings.Join(devices, ",")))
			return
		}
	}
}

func checkVideo(d draft) {
	video := d.sectionAfter(core.SectionVideo)
	card := strings.ToLower(video["TYPE"])
	var rule core.Message
	switch {
	case len(video) == 0:
	case !slices.Contains([]string{"vga", "cirrus", "virtio", "none"}, card):
		rule = msgWantsVideoType.With()
	case card != "virtio" && (video.IsYes("IOMMU") || video.IsYes("ATS")):
		rule = msgWantsVirtio.With()
	case video["VRAM"] != "" && core.ParseNumber(video["VRAM"]) < 1024:
		rule = msgWantsVRAM.With()
	case !resolution.MatchString(video["RESOLUTION"]):
		rule = msgWantsResolution.With()
	}
	if !rule.IsZero() {
		d.Block(originIn(d.target, core.SectionVideo), msgBadVideo.With(rule))
	}
}

func checkRaw(d draft) {
	raw := d.sectionAfter(core.SectionRaw)
	_, known := d.Site.Drivers[strings.ToLower(raw["TYPE"])]
	if len(raw) > 0 && !known && (raw["VALIDATE"] == "" || raw.IsYes("VALIDATE")) {
		d.Block(originIn(d.target, core.SectionRaw),
			msgBadRaw.With(core.List(slices.Sorted(maps.Keys(d.Site.Drivers)), "or")))
	}
}

// checkReplace guards the only call that can remove a key. It erases a hardware section in which
// no key that it accepts is left, and with it the keys that it does not accept.
func checkReplace(d draft) {
	for _, section := range model.HardwareSections {
		var kept, atStake []string
		for key, text := range core.Sorted(d.sectionAfter(section)) {
			since, accepted := model.HardwareKeys[section][core.Key(strings.ToLower(key))]
			switch {
			case text == "" || key == "PORT":
			case accepted && d.Site.Version.AtLeast(since):
				kept = append(kept, key)
			default:
				atStake = append(atStake, key)
			}
		}
		if len(kept) == 0 && len(atStake) > 0 && !removesSection(d.target, section) {
			d.Block(originIn(d.target, section),
				msgRemovalErasesMore.With(core.List(atStake, "and"), section, section, section))
		}
	}
}

var (
	msgKeepsFirstBytes = core.DefineFinding(core.CodeSideEffect, "vm.keeps-first-bytes",
		"the server keeps only the first %d bytes of %s.",
		"")
	msgBadHardwareValue = core.DefineFinding(core.CodeInvalidValue, "vm.bad-hardware-value",
		"%s cannot be %s.",
		"Give %s.")
	msgHardwareKeyTooNew = core.DefineFinding(core.CodeServerTooOld, "vm.hardware-key-too-new",
		"%s can be changed from OpenNebula %s on; this server runs %s.",
		"Remove it.")
	msgFixedHardwareKey = core.DefineFinding(core.CodeFixedValue, "vm.fixed-hardware-key",
		"the server cannot change %s on a VM that exists.", "Correct the spec, or create a new VM.")
	msgWillBeCut = core.DefineFinding(core.CodeSideEffect, "vm.will-be-cut",
		"the server will cut %s to %d bytes.",
		"")
	msgNoSuchBootDevice = core.DefineFinding(core.CodeInvalidValue, "vm.no-such-boot-device",
		"os.boot names a device that the VM lacks.",
		"Set it to some of %q, or to null.")
	msgWantsVideoType = core.DefineMessage("vm.wants-video-type",
		"type to be vga, cirrus, virtio or none")
	msgWantsVirtio     = core.DefineMessage("vm.wants-virtio", "type to be virtio if iommu or ats is on")
	msgWantsVRAM       = core.DefineMessage("vm.wants-vram", "vram to be a number of KB, at least 1024")
	msgWantsResolution = core.DefineMessage("vm.wants-resolution", "a resolution such as 1920x1080")
	msgBadVideo        = core.DefineFinding(core.CodeInvalidValue, "vm.bad-video",
		"the server would refuse the video section that results.",
		"It wants %s.")
	msgBadRaw = core.DefineFinding(core.CodeInvalidValue, "vm.bad-raw",
		"the server would refuse the raw section that results.",
		"Set its type to one of the server's drivers: %s.")
	msgRemovalErasesMore = core.DefineFinding(core.CodeWouldErase, "vm.removal-erases-more",
		"removing a key would also erase %s from the VM's %s section, which the server cannot keep alone.",
		"Give %s another key, or set %s = null to let it go.")
)
