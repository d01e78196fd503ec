package ui

import (
	"cmp"
	"slices"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
)

// form is a browse.Form on the screen, checked as it is typed.
type form struct {
	*browse.Form
	inputs     []textinput.Model
	focus, top int
	// done takes the values, if they are not to be staged.
	done func() tea.Cmd
}

func newForm(m *model, filled *browse.Form) *form {
	f := &form{Form: filled}
	for _, e := range f.Entries {
		f.inputs = append(f.inputs, newInput(e.Text))
	}
	f.Check(&m.draft)
	return f
}

func (m *model) opensForm(of func([]*browse.Row) *browse.Form) func([]*browse.Row) tea.Cmd {
	return func(rows []*browse.Row) tea.Cmd {
		f := of(rows)
		f.Fill(&m.draft)
		return m.push(newForm(m, f))
	}
}

func (f *form) title(*model) string { return f.Heading + " of " + browse.SubjectOf(f.Rows) }

func (f *form) bindings(m *model) []binding {
	step := func(by int) func() tea.Cmd {
		return act(func() { f.focus = (f.focus + by + len(f.Entries)) % len(f.Entries) })
	}
	all := []binding{
		bind("enter", "stage", "stage the values", func() tea.Cmd { return f.submit(m) }),
		bind("tab down", "next", "the next field", step(1)), bind("shift+tab up", "", "the field before", step(-1)),
	}
	if e := f.Entries[f.focus]; e.Choices != nil {
		choose := func(by int) func() tea.Cmd {
			options := append([]string{""}, e.Choices...)
			return act(func() { e.Text = options[(slices.Index(options, e.Text)+by+len(options))%len(options)] })
		}
		all = append(all, bind("right space", "choose", "the next choice", choose(1)), bind("left", "", "the choice before", choose(-1)))
	}
	return all
}

func (f *form) typed(m *model, msg tea.Msg) {
	if e := f.Entries[f.focus]; e.Choices == nil {
		f.inputs[f.focus], _ = f.inputs[f.focus].Update(msg)
		e.Text = f.inputs[f.focus].Value()
		f.Check(&m.draft)
	}
}

func (f *form) submit(m *model) tea.Cmd {
	if f.done != nil {
		return f.done()
	}
	told, ok := f.Stage(&m.draft)
	if wrong := slices.IndexFunc(f.Entries, func(e *browse.Entry) bool { return e.Problem != "" }); ok {
		m.pop()
	} else if wrong >= 0 {
		f.focus = wrong
	}
	return m.say(told.Tone, told.Text)
}

func (m *model) verdictLines(v browse.Verdict, width int) []string {
	if v.Text == "" {
		return nil
	}
	return append([]string{""}, wrap("   "+m.paint(v.Tone, v.Text), width)...)
}

func (f *form) view(m *model, width, height int) []string {
	const widestLabel = 30
	labelWidth, inputWidth := 0, 12
	for _, e := range f.Entries {
		labelWidth = max(labelWidth, min(ansi.StringWidth(preview.Safe(e.Field.String())), widestLabel))
		if e.Field.Section == core.SectionSSHKeys {
			inputWidth = widestLabel
		}
		for _, choice := range e.Choices {
			inputWidth = max(inputWidth, min(ansi.StringWidth(choice)+4, widestLabel))
		}
	}
	var lines []string
	var focusFrom, focusTo int
	for i, e := range f.Entries {
		gutter, box := "   ", fit(preview.Safe(e.Text), inputWidth)
		if e.Choices != nil {
			box = fit("‹ "+clip(preview.Safe(cmp.Or(e.Text, "keep")), inputWidth-4)+" ›", inputWidth)
		}
		if i == f.focus {
			if gutter, focusFrom = m.paint(preview.Strong, " > "), len(lines); e.Choices == nil {
				box = fit(inputView(&f.inputs[i], inputWidth), inputWidth)
			}
		}
		lines = append(lines, gutter+fit(preview.Safe(e.Field.String()), labelWidth)+"  ["+box+"]  "+m.paint(preview.Faint, e.Now))
		if e.Problem != "" {
			lines = append(lines, wrap("     "+m.paint(preview.Bad, e.Problem), width)...)
		}
		if i == f.focus {
			focusTo = len(lines)
		}
	}
	foot := slices.Concat([]string{""}, wrap("   "+m.paint(preview.Faint, f.Advice), width), m.verdictLines(f.Verdict, width))
	room := max(height-len(foot)-1, 1)
	f.top = max(min(f.top, focusFrom, len(lines)-room), focusTo-room, 0)
	if f.top+room < len(lines) {
		foot[0] = m.paint(preview.Faint, " ↓ more fields")
	}
	return slices.Concat([]string{""}, lines[f.top:min(f.top+room, len(lines))], foot)
}
