package kind

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Recheck blocks each change of an older plan that can no longer be made: an object that it refers to is not
// what it was, or a rule of its kind no longer holds.
func (p *Planning) Recheck(changes []plan.Change) {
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
		s.recheckNameAndLock()
		if s.Def.Recheck != nil {
			s.Def.Recheck(s)
		}
		if slices.ContainsFunc(change.Steps, func(step plan.Step) bool { return step.Op == plan.OpDelete }) {
			s.checkDeletable()
		}
		if change.Deletes() && s.Def.Field(Contents.Address()) != nil {
			s.checkEmptied(others)
		}
		p.add(change)
		others.add(change)
	}
}

// recheckNameAndLock blocks a change of an object that has been locked since, or whose new name has been taken since.
func (s *Subject) recheckNameAndLock() {
	change := plan.Change{Object: s.Ref, Steps: s.Steps}
	hasLock := s.Def.Field(core.Field{Key: core.KeyLock}) != nil
	if s.Ref.ID == core.NoID || !hasLock && !GivesUpName(change) {
		return
	}
	object, status := s.Current(s.Ref.Kind, s.Ref.ID)
	if status != core.Seen {
		return
	}
	lock := core.Field{Key: core.KeyLock}
	level := object.Value(lock).Reveal()
	if (level == "use" || level == "manage") && !EditedTo(change.Net(), lock).Given {
		s.Block(s.Origin, msgLockedSince.With(level))
	}
	if !GivesUpName(change) {
		return
	}
	name := EditedTo(change.Net(), Name.Address()).Or(value.Plain(s.Ref.Name)).Reveal()
	owner := EditedTo(change.Net(), core.Field{Key: core.KeyOwner}).Or(value.Plain(core.OwnerOf(object))).Reveal()
	if !s.Def.Numerous {
		s.ClaimName(name, owner)
	} else if name != s.Ref.Name && s.HasNamed(s.Ref.Kind, name) {
		s.recheckNumerousName(name, owner)
	}
}

// recheckNumerousName is for a kind in which the server itself lets one owner have several objects of a name.
func (s *Subject) recheckNumerousName(name, owner string) {
	leaving := Shared(s.Planning, func(p *Planning) Leaving {
		leaving := LeavingIn(&plan.Plan{Changes: p.Older})
		for _, change := range p.Older {
			if change.Deletes() {
				leaving[core.Read{Kind: change.Object.Kind, ID: change.Object.ID}] = true
			}
		}
		return leaving
	})
	for _, other := range (core.Objects[core.Object]{Kind: s.Ref.Kind}).Called(s.Cloud, name) {
		if core.Exists(other) && core.OwnerOf(other) == owner && !leaving.Has(s.Ref.Kind, other) {
			s.Block(s.Origin, msgNameIsTaken.With(name, s.Ref.Kind.Noun()))
		}
	}
}

func (s *Subject) checkReferences(step plan.Step) {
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
	msgLockedSince = core.DefineFinding(core.CodeLocked, "kind.locked-since", "it has been locked, at the level %s", "")
	msgZoneRenamed = core.DefineFinding(core.CodeNotFound, "kind.zone-renamed",
		"zone %s: expected %q, found %q",
		"")
	msgReferenceGone = core.DefineFinding(core.CodeNotFound, "kind.reference-gone",
		"%s %s: expected %q, found none",
		"")
	msgReferenceRenamed = core.DefineFinding(core.CodeNotFound, "kind.reference-renamed",
		"%s %s: expected %q, found %q",
		"")
)
