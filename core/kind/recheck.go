package kind

import (
	"slices"
	"strings"

	"oneplan/core"
)

// Recheck blocks each change of an older plan that can no longer be made: an object that it refers to is not
// what it was, or a rule of its kind no longer holds.
func (p *Planning) Recheck(changes []core.Change) {
	p.Older = changes
	others := newSurroundings(nil)
	for _, change := range changes {
		s := &Subject{Planning: p, Def: p.Kinds.Of(change.Object.Kind), Ref: change.Object, Steps: change.Steps}
		if name := p.Site.ZoneName(s.Ref.Zone); s.Ref.ZoneName != "" && s.Ref.ZoneName != name {
			s.Block(s.Origin, msgZoneRenamed.With(s.Ref.Zone, s.Ref.ZoneName, name))
		}
		s.Planning = s.InZone(s.Ref.Zone)
		if s.Planning == nil {
			continue
		}
		for _, step := range change.Steps {
			s.checkReferences(step)
		}
		if s.Def.Recheck != nil {
			s.Def.Recheck(s)
		}
		if slices.ContainsFunc(change.Steps, func(step core.Step) bool { return step.Op == core.OpDelete }) {
			s.checkDeletable()
		}
		if change.Deletes() && s.Def.Field(Contents.Address()) != nil {
			s.checkEmptied(others)
		}
		p.add(change)
		others.add(change)
	}
}

func (s *Subject) checkReferences(step core.Step) {
	for _, edit := range step.Sets {
		for _, ref := range append(edit.References(), edit.Field.Of[len(edit.Field.Part().Of):]...) {
			s.checkReference(ref)
		}
	}
}

func (s *Subject) checkReference(ref core.Ref) {
	suffix := "#" + ref.ID.String()
	isRenamed := slices.Contains(s.made[label{ref.Kind, ref.Name}], ref)
	if ref.CreatedBy != 0 || isRenamed || ref.Name == suffix || !s.HasAll(ref.Kind) {
		return
	}
	expected := strings.TrimSuffix(ref.Name, suffix)
	switch found, status := s.Cloud.Pool(ref.Kind).Get(ref.ID); {
	case status != core.Seen:
		s.Block(s.Origin, msgReferenceGone.With(ref.Kind, ref.ID, expected))
	case found.Identity().Name != expected:
		s.Block(s.Origin, msgReferenceRenamed.With(ref.Kind, ref.ID, expected, found.Identity().Name))
	}
}

var (
	msgZoneRenamed = core.DefineProblem(core.CodeNotFound, "kind.zone-renamed",
		"zone %s: expected %q, found %q",
		"")
	msgReferenceGone = core.DefineProblem(core.CodeNotFound, "kind.reference-gone",
		"%s %s: expected %q, found none",
		"")
	msgReferenceRenamed = core.DefineProblem(core.CodeNotFound, "kind.reference-renamed",
		"%s %s: expected %q, found %q",
		"")
)
