package browse

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// InBrief gives a value on one line.
func InBrief(value core.Value) string {
	const longest = 200
	first, rest, several := strings.Cut(value.String(), "\n")
	if several {
		return preview.Safe(fmt.Sprintf("%.40s… (%d lines)", first,
			strings.Count(strings.TrimSuffix(rest, "\n"), "\n")+2))
	}
	return preview.Safe(fmt.Sprintf("%.*s", longest, first))
}

// StagedText gives a staged value on one line.
func StagedText(value core.Value) string {
	switch {
	case value.IsAbsent():
		return "(remove)"
	case value.Reveal() == "":
		return `""`
	}
	return InBrief(value)
}

// Stage sets a field for all the rows.
func Stage(draft *spec.Draft, rows []*Row, field core.Field, value core.Value) {
	for _, r := range rows {
		draft.Put(spec.Setting{Object: r.Ref, Field: field, Value: value})
	}
}

// Unstage drops what is staged for a field of the rows.
func Unstage(draft *spec.Draft, rows []*Row, field core.Field) {
	for _, r := range rows {
		draft.Drop(r.Ref, field)
	}
}

// CommonlyStaged gives the value that all the rows have staged for a field, if there is one.
func CommonlyStaged(draft *spec.Draft, rows []*Row, field core.Field) (core.Value, bool) {
	first, staged := draft.Get(rows[0].Ref, field)
	for _, r := range rows[1:] {
		if value, also := draft.Get(r.Ref, field); !staged || !also || value != first {
			return core.Value{}, false
		}
	}
	return first, staged
}

// DropPlanned takes the settings that went into a plan out of a draft. It keeps those that have been staged anew since.
func DropPlanned(draft, planned *spec.Draft) {
	for _, setting := range planned.All() {
		if now, still := draft.Get(setting.Object, setting.Field); still && now == setting.Value {
			draft.Drop(setting.Object, setting.Field)
		}
	}
}
