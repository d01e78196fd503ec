package plan_test

import (
	"strings"
	"testing"
	"time"

	"oneplan/core/plan"
)

func TestWindowsAreReadAsPeopleTypeThem(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// The clocks go forward in the night that follows.
	now := time.Date(2027, time.March, 27, 17, 0, 0, 0, berlin)
	for _, c := range []struct{ at, until, want string }{
		{"", "", "01-01 00:00 to 01-01 00:00"},
		{"23:00", "04:00", "03-27 22:00 to 03-28 02:00"},
		{" 1:00 ", "1:30", "03-28 00:00 to 03-28 00:30"},
		{"", "90m", "01-01 00:00 to 03-27 17:30"},
		{"2027-04-01 02:00", "2027-04-01T03:00:00Z", "04-01 00:00 to 04-01 03:00"},
		{"2027-03-01 02:00", "", "has passed"},
		{"", "2027-03-01 02:00", "has passed"},
		{"2h", "1h", "ends before it starts"},
		{"tonight", "", "is no time"},
		{"-1h", "", "is no time"},
	} {
		window, err := plan.ParseWindow(c.at, c.until, now)
		got := window.At.Format("01-02 15:04 to ") + window.Until.Format("01-02 15:04")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("from %q until %q: got %s, want %s", c.at, c.until, got, c.want)
		}
	}
}
