package kind

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"oneplan/core"
)

// CheckName blocks a name that the server does not allow for most kinds.
func (s *Subject) CheckName(name string, allowsBlanks bool) {
	const forbidden = `&|:\";/'#{}$<>`
	const longest = 128
	hasBlanks := name != core.AsStored(name) || !allowsBlanks && strings.Contains(name, " ")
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

// folded is the same for the names that MySQL takes for one.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
}

// takenNames holds, for each kind, the names that are in use, by what the database makes of them and of their owners'.
type takenNames map[core.Kind]map[[2]string]string

// checkNameIsFree blocks a new name that the server's database cannot tell from another's.
func (s *Subject) checkNameIsFree(name string) {
	if !s.Site.NamesIgnoreCase || s.Def.Numerous {
		return
	}
	all := Shared(s.Planning, func(*Planning) takenNames { return takenNames{} })
	taken := all[s.Ref.Kind]
	if taken == nil {
		taken = map[[2]string]string{}
		for _, object := range (core.Objects[core.Object]{Kind: s.Ref.Kind}).All(s.Cloud) {
			taken[[2]string{core.OwnerOf(object), folded(object.Identity().Name)}] = object.Identity().Name
		}
		all[s.Ref.Kind] = taken
	}
	owner := s.Ref.Owner
	if s.Object != nil {
		owner = core.OwnerOf(s.Object)
	}
	key := [2]string{owner, folded(name)}
	if other := taken[key]; other != "" && (s.Object == nil || other != s.Ref.Name) {
		s.Block(s.Origin, msgSameNameInDatabase.With(s.Ref.Kind.Noun(), other, other))
		return
	}
	taken[key] = name
}

var (
	msgBlanks      = core.DefineMessage("kind.blanks", "blanks")
	msgOuterBlanks = core.DefineMessage("kind.outer-blanks", "outer blanks")
	msgBadName     = core.DefineProblem(core.CodeInvalidValue, "kind.bad-name",
		"the server does not allow this name.",
		"Use at most %s bytes, no %s, no emoji and none of %s")
	msgSameNameInDatabase = core.DefineProblem(core.CodeConflict, "kind.same-name-in-database",
		"there is already the %s %q, and the server's database takes the two names for the same.",
		"Write %q to mean that one, or choose another name.")
)
