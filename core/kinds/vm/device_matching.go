package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// pairing is a device that is wanted, with the VM's own that is meant. That has no Attrs if there is none.
type pairing struct {
	kind.PartWishes
	device model.Device
}

// hasOtherID reports whether the block has an id that the VM lacks, and was paired by its network or image.
func (p pairing) hasOtherID() bool {
	return p.device.Attrs != nil && p.ID() != core.NoID && p.ID() != p.device.ID()
}

func (ed deviceEditor) keys() []core.Key {
	return ed.Def.Line(string(ed.section)).Type.(kind.Part).Keys
}

// pair finds the device that each block means, and those that no block does.
func (ed deviceEditor) pair() (pairs []pairing, unlisted []model.Device) {
	devices := ed.after.Devices(ed.section)
	matches, others := kind.Matcher{
		Parts: len(devices),
		Keys:  ed.keys(),
		Vague: ed.Def.Line(string(ed.section)).Type.(kind.Part).Vague,
		Compare: func(place int, block kind.PartWishes, key core.Key) kind.Fit {
			return ed.compare(devices[place], block, key)
		},
		// A vm block and a vms block can speak of one device in different ways.
		MayShare: true,
	}.Match(ed.Want.Parts(ed.section))
	for _, match := range matches {
		pair := pairing{PartWishes: match.PartWishes}
		found := kind.At(devices, match.Places)
		if len(found) > 1 && pair.SaysMore(ed.keys()) {
			part := pair.Part.Of[0]
			ed.Block(pair.Origin, msgSeveralDevices.With(len(found), part.Kind.Noun(), part.Name,
				describeDevices(found), core.List(ed.keys()[1:], "or")))
		}
		if len(found) > 0 {
			pair.device = found[0]
		}
		pairs = append(pairs, pair)
	}
	ed.checkAgreement(pairs)
	return pairs, kind.At(devices, others)
}

// compare implements kind.Matcher.Compare. The server chooses the id of a new device, so one that was attached for a
// block may have another than that block says. Beside an id or a network, an address is what a NIC is to have.
func (ed deviceEditor) compare(device model.Device, block kind.PartWishes, key core.Key) kind.Fit {
	source, _ := sourceOf(ed.section)
	hasID := block.ID() == device.ID()
	isAddress := key == model.KeyIP || key == model.KeyMAC
	switch {
	case key == "":
		isEmpty := sourceNamed(ed.Cloud, device) == core.Unresolved("")
		return kind.SameIf(isEmpty && IsVolatileAs(block, device.Attrs["TYPE"]))
	case key == core.KeyID && !hasID && !ed.staysWithID(block.ID()):
		return kind.Changeable
	case key == core.KeyID:
		return kind.SameIf(hasID)
	case ed.fits(device, block, key):
		return kind.Same
	case ed.section != model.SectionDisk && key != source && hasID, ed.section == model.SectionNIC && isAddress:
		return kind.Changeable
	}
	return kind.Other
}

// fits reports whether a device has the values that a block gives for those keys.
func (ed deviceEditor) fits(device model.Device, part kind.PartWishes, keys ...core.Key) bool {
	source, _ := sourceOf(ed.section)
	for _, key := range keys {
		wish, isGiven := part.Find(key)
		text := device.Text(key)
		switch {
		case !isGiven:
			continue
		case key == source && ed.keepsEarlierImage(device, part, wish):
			continue
		case key == source && wish.IsID:
			text = sourceNamed(ed.Cloud, device).ID.String()
		case key == source && strings.Contains(wish.Value.Reveal(), "/") && ed.sourceObject(device) != nil:
			text = core.OwnerOf(ed.sourceObject(device)) + "/" + ed.nameOfSource(device)
		case key == source:
			text = ed.nameOfSource(device)
		case key == model.KeyParent && ed.parentNamed(wish.Value.Reveal()) == text:
			continue
		case key == model.KeyTarget && text == "" && (part.ID() != core.NoID || part.Text(source) != ""):
			// A template can leave the target of a disk to the server, or to the block.
			continue
		case key == model.KeyIP && slices.Contains(model.AddressesOf(device.Attrs), wish.Value.Reveal()):
			continue
		}
		if !value.Optional(text).Equal(wish.Value) {
			return false
		}
	}
	return true
}

// keepsEarlierImage reports whether a block with latest() means a disk whose image was the latest when the VM got it.
// No disk is deleted for that alone, and none is kept that another block deletes.
func (ed deviceEditor) keepsEarlierImage(disk model.Device, part kind.PartWishes, image kind.Wish) bool {
	deletesIt := func(other kind.PartWishes) bool {
		return other.Deletes() && (other.ID() == core.NoID || other.ID() == disk.ID()) &&
			ed.fits(disk, other, ed.keys()...)
	}
	return !ed.isNew && !part.Deletes() && kind.FitsLatest(image.Latest, ed.sourceObject(disk)) &&
		!slices.ContainsFunc(ed.Want.Parts(ed.section), deletesIt)
}

// sourceObject gives a device's network or image as of the plan so far, or nil.
func (ed deviceEditor) sourceObject(device model.Device) core.Object {
	_, of := sourceOf(device.Section)
	object, _ := kind.Foreseen(ed.Planning, core.Objects[core.Object]{Kind: of}, sourceNamed(ed.Cloud, device).ID)
	return object
}

// IsVolatileAs reports whether an empty disk that has a TYPE is used as a block asks: for files, or for swap.
func IsVolatileAs(block kind.PartWishes, diskType string) bool {
	return strings.EqualFold(cmp.Or(diskType, "fs"), cmp.Or(block.Text(model.KeyVolatileType), "fs"))
}

// staysWithID reports whether the VM has a device of that id, and keeps it if no block means it.
func (ed deviceEditor) staysWithID(id core.ID) bool {
	return !ed.IsComplete(ed.section) && ed.withID(id).Attrs != nil
}

// withID gives the VM's device that has an id. NICs and their aliases share their ids.
func (ed deviceEditor) withID(id core.ID) model.Device {
	sections := []core.Section{model.SectionNIC, model.SectionAlias}
	if ed.section == model.SectionDisk {
		sections = []core.Section{model.SectionDisk}
	}
	for _, device := range ed.vm.Devices(sections...) {
		if id != core.NoID && device.ID() == id {
			return device
		}
	}
	return model.Device{}
}

// contradictsID blocks a block whose id names one device, and whose other keys describe another.
func (ed deviceEditor) contradictsID(pair pairing) bool {
	if pair.device.Attrs != nil || !ed.staysWithID(pair.ID()) {
		return false
	}
	own := ed.withID(pair.ID())
	ed.Block(pair.Origin, msgOtherWithID.With(own.Field(), deviceSummary(own), own.ID()))
	return true
}

// checkOtherID lets a device stand for a block with another id only if it needs no change. It may be the one that an
// earlier apply has attached for the block, or the id may be mistyped.
func (ed deviceEditor) checkOtherID(pair pairing) {
	var keys []core.Key
	for _, field := range ed.Def.Line(string(ed.section)).Type.(kind.Part).Fields {
		if _, isScalar := field.Type.(kind.Scalar); isScalar && field.Name != kind.Delete.Name {
			keys = append(keys, core.Key(field.Name))
		}
	}
	groups := pair.device.SecurityGroups()
	added, removed := ed.securityGroupEdits(pair.PartWishes, pair.device.Field(), groups, groups)
	problem := msgOtherID.With(ed.section, pair.ID(), pair.device.Field(), deviceSummary(pair.device), pair.device.ID())
	if len(added)+len(removed) == 0 && ed.fits(pair.device, pair.PartWishes, keys...) {
		ed.Warn(pair.Origin, problem)
	} else {
		ed.Block(pair.Origin, problem)
	}
}

// checkIDsStayFree blocks a block that stands for a device with another id, if a new device gets its own. The next plan
// would take the block for that one.
func (ed deviceEditor) checkIDsStayFree() {
	for _, pair := range ed.withOtherID {
		for _, device := range ed.after.Devices(model.DeviceSections...) {
			_, isNew := ed.origins[device.Field().Address()]
			sharesIDs := (device.Section == model.SectionDisk) == (pair.device.Section == model.SectionDisk)
			if isNew && sharesIDs && device.ID() == pair.ID() && !ed.IsComplete(pair.device.Section) {
				ed.Block(pair.Origin, msgIDGoesToOther.With(pair.ID(), pair.device.Field(), device.Field()))
			}
		}
	}
}

// checkAgreement blocks two blocks that mean one device, if both would change it.
func (ed deviceEditor) checkAgreement(pairs []pairing) {
	for i, pair := range pairs {
		for _, other := range pairs[:i] {
			isSame := pair.device.Attrs != nil && other.device.Attrs != nil && pair.device.ID() == other.device.ID()
			if isSame && (pair.Deletes() != other.Deletes() || pair.SaysMore(ed.keys()) && other.SaysMore(ed.keys())) {
				ed.Block(pair.Origin, msgDeviceTwice.With(pair.device.Field(), other.Origin, pair.Origin))
			}
		}
	}
}

// contradictsTemplate blocks a block that has the id of a template's device, and describes another.
func (ed deviceEditor) contradictsTemplate(pair pairing) bool {
	own := ed.vm.Device(model.DeviceField(ed.section, pair.ID()))
	if !ed.isNew || pair.device.Attrs != nil || own.Attrs == nil {
		return false
	}
	ed.Block(pair.Origin, msgOtherInTemplate.With(own.Field(), deviceSummary(own), own.ID()))
	return true
}
