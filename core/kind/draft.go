package kind

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// label names an object that may not exist yet.
type label struct {
	kind core.Kind
	name string
}

// Draft is the plan so far. The plannings of all zones add to one.
type Draft struct {
	Plan *plan.Plan

	// made holds the objects that it creates or renames, under their new names, and standIns those that it creates.
	made     map[label][]core.Ref
	standIns map[core.ID]core.Ref
	// mustBeNew holds the names for which a form has asked for a new object.
	mustBeNew map[label]bool
	// foreseen holds objects as their changes leave them, by their stand-ins.
	foreseen map[core.Read]core.Object
	// toDelete holds the objects that it is to delete, by Ref.Key.
	toDelete map[string]*Subject
	// changes and blocked go by Ref.Key.
	changes  map[string]*Planned
	blocked  map[string]bool
	lastStep core.StepID
	// textBytes is the size of the texts in its edits.
	textBytes int
	// subjects are those whose texts have been read, and so can tell which of their wishes are secrets.
	subjects []*Subject
}

// Aside gives a planning that sees the plan so far, and whose findings stay its own. It must add no change.
func (p *Planning) Aside() *Planning {
	draft := *p.Draft
	draft.Plan = &plan.Plan{Changes: p.Plan.Changes}
	draft.blocked = map[string]bool{}
	draft.toDelete = nil
	draft.subjects = nil
	aside := newPlanning(p.Kinds, p.Cloud, &draft)
	aside.Reader = p.Reader
	return aside
}

// Planned is what the plan so far does to one object.
type Planned struct {
	// Edits are in the order in which they are made.
	Edits []plan.Edit
	// values is made at the first question: most objects of a large plan are never asked about.
	values map[core.Address]value.Value
	// Last is the step after which all that is so, or 0.
	Last core.StepID
}

func newDraft(site *core.Site) *Draft {
	return &Draft{
		Plan:      &plan.Plan{Cloud: site.Cloud, Zone: site.Zone, Changes: []plan.Change{}, Findings: []core.Finding{}},
		made:      map[label][]core.Ref{},
		mustBeNew: map[label]bool{},
		standIns:  map[core.ID]core.Ref{},
		foreseen:  map[core.Read]core.Object{},
		toDelete:  map[string]*Subject{},
		changes:   map[string]*Planned{},
		blocked:   map[string]bool{},
	}
}

var nothingPlanned Planned

// Planned gives what the plan so far does to an object. It must not be changed.
func (d *Draft) Planned(object core.Ref) *Planned {
	return cmp.Or(d.changes[object.Key()], &nothingPlanned)
}

// Value gives what the plan puts into a field. It is not Given if the plan leaves the field alone.
func (p *Planned) Value(field core.Field) core.Wish[value.Value] {
	if len(p.Edits) > 0 {
		p.index()
	}
	val, isSet := p.values[field.Address()]
	return core.Wish[value.Value]{Value: val, Given: isSet}
}

func (p *Planned) index() {
	if p.values != nil {
		return
	}
	p.values = map[core.Address]value.Value{}
	for _, edit := range p.Edits {
		p.values[edit.Field.Address()] = edit.After
	}
}

func (p *Planned) add(edit plan.Edit) {
	p.Edits = append(p.Edits, edit)
	if p.values != nil {
		p.values[edit.Field.Address()] = edit.After
	}
}

// Names gives the object that the plan makes a field name, or nil.
func (p *Planned) Names(key core.Key) *core.Ref {
	for _, edit := range slices.Backward(p.Edits) {
		if edit.Field.Is(key) {
			return edit.Names
		}
	}
	return nil
}

// Assume has later changes count on a value, for which the object's own change may have no step.
func (d *Draft) Assume(object core.Ref, field core.Field, value value.Value) {
	planned := d.planning(object)
	planned.index()
	planned.values[field.Address()] = value
}

func (d *Draft) planning(object core.Ref) *Planned {
	key := object.Key()
	if d.changes[key] == nil {
		d.changes[key] = &Planned{}
	}
	return d.changes[key]
}

// add takes in a change whose steps have their numbers.
func (d *Draft) add(change plan.Change) {
	d.Plan.Changes = append(d.Plan.Changes, change)
	planned := d.planning(change.Object)
	planned.Last = change.Last()
	for _, step := range change.Steps {
		for _, edit := range step.Sets {
			planned.add(edit)
		}
	}
	if change.Creates() {
		d.standIns[change.Object.StandIn().ID] = change.Object
	}
	if named := d.underNewName(change.Object); change.Creates() || named != change.Object {
		d.made[label{named.Kind, named.Name}] = append(d.made[label{named.Kind, named.Name}], named)
		d.changes[named.Key()] = planned
	}
}

// underNewName gives an object under the name that the plan so far gives it.
func (d *Draft) underNewName(object core.Ref) core.Ref {
	name := object.Name
	for _, edit := range d.Planned(object).Edits {
		if edit.Field.Is(core.KeyName) {
			name = cmp.Or(edit.After.Reveal(), object.Name)
		}
	}
	object.Name = name
	return object
}

// Made gives the last object that the plan so far creates with that name, or renames to it.
func (d *Draft) Made(kind core.Kind, name string) (core.Ref, bool) {
	made := d.made[label{kind, name}]
	if len(made) == 0 {
		return core.Ref{}, false
	}
	return made[len(made)-1], true
}

// ChangesOf gives the changes so far to objects of the kinds.
func (d *Draft) ChangesOf(kinds ...core.Kind) (changes []plan.Change) {
	for _, change := range d.Plan.Changes {
		if slices.Contains(kinds, change.Object.Kind) {
			changes = append(changes, change)
		}
	}
	return changes
}

// ToDelete gives the subject of an object that is to be deleted once all else is planned, or nil.
func (d *Draft) ToDelete(object core.Ref) *Subject { return d.toDelete[object.Key()] }

// attachFindings gives each finding its object as the change has it: the step that creates it may have come later.
func (d *Draft) attachFindings() {
	objects := map[string]core.Ref{}
	for _, change := range d.Plan.Changes {
		objects[change.Object.Key()] = change.Object
	}
	for i, finding := range d.Plan.Findings {
		d.Plan.Findings[i].Object = cmp.Or(objects[finding.Object.Key()], finding.Object)
	}
}

// tellOfLeftOut gives each object that the plan goes without one kind of finding: why.
func (d *Draft) tellOfLeftOut(leftOut core.LeftOut) {
	d.Plan.Findings = slices.DeleteFunc(d.Plan.Findings, func(f core.Finding) bool { return leftOut.Has(f.Object) })
	for _, blockers := range core.Sorted(leftOut) {
		for _, finding := range blockers {
			finding.Message = msgLeftOutAsBlocked.With(finding.Code, finding.Message)
			finding.Object.CreatedBy = 0
			finding.Code = core.CodeLeftOut
			finding.Severity = core.Warning
			d.Plan.Findings = append(d.Plan.Findings, finding)
		}
	}
}

var msgLeftOutAsBlocked = core.DefineMessage("kind.left-out-as-blocked", "it is blocked (%s): %s")
