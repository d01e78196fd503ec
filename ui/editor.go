package ui

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"unicode/utf8"

	"oneplan/core"

	tea "charm.land/bubbletea/v2"

	"oneplan/internal/textfile"
)

// runEditor hands the terminal to the user's editor, and the text that it saves to done.
func (m *model) runEditor(text string, done func(edited string)) tea.Cmd {
	failed := func(err error) update {
		return func() tea.Cmd { return m.say(core.Bad, "The value is unchanged: "+err.Error()+".") }
	}
	return background(func() update {
		file, err := os.CreateTemp("", "oneplan-value-*.txt")
		if err != nil {
			return failed(err)
		}
		_, err = file.WriteString(text)
		err = cmp.Or(err, file.Close())
		if err != nil {
			return failed(errors.Join(err, os.Remove(file.Name())))
		}
		// The variable may hold arguments, so the shell reads it, as it does for git.
		editor := exec.Command("sh", "-c", cmp.Or(m.Getenv("VISUAL"), m.Getenv("EDITOR"), "vi")+` "$1"`, "sh",
			file.Name())
		return func() tea.Cmd {
			return tea.ExecProcess(editor, func(exit error) tea.Msg {
				data, err := os.ReadFile(file.Name())
				edited := textfile.Decode(data)
				err = cmp.Or(exit, err, os.Remove(file.Name()))
				switch {
				case err != nil:
					return failed(errors.New("the editor failed: " + err.Error()))
				case !utf8.ValidString(edited):
					return failed(errors.New("the editor did not save UTF-8"))
				}
				return update(act(func() { done(edited) }))
			})
		}
	})
}
