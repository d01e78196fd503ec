package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/executor"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/value"
)

// An operator's session has an executor.View, which cannot write. Only runnerOf gives a cloud that can, and only for
// a run that admit has let in. Package executor has the limits on what such a run may do.

// Executor is the user whose rights a server lends to the members of a group.
type Executor struct {
	Operators string
	Connect   Connector
}

// WithOperators gives the connectors of a server's callers, among whom the operators get the executor's view.
func (a *App) WithOperators(as func(credentials value.Value) Connector) func(value.Value) Connector {
	if a.Executor == nil {
		return as
	}
	return func(credentials value.Value) Connector {
		return func(ctx context.Context, zone core.ID) (Cloud, error) {
			own, err := as(credentials)(ctx, zone)
			if err != nil {
				return nil, err
			}
			site, err := own.Site(ctx)
			if err != nil || site.Caller.IsAdmin() || !slices.Contains(site.Caller.GroupNames, a.Executor.Operators) {
				return own, err
			}
			full, err := a.lend(ctx, own, zone)
			if err != nil {
				return nil, err
			}
			return executor.NewView(full, a.writtenSecrets(ctx, site)), nil
		}
	}
}

func (a *App) lend(ctx context.Context, operator Cloud, zone core.ID) (*executor.Full, error) {
	if a.Executor == nil {
		return nil, errors.New("it is an operator's run, and this server was started without --executor")
	}
	cloud, err := a.Executor.Connect(ctx, zone)
	if err != nil {
		return nil, executor.Unusable(err)
	}
	return executor.Lend(ctx, cloud, operator)
}

// runnerOf gives the session that carries out an order. It has the rights that the order was admitted with, so that
// the run of somebody who is no longer an operator can still start the VMs that it has stopped.
func (q *Queue) runnerOf(ctx context.Context, l *login, o order) (Session, error) {
	s, err := q.sessionOf(ctx, l, o.Zone)
	if err == nil && o.AsExecutor {
		s.Cloud, err = q.app.lend(ctx, s.Cloud, o.Zone)
	}
	return s, err
}

// lentCloud is a cloud that has the executor's rights.
type lentCloud interface{ IsForAdmin() bool }

// isOperator reports whether the caller has the executor's rights, and is no admin.
func (s Session) isOperator() bool {
	lent, isLent := s.Cloud.(lentCloud)
	return isLent && !lent.IsForAdmin()
}

// forPlan gives the session in which a stored plan is compared with the cloud. An operator's plan runs as the executor
// also if an admin applies it, so that new objects get the owner that its preview has shown.
func (s Session) forPlan(ctx context.Context, id core.PlanID) (Session, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil || s.Executor == nil || site.Executor != nil || !site.Caller.IsAdmin() {
		return s, err
	}
	saved, err := s.savedAs(ctx, id)
	if saved != nil && saved.IsOperators {
		s.Cloud, err = s.lend(ctx, s.Cloud, site.Zone)
	}
	return s, err
}

// observing gives the session for reading the cloud as observations do. Those mask secrets in their own way.
func (s Session) observing() Session {
	if view, isView := s.Cloud.(*executor.View); isView {
		s.Cloud = view.Full
	}
	return s
}

// checkLimits adds to the verdict what no approval lets an operator do. cloud may be nil.
func (j *judging) checkLimits(ctx context.Context, p *plan.Plan, cloud *core.Snapshot) (err error) {
	if cloud == nil {
		if cloud, err = j.newSnapshot(ctx); err != nil {
			return err
		}
	}
	groups := []string{j.Executor.Operators}
	for _, asked := range j.all() {
		if asked.Approvers != "" {
			groups = append(groups, asked.Approvers)
		}
	}
	check := func(cloud *core.Snapshot) ([]core.Finding, core.Needs) { return executor.Check(p, groups, cloud) }
	findings, _, err := engine.Observe(ctx, j.Cloud, cloud, check)
	j.verdict.Findings = append(j.verdict.Findings, findings...)
	return err
}

// checkStillOperator asks OpenNebula again.
func (s Session) checkStillOperator(ctx context.Context, caller core.Caller) error {
	groups, err := s.groupsOf(ctx, caller.ID)
	if err == nil && !slices.Contains(groups, s.Executor.Operators) {
		return ReviewError(fmt.Sprintf("%s is no longer in the group %s", caller.Name, s.Executor.Operators))
	}
	return err
}

// The words of a plan file are its author's. A reviewer could be shown something else than what its steps do.
const errNotMadeHere = ReviewError("an operator runs only the plans that the server has made for them; plan again " +
	"from the specs, with --submit")

// ownPlanLike gives the operator's saved plan of which a plan file is a copy.
func (s Session) ownPlanLike(ctx context.Context, file *plan.Plan) (*plan.Plan, error) {
	digest, err := planfile.Digest(file)
	saved, unread := SavedPlanWithSteps(ctx, s, file.ID)
	if errors.Is(unread, core.ErrAbsent) || unread == nil && (!saved.IsOperators || saved.Digest != digest) {
		return nil, errNotMadeHere
	}
	if err := cmp.Or(err, unread); err != nil {
		return nil, err
	}
	return saved.Plan, nil
}

// checkIsOwnPlan refuses an operator all plans but their own, and the automatic rollbacks of those.
func (s Session) checkIsOwnPlan(ctx context.Context, p *Proposal, a admission) error {
	saved := a.saved
	if whole := p.job.Whole(); whole.IsAutomatic {
		undone, err := RunOf(ctx, s, whole.Undoes)
		if err != nil {
			return err
		}
		if saved, err = s.savedAs(ctx, undone.Plan.ID); err != nil {
			return err
		}
		if saved != nil && !saved.IsApproved() {
			saved = nil
		}
	}
	isOwn := saved != nil && saved.IsOperators && saved.Author.ID == a.caller.ID
	switch {
	case isOwn, saved == nil && p.request != nil:
		return nil
	case p.Resumes != nil:
		return ReviewError("that run's plan is not one that you have submitted, so only an admin can resume it")
	}
	return errNotMadeHere
}

// secretsAreKeptFor is how long an operator's plan keeps its secrets at most, after it was made or its window ended.
const secretsAreKeptFor = 30 * 24 * time.Hour

func (a *App) eraseSecrets(ctx context.Context) error {
	if a.Executor == nil {
		return nil
	}
	return a.store.EraseSecrets(ctx, time.Now().Add(-secretsAreKeptFor))
}

// sealSecrets marks a new plan as an operator's, and gives it the only secrets that it can ever run with.
func (s Session) sealSecrets(saved *history.SavedPlan, job *engine.Job) (err error) {
	saved.IsOperators = true
	if secrets := job.Secrets(); len(secrets) > 0 && s.Queue != nil && saved.Runnable {
		saved.Secrets, err = s.Queue.Key.Seal(secrets)
	}
	return err
}

// withSealedSecrets gives the job of an operator's plan its secrets back, whoever applies it.
func (s Session) withSealedSecrets(job *engine.Job, saved *history.SavedPlan) (*engine.Job, error) {
	var secrets engine.Secrets
	if saved.Secrets != "" && s.Queue != nil && s.Queue.Key.Open(saved.Secrets, &secrets) != nil {
		return nil, errKeyLost
	}
	job = job.WithOnly(secrets)
	if slices.ContainsFunc(job.MissingSecrets(), isAskedFor) {
		return nil, ReviewError("the secrets that this plan was submitted with are not at hand, and nobody can give " +
			"others; make a new plan")
	}
	return job, nil
}

func isAskedFor(secret engine.MissingSecret) bool { return !secret.IsGenerated }
