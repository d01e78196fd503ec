package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"oneplan/core"
)

// Window is when a plan may run. Either end may be zero, which leaves it open.
type Window struct {
	At    time.Time `json:"at,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// IsZero reports whether both ends are open.
func (w Window) IsZero() bool { return w.At.IsZero() && w.Until.IsZero() }

// HasEnded reports whether nothing may be begun any more.
func (w Window) HasEnded() bool { return !w.Until.IsZero() && !time.Now().Before(w.Until) }

// Within gives the part of the window that another has too.
func (w Window) Within(other Window) Window {
	if other.At.After(w.At) {
		w.At = other.At
	}
	if w.Until.IsZero() || !other.Until.IsZero() && other.Until.Before(w.Until) {
		w.Until = other.Until
	}
	return w
}

// String has the zone with each time, because a reviewer may be in another.
func (w Window) String() string {
	var parts []string
	if !w.At.IsZero() {
		parts = append(parts, "from "+Moment(w.At))
	}
	if !w.Until.IsZero() {
		parts = append(parts, "until "+Moment(w.Until))
	}
	return strings.Join(parts, " ")
}

// Moment gives a time for people, in this machine's zone.
func Moment(t time.Time) string { return t.Local().Format(time.DateTime + " MST") }

// ParseWindow reads the two ends as people type them; either may be empty. A time of day is the next such time, which
// for the end means the next after the start. A length counts from now.
func ParseWindow(at, until string, now time.Time) (Window, error) {
	start, startErr := parseMoment(at, now, now)
	end, endErr := parseMoment(until, now, cmp.Or(start, now))
	switch {
	case startErr != nil || endErr != nil:
		return Window{}, cmp.Or(startErr, endErr)
	case !end.IsZero() && !end.After(now):
		return Window{}, fmt.Errorf("the window's end, %s, has passed", Moment(end))
	case !end.IsZero() && !end.After(start):
		return Window{}, errors.New("the window ends before it starts; a length such as 90m counts from now")
	case end.IsZero() && !start.IsZero() && start.Before(now.Truncate(time.Second)):
		return Window{}, fmt.Errorf("the window's start, %s, has passed", Moment(start))
	}
	return Window{start, end}, nil
}

func parseMoment(text string, now, after time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	if length, err := time.ParseDuration(text); err == nil && length >= 0 {
		return now.Add(length).UTC().Truncate(time.Millisecond), nil
	}
	for _, layout := range core.MomentLayouts {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment.UTC(), nil
		}
	}
	clock, err := time.Parse("15:04", text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.60q is no time; give 02:00, a length such as 90m, or 2027-01-31T02:00:00Z",
			text)
	}
	year, month, day := after.In(now.Location()).Date()
	moment := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if !moment.After(after) {
		moment = moment.AddDate(0, 0, 1)
	}
	return moment.UTC(), nil
}
