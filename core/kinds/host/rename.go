package host

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// checkRenames blocks a plan that renames a host or a cluster and also moves something to or from it.
// Such a move is checked and read back by the name, so it would fail halfway.
func checkRenames(p *kind.Planning) {
	placedBy := map[core.Kind]core.Key{model.KindHost: model.KeyHost, model.KindCluster: model.KeyCluster}
	for _, renamed := range p.ChangesOf(model.KindHost, model.KindCluster) {
		newName := p.Planned(renamed.Object).Value(kind.Name.Address()).Value.Reveal()
		if newName == "" || renamed.Creates() {
			continue
		}
		names := []string{renamed.Object.Name, newName}
		namesIt := func(edit plan.Edit) bool {
			return edit.Field.Is(placedBy[renamed.Object.Kind]) &&
				(slices.Contains(names, edit.Before.Reveal()) || slices.Contains(names, edit.After.Reveal()))
		}
		at := slices.IndexFunc(p.Plan.Changes, func(change plan.Change) bool {
			return slices.ContainsFunc(change.Net(), namesIt)
		})
		if at >= 0 {
			s := p.About(renamed.Object.Kind, renamed.Object.StandIn(), core.Origin{})
			s.Block(core.Origin{}, msgRenamedAndUsed.With(p.Plan.Changes[at].Object))
		}
	}
}

// checkHostsNewName tells of what goes by a host's name. The server checks the name only when a host is created.
func checkHostsNewName(s *kind.Subject) {
	if s.IsNew() || value.Composed(s.WantedName()) == value.Composed(s.Ref.Name) {
		return
	}
	if !hostName.MatchString(s.WantedName()) {
		s.Block(s.Origin, msgBadHostName.With())
	}
	s.Warn(s.Origin, msgReachedByName.With(s.WantedName()))
}

var (
	msgRenamedAndUsed = core.DefineFinding(core.CodeConflict, "host.renamed-and-used",
		"it gets a new name, and the same plan moves %s to it or from it.",
		"Rename it first, in a plan of its own.")
	msgReachedByName = core.DefineFinding(core.CodeSideEffect, "host.reached-by-name",
		"the front end and the other hosts will reach it as %s. Placement requirements that have its old name "+
			"will no longer fit it.",
		"Check first that oneadmin can reach it by ssh under the new name.")
)
