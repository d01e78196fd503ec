package one

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
)

// repeatNumbers are the server's.
var repeatNumbers = map[model.Repeat]core.ID{
	model.RepeatNever:   core.NoID,
	model.RepeatWeekly:  0,
	model.RepeatMonthly: 1,
}

// The server's numbers for the ways in which an action ends.
const (
	endsAfterRuns core.ID = 1
	endsOnDate    core.ID = 2
)

// decodeSchedules reads the actions, of which a pool has only the ids.
func decodeSchedules(vm *model.VM, n *node) {
	for action := range n.at("TEMPLATE").children("SCHED_ACTION") {
		vm.Schedules = append(vm.Schedules, decodeSchedule(action))
	}
	vm.ScheduleCount = max(len(n.ids("SCHED_ACTIONS")), len(vm.Schedules))
}

func decodeSchedule(n *node) model.Schedule {
	schedule := model.Schedule{
		ID:      n.id("ID"),
		Action:  n.text("ACTION"),
		Args:    n.text("ARGS"),
		Repeat:  model.RepeatOther,
		Rule:    ruleOf(n),
		Time:    n.time("TIME"),
		IsDone:  n.number("DONE") >= n.number("TIME"),
		Failure: n.text("MESSAGE"),
	}
	if n.id("END_TYPE") == endsAfterRuns {
		schedule.RunsLeft = int(n.id("END_VALUE"))
	}
	hasEnd := n.id("END_TYPE") > 0
	for repeat, number := range repeatNumbers {
		if n.id("REPEAT") == number && (!hasEnd || repeat == model.RepeatNever) {
			schedule.Repeat = repeat
		}
	}
	for _, day := range core.Distinct(model.IDsIn(n.text("DAYS"))) {
		schedule.Days = append(schedule.Days, int(day))
	}
	return schedule
}

// ruleOf gives the model.Schedule.Rule of an action. The server moves TIME, and counts a number of runs down.
func ruleOf(n *node) string {
	const hourly = 3
	periods := map[core.ID]string{0: "weekly on days", 1: "monthly on days", 2: "yearly on days", hourly: "every"}
	rule := periods[n.id("REPEAT")] + " " + strings.ReplaceAll(n.text("DAYS"), ",", " ")
	if n.id("REPEAT") == hourly {
		rule += " hours"
	} else {
		rule += " at " + n.time("TIME").UTC().Format(model.ClockLayout) + " UTC"
	}
	switch n.id("END_TYPE") {
	case endsAfterRuns:
		rule += " for a number of runs"
	case endsOnDate:
		rule += " until " + n.time("END_VALUE").UTC().Format(time.DateOnly)
	default:
	}
	return rule
}

// serversClock gives the zone by which the server counts the days of an action.
func (c *Client) serversClock() *time.Location { return cmp.Or(c.settings.TimeZone, time.UTC) }

// decodeWholeVM is for a VM that was read by itself, and so has its scheduled actions. It gives their days in UTC.
func (c *Client) decodeWholeVM(n *node) *model.VM {
	vm := decodeVM(n)
	c.turnToUTC(vm.Schedules)
	return vm
}

func (c *Client) turnToUTC(schedules []model.Schedule) {
	for i, stored := range schedules {
		stored.Time = stored.Time.In(c.serversClock())
		inUTC, isKept := stored.InZone(time.UTC)
		if !isKept {
			inUTC.Repeat = model.RepeatOther
		}
		if inUTC.IsPostponed(time.Now()) {
			inUTC.Repeat = model.RepeatOther
			inUTC.Rule += " from " + inUTC.Time.Format(time.DateOnly)
		}
		schedules[i] = inUTC
	}
}

// addSchedule works the first time out now, however old the plan is. The server would do an overdue action at once.
func (z zone) addSchedule(ctx context.Context, method string, id int, key core.Key) (core.ID, error) {
	schedule, _ := model.ParseScheduleKey(key) // the table has checked it
	first, isAhead := schedule.NextAfter(time.Now())
	if !isAhead {
		return core.NoID, errors.New("the time has passed, so the action would be done at once")
	}
	action := value.Attrs{"ACTION": schedule.Action, "TIME": strconv.FormatInt(first.Unix(), 10)}
	if schedule.Args != "" {
		action["ARGS"] = schedule.Args
	}
	if schedule.Repeat != model.RepeatNever {
		schedule.Time = first
		local, isKept := schedule.InZone(z.serversClock())
		if !isKept {
			return core.NoID, errors.New("the time is on another day of the month by the front end's clock")
		}
		var days []string
		for _, day := range local.Days {
			days = append(days, strconv.Itoa(day))
		}
		action["REPEAT"] = repeatNumbers[schedule.Repeat].String()
		action["DAYS"] = strings.Join(days, ",")
		action["END_TYPE"] = "0"
	}
	var t template
	t.section("SCHED_ACTION", action)
	return z.write(ctx, method, id, t.String())
}

// deleteSchedules removes each action that has the key: the server accepts duplicates.
func (z zone) deleteSchedules(ctx context.Context, id int, key core.Key) (core.ID, error) {
	vm, err := object(ctx, z.Client, z.decodeWholeVM, "one.vm.info", id, false)
	if err != nil {
		return core.NoID, err
	}
	for _, schedule := range vm.SchedulesLike(key) {
		if _, err := z.write(ctx, "one.vm.scheddelete", id, int(schedule.ID)); err != nil {
			return core.NoID, err
		}
	}
	return vm.ID, nil
}
