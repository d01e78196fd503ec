package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
)

// recordFirstStates notes how the objects are that a run has created, if anyone observes them.
// Without that, nothing would tell what the server gave a new object from what somebody has changed since.
func (s Session) recordFirstStates(ctx context.Context, run *history.Run, site *core.Site) error {
	made := map[core.Kind][]core.ID{}
	for _, change := range run.Plan.Changes {
		object := run.Existing(change.Object)
		if change.Creates() && object.ID != core.NoID && object.Zone == site.Zone {
			made[object.Kind] = append(made[object.Kind], object.ID)
		}
	}
	defs := slices.DeleteFunc(slices.Clone(observedKinds()), func(def *kind.Def) bool { return made[def.Kind] == nil })
	if len(defs) == 0 {
		return nil
	}
	observed, err := s.seriesThatSee(ctx, site)
	if len(observed) == 0 {
		return err
	}

	v, err := s.survey(ctx, defs)
	if err != nil {
		return err
	}
	seen, err := v.allStates(ctx, defs)
	for of, ids := range made {
		states := history.States{}
		for _, id := range ids {
			states[id] = seen[of][id]
		}
		for _, series := range observed {
			err = cmp.Or(err, s.store.AddFirstStates(ctx, series, of, states))
		}
	}
	return err
}

// seriesThatSee gives those of the caller's series and the admins' that have observations.
func (s Session) seriesThatSee(ctx context.Context, site *core.Site) (observed []history.Series, _ error) {
	own := history.SeriesOf(site)
	for _, series := range slices.Compact([]history.Series{own,
		{Cloud: own.Cloud, Zone: own.Zone, Viewer: core.NoID}}) {
		last, err := s.store.ObservationNear(ctx, series, "", time.Now())
		if err != nil {
			return nil, err
		}
		if last != nil {
			observed = append(observed, series)
		}
	}
	return observed, nil
}

// withFirstState puts the state in which a run has left a new object before the first that an observation has seen.
func (s Session) withFirstState(ctx context.Context, series history.Series, c course) (course, error) {
	if len(c.revisions) < 2 || c.revisions[0].State != "" {
		return c, nil
	}
	first, err := s.store.FirstState(ctx, series, c.object)
	next := c.revisions[1]
	isInPeriod := first.Seen.After(next.Before) && (next.Seen.IsZero() || first.Seen.Before(next.Seen))
	if first.State == "" || first.State == next.State || !isInPeriod {
		return c, err
	}
	first.Before = next.Before
	next.Before = first.Seen
	c.revisions = slices.Concat(c.revisions[:1], []history.Revision{first, next}, c.revisions[2:])
	return c, err
}
