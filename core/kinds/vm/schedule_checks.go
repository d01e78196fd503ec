package vm

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

const backupAction = "backup"

// argsOf gives the args of a block as the server has them: a backup's datastore by its id. It is false while the
// datastores are unread, and if the datastore is missing.
func (ed scheduleEditor) argsOf(part kind.PartWishes) (string, bool) {
	args := part.Text(keyArgs)
	name, reset, hasReset := strings.Cut(args, ",")
	named := kind.NameOrIDIn(strings.TrimSpace(name))
	named.Origin = part.Origin
	if _, err := strconv.Atoi(name); err == nil || name == "" || part.Text(keyAction) != backupAction {
		return args, true
	}

	ref, isFound := ed.Resolve(model.KindDatastore, named)
	if isFound && ref.StandIn().ID < 0 {
		ed.Block(part.Origin, msgBackupToNewDatastore.With(ref.Name))
		return "", false
	}
	if hasReset {
		return ref.ID.String() + "," + strings.TrimSpace(reset), isFound
	}
	return ref.ID.String(), isFound
}

// checkCanBeDone blocks a new action that would fail whenever it is due, and so hold up the VM's other actions.
func (ed scheduleEditor) checkCanBeDone(schedule model.Schedule, origin core.Origin) {
	first, rest, _ := strings.Cut(schedule.Args, ",")
	id := core.ID(whole(first))
	snapshot := model.VMSnapshot{Named: core.Named{Name: "scheduled"}, Disk: core.NoID}
	if strings.HasPrefix(schedule.Action, "disk-") {
		snapshot.Disk = id
	}

	var problem *core.FindingText
	switch {
	case schedule.Action == backupAction:
		if ref, isFound := ed.Resolve(model.KindDatastore, core.NameOrID{ID: id, Origin: origin}); isFound {
			ed.canBackUpTo(ref, rest == "1", origin)
		}
	case snapshot.Disk != core.NoID && ed.after.Disk(id) == nil:
		problem = msgNoSuchDisk.With(id, describeDevices(ed.after.Devices(model.SectionDisk)))
	case snapshot.Disk != core.NoID && ed.vm.Disk(id) == nil:
		// The disk comes with this plan, so its storage is not known yet.
	case strings.HasSuffix(schedule.Action, "snapshot-create"):
		problem = snapshotEditor(ed).cannotTake(snapshot)
	case ed.isContainer() && (schedule.Action == "suspend" || schedule.Action == "stop"):
		problem = msgContainerCannot.With(schedule.Action).Fix(msgSchedulePoweroff.With())
	}
	if problem != nil {
		ed.Block(origin, problem)
	}

	const shortestMonth = 28
	if schedule.Repeat == model.RepeatMonthly && slices.Max(schedule.Days) > shortestMonth {
		ed.Warn(origin, msgDayPastMonth.With(slices.Max(schedule.Days)))
	}
}

var (
	msgBackupToNewDatastore = core.DefineFinding(core.CodeInvalidValue, "vm.backup-to-new-datastore",
		"a scheduled backup needs the id of the datastore %s, which is not made yet.",
		"Make the datastore first, in a plan of its own.")
	msgSchedulePoweroff = core.DefineMessage("vm.schedule-poweroff", "Schedule a poweroff in its place.")
	msgDayPastMonth     = core.DefineFinding(core.CodeSideEffect, "vm.day-past-month",
		"after a month that has no day %d, the server does the action on one of the first days of the next month.",
		"For the same day in every month, choose one from 1 to 28.")
)
