package ui

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/browse"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"github.com/charmbracelet/x/ansi"
)

// form is a browse.Form on the screen, checked as it is typed. Each entry takes one line, beside what it has now.
type form struct {
	*browse.Form
	fields     []huh.Field
	focus, top int
	// done takes the values, if they are not to be staged.
	done func() tea.Cmd
}

const widestLabel = 30

func newForm(m *model, filled *browse.Form) *form {
	f := &form{Form: filled}
	for _, e := range f.Entries {
		f.fields = append(f.fields, newField(e))
	}
	f.fields[0].Focus()
	f.Check(&m.draft)
	return f
}

func (f *form) title(*model) string { return f.Heading + " of " + f.Subject }

func (f *form) bindings(m *model) []binding {
	step := func(by int) func() tea.Cmd {
		return act(func() { f.focusOn((f.focus + by + len(f.Entries)) % len(f.Entries)) })
	}
	stage := bind("enter", "stage", "stage the values", func() tea.Cmd { return f.submit(m) })
	switch e := f.Entries[f.focus]; {
	case e.HasLines:
		return []binding{
			stage,
			bind("tab", "next", "the next field", step(1)),
			bind("shift+tab", "", "the field before", step(-1)),
			{Binding: fieldKeys.Text.NewLine, hint: "new line"},
		}
	default:
		all := []binding{
			stage,
			bind("tab down", "next", "the next field", step(1)),
			bind("shift+tab up", "", "the field before", step(-1)),
		}
		if e.Choices != nil {
			all = append(all, binding{Binding: fieldKeys.Select.Right, hint: "choose"})
		}
		return all
	}
}

func (f *form) focusOn(entry int) {
	f.fields[f.focus].Blur()
	f.focus = entry
	f.fields[f.focus].Focus()
}

func (f *form) typed(m *model, msg tea.Msg) {
	// A field's commands only blink its cursor, or would run a clipboard program.
	f.fields[f.focus].Update(msg)
	f.Check(&m.draft)
}

func (f *form) submit(m *model) tea.Cmd {
	if f.done != nil {
		return f.done()
	}
	told, ok := f.Stage(&m.draft)
	if ok {
		m.pop()
	} else if wrong := slices.IndexFunc(f.Entries, func(e *browse.Entry) bool { return e.Problem != "" }); wrong >= 0 {
		f.focusOn(wrong)
	}
	return m.say(told.Tone, told.Text)
}

func (m *model) verdictLines(v browse.Verdict, width int) []string {
	if v.Text == "" {
		return nil
	}
	return append([]string{""}, wrap("   "+m.paint(v.Tone, v.Text), width)...)
}

// columnWidths gives those of the labels, and of the fields that take one line.
func (f *form) columnWidths() (labels, fields int) {
	fields = 12
	for _, e := range f.Entries {
		labels = max(labels, ansi.StringWidth(e.Label()))
		if e.IsLong {
			fields = widestLabel
		}
		for _, choice := range e.Choices {
			fields = max(fields, ansi.StringWidth(choice)+len("<  >"))
		}
	}
	return min(labels, widestLabel), min(fields, widestLabel)
}

// fieldView leaves out the grey of a field that has no focus, which is unreadable on a light background.
func (f *form) fieldView(i, width int) string {
	view := f.fields[i].WithWidth(width).View()
	if i != f.focus {
		return ansi.Strip(view)
	}
	return view
}

func (f *form) entryLines(m *model, i, width int) []string {
	e := f.Entries[i]
	labelWidth, fieldWidth := f.columnWidths()
	gutter := "   "
	if i == f.focus {
		gutter = m.paint(core.Strong, " > ")
	}
	label := gutter + fit(e.Label(), labelWidth)
	var lines []string
	if e.HasLines {
		lines = []string{label + "  " + m.paint(core.Faint, e.Now)}
		for line := range strings.SplitSeq(f.fieldView(i, max(width-8, 8)), "\n") {
			lines = append(lines, "     │"+line)
		}
	} else {
		box, _, _ := strings.Cut(f.fieldView(i, fieldWidth), "\n")
		lines = []string{label + "  [" + fit(box, fieldWidth) + "]  " + m.paint(core.Faint, e.Now)}
	}
	if e.Problem != "" {
		lines = append(lines, wrap("     "+m.paint(core.Bad, e.Problem), width)...)
	}
	return lines
}

func (f *form) view(m *model, width, height int) []string {
	var lines []string
	var focusFrom, focusTo int
	for i := range f.Entries {
		own := f.entryLines(m, i, width)
		if i == f.focus {
			focusFrom = len(lines)
			focusTo = len(lines) + len(own)
		}
		lines = append(lines, own...)
	}
	foot := slices.Concat([]string{""}, wrap("   "+m.paint(core.Faint, f.Advice), width),
		m.verdictLines(f.Verdict, width))
	room := max(height-len(foot)-1, 1)
	f.top = max(min(f.top, focusFrom, len(lines)-room), focusTo-room, 0)
	if f.top+room < len(lines) {
		foot[0] = m.paint(core.Faint, " ↓ more fields")
	}
	return slices.Concat([]string{""}, lines[f.top:min(f.top+room, len(lines))], foot)
}
