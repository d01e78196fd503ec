package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/internal/panics"
)

// OpenPlans gives the submitted plans that wait for a review or for their run, newest first. Each has been compared
// with the cloud, so that those which can no longer run are marked as stale.
func OpenPlans(ctx context.Context, service Service) ([]*history.SavedPlan, error) {
	const most = 100
	return service.SavedPlans(ctx, history.SavedPlanFilter{Open: true, Limit: most, MarksStale: true})
}

// markStale compares those of the plans that wait for a review or for their run with the cloud.
func (s Session) markStale(ctx context.Context, plans []*history.SavedPlan) error {
	group, ctx := panics.NewGroup(ctx, DefaultParallelism)
	for _, saved := range plans {
		if !saved.Has(history.Submitted) || saved.IsClosed() || saved.Run != "" || saved.HasExpired() {
			continue
		}
		group.Go(func() error {
			whole, err := SavedPlanWithSteps(ctx, s, saved.ID)
			if err != nil {
				return err
			}
			// Any other obstacle shows when the plan is opened.
			_, obstacle := s.Recheck(ctx, whole)
			_, saved.IsStale = errors.AsType[*StaleError](obstacle)
			return nil
		})
	}
	return group.Wait()
}

// WaitsFor reports whether a plan's next move is the caller's: a review or, for its author, the run.
func WaitsFor(caller core.Caller, saved *history.SavedPlan) bool {
	status := saved.ReviewStatus()
	return status == history.PlanWaiting && MayDecide(caller, saved, history.Approved) == nil ||
		status == history.PlanApproved && isAuthorOf(caller, saved)
}

// replaceFormer closes the submitted plan that a proposal has been made in place of. That ends its approval too.
// A plan whose run has begun to write stays as it is.
func (s Session) replaceFormer(ctx context.Context, p *Proposal) error {
	if p.replaces == "" || s.ReadOnly {
		return nil
	}
	return s.replace(ctx, p.replaces)
}

func (s Session) replace(ctx context.Context, id core.PlanID) error {
	site, err := s.Cloud.Site(ctx)
	saved, unread := SavedPlan(ctx, s, id)
	if errors.Is(unread, core.ErrAbsent) {
		return nil
	}
	if err := cmp.Or(err, unread); err != nil || !saved.Has(history.Submitted) || saved.IsClosed() ||
		saved.HasBegunToWrite() || isOnlyApprover(site.Caller, saved) {
		return err
	}
	review := history.Review{Decision: history.Replaced, Digest: saved.Digest, By: site.Caller.Named,
		At: time.Now().UTC()}
	return s.addReview(ctx, site.Caller, saved, review)
}
