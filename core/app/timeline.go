package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
)

// Timeline is what has lately happened to one object. Each list is newest first.
type Timeline struct {
	Runs []*history.Run `json:"runs,omitzero"`
	// Deeds are those of the runs that the caller may not see. Only the object's owner gets them.
	Deeds   []history.Deed       `json:"deeds,omitzero"`
	Outside []history.Difference `json:"outside,omitzero"`
}

// Timeline gives the runs that have changed an object which the caller has just read, and the changes that others
// have made to it.
func (s Session) Timeline(ctx context.Context, item kind.Listed) (timeline Timeline, err error) {
	if timeline.Runs, err = s.RunsOn(ctx, item.Ref); err != nil {
		return timeline, err
	}
	if timeline.Deeds, err = s.deedsOfOthers(ctx, item, timeline.Runs); err != nil {
		return timeline, err
	}
	if s.isOperator() {
		// A masked secret would look as if it had changed.
		if item.Object, err = s.observing().Cloud.Read(ctx, item.Ref); err != nil {
			return timeline, err
		}
		if item.Cloud, err = item.Cloud.WithNewSecrets(); err != nil {
			return timeline, err
		}
	}
	timeline.Outside, err = s.changesOutside(ctx, item)
	if errors.Is(err, ErrNotObserved) {
		return timeline, nil
	}
	return timeline, err
}

func (s Session) deedsOfOthers(
	ctx context.Context, item kind.Listed, seen []*history.Run,
) (deeds []history.Deed, _ error) {
	caller := item.Cloud.Site.Caller
	if !s.HidesOthers || caller.IsAdmin() || !isOwnedBy(item, caller) {
		return nil, nil
	}
	s.HidesOthers = false
	runs, err := s.RunsOn(ctx, item.Ref)
	for _, run := range runs {
		change, _ := run.ChangeOf(item.Ref)
		deed := history.Deed{By: run.BegunBy()}
		for _, step := range change.Steps {
			if step.Op.Writes() && !step.IsAboutGuest() && run.WasSent(step) {
				deed.Ops = append(deed.Ops, step.Op)
			}
		}
		if deed.Ops != nil && !slices.ContainsFunc(seen, func(own *history.Run) bool { return own.ID == run.ID }) {
			deeds = append(deeds, deed)
		}
	}
	return deeds, err
}

// isOwnedBy also holds for a user's own account and quotas.
func isOwnedBy(item kind.Listed, caller core.Caller) bool {
	isAccount := cmp.Or(item.Def.BelongsTo, item.Ref.Kind) == core.KindOfUsers
	return core.OwnerOf(item.Object) == caller.Name || isAccount && item.Ref.ID == caller.ID
}

func (s Session) changesOutside(ctx context.Context, item kind.Listed) ([]history.Difference, error) {
	const recent = 20
	series, isBorrowed, err := s.observedSeries(ctx)
	if err != nil {
		return nil, err
	}
	revisions, err := s.store.Revisions(ctx, series, item.Ref, recent)
	last, unknown := s.store.ObservationNear(ctx, series, item.Ref.Kind, time.Now())
	if err := cmp.Or(err, unknown); err != nil || len(revisions) == 0 {
		return nil, err
	}
	oldest := revisions[len(revisions)-1]
	since := cmp.Or(oldest.Before, oldest.Seen)
	if len(revisions) < recent && !oldest.Before.IsZero() {
		// An observation has not had it, so it was added then.
		revisions = append(revisions, history.Revision{})
	}
	slices.Reverse(revisions)
	own := course{item.Cloud, item.Ref, revisions}
	if now := item.Observe(); now != nil {
		own = own.endingNow(now.Encode(), last.By.At)
	}
	if own, err = s.withFirstState(ctx, series, own); err != nil {
		return nil, err
	}
	if isBorrowed {
		viewer, err := s.viewerSince(ctx, &item.Cloud.Site, series, since)
		if err != nil {
			return nil, err
		}
		own = viewer.openPart(own)
	}
	runs, err := s.store.Runs(ctx, history.RunFilter{Cloud: series.Cloud, ActiveSince: since})
	differences, damaged := own.steps(writesOf(runs, series.Zone))
	slices.Reverse(differences)
	return slices.DeleteFunc(differences, func(d history.Difference) bool {
		return d.Cause.Run != ""
	}), cmp.Or(err, damaged)
}
