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
)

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

// clockOf tells by which clock the days of an action are sent, unless that is UTC. A saved plan relies on it.
func clockOf(site *core.Site, schedule model.Schedule) core.Message {
	zone := cmp.Or(site.TimeZone, time.UTC).String()
	if schedule.Repeat == model.RepeatNever || zone == time.UTC.String() {
		return core.Message{}
	}
	return msgServersClock.With(zone)
}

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
