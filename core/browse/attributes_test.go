package browse

import (
	"slices"
	"testing"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/spec"
)

// A new attribute of a kind must not be left out of the forms.
func TestEveryAttributeThatSetTakesHasAForm(t *testing.T) {
	// Two say what a spec leaves unsaid, which a form never does. The third goes with any password that is typed.
	onlyInSpecs := []string{kind.Complete.Name, kind.CompleteExcept.Name, string(core.KeyChangePassword)}
	for _, view := range Views {
		if !view.CanCreate() {
			continue
		}
		def := view.Kinds[0]
		form := view.CreationForm(core.NewSnapshot(core.Site{}), &spec.Draft{})
		if _, hasAll := view.Editor(allSettings.Name); hasAll {
			form.Entries = append(form.Entries, form.attributeEntries(changesExisting)...)
		}
		for _, attribute := range spec.Attributes(def) {
			field, fault := spec.ParseAttribute(def, attribute)
			if fault != nil {
				field = core.Field{Section: core.Section(attribute[:len(attribute)-1])}
			}
			hasEditor := slices.ContainsFunc(view.Editors, func(e Editor) bool {
				return e.Name == attribute || e.Section != "" && e.Section == field.Section
			})
			if form.indexOf(field) < 0 && !hasEditor && !slices.Contains(onlyInSpecs, attribute) {
				t.Errorf("no form of %s has %s", def.Kind, attribute)
			}
		}
	}
}
