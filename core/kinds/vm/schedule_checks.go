package vm

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

const backupAction = "backup"

// scheduleArgsOf gives the args of a block as the server has them: a backup's datastore by its id, or by its name if
// the plan creates it. It is false while the datastores are unread, and if the datastore is missing.
func scheduleArgsOf(t *target, part kind.PartWishes) (string, bool) {
	args := part.Text(keyArgs)
	name, reset, hasReset := strings.Cut(args, ",")
	named := kind.NameOrIDIn(strings.TrimSpace(name))
	named.Origin = part.Origin
	if _, err := strconv.Atoi(name); err == nil || name == "" || part.Text(keyAction) != backupAction {
		return args, true
	}

	ref, isFound := t.Resolve(model.KindDatastore, named)
	args = ref.ID.String()
	if ref.CreatedBy != 0 {
		args = ref.Name
	}
	if hasReset {
		args += "," + strings.TrimSpace(reset)
	}
	return args, isFound
}

// newDatastoreOf gives the datastore of a backup, if the plan creates that.
func newDatastoreOf(t *target, schedule model.Schedule) *core.Ref {
	name, _, _ := strings.Cut(schedule.Args, ",")
	if ref, isMade := t.Made(model.KindDatastore, name); isMade && schedule.Action == backupAction {
		return &ref
	}
	return nil
}

// scheduleOf gives the action that an edit adds or removes, with a stand-in for the id of a new datastore.
func scheduleOf(edit plan.Edit) (model.Schedule, bool) {
	if edit.Names != nil && edit.Names.CreatedBy != 0 {
		return model.ScheduleOf(edit.KeyWithID(0))
	}
	return model.ScheduleOf(edit.Field.Key)
}

// checkCanBeDone blocks a new action that would fail whenever it is due, and so hold up the VM's other actions.
func checkCanBeDone(d draft, schedule model.Schedule, origin core.Origin) {
	first, rest, _ := strings.Cut(schedule.Args, ",")
	id := core.ID(whole(first))
	snapshot := model.VMSnapshot{Named: core.Named{Name: "scheduled"}, Disk: core.NoID}
	if strings.HasPrefix(schedule.Action, "disk-") {
		snapshot.Disk = id
	}

	var problem *core.FindingText
	switch made := newDatastoreOf(d.target, schedule); {
	case made != nil:
		d.canBackUpTo(*made, rest == "1", origin)
	case schedule.Action == backupAction:
		if ref, isFound := d.Resolve(model.KindDatastore, core.NameOrID{ID: id, Origin: origin}); isFound {
			d.canBackUpTo(ref, rest == "1", origin)
		}
	case snapshot.Disk != core.NoID && d.after.Disk(id) == nil:
		problem = msgNoSuchDisk.With(id, describeDevices(d.after.Devices(model.SectionDisk)))
	case snapshot.Disk != core.NoID && d.vm.Disk(id) == nil:
		// The disk comes with this plan, so its storage is not known yet.
	case strings.HasSuffix(schedule.Action, "snapshot-create"):
		problem = cannotTake(d.target, snapshot)
	case d.isContainer() && (schedule.Action == "suspend" || schedule.Action == "stop"):
		problem = msgContainerCannot.With(schedule.Action).Fix(msgSchedulePoweroff.With())
	}
	if problem != nil {
		d.Block(origin, problem)
	}

	const shortestMonth = 28
	if schedule.Repeat == model.RepeatMonthly && slices.Max(schedule.Days) > shortestMonth {
		d.Warn(origin, msgDayPastMonth.With(slices.Max(schedule.Days)))
	}
}

var (
	msgSchedulePoweroff = core.DefineMessage("vm.schedule-poweroff", "Schedule a poweroff in its place.")
	msgDayPastMonth     = core.DefineFinding(core.CodeSideEffect, "vm.day-past-month",
		"after a month that has no day %d, the server does the action on one of the first days of the next month.",
		"For the same day in every month, choose one from 1 to 28.")
)

// schedulesInterruption reports whether a change adds a scheduled action that takes the guest out of service.
func schedulesInterruption(change plan.Change) bool {
	interrupting := strings.Fields(
		"terminate undeploy stop suspend poweroff reboot snapshot-revert disk-snapshot-revert")
	return slices.ContainsFunc(change.Steps, func(step plan.Step) bool {
		return slices.ContainsFunc(step.Sets, func(edit plan.Edit) bool {
			if edit.Field.Section != model.SectionScheduled || edit.After.IsAbsent() {
				return false
			}
			action, _, _ := strings.Cut(string(edit.Field.Key), " ")
			return slices.Contains(interrupting, strings.TrimSuffix(action, "-hard"))
		})
	})
}

// schedulesOfTemplate gives the actions that the server schedules for a new VM, because its template has them.
func schedulesOfTemplate(described *model.VM) (all []model.Schedule) {
	for place, attrs := range described.Vectors["SCHED_ACTION"] {
		all = append(all, model.Schedule{
			ID: core.ID(place), Action: attrs["ACTION"], Repeat: model.RepeatOther, Rule: "as its template says",
		})
	}
	return all
}

// warnOfTemplatesSchedules tells of those actions, which no step shows.
func warnOfTemplatesSchedules(t *target) {
	for _, schedule := range schedulesOfTemplate(t.vm) {
		t.Warn(t.Origin, msgTemplateSchedules.With(schedule.Action))
	}
}

var msgTemplateSchedules = core.DefineFinding(core.CodeSideEffect, "vm.template-schedules",
	"its template schedules the action %.40q for it.", "")
