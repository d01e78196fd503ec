// Package host holds the tables and the rules of hosts and clusters, and of a host's drain.
package host

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const (
	keyType  core.Key = "type"
	keyDrain core.Key = "drain"

	monitorTimeout = value.Duration(2 * time.Minute)
)

var status = kind.Field{
	Name:  string(model.KeyStatus),
	Type:  kind.OneOf(model.Enabled, model.Disabled, model.Offline),
	Write: kind.Ops(plan.OpSetStatus),
	Doc:   "The scheduler uses only an enabled host. An offline one is not monitored either.",
}

// Host is the table of hosts.
var Host = &kind.Def{
	Kind: model.KindHost,
	Doc:  "A hypervisor. With its drivers, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.Contents, kind.RenamedFrom, kind.NewName,
		{Name: string(keyType), Type: kind.Driver, Identifies: true, Doc: "Stands for both drivers."},
		{
			Name:  string(model.KeyIMDriver),
			Key:   core.ServerKey{Name: "IM_MAD"},
			Type:  kind.Driver,
			Write: kind.Ops(plan.OpCreate, plan.OpUpdate),
			Doc:   "The driver that monitors it.",
		},
		{
			Name:  string(model.KeyVMDriver),
			Key:   core.ServerKey{Name: "VM_MAD"},
			Type:  kind.Driver,
			Write: kind.Ops(plan.OpCreate, plan.OpUpdate),
			Doc:   "The driver that runs its VMs.",
		},
		reservedCPU, reservedMemory, hostTags(),
		{
			Name:     string(model.KeyCluster),
			Type:     kind.NameOf(model.KindCluster),
			Write:    kind.Ops(plan.OpCreate, model.OpMove),
			Required: true,
			Doc:      "The cluster that it is in.",
		},
		status,
		{
			Name: string(keyDrain),
			Type: kind.OneOf(model.DrainRunning, model.DrainAll, model.DrainNone),
			Doc:  "Disables it, and moves its running VMs away, or all of them.",
		},
		{
			Name:    string(core.KeyMaintain),
			Type:    kind.Boolean,
			Command: true,
			Doc:     "Drains it, waits for you, enables it and brings its VMs back.",
		},
	},
	Commands: []kind.Command{{
		Name: "maintain",
		Key:  core.KeyMaintain,
		Doc:  "For each host in turn: drain it, wait for onetui continue, enable it and bring its VMs back",
	}},
	Deletion: &kind.Deletion{
		Loses: kind.Always("tags, reservations, access rules and its place in VDCs; the machine is not touched"),
		Holds: core.DefineText("host.empty-the-host",
			`Move, undeploy or delete its VMs in this plan. drain = true moves those that run, and drain = "all" `+
				"the others too."),
		Before:     drainForGood,
		OnlyAdmins: true,
	},
	List:  hostList,
	Watch: kind.Watch{Problems: problems},
	Rules: kind.Rules{
		Read:   spellOutDrivers,
		Create: createHost,
		Update: updateHost,
		Check:  (*kind.Subject).WarnUnlessAdmin,
		Finish: checkRenames,
	},
}

func hostTags() kind.Field {
	reserved := map[core.Key]core.Message{"IM_MAD": msgUseIMDriver.With(), "VM_MAD": msgUseVMDriver.With()}
	for key := range strings.FieldsSeq(
		`ERROR HYPERVISOR HOSTNAME ARCH MODELNAME CPUSPEED CGROUPS_VERSION VERSION KVM_MACHINES
		KVM_CPU_MODEL KVM_CPU_MODELS KVM_CPU_FEATURES MEMORY_ENCRYPTION AUTONFS_MOUNT WILDS TOTAL_WILDS VM ZOMBIES
		TOTAL_ZOMBIES TOTALCPU TOTALMEMORY PCI CORE HUGEPAGE MEMORY_NODE DS VM_POLL`) {
		reserved[core.Key(key)] = msgMonitoringTag.With()
	}
	maps.Copy(reserved, reservationTags)
	tags := kind.Tags(reserved)
	tags.Type = kind.Texts{
		Reserved:  reserved,
		Generated: func(key core.Key) bool { return strings.HasPrefix(string(key), "KVM_") },
	}
	return tags
}

// spellOutDrivers gives a block's type as the drivers that the block does not name.
func spellOutDrivers(block *plan.Block) *kind.SpecError {
	at := slices.IndexFunc(block.Settings, func(s plan.Setting) bool { return s.Field.Is(keyType) })
	if at < 0 {
		return nil
	}
	both := block.Settings[at]
	block.Settings = slices.Concat(block.Settings[:at], block.Settings[at+1:])
	for _, key := range []core.Key{model.KeyIMDriver, model.KeyVMDriver} {
		if !block.Get(key).Given {
			both.Field.Key = key
			block.Settings = append(block.Settings, both)
		}
	}
	return nil
}

var hostName = regexp.MustCompile(`^[[:alnum:]][-.\w]{0,61}[[:alnum:]]$`)

func createHost(s *kind.Subject) core.Object {
	monitor := kind.AsWord[string](s.Want.Get(model.KeyIMDriver))
	driver := kind.AsWord[string](s.Want.Get(model.KeyVMDriver))
	if !monitor.Given || !driver.Given {
		s.Block(s.Origin, s.Missing(model.KindHost, s.Ref.Name, msgHowToCreateHost.With()))
		return nil
	}
	if !hostName.MatchString(s.Ref.Name) {
		s.Block(s.Origin, msgBadHostName.With())
	}
	// Without a name, this is cluster 0.
	cluster, ok := s.ResolveName(model.KindCluster, kind.AsWord[string](s.Want.Get(model.KeyCluster)))
	if !ok {
		return nil
	}
	s.Create(
		kind.WordEdit(model.KeyIMDriver, "", monitor.Value),
		kind.WordEdit(model.KeyVMDriver, "", driver.Value),
		kind.RefEdit(model.KeyCluster, "", cluster),
	)
	checkDriver(s, driver)
	if scope := drainScope(s); scope.Value != model.DrainNone {
		wishDisabled(s, scope.Origin)
	}
	return &model.Host{
		Cluster:  cluster.StandIn(),
		Setting:  model.Enabled,
		IMDriver: monitor.Value,
		VMDriver: driver.Value,
	}
}

// updateHost closes a host before it is changed and opens it afterwards, so that the scheduler
// never uses one that is half done.
func updateHost(s *kind.Subject) {
	host := s.Object.(*model.Host)
	var move []plan.Edit
	if !s.IsNew() {
		move = planMove(s, host, beginDrain(s, host))
		warnOfChanges(s, host)
	}
	opens := wantedStatus(s).Or(host.Setting) == model.Enabled
	if !opens {
		s.Store(plan.OpSetStatus, s.Diff(status.Name)...)
	}
	s.Store(plan.OpUpdate, s.Diff(
		string(model.KeyIMDriver), string(model.KeyVMDriver), reservedCPU.Name, reservedMemory.Name,
		string(core.SectionTags),
	)...)
	s.WriteSections()
	s.Store(model.OpMove, move...)
	if opens {
		s.Store(plan.OpSetStatus, s.Diff(status.Name)...)
	}
	if opens && (s.IsNew() || host.Setting != model.Enabled) {
		last := &s.Steps[len(s.Steps)-1]
		last.Await = plan.AwaitMonitored
		last.Timeout = monitorTimeout
	}
	checkReservations(s, host)
	checkHostsNewName(s)
}

func wantedStatus(s *kind.Subject) core.Wish[model.HostStatus] {
	return kind.AsWord[model.HostStatus](s.Want.Get(model.KeyStatus))
}

// planMove gives the edit that puts the host into another cluster. With a drain, that is left to the drain's end.
func planMove(s *kind.Subject, host *model.Host, drain *capacity.Drain) []plan.Edit {
	edits := s.Diff(string(model.KeyCluster))
	if len(edits) == 0 {
		return nil
	}
	into := edits[0].Names
	moves := clusterMovesOf(s.Planning)
	*moves = append(*moves, clusterMove{s, host, *into, drain != nil})
	if drain != nil {
		drain.Into = into
		return nil
	}
	warnOfVMs(s, host, s.Want.Get(model.KeyCluster).Origin, msgMoveWithHost.With(into.Name))
	return edits
}

func warnOfChanges(s *kind.Subject, host *model.Host) {
	wanted := wantedStatus(s)
	if wanted.Value == model.Offline && host.Setting != model.Offline {
		warnOfVMs(s, host, wanted.Origin, msgOfflineNotMonitored.With())
	}
	if driver := kind.AsWord[string](s.Want.Get(model.KeyVMDriver)); driver.Or(host.VMDriver) != host.VMDriver {
		checkDriver(s, driver)
		warnOfVMs(s, host, driver.Origin, msgStartedByDriver.With(host.VMDriver))
	}
	if host.Monitor.Phase == core.Broken && wanted.Or(model.Enabled) == model.Enabled {
		s.Warn(s.Origin, msgNotMonitored.With(host.Monitor.Complaint()))
	}
}

func warnOfVMs(s *kind.Subject, host *model.Host, origin core.Origin, consequence core.Message) {
	if len(host.VMs) > 0 {
		s.Warn(origin, msgHoldsVMs.With(core.Count(len(host.VMs), "VM"), consequence))
	}
}

// checkDriver only warns: the server takes any name, and its driver may be installed later.
func checkDriver(s *kind.Subject, driver core.Wish[string]) {
	if _, known := s.Site.Drivers[driver.Value]; !known {
		s.Warn(driver.Origin, msgUnknownDriver.With(driver.Value).
			Fix(core.OneOfThese(driver.Value, slices.Sorted(maps.Keys(s.Site.Drivers)))))
	}
}

var (
	msgUseIMDriver   = core.DefineMessage("host.use-im-driver", "Use im_driver.")
	msgUseVMDriver   = core.DefineMessage("host.use-vm-driver", "Use vm_driver.")
	msgMonitoringTag = core.DefineMessage("host.monitoring-tag",
		"Choose another key: monitoring overwrites this one.")
	msgHowToCreateHost = core.DefineMessage("host.how-to-create-host",
		`To create it, give its drivers, as in type = "kvm".`)
	msgBadHostName = core.DefineFinding(core.CodeInvalidValue, "host.bad-host-name",
		"the server does not allow this name for a host.",
		"Use 2 to 63 letters, digits, dots, hyphens and underscores, with a letter or digit at each end.")
	msgMoveWithHost        = core.DefineMessage("host.move-with-host", "they move with it to cluster %s")
	msgOfflineNotMonitored = core.DefineMessage("host.offline-not-monitored",
		"they keep running, but an offline host is not monitored")
	msgStartedByDriver = core.DefineMessage("host.started-by-driver",
		"they were started by the driver %s")
	msgNotMonitored = core.DefineFinding(core.CodeHostUnmonitored, "host.not-monitored",
		"the host cannot be monitored: %s",
		"Check its name, its drivers and oneadmin's ssh access to it.")
	msgHoldsVMs = core.DefineFinding(core.CodeHostInUse, "host.holds-vms",
		"the host holds %s; %s.",
		"If that is not wanted, drain it.")
	msgUnknownDriver = core.DefineFinding(core.CodeSideEffect, "host.unknown-driver",
		"the server has no VM driver %q, so no VM can run on this host.",
		"")
)
