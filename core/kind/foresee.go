package kind

import (
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
)

// add takes a change into the plan, and foresees what it leaves.
func (p *Planning) add(change plan.Change) {
	p.Draft.add(change)
	def := p.Kinds.Of(change.Object.Kind)
	if def.Foresee == nil || change.Deletes() {
		return
	}
	var now core.Object
	if !change.Creates() {
		if now, _ = p.Current(def.Kind, change.Object.ID); now == nil {
			return
		}
	}
	p.foreseen[core.Read{Kind: def.Kind, ID: change.Object.StandIn().ID}] = def.Foresee(p, now, change)
}

// Foreseen gives an object that has been read as the plan so far leaves it. One that the plan creates is found by its
// stand-in id. It asks for nothing.
func Foreseen[T core.Identified](p *Planning, among core.Objects[T], id core.ID) (T, core.ReadStatus) {
	if object, isChanged := p.foreseen[core.Read{Kind: among.Kind, ID: id}].(T); isChanged {
		return object, core.Seen
	}
	return among.Get(p.Cloud, id)
}

// CalledForeseen is Foreseen for the objects that have a name once the plan so far has run.
func CalledForeseen[T core.Identified](p *Planning, among core.Objects[T], name string) (called []T) {
	var ids []core.ID
	for _, object := range among.Called(p.Cloud, name) {
		ids = append(ids, object.Identity().ID)
	}
	for _, made := range p.made[label{among.Kind, name}] {
		ids = append(ids, made.StandIn().ID)
	}
	for _, id := range ids {
		if object, status := Foreseen(p, among, id); status == core.Seen && object.Identity().Name == name {
			called = append(called, object)
		}
	}
	return called
}

// AllForeseen is Foreseen for all the objects of a kind, the new ones last.
func AllForeseen[T core.Identified](p *Planning, among core.Objects[T]) []T {
	all := among.All(p.Cloud)
	for i, object := range all {
		all[i], _ = Foreseen(p, among, object.Identity().ID)
	}
	for _, change := range p.ChangesOf(among.Kind) {
		if object, status := Foreseen(p, among, change.Object.StandIn().ID); change.Creates() && status == core.Seen {
			all = append(all, object)
		}
	}
	return all
}

// RefTo refers to an object by its id or its stand-in id, under the name that it has once the plan so far has run.
func (p *Planning) RefTo(kind core.Kind, id core.ID) core.Ref {
	if made, isNew := p.standIns[id]; isNew && made.Kind == kind {
		return made
	}
	return p.underNewName(p.Cloud.RefTo(kind, id))
}

// Replay takes in the changes of a plan that has been made, so that their objects are foreseen.
func (p *Planning) Replay(changes []plan.Change) {
	for _, change := range changes {
		if change.Object.Zone == p.Site.Zone && !p.Kinds.Of(change.Object.Kind).Numerous {
			p.add(change)
		}
	}
}

// WithAdditions gives an object with what the server adds by itself to the steps of a change, or nil if it adds
// nothing. now is nil for a new object, which then has its defaults.
func (p *Planning) WithAdditions(now core.Object, change plan.Change) core.Object {
	switch def := p.Kinds.Of(change.Object.Kind); {
	case def.Additions != nil:
		return def.Additions(&Subject{Planning: p, Def: def, Ref: change.Object, Object: now, Steps: change.Steps})
	case def.Foresee != nil && now == nil:
		creation := change.Steps[0]
		isInSection := func(edit plan.Edit) bool { return edit.Field.Section != "" }
		creation.Sets = slices.DeleteFunc(slices.Clone(creation.Sets), isInSection)
		return def.Foresee(p, nil, plan.Change{Object: change.Object, Steps: []plan.Step{creation}})
	}
	return nil
}
