package browse

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// InBrief gives a value on one line.
func InBrief(value value.Value) string {
	const longest = 200
	first, rest, several := strings.Cut(value.String(), "\n")
	if several {
		return preview.Safe(fmt.Sprintf("%.40s… (%d lines)", first,
			strings.Count(strings.TrimSuffix(rest, "\n"), "\n")+2))
	}
	return preview.Safe(fmt.Sprintf("%.*s", longest, first))
}

// StagedText gives a staged value on one line.
func StagedText(value value.Value) string {
	switch {
	case value.IsAbsent():
		return "(remove)"
	case value.Reveal() == "":
		return `""`
	}
	return InBrief(value)
}

// Describe gives a staged setting's object, field and value, each on one line.
func Describe(setting spec.Setting) (object, field, val string) {
	object = preview.Safe(setting.Object.String())
	if setting.Object.ID == core.NoID && !setting.Object.Kind.IsSingle() {
		object = "new " + object
	}
	if setting.Field.Is(core.KeyDelete) && setting.Value == value.Bool(false) {
		return object, "exists", "true"
	}
	return object, preview.Safe(setting.Field.String()), StagedText(setting.Value)
}

// AsText gives what is staged as a spec file, and as commands. In the place of either it may say why there is none.
func AsText(draft *spec.Draft) (asSpec, asCommands string) {
	text, err := draft.HCL()
	asSpec = string(text)
	if err != nil {
		asSpec = "# There is no spec for this: " + strings.TrimSuffix(err.Error(), ".") + "."
	}
	lines, err := draft.Commands()
	asCommands = strings.Join(lines, "\n")
	if err != nil {
		asCommands = "# There is no command for this: " + err.Error() + "."
	}
	return preview.SafeLines(strings.TrimSpace(asSpec)), preview.SafeLines(asCommands)
}

// Stage sets a field for all the rows. What is added to a set, or removed from one, joins what is staged for that.
func Stage(draft *spec.Draft, rows []*Row, field core.Field, value value.Value) {
	key := spec.SetKeyOf(field)
	joins := key == spec.KeyAdd || key == spec.KeyRemove || key == spec.KeyReplace
	for _, r := range rows {
		setting := spec.Setting{Object: r.Ref, Field: field, Value: value}
		setting.Fingerprint = r.Def.Fingerprint(r.Object, field)
		if staged, has := draft.Get(r.Ref, field); has && joins && staged != value {
			setting.Value, _ = spec.Joined(r.Def, field, staged, value)
		}
		draft.Put(setting)
	}
}

// Unstage drops what is staged for a field of the rows.
func Unstage(draft *spec.Draft, rows []*Row, field core.Field) {
	for _, r := range rows {
		draft.Drop(r.Ref, field)
	}
}

// CommonlyStaged gives the value that all the rows have staged for a field, if there is one.
func CommonlyStaged(draft *spec.Draft, rows []*Row, field core.Field) (value.Value, bool) {
	first, staged := draft.Get(rows[0].Ref, field)
	for _, r := range rows[1:] {
		if val, also := draft.Get(r.Ref, field); !staged || !also || val != first {
			return value.Value{}, false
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
