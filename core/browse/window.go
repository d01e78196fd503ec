package browse

import (
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

// WindowForm is the form for a window, filled in with the one that there is.
func WindowForm(current plan.Window) *Form {
	entry := func(key core.Key, moment time.Time, hint string) *Entry {
		e := &Entry{Field: core.Field{Key: key}, Now: hint, IsLong: true}
		if !moment.IsZero() {
			e.Text = moment.Local().Format(time.DateTime)
		}
		return e
	}
	f := &Form{
		Heading: "Window",
		Subject: "the plan",
		Advice: "Give 02:00, a length from now such as 90m, or 2027-01-31 02:00. Times are in " +
			time.Now().Format("MST") + ".",
		Entries: []*Entry{
			entry("at", current.At, "when it starts"),
			entry("until", current.Until, "nothing is begun after this"),
		},
	}
	f.check = func() bool { return f.Window().Given }
	return f
}

// Window reads a WindowForm. It is not Given if the form has a problem.
func (f *Form) Window() core.Wish[plan.Window] {
	window, err := plan.ParseWindow(f.Entries[0].Text, f.Entries[1].Text, time.Now())
	f.Entries[1].Problem = ""
	if err != nil {
		f.Entries[1].Problem = preview.Safe(err.Error()) + "."
	}
	return core.Wish[plan.Window]{Value: window, Given: err == nil}
}
