package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// valueForm stages one key of a context or of tags.
type valueForm struct {
	of         *keyValues
	key, value textinput.Model
	isNew      bool
	onValue    bool
	// long holds a value that the one-line input would alter.
	long string
	// hidden is the user's choice; a key may make the value a secret besides.
	hidden bool
	// typedBlind keeps what has been typed as a secret one, whatever becomes of the key.
	typedBlind bool
	verdict    browse.Verdict
}

func newValueForm(m *model, of *keyValues, key core.Key) *valueForm {
	f := &valueForm{of: of, key: newInput(string(key)), value: newInput(""), isNew: key == "", onValue: key != ""}
	f.startFromCurrent(m)
	return f
}

func (f *valueForm) startFromCurrent(m *model) {
	text, isSecret := f.of.Current(&m.draft, f.setting().Field.Key)
	f.hidden = f.hidden || isSecret
	f.setText(text)
}

// switchField offers the value of a key that turns out to be there.
func (f *valueForm) switchField(m *model) {
	f.onValue = !f.onValue || !f.isNew
	if f.onValue && f.isNew && f.text() == "" {
		f.startFromCurrent(m)
	}
}

func (f *valueForm) setText(text string) {
	const longest = 1000
	f.value.SetValue("")
	f.long = text
	if preview.Safe(text) == text && len(text) <= longest {
		f.long = ""
		f.value.SetValue(text)
		f.value.CursorEnd()
	}
}

func (f *valueForm) text() string {
	if f.long != "" {
		return f.long
	}
	return f.value.Value()
}

func (f *valueForm) setting() spec.Setting {
	return f.of.Setting(f.key.Value(), f.text(), f.hidden || f.typedBlind)
}

func (f *valueForm) title(m *model) string { return f.of.title(m) }

func (f *valueForm) bindings(m *model) []binding {
	return []binding{
		bind("enter", "stage", "stage the value", func() tea.Cmd { return f.submit(m) }),
		bind("tab shift+tab up down", hintIf(f.isNew, "next"), "the other field", act(func() { f.switchField(m) })),
		bind("ctrl+e", "editor", "edit the value in $EDITOR", func() tea.Cmd { return f.edit(m) }),
		bind("ctrl+s", "secret", "hide the value, and keep it out of previews and history", act(func() {
			// What was typed blind is not shown by a slip of the finger.
			f.hidden = !f.hidden && !f.typedBlind
			if f.typedBlind {
				f.typedBlind = false
				f.setText("")
			}
			f.check(m)
		})),
	}
}

func (f *valueForm) typed(m *model, msg tea.Msg) {
	paste, isPaste := msg.(tea.PasteMsg)
	switch key, _ := msg.(tea.KeyPressMsg); {
	case !f.onValue:
		f.key, _ = f.key.Update(msg)
	case isPaste && (f.long != "" || preview.Safe(paste.Content) != paste.Content):
		f.setText(f.text() + lineEnds.Replace(paste.Content))
	case f.long == "":
		f.value, _ = f.value.Update(msg)
	case key.String() == "ctrl+u" || key.String() == "backspace":
		f.setText("")
	}
	if f.onValue {
		f.typedBlind = f.setting().Value.IsSecret() && f.text() != ""
	}
	f.check(m)
}

func (f *valueForm) check(m *model) {
	f.verdict = (browse.Verdict{})
	if f.setting().Field.Key != "" {
		f.verdict = browse.Judge(&m.draft, f.of.Rows, f.setting())
	}
}

func (f *valueForm) submit(m *model) tea.Cmd {
	setting := f.setting()
	f.check(m)
	switch {
	case setting.Field.Key == "":
		return m.say(core.Bad, "Give the key a name.")
	case !f.onValue:
		f.switchField(m)
		return nil
	case setting.Value.IsSecret() && f.text() == "":
		return m.say(core.Bad, "Type the secret, or leave with esc to keep the one that is there.")
	case f.of.OnlyConceals(setting):
		m.pop()
		return f.of.conceal(m, setting.Field.Key)
	case f.verdict.Refuses:
		return m.say(core.Bad, "Nothing was staged: correct the value first.")
	}
	browse.Stage(&m.draft, f.of.Rows, setting.Field, setting.Value)
	f.of.list(m, setting.Field.Key)
	return m.pop()
}

// edit opens the value in the user's editor.
func (f *valueForm) edit(m *model) tea.Cmd {
	setting := f.setting()
	if setting.Value.IsSecret() {
		return m.say(core.Bad,
			"An editor would put the secret on disk. Type or paste it here; a paste keeps its lines.")
	}
	return m.runEditor(f.text(), func(edited string) {
		if !browse.IsEncoded(f.key.Value()) {
			edited = strings.TrimRight(edited, "\n")
		}
		f.onValue = true
		f.setText(edited)
		f.check(m)
	})
}

func (f *valueForm) view(m *model, width, _ int) []string {
	boxWidth := max(width-16, 10)
	value := f.setting().Value
	f.value.EchoMode = textinput.EchoNormal
	if value.IsSecret() {
		f.value.EchoMode = textinput.EchoPassword
	}
	line := func(label string, input *textinput.Model, focused bool, text string) string {
		gutter := "   "
		if focused {
			gutter = m.paint(core.Strong, " > ")
		}
		if focused && (f.long == "" || !f.onValue) {
			text = inputView(input, boxWidth)
		}
		return gutter + fit(label, 7) + "[" + fit(text, boxWidth) + "]"
	}
	advice := "ctrl+e opens a long value in your editor."
	switch {
	case value.IsSecret():
		advice = "This is a secret: it is not shown, and is in no preview, file or history."
	case f.long != "":
		advice = "Edit it with ctrl+e, or clear it with backspace."
	}
	if browse.IsEncoded(f.key.Value()) {
		advice += " Give the plain text: it is encoded for this key."
	}
	shown := browse.InBrief(value.WithText(f.text()))
	if f.text() == "" {
		shown = ""
	}
	return slices.Concat(
		[]string{
			"",
			line("key", &f.key, !f.onValue, preview.Safe(f.key.Value())),
			line("value", &f.value, f.onValue, shown),
			"",
		},
		wrap("   "+m.paint(core.Faint, advice), width), m.verdictLines(f.verdict, width),
	)
}
