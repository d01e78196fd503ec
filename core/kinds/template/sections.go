package template

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/vm"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// orderSectionEdits gives the edits of sections that go before those of the maps, and the others. The server numbers
// the sections of a name anew when one goes. So a second RAW is removed before the first, and added after it.
func orderSectionEdits(s *kind.Subject) (early, late []plan.Edit) {
	for _, edit := range s.SectionEdits() {
		key, _ := core.ParseSectionKey(edit.Field.Key)
		if first := vm.FirstIsMap[key.Name]; first != "" && len(s.Object.FieldsIn(first)) > 0 {
			early = append(early, edit)
		} else {
			late = append(late, edit)
		}
	}
	return early, late
}

// checkFirstSections blocks a template in which a later section would take the place of one that has a map.
func checkFirstSections(s *kind.Subject, after *model.Template) {
	edits := plan.Change{Steps: s.Steps}.Net()
	for name, first := range core.Sorted(vm.FirstIsMap) {
		isOfOther := func(edit plan.Edit) bool { return edit.Field.Section != first }
		ofFirst := slices.DeleteFunc(slices.Clone(edits), isOfOther)
		alone := &model.Template{Vectors: model.Sections{}}
		if all := templateOf(s.Object).Vectors[name]; len(all) > 0 {
			alone.Vectors[name] = all[:1]
		}
		if alone, _ = alone.Edited(ofFirst); alone.Vectors[name] == nil && after.Vectors[name] != nil {
			s.Block(s.Origin, msgNoFirstSection.With(first, name, first, name))
		}
	}
}

var msgNoFirstSection = core.DefineFinding(core.CodeInvalidValue, "template.no-first-section",
	"%s would be empty, and the next section called %s would take its place.",
	"Give %s a value, or remove the later sections called %s too.")
