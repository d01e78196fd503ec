package vm

import (
	"cmp"
	"regexp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/network"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// fixedNICKeys are the values that a NIC keeps for as long as it is attached.
var fixedNICKeys = []core.Key{model.KeyIP, core.KeyName, model.KeyMAC, model.KeyModel}

// storedAnywhere are the states in which an edit that needs no new boot is in effect once the guest runs.
var storedAnywhere = []core.PowerState{model.Poweroff, model.Undeployed, model.Running, model.Hold}

func (ed deviceEditor) editNIC(pair pairing) {
	switch {
	case pair.device.Attrs != nil:
		ed.setFixedValues(pair)
		ed.setBandwidth(pair)
		ed.setSecurityGroups(pair.PartWishes, pair.device)
	case pair.Text(model.KeyNetwork) != "":
		ed.attachNIC(pair.PartWishes)
	default:
		ed.Block(pair.Origin, msgNoSuchNIC.With(pair.Part, describeDevices(ed.vm.Devices(ed.section))))
	}
}

func (ed deviceEditor) attachNIC(part kind.PartWishes) {
	edits, ok := ed.newDevice(part, slices.Concat(fixedNICKeys, model.BandwidthKeys)...)
	if !ok {
		return
	}
	field := edits[0].Field
	// The server would take this for the name of another NIC, and store it with a _ before it.
	if name := part.Text(core.KeyName); serversNICName.MatchString(name) {
		ed.Block(part.Origin, msgServersNICName.With(name))
	}
	if ed.section == model.SectionAlias {
		parent := ed.parentNamed(part.Text(model.KeyParent))
		if parent == "" {
			ed.Block(part.Origin, msgNoParent.With(describeDevices(ed.after.Devices(model.SectionNIC))))
			return
		}
		edits = append(edits, plan.Edit{Field: field.With(model.KeyParent), After: value.Plain(parent)})
	}
	onNetwork := model.Device{
		Attrs:   value.Attrs{"NETWORK_ID": edits[1].Names.StandIn().ID.String(), "IP": part.Text(model.KeyIP)},
		Section: ed.section,
	}
	added, removed := ed.groupEditsOfNew(part, field, onNetwork)
	ed.attach(model.OpAttachNIC, append(edits, added...), model.KeyNextNIC, part.Origin)
	ed.takesAddresses = true
	if ed.isNew {
		ed.changeGroups(removed, storedAnywhere, nil)
	} else {
		// In the same states as the attach, so that it follows that.
		ed.changeGroups(removed, pluggable, nil)
	}
}

var serversNICName = regexp.MustCompile(`^NIC\d+(_ALIAS\d+)?$`)

// parentNamed gives the name of the one NIC that has that name or network, or "". Any NIC fits the empty name.
func (ed deviceEditor) parentNamed(name string) string {
	var found []string
	for _, nic := range ed.after.Devices(model.SectionNIC) {
		own := cmp.Or(nic.Text(core.KeyName), "NIC"+nic.ID().String())
		if own == name {
			return own
		}
		if name == "" || sourceNamed(ed.Cloud, nic).Name == name {
			found = append(found, own)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// setFixedValues can give a new VM other values than its template has.
func (ed deviceEditor) setFixedValues(pair pairing) {
	for _, key := range fixedNICKeys {
		wish, _ := pair.Find(key)
		field := pair.device.Field().With(key)
		switch {
		case ed.fits(pair.device, pair.PartWishes, key):
		case ed.isNew && ed.maySet(field, wish):
			ed.origins[pair.device.Field().Address()] = pair.Origin
			ed.setAtCreation(plan.Edit{Field: field, After: wish.Value})
		case !ed.isNew:
			now := value.Optional(pair.device.Text(key))
			ed.Block(wish.Origin, msgFixedNICValue.With(field, now, pair.device.ID()))
		}
	}
}

func (ed deviceEditor) setBandwidth(pair pairing) {
	var edits []plan.Edit
	for _, key := range model.BandwidthKeys {
		wish, isGiven := pair.Find(key)
		edit := plan.Edit{
			Field:  pair.device.Field().With(key),
			Before: value.Optional(pair.device.Text(key)),
			After:  wish.Value,
		}
		if isGiven && !edit.Before.Equal(edit.After) && ed.maySet(edit.Field, wish) {
			edits = append(edits, edit)
		}
	}
	if ed.isNew {
		ed.setAtCreation(edits...)
	} else if len(edits) > 0 {
		update := plannedCall{op: model.OpUpdateNIC, edits: edits, states: storedAnywhere,
			expects: conditionsOn(pair.device)}
		ed.updates = append(ed.updates, update)
	}
}

func (ed deviceEditor) setSecurityGroups(part kind.PartWishes, nic model.Device) {
	if ed.isNew {
		added, removed := ed.groupEditsOfNew(part, nic.Field(), nic)
		ed.setAtCreation(added...)
		ed.changeGroups(removed, storedAnywhere, nil)
		return
	}
	added, removed := ed.securityGroupEdits(part, nic.Field(), nic.SecurityGroups(), nic.SecurityGroups())
	if edits := slices.Concat(added, removed); len(edits) > 0 {
		ed.changeGroups(edits, storedAnywhere, conditionsOn(nic))
	}
}

// groupsOfNew gives the security groups that a NIC has once the server has added those of its network and its range.
// Where the server chooses the range, possible also has the groups that only some of the ranges have.
func groupsOfNew(network *model.Network, nic model.Device) (sure, possible []core.ID) {
	ranges := network.Ranges
	if own, isFixed := network.RangeOf(nic.Text(model.KeyIP)); isFixed {
		ranges = []model.AddressRange{own}
	}
	sure = slices.Concat(nic.SecurityGroups(), network.SecurityGroups)
	possible = slices.Clone(sure)
	holders := map[core.ID]int{}
	for _, addresses := range ranges {
		for _, id := range core.Distinct(model.IDsIn(addresses.Attrs["SECURITY_GROUPS"])) {
			possible = append(possible, id)
			holders[id]++
			if holders[id] == len(ranges) {
				sure = append(sure, id)
			}
		}
	}
	return core.Distinct(sure), core.Distinct(possible)
}

// groupEditsOfNew is securityGroupEdits for a NIC that the plan adds.
func (ed deviceEditor) groupEditsOfNew(
	part kind.PartWishes, field core.Field, nic model.Device,
) (added, removed []plan.Edit) {
	network, status := kind.Foreseen(ed.Planning, model.Networks, nic.IDUnder("NETWORK_ID"))
	if status != core.Seen {
		network = &model.Network{}
	}
	ed.checkImposedKeys(part, network, nic)
	sure, possible := groupsOfNew(network, nic)
	return ed.securityGroupEdits(part, field, sure, possible)
}

// securityGroupEdits takes the groups that the NIC has, and those together with the ones that it may get.
func (ed deviceEditor) securityGroupEdits(
	part kind.PartWishes, nic core.Field, present, possible []core.ID,
) (added, removed []plan.Edit) {
	wishes := part.In(model.KeySecurityGroups)
	if len(wishes) == 0 {
		return nil, nil
	}
	left := slices.Clone(present)
	for _, wish := range ed.MemberWishesAmong(nic.With(model.KeySecurityGroups), wishes, possible) {
		switch isMember := slices.Contains(present, wish.Member().StandIn().ID); {
		case wish.Adds() && !isMember:
			added = append(added, plan.Edit{Field: wish.Field, After: value.Member})
		case !wish.Adds() && isMember:
			removed = append(removed, plan.Edit{Field: wish.Field, Before: value.Member})
			left = slices.DeleteFunc(left, func(id core.ID) bool { return id == wish.Member().ID })
		case !wish.Adds() && slices.Contains(possible, wish.Member().StandIn().ID):
			ed.Block(part.Origin, msgGroupOfSomeRanges.With(wish.Member().Name))
		}
	}
	if len(added) > 0 {
		network.WarnIfAllIsAllowed(ed.Subject, part.Origin, nic.String(), left)
	}
	return added, removed
}

func (ed deviceEditor) changeGroups(edits []plan.Edit, states []core.PowerState, expects []plan.Condition) {
	for _, edit := range edits {
		change := plannedCall{op: plan.OpAddMember, edits: []plan.Edit{edit}, states: states, expects: expects}
		if edit.After.IsAbsent() {
			change.op = plan.OpRemoveMember
		}
		ed.updates = append(ed.updates, change)
	}
}

// detachNIC takes a NIC's aliases off first, each by a step: the server would drop them without a word.
func (ed deviceEditor) detachNIC(nic model.Device) {
	if ed.after.Device(nic.Field()).Attrs == nil {
		return
	}
	for _, alias := range ed.after.Devices(model.SectionAlias) {
		if nic.Section != model.SectionNIC || alias.Text(model.KeyParent) != nic.Text(core.KeyName) {
			continue
		}
		if origin, isNew := ed.origins[alias.Field().Address()]; isNew {
			ed.Block(origin, msgParentGoes.With(nic.Field()))
		}
		ed.detachNIC(alias)
	}
	keys := []core.Key{model.KeyNetwork, model.KeyIP, model.KeyMAC, model.KeyParent}
	if !serversNICName.MatchString(nic.Text(core.KeyName)) {
		keys = append(keys, core.KeyName)
	}
	if nic.Section == model.SectionNIC {
		keys = slices.Concat(keys, []core.Key{model.KeyModel}, model.BandwidthKeys)
	}
	edits := slices.Concat(detachEdits(nic, keys...), ed.keyEdits(nic), outdatedEdits(ed.Cloud, nic))
	if nic.Section == model.SectionNIC && ed.HasAll(model.KindSecurityGroup) {
		for _, id := range nic.SecurityGroups() {
			field := nic.Field().With(model.KeySecurityGroups).Member(ed.Cloud.RefTo(model.KindSecurityGroup, id))
			edits = append(edits, plan.Edit{Field: field, Before: value.Member})
		}
	}
	ed.ownAfter().EditDevices(edits[:1])
	ed.detaches = append(ed.detaches, plannedCall{op: model.OpDetachNIC, edits: edits,
		states: pluggable})
}

var (
	msgNoSuchNIC = core.DefineFinding(core.CodeNotFound, "vm.no-such-nic",
		"the VM has no %s. Of that sort it has: %s.", "To attach one, give its network.")
	msgServersNICName = core.DefineFinding(core.CodeInvalidValue, "vm.servers-nic-name",
		"the server keeps names such as %s for itself, and the VM has no NIC of this one.", "Choose another name.")
	msgGroupOfSomeRanges = core.DefineFinding(core.CodeConflict, "vm.group-of-some-ranges",
		"only some address ranges of the network give a NIC the security group %s, and the server chooses the range.",
		"Give the NIC an ip. Or attach it first, and take the security group off in a second plan.")
	msgNoParent = core.DefineFinding(core.CodeNotFound, "vm.no-parent",
		"it is not clear which NIC the alias is to be on. The VM's NICs: %s.",
		`Give that NIC's name or network as parent, as in parent = "NIC0".`)
	msgParentGoes = core.DefineFinding(core.CodeConflict, "vm.parent-goes",
		"the alias is to be on %s, which this plan detaches.", "Give it another parent.")
	msgFixedNICValue = core.DefineFinding(core.CodeDeviceRefused, "vm.fixed-nic-value",
		"%s is %s, and cannot change while the NIC is attached.", "To replace the NIC, add a block with id = %s and "+
			"delete = true. To keep it beside a new one, give the new one a name.")
)
