package kind

import (
	"cmp"
	"iter"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// This file decides which object a block means. A name is looked up once, here; from then on an object is its id.
// A block's name means the object that has this name once the plan's renames are done.

// Naming is what a block says of which object it means, beside an id.
type Naming struct {
	plan.Block
	// OldName is that of renamed_from, or "".
	OldName string
}

// NamingOf reads a block.
func NamingOf(block plan.Block) Naming {
	return Naming{block, block.Get(KeyRenamedFrom).Value.Reveal()}
}

// Renames holds the new name of each object that the blocks of one kind rename.
type Renames struct {
	names map[core.ID]string
	// leaving gives the object that has each of the old names.
	leaving map[string]core.ID
	// taken holds the new names.
	taken map[string]bool
}

// RenamesIn follows the blocks' renames. A rename frees a name, so that another block can turn out to be one too.
// find gives the existing object that a block means, as far as the renames are known.
func RenamesIn(blocks []plan.Block, find func(Naming, *Renames) (core.Named, bool)) *Renames {
	renames := &Renames{map[core.ID]string{}, map[string]core.ID{}, map[string]bool{}}
	var open []Naming
	for _, block := range blocks {
		if naming := NamingOf(block); naming.OldName != "" {
			open = append(open, naming)
		}
	}
	for before := -1; before != len(open); {
		before = len(open)
		open = slices.DeleteFunc(open, func(naming Naming) bool {
			found, isFound := find(naming, renames)
			if !isFound || value.Composed(found.Name) == value.Composed(naming.Name) {
				return false
			}
			if !renames.Has(found.ID) {
				renames.names[found.ID] = naming.Name
				renames.leaving[found.Name] = found.ID
				renames.taken[naming.Name] = true
			}
			return true
		})
	}
	return renames
}

// Has reports whether the object gets another name.
func (r *Renames) Has(id core.ID) bool { return r.names[id] != "" }

// Candidates gives the objects that a block can mean: those that keep its name or, if there are none, those that have
// its old name. called gives the objects of a name that suit the block in all else.
func Candidates[T core.Identified](naming Naming, renames *Renames, caller string, called func(string) []T) []T {
	isLeaving := func(object T) bool { return renames.Has(object.Identity().ID) }
	staying := slices.DeleteFunc(called(naming.Name), isLeaving)
	if naming.OldName == "" {
		return staying
	}
	former := called(naming.OldName)
	if len(staying) == 0 {
		return former
	}

	// Another user's object of the new name may be the one that was renamed, and the caller's its replacement.
	// That cannot be so if the caller's is the older one.
	ownerOf := func(object T) string { return core.OwnerOf(any(object).(core.Object)) }
	isOwnAndOlder := func(old T) bool {
		return ownerOf(old) == caller && !slices.ContainsFunc(staying, func(other T) bool {
			return ownerOf(other) == caller || other.Identity().ID < old.Identity().ID
		})
	}
	if naming.Kind.NamesRepeat() && slices.ContainsFunc(former, isOwnAndOlder) {
		return former
	}
	return staying
}

// identify gives the object that a block means, for a kind that can be listed. One that is to be created has no id.
// The problem is nil for an object that is to be deleted, and is gone.
func (p *Planning) identify(naming Naming, renames *Renames) (_ core.Ref, ok bool, _ *core.FindingText) {
	ref := p.Site.RefTo(naming.Kind, core.Unresolved(naming.Name))
	pool := p.Cloud.Pool(naming.Kind)
	if id := AsNumber[core.ID](naming.Get(core.KeyID)); id.Given || naming.Chosen != nil {
		return p.identifyByID(naming, *cmp.Or(naming.Chosen, &id.Value))
	}
	owner := naming.Get(core.KeyOwner).Value.Reveal()
	found := Candidates(naming, renames, p.Site.Caller.Name, func(name string) []core.Identified {
		// Once the caller's own is deleted, the same block would mean another user's.
		if naming.Kind.NamesRepeat() && (owner != "" || !naming.Deletes()) {
			return p.ownedBy(naming.Kind, owner, name, renames)
		}
		return pool.Called(name)
	})
	switch {
	case len(found) == 1:
		return p.Site.RefTo(naming.Kind, found[0].Identity()), true, nil
	case len(found) > 1 && naming.Kind.NamesRepeat():
		return ref, false, ambiguous(naming.Kind, found).Fix(msgSayWhich.With())
	case len(found) > 1:
		return ref, false, ambiguous(naming.Kind, found)
	case naming.Kind.NamesRepeat() && owner == "" && naming.OldName == "" && renames.taken[naming.Name]:
		// At the next apply, the block that renames would mean the object that this one has created.
		return ref, false, msgNewNameInUse.With(naming.Kind.Noun(), naming.Name)
	case naming.Kind.NamesRepeat():
		ref.Owner = cmp.Or(owner, p.Site.Caller.Name)
	case len(pool.Called(naming.Name)) > 0:
		// Other objects name one of this kind by its name alone, so one plan cannot have two of a name.
		return ref, false, msgOldNameInUse.With(naming.Kind.Noun(), naming.Name)
	case pool.Unlisted != core.Absent:
		return ref, false, p.Hidden(naming.Kind, core.NameOrID{Name: naming.Name})
	}
	return ref, true, nil
}

func (p *Planning) identifyByID(naming Naming, id core.ID) (ref core.Ref, ok bool, _ *core.FindingText) {
	found, status := p.Cloud.Pool(naming.Kind).Get(id)
	switch {
	case status == core.Absent && naming.Deletes():
		return ref, false, nil
	case status != core.Seen:
		return ref, false, p.missingID(naming.Kind, id, status)
	}
	name := value.Composed(found.Identity().Name)
	if name != value.Composed(naming.Name) && name != value.Composed(naming.OldName) {
		return ref, false, OtherName(naming.Kind, found.Identity(), naming.Name)
	}
	return p.Site.RefTo(naming.Kind, found.Identity()), true, nil
}

// OtherName gives the problem of a block whose id is that of an object with another name.
func OtherName(kind core.Kind, found core.Named, wanted string) *core.FindingText {
	return msgOtherName.With(kind.Noun(), found.ID, found.Name, wanted, found.Name)
}

// ownedBy gives an owner's objects of a name. Without an owner it gives the caller's, or else anyone's.
// One that an unfinished run has created for the owner, and not yet handed over, counts as the owner's.
func (p *Planning) ownedBy(kind core.Kind, owner, name string, renames *Renames) []core.Identified {
	all := p.Cloud.Pool(kind).Called(name)
	where := func(test func(core.Object) bool) []core.Identified {
		return slices.DeleteFunc(slices.Clone(all), func(item core.Identified) bool {
			return !test(item.(core.Object))
		})
	}
	open := p.Cloud.OpenCreations
	wanted := core.Ref{Zone: p.Site.Zone, Kind: kind, ID: core.NoID, Name: name, Owner: owner}
	isMeantForOther := func(object core.Object) bool {
		mark := object.Value(core.MarkField).Reveal()
		// A reservation or a copy has the mark of an object with another name.
		return owner != "" && open[core.MarkFor(mark, wanted.ByName())] && !open[core.MarkFor(mark, wanted)]
	}
	own := where(func(object core.Object) bool {
		isCallers := core.OwnerOf(object) == p.Site.Caller.Name
		return core.OwnerOf(object) == cmp.Or(owner, p.Site.Caller.Name) && (!isCallers || !isMeantForOther(object))
	})
	renamed := where(func(object core.Object) bool { return renames.Has(object.Identity().ID) })
	switch {
	case len(own) > 0:
		return own
	case owner == "" && len(renamed) > 0:
		// The name was that of the object which is renamed. It does not pass on to another user's.
		return renamed
	case owner == "":
		return all
	case !open[wanted.Key()]:
		return nil
	}
	return where(func(object core.Object) bool {
		isOpen := open[object.Value(core.MarkField).Reveal()] || open[p.Site.RefTo(kind, object.Identity()).Key()]
		return isOpen && !isMeantForOther(object)
	})
}

// Subjects gives each object that the blocks name and that is not left out, with its blocks. Those that are renamed
// come first, so that others can take their names.
func (p *Planning) Subjects(def *Def, blocks []plan.Block) iter.Seq2[*Subject, []plan.Block] {
	return func(yield func(*Subject, []plan.Block) bool) {
		if len(blocks) == 0 || !p.HasAll(def.Kind) {
			return
		}
		renames := RenamesIn(blocks, func(naming Naming, renames *Renames) (core.Named, bool) {
			ref, ok, _ := p.identify(naming, renames)
			return ref.StandIn(), ok && ref.ID != core.NoID
		})
		var subjects []*Subject
		for ref, own := range core.Grouped(def.sourcesFirst(blocks), func(block plan.Block) (core.Ref, bool) {
			ref, ok, problem := p.identify(NamingOf(block), renames)
			if s := p.About(def.Kind, core.Unresolved(block.Name), block.Origin); problem != nil && !s.IsLeftOut() {
				s.Block(block.Get(core.KeyID).Origin, problem)
			}
			return ref, ok
		}) {
			subjects = append(subjects, &Subject{Planning: p, Def: def, Ref: ref, Origin: own[0].Origin, blocks: own})
		}
		slices.SortStableFunc(subjects, func(a, b *Subject) int {
			return renames.rank(a.Ref.ID) - renames.rank(b.Ref.ID)
		})
		for _, s := range subjects {
			own := s.blocks
			s.blocks = nil
			if !s.IsLeftOut() && !yield(s, own) {
				return
			}
		}
	}
}

// rank puts a rename before the one that takes over its old name, and all of them before the other objects.
func (r *Renames) rank(id core.ID) (depth int) {
	if !r.Has(id) {
		return len(r.names) + 1
	}
	// The bound ends a circle.
	for ; depth < len(r.names); depth++ {
		next, isTaken := r.leaving[r.names[id]]
		if !isTaken {
			break
		}
		id = next
	}
	return depth
}

// NewNameIn gives the name that an object's blocks give it, or else the one that it has.
// It reports two blocks that give different names.
func (s *Subject) NewNameIn(blocks []plan.Block) string {
	var first *plan.Block
	for i, block := range blocks {
		switch {
		case !block.Get(KeyRenamedFrom).Given:
		case first == nil:
			first = &blocks[i]
		case value.Composed(first.Name) != value.Composed(block.Name):
			s.Conflict(string(core.KeyName), first.Origin, block.Origin)
		}
	}
	if first == nil || s.Ref.ID == core.NoID {
		return s.Ref.Name
	}
	return first.Name
}

// FollowChosen gives the blocks with each object that was picked from a list under the name that it has now.
// One that is gone is reported, and its block dropped.
func (p *Planning) FollowChosen(blocks []plan.Block) []plan.Block {
	followed := make([]plan.Block, 0, len(blocks))
	for _, block := range blocks {
		if block.MustBeNew {
			p.mustBeNew[label{block.Kind, block.Name}] = true
		}
		if block.Chosen == nil && !block.Get(core.Key(NewName.Name)).Given {
			followed = append(followed, block)
			continue
		}
		s := p.About(block.Kind, core.Named{ID: *cmp.Or(block.Chosen, new(core.NoID)), Name: block.Name}, block.Origin)
		if block.Chosen == nil {
			s.Block(s.Origin, msgNothingToRename.With(block.Kind.Noun(), block.Name))
			continue
		}
		switch object, status := p.Current(block.Kind, s.Ref.ID); status {
		case core.Seen:
			block.Name = object.Identity().Name
			if block.Kind.NamesRepeat() {
				block.Set(ID.Address(), value.Plain(s.Ref.ID.String()))
			}
			followed = append(followed, WithNewName(block))
		case core.Absent:
			if !block.Deletes() {
				s.Block(s.Origin, msgDeletedSinceStaged.With())
			}
		case core.Forbidden:
			s.Block(s.Origin, p.Hidden(block.Kind, core.NameOrID{ID: s.Ref.ID}))
		case core.Unread:
		}
	}
	return followed
}

// WithNewName gives a block that has NewName in the form that a spec has.
func WithNewName(block plan.Block) plan.Block {
	name := block.Get(core.Key(NewName.Name))
	if name.Given {
		isNewName := func(s plan.Setting) bool { return s.Field.Is(core.Key(NewName.Name)) }
		block.Settings = slices.DeleteFunc(slices.Clone(block.Settings), isNewName)
		block.Set(RenamedFrom.Address(), value.Plain(block.Name))
		block.Name = name.Value.Reveal()
	}
	return block
}

// CheckIsNew blocks the blocks of a form that creates, if their object exists. Such a form never edits.
func (s *Subject) CheckIsNew(blocks []plan.Block) (ok bool) {
	at := slices.IndexFunc(blocks, func(block plan.Block) bool { return block.MustBeNew })
	if at >= 0 && s.Ref.ID != core.NoID {
		s.Block(blocks[at].Origin, msgExistsAlready.With(s.Ref))
		return false
	}
	return true
}

var (
	msgSayWhich  = core.DefineMessage("kind.say-which", "Say which, with id or owner.")
	msgOtherName = core.DefineFinding(core.CodeNotFound, "kind.other-name", "%s %s is called %q, not %q.",
		"Correct the id or the name. To give it the block's name, add renamed_from = %q.")
	msgOldNameInUse = core.DefineFinding(core.CodeConflict, "kind.old-name-in-use",
		"this plan renames the %s %q, and this block has its old name.",
		"To change that object, use its new name. To create another, apply the rename first, in a plan of its own.")
	msgNewNameInUse = core.DefineFinding(core.CodeNameTaken, "kind.new-name-in-use",
		"this plan renames another %s to %q.",
		"To change that object, put this into the block that renames it. To create one, choose another name.")
	msgNothingToRename = core.DefineFinding(core.CodeNotFound, "kind.nothing-to-rename",
		"there is no %s %q to rename.", "Check the name.")
	msgDeletedSinceStaged = core.DefineFinding(core.CodeNotFound, "kind.deleted-since-staged",
		"it has been deleted since this change was staged.", "Drop what is staged for it.")
	msgExistsAlready = core.DefineFinding(core.CodeNameTaken, "kind.exists-already", "the %s exists already.",
		"Choose another name.")
)
