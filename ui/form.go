package ui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// entry is one line of a form. Left empty, it keeps what the objects have.
type entry struct {
	field core.Field
	// now tells what the objects have; choices, if there are any, are all that it takes.
	now     string
	choices []string

	input     textinput.Model
	wasStaged bool
	problem   string
}

func (e *entry) value() (core.Value, bool) {
	text := strings.TrimSpace(e.input.Value())
	if text == "null" && e.choices == nil {
		return core.Value{}, true
	}
	return core.Plain(text), text != ""
}

// form stages values for some fields of one object or of several.
type form struct {
	heading, advice string
	targets         []*row
	entries         []*entry
	focus, top      int
	// verdict is what the planner makes of the values so far.
	verdict verdict
}

func (m *model) openForm(f *form) tea.Cmd {
	for _, e := range f.entries {
		staged, ok := m.commonlyStaged(f.targets, e.field)
		if ok && staged.IsAbsent() {
			staged = core.Plain("null")
		}
		e.input, e.wasStaged = newInput(staged.Reveal()), ok
	}
	f.check(m)
	return m.push(f)
}

func (f *form) title(*model) string { return f.heading + " of " + subjectOf(f.targets) }

func (f *form) bindings(m *model) []binding {
	step := func(by int) func() tea.Cmd {
		return act(func() { f.focus = (f.focus + by + len(f.entries)) % len(f.entries) })
	}
	all := []binding{
		bind("enter", "stage", "stage the values", func() tea.Cmd { return f.submit(m) }),
		bind("tab down", "next", "the next field", step(1)), bind("shift+tab up", "", "the field before", step(-1)),
	}
	if e := f.entries[f.focus]; e.choices != nil {
		choose := func(by int) func() tea.Cmd {
			options := append([]string{""}, e.choices...)
			return act(func() {
				e.input.SetValue(options[(slices.Index(options, e.input.Value())+by+len(options))%len(options)])
			})
		}
		all = append(all, bind("right space", "choose", "the next choice", choose(1)), bind("left", "", "the choice before", choose(-1)))
	}
	return all
}

func (f *form) typed(m *model, msg tea.Msg) {
	if e := f.entries[f.focus]; e.choices == nil {
		e.input, _ = e.input.Update(msg)
		f.check(m)
	}
}

func (f *form) check(m *model) {
	var sound []spec.Setting
	for _, e := range f.entries {
		e.problem = ""
		if value, given := e.value(); given {
			setting := spec.Setting{Object: f.targets[0].ref, Field: e.field, Value: value}
			if faults := spec.Check(setting); len(faults) > 0 {
				e.problem = preview.Safe(faults[0].Message + " " + faults[0].Remedy)
			} else {
				sound = append(sound, setting)
			}
		}
	}
	f.verdict = m.tryOut(f.targets, sound)
}

func (f *form) submit(m *model) tea.Cmd {
	if wrong := slices.IndexFunc(f.entries, func(e *entry) bool { return e.problem != "" }); wrong >= 0 || f.verdict.refuses {
		if wrong >= 0 {
			f.focus = wrong
		}
		return m.say(preview.Bad, "Nothing was staged: correct the value first.")
	}
	staged := 0
	for _, e := range f.entries {
		if value, given := e.value(); given {
			m.stage(f.targets, e.field, value)
			staged++
		} else if e.wasStaged {
			for _, r := range f.targets {
				m.draft.Drop(r.ref, e.field)
			}
		}
	}
	m.pop()
	return m.say(preview.Good, "Staged "+core.Count(staged, "value")+" for "+subjectOf(f.targets)+".")
}

func (f *form) view(m *model, width, height int) []string {
	const widestLabel = 30
	labelWidth, inputWidth := 0, 12
	for _, e := range f.entries {
		labelWidth = max(labelWidth, min(ansi.StringWidth(preview.Safe(e.field.String())), widestLabel))
		for _, choice := range e.choices {
			inputWidth = max(inputWidth, min(ansi.StringWidth(choice)+4, widestLabel))
		}
	}
	var lines []string
	var focusFrom, focusTo int
	for i, e := range f.entries {
		gutter, box := "   ", fit(preview.Safe(e.input.Value()), inputWidth)
		if e.choices != nil {
			box = fit("‹ "+clip(preview.Safe(cmp.Or(e.input.Value(), "keep")), inputWidth-4)+" ›", inputWidth)
		}
		if i == f.focus {
			if gutter, focusFrom = m.paint(preview.Strong, " > "), len(lines); e.choices == nil {
				box = fit(inputView(&e.input, inputWidth), inputWidth)
			}
		}
		lines = append(lines, gutter+fit(preview.Safe(e.field.String()), labelWidth)+"  ["+box+"]  "+m.paint(preview.Faint, e.now))
		if e.problem != "" {
			lines = append(lines, wrap("     "+m.paint(preview.Bad, e.problem), width)...)
		}
		if i == f.focus {
			focusTo = len(lines)
		}
	}
	foot := slices.Concat([]string{""}, wrap("   "+m.paint(preview.Faint, f.advice), width), f.verdict.lines(m, width))
	room := max(height-len(foot)-1, 1)
	f.top = max(min(f.top, focusFrom, len(lines)-room), focusTo-room, 0)
	if f.top+room < len(lines) {
		foot[0] = m.paint(preview.Faint, " ↓ more fields")
	}
	return slices.Concat([]string{""}, lines[f.top:min(f.top+room, len(lines))], foot)
}
