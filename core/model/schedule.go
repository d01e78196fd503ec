package model

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
)

// SectionScheduled holds a VM's scheduled actions, each under its Schedule.Key. The server chooses their ids.
const SectionScheduled core.Section = "scheduled"

// Repeat says how often a scheduled action is done.
type Repeat uint8

// The ways to repeat. RepeatOther is one that a spec cannot state: hourly, yearly, or with a later start or an end.
const (
	RepeatNever Repeat = iota
	RepeatWeekly
	RepeatMonthly
	RepeatOther
)

// Weekdays are in the order of the server's numbers.
var Weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// ScheduledActions gives, for each action that can be scheduled, what its arguments must be like.
var ScheduledActions = map[string]string{
	"poweroff":             "",
	"poweroff-hard":        "",
	"undeploy":             "",
	"undeploy-hard":        "",
	"terminate":            "",
	"terminate-hard":       "",
	"reboot":               "",
	"reboot-hard":          "",
	"hold":                 "",
	"release":              "",
	"stop":                 "",
	"suspend":              "",
	"resume":               "",
	"snapshot-create":      `[^,]*`,
	"snapshot-revert":      `\d+`,
	"snapshot-delete":      `\d+`,
	"disk-snapshot-create": `\d+,[^,]*`,
	"disk-snapshot-revert": `\d+,\d+`,
	"disk-snapshot-delete": `\d+,\d+`,
	"backup":               `\d+(,[01])?`,
}

// ScheduleMargin is how far ahead an action must lie when it is sent. The server does one at once whose time has
// passed by its own clock.
const ScheduleMargin = time.Minute

// Schedule is one of the server's own scheduled actions.
type Schedule struct {
	ID           core.ID
	Action, Args string
	Repeat       Repeat
	// Days are of the week or of the month, by the clock of Time. That is UTC in plans and in what has been read.
	Days []int
	// Time is when it is due next. Of one that repeats, only the time of day lasts.
	Time time.Time
	// Rule says in words how an action with RepeatOther repeats. It has no comma, and nothing that changes by itself.
	Rule string
	// RunsLeft is set for one that ends after a number of runs. The server counts it down, so nothing compares it.
	RunsLeft int
	// IsDone says that it will not be due again. Failure is why its last try failed; the server keeps trying.
	IsDone  bool
	Failure string
}

// When gives the days as a spec has them, or the date.
func (s Schedule) When() string {
	var days []string
	for _, day := range s.Days {
		if s.Repeat == RepeatWeekly {
			days = append(days, Weekdays[day%len(Weekdays)])
		} else {
			days = append(days, strconv.Itoa(day))
		}
	}
	if s.Repeat == RepeatNever {
		return s.Time.UTC().Format(time.DateOnly)
	}
	return strings.Join(days, ",")
}

const longestMonth = 31

// ClockLayout is that of a time of day.
const ClockLayout = "15:04"

// Key is the same for two actions that do the same at the same times, as in "poweroff mon,fri 19:00 UTC".
func (s Schedule) Key() core.Key {
	if s.Repeat == RepeatOther {
		return core.Key(strings.TrimSpace(fmt.Sprintf("%s #%s %s %s", s.Action, s.ID, s.Rule, s.Args)))
	}
	return core.Key(
		strings.TrimSpace(fmt.Sprintf("%s %s %s UTC %s", s.Action, s.When(), s.Time.UTC().Format(ClockLayout), s.Args)))
}

// ScheduleOf is the reverse of Key. It is false for an action that cannot be scheduled so.
func ScheduleOf(key core.Key) (Schedule, bool) {
	s, isKey := ParseScheduleKey(key)
	return s, isKey && s.HasItsArgs()
}

// ParseScheduleKey is ScheduleOf for any action, with any arguments.
func ParseScheduleKey(key core.Key) (Schedule, bool) {
	head, args, _ := strings.Cut(string(key), " UTC")
	words := strings.Fields(head)
	if len(words) != 3 {
		return Schedule{}, false
	}
	s := Schedule{ID: core.NoID, Action: words[0], Args: strings.TrimSpace(args)}
	date := words[1]
	var hasDays bool
	s.Repeat, s.Days, hasDays = DaysIn(words[1])
	if hasDays {
		date = time.Unix(0, 0).UTC().Format(time.DateOnly)
	}

	var err error
	s.Time, err = time.Parse(time.DateOnly+" "+ClockLayout, date+" "+words[2])
	return s, err == nil && s.Key() == key
}

// DaysIn reads days of the week or of the month, between commas.
func DaysIn(text string) (repeat Repeat, days []int, ok bool) {

	for word := range strings.SplitSeq(text, ",") {
		own := RepeatWeekly
		day := slices.Index(Weekdays, word)
		if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= longestMonth {
			own = RepeatMonthly
			day = n
		}
		if day < 0 || days != nil && own != repeat {
			return RepeatNever, nil, false
		}
		repeat = own
		days = append(days, day)
	}
	return repeat, core.Distinct(days), true
}

// HasItsArgs reports whether the action is known, and has what it needs. The server finds out only when it is due.
func (s Schedule) HasItsArgs() bool {
	form, isKnown := ScheduledActions[s.Action]
	return isKnown && regexp.MustCompile("^("+form+")$").MatchString(s.Args)
}

// LosesData reports whether the action deletes or reverts.
func (s Schedule) LosesData() bool {
	return strings.HasPrefix(s.Action, "terminate") || strings.HasSuffix(s.Action, "-revert") ||
		strings.HasSuffix(s.Action, "-delete")
}

// DayOf gives the number that a moment's day has among the Days.
func (s Schedule) DayOf(moment time.Time) int {
	if s.Repeat == RepeatWeekly {
		return int(moment.Weekday())
	}
	return moment.Day()
}

// NextAfter gives when the action is first due, by the clock of its Time's zone. It is false if that would be too soon,
// or has passed.
func (s Schedule) NextAfter(now time.Time) (time.Time, bool) {
	earliest := now.Add(ScheduleMargin).In(s.Time.Location())
	if s.Repeat == RepeatNever {
		return s.Time, s.Time.After(earliest)
	}
	for day := earliest.Day(); ; day++ {
		next := time.Date(earliest.Year(), earliest.Month(), day, s.Time.Hour(), s.Time.Minute(), 0, 0,
			s.Time.Location())
		if next.After(earliest) && slices.Contains(s.Days, s.DayOf(next)) {
			return next, true
		}
	}
}

// IsPostponed reports whether a weekly or monthly action leaves out some of its days before it is first due.
func (s Schedule) IsPostponed(now time.Time) bool {
	// The server may count the days by another clock.
	const slack = 25 * time.Hour
	isOnADay := func(day int) bool {
		return s.Repeat == RepeatWeekly && day < len(Weekdays) || s.Repeat == RepeatMonthly && day >= 1 &&
			day <= longestMonth
	}
	if !slices.ContainsFunc(s.Days, isOnADay) {
		return false
	}
	next, _ := s.NextAfter(now)
	return s.Time.Sub(next) > slack
}

// InZone gives the same action with its Time and its Days by another clock. It is false for a monthly action that falls
// on another day there, because months differ in length.
func (s Schedule) InZone(zone *time.Location) (Schedule, bool) {
	week := len(Weekdays)
	shift := (int(s.Time.In(zone).Weekday()-s.Time.Weekday()) + week) % week
	s.Time = s.Time.In(zone)
	if s.Repeat != RepeatWeekly {
		return s, shift == 0 || s.Repeat != RepeatMonthly
	}
	var days []int
	for _, day := range s.Days {
		days = append(days, (day+shift)%week)
	}
	s.Days = core.Distinct(days)
	return s, true
}

// SchedulesLike gives the VM's scheduled actions that have that key.
func (vm *VM) SchedulesLike(key core.Key) []Schedule {
	return slices.DeleteFunc(slices.Clone(vm.Schedules), func(s Schedule) bool { return s.Key() != key })
}
