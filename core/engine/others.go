package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
)

func (e *Engine) unfinishedRuns(ctx context.Context, cloud string) ([]*core.Run, error) {
	return e.store.Runs(ctx, core.RunFilter{Cloud: cloud, Unfinished: true})
}

// otherRuns tells of the runs that hold a plan's objects, or have left one half changed.
func (e *Engine) otherRuns(ctx context.Context, plan *core.Plan, needs core.Needs) (findings []core.Finding, err error) {
	runs, err := e.unfinishedRuns(ctx, plan.Cloud)
	if err != nil {
		return nil, err
	}
	named, wanted := map[string]core.Ref{}, map[string]bool{}
	for ref := range needs.Named {
		// A run that has created the VM may know it only by its name.
		named[ref.Key()], named[ref.ByName().Key()] = ref, ref
	}
	for ref := range needs.Unsettled {
		named[ref.Key()], wanted[ref.Key()] = ref, true
	}
	for _, change := range plan.Changes {
		named[change.Object.Key()], wanted[change.Object.Key()] = change.Object, true
	}
	for _, run := range runs {
		for _, change := range run.Plan.Changes {
			ref, isNamed := named[change.Object.Key()]
			if !isNamed {
				made := run.Existing(change.Object)
				made.Owner = ""
				ref, isNamed = named[made.Key()]
			}
			if !isNamed || run.ID == plan.Undoes {
				continue
			}
			if run.Status == core.RunRunning {
				findings = append(findings, held(run, ref, wanted[ref.Key()]))
				continue
			}
			if first := run.Results[change.Steps[0].ID]; change.Creates() && ref.CreatedBy != 0 && first.Status == core.StepUnknown && time.Since(first.Sent) < longestCall {
				findings = append(findings, core.Finding{
					Code: core.CodeUnfinishedRun, Severity: core.Blocker, Object: ref, Remedy: fmt.Sprintf("Use onetui resume %s, or plan again in a minute.", run.ID),
					Message: fmt.Sprintf("run %s has just asked for its creation, and the server may still be at that.", run.ID),
				})
				continue
			}
			open, err := e.isLeftOpen(ctx, run, change, needs.Named[ref])
			if err != nil {
				return nil, err
			}
			if open {
				findings = append(findings, unfinished(run, change, ref))
			}
		}
	}
	return findings, nil
}

// isLeftOpen reports whether a run died in the middle of a change, or is why a VM is off, and nobody has seen to that.
func (e *Engine) isLeftOpen(ctx context.Context, run *core.Run, change core.Change, state core.VMState) (bool, error) {
	switch {
	case run.Status == core.RunInterrupted:
		if !slices.ContainsFunc(change.Steps, run.WasSent) || run.Outcome(change).Status.IsGood() {
			return false, nil
		}
	case !run.MayHaveStranded(change) || state != core.Poweroff:
		return false, nil
	default:
		// A later run that moved the VM has the last word on its state.
		later, err := e.store.Runs(ctx, core.RunFilter{Cloud: run.Plan.Cloud, Kind: core.KindVM, Object: change.Object.ID.String()})
		later = later[:max(slices.IndexFunc(later, func(r *core.Run) bool { return r.ID == run.ID }), 0)]
		if err != nil || slices.ContainsFunc(later, func(r *core.Run) bool { return hasMoved(r, change.Object) }) {
			return false, err
		}
	}
	undo, err := e.undoOf(ctx, run.ID)
	return undo == nil, err
}

func hasMoved(run *core.Run, vm core.Ref) bool {
	return slices.ContainsFunc(run.Plan.Changes, func(c core.Change) bool { return c.Object.Key() == vm.Key() && len(run.MayHaveLeft(c)) > 0 })
}

func held(run *core.Run, object core.Ref, isWanted bool) core.Finding {
	finding := core.Finding{
		Code: core.CodeHeld, Severity: core.Warning, Object: object, Remedy: "Try again when that run has ended.",
		Message: (&core.HeldError{Object: object, Run: run.ID, By: run.Actors[len(run.Actors)-1]}).Error() + ".",
	}
	if isWanted {
		finding.Severity = core.Blocker
	}
	return finding
}

func unfinished(run *core.Run, change core.Change, object core.Ref) core.Finding {
	message := fmt.Sprintf("run %s of %s (%s) did not finish changing it", run.ID, run.Actors[len(run.Actors)-1].User, run.Status)
	if run.MayHaveStranded(change) {
		message += ", and may have left it stopped"
	}
	return core.Finding{
		Code: core.CodeUnfinishedRun, Severity: core.Warning, Object: object, Message: message + ".",
		Remedy: fmt.Sprintf("Use onetui resume %s, or onetui undo %s.", run.ID, run.ID),
	}
}
