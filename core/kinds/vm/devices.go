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
	// withOtherID holds the blocks that stand for a device with another id than theirs.
	withOtherID []pairing
	// after is the VM with the devices that it is to have.
	after *model.VM
	// diskSizes and bootOrder are the wishes that follow, once it is known which device each block means.
	diskSizes map[core.ID]core.Wish[value.MB]
	bootOrder core.Wish[value.Value]
}

func (d deviceChanges) changeWhichThereAre() bool { return len(d.attaches)+len(d.detaches) > 0 }

// pluggable are the states in which the server attaches and detaches.
var pluggable = []core.PowerState{model.Running, model.Poweroff}

// deviceEditor compares the devices of one section with what is wanted.
type deviceEditor struct {
	*target
	*deviceChanges
	section core.Section
}

// deviceEdits compares the VM's disks, NICs and aliases with what is wanted.
func deviceEdits(t *target) deviceChanges {
	changes := deviceChanges{after: t.vm}
	wished := slices.DeleteFunc(slices.Clone(model.DeviceSections), func(s core.Section) bool {
		return !t.Want.HasAny(s) && !t.IsComplete(s)
	})
	if len(wished) == 0 || !t.hasDeviceSources() {
		return changes
	}
	changes.origins = map[core.Address]core.Origin{}
	changes.diskSizes = map[core.ID]core.Wish[value.MB]{}
	ed := deviceEditor{target: t, deviceChanges: &changes}
	if t.isNew {
		changes.after = t.vm.Clone()
		ed.leaveOutOfTemplate(wished)
	}

	var going []pairing
	for _, section := range wished {
		ed.section = section
		going = append(going, ed.editSection()...)
	}
	ed.checkIDsStayFree()
	for _, pair := range going {
		if ed.section = pair.device.Section; ed.section == model.SectionDisk {
			ed.detachDisk(pair.device, pair.Origin)
		} else {
			ed.detachNIC(pair.device)
		}
	}
	ed.dropDetachedFromBootOrder()
	return changes
}

// editSection attaches and changes devices, and gives those that are to go.
func (ed deviceEditor) editSection() (going []pairing) {
	pairs, unlisted := ed.pair()
	for _, pair := range pairs {
		if pair.hasOtherID() && !pair.Deletes() {
			ed.withOtherID = append(ed.withOtherID, pair)
		}
	}
	for _, device := range unlisted {
		// No block could mean a NIC without a network.
		hasSource := sourceNamed(ed.Cloud, device) != core.Unresolved("")
		switch {
		case !ed.IsComplete(ed.section), ed.section != model.SectionDisk && !hasSource:
		case ed.isNew:
			ed.Block(ed.Origin, msgTemplateHasMore.With(ed.section, ed.template))
		default:
			going = append(going, pairing{kind.PartWishes{Origin: ed.Origin}, device})
		}
	}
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
		case pair.hasOtherID() && !ed.isNew:
			ed.checkOtherID(pair)
		case ed.section == model.SectionDisk:
			ed.editDisk(pair)
		default:
			ed.editNIC(pair)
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

func (ed deviceEditor) setAtCreation(edits ...plan.Edit) {
	ed.ownAfter().EditDevices(edits)
	ed.atCreation = append(ed.atCreation, edits...)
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
	if field.Key.IsStorable() && ed.Masker.HoldsSecret(field.Key, wish.Value.Reveal()) {
		ed.Block(wish.Origin, kind.SecretInPart(field.Part().String(), field.Key))
		return false
	}
	return MayEdit(ed.Subject, field, wish.Origin)
}

// attach adds a device.
func (ed deviceEditor) attach(op plan.Op, edits []plan.Edit, next core.Key, origin core.Origin) {
	relies := ed.after.Value(core.Field{Key: next})
	ed.origins[edits[0].Field.Address()] = origin
	addDevices(ed.target, ed.ownAfter(), edits)
	if ed.isNew {
		ed.atCreation = append(ed.atCreation, edits...)
		return
	}
	expects := []plan.Condition{{Field: core.Field{Key: next}, Value: relies}}
	ed.attaches = append(ed.attaches, plannedCall{op: op, edits: edits, states: pluggable,
		expects: expects})
}

// ownAfter gives the VM as it is to be, for an edit. It is copied only then, because most VMs need none.
func (ed deviceEditor) ownAfter() *model.VM {
	if ed.after == ed.vm {
		ed.after = ed.vm.Clone()
	}
	return ed.after
}

// addDevices makes edits of devices in a copy of the target's VM.
func addDevices(t *target, after *model.VM, edits []plan.Edit) {
	if t.isNew {
		after.EditNewDevices(edits)
	} else {
		after.EditDevices(edits)
	}
	addSources(t.Planning, after, edits)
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

// keyEdits has a detach remember the device's options and extra keys, so that an undo can give it those again.
func (ed deviceEditor) keyEdits(device model.Device) (edits []plan.Edit) {
	for _, setting := range fixedSettings(ed.listed(), device) {
		edits = append(edits, plan.Edit{Field: setting.Field, Before: setting.Value.WithoutSecrets()})
	}
	return edits
}

// listed gives the VM with the networks or the images, which tell what its devices inherit.
func (ed deviceEditor) listed() kind.Listed {
	_, source := sourceOf(ed.section)
	ed.HasAll(source)
	return kind.Listed{Def: ed.Def, Ref: ed.Ref, Object: ed.vm, Cloud: ed.Cloud}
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
	msgIDGoesToOther = core.DefineFinding(core.CodeConflict, "vm.id-goes-to-other",
		"this block has the id %s and fits %s, and the plan gives that id to the new %s.",
		"Correct the id, or leave it out.")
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
