package kind

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

// ByName finds the one object of a name. It reports several, or one that may be hidden from the
// caller, and then gives Forbidden; what is Absent is left for the caller to create or report.
func (s *Subject) ByName(kind core.Kind, name string, origin core.Origin) (core.Identified, core.ReadStatus) {
	if !s.HasAll(kind) {
		return nil, core.Unread
	}
	pool := s.Cloud.Pool(kind)
	switch all := pool.Called(name); {
	case len(all) == 1:
		return all[0], core.Seen
	case len(all) > 1:
		s.Block(origin, ambiguous(kind, all))
	case pool.Unlisted == core.Absent:
		return nil, core.Absent
	default:
		s.Block(origin, s.Hidden(kind, core.NameOrID{Name: name}))
	}
	return nil, core.Forbidden
}

func ambiguous(kind core.Kind, all []core.Identified) *core.FindingText {
	var ids []string
	for _, item := range all {
		ids = append(ids, item.Identity().ID.String())
	}
	problem := msgAmbiguous.With(core.Count(len(all), kind.Noun()), all[0].Identity().Name, core.List(ids, "and"))
	if kind.NamesRepeat() {
		return problem.Fix(msgGiveTheID.With())
	}
	return problem.Fix(msgKeepOneOfName.With())
}

// Existing is ByName for an object that must be there.
func (s *Subject) Existing(kind core.Kind, name string, origin core.Origin) (core.Identified, bool) {
	found, status := s.ByName(kind, name, origin)
	if status == core.Seen && s.mustBeNew[label{kind, name}] {
		s.Block(origin, msgMeantForNew.With(kind.Noun(), name))
		return nil, false
	}
	if status == core.Absent {
		remedy := msgCheckTheName.With()
		if def := s.Kinds.Of(kind); def != nil && def.CreatedByName {
			remedy = msgHowToCreate.With(kind, name)
		}
		s.Block(origin, s.Missing(kind, name, remedy))
	}
	return found, status == core.Seen
}

// Missing gives the problem of a name that no object has. Its remedy is a name that is close, or else otherwise.
func (r *Reader) Missing(kind core.Kind, name string, otherwise core.Message) *core.FindingText {
	if id, err := strconv.Atoi(name); err == nil {
		if object, status := r.Cloud.Pool(kind).Get(core.ID(id)); status == core.Seen {
			return msgNoSuchName.With(kind.Noun(), name).Fix(msgIDAsName.With(id, object.Identity().Name))
		}
	}
	return msgNoSuchName.With(kind.Noun(), name).
		Fix(core.DidYouMean(name, r.Cloud.Pool(kind).Names(), otherwise))
}

// Resolve looks up an object of a kind that can be listed, also one that the plan has created. The ids in leftover
// need not exist: the object that mentions them still holds them.
func (s *Subject) Resolve(kind core.Kind, named core.NameOrID, leftover ...core.ID) (core.Ref, bool) {
	if owner, name, hasOwner := strings.Cut(named.Name, "/"); hasOwner && kind.NamesRepeat() {
		return s.ofOwner(kind, owner, name, named.Origin)
	}
	if made, isNew := s.standIns[named.ID]; isNew && named.Name == "" && made.Kind == kind {
		return made, true
	}
	if ref, isFound := s.amongMadeAndOwn(kind, named); isFound {
		return ref, true
	}
	pool := s.Cloud.Pool(kind)
	if named.AnyCase && len(pool.Called(named.Name)) == 0 {
		alike := slices.DeleteFunc(pool.Names(), func(name string) bool { return !strings.EqualFold(name, named.Name) })
		if len(alike) == 1 {
			named.Name = alike[0]
		}
	}
	if named.Name != "" {
		found, ok := s.Existing(kind, named.Name, named.Origin)
		if !ok {
			return core.Ref{}, false
		}
		named.ID = found.Identity().ID
	}
	if !s.HasAll(kind) {
		return core.Ref{}, false
	}
	_, status := pool.Get(named.ID)
	if status == core.Seen || slices.Contains(leftover, named.ID) {
		return s.RefTo(kind, named.ID), true
	}
	s.Block(named.Origin, s.missingID(kind, named.ID, status))
	return core.Ref{}, false
}

// ofOwner finds the object that an owner has of a name. No name can have a slash in it.
func (s *Subject) ofOwner(kind core.Kind, owner, name string, origin core.Origin) (core.Ref, bool) {
	if !s.HasAll(kind) {
		return core.Ref{}, false
	}
	for _, object := range CalledForeseen(s.Planning, core.Objects[core.Object]{Kind: kind}, name) {
		if core.OwnerOf(object) == owner {
			return s.RefTo(kind, object.Identity().ID), true
		}
	}
	s.Block(origin, s.Missing(kind, owner+"/"+name, msgCheckTheName.With()))
	return core.Ref{}, false
}

// amongMadeAndOwn finds a name among the objects that the plan makes. Where several objects have the name then,
// it means that of the subject's owner.
func (s *Subject) amongMadeAndOwn(kind core.Kind, named core.NameOrID) (core.Ref, bool) {
	made := s.made[label{kind, named.Name}]
	if !kind.NamesRepeat() || named.Name == "" || !s.HasAll(kind) {
		ref, isMade := s.Made(kind, named.Name)
		return ref, isMade && ref.Zone == s.Site.Zone
	}
	all := slices.Clone(made)
	for _, item := range s.Cloud.Pool(kind).Called(named.Name) {
		// A name that the plan passes on means the object that gets it.
		if ref := s.Site.RefTo(kind, item.Identity()); len(made) == 0 || s.underNewName(ref) == ref {
			all = append(all, ref)
		}
	}
	if len(all) <= 1 {
		return s.Made(kind, named.Name)
	}
	owner := s.Ref.Owner
	if owner == "" && s.Object != nil {
		owner = core.OwnerOf(s.Object)
	}
	for _, ref := range all {
		object, status := Foreseen(s.Planning, core.Objects[core.Object]{Kind: kind}, ref.StandIn().ID)
		if status == core.Seen && core.OwnerOf(object) == owner {
			return ref, true
		}
	}
	if len(made) > 0 {
		s.Block(named.Origin, msgWillBeAmbiguous.With(core.Count(len(all), kind.Noun()), named.Name))
	}
	return s.Made(kind, named.Name)
}

func (r *Reader) missingID(kind core.Kind, id core.ID, status core.ReadStatus) *core.FindingText {
	if status == core.Absent {
		return msgNoSuchID.With(kind.Noun(), id)
	}
	return r.Hidden(kind, core.NameOrID{ID: id})
}

// ResolveName is Resolve for a wish whose value is a name.
func (s *Subject) ResolveName(kind core.Kind, wish core.Wish[string]) (core.Ref, bool) {
	return s.Resolve(kind, core.NameOrID{Name: wish.Value, Origin: wish.Origin})
}

// Current gives an object by its id, of whichever kind. One that has been terminated is Absent.
func (p *Planning) Current(kind core.Kind, id core.ID) (core.Object, core.ReadStatus) {
	if !p.Kinds.Of(kind).Numerous && !p.HasAll(kind) {
		return nil, core.Unread
	}
	object, status := Get(p.Reader, core.Objects[core.Object]{Kind: kind}, id)
	if status == core.Seen && !core.Exists(object) {
		return nil, core.Absent
	}
	return object, status
}

var (
	msgAmbiguous = core.DefineFinding(core.CodeAmbiguousName, "kind.ambiguous",
		"%s are called %q: ids %s.",
		"")
	msgGiveTheID       = core.DefineMessage("kind.give-the-id", "Give the id in place of the name.")
	msgWillBeAmbiguous = core.DefineFinding(core.CodeAmbiguousName, "kind.will-be-ambiguous",
		"after this plan, %s would be called %q.", "Give them names of their own.")
	msgMeantForNew = core.DefineFinding(core.CodeNameTaken, "kind.meant-for-new",
		"this is about the new %s %q, and another one has that name.", "Stage the new one with another name.")
	msgKeepOneOfName = core.DefineMessage("kind.keep-one-of-name", "Rename or delete all but one.")
	msgIDAsName      = core.DefineMessage("kind.id-as-name",
		"This is read as a name. For the one with id %s, write %q.")
	msgCheckTheName = core.DefineMessage("kind.check-the-name", "Check the name.")
	msgHowToCreate  = core.DefineMessage("kind.how-to-create", "To create it, add: %s %q {}")
	msgNoSuchName   = core.DefineFinding(core.CodeNotFound, "kind.no-such-name",
		"there is no %s %q.",
		"")
	msgNoSuchID = core.DefineFinding(core.CodeNotFound, "kind.no-such-id",
		"there is no %s with id %s.",
		"Check the id, or give the name.")
)
