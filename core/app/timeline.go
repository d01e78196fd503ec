package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
)

// Timeline is what has lately happened to one object.
type Timeline struct {
	// Runs and Outside are newest first. A difference that no observation has seen yet has no time.
	Runs    []*core.Run
	Outside []core.Difference
}

// Timeline gives the runs that have changed an object which the caller has just read, and the changes that others
// have made to it.
func (s Session) Timeline(ctx context.Context, item kind.Listed) (timeline Timeline, err error) {
	const recent = 20
	if timeline.Runs, err = s.RunsOn(ctx, item.Ref); err != nil {
		return timeline, err
	}
	series, _, err := s.observedSeries(ctx)
	if errors.Is(err, ErrNotObserved) {
		return timeline, nil
	}
	revisions, unread := s.store.Revisions(ctx, series, item.Ref, recent)
	last, unknown := s.store.ObservationNear(ctx, series, item.Ref.Kind, time.Now())
	if err := cmp.Or(err, unread, unknown); err != nil || len(revisions) == 0 {
		return timeline, err
	}
	if now := item.Observe(); now != nil {
		revisions = slices.Insert(revisions, 0, core.Revision{Before: last.By.At, State: now.Encode()})
	}
	oldest := revisions[len(revisions)-1]
	if len(revisions) <= recent && !oldest.Before.IsZero() {
		// An observation has not had it, so it was added then.
		revisions = append(revisions, core.Revision{})
	}
	runs, err := s.store.Runs(ctx, core.RunFilter{Cloud: series.Cloud, ActiveSince: cmp.Or(oldest.Before, oldest.Seen)})
	for i, revision := range revisions[:len(revisions)-1] {
		comparison, differs, damaged := compare(item.Cloud, item.Ref, revisions[i+1].State, revision.State)
		if err = cmp.Or(err, damaged); differs {
			timeline.addOutside(comparison, revision, runs)
		}
	}
	return timeline, err
}

func (t *Timeline) addOutside(comparison kind.Comparison, revision core.Revision, runs []*core.Run) {
	until := revision.Seen
	if !until.IsZero() {
		until = until.Add(longestObservation)
	}
	for _, difference := range writesOf(runs, comparison.Object.Zone, revision.Before, until).explain(comparison) {
		if difference.Cause.Run == "" {
			difference.Seen = revision.Seen
			t.Outside = append(t.Outside, difference)
		}
	}
}
