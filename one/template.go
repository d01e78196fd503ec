package one

import (
	"cmp"
	"context"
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

// section writes a vector, or the single value that stands under the empty key.
func (t *template) section(name string, attrs value.Attrs) {
	if text, isSingle := attrs[""]; isSingle {
		t.value(name, text)
		return
	}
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

// mergeOf gives the template that makes edits of top-level keys.
func mergeOf(kind core.Kind, edits []plan.Edit) string {
	var t template
	t.merge(kind, edits)
	return t.String()
}

func (t *template) merge(kind core.Kind, edits []plan.Edit) {
	for _, edit := range edits {
		key := kind.ServerKey(edit.Field)
		name := cmp.Or(key.Name, edit.Field.Key.ServerName())
		if edit.After.IsAbsent() && !key.StaysEmpty {
			t.remove(name)
		} else {
			t.value(name, key.Text(edit.After))
		}
	}
}

// updateSections sends each section that the edits touch whole, because a merge replaces all of a name. What the
// model lacks of them stays as it is, and so does ciphertext.
func (z zone) updateSections(ctx context.Context, prefix string, target core.Ref, edits []plan.Edit) (core.ID, error) {
	element := "TEMPLATE"
	if target.Kind == model.KindVM {
		element = "USER_TEMPLATE"
	}
	decode := func(n *node) model.Settings { return n.at(element).settings() }
	stored, err := object(ctx, z.Client, decode, prefix+"info", int(target.ID))
	if err != nil {
		return core.NoID, err
	}
	sections := model.Sections{}
	maps.Copy(sections, stored.Sections)
	var touched []string
	for _, edit := range edits {
		touched = append(touched, sections.Edit(edit))
	}
	result, err := z.write(ctx, prefix+"update", int(target.ID), attributesOf(nil, sections, touched), mergeTemplate)
	return result, withoutSecretsOf(z.site, &model.Resource{Settings: stored}, err)
}
