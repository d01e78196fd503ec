package planner

import (
	"maps"

	"oneplan/core"
)

// tally follows a VM through its steps and lists what the server books at each.
type tally struct {
	*vmJob
	// vm is as it has been created, if the steps do that.
	vm      *core.VM
	holders holders
	state   core.VMState
	sizes   map[core.Key]float64
	// host is NoID once the VM has left it: the scheduler decides where it goes next.
	host    core.ID
	charges []charge
}

func (j *vmJob) charges() []charge {
	t := &tally{vmJob: j, vm: j.vm, holders: holdersOf(j.vm), state: j.vm.State, sizes: j.countedSize(j.vm), host: core.NoID}
	if t.state.HoldsHost() {
		t.host = j.vm.Placement.Host
	}
	for _, step := range j.steps {
		switch _, to, moves := step.Transition(); {
		case step.When == core.OnTimeout:
		case moves:
			t.enter(to)
		case step.Op == core.OpMigrate:
			t.migrate(step.Sets[0].Names)
		case step.Op == core.OpCreate:
			t.create(step.Sets)
		case step.Op == core.OpHandOver:
			t.handOver(takersOf(step))
		case step.Op == core.OpResize:
			t.resize(step.Sets)
		case step.Op == core.OpGrowDisk:
			t.grow(step.Sets[0])
		}
	}
	return t.charges
}

func (t *tally) enter(state core.VMState) {
	if runs := state.CountsAsRunning(); runs != t.state.CountsAsRunning() {
		for key, n := range sorted(t.sizes) {
			if !runs {
				n = -n
			}
			t.quota(core.Field{Section: core.FamilyVM, Key: runningPrefix + key}, n, runs)
		}
	}
	if !state.HoldsHost() {
		t.room(-1, false)
		t.host = core.NoID
	}
	if t.state = state; state == core.Done {
		t.bookAll(t.holders, -1)
		t.bookAddresses(-1)
	}
}

func (t *tally) create(edits []core.Edit) {
	t.vm = copyOf(t.vm)
	for _, edit := range edits {
		switch field, text := edit.Field, edit.After.Reveal(); {
		case field.Is(core.KeyCPU):
			t.vm.CPU = core.CPU(number(text))
		case field.Is(core.KeyMemory):
			t.vm.Memory = core.MB(number(text))
		case field.Is(core.KeyVCPU):
			t.vm.Template = maps.Clone(t.vm.Template)
			t.vm.Template[field.Key.ServerName()] = text
		case field.Section == core.SectionTags:
			t.vm.Tags[string(field.Key)] = text
		case field.Section == core.SectionDisk && t.vm.Disk(field.Of[0].ID) != nil:
			t.vm.Disk(field.Of[0].ID)["SIZE"] = text
		}
	}
	t.sizes = t.countedSize(t.vm)
	t.bookAll(t.holders, 1)
	t.bookAddresses(1)
}

func (t *tally) handOver(takers holders) {
	givers := holders{}
	for kind := range takers {
		givers[kind] = t.holders[kind]
	}
	t.bookAll(takers, 1)
	t.bookAll(givers, -1)
	maps.Copy(t.holders, takers)
}

// bookAll charges holders with all that the VM counts for in its present state or, with a sign of -1, gives that back.
func (t *tally) bookAll(all holders, sign float64) {
	now := *t.vm
	now.State = t.state
	for key, n := range sorted(t.footprint(&now)) {
		t.charge(all, core.Field{Section: core.FamilyVM, Key: key}, sign*n, sign > 0)
	}
	use := func(family core.Family, device core.Attrs, key core.Key, n float64) {
		if field, uses := t.entryFor(family, device, key); uses {
			t.charge(all, field, sign*n, sign > 0)
		}
	}
	for _, nic := range leasingDevices(t.vm) {
		use(core.FamilyNetwork, nic, "leases", 1)
	}
	for _, disk := range t.vm.Vectors["DISK"] {
		if use(core.FamilyImage, disk, core.KeyRunningVMs, 1); cloneTarget(disk) == "SELF" {
			use(core.FamilyDatastore, disk, core.KeySize, number(disk["SIZE"]))
		}
	}
}

// entryFor gives the limit on the network, image or datastore that a NIC or a disk names, if it names one.
func (p *planner) entryFor(family core.Family, device core.Attrs, key core.Key) (core.Field, bool) {
	id := device[family.ServerName()+"_ID"]
	of := p.refTo(core.LimitedBy[family], core.Named{ID: core.ID(number(id)), Name: device[family.ServerName()]})
	return core.Field{Section: family, Of: []core.Ref{of}, Key: key}, id != ""
}

// migrate also books the VM with each cluster quota that is new to it. into is nil until it has been chosen.
func (t *tally) migrate(into *core.Ref) {
	t.room(-1, false)
	if t.host = core.NoID; into == nil {
		return
	}
	t.host = into.ID
	t.room(1, true)
	host, readStatus := t.cloud.Hosts.Get(into.ID)
	if readStatus != core.Seen {
		return
	}
	if m := t.diskMeter(host, t.vm.Placement.Datastore); m != nil {
		t.charges = append(t.charges, charge{m, t.footprint(t.vm)[core.KeySystemDiskSize], true})
	}
	for kind, owner := range sorted(t.quotasOf(t.holders)) {
		for _, entry := range t.entriesOnArrival(kind, owner, t.clusterOf(host)) {
			for key, n := range sorted(t.footprint(t.vm)) {
				entry.Key = key
				t.charges = append(t.charges, charge{t.quotaMeter(kind, owner, entry), n, true})
			}
		}
	}
}

// resize tests every size, changed or not, as the server does.
func (t *tally) resize(edits []core.Edit) {
	t.room(-1, false)
	for key, before := range sorted(t.sizes) {
		if key == core.KeyVMs {
			continue
		}
		if after := editedTo(edits, core.Field{Key: key}); after.Given {
			t.sizes[key] = number(after.Value.Reveal())
		}
		growth := float64(float32(t.sizes[key]) - float32(before))
		t.quota(core.Field{Section: core.FamilyVM, Key: key}, growth, true)
		if t.state.CountsAsRunning() {
			t.quota(core.Field{Section: core.FamilyVM, Key: runningPrefix + key}, growth, true)
		}
	}
	t.room(1, true)
}

func (t *tally) grow(edit core.Edit) {
	disk, growth := t.vm.Disk(edit.Field.Of[0].ID), number(edit.After.Reveal())-number(edit.Before.Reveal())
	if onSystemDatastore(disk) {
		t.quota(core.Field{Section: core.FamilyVM, Key: core.KeySystemDiskSize}, growth, true)
	} else if field, uses := t.entryFor(core.FamilyDatastore, disk, core.KeySize); uses && cloneTarget(disk) == "SELF" {
		t.quota(field, growth, true)
	}
}

func (t *tally) quota(field core.Field, n float64, tested bool) {
	t.charge(t.holders, field, n, tested)
}

func (t *tally) charge(all holders, field core.Field, n float64, tested bool) {
	for _, m := range t.quotaMeters(t.vm, all, field) {
		t.charges = append(t.charges, charge{m, n, tested})
	}
}

// room books the VM's whole size on its host, or with a sign of -1 takes it off.
func (t *tally) room(sign float64, tested bool) {
	if t.host == core.NoID {
		return
	}
	for resource, n := range sorted(hostShare(t.sizes)) {
		if m := t.hostMeter(t.host, resource); m != nil {
			t.charges = append(t.charges, charge{m, sign * n, tested})
		}
	}
}

// hostShare gives a size in the units in which a host books it.
func hostShare(size map[core.Key]float64) map[core.Key]float64 {
	return map[core.Key]float64{core.KeyCPU: core.CPU(size[core.KeyCPU]).Hundredths(), core.KeyMemory: size[core.KeyMemory] * 1024}
}
