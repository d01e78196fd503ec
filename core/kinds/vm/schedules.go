package vm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"

	_ "time/tzdata" // so that a time zone means the same on every machine
)

// scheduleEditor adds and removes the server's own scheduled actions.
type scheduleEditor struct{ *target }

func parseDays(literal kind.Literal) (value.Value, *kind.SpecError) {
	words := strings.FieldsFunc(strings.ToLower(literal.Text), func(r rune) bool { return r == ',' || r == ' ' })
	if slices.Equal(words, []string{"daily"}) {
		words = model.Weekdays
	}

	var short []string
	for _, word := range words {
		for day := range time.Weekday(len(model.Weekdays)) {
			if strings.EqualFold(word, day.String()) {
				word = model.Weekdays[day]
			}
		}
		short = append(short, word)
	}
	repeat, days, ok := model.DaysIn(strings.Join(short, ","))
	if !ok {
		return value.Value{}, kind.CannotBe(literal).
			Fix(`Give weekdays such as ["mon", "fri"], days of the month such as [1, 15], or "daily".`)
	}
	return value.Plain(model.Schedule{Repeat: repeat, Days: days}.When()), nil
}

const dateAndClock = time.DateOnly + " " + model.ClockLayout

func parseAt(literal kind.Literal) (value.Value, *kind.SpecError) {
	for _, layout := range []string{model.ClockLayout, dateAndClock} {
		if moment, err := time.Parse(layout, strings.Replace(literal.Text, "T", " ", 1)); err == nil {
			return value.Plain(moment.Format(layout)), nil
		}
	}
	return value.Value{}, kind.CannotBe(literal).
		Fix(`Give a time such as "19:00" with days, or a date and a time such as "2030-01-31 19:00".`)
}

func parseTimeZone(literal kind.Literal) (value.Value, *kind.SpecError) {
	if _, err := time.LoadLocation(literal.Text); err != nil || literal.Text == "" || literal.Text == "Local" {
		return value.Value{}, kind.CannotBe(literal).Fix(`Give a name such as "Europe/Madrid" or "UTC".`)
	}
	return value.Plain(literal.Text), nil
}

// edit adds the steps. An action is known by what it does on which days, so one whose time of day differs is replaced.
func (ed scheduleEditor) edit() {
	parts := ed.Want.Parts(sectionSchedule)
	isComplete := ed.IsComplete(sectionSchedule)
	if isComplete && ed.isNew && ed.vm.Vector("SCHED_ACTION") != nil {
		ed.Block(ed.Origin, msgTemplateHasMore.With(sectionSchedule, ed.template))
	}
	if len(parts) == 0 && !isComplete || !ed.hasSchedules() {
		return
	}
	others := slices.Clone(ed.vm.Schedules)
	var missing []model.Schedule

	var going []model.Schedule
	for _, part := range parts {
		found, wanted, ok := ed.find(part)
		others = slices.DeleteFunc(others, func(s model.Schedule) bool { return hasKeyOf(found, s) })
		switch {
		case !ok:
		case part.Deletes():
			going = append(going, found...)
		case len(found) == 0 && !hasKeyOf(missing, wanted) && CheckIsAhead(ed.Subject, wanted, part.Origin):
			ed.checkCanBeDone(wanted, part.Origin)
			missing = append(missing, wanted)
		}
	}
	for _, wanted := range missing {
		ed.add(wanted)
		at := slices.IndexFunc(others, func(s model.Schedule) bool { return differsOnlyInTime(s, wanted) })
		if at >= 0 {
			going = append(going, others[at])
			others = slices.Delete(others, at, at+1)
		}
	}
	if isComplete {
		going = append(going, slices.DeleteFunc(slices.Clone(others), isBeyondSpecs)...)
		others = slices.DeleteFunc(others, func(s model.Schedule) bool { return !isBeyondSpecs(s) })
	}
	for i, schedule := range going {
		if !hasKeyOf(going[:i], schedule) {
			ed.Store(model.OpUnschedule, plan.Edit{Field: scheduledField(schedule), Before: value.Member})
		}
		if schedule.Failure != "" {
			ed.warnOfOverdue(others, msgOnceFailingIsGone.With())
		}
	}
}

// isBeyondSpecs reports whether no block could ask for an action as it is.
func isBeyondSpecs(s model.Schedule) bool {
	return s.Repeat == model.RepeatOther || s.IsDone || !s.HasItsArgs()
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

// find gives the actions that a block means, and the one that it asks for. One that deletes need not say all.
func (ed scheduleEditor) find(part kind.PartWishes) (found []model.Schedule, wanted model.Schedule, ok bool) {
	if part.Text(keyAt) != "" && part.Text(keyAction) != "" {
		wanted, ok = ed.inUTC(part)
		return ed.vm.SchedulesLike(wanted.Key()), wanted, ok
	}
	args, ok := ed.argsOf(part)
	if !ok {
		return nil, wanted, false
	}
	for _, schedule := range ed.vm.Schedules {
		fits := func(key core.Key, text string) bool { return part.Text(key) == "" || part.Text(key) == text }
		if fits(keyAction, schedule.Action) && fits(keyDays, schedule.When()) &&
			(args == "" || args == schedule.Args) &&
			(part.ID() == core.NoID || part.ID() == schedule.ID) {
			found = append(found, schedule)
		}
	}
	if !part.Deletes() || part.Text(keyAt) != "" || part.Text(keyAction) == "" && part.ID() == core.NoID {
		ed.Block(part.Origin, msgScheduleIncomplete.With())
		return nil, wanted, false
	}
	return found, wanted, true
}

// inUTC gives the action that a block asks for, as the server has it. The server adds whole days to its first time.
func (ed scheduleEditor) inUTC(part kind.PartWishes) (model.Schedule, bool) {
	args, ok := ed.argsOf(part)
	wanted := model.Schedule{ID: core.NoID, Action: part.Text(keyAction), Args: args}
	if !ok {
		return wanted, false
	}
	if !wanted.HasItsArgs() || !core.Unstorable(wanted.Args).IsZero() {
		ed.Block(part.Origin, msgBadScheduleArgs.With(wanted.Action))
		return wanted, false
	}
	return WithTimeOf(ed.Subject, part, wanted, ed.vm.Schedules)
}

// WithTimeOf gives an action with the days and the time of a block, in UTC. existing are those that its object has.
func WithTimeOf(
	s *kind.Subject, part kind.PartWishes, wanted model.Schedule, existing []model.Schedule,
) (model.Schedule, bool) {
	zone, _ := time.LoadLocation(part.Text(keyTimeZone)) // the table has checked it, and "" is UTC
	layout := dateAndClock
	var repeats bool
	wanted.Repeat, wanted.Days, repeats = model.DaysIn(part.Text(keyDays))
	if repeats {
		layout = model.ClockLayout
	}

	var err error
	wanted.Time, err = time.ParseInLocation(layout, part.Text(keyAt), zone)
	switch {
	case err != nil:
		s.Block(part.Origin, msgDaysOrDate.With())
		return wanted, false
	case !repeats:
		return wanted, true
	}
	wanted.Time, _ = wanted.NextAfter(s.Cloud.Now)
	_, change := wanted.Time.ZoneBounds()
	asGiven := wanted
	wanted, isKept := wanted.InZone(time.UTC)
	_, isStorable := wanted.InZone(cmp.Or(s.Site.TimeZone, time.UTC))
	switch {
	case !isKept || !isStorable:
		s.Block(part.Origin, msgMonthDayShifts.With(part.Text(keyAt), zone))
		return wanted, false
	case s.Site.TimeZone == nil && wanted.When() != asGiven.When():
		// The front end's clock is most likely on one of these two, and they differ on which days are meant.
		s.Block(part.Origin, msgServersDayUnknown.With(part.Text(keyAt), zone, core.TimeZoneVariable, zone))
		return wanted, false
	}
	if !change.IsZero() && !part.Deletes() && !hasKeyOf(existing, wanted) {
		s.Warn(part.Origin, msgClocksChange.With(zone, change.Format(time.DateOnly)))
	}
	return wanted, true
}

// CheckIsAhead blocks an action whose time has passed or cannot be stored, and reports whether it may be added.
func CheckIsAhead(s *kind.Subject, schedule model.Schedule, origin core.Origin) bool {
	_, isAhead := schedule.NextAfter(s.Cloud.Now)
	if !isAhead {
		s.Block(origin, msgTimeHasPassed.With(schedule.Key()))
	}
	if last := s.Site.LastTime; !last.IsZero() && schedule.Time.After(last) {
		s.Block(origin, msgTimeTooLate.With(schedule.Key(), last.Format(time.DateOnly)))
		return false
	}
	return isAhead
}

func (ed scheduleEditor) add(schedule model.Schedule) {
	edit := plan.Edit{Field: scheduledField(schedule), After: value.Member, Remark: clockOf(ed.Site, schedule)}
	ed.Store(schedulingOf(schedule), edit)
}

// clockOf tells by which clock the days of an action are sent, unless that is UTC. A saved plan relies on it.
func clockOf(site *core.Site, schedule model.Schedule) core.Message {
	zone := cmp.Or(site.TimeZone, time.UTC).String()
	if schedule.Repeat == model.RepeatNever || zone == time.UTC.String() {
		return core.Message{}
	}
	return msgServersClock.With(zone)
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

// TimeFields gives the attributes of a schedule block that say when it is due, and delete.
func TimeFields() []kind.Field {
	return slices.DeleteFunc(slices.Clone(scheduleFields), func(f kind.Field) bool {
		return f.Name == string(keyAction) || f.Name == string(keyArgs)
	})
}

// TimeSettings gives those attributes for an action that there is.
func TimeSettings(part core.Field, schedule model.Schedule) []plan.Setting {
	if schedule.Repeat == model.RepeatNever {
		return []plan.Setting{{Field: part.With(keyAt), Value: value.Plain(schedule.Time.UTC().Format(dateAndClock))}}
	}
	return []plan.Setting{
		{Field: part.With(keyDays), Value: value.Plain(schedule.When())},
		{Field: part.With(keyAt), Value: value.Plain(schedule.Time.UTC().Format(model.ClockLayout))},
	}
}
