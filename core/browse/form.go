package browse

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Form stages values for some fields of one object or of several, or for new objects.
type Form struct {
	Heading, Subject, Advice string
	// Rows is empty for the form of new objects, and for that of a rollout, a window or a run.
	Rows    []*Row
	Entries []*Entry
	// Verdict is what the planner made of the values at the last Check.
	Verdict Verdict

	def   *kind.Def
	cloud *core.Snapshot
	// check takes the place of the planner, for a form that is not about objects that exist.
	check func() bool
	// refuses is kind.EditForm.Refuses.
	refuses func([]kind.Listed, func(core.Field) string) (core.Field, string)
}

// Title names the form.
func (f *Form) Title() string { return strings.TrimSuffix(f.Heading+" of "+f.Subject, " of ") }

func (f *Form) fill(draft *spec.Draft) {
	for _, e := range f.Entries {
		var staged core.Value
		staged, e.wasStaged = CommonlyStaged(draft, f.Rows, e.Field)
		switch {
		case e.wasStaged && (e.IsSecret || staged.IsSecret()):
			// An empty field keeps it.
			e.wasStaged = false
			e.Now = "one is staged"
		case !e.wasStaged:
			e.Text = cmp.Or(e.Text, e.held)
		case staged.IsAbsent():
			e.Text = null
		default:
			e.Text = staged.Reveal()
		}
	}
}

// settingOf gives what an entry asks for an object. It is false if the entry keeps what there is.
func (f *Form) settingOf(e *Entry, object core.Ref) (spec.Setting, bool) {
	value, isGiven := e.value()
	if isGiven {
		value = f.masker().Mask(e.Field, value)
	}
	return spec.Setting{Object: object, Field: e.Field, Value: value}, isGiven
}

// Check judges what has been typed, and reports whether it can be staged.
func (f *Form) Check(draft *spec.Draft) bool {
	if f.check != nil {
		return f.check()
	}
	created := draft.NewObjects()
	var sound []spec.Setting
	var last *Entry
	for _, e := range f.Entries {
		e.Problem = ""
		setting, isGiven := f.settingOf(e, f.Rows[0].Ref)
		if !isGiven {
			continue
		}
		alone := judgeForm(setting)
		// The values of a part that has no id yet mean something only together. An object that is yet to be created
		// is known only to the preview.
		if !isOfNewPart(f.def, e.Field) && !e.namesAny(created) {
			alone = Judge(draft, f.Rows, setting)
		}
		if alone.Refuses {
			e.Problem = alone.Text
		} else if !e.namesAny(created) {
			sound = append(sound, setting)
			last = e
		}
	}
	if f.refuses != nil {
		typed := func(field core.Field) string { return strings.TrimSpace(f.Entries[f.indexOf(field)].Text) }
		if field, why := f.refuses(objectsOf(f.Rows), typed); why != "" {
			f.Entries[f.indexOf(field)].Problem = preview.Safe(why)
			f.Verdict = Verdict{}
			return false
		}
	}
	f.Verdict = Judge(draft, f.Rows, spec.WithPartLabels(sound)...)
	if f.Verdict.Refuses && !f.HasProblem() {
		last.Problem = f.Verdict.Text
		f.Verdict = Verdict{}
	}
	return !f.HasProblem()
}

func isOfNewPart(def *kind.Def, field core.Field) bool {
	part, _ := def.Field(field).Type.(kind.Part)
	return (part.By == kind.ByKeys || part.IsMap) && len(field.Of) == 0
}

// HasProblem reports whether an entry had one at the last Check.
func (f *Form) HasProblem() bool {
	return slices.ContainsFunc(f.Entries, func(e *Entry) bool { return e.Problem != "" })
}

var notStaged = Remark{Text: "Nothing was staged: correct the value first.", Tone: core.Bad}

// Stage stages the values if they pass Check, drops those that have been emptied, and tells of that.
func (f *Form) Stage(draft *spec.Draft) (told Remark, ok bool) {
	if !f.Check(draft) {
		return notStaged, false
	}
	var settings []spec.Setting
	dropped := 0
	for _, e := range f.Entries {
		setting, isGiven := f.settingOf(e, f.Rows[0].Ref)
		_, isScalar := f.def.Field(e.Field).Type.(kind.Scalar)
		differs := func(r *Row) bool { return r.Object.Value(e.Field) != setting.Value }
		isNew := isGiven && (e.Choices == nil || !isScalar || slices.ContainsFunc(f.Rows, differs))
		// What was shown is replaced. What was staged for only some of the rows is added to.
		if e.wasStaged || isGiven && !isNew {
			Unstage(draft, f.Rows, e.Field)
			dropped++
		}
		if isNew {
			settings = append(settings, setting)
		}
	}
	if len(settings) == 0 && dropped == 0 {
		f.Entries[0].Problem = "Fill in at least one field."
		return Remark{Text: "Nothing was staged: no field is filled in.", Tone: core.Bad}, false
	}
	for _, setting := range spec.WithPartLabels(settings) {
		Stage(draft, f.Rows, setting.Field, setting.Value)
	}
	if len(settings) == 0 {
		return Remark{Text: "Nothing is staged for those fields of " + f.Subject + ".", Tone: core.Faint}, true
	}
	staged := "Staged " + core.Count(len(settings), "value") + " for " + f.Subject + "."
	return Remark{Text: staged, Tone: core.Good}, true
}
