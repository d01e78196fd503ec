package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// FaultsOf gives the blockers that any VM from the subject would meet, if that were this template.
// What passes with time, such as an address that is taken now, is not among them.
func FaultsOf(s *kind.Subject, template *model.Template) []core.Finding {
	aside := s.Aside()
	if !aside.HasAll(model.KindNetwork) {
		return nil
	}
	vm := describe(aside, template, true)
	vm.Lock = model.Lock{}
	vm.Ownership = template.Ownership
	t := newTarget(aside.About(model.KindVM, core.Unresolved(s.Ref.Name), s.Origin), vm)
	t.template = s.Ref
	t.blank = vm
	t.isOnlyDescribed = true
	t.want = wishesOf(&t.Want)
	d := unchanged(t)
	checkConfiguration(d)
	checkTopology(d)
	resourceCheck{draft: d}.checkResources()
	checkTemplateValues(d)
	s.After = append(s.After, t.After...)
	return slices.DeleteFunc(aside.Plan.Findings, func(f core.Finding) bool { return f.Severity != core.Blocker })
}
