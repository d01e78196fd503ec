package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// openRuns tells of the runs that are changing objects, or may have left them half changed. It reads only the runs
// whose objects a plan has to do with, so a long history does not slow planning down.
type openRuns struct {
	*App
	objects []history.OpenObject
	// later holds, for a run, those after it on the same objects.
	later map[core.RunID][]*history.Run
}

func (a *App) openRuns(ctx context.Context, cloud string) (*openRuns, error) {
	objects, err := a.store.OpenObjects(ctx, cloud)
	return &openRuns{App: a, objects: objects, later: map[core.RunID][]*history.Run{}}, err
}

// load gives, newest first, the runs that have an open object which passes the test.
func (o *openRuns) load(ctx context.Context, test func(core.Ref) bool) (runs []*history.Run, err error) {
	ids := map[core.RunID]bool{}
	for _, open := range o.objects {
		if !ids[open.Run] && test(open.Object) {
			ids[open.Run] = true
		}
	}
	for id := range ids {
		found, err := o.store.Runs(ctx, history.RunFilter{ID: id})
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
	}
	slices.SortFunc(runs, func(a, b *history.Run) int { return cmp.Compare(b.Number, a.Number) })
	return runs, nil
}

// creations gives the unfinished creations of objects that have the name of a block.
func (o *openRuns) creations(ctx context.Context, blocks []plan.Block) (core.OpenCreations, error) {
	creations := core.OpenCreations{}
	if len(o.objects) == 0 {
		return creations, nil
	}
	named := map[core.Ref]bool{}
	for _, block := range blocks {
		named[core.Ref{Kind: block.Kind, ID: core.NoID, Name: block.Name}] = true
	}
	runs, err := o.load(ctx, func(object core.Ref) bool { return named[object] })
	for _, run := range runs {
		run.AddOpenCreations(creations)
	}
	return creations, err
}

// concerns are the objects that a plan has to do with.
type concerns struct {
	// byKey has all of them, and toChange those that the plan changes, or will once they are at rest.
	byKey    map[string]core.Ref
	toChange map[string]bool
	// inIndex has each by its name, and by its id.
	inIndex map[core.Ref]bool
}

func concernsOf(plan *plan.Plan, needs core.Needs) concerns {
	c := concerns{map[string]core.Ref{}, map[string]bool{}, map[core.Ref]bool{}}
	for ref := range needs.Named {
		c.add(ref, false)
		// A run that has created the object may know it only by its name. Of two, it is the one that exists.
		if _, isTaken := c.byKey[ref.ByName().Key()]; !isTaken || ref.ID != core.NoID {
			c.byKey[ref.ByName().Key()] = ref
		}
	}
	for ref := range needs.Unsettled {
		c.add(ref, true)
	}
	for _, change := range plan.Changes {
		c.add(change.Object, true)
	}
	return c
}

func (c concerns) add(ref core.Ref, isToChange bool) {
	c.byKey[ref.Key()] = ref
	c.toChange[ref.Key()] = isToChange
	c.inIndex[core.Ref{Kind: ref.Kind, Name: ref.Name}] = true
	if ref.ID != core.NoID {
		c.inIndex[core.Ref{Kind: ref.Kind, ID: ref.ID}] = true
	}
}

func (c concerns) mayInclude(open core.Ref) bool {
	return c.inIndex[core.Ref{Kind: open.Kind, Name: open.Name}] || c.inIndex[core.Ref{Kind: open.Kind, ID: open.ID}]
}

// find gives the plan's reference to the object of another run's change.
func (c concerns) find(run *history.Run, change plan.Change) (core.Ref, bool) {
	ref, isFound := c.byKey[change.Object.Key()]
	if !isFound {
		made := run.Existing(change.Object)
		made.Owner = ""
		ref, isFound = c.byKey[made.Key()]
	}
	return ref, isFound
}

// findings tells of the runs that hold a plan's objects, or have left one half changed.
func (o *openRuns) findings(
	ctx context.Context, p *plan.Plan, needs core.Needs,
) (findings []core.Finding, err error) {
	if len(o.objects) == 0 {
		return nil, nil
	}
	objects := concernsOf(p, needs)
	runs, err := o.load(ctx, objects.mayInclude)
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			ref, isConcerned := objects.find(run, change)
			switch {
			case !isConcerned || run.ID == p.Undoes:
			case run.Status == history.RunWaiting:
				problem := msgAwaitsApproval.With(run.ID, run.ID)
				if start := run.LastAttempt().Window.At; !start.IsZero() {
					problem = msgAwaitsWindow.With(run.ID, plan.Moment(start), run.ID)
				}
				findings = append(findings, problem.About(ref, core.Warning))
			case run.Status == history.RunMissed:
				later, err := o.laterThan(ctx, run)
				if err != nil {
					return nil, err
				}
				if objects.toChange[ref.Key()] && run.IsNewlyMissed() && !isMadeUpFor(run, later) {
					findings = append(findings, msgWasMissed.With(run.ID).About(ref, core.Warning))
				}
			case run.Status.IsLive():
				findings = append(findings, held(run, ref, objects.toChange[ref.Key()]))
			case change.Creates() && slices.Contains(p.Destroys, run.ID):
			case ref.CreatedBy != 0 && isBeingCreated(run, change):
				problem := msgBeingCreated.With(run.ID, run.ID)
				findings = append(findings, problem.About(ref, core.Blocker))
			default:
				isOpen, err := o.isLeftOpen(ctx, run, change, needs.Named[ref])
				if err != nil {
					return nil, err
				}
				if isOpen {
					findings = append(findings, unfinished(run, change).About(ref, core.Warning))
				}
			}
		}
	}
	return findings, err
}

func isBeingCreated(run *history.Run, change plan.Change) bool {
	first := run.Results[change.Steps[0].ID]
	return change.Creates() && first.Status == history.StepUnknown && time.Since(first.Sent) < engine.LongestCall
}

// isLeftOpen reports whether a run died in the middle of a change, or is why a VM is off or not healthy, and nobody has
// seen to that.
func (o *openRuns) isLeftOpen(
	ctx context.Context, run *history.Run, change plan.Change, state core.PowerState,
) (bool, error) {
	atStart, atWait := run.HasFailedGuest(change)
	isPoweredOff := state.Traits().IsOff && state.HoldsHost() && !state.HoldsMemory()
	isOff := isPoweredOff && (run.MayHaveStranded(change) || atStart && !run.IsDismissed())
	switch {
	case run.Undo() != nil:
		return false, nil
	case run.Status == history.RunInterrupted:
		if !slices.ContainsFunc(change.Steps, run.WasSent) || run.Outcome(change).Status.IsGood() {
			return false, nil
		}
		later, err := o.laterThan(ctx, run)
		return !change.Creates() || destroyerOf(run, later) == nil, err
	case !isOff && (!atWait || run.IsDismissed()):
		return false, nil
	}
	// A later run that moved the VM, or found it healthy, has the last word.
	later, err := o.laterThan(ctx, run)
	return !slices.ContainsFunc(later, func(other *history.Run) bool { return hasMoved(other, change.Object) }), err
}

func (o *openRuns) laterThan(ctx context.Context, run *history.Run) (later []*history.Run, err error) {
	later, isRead := o.later[run.ID]
	if !isRead {
		later, err = o.runsAfter(ctx, run)
		o.later[run.ID] = later
	}
	return later, err
}

func hasMoved(run *history.Run, vm core.Ref) bool {
	hasFoundHealthy := func(step plan.Step) bool { return step.Guest != nil && run.Results[step.ID].Status.IsGood() }
	return slices.ContainsFunc(run.Plan.Changes, func(c plan.Change) bool {
		return c.Object.ID == vm.ID && c.Object.Key() == vm.Key() &&
			(len(run.MayHaveLeft(c)) > 0 || slices.ContainsFunc(c.Steps, hasFoundHealthy))
	})
}

func held(run *history.Run, object core.Ref, isToChange bool) core.Finding {
	by := run.LastAttempt().By
	problem := msgHeld.With(object, run.ID, by.User, by.From, by.At.UTC().Format(time.DateTime+" MST"))
	if isToChange {
		return problem.About(object, core.Blocker)
	}
	return problem.About(object, core.Warning)
}

func unfinished(run *history.Run, change plan.Change) *core.FindingText {
	user := run.LastAttempt().By.User
	remedy := msgResumeOrUndo.With(run.ID, run.ID)
	if _, atWait := run.HasFailedGuest(change); atWait {
		return msgLeftUnhealthy.With(run.ID, user).Fix(remedy)
	}
	if run.MayHaveStranded(change) {
		return msgMayHaveLeftStopped.With(run.ID, user, run.Status).Fix(remedy)
	}
	return msgUnfinished.With(run.ID, user, run.Status).Fix(remedy)
}

var (
	msgBeingCreated = core.DefineFinding(core.CodeUnfinishedRun, "app.being-created",
		"run %s has just asked for its creation, and the server may still be at that.",
		"Plan again in a minute. Unless you have destroyed that run, onetui resume %s works at once.")
	msgHeld = core.DefineFinding(core.CodeHeld, "app.held",
		"%s is held by run %s of %s (%s), since %s.",
		"Try again when that run has ended.")
	msgAwaitsWindow = core.DefineFinding(core.CodeHeld, "app.awaits-window",
		"run %s is to change it at %s, and is refused then if its plan has become stale.",
		"onetui cancel %s ends that run.")
	msgAwaitsApproval = core.DefineFinding(core.CodeHeld, "app.awaits-approval",
		"run %s is to change it once its plan is approved, and is refused then if that has become stale.",
		"onetui cancel %s ends that run.")
	msgWasMissed = core.DefineFinding(core.CodeUnfinishedRun, "app.was-missed",
		"run %s was to change it, and was missed.", "")
	msgResumeOrUndo = core.DefineMessage("app.resume-or-undo",
		"Use onetui resume %s, or onetui undo %s.")
	msgMayHaveLeftStopped = core.DefineFinding(core.CodeUnfinishedRun, "app.may-have-left-stopped",
		"run %s of %s (%s) did not finish changing it, and may have left it stopped.",
		"")
	msgLeftUnhealthy = core.DefineFinding(core.CodeUnfinishedRun, "app.left-unhealthy",
		"its guest was not healthy after run %s of %s changed it. The same change may do that to other VMs.", "")
	msgUnfinished = core.DefineFinding(core.CodeUnfinishedRun, "app.unfinished",
		"run %s of %s (%s) did not finish changing it.",
		"")
)
