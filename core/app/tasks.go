package app

import (
	"context"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
)

// RecordTask notes how a task in the background has ended, so that its failure is a problem until it succeeds again.
// The failure must hold no secret.
func (a *App) RecordTask(ctx context.Context, cloud string, task core.Task, failure error) error {
	if failure == nil {
		return a.store.RecordTask(ctx, cloud, task, "")
	}
	return a.store.RecordTask(ctx, cloud, task, fmt.Sprintf("%.500s", failure))
}

// DismissTask takes a task off the list of problems, until it fails again.
func (s Session) DismissTask(ctx context.Context, task core.Task) error {
	site, err := s.Cloud.Site(ctx)
	switch {
	case err != nil:
		return err
	case s.ReadOnly:
		return ErrReadOnly
	case !site.Caller.IsAdmin():
		return SignalError("only an admin can dismiss a task")
	}
	return s.RecordTask(ctx, site.Cloud, task, nil)
}

var taskConsequences = map[core.Task]string{
	core.TaskObserver:      "Until then, changes from outside are not recorded.",
	core.TaskWatchedFolder: "Until then, drift is not found.",
}

// problemsOfTasks are for admins only.
func (s Session) problemsOfTasks(ctx context.Context) (all []core.Problem, _ error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil || !site.Caller.IsAdmin() {
		return nil, err
	}
	failing, err := s.store.FailingTasks(ctx, site.Cloud)
	for _, task := range failing {
		all = append(all, core.Problem{
			Object: core.Ref{Kind: core.KindTask, ID: core.NoID, Name: string(task.Task)},
			Code:   core.ProblemTask,
			Text: fmt.Sprintf("it has been failing since %s: %s.", plan.Moment(task.Since),
				strings.TrimSuffix(task.Cause, ".")),
			Advice: fmt.Sprintf("Remove the cause. %s If the dashboard no longer has this task, use onetui dismiss %s.",
				taskConsequences[task.Task], task.Task),
		})
	}
	return all, err
}
