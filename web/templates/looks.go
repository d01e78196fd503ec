package templates

import (
	"cmp"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/browse"
)

// toneClasses name the styles of the tones. A tone only ever colours a word that says the same.
var toneClasses = map[core.Tone]string{core.Faint: "faint", core.Good: "good", core.Careful: "careful", core.Bad: "bad"}

func when(t time.Time) string {
	if t.Year() != time.Now().Year() {
		return t.Local().Format("Jan 2 2006, 15:04")
	}
	return t.Local().Format("Jan 2, 15:04")
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func editorLabel(editor browse.Editor) string { return cmp.Or(editor.Label, capital(editor.Name)) }

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
