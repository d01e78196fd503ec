package planner

import (
	"slices"
	"strings"

	"oneplan/core"
)

const runningPrefix = "running_"

// countedSize gives what a VM counts for in each limit that has a running twin.
func (p *planner) countedSize(vm *core.VM) map[core.Key]float64 {
	size := map[core.Key]float64{core.KeyVMs: 1, core.KeyCPU: number(vm.CPU.Value().Reveal()), core.KeyMemory: float64(vm.Memory)}
	for _, key := range p.site.ExtraLimits {
		if text := vm.Template[key.ServerName()] + vm.Tags[key.ServerName()]; text != "" && !strings.HasPrefix(string(key), runningPrefix) {
			size[key] = number(text)
		}
	}
	return size
}

// footprint gives all that a VM counts for in a VM quota entry.
func (p *planner) footprint(vm *core.VM) map[core.Key]float64 {
	footprint := map[core.Key]float64{}
	for key, n := range p.countedSize(vm) {
		if footprint[key] = n; vm.State.CountsAsRunning() {
			footprint[runningPrefix+key] = n
		}
	}
	for _, disk := range vm.Vectors["DISK"] {
		if onSystemDatastore(disk) {
			footprint[core.KeySystemDiskSize] += number(disk["SIZE"])
		}
	}
	return footprint
}

func cloneTarget(disk core.Attrs) string {
	if disk.IsYes("CLONE") {
		return strings.ToUpper(disk["CLONE_TARGET"])
	}
	return strings.ToUpper(disk["LN_TARGET"])
}

func onSystemDatastore(disk core.Attrs) bool {
	return slices.Contains([]string{"FS", "SWAP"}, strings.ToUpper(disk["TYPE"])) || cloneTarget(disk) == "SYSTEM"
}

// tally follows a VM through its steps and lists what the server books at each.
type tally struct {
	*vmJob
	state core.VMState
	sizes map[core.Key]float64
	// host is NoID once the VM has left it: the scheduler decides where it goes next.
	host    core.ID
	charges []charge
}

func holdsHost(state core.VMState) bool {
	return state == core.Running || state == core.Poweroff || state == core.Suspended
}

func (j *vmJob) charges() []charge {
	t := &tally{vmJob: j, state: j.vm.State, sizes: j.countedSize(j.vm), host: core.NoID}
	if holdsHost(t.state) {
		t.host = j.vm.Placement.Host
	}
	for _, step := range j.steps {
		switch _, to, moves := step.Transition(); {
		case step.When == core.OnTimeout:
		case moves:
			t.enter(to)
		case step.Op == core.OpMigrate:
			t.migrate(step.Into)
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
	if !holdsHost(state) {
		t.room(-1, false)
		t.host = core.NoID
	}
	t.state = state
}

// migrate also books the VM with each cluster quota that is new to it. into is nil until it has been chosen.
func (t *tally) migrate(into *core.Ref) {
	t.room(-1, false)
	if t.host = core.NoID; into == nil {
		return
	}
	t.host = into.ID
	t.room(1, true)
	host, sight := t.cloud.Hosts.Get(into.ID)
	if sight != core.Seen {
		return
	}
	for kind, owner := range sorted(t.owners()) {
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
		t.quota(core.Field{Section: core.FamilyVM, Key: key}, t.sizes[key]-before, true)
		if t.state.CountsAsRunning() {
			t.quota(core.Field{Section: core.FamilyVM, Key: runningPrefix + key}, t.sizes[key]-before, true)
		}
	}
	t.room(1, true)
}

func (t *tally) grow(edit core.Edit) {
	disk, growth := t.vm.Disk(edit.Field.Of[0].ID), number(edit.After.Reveal())-number(edit.Before.Reveal())
	if onSystemDatastore(disk) {
		t.quota(core.Field{Section: core.FamilyVM, Key: core.KeySystemDiskSize}, growth, true)
	} else if cloneTarget(disk) == "SELF" {
		datastore := t.refTo(core.KindDatastore, core.Named{ID: core.ID(number(disk["DATASTORE_ID"])), Name: disk["DATASTORE"]})
		t.quota(core.Field{Section: core.FamilyDatastore, Of: []core.Ref{datastore}, Key: core.KeySize}, growth, true)
	}
}

func (t *tally) quota(field core.Field, n float64, tested bool) {
	for _, m := range t.quotaMeters(field) {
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
