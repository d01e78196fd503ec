package ui

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"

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
	f.makeFields()
	f.Check(&m.draft)
	return f
}

// makeFields gives each entry a field that starts with its text.
func (f *form) makeFields() {
	f.fields = nil
	for _, e := range f.Entries {
		f.fields = append(f.fields, newField(e))
	}
	f.fields[f.focus].Focus()
}

func (f *form) title(*model) string { return f.Title() }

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
		if e.Choices != nil || e.Suggestions != nil {
			all = append(all, bind("ctrl+p", "pick", "pick from a list", func() tea.Cmd { return f.pick(m, e, "") }))
		}
		if f.Entries[len(f.Entries)-1].Section != "" {
			all = append(all,
				bind("pgdown", "next section", "the next section", act(func() { f.toSection(1) })),
				bind("pgup", "", "the section before", act(func() { f.toSection(-1) })))
		}
		return all
	}
}

func (f *form) focusOn(entry int) {
	f.fields[f.focus].Blur()
	f.focus = entry
	f.fields[f.focus].Focus()
}

// toSection goes to the first entry of another section.
func (f *form) toSection(by int) {
	for at := f.focus + by; at >= 0 && at < len(f.Entries); at += by {
		if at == 0 || f.Entries[at].Section != f.Entries[at-1].Section {
			f.focusOn(at)
			return
		}
	}
}

func (f *form) typed(m *model, msg tea.Msg) {
	e := f.Entries[f.focus]
	if key, _ := msg.(tea.KeyPressMsg); e.Choices != nil && strings.TrimSpace(key.Text) != "" {
		f.pick(m, e, key.Text)
		return
	}
	// A field's commands only blink its cursor, or would run a clipboard program.
	f.fields[f.focus].Update(msg)
	f.changed(m, e)
}

func (f *form) changed(m *model, e *browse.Entry) {
	if e.Reshapes {
		f.Reshape(&m.draft)
		f.makeFields()
	}
	f.Check(&m.draft)
}

// pick offers an entry's choices or suggestions. For a set, the one that is taken joins the others.
func (f *form) pick(m *model, e *browse.Entry, typed string) tea.Cmd {
	take := func(name string) {
		if e.IsSet {
			name = strings.Join(append(e.Items(), name), ", ")
		}
		e.Text = name
		f.makeFields()
		f.changed(m, e)
	}
	find := func(text string) (items []pickable, remark string) {
		for _, name := range slices.Concat(e.Choices, e.Suggestions) {
			item := pickable{name: preview.Safe(name), take: act(func() { take(name) })}
			if name == text {
				items = slices.Insert(items, 0, item)
			} else if strings.Contains(strings.ToLower(name), strings.ToLower(text)) {
				items = append(items, item)
			}
		}
		return items, hintIf(items == nil, "None fits that.")
	}
	return m.push(&picker{heading: "Pick " + e.Label(), label: "/", input: newInput(typed), find: find})
}

func (f *form) submit(m *model) tea.Cmd {
	if f.done != nil {
		return f.done()
	}
	told, ok := f.Stage(&m.draft)
	if !ok {
		return f.refuse(m, told)
	}
	m.pop()
	return m.say(told.Tone, told.Text)
}

// refuse goes to the first entry that has a problem.
func (f *form) refuse(m *model, told browse.Remark) tea.Cmd {
	f.focusOn(max(slices.IndexFunc(f.Entries, func(e *browse.Entry) bool { return e.Problem != "" }), 0))
	return m.say(told.Tone, told.Text)
}

func (m *model) verdictLines(v browse.Verdict, width int) []string {
	if v.Text == "" {
		return nil
	}
	return append([]string{""}, wrap("   "+m.paint(v.Tone, v.Text), width)...)
}

// columnWidths gives, for one section, those of the labels and of the fields that take one line.
func (f *form) columnWidths(section string) (labels, fields int) {
	fields = 12
	for _, e := range f.Entries {
		if e.Section != section {
			continue
		}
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
	labelWidth, fieldWidth := f.columnWidths(e.Section)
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
		field := label + "  [" + fit(box, fieldWidth) + "]"
		lines = []string{field + "  " + m.paint(core.Faint, e.Now)}
		if i == f.focus && ansi.StringWidth(lines[0]) > width {
			lines = append([]string{field}, wrap("     "+m.paint(core.Faint, e.Now), width)...)
		}
	}
	if e.Problem != "" {
		lines = append(lines, wrap("     "+m.paint(core.Bad, e.Problem), width)...)
	}
	return lines
}

func (f *form) view(m *model, width, height int) []string {
	var lines []string
	var focusFrom, focusTo int
	for i, e := range f.Entries {
		// Drawing every field of a long form would make each key slow.
		if i < f.focus-height || i > f.focus+height {
			lines = append(lines, "")
			continue
		}
		own := f.entryLines(m, i, width)
		if e.Section != "" && (i == 0 || e.Section != f.Entries[i-1].Section) {
			own = append([]string{" " + m.paint(core.Strong, e.Section)}, own...)
		}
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
