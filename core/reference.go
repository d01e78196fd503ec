package core

import "slices"

// Tie says what the deletion of an object does to another that refers to it.
type Tie uint8

// The ties.
const (
	// Lists is for a reference that does no harm when its object goes, as that of a VM to its template.
	Lists Tie = iota
	// Prefers is for one that may do harm, as a host's id among the requirements of a VM.
	Prefers
	// Requires is for one without whose object the other stops working. It blocks the deletion.
	Requires
)

// Reference is one place at which an object names another.
type Reference struct {
	// Field is where it stands.
	Field Field
	Kind  Kind
	// To has an id, or else a name. Owner may narrow a name down, in the same way.
	To, Owner Named
	// Source, unless it is empty, is the path at which the object of that name is kept.
	Source string
	Tie    Tie
	// IsInText says that the id is part of a longer text, so that it cannot be carried to another cloud.
	IsInText bool
	// Text is that text, where it stands in a part. Field then does not say in which.
	Text string
}

// HasReferences is an object that names others. Its kind's Traits.RefersTo lists their kinds.
type HasReferences interface{ References() []Reference }

// RefersByID gives the references to the objects that have those ids.
func RefersByID(field Field, kind Kind, tie Tie, ids ...ID) (all []Reference) {
	for _, id := range ids {
		if id != NoID {
			all = append(all, Reference{Field: field, Kind: kind, To: Named{ID: id}, Owner: Unresolved(""), Tie: tie})
		}
	}
	return all
}

// Means reports whether the reference can mean an object. A name without an owner can mean anyone's of that name.
func (r Reference) Means(kind Kind, object Object) bool {
	if r.Kind != kind {
		return false
	}
	if r.To.ID != NoID {
		return r.To.ID == object.Identity().ID
	}
	if file, isFile := object.(interface{ HasSource(string) bool }); isFile && r.Source != "" {
		return file.HasSource(r.Source) && r.To.Name == object.Identity().Name
	}
	referrer, hasOwner := object.(Referrer)
	if r.To.Name != object.Identity().Name || !hasOwner {
		return r.To.Name == object.Identity().Name
	}
	owner, _ := referrer.NamedIn(Field{Key: KeyOwner})
	return (r.Owner.ID == NoID || r.Owner.ID == owner.ID) && (r.Owner.Name == "" || r.Owner.Name == owner.Name)
}

// StrongestTie gives the strongest of the references that mean an object. It is false if none does.
func StrongestTie(references []Reference, kind Kind, object Object) (strongest Reference, isFound bool) {
	for _, reference := range references {
		if reference.Means(kind, object) && (!isFound || reference.Tie > strongest.Tie) {
			strongest = reference
			isFound = true
		}
	}
	return strongest, isFound
}

// Use is an object that refers to another.
type Use struct {
	By    Ref   `json:"by,omitzero"`
	Field Field `json:"field,omitzero"`
	Tie   Tie   `json:"tie,omitzero"`
}

// RefersTo lists the kinds that the objects of this one can name.
func (k Kind) RefersTo() []Kind { return traits[k].RefersTo }

// Referrers lists the kinds whose objects can refer to those of this one.
func (k Kind) Referrers() (kinds []Kind) {
	for other, given := range Sorted(traits) {
		if slices.Contains(given.RefersTo, k) {
			kinds = append(kinds, other)
		}
	}
	return kinds
}
