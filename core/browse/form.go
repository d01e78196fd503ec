package browse

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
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

// Fingerprint differs once another part has the id of one that the form shows. It is "" if the form shows none.
func (f *Form) Fingerprint() string {
	if len(f.Rows) != 1 {
		return ""
	}
	var all []string
	for _, e := range f.Entries {
		all = append(all, f.def.Fingerprint(f.Rows[0].Object, e.Field))
	}
	return strings.Join(core.Distinct(all), "")
}

// Title names the form.
func (f *Form) Title() string { return strings.TrimSuffix(f.Heading+" of "+f.Subject, " of ") }

func (f *Form) fill(draft *spec.Draft) {
	for _, e := range f.Entries {
		var staged value.Value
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
	var entries []*Entry
	var settings []spec.Setting
	for _, e := range f.Entries {
		e.Problem = ""
		if setting, isGiven := f.settingOf(e, f.Rows[0].Ref); isGiven {
			e.Problem = judgeForm(setting).Text
			// An object that is yet to be created is known only to the preview.
			if e.Problem == "" && !e.namesAny(created) {
				entries = append(entries, e)
				settings = append(settings, setting)
			}
		}
	}
	f.Verdict = Verdict{}
	if f.refuses != nil && f.refuse(f.refuses(objectsOf(f.Rows), f.typed)) {
		return false
	}
	verdict := Judge(draft, f.Rows, spec.WithPartLabels(settings)...)
	if verdict.Refuses {
		f.blame(draft, entries, settings, verdict)
	} else {
		f.Verdict = verdict
	}
	return !f.HasProblem()
}

// blame finds the entries at fault in a form that is refused as a whole. Those are the ones that are refused for the
// same reason by themselves and beside each other entry, or else the last.
func (f *Form) blame(draft *spec.Draft, entries []*Entry, settings []spec.Setting, whole Verdict) {
	for i, e := range entries {
		// The values of a part that has no id yet mean something only together.
		if isOfNewPart(f.def, e.Field) {
			continue
		}
		alone := Judge(draft, f.Rows, settings[i])
		mends := func(other spec.Setting) bool {
			return !isOfNewPart(f.def, other.Field) && !Judge(draft, f.Rows, settings[i], other).Refuses
		}
		if alone.Refuses && !slices.ContainsFunc(settings, mends) {
			e.Problem = alone.Text
		}
	}
	if !f.HasProblem() {
		entries[len(entries)-1].Problem = whole.Text
	}
}

// typed gives the text of a field's entry.
func (f *Form) typed(field core.Field) string {
	return strings.TrimSpace(f.Entries[f.indexOf(field)].Text)
}

// refuse gives a field's entry a problem, unless why is empty. It reports whether it did.
func (f *Form) refuse(field core.Field, why string) bool {
	if why != "" {
		f.Entries[f.indexOf(field)].Problem = preview.Safe(why)
	}
	return why != ""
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
