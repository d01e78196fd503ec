package kind

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// latestPattern is one use of latest().
type latestPattern struct {
	of      core.Kind
	pattern string
}

// ResolveLatest gives the blocks with an id in the place of each pattern of latest(). It leaves out a block whose
// pattern means no object.
func (p *Planning) ResolveLatest(blocks []plan.Block) []plan.Block {
	isLatest := func(setting plan.Setting) bool { return setting.Latest != "" }
	hasLatest := func(block plan.Block) bool { return slices.ContainsFunc(block.Settings, isLatest) }
	if !slices.ContainsFunc(blocks, hasLatest) {
		return blocks
	}
	found := map[latestPattern]core.ID{}
	var resolved []plan.Block
	for _, block := range blocks {
		isWhole := true
		block.Settings = slices.Clone(block.Settings)
		for i, setting := range block.Settings {
			if !isLatest(setting) {
				continue
			}
			scalar, _ := p.Kinds.Of(block.Kind).Scalar(setting.Field)
			use := latestPattern{scalar.Refers, setting.Latest}
			if _, isKnown := found[use]; !isKnown {
				found[use] = p.WholePlan(block.OriginOf(setting)).latest(use)
			}
			block.Settings[i].Value = value.Plain(found[use].String())
			block.Settings[i].IsID = true
			isWhole = isWhole && found[use] != core.NoID
		}
		if isWhole {
			resolved = append(resolved, block)
		}
	}
	return resolved
}

// latest gives the id of the object that a pattern means, or core.NoID.
func (s *Subject) latest(use latestPattern) core.ID {
	def := s.Kinds.Of(use.of)
	if def == nil || def.IsReady == nil {
		s.Block(s.Origin, msgNoLatest.With("object", use.pattern))
		return core.NoID
	}
	if !s.HasAll(use.of) {
		return core.NoID
	}
	var newest core.Object
	var owners []string
	for _, object := range (core.Objects[core.Object]{Kind: use.of}).All(s.Cloud) {
		if FitsLatest(use.pattern, object) && def.IsReady(object) {
			newest = object
			owners = append(owners, core.OwnerOf(object))
		}
	}
	switch owners = core.Distinct(owners); {
	case newest == nil:
		s.Block(s.Origin, msgNoLatest.With(use.of.Noun(), use.pattern))
		return core.NoID
	case len(owners) > 1:
		// Otherwise anyone who can make an object of such a name would decide what others get.
		s.Block(s.Origin, msgLatestOfSeveral.With(core.Some(owners), use.of.Noun(), use.pattern))
		return core.NoID
	}
	named := newest.Identity()
	s.Note(msgLatestIs.With(use.pattern, use.of.Noun(), named.Name, named.ID, owners[0]))
	return named.ID
}

// FitsLatest reports whether an object has a name that a pattern of latest() fits. The pattern may start with an owner
// and a slash. The empty pattern fits nothing, and nothing fits nil.
func FitsLatest(pattern string, object core.Object) bool {
	owner, name, hasOwner := strings.Cut(pattern, "/")
	if !hasOwner {
		name = pattern
	}
	return pattern != "" && object != nil && (!hasOwner || owner == core.OwnerOf(object)) &&
		core.Glob(name, value.Composed(object.Identity().Name))
}

var (
	msgNoLatest = core.DefineFinding(core.CodeNotFound, "kind.no-latest",
		"no %s that is ready fits latest(%q).", "Check the pattern. What this plan creates does not count.")
	msgLatestOfSeveral = core.DefineFinding(core.CodeAmbiguousName, "kind.latest-of-several",
		"%s each have a ready %s that fits latest(%q).", `Say whose is meant, as in latest("OWNER/PATTERN").`)
	msgLatestIs = core.DefineFinding(core.CodeLatest, "kind.latest-is", "latest(%q) is the %s %s (%s, owner %s).", "")
)
