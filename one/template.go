package one

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The type parameter of update calls. Replace, the server's default, erases all that is not sent.
const (
	replaceTemplate = 0
	mergeTemplate   = 1
)

// template writes the XML form, the only one that keeps quotes, backslashes and empty values whole.
type template struct{ body strings.Builder }

func (t *template) String() string { return "<TEMPLATE>" + t.body.String() + "</TEMPLATE>" }

func (t *template) value(key, text string) {
	// The planner refuses "]]>", which cannot be stored. Split, it could at least end no element.
	t.body.WriteString("<" + key + "><![CDATA[" + strings.ReplaceAll(text, "]]>", "]]]]><![CDATA[>") + "]]></" + key +
		">")
}

func (t *template) section(name string, attrs value.Attrs) {
	t.body.WriteString("<" + name + ">")
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		t.value(key, attrs[key])
	}
	t.body.WriteString("</" + name + ">")
}

// remove deletes a key in a merge, by sending an empty section in its place.
func (t *template) remove(key string) { t.body.WriteString("<" + key + "><X/></" + key + ">") }

// wholeTemplate gives the template that has the single values and the sections.
func wholeTemplate(singles value.Attrs, vectors map[string][]value.Attrs) string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(singles)), maps.Keys(vectors))
	isEmpty := func(name string) bool {
		_, isSingle := singles[name]
		return !isSingle && !slices.ContainsFunc(vectors[name], func(attrs value.Attrs) bool { return len(attrs) > 0 })
	}
	return attributesOf(singles, vectors, slices.DeleteFunc(names, isEmpty))
}

// attributesOf gives the template for a merge of the attributes that have those names. Each replaces all of its name,
// so a section is sent whole, and so are all disks if one is.
func attributesOf(singles value.Attrs, vectors map[string][]value.Attrs, names []string) string {
	var t template
	for _, name := range core.Distinct(names) {
		text, isSingle := singles[name]
		sections := slices.DeleteFunc(slices.Clone(vectors[name]), func(attrs value.Attrs) bool {
			return len(attrs) == 0
		})
		for _, section := range sections {
			t.section(name, section)
		}
		if isSingle {
			t.value(name, text)
		} else if len(sections) == 0 {
			t.remove(name)
		}
	}
	return t.String()
}

func yesOrNo(value value.Value) string {
	if value.IsTrue() {
		return "YES"
	}
	return "NO"
}

func tagsAmong(edits []plan.Edit) []plan.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e plan.Edit) bool { return e.Field.Section != core.SectionTags })
}

var driverKeys = map[core.Key]string{model.KeyIMDriver: "IM_MAD", model.KeyVMDriver: "VM_MAD"}

// mergeOf gives the template that makes edits of top-level keys.
func mergeOf(edits []plan.Edit) string {
	var t template
	t.merge(edits)
	return t.String()
}

func (t *template) merge(edits []plan.Edit) {
	for _, edit := range edits {
		key := edit.Field.Key
		switch reservation := model.ReservationKeys[key]; {
		case reservation != "":
			// An empty reservation is inherited, and is how the server itself leaves one unset.
			t.value(reservation, edit.After.Reveal())
		case edit.After.IsAbsent():
			t.remove(key.ServerName())
		default:
			t.value(cmp.Or(driverKeys[key], key.ServerName()), edit.After.Reveal())
		}
	}
}
