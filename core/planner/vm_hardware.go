package planner

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

// switches are the hardware keys that hold YES or NO. The server takes anything but "yes" as no.
var switches = map[core.Section][]core.Key{
	core.SectionFeatures: {"pae", "acpi", "apic", "localtime", "hyperv", "guest_agent", "ras", "migrate_compressed"},
	core.SectionVideo:    {"iommu", "ats"},
	core.SectionRaw:      {"validate"},
}

var (
	switchWords = map[string]string{"yes": "YES", "true": "YES", "on": "YES", "1": "YES", "no": "NO", "false": "NO", "off": "NO", "0": "NO"}
	// passwordLengths says where the server cuts a console password.
	passwordLengths = map[string]int{"vnc": 8, "spice": 59}
	consolePassword = core.Field{Section: core.SectionGraphics, Key: "passwd"}
)

func isSwitch(f core.Field) bool { return slices.Contains(switches[f.Section], f.Key) }

func ignoresCase(f core.Field) bool {
	return isSwitch(f) || f.Key == "boot" || f.Key == "gic" || f.Key == "type" && f.Section != core.SectionInput
}

func (j *vmJob) hardwareEdits() []core.Edit {
	var edits []core.Edit
	for _, section := range core.HardwareSections {
		for key, wish := range sorted(j.want.Hardware[section]) {
			field := core.Field{Section: section, Key: key}
			stored := j.stored(field)
			if stored.Equal(wish.Value) {
				continue
			}
			wanted := j.asHardwareStores(field, wish)
			if ignoresCase(field) && strings.EqualFold(stored.Reveal(), wanted.Reveal()) {
				continue
			}
			edit, differs := j.textEdit(field, stored, wanted)
			if key == consolePassword.Key && !wanted.IsAbsent() {
				edit.CutAt = j.longestPassword()
			}
			if differs && j.serverTakes(edit, wish.Origin) && j.accept(edit, wish.Origin) {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}

// asHardwareStores gives a wished value in the form that the server will hold.
func (j *vmJob) asHardwareStores(field core.Field, wish core.Wish[core.Value]) core.Value {
	text := core.AsStored(wish.Value.Reveal())
	switch {
	case text == "":
		return core.Value{}
	case isSwitch(field) && switchWords[strings.ToLower(text)] != "":
		text = switchWords[strings.ToLower(text)]
	case field.Key == "boot":
		text = strings.Join(strings.Fields(text), "")
	case field.Key == "gic", field.Key == "type" && (field.Section == core.SectionVideo || field.Section == core.SectionRaw):
		text = strings.ToLower(text)
	case field.Key == consolePassword.Key:
		if longest := j.longestPassword(); longest > 0 && len(text) > longest {
			text = text[:longest]
			j.warn(wish.Origin, problemf(core.CodeSideEffect, "the server keeps only the first %d bytes of %s.", longest, field))
		}
	}
	return wish.Value.WithText(text).From(wish.Value.Source())
}

func (j *vmJob) longestPassword() int {
	console := j.want.Hardware[core.SectionGraphics]["type"].Or(j.stored(core.Field{Section: core.SectionGraphics, Key: "type"}))
	return passwordLengths[strings.ToLower(core.AsStored(console.Reveal()))]
}

// serverTakes blocks the values that the server would drop or replace without a word.
func (j *vmJob) serverTakes(edit core.Edit, origin core.Origin) bool {
	field, text := edit.Field, edit.After.Reveal()
	oneOf := func(words ...string) *problem {
		if text == "" || slices.Contains(words, strings.ToLower(text)) {
			return nil
		}
		return problemf(core.CodeInvalidValue, "%s cannot be %s.", field, core.UnitText.Show(edit.After)).fix("Give %s.", core.List(words, "or"))
	}
	var found *problem
	switch since := core.HardwareKeys[field.Section][field.Key]; {
	case !j.site.Version.AtLeast(since):
		found = problemf(core.CodeServerTooOld, "%s can be changed from OpenNebula %s on; this server runs %s.", field, since, j.site.Version).fix("Remove it.")
	case isSwitch(field):
		found = oneOf("yes", "no")
	case field.Key == "gic":
		found = oneOf("2", "3", "host")
	case field.Section == core.SectionGraphics && field.Key == "type":
		found = oneOf("vnc", "spice", "sdl", "none")
	}
	if found != nil {
		j.block(origin, found)
	}
	return found == nil
}

// sectionAfter gives a section of the VM with the planned edits made.
func (j *vmJob) sectionAfter(section core.Section) core.Attrs {
	attrs := core.Attrs{}
	maps.Copy(attrs, j.vm.Section(section))
	for _, edit := range slices.Concat(j.hardware, j.context) {
		if edit.Field.Section != section {
			continue
		}
		if attrs[edit.Field.Key.ServerName()] = edit.After.Reveal(); edit.After.IsAbsent() {
			delete(attrs, edit.Field.Key.ServerName())
		}
	}
	return attrs
}

func (j *vmJob) originIn(section core.Section) core.Origin {
	for _, wish := range sorted(j.want.Hardware[section]) {
		return wish.Origin
	}
	return j.origin
}

func removes(edits []core.Edit) bool {
	return slices.ContainsFunc(edits, func(edit core.Edit) bool { return edit.After.IsAbsent() })
}

// checkConfiguration foresees what the server checks, and does besides, in any update of context or hardware.
func (j *vmJob) checkConfiguration() {
	edits := slices.Concat(j.hardware, j.context)
	if len(edits) == 0 && !j.isNew {
		return
	}
	j.checkBootOrder()
	j.checkVideo()
	if j.isNew || removes(edits) || slices.ContainsFunc(edits, func(e core.Edit) bool { return e.Field.Section == core.SectionRaw }) {
		j.checkRaw()
	}
	if removes(edits) && !j.isNew {
		j.checkReplace()
	}
	if longest := j.longestPassword(); longest > 0 && len(j.sectionAfter(core.SectionGraphics)["PASSWD"]) > longest {
		j.warn(j.originIn(core.SectionGraphics), problemf(core.CodeSideEffect, "the server will cut %s to %d bytes.", consolePassword, longest))
	}
}

var (
	bootDevice = regexp.MustCompile(`^(DISK|NIC)(\d+)$`)
	resolution = regexp.MustCompile(`^(\d+x\d+)?$`)
)

func (j *vmJob) checkBootOrder() {
	order := j.sectionAfter(core.SectionOS)["BOOT"]
	for name := range strings.SplitSeq(strings.ToUpper(order), ",") {
		if match := bootDevice.FindStringSubmatch(name); order != "" && (match == nil || j.vm.VectorWith(match[1], match[1]+"_ID", match[2]) == nil) {
			var devices []string
			for _, kind := range []string{"DISK", "NIC"} {
				for _, device := range j.vm.Vectors[kind] {
					devices = append(devices, strings.ToLower(kind)+device[kind+"_ID"])
				}
			}
			j.block(j.originIn(core.SectionOS), problemf(core.CodeInvalidValue, "os.boot names a device that the VM lacks.").
				fix("Set it to some of %q, or to null.", strings.Join(devices, ",")))
			return
		}
	}
}

func (j *vmJob) checkVideo() {
	video := j.sectionAfter(core.SectionVideo)
	kind, rule := strings.ToLower(video["TYPE"]), ""
	switch {
	case len(video) == 0:
	case !slices.Contains([]string{"vga", "cirrus", "virtio", "none"}, kind):
		rule = "type to be vga, cirrus, virtio or none"
	case kind != "virtio" && (video.IsYes("IOMMU") || video.IsYes("ATS")):
		rule = "type to be virtio if iommu or ats is on"
	case video["VRAM"] != "" && number(video["VRAM"]) < 1024:
		rule = "vram to be a number of KB, at least 1024"
	case !resolution.MatchString(video["RESOLUTION"]):
		rule = "a resolution such as 1920x1080"
	}
	if rule != "" {
		j.block(j.originIn(core.SectionVideo), problemf(core.CodeInvalidValue, "the server would refuse the video section that results.").fix("It wants %s.", rule))
	}
}

func (j *vmJob) checkRaw() {
	raw := j.sectionAfter(core.SectionRaw)
	if _, known := j.site.Drivers[strings.ToLower(raw["TYPE"])]; len(raw) > 0 && !known && (raw["VALIDATE"] == "" || raw.IsYes("VALIDATE")) {
		j.block(j.originIn(core.SectionRaw), problemf(core.CodeInvalidValue, "the server would refuse the raw section that results.").
			fix("Set its type to one of the server's drivers: %s.", core.List(slices.Sorted(maps.Keys(j.site.Drivers)), "or")))
	}
}

// checkReplace guards the only call that can remove a key. It erases a hardware section in which
// no key that it accepts is left, and with it the keys that it does not accept.
func (j *vmJob) checkReplace() {
	for _, section := range core.HardwareSections {
		var kept, atStake []string
		for key, text := range sorted(j.sectionAfter(section)) {
			since, accepted := core.HardwareKeys[section][core.Key(strings.ToLower(key))]
			switch {
			case text == "" || key == "PORT":
			case accepted && j.site.Version.AtLeast(since):
				kept = append(kept, key)
			default:
				atStake = append(atStake, key)
			}
		}
		if wantedGone := len(j.want.Hardware[section]) == len(core.HardwareKeys[section]); len(kept) == 0 && len(atStake) > 0 && !wantedGone {
			j.block(j.originIn(section), problemf(core.CodeWouldErase, "removing a key would also erase %s from the VM's %s section, which the server cannot keep alone.", core.List(atStake, "and"), section).
				fix("Give %s another key, or set %s = null to let it go.", section, section))
		}
	}
}
