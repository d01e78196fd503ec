package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

// problemsOfRuns tells of the runs that wait for a person, or have ended badly. Such a run is a problem until somebody
// resumes, undoes, destroys or dismisses it, or until later runs have set all that it could not.
func (s Session) problemsOfRuns(ctx context.Context) (all []core.Problem, _ error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	stranding, err := s.runsThatLeftVMsOff(ctx, site)
	for _, run := range stranding {
		text := fmt.Sprintf("it has ended as %s, and has left a VM off that it had stopped for an edit.", run.Status)
		all = append(all, problemOf(run, text))
	}
	others, unread := s.problemsAmong(ctx, func(filter history.RunFilter) ([]*history.Run, error) {
		runs, err := s.Runs(ctx, filter)
		return slices.DeleteFunc(runs, func(run *history.Run) bool {
			return slices.ContainsFunc(stranding, func(other *history.Run) bool { return other.ID == run.ID })
		}), err
	})
	return append(all, others...), cmp.Or(err, unread)
}

// problemsAmong gives those problems of the runs that the history alone can tell.
func (a *App) problemsAmong(
	ctx context.Context, runsFor func(history.RunFilter) ([]*history.Run, error),
) (all []core.Problem, err error) {
	statuses := []history.RunStatus{history.RunRunning, history.RunMissed, history.RunFailed, history.RunOutOfTime,
		history.RunPartial}
	for _, status := range statuses {
		runs, unread := runsFor(history.RunFilter{Recorded: status, Undismissed: true})
		err = cmp.Or(err, unread)
		for _, run := range runs {
			text, unread := a.whatIsWrongWith(ctx, run)
			err = cmp.Or(err, unread)
			if text != "" {
				all = append(all, problemOf(run, text))
			}
		}
	}
	return all, err
}

func problemOf(run *history.Run, text string) core.Problem {
	advice := strings.TrimSpace(fmt.Sprintf("%s If nothing more is needed, use onetui dismiss %s.",
		preview.NextSteps(run, ""), run.ID))
	if run.Status.IsLive() {
		advice = fmt.Sprintf("Use onetui continue %s, or onetui cancel %[1]s.", run.ID)
	}
	if run.Name != "" {
		text += fmt.Sprintf(" Its name is %s.", run.Name)
	}
	return core.Problem{
		Object: core.Ref{Kind: core.KindRun, ID: core.NoID, Name: string(run.ID)},
		Code:   core.ProblemRun,
		Text:   text,
		Advice: advice,
	}
}

// whatIsWrongWith gives "" for a run that needs no attention.
func (a *App) whatIsWrongWith(ctx context.Context, run *history.Run) (string, error) {
	entry, err := a.entryOf(ctx, run)
	switch {
	case err != nil:
		return "", err
	case run.Status.IsLive() && entry.IsHeld:
		return "the history has been restored or copied, so the run is held. Another server may have it, or have " +
			"finished it.", nil
	case run.Status.IsLive() && entry.ID != "" && !entry.IsServed:
		return fmt.Sprintf("it is %s in the queue, and no server has it. Start oneweb.", run.Status), nil
	case run.Status == history.RunPaused:
		return fmt.Sprintf("it is paused: %s.", run.LastAttempt().Why), nil
	case run.Status.IsLive(), run.Status == history.RunMissed && !run.IsNewlyMissed():
		return "", nil
	case run.Status == history.RunPartial && !hasLeftOutSickVM(run):
		return "", nil
	}
	later, err := a.runsAfter(ctx, run)
	if err != nil || isMadeUpFor(run, later) || destroyerOf(run, later) != nil {
		return "", err
	}
	state := "it is " + string(run.Status)
	if run.Status == history.RunFailed {
		state = "it has failed"
	}
	if why := run.LastAttempt().Why; !why.IsZero() && entry.ID != "" {
		state += " (" + why.String() + ")"
	}
	if undo := run.Undo(); undo != nil {
		// Nobody has seen to a run that has taken itself back. An undo that has failed is a problem of its own.
		isAutomatic := func(other *history.Run) bool { return other.ID == undo.Run && other.Plan.IsAutomatic }
		if !slices.ContainsFunc(later, isAutomatic) && undo.Status != history.RunPartial || !undo.Status.WentWell() {
			return "", nil
		}
		return fmt.Sprintf("%s, and is %s. It is about %s.", state, preview.UndoText(undo), preview.Brief(run.Plan)),
			nil
	}
	return fmt.Sprintf("%s: %s. It is about %s.", state, preview.Tally(run), preview.Brief(run.Plan)), nil
}

// hasLeftOutSickVM reports whether a run has left out a VM that has health checks. No preview can foresee that.
func hasLeftOutSickVM(run *history.Run) bool {
	isLeftOut := func(change plan.Change) bool {
		return slices.ContainsFunc(change.Steps, func(step plan.Step) bool {
			return step.Guest != nil && run.Results[step.ID].Status == history.StepLeftOut
		})
	}
	return slices.ContainsFunc(run.Plan.Changes, isLeftOut)
}

// isMadeUpFor reports whether later runs have set each field that a run has not, or have made or deleted its object.
// A wait for a guest counts as a step that sets the VM's state.
func isMadeUpFor(run *history.Run, later []*history.Run) bool {
	type place struct {
		object string
		field  core.Address
	}
	fieldsOf := func(step plan.Step) (fields []core.Address) {
		for _, edit := range step.Sets {
			fields = append(fields, edit.Field.Address())
		}
		if step.Guest != nil {
			fields = append(fields, core.StateField.Address())
		}
		return fields
	}
	set := map[place]bool{}
	replaced := map[string]bool{}

	for _, other := range later {
		for _, change := range other.Plan.Changes {
			if other.Plan.Undoes == run.ID || !other.Outcome(change).Status.IsGood() {
				continue
			}
			object := change.Object.Key()
			replaced[object] = replaced[object] || change.Creates() || change.Deletes()

			for _, step := range change.Steps {
				for _, field := range fieldsOf(step) {
					set[place{object, field}] = true
				}
			}
		}
	}

	isOpen := func(change plan.Change) bool {
		object := run.Existing(change.Object).Key()
		isMissing := func(step plan.Step) bool {
			isUnset := func(field core.Address) bool { return !set[place{object, field}] }
			return !run.Results[step.ID].Status.IsGood() && slices.ContainsFunc(fieldsOf(step), isUnset)
		}

		return !replaced[object] && !replaced[change.Object.Key()] &&
			slices.ContainsFunc(change.Steps, isMissing)
	}
	return len(replaced) > 0 && !slices.ContainsFunc(run.Plan.Changes, isOpen)
}

// runsThatLeftVMsOff gives those that have ended by themselves, and whose VM nobody has started since.
func (s Session) runsThatLeftVMsOff(ctx context.Context, site core.Site) (stranding []*history.Run, _ error) {
	open, err := s.openRuns(ctx, site.Cloud)
	if err != nil {
		return nil, err
	}
	runs, err := open.load(ctx, func(object core.Ref) bool { return object.Kind.RunsGuests() })
	for _, run := range runs {
		hasEnded := !run.Status.IsLive() && run.Status != history.RunInterrupted
		if _, hidden := RunOf(ctx, s, run.ID); hidden != nil || !hasEnded || run.Plan.Zone != site.Zone ||
			run.IsDismissed() {
			continue
		}
		isOff := func(change plan.Change) bool {
			if !run.MayHaveStranded(change) {
				return false
			}
			vm, unread := s.Cloud.Read(ctx, run.Existing(change.Object))
			if unread != nil {
				return false
			}
			isOpen, failure := open.isLeftOpen(ctx, run, change, vm.Status().Power)
			err = cmp.Or(err, failure)
			return isOpen
		}
		if slices.ContainsFunc(run.Plan.Changes, isOff) {
			stranding = append(stranding, run)
		}
	}
	return stranding, err
}
