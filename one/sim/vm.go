package sim

import (
	"cmp"
	"errors"
)

// vmState is a STATE or, for an active VM, an LCM_STATE, by the server's name for it.
type vmState string

const (
	pending    vmState = "PENDING"
	hold       vmState = "HOLD"
	stopped    vmState = "STOPPED"
	suspended  vmState = "SUSPENDED"
	done       vmState = "DONE"
	poweroff   vmState = "POWEROFF"
	undeployed vmState = "UNDEPLOYED"
	running    vmState = "RUNNING"
	unknown    vmState = "UNKNOWN"
)

var inactiveNumbers = map[vmState]int{
	pending:    1,
	hold:       2,
	stopped:    4,
	suspended:  5,
	done:       6,
	poweroff:   8,
	undeployed: 9,
}

var activeNumbers = map[vmState]int{
	"PROLOG":                         1,
	"BOOT":                           2,
	running:                          3,
	"MIGRATE":                        4,
	"SAVE_STOP":                      5,
	"SAVE_SUSPEND":                   6,
	"PROLOG_RESUME":                  9,
	"EPILOG_STOP":                    10,
	"EPILOG":                         11,
	"SHUTDOWN":                       12,
	unknown:                          16,
	"HOTPLUG":                        17,
	"SHUTDOWN_POWEROFF":              18,
	"BOOT_UNKNOWN":                   19,
	"BOOT_POWEROFF":                  20,
	"BOOT_SUSPENDED":                 21,
	"BOOT_STOPPED":                   22,
	"SHUTDOWN_UNDEPLOY":              29,
	"EPILOG_UNDEPLOY":                30,
	"PROLOG_UNDEPLOY":                31,
	"BOOT_UNDEPLOY":                  32,
	"BOOT_FAILURE":                   36,
	"PROLOG_FAILURE":                 39,
	"PROLOG_MIGRATE_POWEROFF":        43,
	"PROLOG_MIGRATE_SUSPEND":         45,
	"BOOT_UNDEPLOY_FAILURE":          47,
	"BOOT_STOPPED_FAILURE":           48,
	"DISK_RESIZE":                    62,
	"DISK_RESIZE_POWEROFF":           63,
	"DISK_RESIZE_UNDEPLOYED":         64,
	"HOTPLUG_RESIZE":                 66,
	"BACKUP":                         69,
	"BACKUP_POWEROFF":                70,
	"CLEANUP_RESUBMIT":               15,
	"HOTPLUG_SNAPSHOT":               24,
	"HOTPLUG_NIC":                    25,
	"HOTPLUG_NIC_POWEROFF":           65,
	"HOTPLUG_PROLOG_POWEROFF":        33,
	"HOTPLUG_EPILOG_POWEROFF":        34,
	"DISK_SNAPSHOT":                  57,
	"DISK_SNAPSHOT_POWEROFF":         51,
	"DISK_SNAPSHOT_SUSPENDED":        54,
	"DISK_SNAPSHOT_REVERT_POWEROFF":  52,
	"DISK_SNAPSHOT_DELETE":           59,
	"DISK_SNAPSHOT_DELETE_POWEROFF":  53,
	"DISK_SNAPSHOT_DELETE_SUSPENDED": 56,
}

const activeState = 3

// numbers gives STATE and LCM_STATE.
func (s vmState) numbers() (int, int) {
	if lcm, active := activeNumbers[s]; active {
		return activeState, lcm
	}
	return inactiveNumbers[s], 0
}

type historyRecord struct {
	host      identity
	cluster   int
	datastore int
	driver    string
	// action is what ended the stay, as oned numbers it.
	action int
	// user is who asked for that. Only a poweroff records it here.
	user int
	// began is 0 while a migration to the host is still queued.
	began int64
}

type vm struct {
	identity
	ownership
	state        vmState
	template     template
	userTemplate template
	history      []historyRecord
	lock         *lock
	created      int64
	leases       []lease

	diskSnapshots map[int]*diskSnapshots
	schedules     map[int]vector
	backups       set
	backupConfig  vector
	// hasStaleLCM says that a VM which is off shows the LCM_STATE of one that runs.
	hasStaleLCM bool
	// parkedAs is the state from which a pending VM was resumed, if it was.
	parkedAs       vmState
	chargedRunning bool
	// moves counts changes of state, so that work begun before one can tell that it is stale.
	moves int
	// boots counts the guest's boots. While it is booting, it misses a request to shut down.
	boots     int
	isBooting bool
}

func (v *vm) cpu() float64    { return v.template.number("CPU") }
func (v *vm) memory() float64 { return v.template.number("MEMORY") }

func (s *Server) hostOf(v *vm) *host {
	if len(v.history) == 0 {
		return nil
	}
	return s.hosts.items[v.history[len(v.history)-1].host.id]
}

// clusterOf gives -1 for a VM that has never been deployed.
func (s *Server) clusterOf(v *vm) int {
	if h := s.hostOf(v); h != nil {
		return h.cluster
	}
	return -1
}

// findVM checks the caller's right and then the lock, which binds admins too.
func (s *Server) findVM(c *call, id int, needs right) (*vm, error) {
	v, err := s.vms.get(id)
	if err != nil {
		return nil, err
	}
	locked := v.lock.refuses(needs)
	switch {
	case locked && c.caller.isAdmin():
		return nil, refuse(codeAuthorization, "User [%d] : VM is locked. [%d].", c.caller.id, id)
	case locked || !s.allows(c.caller, v.ownership, needs):
		return nil, c.forbid(needs.String(), "VM", id)
	}
	return v, nil
}

func onVM(needs right, write edit[*vm]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (*vm, error) { return s.findVM(c, c.int(0), needs) }, write)
}

// vmLock takes a level. As unlock it is called without one.
func (s *Server) vmLock(c *call) (any, error) {
	v, err := s.vms.get(c.int(0))
	switch {
	case err != nil:
		return nil, err
	case !s.allows(c.caller, v.ownership, manage):
		return nil, c.forbid("MANAGE", "VM", v.id)
	}
	v.lock, err = relocked(c, v.lock)
	return v.id, err
}

func (s *Server) vmRename(c *call, v *vm) error {
	if err := checkName(c.text(1)); err != nil {
		return asActionRefusal(err)
	}
	v.name = c.text(1)
	return nil
}

func (s *Server) vmChmod(c *call, v *vm) error {
	v.chmod(c)
	return nil
}

// chowned applies the parameters of a chown call, in which -1 keeps.
func (s *Server) chowned(c *call, next ownership) (ownership, error) {
	var noUser, noGroup error
	if c.int(1) != -1 {
		next.uid = c.int(1)
		_, noUser = s.findUser(c, next.uid, manage)
	}
	if c.int(2) != -1 {
		next.gid = c.int(2)
		_, noGroup = s.findGroup(c, next.gid, use)
	}
	return next, cmp.Or(noUser, noGroup)
}

func (s *Server) vmChown(c *call, v *vm) error {
	next, err := s.chowned(c, v.ownership)
	if err != nil {
		return err
	}
	return s.handOver(c, &v.ownership, next, s.clusterOf(v), s.charges(v))
}

func (s *Server) vmUpdate(c *call, v *vm) error {
	updated, err := s.updated(v.userTemplate, c)
	if err != nil {
		return err
	}
	if name := s.restrictedIn(c, updated, v.userTemplate); name != "" {
		return errors.New("Cannot update template. User Template includes a restricted attribute " + name)
	}
	s.recode(updated, s.encrypt)
	v.userTemplate = updated
	return nil
}
