package preview

import (
	"cmp"
	"encoding/base64"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Row is one field that changes.
type Row struct {
	Field string
	// Before is empty for a field of a new object. With a Diff, both are.
	Before, After string
	Remark        string
	// Diff holds the lines of a long value, each behind "+", "-", " " or "@".
	Diff []string

	// isSet says that the lines are the entries of a set, in no order that matters.
	isSet bool
	// isText says that the field takes any text.
	isText bool
}

// longestInline is the most characters that a value has if it is shown beside its field.
const longestInline = 48

func rowOf(def *kind.Def, edit plan.Edit, isNew bool) Row {
	row := Row{Field: Safe(edit.Field.String()), Remark: Safe(edit.Remark.String()), isText: edit.Field.HoldsText()}
	line := def.Field(edit.Field)
	switch t := line.Type.(type) {
	case kind.Keyed:
		return recordRow(line.Label, t, edit, isNew)
	case kind.Members:
		if isNew && edit.After.IsAbsent() {
			row.After = "not a member"
			return row
		}
	case kind.Entries:
		row.Field = line.Label
		row.Diff = []string{"+" + Safe(string(edit.Field.Key))}
		if edit.After.IsAbsent() {
			row.Diff = []string{"-" + Safe(string(edit.Field.Key))}
		}
		return row
	default:
		// An action has no value from before.
		isNew = isNew || line.Command
	}
	before := visibleText(edit.Before)
	after := visibleText(edit.After)
	isLong := func(text string) bool {
		return strings.Contains(text, "\n") || utf8.RuneCountInString(text) > longestInline
	}
	isList := edit.Before.Shape() == value.ShapeRecords || edit.After.Shape() == value.ShapeRecords
	if isList || edit.Field.HoldsText() && !edit.After.IsWhollySecret() && (!isNew || !edit.After.IsAbsent()) {
		row.Diff = setDiff(def, edit)
		if row.Diff != nil {
			row.isSet = true
		} else if old, current, ok := decoded(edit); ok {
			row.Remark = "decoded from base64"
			row.Diff = diff(old, current)
		} else if isLong(before) || isLong(after) {
			row.Diff = diff(before, after)
		}
	}
	switch {
	case len(row.Diff) > 0 && edit.After.IsAbsent() && !row.isSet:
		row.Remark = strings.TrimSuffix("removed; "+row.Remark, "; ")
	case len(row.Diff) > 0 && edit.Before.IsWhollySecret():
		row.Remark = strings.TrimSuffix("replaces a secret; "+row.Remark, "; ")
	case len(row.Diff) > 0:
	case isNew:
		row.After = show(def, edit, edit.After)
	default:
		row.Before = show(def, edit, edit.Before)
		row.After = show(def, edit, edit.After)
		row.Remark = Safe(edit.Remark.String())
	}
	if edit.Before.IsPartlySecret() && edit.After.IsPartlySecret() {
		remark := maskedPartChanges
		if edit.KeepsSecrets {
			remark = "the masked part stays"
		}
		row.Remark = strings.TrimPrefix(row.Remark+"; "+remark, "; ")
	}
	if from := sourceText(edit.After.Source()); from != "" {
		row.Remark = Safe(strings.TrimSpace(from + " " + row.Remark))
	} else if !edit.Formula.IsAbsent() && !edit.Formula.IsSecret() {
		row.Remark = Safe(strings.TrimSpace("from " + value.UnitText.Show(edit.Formula) + " " + row.Remark))
	}
	return row
}

const maskedPartChanges = "the masked part changes"

func sourceText(source value.Source) string {
	switch name, isVariable := strings.CutPrefix(source.Env, value.VariablePrefix); {
	case source.Generated:
		return "generated"
	case isVariable:
		return "from var." + name
	case source.Env != "":
		return "from $" + source.Env
	}
	return ""
}

// recordRow gives one record of a kind.Keyed. A record that changes has a line for before, and one for after.
func recordRow(label string, t kind.Keyed, edit plan.Edit, isNew bool) Row {
	row := Row{Field: label, Remark: Safe(edit.Remark.String())}
	// Only the ids that stay have names among the mentions.
	staying := maps.Clone(edit.Mentions)
	maps.DeleteFunc(staying, func(key core.Key, _ []core.Ref) bool {
		return edit.Before.Record()[key] != edit.After.Record()[key]
	})
	before := Safe(t.Line(edit.Before.Record(), staying))
	after := Safe(t.Line(edit.After.Record(), edit.Mentions))
	switch {
	case isNew && before == "":
		row.After = after
	case before == "" || after == "":
		row.Before = cmp.Or(before, value.Value{}.String())
		row.After = cmp.Or(after, value.Value{}.String())
	default:
		row.Diff = []string{"-" + before, "+" + after}
	}
	return row
}

// partRow gives a part that comes or goes on one line, with its values among the edits.
func partRow(def *kind.Def, whole plan.Edit, edits []plan.Edit, isNew bool) Row {
	var values []string
	for _, edit := range edits {
		if !edit.Field.IsIn(whole.Field) || edit.Field.IsPart() || def.Inner(edit.Field).Unshown {
			continue
		}
		name := string(edit.Field.Key)
		text := def.Show(edit.Field, cmp.Or(edit.After, edit.Before))
		if last := len(edit.Field.Of) - 1; last >= len(whole.Field.Of) {
			name = def.Inner(edit.Field).Label
			text = edit.Field.Of[last].Name
		}
		if edit.After.IsAbsent() != whole.After.IsAbsent() {
			name = "without " + name
		}
		values = append(values, name+" "+text)
	}
	row := Row{
		Field:  Safe(whole.Field.String()),
		After:  Safe(strings.Join(values, ", ")),
		Remark: Safe(whole.Remark.String()),
	}
	none := value.Value{}.String()
	if whole.After.IsAbsent() {
		row.Before = row.After
		row.After = none
	} else if !isNew {
		row.Before = none
	}
	return row
}

func show(def *kind.Def, edit plan.Edit, value value.Value) string {
	text := def.Show(edit.Field, value)
	if !edit.Default.IsAbsent() && value.Reveal() == "default" {
		text += " (" + def.Show(edit.Field, edit.Default) + ")"
	}
	return Safe(text)
}

// setDiff gives the entries of a set or a list that go, come and stay, or nil if none goes or comes.
func setDiff(def *kind.Def, edit plan.Edit) (lines []string) {
	if list, isList := def.Field(edit.Field).Type.(kind.Records); isList && edit.Mentions != nil {
		edit.Before = list.WithNames(edit.Before, edit.Mentions)
		edit.After = list.WithNames(edit.After, edit.Mentions)
	}
	before, wasSet := def.Lines(edit.Field, edit.Before)
	after, isSet := def.Lines(edit.Field, edit.After)
	if !wasSet || !isSet {
		return nil
	}
	old := map[string]bool{}
	current := map[string]bool{}
	for _, item := range after {
		current[item] = true
	}
	for _, item := range before {
		old[item] = true
		if !current[item] {
			lines = append(lines, "-"+Safe(item))
		}
	}
	var kept []string
	for _, item := range after {
		if old[item] {
			kept = append(kept, " "+Safe(item))
		} else {
			lines = append(lines, "+"+Safe(item))
		}
	}
	if lines == nil {
		return nil
	}
	return append(kept, lines...)
}

// visibleText gives as much of a value as may be shown.
func visibleText(value value.Value) string {
	if value.IsAbsent() || value.IsWhollySecret() {
		return ""
	}
	return value.String()
}

// decoded gives the texts behind values in base64, which is how scripts are stored.
func decoded(edit plan.Edit) (before, after string, ok bool) {
	behind := func(value value.Value) (string, bool) {
		if value.Outline().Encoded {
			return value.Outline().String(), true
		}
		text, err := base64.StdEncoding.DecodeString(visibleText(value))
		return string(text), err == nil && utf8.Valid(text)
	}
	before, isOldText := behind(edit.Before)
	after, isNewText := behind(edit.After)
	isEncoded := edit.Field.IsEncoded() || edit.Before.Outline().Encoded || edit.After.Outline().Encoded
	return before, after, isEncoded && isOldText && isNewText
}

// diff is empty if the texts differ in no more than a last line end.
func diff(before, after string) []string {
	ended := func(text string) string {
		if text == "" {
			return ""
		}
		return strings.TrimSuffix(text, "\n") + "\n"
	}
	const headerLines = 3 // two file names and the first hunk's place
	var lines []string
	for line := range strings.Lines(udiff.Unified("", "", ended(before), ended(after))) {
		lines = append(lines, Safe(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	return lines[min(headerLines, len(lines)):]
}
