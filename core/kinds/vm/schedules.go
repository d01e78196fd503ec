package vm

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"

	_ "time/tzdata" // so that a time zone means the same on every machine
)

// planSchedules adds the steps that add and remove the server's own scheduled actions.
func planSchedules(d draft) {
	parts := d.Want.Parts(sectionSchedule)
	isComplete := d.IsComplete(sectionSchedule)
	if isComplete && d.isNew && d.vm.Vector("SCHED_ACTION") != nil {
		d.Block(d.Origin, msgTemplateHasMore.With(sectionSchedule, d.template))
	}
	if len(parts) == 0 && !isComplete || !d.hasSchedules() {
		return
	}
	var blocks []ScheduleBlock
	for _, part := range parts {
		if block, ok := scheduleIn(d.target, part); ok {
			blocks = append(blocks, block)
		}
	}
	missing, going := CompareSchedules(d.Subject, blocks, d.vm.Schedules)
	for _, block := range missing {
		checkCanBeDone(d, block.Wanted, block.Origin)
		addSchedule(d.target, block.Wanted)
	}
	others := slices.DeleteFunc(slices.Clone(d.vm.Schedules), func(s model.Schedule) bool { return hasKeyOf(going, s) })
	for i, schedule := range going {
		if !hasKeyOf(going[:i], schedule) {
			d.Store(model.OpUnschedule, plan.Edit{Field: scheduledField(schedule), Before: value.Member})
		}
		if schedule.Failure != "" {
			d.warnOfOverdue(others, msgOnceFailingIsGone.With())
		}
	}
}

// isBeyondSpecs reports whether no block could ask for an action as it is.
func isBeyondSpecs(s model.Schedule) bool {
	return s.Repeat == model.RepeatOther || s.IsDone || !s.HasItsArgs()
}

// exceptionFor gives the entry of complete_except that keeps an action.
func exceptionFor(s model.Schedule) core.Field {
	return core.Field{Section: sectionSchedule, Key: core.Key(strings.ReplaceAll(string(s.Key()), ",", " "))}
}

// SchedulesLeftOut gives, for an export, the actions that are still to come and that no block can state.
func SchedulesLeftOut(schedules []model.Schedule, isStated func(model.Schedule) bool) (leftOut []plan.Setting) {
	for _, schedule := range schedules {
		if !schedule.IsDone && !isStated(schedule) {
			leftOut = append(leftOut, plan.Setting{Field: exceptionFor(schedule), Value: value.Plain(schedule.Rule)})
		}
	}
	return leftOut
}

// hasSchedules reports whether the VM's scheduled actions have been read, and asks for that otherwise.
func (t *target) hasSchedules() bool {
	return len(t.vm.Schedules) >= t.vm.ScheduleCount || t.Has(model.KindVM, t.vm.ID)
}

func scheduledField(schedule model.Schedule) core.Field {
	return core.Field{Section: model.SectionScheduled, Key: schedule.Key()}
}

func hasKeyOf(all []model.Schedule, schedule model.Schedule) bool {
	return slices.ContainsFunc(all, func(other model.Schedule) bool { return other.Key() == schedule.Key() })
}

func differsOnlyInTime(a, b model.Schedule) bool {
	return a.Action == b.Action && a.Args == b.Args && a.Repeat == b.Repeat && a.When() == b.When() && !a.IsDone
}

// ScheduleBlock is a schedule block with the action that it asks for. One that deletes need not give a time; its
// Wanted then has only the args.
type ScheduleBlock struct {
	kind.PartWishes
	Wanted model.Schedule
}

func scheduleIn(t *target, part kind.PartWishes) (block ScheduleBlock, ok bool) {
	block.PartWishes = part
	if part.Text(keyAt) != "" && part.Text(keyAction) != "" {
		block.Wanted, ok = scheduleInUTC(t, part)
		return block, ok
	}
	if !part.Deletes() || part.Text(keyAt) != "" || part.Text(keyAction) == "" && part.ID() == core.NoID {
		t.Block(part.Origin, msgScheduleIncomplete.With())
		return block, false
	}
	block.Wanted.Args, ok = scheduleArgsOf(t, part)
	return block, ok
}

// CompareSchedules gives the blocks whose actions are missing, and the actions that are to go. An action is known by
// what it does on which days, so one whose time of day differs is replaced.
func CompareSchedules(
	s *kind.Subject, blocks []ScheduleBlock, existing []model.Schedule,
) (missing []ScheduleBlock, going []model.Schedule) {
	var parts []kind.PartWishes
	wanted := map[core.Address]model.Schedule{}
	isAsked := map[core.Key]bool{}
	for _, block := range blocks {
		if block.Deletes() || !isAsked[block.Wanted.Key()] {
			parts = append(parts, block.PartWishes)
			wanted[block.Part.Address()] = block.Wanted
		}
		isAsked[block.Wanted.Key()] = isAsked[block.Wanted.Key()] || !block.Deletes()
	}
	compare := func(place int, block kind.PartWishes, key core.Key) kind.Fit {
		return compareSchedule(existing[place], ScheduleBlock{block, wanted[block.Part.Address()]}, key)
	}
	matcher := kind.Matcher{Parts: len(existing), Keys: scheduleKeys, Compare: compare, MeansAll: true}
	matches, unlisted := matcher.Match(parts)

	for _, match := range matches {
		block := ScheduleBlock{match.PartWishes, wanted[match.Part.Address()]}
		isMissing := !match.Deletes() && (match.Places == nil || match.IsSecondChoice)
		if isMissing && CheckIsAhead(s, block.Wanted, block.Origin) {
			missing = append(missing, block)
		}
		if isMissing || match.Deletes() {
			going = append(going, kind.At(existing, match.Places)...)
		}
	}
	stays := func(schedule model.Schedule) bool { return schedule.IsDone || s.IsExcepted(exceptionFor(schedule)) }
	if s.IsComplete(sectionSchedule) {
		for _, schedule := range slices.DeleteFunc(kind.At(existing, unlisted), stays) {
			going = append(going, schedule)
			if schedule.Repeat == model.RepeatOther {
				s.Warn(s.Origin, msgNotReplaced.With(schedule.Key(), exceptionFor(schedule)))
			}
		}
	}
	return missing, going
}

var scheduleKeys = []core.Key{keyAction, keyDays, keyAt, keyArgs}

// compareSchedule implements kind.Matcher.Compare.
func compareSchedule(own model.Schedule, block ScheduleBlock, key core.Key) kind.Fit {
	if block.Text(keyAt) == "" {
		isSame := map[core.Key]bool{
			core.KeyID: block.ID() == own.ID,
			keyAction:  block.Text(keyAction) == own.Action,
			keyDays:    block.Text(keyDays) == own.When(),
			keyArgs:    block.Wanted.Args == own.Args,
		}
		return kind.SameIf(isSame[key])
	}
	switch {
	case own.Key() == block.Wanted.Key():
		return kind.Same
	case !differsOnlyInTime(own, block.Wanted):
		return kind.Other
	case key == keyAt, key == core.KeyID:
		return kind.Changeable
	}
	return kind.Same
}

// scheduleInUTC gives the action that a block asks for, as the server has it. The server adds whole days to its first
// time.
func scheduleInUTC(t *target, part kind.PartWishes) (model.Schedule, bool) {
	args, ok := scheduleArgsOf(t, part)
	wanted := model.Schedule{ID: core.NoID, Action: part.Text(keyAction), Args: args}
	if !ok {
		return wanted, false
	}
	isSound := wanted.HasItsArgs()
	if made := newDatastoreOf(t, wanted); made != nil {
		_, isSound = scheduleOf(plan.Edit{Field: scheduledField(wanted), Names: made})
	}
	if !isSound || !core.Unstorable(wanted.Args).IsZero() {
		t.Block(part.Origin, msgBadScheduleArgs.With(wanted.Action))
		return wanted, false
	}
	return WithTimeOf(t.Subject, part, wanted, t.vm.Schedules)
}

func addSchedule(t *target, schedule model.Schedule) {
	edit := plan.Edit{Field: scheduledField(schedule), After: value.Member, Remark: clockOf(t.Site, schedule)}
	edit.Names = newDatastoreOf(t, schedule)
	t.Store(schedulingOf(schedule), edit)
}

func schedulingOf(schedule model.Schedule) plan.Op {
	if schedule.LosesData() {
		return model.OpScheduleLoss
	}
	return model.OpSchedule
}

// warnOfActionsAfterMove tells of the overdue actions that the VM's state holds back. A new state can let them run.
func (t *target) warnOfActionsAfterMove() {
	changesState := func(step plan.Step) bool { return step.IsMove() || step.Op.Recovers() }
	isDeleted := plan.Change{Steps: t.Steps}.Deletes()
	isTold := t.vm.Lock.Blocks()
	if !t.isNew && !isDeleted && !isTold && slices.ContainsFunc(t.Steps, changesState) && t.hasSchedules() {
		t.warnOfOverdue(t.vm.Schedules, msgOnceStateAllows.With())
	}
}

// warnOfOverdue tells of the actions that something holds back, and that the server does as soon as it can.
func (t *target) warnOfOverdue(among []model.Schedule, when core.Message) {
	for _, schedule := range among {
		if !schedule.IsDone && schedule.Time.Before(t.Cloud.Now) {
			t.Warn(t.Origin, msgOverdue.With(schedule.Key(), when))
		}
	}
}

var (
	msgScheduleIncomplete = core.DefineFinding(core.CodeInvalidValue, "vm.schedule-incomplete",
		"a schedule block needs its action and its time.",
		"Give action and at. To delete, the action or the id is enough.")
	msgDaysOrDate = core.DefineFinding(core.CodeInvalidValue, "vm.days-or-date",
		"a schedule has either days and a time of day, or a date and a time.",
		`Write days = ["fri"] with at = "19:00", or at = "2030-01-31 19:00" alone.`)
	msgBadScheduleArgs = core.DefineFinding(core.CodeInvalidValue, "vm.bad-schedule-args", "the action %s does "+
		"not have the args that it needs, so it would fail for ever and hold up the VM's other actions.",
		`A disk's snapshot needs "DISK,NAME" or "DISK,ID", a revert or a deletion the snapshot's id, and a backup `+
			`its datastore. Power actions take none.`)
	msgMonthDayShifts = core.DefineFinding(core.CodeInvalidValue, "vm.month-day-shifts",
		"%s in %s is on another day of the month in UTC or by the front end's clock.",
		"Choose a time that is on the same day by all these clocks.")
	msgServersDayUnknown = core.DefineFinding(core.CodeInvalidValue, "vm.servers-day-unknown",
		"%s in %s is on another day in UTC. The server counts the days by its own clock, and does not tell its zone.",
		"Set %s to the front end's time zone, such as UTC or %s. timedatectl shows it there.")
	msgServersClock = core.DefineMessage("vm.servers-clock", "for a front end in %s")
	msgOtherClock   = core.DefineFinding(core.CodeInvalidValue, "vm.other-clock",
		"the action %s was planned with another value of %s", "")
	msgClocksChange = core.DefineFinding(core.CodeSideEffect, "vm.clocks-change",
		"the server repeats the action by UTC, so it moves when the clocks in %s change on %s.",
		"Apply this again after that day.")
	msgTimeHasPassed = core.DefineFinding(core.CodePastTime, "vm.time-has-passed",
		"the time of %s has passed or is less than a minute away, so the server would do it at once.",
		"Give a later time.")
	msgTimeTooLate = core.DefineFinding(core.CodeInvalidValue, "vm.time-too-late",
		"the time of %s is after %s, which is the last day that this server's database can store.",
		"Give an earlier time.")
	msgOnceFailingIsGone = core.DefineMessage("vm.once-failing-is-gone", "once the failing action before it is gone")
	msgOnceStateAllows   = core.DefineMessage("vm.once-state-allows", "as soon as the VM's state allows it")
	msgOverdue           = core.DefineFinding(core.CodePastTime, "vm.overdue",
		"the scheduled action %s is overdue, and the server does it %s.",
		"If that is not wanted, remove the action first.")
)

var msgNotReplaced = core.DefineFinding(core.CodeSideEffect, "vm.schedule-not-replaced",
	"the scheduled action %q is removed. No block can state it, so nothing takes its place, "+
		"and no undo brings it back.",
	"To keep it, add %q to complete_except.")
