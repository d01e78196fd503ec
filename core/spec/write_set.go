package spec

import (
	"cmp"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

func (w *writer) set(name string, settings []plan.Setting) {
	lists := map[core.Key][]string{}
	var replaced []string
	for _, setting := range settings {
		field := setting.Field
		old, replaces := strings.CutPrefix(string(field.Key), kind.ReplacePrefix)
		switch {
		case w.def.IsOnly(field):
			lists[KeyOnly] = w.only(setting)
		case replaces:
			replaced = append(replaced, quoted(old)+" = "+quoted(setting.Value.Reveal()))
		case setting.Value.IsAbsent():
			lists[KeyRemove] = append(lists[KeyRemove], writtenItem(setting))
		default:
			lists[KeyAdd] = append(lists[KeyAdd], writtenItem(setting))
		}
	}

	var parts []string
	for key, items := range core.Sorted(lists) {
		parts = append(parts, fmt.Sprintf("%s = [%s]", key, strings.Join(items, ", ")))
	}
	if replaced != nil {
		parts = append(parts, fmt.Sprintf("%s = { %s }", KeyReplace, strings.Join(replaced, ", ")))
	}
	w.assign(name, "{ "+strings.Join(parts, ", ")+" }")
}

func writtenItem(setting plan.Setting) string {
	if of := setting.Field.Of; len(of) > 0 {
		return writtenRef(of[len(of)-1])
	}

	// An item that is removed is known by its key.
	return quoted(cmp.Or(setting.Value.Reveal(), string(setting.Field.Key)))
}

func (w *writer) only(setting plan.Setting) (items []string) {
	if t, isTexts := w.def.Field(setting.Field).Type.(kind.Items); isTexts {
		return quotedAll(typedList(setting.Value, t.Separator))
	}
	for _, member := range kind.MembersOfOnly(setting.Value) {
		items = append(items, writtenRef(member.Ref("")))
	}
	return items
}

func quotedAll(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, quoted(text))
	}
	return all
}
