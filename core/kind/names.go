package kind

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// CheckName blocks a name that the server does not allow for most kinds.
func (s *Subject) CheckName(name string, allowsBlanks bool) {
	const forbidden = `&|:\";/'#{}$<>`
	const longest = 128
	hasBlanks := name != value.AsStored(name) || !allowsBlanks && strings.Contains(name, " ")
	if len(name) <= longest && !strings.ContainsAny(name, forbidden+"\t\n\r") && core.Unstorable(name).IsZero() &&
		!hasBlanks {
		return
	}
	blanks := msgBlanks.With()
	if allowsBlanks {
		blanks = msgOuterBlanks.With()
	}
	s.Block(s.Origin, msgBadName.With(longest, blanks, forbidden))
}

// checkVisible blocks a new name that looks like another, because it has a character that nobody sees.
func (s *Subject) checkVisible(name string) {
	for _, r := range name {
		const brailleBlank = '\u2800'
		if r == brailleBlank || r > unicode.MaxASCII &&
			unicode.In(r, unicode.C, unicode.Z, unicode.Variation_Selector,
				unicode.Other_Default_Ignorable_Code_Point) {
			s.Block(s.Origin, msgInvisibleInName.With(fmt.Sprintf("%U", r)))
			return
		}
	}
}

// folded is the same for the names that MySQL takes for one.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

// spellings holds, for each kind, the names that are in use or planned, by what the database makes of them.
type spellings map[core.Kind]map[string][]string

// spellingsOf gives the names that the server's database takes for the same as a new one, and remembers that.
func (p *Planning) spellingsOf(of core.Kind, name string) []string {
	if !p.Site.NamesIgnoreCase {
		return []string{name}
	}
	all := Shared(p, func(*Planning) spellings { return spellings{} })
	if all[of] == nil {
		all[of] = map[string][]string{}
		for _, other := range p.Cloud.Pool(of).Names() {
			all[of][folded(other)] = append(all[of][folded(other)], other)
		}
	}
	all[of][folded(name)] = core.Distinct(append(all[of][folded(name)], name))
	return all[of][folded(name)]
}

// ClaimName blocks the plan if the subject cannot have a name, because another object has it at that point of the plan.
// Where each owner can have one of a name, only that owner's count.
func (s *Subject) ClaimName(name, owner string) {
	s.checkVisible(name)
	switch other, isTaken := s.holderOf(name, owner); {
	case !isTaken:
	case other.Name != name:
		s.Block(s.Origin, msgSameNameInDatabase.With(other.Kind.Noun(), other.Name, other.Name))
	case other.Kind.NamesRepeat():
		s.Block(s.Origin, msgOwnerHasName.With(owner, other.Kind.Noun(), name))
	default:
		s.Block(s.Origin, msgNameIsTaken.With(name, other.Kind.Noun()))
	}
}

// IsNameFree is ClaimName for a caller that reports the problem in its own words.
func (s *Subject) IsNameFree(name, owner string) bool {
	_, isTaken := s.holderOf(name, owner)
	return !isTaken
}

// holderOf finds the object that has a name. The subject follows the changes of those that give the name up.
func (s *Subject) holderOf(name, owner string) (_ core.Ref, isTaken bool) {
	if s.Def.Numerous {
		return core.Ref{}, false
	}
	for _, spelling := range s.spellingsOf(s.Ref.Kind, name) {
		others := slices.Clone(s.made[label{s.Ref.Kind, spelling}])
		for _, item := range s.Cloud.Pool(s.Ref.Kind).Called(spelling) {
			others = append(others, s.Site.RefTo(s.Ref.Kind, item.Identity()))
		}
		for _, other := range others {
			switch {
			case other.ID == s.Ref.ID && other.ID != core.NoID:
			case s.underNewName(other).Name == other.Name && (!other.Kind.NamesRepeat() || s.ownerOf(other) == owner):
				return other, true
			default:
				s.After = append(s.After, s.Planned(other).Last)
			}
		}
	}
	return core.Ref{}, false
}

// ownerOf gives an object's owner once the plan so far has run.
func (p *Planning) ownerOf(ref core.Ref) string {
	owner := ref.Owner
	if object, status := (core.Objects[core.Object]{Kind: ref.Kind}).Get(p.Cloud, ref.ID); status == core.Seen {
		owner = core.OwnerOf(object)
	}
	return p.Planned(ref).Value(core.Field{Key: core.KeyOwner}).Or(value.Plain(owner)).Reveal()
}

// ownerAfterSteps gives the subject's owner once its steps so far have run.
func (s *Subject) ownerAfterSteps() string {
	owner := EditedTo(plan.Change{Steps: s.Steps}.Net(), core.Field{Key: core.KeyOwner})
	return owner.Or(value.Plain(core.OwnerOf(s.Object))).Reveal()
}

var (
	msgBlanks      = core.DefineMessage("kind.blanks", "blanks")
	msgOuterBlanks = core.DefineMessage("kind.outer-blanks", "outer blanks")
	msgNameIsTaken = core.DefineFinding(core.CodeNameTaken, "kind.name-is-taken", "the name %q is taken by another %s.",
		"Choose another name, or rename the other one first.")
	msgOwnerHasName = core.DefineFinding(core.CodeNameTaken, "kind.owner-has-name",
		"%s has another %s called %q, and the server allows each user only one of a name.",
		"Choose another name, or rename the other one first.")
	msgInvisibleInName = core.DefineFinding(core.CodeInvalidValue, "kind.invisible-in-name",
		"the name holds the invisible character %s.", "It often comes with pasted text. Type the name anew.")
	msgBadName = core.DefineFinding(core.CodeInvalidValue, "kind.bad-name",
		"the server does not allow this name.",
		"Use at most %s bytes, no %s, no emoji and none of %s")
	msgSameNameInDatabase = core.DefineFinding(core.CodeConflict, "kind.same-name-in-database",
		"there is already the %s %q, and the server's database takes the two names for the same.",
		"Write %q to mean that one, or choose another name.")
)
