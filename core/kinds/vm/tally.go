package vm

import (
	"maps"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// tally follows a VM through its steps and lists what the server books at each.
type tally struct {
	draft
	// vm is as it has been created, if the steps do that.
	vm      *model.VM
	holders capacity.Holders
	state   core.PowerState
	sizes   capacity.Size
	// host is NoID once the VM has left it: the scheduler decides where it goes next.
	host    core.ID
	charges []capacity.Charge
}

// demandsOf gives what a VM's steps do to the meters.
func demandsOf(d draft) capacity.Demands {
	t := &tally{
		draft:   d,
		vm:      d.vm,
		holders: capacity.HoldersOf(d.vm),
		state:   d.vm.State,
		sizes:   capacity.CountedSize(d.Site, d.vm),
		host:    core.NoID,
	}
	if t.state.HoldsHost() {
		t.host = d.vm.Placement.Host
	}
	for _, step := range d.Steps {
		switch _, to, moves := step.Transition(); {
		case step.When == plan.OnTimeout:
		case moves:
			t.enter(to)
		case step.Op == model.OpMigrate:
			t.migrate(step.Sets[0].Names)
		case step.Op == plan.OpCreate:
			t.create(step.Sets)
		case step.Op == plan.OpHandOver:
			t.handOver(takersOf(step))
		case step.Op == model.OpResize:
			t.resize(step.Sets)
		case step.Op == model.OpGrowDisk:
			t.grow(step.Sets[0])
		case step.Op == model.OpAttachNIC, step.Op == model.OpAttachDisk:
			t.plug(t.after.Device(step.Sets[0].Field), 1)
		case step.Op == model.OpDetachNIC, step.Op == model.OpDetachDisk, step.Op == model.OpDeleteDisk:
			t.plug(t.vm.Device(step.Sets[0].Field), -1)
		case step.Op == model.OpTakeSnapshot && step.Sets[0].Field.Section == model.SectionDiskSnapshot:
			disk := t.vm.Disk(step.Sets[0].Field.Of[0].ID)
			t.takeRoom(disk, core.ParseNumber(disk["SIZE"]))
		}
	}
	return capacity.DemandsOf(t.charges)
}

// takersOf gives those to whom a step hands the VM over.
func takersOf(step plan.Step) capacity.Holders {
	takers := capacity.Holders{}
	if owner := step.Edit(core.KeyOwner).Names; owner != nil {
		takers[model.KindUserQuotas] = owner.StandIn()
	}
	if group := step.Edit(model.KeyGroup).Names; group != nil {
		takers[model.KindGroupQuotas] = group.StandIn()
	}
	return takers
}

// add takes a nil meter for one that cannot be read.
func (t *tally) add(meter *capacity.Meter, amount float64, tested bool) {
	if meter != nil {
		t.charges = append(t.charges, capacity.Charge{Meter: meter, Amount: amount, Tested: tested})
	}
}

func (t *tally) enter(state core.PowerState) {
	if runs := state.CountsAsRunning(); runs != t.state.CountsAsRunning() {
		for key, n := range core.Sorted(t.sizes) {
			if !runs {
				n = -n
			}
			t.quota(core.Field{Section: model.FamilyVM, Key: capacity.RunningPrefix + key}, n, runs)
		}
	}
	if !state.HoldsHost() {
		t.room(-1, false)
		t.host = core.NoID
	}
	t.state = state
	if state == model.Done {
		t.bookAll(t.holders, -1)
		t.bookAddresses(t.vm, -1)
	}
}

func (t *tally) create(edits []plan.Edit) {
	t.vm = t.vm.Clone()
	for _, edit := range edits {
		field := edit.Field
		text := edit.After.Reveal()
		switch {
		case field.Is(model.KeyCPU):
			t.vm.CPU = value.CPU(core.ParseNumber(text))
		case field.Is(model.KeyMemory):
			t.vm.Memory = value.MB(core.ParseNumber(text))
		case field.Is(model.KeyVCPU):
			t.vm.Template = maps.Clone(t.vm.Template)
			t.vm.Template[field.Key.ServerName()] = text
		case field.Section == core.SectionTags:
			t.vm.Tags[string(field.Key)] = text
		case field.Section == model.SectionDisk && field.Key == model.KeySize && t.vm.Disk(field.Of[0].ID) != nil:
			t.vm.Disk(field.Of[0].ID)["SIZE"] = text
		}
	}
	t.sizes = capacity.CountedSize(t.Site, t.vm)
	t.bookAll(t.holders, 1)
	t.bookAddresses(t.vm, 1)
}

func (t *tally) handOver(takers capacity.Holders) {
	givers := capacity.Holders{}
	for quotas := range takers {
		givers[quotas] = t.holders[quotas]
	}
	t.bookAll(takers, 1)
	t.bookAll(givers, -1)
	maps.Copy(t.holders, takers)
}

// bookAll charges holders with all that the VM counts for in its present state or, with a sign of -1, gives that back.
func (t *tally) bookAll(all capacity.Holders, sign float64) {
	now := *t.vm
	now.State = t.state
	for key, n := range core.Sorted(capacity.Footprint(t.Site, &now)) {
		t.charge(all, core.Field{Section: model.FamilyVM, Key: key}, sign*n, sign > 0)
	}
	t.bookDevices(all, t.vm, sign)
}

// plug books a device that is attached or, with a sign of -1, gives back one that is detached.
func (t *tally) plug(device model.Device, sign float64) {
	alone := &model.VM{Vectors: map[string][]value.Attrs{device.Section.ServerName(): {device.Attrs}}}
	if device.Section == model.SectionDisk && capacity.OnSystemDatastore(device.Attrs) {
		t.quota(systemDiskSize, sign*capacity.DiskRoom(device.Attrs), sign > 0)
	}
	t.bookDevices(t.holders, alone, sign)
	t.bookAddresses(alone, sign)
}

var systemDiskSize = core.Field{Section: model.FamilyVM, Key: model.KeySystemDiskSize}

// bookDevices is for the limits on single networks, images and datastores.
func (t *tally) bookDevices(all capacity.Holders, of *model.VM, sign float64) {
	use := func(family model.Family, device value.Attrs, key core.Key, n float64) {
		if field, uses := t.entryFor(family, device, key); uses {
			t.charge(all, field, sign*n, sign > 0)
		}
	}
	for _, nic := range leasingDevices(of) {
		use(model.FamilyNetwork, nic, "leases", 1)
	}
	for _, disk := range of.Vectors["DISK"] {
		use(model.FamilyImage, disk, model.KeyRunningVMs, 1)
		if capacity.OnImageDatastore(disk) {
			use(model.FamilyDatastore, disk, model.KeySize, core.ParseNumber(disk["SIZE"]))
		}
	}
}

// entryFor gives the limit on the network, image or datastore that a NIC or a disk names, if it names one.
func (t *tally) entryFor(family model.Family, device value.Attrs, key core.Key) (core.Field, bool) {
	id := device[family.ServerName()+"_ID"]
	of := t.Site.RefTo(model.LimitedBy[family], core.Named{
		ID:   core.ID(core.ParseNumber(id)),
		Name: device[family.ServerName()],
	})
	if of.ID < core.NoID {
		of = t.RefTo(of.Kind, of.ID)
	}
	return core.Field{Section: family, Of: []core.Ref{of}, Key: key}, id != ""
}

// migrate also books the VM with each cluster quota that is new to it. into is nil until it has been chosen.
func (t *tally) migrate(into *core.Ref) {
	t.room(-1, false)
	t.host = core.NoID
	if into == nil {
		return
	}
	t.host = into.ID
	t.room(1, true)
	host, status := model.Hosts.Get(t.Cloud, into.ID)
	if status != core.Seen {
		return
	}
	footprint := capacity.Footprint(t.Site, t.vm)
	t.add(t.ledger.Disks(host, t.vm.Placement.Datastore), footprint[model.KeySystemDiskSize], true)
	for _, owner := range t.limits.Binding(t.holders) {
		for _, entry := range t.limits.EntriesOnArrival(owner, t.target.vm, t.platform.ClusterOf(host)) {
			for key, n := range core.Sorted(footprint) {
				entry.Key = key
				t.add(t.ledger.Quota(owner, entry), n, true)
			}
		}
	}
}

// resize tests every size, changed or not, as the server does.
func (t *tally) resize(edits []plan.Edit) {
	t.room(-1, false)
	for key, before := range core.Sorted(t.sizes) {
		if key == model.KeyVMs {
			continue
		}
		if after := kind.EditedTo(edits, core.Field{Key: key}); after.Given {
			t.sizes[key] = core.ParseNumber(after.Value.Reveal())
		}
		growth := float64(float32(t.sizes[key]) - float32(before))
		t.quota(core.Field{Section: model.FamilyVM, Key: key}, growth, true)
		if t.state.CountsAsRunning() {
			t.quota(core.Field{Section: model.FamilyVM, Key: capacity.RunningPrefix + key}, growth, true)
		}
	}
	t.room(1, true)
}

func (t *tally) grow(edit plan.Edit) {

	growth := core.ParseNumber(edit.After.Reveal()) - core.ParseNumber(edit.Before.Reveal())
	t.takeRoom(t.vm.Disk(edit.Field.Of[0].ID), growth)
}

// takeRoom books further MB for a disk, in the datastore that holds it.
func (t *tally) takeRoom(disk value.Attrs, growth float64) {
	if capacity.OnSystemDatastore(disk) {
		t.quota(systemDiskSize, growth, true)
	} else if field, uses := t.entryFor(model.FamilyDatastore, disk, model.KeySize); uses &&
		capacity.OnImageDatastore(disk) {
		t.quota(field, growth, true)
	}
}

func (t *tally) quota(field core.Field, n float64, tested bool) {
	t.charge(t.holders, field, n, tested)
}

func (t *tally) charge(all capacity.Holders, field core.Field, n float64, tested bool) {
	for _, meter := range t.ledger.Quotas(t.vm, all, field) {
		t.add(meter, n, tested)
	}
}

// room books the VM's whole size on its host, or with a sign of -1 takes it off.
func (t *tally) room(sign float64, tested bool) {
	if t.host == core.NoID {
		return
	}
	for _, resource := range capacity.Resources {
		t.add(t.ledger.Host(t.host, resource), sign*resource.TakenBy(t.sizes), tested)
	}
}

// bookAddresses takes the VM's addresses from their networks or, with a sign of -1, gives them back.
func (t *tally) bookAddresses(of *model.VM, sign float64) {
	if !t.takesAddresses {
		return
	}
	for _, nic := range leasingDevices(of) {
		if network, found := networkFor(t.Planning, nic); t.HasAll(model.KindNetwork) && found {
			t.add(t.ledger.Addresses(network), sign, sign > 0)
		}
	}
}
