package vm

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/value"
)

// pendingTooLong is how long a VM may wait for a host.
const pendingTooLong = 10 * time.Minute

// quickWork are the states that copy no data. In any other, a recovery could meet a driver that is still at work.
var quickWork = regexp.MustCompile(`^(BOOT|SHUTDOWN|HOTPLUG_NIC)(_(POWEROFF|UNDEPLOY|UNKNOWN))?$`)

func problems(l kind.Listed) (all []core.Problem) {
	vm := vmOf(l)
	add := func(code core.ProblemCode, text, advice string, remedy ...string) {
		all = append(all, l.Problem(code, text, advice, remedy...)...)
	}
	// These states begin with a new history record, so its time is theirs.
	isTimed := strings.HasPrefix(vm.ServerState, "PROLOG") || strings.HasPrefix(vm.ServerState, "BOOT")
	isStuck := l.BusyFor > core.StuckAfter || isTimed && l.Cloud.Now.Sub(vm.Placement.Began) > core.StuckAfter
	isOld := l.BusyFor > pendingTooLong || vm.Placement.Starts == 0 && l.Cloud.Now.Sub(vm.Created) > pendingTooLong
	switch {
	case vm.State == model.Failed, vm.State == model.Unknown:
		advice, remedy := safestRecovery(vm)
		add(core.ProblemFailed, fmt.Sprintf("it is in %s: %s", vm.ServerState, vm.Status().Complaint()), advice, remedy)
	case vm.State == model.Transient && isStuck:
		text := fmt.Sprintf("it has been in %s for more than %s.", vm.ServerState, value.Duration(core.StuckAfter))
		if quickWork.MatchString(vm.ServerState) {
			advice, remedy := safestRecovery(vm)
			add(core.ProblemStuck, text, advice, remedy)
		} else {
			add(core.ProblemStuck, text, "This work can take hours, and its host may still be at it. "+
				"Look at the host and at the VM's log, and change nothing while the work goes on.")
		}
	case vm.State == model.Pending && (isOld || vm.Refusal.Reason != "" && !vm.Refusal.Vague):
		add(core.ProblemPending, "it waits for a host: "+cmp.Or(vm.Refusal.Reason, "the scheduler gives no reason."),
			"Make room, or change its size or requirements. On hold, it does not boot at a surprising time.",
			"desired_state=hold")
	}
	for _, schedule := range vm.Schedules {
		if schedule.Failure != "" && !schedule.IsDone {
			add(core.ProblemSchedule,
				fmt.Sprintf("the scheduled action %s fails: %s", schedule.Key(), schedule.Failure),
				"It holds up the VM's other scheduled actions. Remove the cause, or the action.",
				fmt.Sprintf("schedule[%s].delete=true", schedule.ID))
		}
	}
	return all
}

// safestRecovery never offers a way that loses data.
func safestRecovery(vm *model.VM) (advice, remedy string) {
	first := offersFor(vm)[0]
	if first.way.op() != model.OpRecover {
		return "Remove the cause, and choose a way to recover it.", "recover=" + string(listWays)
	}
	advice = fmt.Sprintf("Remove the cause, and recover it: %s %s.", first.way, first.means)
	return advice, "recover=" + string(first.way)
}

// audit adds up what the VMs of each user and group count for.
type audit struct {
	site *core.Site

	mu   sync.Mutex
	sums map[core.Read]capacity.Size
	// moving are the owners with a VM between states, whose usage may be in the middle of a change.
	moving map[core.Read]bool
}

// QuotaAudit compares the usage that quotas count with the VMs that there are.
var QuotaAudit = kind.Audit{Of: model.KindVM, Begin: newAudit}

// newAudit gives nil unless the caller sees all VMs.
func newAudit(site *core.Site) kind.Auditor {
	if !site.Caller.IsAdmin() {
		return nil
	}
	return &audit{site: site, sums: map[core.Read]capacity.Size{}, moving: map[core.Read]bool{}}
}

func (a *audit) Reads() []core.Kind { return []core.Kind{model.KindUserQuotas, model.KindGroupQuotas} }

func (a *audit) Count(l kind.Listed) {
	vm := vmOf(l)
	footprint := capacity.Footprint(a.site, vm)
	a.mu.Lock()
	defer a.mu.Unlock()
	for of, holder := range capacity.HoldersOf(vm) {
		owner := core.Read{Kind: of, ID: holder.ID}
		if a.sums[owner] == nil {
			a.sums[owner] = capacity.Size{}
		}
		for key, amount := range footprint {
			a.sums[owner][key] += amount
		}
		if vm.State == model.Transient || vm.State == model.Failed {
			a.moving[owner] = true
		}
	}
}

var auditedLimits = []core.Key{
	model.KeyVMs, model.KeyCPU, model.KeyMemory, model.KeyRunningVMs, model.KeyRunningCPU, model.KeyRunningMemory,
}

func (a *audit) Problems(cloud *core.Snapshot) (all []core.Problem) {
	// The server adds CPUs up with two decimals, in 32 bits.
	const rounding = 0.05
	for _, of := range a.Reads() {
		for _, quotas := range model.QuotasOf(of).All(cloud) {
			owner := core.Read{Kind: of, ID: quotas.ID}
			var wrong []string
			for _, key := range auditedLimits {
				counted := quotas.Used(core.Field{Section: model.FamilyVM, Key: key})
				actual := a.sums[owner][key]
				if unit := model.LimitUnit(key); math.Abs(counted-actual) > rounding+actual/1e4 {
					wrong = append(wrong, fmt.Sprintf("%s as %s, and it is %s", key, unit.ShowNumber(counted),
						unit.ShowNumber(math.Round(actual*100)/100)))
				}
			}
			if wrong != nil && quotas.ID != core.AdminID && !a.moving[owner] {
				all = append(all, core.Problem{
					Object: cloud.Site.RefTo(of, quotas.Named),
					Code:   core.ProblemMiscounted,
					Text:   "the server counts " + strings.Join(wrong, "; ") + ".",
					Advice: "No call corrects that. Stop oned, and run onedb fsck.",
				})
			}
		}
	}
	return all
}
