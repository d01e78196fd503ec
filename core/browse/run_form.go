package browse

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/preview"
)

// LongestMessage is the most characters that a run's message keeps.
const LongestMessage = 500

// RunForm is the form for a run's name and message, filled in with those that it has.
func RunForm(name, message string) *Form {
	f := &Form{
		Heading: "Name and message",
		Subject: "the run",
		Advice:  "Both are for the history, and can be left empty.",
		Entries: []*Entry{
			{Field: core.Field{Key: "name"}, Text: name, Now: "commands find it by this", IsLong: true},
			{Field: core.Field{Key: "message"}, Text: message, Now: "why it is done", IsLong: true},
		},
	}
	f.check = func() bool {
		f.Entries[0].Problem = ""
		if name, _ := f.Run(); app.CheckName(name) != nil {
			f.Entries[0].Problem = preview.Safe(app.CheckName(name).Error()) + "."
		}
		return !f.HasProblem()
	}
	return f
}

// Run reads a RunForm.
func (f *Form) Run() (name, message string) {
	message = strings.TrimSpace(f.Entries[1].Text)
	return strings.TrimSpace(f.Entries[0].Text), fmt.Sprintf("%.*s", LongestMessage, message)
}
