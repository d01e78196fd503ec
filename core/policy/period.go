package policy

import (
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // A period must mean the same on a machine that has no database of time zones.

	"oneplan/core"
	"oneplan/core/plan"
)

// Period is a time of day on some days of the week. One that ends after midnight belongs to the day on which it starts.
type Period struct {
	// Days is empty for every day.
	Days []time.Weekday
	// From and Until count the minutes since midnight. If they are equal, the period lasts a whole day.
	From, Until int
	// TimeZone is a name that time.LoadLocation takes.
	TimeZone string
}

// Around gives the occurrence that a moment is in, or else the next. Occurrences without a gap between them are one.
func (p Period) Around(moment time.Time) (plan.Window, error) {
	const daysInWeek = 7
	zone, err := time.LoadLocation(p.TimeZone)
	if err != nil {
		return plan.Window{}, err
	}
	year, month, today := moment.In(zone).Date()
	var found plan.Window
	for day := today - 1; day <= today+2*daysInWeek; day++ {
		weekday := time.Date(year, month, day, 12, 0, 0, 0, zone).Weekday()
		start := time.Date(year, month, day, 0, p.From, 0, 0, zone)
		end := time.Date(year, month, day, 0, p.Until, 0, 0, zone)
		if p.Until <= p.From {
			end = time.Date(year, month, day+1, 0, p.Until, 0, 0, zone)
		}
		switch {
		case len(p.Days) > 0 && !slices.Contains(p.Days, weekday), !end.After(moment):
		case found.IsZero():
			found = plan.Window{At: start.UTC(), Until: end.UTC()}
		case start.Equal(found.Until):
			found.Until = end.UTC()
		}
	}
	return found, nil
}

func (p Period) String() string {
	days := "every day"
	if len(p.Days) > 0 {
		var names []string
		for _, day := range p.Days {
			names = append(names, day.String())
		}
		days = "on " + core.List(names, "and")
	}
	return fmt.Sprintf("%s from %02d:%02d until %02d:%02d (%s)", days, p.From/60, p.From%60, p.Until/60, p.Until%60,
		p.TimeZone)
}

// Restriction is the period to which a policy limits a plan.
type Restriction struct {
	Policy string
	Period Period
}

// NextWindow gives the first time from a moment on that all restrictions allow. It is false if there is none soon.
func NextWindow(all []Restriction, moment time.Time) (window plan.Window, isFound bool) {
	const mostTries = 50
	for range mostTries {
		window = plan.Window{At: moment}
		for _, restriction := range all {
			own, err := restriction.Period.Around(moment)
			if err != nil {
				return window, false
			}
			window = window.Within(own)
		}
		if window.Until.IsZero() || window.Until.After(window.At) {
			return window, true
		}
		moment = window.At
	}
	return window, false
}
