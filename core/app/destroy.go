package app

import (
	"context"

	"oneplan/core"
	"oneplan/core/planner"
)

// RunsToDestroy gives the run that a word selects as for FindRun or, for a name, all of this zone that have it.
func (s Session) RunsToDestroy(ctx context.Context, word string) (ids []core.RunID, err error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	run, err := s.FindRun(ctx, word, core.RunFilter{Cloud: site.Cloud})
	if err != nil {
		return nil, err
	}
	if run.Name != word {
		return []core.RunID{run.ID}, nil
	}
	named, err := s.Runs(ctx, core.RunFilter{Name: word})
	for _, other := range named {
		if other.Plan.Zone == site.Zone {
			ids = append(ids, other.ID)
		}
	}
	if len(ids) == 0 {
		ids = []core.RunID{run.ID}
	}
	return ids, err
}

// destroy offers the deletion of what runs have created.
func (s Session) destroy(ctx context.Context, source Source, listen Listener) (*Proposal, error) {
	var runs []*core.Run
	for _, id := range source.Destroy {
		run, err := s.endedRun(ctx, id)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return s.plan(ctx, source.Amendments.amend(planner.Destruction(runs)), source.Amendments.Window, listen)
}
