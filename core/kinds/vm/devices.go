package vm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// deviceChanges are what a plan does to a VM's disks and NICs. All attaches come before any detach: the guest keeps
// its connections for as long as it can, and no id is used twice within one change.
type deviceChanges struct {
	attaches, updates, detaches []plannedCall
	// atCreation holds the edits that a new VM is created with.
	atCreation []plan.Edit
	// origins holds the place of each device that the request adds, or gives an address.
	origins map[core.Address]core.Origin
}

func (d deviceChanges) changeWhichThereAre() bool { return len(d.attaches)+len(d.detaches) > 0 }

// pluggable are the states in which the server attaches and detaches.
var pluggable = []core.PowerState{core.Running, core.Poweroff}

// deviceEditor compares the devices of one section with what is wanted.
type deviceEditor struct {
	*target
	section core.Section
}

// pairing is a device that is wanted, with the VM's own that is meant. That has no Attrs if there is none.
type pairing struct {
	kind.PartWishes
	device model.Device
}

// hasOtherID reports whether the block has an id that the VM lacks, and was paired by its network or image.
func (p pairing) hasOtherID() bool {
	return p.device.Attrs != nil && p.ID() != core.NoID && p.ID() != p.device.ID()
}

func (t *target) editDevices() {
	wished := slices.DeleteFunc(slices.Clone(model.DeviceSections), func(s core.Section) bool {
		return !t.Want.HasAny(s) && !t.IsComplete(s)
	})
	if len(wished) == 0 || !t.hasDeviceSources() {
		return
	}
	t.devices.origins = map[core.Address]core.Origin{}
	if t.isNew {
		t.after = t.vm.Clone()
		t.leaveOutOfTemplate(wished)
	}

	var going []pairing
	for _, section := range wished {
		ed := deviceEditor{t, section}
		pairs := ed.pair()
		going = append(going, ed.unlisted(pairs)...)
		for _, pair := range pairs {
			if pair.device.Attrs != nil && !pair.Deletes() {
				pair.PartWishes = ed.completed(pair)
				ed.setFixedKeys(pair)
			}
			switch {
			case pair.Deletes() && pair.device.Attrs != nil:
				going = append(going, pair)
			case pair.Deletes():
			case ed.contradictsTemplate(pair), ed.contradictsID(pair):
			case pair.hasOtherID() && !t.isNew:
				ed.checkOtherID(pair)
			case section == model.SectionDisk:
				diskEditor(ed).edit(pair)
			default:
				nicEditor(ed).edit(pair)
			}
		}
	}
	for _, pair := range going {
		if ed := (deviceEditor{t, pair.device.Section}); ed.section == model.SectionDisk {
			diskEditor(ed).detach(pair.device, pair.Origin)
		} else {
			nicEditor(ed).detach(pair.device)
		}
	}
	if t.isNew {
		t.vm = t.after
		t.SetObject(t.vm)
	} else {
		t.dropDetachedFromBootOrder()
		resourceCheck{target: t}.checkNewDevices()
	}
}

// unlisted gives the devices that no block means, if the blocks are complete.
// No block could mean a NIC without a network.
func (ed deviceEditor) unlisted(pairs []pairing) (going []pairing) {
	if !ed.IsComplete(ed.section) {
		return nil
	}
	for _, device := range ed.vm.Devices(ed.section) {
		isMeant := func(pair pairing) bool { return pair.device.Attrs != nil && pair.device.ID() == device.ID() }
		hasSource := sourceNamed(ed.Cloud, device) != core.Unresolved("")
		switch {
		case slices.ContainsFunc(pairs, isMeant), ed.section != model.SectionDisk && !hasSource:
		case ed.isNew:
			ed.Block(ed.Origin, msgTemplateHasMore.With(ed.section, ed.template))
		default:
			going = append(going, pairing{kind.PartWishes{Origin: ed.Origin}, device})
		}
	}
	return going
}

// hasDeviceSources asks for the networks and images, if a block names any. A VM keeps their names from when it
// got them, so only their ids tell which they are.
func (t *target) hasDeviceSources() bool {
	isRead := true
	for _, section := range model.DeviceSections {
		key, of := sourceOf(section)
		if t.Want.HasKeyIn(section, key) {
			isRead = t.HasAll(of) && isRead
		}
	}
	return isRead
}

// sourceOf gives the attribute that says what the devices of a section are made from, and the kind of that.
func sourceOf(section core.Section) (core.Key, core.Kind) {
	if section == model.SectionDisk {
		return model.KeyImage, model.KindImage
	}
	return model.KeyNetwork, model.KindNetwork
}

// sourceNamed gives a device's network or image, by the name that it has now.
func sourceNamed(cloud *core.Snapshot, device model.Device) core.Named {
	key, of := sourceOf(device.Section)
	id := device.IDUnder(key.ServerName() + "_ID")
	if found, status := cloud.Pool(of).Get(id); status == core.Seen {
		return found.Identity()
	}
	return core.Named{ID: id, Name: device.Text(key)}
}

// nameOfSource is sourceNamed as of the plan so far.
func (t *target) nameOfSource(device model.Device) string {
	_, of := sourceOf(device.Section)
	source := sourceNamed(t.Cloud, device)
	renamed := t.Planned(t.Site.RefTo(of, source)).Value(kind.Name.Address())
	return renamed.Or(value.Plain(source.Name)).Reveal()
}

// leavesSource is the Field.Leaves of devices.
func leavesSource(edit plan.Edit, holder core.Ref) bool {
	if holder.Kind == model.KindSecurityGroup {
		return edit.After.IsAbsent() && len(edit.Field.Of) == 2 && edit.Field.Of[1].ID == holder.ID
	}
	_, of := sourceOf(edit.Field.Section)
	return of == holder.Kind && edit.Was != nil && *edit.Was == holder.ID
}

func (ed deviceEditor) keys() []core.Key {
	return ed.Def.Line(string(ed.section)).Type.(kind.Part).Keys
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
		case key == source && wish.IsID:
			text = sourceNamed(ed.Cloud, device).ID.String()
		case key == source:
			text = ed.nameOfSource(device)
		case key == model.KeyParent && nicEditor(ed).parentNamed(wish.Value.Reveal()) == text:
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

// pair finds the device that each block means. The blocks that say most choose first, and of the others those that
// delete: each device goes to one block.
func (ed deviceEditor) pair() []pairing {
	source, _ := sourceOf(ed.section)
	var pairs []pairing
	for _, part := range ed.Want.Parts(ed.section) {
		pairs = append(pairs, pairing{PartWishes: part})
	}
	isExact := func(part kind.PartWishes) bool {
		isOwnKey := func(key core.Key) bool { return key != source && key != model.KeyParent && part.Text(key) != "" }
		return part.ID() != core.NoID || slices.ContainsFunc(ed.keys(), isOwnKey)
	}
	free := ed.after.Devices(ed.section)
	for _, isItsTurn := range []func(kind.PartWishes) bool{
		isExact,
		func(part kind.PartWishes) bool { return !isExact(part) && part.Deletes() },
		func(part kind.PartWishes) bool { return !isExact(part) && !part.Deletes() },
	} {
		for i := range pairs {
			if !isItsTurn(pairs[i].PartWishes) {
				continue
			}
			found := ed.choose(pairs[i].PartWishes, free, isExact(pairs[i].PartWishes))
			pairs[i].device = found
			free = slices.DeleteFunc(free, func(d model.Device) bool {
				return found.Attrs != nil && d.ID() == found.ID()
			})
		}
	}
	ed.pairBySource(pairs, free)
	ed.checkAgreement(pairs)
	return pairs
}

func (ed deviceEditor) choose(part kind.PartWishes, free []model.Device, isExact bool) model.Device {
	keys := ed.keys()
	if part.ID() != core.NoID && !part.Deletes() && ed.section != model.SectionDisk {
		// Beside an id, an address is what the NIC is to have, and does not say which is meant.
		keys = keys[:1]
	}
	isUnfit := func(device model.Device) bool {
		return !ed.fits(device, part, keys...) || part.ID() != core.NoID && part.ID() != device.ID()
	}
	all := slices.DeleteFunc(ed.after.Devices(ed.section), isUnfit)
	found := slices.DeleteFunc(slices.Clone(free), isUnfit)
	// Two blocks can speak of one device in different ways. But what one deletes by its address, another may add anew.
	if len(found) == 0 && (isExact || !ed.isDeletedExactly(all)) && (isExact || !part.Deletes()) {
		found = all
	}
	if len(found) > 1 && part.SaysMore(ed.keys()) {
		ed.Block(part.Origin, msgSeveralDevices.With(len(found), part.Part.Of[0].Kind.Noun(), part.Part.Of[0].Name,
			describeDevices(found), core.List(ed.keys()[1:], "or")))
	}
	if len(found) == 0 {
		return model.Device{}
	}
	return found[0]
}

// isDeletedExactly reports whether each of the devices has a block that names it and deletes it.
func (ed deviceEditor) isDeletedExactly(devices []model.Device) bool {
	stays := func(device model.Device) bool {
		return !slices.ContainsFunc(ed.Want.Parts(ed.section), func(part kind.PartWishes) bool {
			isExact := part.ID() == device.ID() || part.ID() == core.NoID && strings.Contains(part.Part.Of[0].Name, " ")
			return part.Deletes() && isExact && ed.fits(device, part, ed.keys()...)
		})
	}
	return !slices.ContainsFunc(devices, stays)
}

// pairBySource gives a block whose id or address the VM lacks a device of its network or image that no other block
// means. The server chooses the id of a device, so one that was added for such a block has another.
func (ed deviceEditor) pairBySource(pairs []pairing, free []model.Device) {
	source, _ := sourceOf(ed.section)
	for i, pair := range pairs {
		keys := ed.keys()
		switch {
		case pair.device.Attrs != nil, pair.Deletes(), ed.hasOtherWithID(pair):
			continue
		case ed.section == model.SectionNIC && pair.Text(source) != "":
			keys = []core.Key{source, core.KeyName}
		case pair.ID() == core.NoID || pair.Text(source)+pair.Text(model.KeyTarget) == "":
			continue
		}
		fits := func(device model.Device) bool { return ed.fits(device, pair.PartWishes, keys...) }
		if at := slices.IndexFunc(free, fits); at >= 0 {
			pairs[i].device = free[at]
			free = slices.Delete(free, at, at+1)
		}
	}
}

// hasOtherWithID reports whether a block that means none of the VM's devices has the id of one that stays.
func (ed deviceEditor) hasOtherWithID(pair pairing) bool {
	return pair.device.Attrs == nil && !ed.IsComplete(ed.section) && ed.withID(pair.ID()).Attrs != nil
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
	if !ed.hasOtherWithID(pair) {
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
	added, removed := nicEditor(ed).securityGroupEdits(pair.PartWishes, pair.device.Field(),
		pair.device.SecurityGroups())
	problem := msgOtherID.With(ed.section, pair.ID(), pair.device.Field(), deviceSummary(pair.device), pair.device.ID())
	if len(added)+len(removed) == 0 && ed.fits(pair.device, pair.PartWishes, keys...) {
		ed.Warn(pair.Origin, problem)
	} else {
		ed.Block(pair.Origin, problem)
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

func (ed deviceEditor) setAtCreation(edits ...plan.Edit) {
	ed.after.EditDevices(edits)
	ed.devices.atCreation = append(ed.devices.atCreation, edits...)
}

// newDevice starts the edits of a device that is missing. It is false if that cannot be made.
func (ed deviceEditor) newDevice(part kind.PartWishes, keys ...core.Key) (edits []plan.Edit, ok bool) {
	field := model.DeviceField(ed.section, ed.after.NextID(ed.section))
	if ed.isNew && ed.section != model.SectionAlias {
		// At a creation, all NICs are numbered before any alias, and all disks before that of the context.
		field = model.DeviceField(ed.section, core.ID(len(ed.after.Devices(ed.section))))
	}
	edits = []plan.Edit{{Field: field, After: value.Member}}
	if id := part.ID(); id != core.NoID && id != field.Of[0].ID {
		ed.Warn(part.Origin, msgGetsOtherID.With(ed.section, id, field.Of[0].ID))
	}
	key, of := sourceOf(ed.section)
	if wish, isGiven := part.Find(key); isGiven {
		source, isFound := ed.Resolve(of, wish.Names())
		if !isFound {
			return nil, false
		}
		edit := plan.Edit{Field: field.With(key), Names: &source}
		if name, hasID := strings.CutSuffix(source.Name, "#"+source.ID.String()); hasID {
			source.Name = name
			edits[0].Remark = msgSourceID.With(of.Noun(), source.ID)
		}
		edit.After = value.Plain(source.Name)
		edits = append(edits, edit)
	}
	bus := model.BusOf(part.Text(model.KeyTarget))
	if prefix := part.Text(model.KeyDevPrefix); bus != "" && prefix != "" && prefix != bus {
		ed.Block(part.Origin, msgTargetOnOtherBus.With(part.Text(model.KeyTarget), prefix))
	}
	for _, key := range slices.Concat(keys, wishedFixedKeys(part)) {
		if wish, _ := part.Find(key); !wish.Value.IsAbsent() && ed.maySet(field.With(key), wish) {
			edits = append(edits, plan.Edit{Field: field.With(key), After: wish.Value})
		}
	}
	return edits, true
}

func (ed deviceEditor) maySet(field core.Field, wish kind.Wish) bool {
	if cause := core.Unstorable(wish.Value.Reveal()); !cause.IsZero() {
		ed.Block(wish.Origin, msgUnstorableInPart.With(field, cause))
		return false
	}
	if field.Key.IsStorable() && kind.HoldsSecret(ed.Site, field.Key, wish.Value.Reveal()) {
		ed.Block(wish.Origin, kind.SecretInPart(field.Part().String(), field.Key))
		return false
	}
	return MayEdit(ed.Subject, field, wish.Origin)
}

// attach adds a device.
func (ed deviceEditor) attach(op plan.Op, edits []plan.Edit, next core.Key, origin core.Origin) {
	relies := ed.after.Value(core.Field{Key: next})
	ed.devices.origins[edits[0].Field.Address()] = origin
	ed.addToAfter(edits)
	if ed.isNew {
		ed.devices.atCreation = append(ed.devices.atCreation, edits...)
		return
	}
	expects := []plan.Condition{{Field: core.Field{Key: next}, Value: relies}}
	ed.devices.attaches = append(ed.devices.attaches, plannedCall{op: op, edits: edits, states: pluggable,
		expects: expects})
}

// ownAfter gives the VM as it is to be, for an edit. It is copied only then, because most VMs need none.
func (t *target) ownAfter() *model.VM {
	if t.after == t.vm && !t.isNew {
		t.after = t.vm.Clone()
	}
	return t.after
}

// addToAfter makes edits of devices in the VM as it is to be.
func (t *target) addToAfter(edits []plan.Edit) {
	if t.isNew {
		t.after.EditNewDevices(edits)
	} else {
		t.ownAfter().EditDevices(edits)
	}
	addSources(t.Planning, t.after, edits)
}

// addSources gives the devices that the edits have added what the server takes from their networks and images.
func addSources(p *kind.Planning, vm *model.VM, edits []plan.Edit) {
	for _, edit := range edits {
		if edit.Names == nil || len(edit.Field.Of) == 0 {
			continue
		}
		device := vm.Device(edit.Field)
		device.Attrs[edit.Field.Key.ServerName()] = edit.Names.Name
		image, status := kind.Foreseen(p, model.Images, edit.Names.StandIn().ID)
		if status == core.Seen && edit.Field.Key == model.KeyImage {
			describeImage(p, device, image)
		}
	}
}

// detachEdits has all that a device is known by, so that no other with its id is taken for it.
func detachEdits(device model.Device, keys ...core.Key) []plan.Edit {
	source, _ := sourceOf(device.Section)
	edits := []plan.Edit{{Field: device.Field(), Before: value.Member}}
	for _, key := range keys {
		edit := plan.Edit{Field: device.Field().With(key), Before: value.Optional(device.Text(key))}
		if id := device.IDUnder(key.ServerName() + "_ID"); id != core.NoID && key == source {
			edit.Was = &id
		}
		if !edit.Before.IsAbsent() {
			edits = append(edits, edit)
		}
	}
	return edits
}

// conditionsOn makes a step rely on a device being the very one that it is now.
func conditionsOn(device model.Device) (conditions []plan.Condition) {
	keys := []core.Key{model.KeyNetwork, model.KeyMAC, model.KeyMark}
	if device.Section == model.SectionDisk {
		keys = []core.Key{model.KeyImage, model.KeyTarget, model.KeyMark}
	}
	for _, key := range keys {
		conditions = append(conditions, plan.Condition{
			Field: device.Field().With(key),
			Value: value.Optional(device.Text(key)),
		})
	}
	return conditions
}

func describeDevices(devices []model.Device) string {
	var texts []string
	for _, device := range devices {
		texts = append(texts, fmt.Sprintf("%s (%s)", device.ID(), deviceSummary(device)))
	}
	return cmp.Or(core.List(texts, "and"), "none")
}

// deviceSummary tells a device from the VM's others in a few words.
func deviceSummary(device model.Device) string {
	words := append([]string{device.Text(model.KeyNetwork)}, model.AddressesOf(device.Attrs)...)
	if device.Section == model.SectionDisk {
		words = []string{
			cmp.Or(device.Text(model.KeyImage), "volatile"),
			device.Text(model.KeyTarget),
			value.UnitMB.Show(device.Value("SIZE")),
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}

var (
	msgSeveralDevices = core.DefineFinding(core.CodeAmbiguousName, "vm.several-devices", "the VM has %s %ss of %s: %s.",
		"Say which, with id, %s.")
	msgTemplateHasMore = core.DefineFinding(core.CodeConflict, "vm.template-has-more",
		"complete names %s, and %s has one that no block gives. The next plan would remove it.",
		"Give it a block, or take that name out of complete.")
	msgDeviceTwice = core.DefineFinding(core.CodeConflict, "vm.device-twice", "%s is meant both at %s and at %s.",
		"Put all that is wanted of it into one block.")

	msgOtherInTemplate = core.DefineFinding(core.CodeConflict, "vm.other-in-template",
		"%s of the template is another: %s.",
		"Leave the id out. To go without the template's, add a block with id = %s and delete = true.")
	msgOtherWithID = core.DefineFinding(core.CodeConflict, "vm.other-with-id",
		"%s is not the one that this block describes. It is: %s.",
		"To add another, leave the id out. To replace it, also add a block with id = %s and delete = true.")
	msgGetsOtherID = core.DefineFinding(core.CodeNotFound, "vm.gets-other-id",
		"the VM has no %s with id %s, so a new one is attached. The server gives it the id %s.",
		"If you mean one that the VM has, correct the id. Otherwise leave it out.")
	msgOtherID = core.DefineFinding(core.CodeNotFound, "vm.other-id",
		"the VM has no %s with id %s. The one that is like this block is %s: %s.",
		"If you mean that one, give id = %s or no id. To add another, give it a block without an id.")
	msgTargetOnOtherBus = core.DefineFinding(core.CodeConflict, "vm.target-on-other-bus",
		"the target %s is not on the bus %s.", "Remove dev_prefix, which follows from the target.")
	msgSourceID         = core.DefineMessage("vm.source-id", "the %s with id %s")
	msgUnstorableInPart = core.DefineFinding(core.CodeInvalidValue, "vm.unstorable-in-part",
		"%s holds %s, which the server cannot store.", "Leave that out.")
)
