package vm

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// way is one way to recover a VM, in the word of the command.
type way string

// The ways. listWays asks only to be told of those that suit the VM.
const (
	listWays   way = "list"
	byRetry    way = "retry"
	bySuccess  way = "success"
	byFailure  way = "failure"
	byRecreate way = "recreate"
	byDelete   way = "delete"
)

// offer is a way that suits a VM's state, with what it does and loses there.
type offer struct {
	way   way
	means core.Message
}

func (w way) op() plan.Op {
	switch w {
	case byRecreate:
		return model.OpRecreate
	case byDelete:
		return model.OpForceDelete
	default:
		return model.OpRecover
	}
}

var (
	// repeatable are the states whose work the server can begin again.
	repeatable = regexp.MustCompile(`^(PROLOG|EPILOG|BOOT|SAVE_|MIGRATE$)`)
	// fallingBack are those from which a failure leads to a healthy state.
	fallingBack = regexp.MustCompile(
		`^(BOOT_POWEROFF$|BOOT_SUSPENDED$|MIGRATE$|SHUTDOWN|SAVE_|HOTPLUG|DISK_|BACKUP|RESTORE)`)
)

// offersFor gives the ways that are of use in the VM's state, the safest first. The server accepts the others too,
// and then does nothing, or shows a guest as running that has never booted.
func offersFor(vm *model.VM) (offers []offer) {
	state := vm.ServerState
	switch {
	case vm.State == model.Unknown:
		offers = append(offers, offer{bySuccess, msgSaysItRuns.With()})
	case state == "EPILOG" || state == "EPILOG_FAILURE":
		offers = append(offers, offer{byRetry, msgFinishesDeletion.With()})
	case repeatable.MatchString(state):
		offers = append(offers, offer{byRetry, msgRetries.With()})
	case strings.HasPrefix(state, "SHUTDOWN_"):
		offers = append(offers, offer{byRetry, msgRetryCutsPower.With()})
	}
	if vm.State == model.Transient && fallingBack.MatchString(state) {
		offers = slices.Insert(offers, 0, offer{byFailure, msgSaysItFailed.With()})
	}
	if vm.State == model.Transient && state != "SHUTDOWN" && state != "EPILOG" {
		offers = append(offers, offer{bySuccess, msgSaysItSucceeded.With()})
	}
	return append(offers, offer{byRecreate, msgRecreates.With()}, offer{byDelete, msgDeletesByForce.With()})
}

func needsRecovery(vm *model.VM) bool {
	return vm.State == model.Failed || vm.State == model.Unknown || vm.State == model.Transient
}

func planRecovery(t *target, wish core.Wish[way]) {
	if !needsRecovery(t.vm) {
		t.Note(msgNothingToRecover.With(t.vm.State))
		return
	}
	offers := offersFor(t.vm)
	at := slices.IndexFunc(offers, func(o offer) bool { return o.way == wish.Value })
	if at < 0 {
		blockWithWays(t, wish, offers)
		return
	}
	if t.vm.State == model.Transient {
		t.Warn(wish.Origin, msgMayBeAtWork.With(t.vm.ServerState))
	}
	edit := kind.WordEdit(model.KeyRecover, t.vm.ServerState, string(wish.Value))
	edit.Remark = msgWayFrom.With(t.vm.ServerState, offers[at].means)
	step := plan.Step{
		Op:      wish.Value.op(),
		Sets:    []plan.Edit{edit},
		When:    plan.OnSuccess,
		Await:   plan.AwaitChanged,
		Timeout: value.Duration(t.timeout()),
	}
	switch wish.Value {
	case byRecreate:
		t.warnOfLostSnapshots(t.vm.Snapshots, msgByRecreating.With())
	case byDelete:
		t.Warn(wish.Origin, msgForced.With(offers[at].means))
		step.Sets = []plan.Edit{kind.WordEdit(core.KeyState, t.vm.State, model.Done)}
		step.Await = plan.AwaitSettled
		step.Expects = append(t.lostWithVM(), plan.Condition{Field: edit.Field, Value: edit.Before})
	default:
	}
	t.Steps = append(t.Steps, step)
}

func blockWithWays(t *target, wish core.Wish[way], offers []offer) {
	problem := msgChooseAWay.With(t.vm.ServerState)
	if wish.Value != listWays {
		problem = msgWayDoesNotSuit.With(wish.Value, t.vm.ServerState)
	}
	if t.vm.Error != "" {
		problem.Message = core.Sentences(problem.Message, msgLastError.With(t.Masker.Scrub(t.vm.Error)))
	}
	t.Block(wish.Origin, problem.Fix(msgPassHow.With()))
	for _, offered := range offers {
		t.Note(msgWay.With(offered.way, offered.means))
	}
}

var (
	msgSaysItRuns = core.DefineMessage("vm.says-it-runs",
		"shows the VM as running, and checks nothing; use it only if the guest does run")
	msgFinishesDeletion = core.DefineMessage("vm.finishes-deletion",
		"tries again to finish the deletion that has begun")
	msgRetries        = core.DefineMessage("vm.retries", "tries the same work again, and loses nothing")
	msgRetryCutsPower = core.DefineMessage("vm.retry-cuts-power",
		"cuts the guest's power; what it has not written to disk is lost")
	msgSaysItFailed = core.DefineMessage("vm.says-it-failed",
		"shows the VM as it was before, and does not stop the host's work; use it only if that has ended")
	msgSaysItSucceeded = core.DefineMessage("vm.says-it-succeeded",
		"takes the work as done, and checks nothing; use it only if the host shows that it is")
	msgRecreates = core.DefineMessage("vm.recreates", "boots the VM from new disks, at the same addresses; "+
		"all on its disks that are not persistent is lost, and so are its snapshots")
	msgDeletesByForce = core.DefineMessage("vm.deletes-by-force",
		"deletes the VM; persistent disks are not written back, and their images go into the state ERROR")
	msgNothingToRecover = core.DefineFinding(core.CodeNoMatch, "vm.nothing-to-recover",
		"it is %s, so there is nothing to recover.", "")
	msgMayBeAtWork = core.DefineFinding(core.CodeSideEffect, "vm.may-be-at-work",
		"the VM is in %s, and its host may still be at that.", "Go on only if it is stuck, as after a restart of oned.")
	msgWayFrom        = core.DefineMessage("vm.way-from", "from %s: it %s")
	msgByRecreating   = core.DefineMessage("vm.by-recreating", "recreating it")
	msgForced         = core.DefineFinding(core.CodeLosesData, "vm.forced", "this %s.", "")
	msgChooseAWay     = core.DefineFinding(core.CodeVMFailed, "vm.choose-a-way", "the VM is in %s.", "")
	msgWayDoesNotSuit = core.DefineFinding(core.CodeNoRoute, "vm.way-does-not-suit",
		"%s is of no use, or is not safe, while the VM is in %s.", "")
	msgPassHow = core.DefineMessage("vm.pass-how",
		"Remove the cause, and choose one of these ways. On the command line, give it as --how.")
	msgWay = core.DefineFinding(core.CodeVMFailed, "vm.way", "%s %s.", "")
)
