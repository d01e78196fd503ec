package browse

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/value"
)

// Entry is one line of a form. Left empty, it keeps what the objects have.
type Entry struct {
	Field core.Field
	// Section, unless it is empty, is the heading that it stands under in a long form.
	Section string
	// belongsIn is the kind that has its field, if that is not the form's own.
	belongsIn core.Kind
	// Now tells what the objects have. Choices, if there are any, are all that it takes; Suggestions are only offered.
	Now                  string
	Choices, Suggestions []string
	// None is the word for making none of the choices.
	None string
	// Usage has a bar if the field is a limit that is in force.
	Usage kind.Cell
	// IsLong asks for a wide field, and HasLines for one of several lines. IsSet says that it takes several names.
	IsLong, HasLines, IsSet bool
	// IsSecret says that Text must not be shown.
	IsSecret bool
	// Reshapes says that the other entries depend on this one; see Form.Reshape.
	Reshapes bool
	// Text is what has been typed, and Problem what was wrong with it at the last Check.
	Text, Problem string

	label string
	// held is the text that stands for what the objects have, if an edit starts from that.
	held   string
	refers core.Kind
	// isMap marks the entry for a whole map of free keys, which takes a line for each.
	wasStaged, takesNull, isEncoded, isMap bool
}

const null = "null"

// value is false if the entry keeps what there is.
func (e *Entry) value() (value.Value, bool) {
	text := strings.TrimSpace(e.Text)
	if e.IsSecret {
		text = e.Text
	}
	if e.isEncoded {
		text = base64.StdEncoding.EncodeToString([]byte(e.Text))
	}
	switch {
	case e.IsSecret:
		return value.Secret(text), text != ""
	case text == null && (e.Choices == nil || e.takesNull):
		return value.Value{}, true
	}
	return value.Plain(text), text != "" && text != e.held
}

// Label gives the entry's name as a spec has it.
func (e *Entry) Label() string { return preview.Safe(cmp.Or(e.label, e.Field.String())) }

// Items gives the names that stand in the text of a set.
func (e *Entry) Items() (items []string) {
	for item := range strings.SplitSeq(e.Text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// namesAny reports whether the text has the name of one of the objects.
func (e *Entry) namesAny(objects []core.Ref) bool {
	return slices.ContainsFunc(objects, func(object core.Ref) bool {
		return object.Kind == e.refers && slices.Contains(e.Items(), object.Name)
	})
}
