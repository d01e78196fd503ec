package browse

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/preview"
)

// Group is a heading with what stands under it in an object's details. Its facts may have several lines.
type Group struct {
	Heading string
	Facts   []preview.Fact
}

// Details gives all that is shown of a row's object, with its secrets masked.
func Details(r *Row) (groups []Group) {
	list := r.Def.List
	given := []kind.FactGroup{{Heading: Title(r.Ref.Kind.Noun()), Facts: r.Facts()}}
	if list.Details != nil {
		given = list.Details(r.Listed)
	}
	for _, line := range r.Def.Fields {
		if _, isMap := line.Type.(kind.Texts); isMap {
			given = append(given, textsOf(r, core.Section(line.Name)))
		}
	}
	for _, g := range given {
		group := Group{Heading: g.Heading}
		for _, fact := range g.Facts {
			if fact.Text != "" {
				group.Facts = append(group.Facts, preview.Fact{
					Label: preview.Safe(fact.Label),
					Text:  preview.SafeLines(fact.Text),
				})
			}
		}
		if group.Facts != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

func textsOf(r *Row, section core.Section) kind.FactGroup {
	group := kind.FactGroup{Heading: Title(string(section))}
	masker := r.Masker()
	for _, field := range r.Object.FieldsIn(section) {
		isTold := section == core.SectionTags && slices.Contains(r.Def.List.TagsInDetails, field.Key)
		if value := r.Object.Value(field); !isTold && (value.Reveal() != "" || value.IsSealed()) {
			group.Facts = append(group.Facts, kind.Fact{Label: string(field.Key), Text: masker.Stored(field).String()})
		}
	}
	slices.SortFunc(group.Facts, func(a, b kind.Fact) int { return cmp.Compare(a.Label, b.Label) })
	return group
}

var capitals = map[string]string{
	"id":   "ID",
	"ip":   "IP",
	"os":   "OS",
	"cpu":  "CPU",
	"vcpu": "vCPU",
	"vm":   "VM",
	"vms":  "VMs",
}

// Title gives a name as a heading: "CPU model" for cpu_model.
func Title(name string) string {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(name), "_", " "))
	for i, word := range words {
		if i == 0 {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		words[i] = cmp.Or(capitals[word], words[i])
	}
	return strings.Join(words, " ")
}
