package kind

import (
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// This file decides whether an object is the one that a run has created. Only proof makes it so: the server's reply,
// or the mark that was sent with the creation, together with the name and the owner.

// AnyCreation is the Def.CarriesMark of a kind whose creations all take a template.
func AnyCreation(plan.Step) bool { return true }

// MarkOf gives the mark that a change's creation sends, or "" if it can send none.
func (d *Def) MarkOf(plan core.PlanID, change plan.Change) string {
	if d.CarriesMark == nil || !change.Creates() || !d.CarriesMark(change.Steps[0]) {
		return ""
	}
	return core.MarkOf(plan, change.Object)
}

// Recognise says what an object is to a creation whose reply never came. It is false for an object that is not
// the run's. One that can carry no mark is only assumed to be, unless it has no name and is nothing but its values.
func (d *Def) Recognise(run *history.Run, change plan.Change, object core.Object) (history.Creation, bool) {
	owner := core.OwnerOf(object)
	hasSent := func(attempt history.Attempt) bool { return attempt.By.User == owner }
	hasOwner := owner == "" || owner == change.Object.Owner || slices.ContainsFunc(run.Attempts, hasSent)
	mark := d.MarkOf(run.Plan.ID, change)
	if !hasOwner || object.Identity().Name != change.Object.Name ||
		mark != "" && object.Value(core.MarkField).Reveal() != mark || mark == "" && !isAsCreated(change, object) {
		return history.Creation{}, false
	}
	return history.Creation{Made: new(object.Identity().ID), IsAssumed: mark == ""}, true
}

// isAsCreated reports whether an object has the values of a creation, as far as they can be read.
func isAsCreated(change plan.Change, object core.Object) bool {
	return !slices.ContainsFunc(change.Steps[0].Sets, func(edit plan.Edit) bool {
		found := object.Value(edit.Field)
		if account, hasPassword := object.(core.HasPassword); hasPassword && edit.Field.Is(core.KeyPassword) {
			return !account.AcceptsPassword(edit.After)
		}
		isComparable := edit.Mentions == nil && !edit.After.IsSecret() && !found.IsSealed()
		return isComparable && !found.Equal(edit.After)
	})
}

// Leaving holds the objects that a plan renames or hands over. Their names are free for those that it creates.
type Leaving map[core.Read]bool

// GivesUpName reports whether a change renames an object that exists, or hands it over.
func GivesUpName(change plan.Change) bool {
	leaves := func(step plan.Step) bool { return step.Op == plan.OpRename || step.Edit(core.KeyOwner).Names != nil }
	return change.Object.CreatedBy == 0 && slices.ContainsFunc(change.Steps, leaves)
}

// LeavingIn gives those of a plan.
func LeavingIn(plan *plan.Plan) Leaving {
	leaving := Leaving{}

	for _, change := range plan.Changes {
		if GivesUpName(change) {
			leaving[core.Read{Kind: change.Object.Kind, ID: change.Object.ID}] = true
		}
	}
	return leaving
}

// Has reports whether the object is one of them.
func (l Leaving) Has(of core.Kind, object core.Identified) bool {
	return l[core.Read{Kind: of, ID: object.Identity().ID}]
}

// Listing is all objects of one kind, in which those that a plan creates are looked for.
type Listing struct {
	cloud  *core.Snapshot
	marked map[string]core.Object
}

// NewListing is for a snapshot in which the kind has been listed.
func NewListing(cloud *core.Snapshot, of core.Kind) Listing {
	l := Listing{cloud, map[string]core.Object{}}
	for _, object := range slices.Backward(core.Objects[core.Object]{Kind: of}.All(cloud)) {
		// A copy has the mark of its original, and a higher id.
		l.marked[object.Value(core.MarkField).Reveal()] = object
	}
	return l
}

// sharesName is an object of which the server lets one owner have several with one name.
type sharesName interface {
	// IsToBeHandedTo reports whether its creation for that owner has stopped short of handing it over.
	IsToBeHandedTo(owner string, cloud *core.Snapshot) bool
}

// Find gives the object with a creation's mark, or else one that stands in its way, or nil. The server first gives a
// new object to the caller, so the caller's stands in the way too, unless the two can share the name.
func (l Listing) Find(plan core.PlanID, ref core.Ref, leaving Leaving) (found core.Object) {
	if object := l.marked[core.MarkOf(plan, ref)]; object != nil {
		return object
	}
	for _, object := range (core.Objects[core.Object]{Kind: ref.Kind}).Called(l.cloud, ref.Name) {
		twin, canShareName := object.(sharesName)
		switch owner := core.OwnerOf(object); {
		case leaving.Has(ref.Kind, object):
		case owner == ref.Owner, !ref.Kind.NamesRepeat():
			return object
		case canShareName:
			if twin.IsToBeHandedTo(ref.Owner, l.cloud) {
				return object
			}
		case owner == l.cloud.Site.Caller.Name:
			found = object
		}
	}
	return found
}

// FindAmongMany is Listing.Find for a numerous kind. It searches once, for the marks and the names of all the objects.
func FindAmongMany(r *Reader, plan core.PlanID, refs []core.Ref, leaving Leaving) map[core.Ref]core.Object {
	of := refs[0].Kind
	marks := core.Term{Property: core.Property{Name: core.PropertyTag, Key: core.MarkField.Key}}
	for _, ref := range refs {
		r.HasNamed(of, ref.Name)
		marks.Values = append(marks.Values, core.MarkOf(plan, ref))
	}
	r.HasSelected(of, &core.Selector{Terms: []core.Term{marks}})

	listing := NewListing(r.Cloud, of)
	found := map[core.Ref]core.Object{}
	for _, ref := range refs {
		if object := listing.Find(plan, ref, leaving); object != nil {
			found[ref] = object
		}
	}
	return found
}

// ProofOf gives the value that tells a part from any later one with the same id and name, or "".
func (d *Def) ProofOf(object core.Object, part core.Field) string {
	t, _ := d.Field(part).Type.(Part)
	if t.Proof == "" {
		return ""
	}
	return object.Value(part.With(t.Proof)).Reveal()
}
