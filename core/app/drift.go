package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// cannotTell are the blockers that say nothing about the cloud: the spec is at fault, or the object cannot be read.
var cannotTell = []core.Code{
	core.CodeConflict, core.CodeAmbiguousName, core.CodeInvalidKey, core.CodeUnknownLimit, core.CodeNotVisible,
	core.CodeZoneUnreachable,
}

// DriftOf gives the places at which a plan shows the cloud to differ from its specs, also where their repair is
// blocked. isSure is false if some object could not be compared.
func DriftOf(plan *plan.Plan) (places []string, isSure bool) {
	isSure = true
	for _, change := range plan.Changes {
		for _, edit := range change.Net() {
			// A secret that cannot be read is always written, and may be the same.
			if !edit.Before.IsSealed() || edit.After.IsAbsent() {
				places = append(places, fmt.Sprintf("%s: %s", change.Object, edit.Field))
			}
		}
	}
	for _, finding := range plan.Findings {
		switch {
		case finding.Severity != core.Blocker:
		case slices.Contains(cannotTell, finding.Code):
			isSure = false
		case finding.Code != core.CodeHeld && finding.Object.Kind != "":
			places = append(places, fmt.Sprintf("%s: %s", finding.Object, finding.Code))
		}
	}
	return core.Distinct(places), isSure
}

// NotifyOfDrift gives notice of the places at which the cloud differs from specs, and did not at the last call.
func (s Session) NotifyOfDrift(ctx context.Context, specs Load) error {
	source, err := Source{}.Loading(specs)
	if err != nil {
		return err
	}
	proposal, err := s.Propose(ctx, source, nil)
	if err != nil {
		return err
	}
	places, _ := DriftOf(proposal.Plan)
	series := history.Series{Cloud: proposal.Plan.Cloud, Zone: proposal.Plan.Zone}
	added, err := s.store.ReplaceDrift(ctx, series, places)
	// Places that are forgotten are told of again at the next call. If that fails too, there is nobody to tell.
	forget := func() { _ = s.store.ForgetDrift(context.WithoutCancel(ctx), series, added) }
	if len(added) > 0 {
		s.notify(Notice{Drift: core.Distinct(added), Plan: proposal.Plan, Lost: forget})
	}
	return err
}

// NotifyOfOutsiders gives notice of what an observation is the first to see changed from outside.
func (s Session) NotifyOfOutsiders(ctx context.Context, observed Observed) error {
	if observed.Differing == 0 {
		return nil
	}
	at := observed.By.At
	changes, err := s.Changes(ctx, ChangeFilter{Since: at.Add(-time.Millisecond), Until: at, OnlyOutside: true})
	if err != nil || len(changes.Differences) == 0 {
		return err
	}
	notice := Notice{Plan: &plan.Plan{Cloud: observed.Cloud}}
	for _, difference := range changes.Differences {
		notice.Outside = append(notice.Outside, fmt.Sprintf("%s (%s)", difference.Object, difference.Outcome))
	}
	s.notify(notice)
	return nil
}

// Unmanaged lists the objects of the kinds that no block of a proposal's specs names.
func (s Session) Unmanaged(ctx context.Context, proposal *Proposal, of []core.Kind) (all []core.Ref, _ error) {
	var mu sync.Mutex
	named := proposal.namedKeys()
	for _, name := range core.Distinct(of) {
		def := kinds.Of(name)
		snapshot, err := s.surroundings(ctx, []*kind.Def{def})
		if err != nil {
			return nil, err
		}
		isUnnamed := func(object core.Ref) bool { return !named[object.Key()] }
		err = s.eachWhole(ctx, def, snapshot, isUnnamed, func(item kind.Listed) {
			if needsBlock(item) {
				mu.Lock()
				defer mu.Unlock()
				all = append(all, item.Ref)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all, func(a, b core.Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.ID, b.ID))
	})
	return all, nil
}

// needsBlock is false for the rules that a VDC makes, and for quotas that set no limit.
func needsBlock(item kind.Listed) bool {
	state := item.Observe()
	if state == nil || item.Def.BelongsTo == "" && !item.Ref.Kind.IsSingle() {
		return state != nil
	}
	_, differs := item.Def.Compare(item.Ref, &history.ObjectState{Name: state.Name, HasAllKeys: true}, state, nil)
	return differs
}

// namedKeys gives the Ref.Key of each object that a plan is about, whether or not it changes.
func (p *Proposal) namedKeys() map[string]bool {
	named := map[string]bool{}
	for ref := range p.named {
		named[ref.Key()] = true
	}
	for _, change := range p.Plan.Changes {
		named[change.Object.Key()] = true
	}
	for _, finding := range p.Plan.Findings {
		named[finding.Object.Key()] = true
	}
	return named
}

// ReportUnmanaged adds a finding for each of those objects to a plan, and gives their places as DriftOf does.
func ReportUnmanaged(planned *plan.Plan, objects []core.Ref) (places []string) {
	for _, object := range objects {
		planned.Findings = append(planned.Findings, msgUnmanaged.With().About(object, core.Warning))
		places = append(places, object.String())
	}
	return places
}

var msgUnmanaged = core.DefineFinding(core.CodeUnmanaged, "app.unmanaged", "no block of the specs names it.",
	"Give it a block, which onetui export writes, or delete it.")
