package browse

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Form stages values for some fields of one object or of several.
type Form struct {
	Heading, Subject, Advice string
	// Rows is empty for the form of a rollout or a window.
	Rows    []*Row
	Entries []*Entry
	// Verdict is what the planner made of the values at the last Check.
	Verdict  Verdict
	isWindow bool
}

// Entry is one line of a form. Left empty, it keeps what the objects have.
type Entry struct {
	Field core.Field
	// Now tells what the objects have; Choices, if there are any, are all that it takes.
	Now     string
	Choices []string
	// Usage has a bar if the field is a limit that is in force.
	Usage kind.Cell
	// IsLong asks for a wide field, and HasLines for one of several lines.
	IsLong, HasLines bool
	// IsSecret says that Text must not be shown.
	IsSecret bool
	// Text is what has been typed, and Problem what was wrong with it at the last Check.
	Text, Problem string
	// held is the text that stands for what the objects have, if an edit starts from that.
	held                 string
	wasStaged, takesNull bool
}

const null = "null"

// value is false if the entry keeps what there is.
func (e *Entry) value() (core.Value, bool) {
	text := strings.TrimSpace(e.Text)
	if e.IsSecret {
		return core.Secret(e.Text), e.Text != ""
	}
	if text == null && (e.Choices == nil || e.takesNull) {
		return core.Value{}, true
	}
	return core.Plain(text), text != "" && text != e.held
}

// Label gives the entry's name as a spec has it.
func (e *Entry) Label() string {
	if e.Field.Is(core.Key(kind.NewName.Name)) {
		return kind.NewName.SpecName()
	}
	return preview.Safe(e.Field.String())
}

func (f *Form) fill(draft *spec.Draft) {
	for _, e := range f.Entries {
		var staged core.Value
		staged, e.wasStaged = CommonlyStaged(draft, f.Rows, e.Field)
		switch {
		case e.IsSecret && e.wasStaged:
			// An empty field keeps it.
			e.wasStaged = false
			e.Now = "one is staged"
		case !e.wasStaged:
			e.Text = e.held
		case staged.IsAbsent():
			e.Text = null
		default:
			e.Text = staged.Reveal()
		}
	}
}

// Check judges what has been typed, and reports whether it can be staged.
func (f *Form) Check(draft *spec.Draft) bool {
	if f.isWindow {
		return f.Window().Given
	}
	if len(f.Rows) == 0 {
		return f.Rollout().Given
	}
	var sound []spec.Setting
	for _, e := range f.Entries {
		e.Problem = ""
		value, given := e.value()
		if !given {
			continue
		}
		setting := spec.Setting{Object: f.Rows[0].Ref, Field: e.Field, Value: value}
		alone := judgeForm(setting)
		// The values of a part that has no id yet mean something only together.
		if !isOfNewPart(f.Rows[0].Def, e.Field) {
			alone = Judge(draft, f.Rows, setting)
		}
		if alone.Refuses {
			e.Problem = alone.Text
		} else {
			sound = append(sound, setting)
		}
	}
	f.Verdict = Judge(draft, f.Rows, sound...)
	return !f.Verdict.Refuses && !f.HasProblem()
}

func isOfNewPart(def *kind.Def, field core.Field) bool {
	part, _ := def.Field(field).Type.(kind.Part)
	return (part.By == kind.ByKeys || part.IsMap) && len(field.Of) == 0
}

// HasProblem reports whether an entry had one at the last Check.
func (f *Form) HasProblem() bool {
	return slices.ContainsFunc(f.Entries, func(e *Entry) bool { return e.Problem != "" })
}

// Stage stages the values if they pass Check, drops those that have been emptied, and tells of that.
func (f *Form) Stage(draft *spec.Draft) (told Remark, ok bool) {
	if !f.Check(draft) {
		return Remark{Text: "Nothing was staged: correct the value first.", Tone: core.Bad}, false
	}
	staged := 0
	for _, e := range f.Entries {
		value, given := e.value()
		differs := func(r *Row) bool { return r.Object.Value(e.Field) != value }
		if given && (e.Choices == nil || slices.ContainsFunc(f.Rows, differs)) {
			Stage(draft, f.Rows, e.Field, value)
			staged++
		} else if e.wasStaged || given {
			Unstage(draft, f.Rows, e.Field)
		}
	}
	return Remark{Text: "Staged " + core.Count(staged, "value") + " for " + f.Subject + ".", Tone: core.Good}, true
}
