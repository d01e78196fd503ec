package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/planner"
)

// RunsToDestroy gives the run that a word selects as for FindRun or, for a name, all of this zone that have it.
// Where several users have runs of the name, it means only the caller's.
func RunsToDestroy(ctx context.Context, service Service, word string) (ids []core.RunID, err error) {
	site, err := service.Site(ctx)
	if err != nil {
		return nil, err
	}
	run, err := FindRun(ctx, service, word, history.RunFilter{Cloud: site.Cloud})
	if err != nil {
		return nil, err
	}
	if run.Name != word {
		return []core.RunID{run.ID}, nil
	}
	named, err := service.Runs(ctx, history.RunFilter{Name: word})
	named = slices.DeleteFunc(named, func(other *history.Run) bool { return other.Plan.Zone != site.Zone })
	authors := map[string]bool{}
	for _, other := range named {
		authors[other.BegunBy().User] = true
	}
	if len(authors) > 1 && !authors[site.Caller.Name] {
		return nil, fmt.Errorf("%s have runs called %s, so give the id of one; onetui history lists them",
			core.List(slices.Sorted(maps.Keys(authors)), "and"), word)
	}
	for _, other := range named {
		if len(authors) == 1 || other.BegunBy().User == site.Caller.Name {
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
	if len(source.Destroy) == 0 {
		return nil, InputError("no run is named")
	}
	var runs []*history.Run
	var doubtful []plan.Change
	if listen == nil {
		listen = func(history.Event) {}
	}
	for _, id := range source.Destroy {
		run, err := s.endedRun(ctx, id)
		if err != nil {
			return nil, err
		}
		run, unproven, err := s.Engine.FindCreations(ctx, s.Cloud, run, listen)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
		doubtful = append(doubtful, unproven...)
	}
	request := planner.Destruction(runs, doubtful)
	warnings, err := s.othersOfName(ctx, runs[0], source.Destroy)
	if err != nil {
		return nil, err
	}
	request.Warnings = append(request.Warnings, warnings...)
	if len(runs) > 1 {
		var covered []string
		for _, run := range runs {
			covered = append(covered, fmt.Sprintf("%s of %s", run.ID, run.BegunBy().User))
		}
		request.Warnings = append(request.Warnings,
			msgCoversRuns.With(core.List(covered, "and")).About(core.Ref{}, core.Note))
	}
	return s.plan(ctx, source.Amendments.amend(request), source.Amendments.Window, listen)
}

// destroyerOf gives the later run that has deleted what a run has created, or nil.
func destroyerOf(run *history.Run, later []*history.Run) *history.Run {
	for _, other := range later {
		if slices.Contains(other.Plan.Destroys, run.ID) && other.Status.WentWell() {
			return other
		}
	}
	return nil
}

// checkNotDestroyed refuses to build the rest of what has been destroyed, unless a VM may still have to be started.
func (s Session) checkNotDestroyed(ctx context.Context, run *history.Run) error {
	later, err := s.runsAfter(ctx, run)
	if by := destroyerOf(run, later); by != nil && !slices.ContainsFunc(run.Plan.Changes, run.MayHaveStranded) {
		return &DestroyedError{run.ID, by.ID}
	}
	return err
}

// DestroyedError refuses to resume a run whose objects have been deleted.
type DestroyedError struct {
	Run core.RunID `json:"run"`
	By  core.RunID `json:"by"`
}

func (e *DestroyedError) Error() string {
	return fmt.Sprintf("run %s has deleted what run %s had created, so make a new plan to build it again", e.By, e.Run)
}

// othersOfName says which runs a plan covers, if others of the same name have created objects too.
func (s Session) othersOfName(ctx context.Context, run *history.Run, covered []core.RunID) ([]core.Finding, error) {
	others, err := Namesakes(ctx, s, run, func(other *history.Run) bool {
		return other.CanDestroy() && !slices.Contains(covered, other.ID)
	})
	if len(others) == 0 {
		return nil, err
	}
	problem := msgOtherRunsCreated.With(core.Some(kind.Strings(covered)), run.Name, core.Some(kind.Strings(others)),
		run.Name)
	return []core.Finding{problem.About(core.Ref{}, core.Warning)}, err
}

var msgOtherRunsCreated = core.DefineFinding(core.CodeOtherRuns, "app.other-runs-created",
	"this covers only run %s. Other runs called %s have created objects too: %s.",
	"onetui destroy %s covers all of your own, and takes others by their ids. A run's page has a button for all.")

var msgCoversRuns = core.DefineFinding(core.CodeOtherRuns, "app.covers-runs", "this covers the runs %s.", "")
