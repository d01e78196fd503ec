package kind

import (
	"cmp"
	"slices"

	"oneplan/core"
)

// identifyOwned gives the object that a block means, where each owner can have one of a name: the one with its id, or
// of its name or its old name. Without any, it gives the one to create. It is false if that is unclear, or unread.
func (p *Planning) identifyOwned(block core.Block) (core.Ref, bool) {
	s := p.About(block.Kind, core.Unresolved(block.Name), block.Origin)
	if !p.HasAll(block.Kind) {
		return s.Ref, false
	}
	if id := AsNumber[core.ID](block.Get(core.KeyID)); id.Given {
		return s.identifyByID(block, id)
	}
	owner := block.Get(core.KeyOwner).Value.Reveal()
	found := s.ownedBy(owner, block.Name)
	if old := block.Get(KeyRenamedFrom); old.Given && len(found) == 0 {
		found = s.ownedBy(owner, old.Value.Reveal())
	}
	switch len(found) {
	case 0:
		s.Ref.Owner = cmp.Or(owner, p.Site.Caller.Name)
		return s.Ref, true
	case 1:
		return p.Site.RefTo(block.Kind, found[0].Identity()), true
	}
	s.Block(s.Origin, ambiguous(block.Kind, found).Fix(msgSayWhich.With()))
	return s.Ref, false
}

func (s *Subject) identifyByID(block core.Block, id core.Wish[core.ID]) (core.Ref, bool) {
	found, status := s.Cloud.Pool(block.Kind).Get(id.Value)
	if status != core.Seen {
		if status != core.Absent || !block.Deletes() {
			s.Block(id.Origin, s.missingID(block.Kind, id.Value, status))
		}
		return s.Ref, false
	}
	name := core.Composed(found.Identity().Name)
	if name != core.Composed(block.Name) && name != core.Composed(block.Get(KeyRenamedFrom).Value.Reveal()) {
		s.Block(id.Origin, OtherName(block.Kind, found.Identity(), block.Name))
		return s.Ref, false
	}
	return s.Site.RefTo(block.Kind, found.Identity()), true
}

// OtherName gives the problem of a block whose id is that of an object with another name.
func OtherName(kind core.Kind, found core.Named, wanted string) *core.Problem {
	return msgOtherName.With(kind.Noun(), found.ID, found.Name, wanted, found.Name)
}

// ownedBy gives an owner's objects of a name. Without an owner it gives the caller's, or else anyone's.
// One that an unfinished run has created for the owner, and not yet handed over, counts as the owner's.
func (s *Subject) ownedBy(owner, name string) []core.Identified {
	all := s.Cloud.Pool(s.Ref.Kind).Called(name)
	of := func(user string) []core.Identified {
		return slices.DeleteFunc(slices.Clone(all), func(item core.Identified) bool {
			return core.OwnerOf(item.(core.Object)) != user
		})
	}
	callers := of(s.Site.Caller.Name)
	if owner == "" && len(callers) == 0 {
		return all
	}
	created := core.Ref{Zone: s.Site.Zone, Kind: s.Ref.Kind, ID: core.NoID, Name: name, Owner: owner}
	if owner == "" || len(of(owner)) == 0 && s.Cloud.OpenCreations[created.Key()] {
		return callers
	}
	return of(owner)
}

// FindNew gives the object that has the name of one which a plan creates, or nil. Of a kind with owners, the server
// first gives a new object to the caller.
func FindNew(cloud *core.Snapshot, ref core.Ref) (found core.Object) {
	for _, object := range (core.Objects[core.Object]{Kind: ref.Kind}).Called(cloud, ref.Name) {
		switch core.OwnerOf(object) {
		case ref.Owner:
			return object
		case cloud.Site.Caller.Name:
			found = object
		}
	}
	return found
}

var (
	msgSayWhich  = core.DefineMessage("kind.say-which", "Say which, with id or owner.")
	msgOtherName = core.DefineProblem(core.CodeNotFound, "kind.other-name",
		"%s %s is called %q, not %q.",
		"Correct the id or the name. To give it the block's name, add renamed_from = %q.")
)
