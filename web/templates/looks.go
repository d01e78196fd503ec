package templates

import (
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/preview"
)

// toneClasses name the styles of the tones. A tone only ever colours a word that says the same.
var toneClasses = map[preview.Tone]string{preview.Faint: "faint", preview.Good: "good", preview.Careful: "careful", preview.Bad: "bad"}

var reviewStatusTones = map[core.ReviewStatus]preview.Tone{
	core.PlanWaiting: preview.Careful, core.PlanApproved: preview.Good, core.PlanRejected: preview.Bad, core.PlanUnrunnable: preview.Faint,
}

func when(t time.Time) string {
	if t.Year() != time.Now().Year() {
		return t.Local().Format("Jan 2 2006, 15:04")
	}
	return t.Local().Format("Jan 2, 15:04")
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func editorLabel(editor string) string {
	if editor == "sets" {
		return "Labels, keys"
	}
	return capital(editor)
}

func headingOf(column string) string {
	if own := map[string]string{"ID": "ID", "IP": "IP", "CPU": "CPU", "VCPU": "vCPU", "VMS": "VMs"}[column]; own != "" {
		return own
	}
	return capital(strings.ToLower(column))
}

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
