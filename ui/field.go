package ui

import (
	"charm.land/bubbles/v2/key"
	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"

	"oneplan/core/browse"
	"oneplan/core/preview"
)

// fieldKeys are those that a field takes itself. Moving between fields is the form's job.
var fieldKeys = &huh.KeyMap{
	Select: huh.SelectKeyMap{
		Right: key.NewBinding(key.WithKeys("right", "space")),
		Left:  key.NewBinding(key.WithKeys("left")),
	},
	Text: huh.TextKeyMap{NewLine: key.NewBinding(key.WithKeys("ctrl+j", "alt+enter"))},
}

// fieldLooks has no colour and no frame, so that it suits any terminal.
var fieldLooks = func() *huh.Styles {
	var styles huh.Styles
	styles.Focused.PrevIndicator = lipgloss.NewStyle().SetString("‹ ")
	styles.Focused.NextIndicator = lipgloss.NewStyle().SetString(" ›")
	styles.Blurred = styles.Focused
	return &styles
}()

// newField gives the field that edits an entry's text.
func newField(e *browse.Entry) huh.Field {
	const linesInView = 5
	var field huh.Field
	switch {
	case e.HasLines:
		field = huh.NewText().Lines(linesInView).Value(&e.Text)
	case e.Choices != nil:
		options := []huh.Option[string]{huh.NewOption(e.None, "")}
		for _, choice := range e.Choices {
			options = append(options, huh.NewOption(clip(preview.Safe(choice), widestLabel-len("<  >")), choice))
		}
		field = huh.NewSelect[string]().Inline(true).Options(options...).Value(&e.Text)
	case e.IsSecret:
		field = huh.NewInput().Prompt("").EchoMode(huh.EchoModePassword).Value(&e.Text)
	default:
		field = huh.NewInput().Prompt("").Value(&e.Text)
	}
	return field.WithKeyMap(fieldKeys).WithTheme(huh.ThemeFunc(func(bool) *huh.Styles { return fieldLooks }))
}
