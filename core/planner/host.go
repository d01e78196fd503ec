package planner

import (
	"cmp"
	"maps"
	"regexp"
	"strings"
	"time"

	"oneplan/core"
)

const monitorTimeout = core.Duration(2 * time.Minute)

var hostName = regexp.MustCompile(`^[[:alnum:]][-.\w]{0,61}[[:alnum:]]$`)

var reservedHostTags = func() map[core.Key]string {
	reserved := map[core.Key]string{"IM_MAD": "Use im_driver.", "VM_MAD": "Use vm_driver."}
	for key := range strings.FieldsSeq(`ERROR HYPERVISOR HOSTNAME ARCH MODELNAME CPUSPEED CGROUPS_VERSION VERSION KVM_MACHINES
		KVM_CPU_MODEL KVM_CPU_MODELS KVM_CPU_FEATURES MEMORY_ENCRYPTION AUTONFS_MOUNT WILDS TOTAL_WILDS VM ZOMBIES
		TOTAL_ZOMBIES TOTALCPU TOTALMEMORY PCI CORE HUGEPAGE MEMORY_NODE DS VM_POLL`) {
		reserved[core.Key(key)] = "Choose another key: monitoring overwrites this one."
	}
	maps.Copy(reserved, reservationTags)
	return reserved
}()

func (p *planner) planHosts(intents []core.HostIntent) {
	for s, blocks := range subjectsOf(p, core.KindHost, intents) {
		stored, readStatus := findSubject(s, &p.cloud.Hosts)
		switch want, isDeleted := mergeHosts(s, blocks), deletes(s, blocks); {
		case isDeleted && readStatus == core.Seen:
			s.drainForGood(want.Drain, stored)
			s.markForDeletion()
		case readStatus == core.Seen:
			s.changeHost(want, stored)
		case !isDeleted && readStatus == core.Absent:
			s.createHost(want)
		}
	}
}

func mergeHosts(s *subject, blocks []core.HostIntent) (want core.HostIntent) {
	for _, block := range blocks {
		mergeSettings(s, &want.CapacitySettings, block.CapacitySettings)
		mergeWish(s, string(core.KeyIMDriver), &want.IMDriver, block.IMDriver)
		mergeWish(s, string(core.KeyVMDriver), &want.VMDriver, block.VMDriver)
		mergeWish(s, string(core.KeyCluster), &want.Cluster, block.Cluster)
		mergeWish(s, string(core.KeyDrain), &want.Drain, block.Drain)
		mergeWish(s, string(core.KeyStatus), &want.Status, block.Status)
	}
	return want
}

func (s *subject) createHost(want core.HostIntent) {
	if !want.IMDriver.Given || !want.VMDriver.Given {
		s.block(s.origin, problemf(core.CodeNotFound, "there is no host %q.", s.ref.Name).
			fix("%s", core.DidYouMean(s.ref.Name, s.cloud.Hosts.Names(), `To create it, give its drivers, as in type = "kvm".`)))
		return
	}
	if !hostName.MatchString(s.ref.Name) {
		s.block(s.origin, problemf(core.CodeInvalidValue, "the server does not allow this name for a new host.").
			fix("Use 2 to 63 letters, digits, dots, hyphens and underscores, with a letter or digit at each end."))
	}
	nameOrID := core.NameOrID{Name: want.Cluster.Value, Origin: want.Cluster.Origin} // without a name: cluster 0
	cluster, ok := s.mentioned(core.KindCluster, nameOrID, nil)
	if !ok {
		return
	}
	s.create(
		wordEdit(core.KeyIMDriver, "", want.IMDriver.Value), wordEdit(core.KeyVMDriver, "", want.VMDriver.Value),
		refEdit(core.KeyCluster, "", cluster),
	)
	s.addsHosts = true
	s.checkDriver(want.VMDriver)
	if want.Drain.Or(core.DrainNone) != core.DrainNone && !want.Status.Given {
		want.Status = core.Want(core.Disabled, want.Drain.Origin)
	}
	s.finishHost(want, &core.Host{Setting: core.Enabled, IMDriver: want.IMDriver.Value, VMDriver: want.VMDriver.Value}, nil)
}

func (s *subject) changeHost(want core.HostIntent, stored *core.Host) {
	var into *core.Ref
	drain := s.beginDrain(&want, stored)
	if want.Cluster.Or(stored.Cluster.Name) != stored.Cluster.Name {
		if cluster, ok := s.mentioned(core.KindCluster, core.NameOrID{Name: want.Cluster.Value, Origin: want.Cluster.Origin}, nil); ok {
			s.has(core.KindCluster, core.NoID)
			if s.hostMoves = append(s.hostMoves, hostMove{s, stored, cluster, drain != nil}); drain != nil {
				drain.into = &cluster
			} else {
				into, s.planned().cluster = &cluster, &cluster
				s.warnOfVMs(stored, want.Cluster.Origin, "they move with it to cluster "+cluster.Name)
			}
		}
	}
	if want.Status.Or(stored.Setting) != stored.Setting {
		s.planned().status = want.Status.Value
	}
	if want.Status.Value == core.Offline && stored.Setting != core.Offline {
		s.warnOfVMs(stored, want.Status.Origin, "they keep running, but an offline host is not monitored")
	}
	if want.VMDriver.Or(stored.VMDriver) != stored.VMDriver {
		s.checkDriver(want.VMDriver)
		s.warnOfVMs(stored, want.VMDriver.Origin, "they were started by the driver "+stored.VMDriver)
	}
	if stored.Monitor.Phase == core.Broken && want.Status.Or(core.Enabled) == core.Enabled {
		s.warn(s.origin, problemf(core.CodeHostUnmonitored, "the host cannot be monitored: %s", cmp.Or(stored.Monitor.Error, "the monitor gave no reason.")).
			fix("Check its name, its drivers and oneadmin's ssh access to it."))
	}
	s.finishHost(want, stored, into)
	s.checkReservation(stored, core.KeyReservedCPU, stored.CPU, want.ReservedCPU.Origin)
	s.checkReservation(stored, core.KeyReservedMemory, stored.Memory, want.ReservedMemory.Origin)
}

// checkReservation catches a reservation that was given in the server's units, hundredths and KB.
func (s *subject) checkReservation(host *core.Host, key core.Key, capacity core.Capacity, origin core.Origin) {
	if _, changed := s.planned().reserved[key]; changed && capacity.Total > 0 && s.planned().status != core.Offline && s.roomOn(host, key, capacity) <= 0 {
		s.warn(origin, problemf(core.CodeHostFull, "%s takes all of the host's %s, so no VM will fit.", key, core.Field{Key: key}.Unit().Show(core.Plain(core.Number(capacity.Total)))).
			fix("A plain number counts whole CPUs, or MB."))
	}
}

// finishHost closes a host before it is changed and opens it afterwards, so that the scheduler
// never uses one that is half done.
func (s *subject) finishHost(want core.HostIntent, stored *core.Host, into *core.Ref) {
	status := want.Status.Or(stored.Setting)
	if status != stored.Setting && status != core.Enabled {
		s.store(core.OpSetStatus, wordEdit(core.KeyStatus, stored.Setting, status))
	}
	var edits []core.Edit
	for _, edit := range []core.Edit{
		wordEdit(core.KeyIMDriver, stored.IMDriver, want.IMDriver.Or(stored.IMDriver)),
		wordEdit(core.KeyVMDriver, stored.VMDriver, want.VMDriver.Or(stored.VMDriver)),
	} {
		if !edit.Before.Equal(edit.After) {
			edits = append(edits, edit)
		}
	}
	s.store(core.OpUpdate, append(edits, s.settingsEdits(want.CapacitySettings, stored, reservedHostTags)...)...)
	if into != nil {
		s.store(core.OpMove, refEdit(core.KeyCluster, stored.Cluster.Name, *into))
	}
	if status != stored.Setting && status == core.Enabled {
		s.store(core.OpSetStatus, wordEdit(core.KeyStatus, stored.Setting, status))
	}
	if status == core.Enabled && (s.isNew() || stored.Setting != core.Enabled) {
		last := &s.steps[len(s.steps)-1]
		last.Await, last.Timeout = core.AwaitMonitored, monitorTimeout
	}
	s.warnUnlessAdmin()
	s.platform = append(s.platform, s.commit("", nil))
}

func (s *subject) warnOfVMs(host *core.Host, origin core.Origin, consequence string) {
	if len(host.VMs) > 0 {
		s.warn(origin, problemf(core.CodeHostInUse, "the host holds %s; %s.", core.Count(len(host.VMs), "VM"), consequence).
			fix("If that is not wanted, drain it."))
	}
}

// checkDriver only warns: the server takes any name, and its driver may be installed later.
func (s *subject) checkDriver(driver core.Wish[string]) {
	if _, known := s.site.Drivers[driver.Value]; !known {
		var names []string
		for name := range sorted(s.site.Drivers) {
			names = append(names, name)
		}
		s.warn(driver.Origin, problemf(core.CodeSideEffect, "the server has no VM driver %q, so no VM can run on this host.", driver.Value).
			fix("%s", core.DidYouMean(driver.Value, names, "It has "+core.List(names, "and")+".")))
	}
}
