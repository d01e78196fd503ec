package history

import (
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
)

// SavedPlan is a plan that is kept in the history for people to read, review and apply.
type SavedPlan struct {
	// Plan is nil unless it was asked for.
	Plan   *plan.Plan  `json:"plan,omitzero"`
	ID     core.PlanID `json:"id,omitzero"`
	Cloud  string      `json:"cloud,omitzero"`
	Digest string      `json:"digest,omitzero"`
	// Title says what it was made from.
	Title core.Message `json:"title,omitzero"`
	// Totals are its plan's. They are nil for a plan that release 0.1 has saved, which has a Summary in their place.
	Totals  *plan.Totals `json:"totals,omitzero"`
	Summary string       `json:"summary,omitzero"`
	// Runnable is false for a plan that is blocked, or has nothing to do.
	Runnable bool `json:"runnable,omitzero"`
	// Uploaded marks a plan that came as a file, so that its findings and remarks are the file's word.
	Uploaded bool `json:"uploaded,omitzero"`
	// Attempts counts, for an undo, those of its run and of that run's other undos when it was planned.
	Attempts int        `json:"attempts,omitzero"`
	Author   core.Named `json:"author,omitzero"`
	Saved    time.Time  `json:"saved,omitzero"`
	// WindowEnd is zero unless the plan has a window with an end.
	WindowEnd time.Time `json:"window_end,omitzero"`
	// Needs are the approvals that it must have. They only grow; see AllNeeds.
	Needs []Need `json:"needs,omitzero"`
	// Link is the address of the merge request that it comes from, if it does.
	Link string `json:"link,omitzero"`
	// Contributors have no vote on it, though they are not its author: they have made the plan that it replaces, or
	// have given its secrets.
	Contributors []core.ID `json:"contributors,omitzero"`
	// IsOperators says that the server has made it for an operator. It then runs only with the Secrets that it was made
	// with, which are sealed. Those are erased once it can run no more.
	IsOperators bool   `json:"is_operators,omitzero"`
	Secrets     string `json:"-"`
	// Reviews are in the order in which they were given.
	Reviews []Review `json:"reviews,omitzero"`
	// Run is the plan's run, once it has had one with these very steps, from whichever front end.
	Run core.RunID `json:"run,omitzero"`
	// Outcome is how that run stands.
	Outcome RunOutcome `json:"outcome,omitzero"`
	// IsStale is set once the plan has been compared with the cloud, and can no longer run. It is not stored.
	IsStale bool `json:"is_stale,omitzero"`
}

// Decision is a move in a plan's review.
type Decision string

// The decisions. A rejection is a reviewer's, and a withdrawal the author's. Those and a replacement are final.
const (
	Submitted Decision = "submitted"
	Approved  Decision = "approved"
	Rejected  Decision = "rejected"
	Withdrawn Decision = "withdrawn"
	Replaced  Decision = "replaced"
)

// Review is somebody's decision on the plan that has that digest.
type Review struct {
	Decision Decision   `json:"decision,omitzero"`
	Digest   string     `json:"digest,omitzero"`
	By       core.Named `json:"by,omitzero"`
	// Groups are those that an approver was in then.
	Groups  []string  `json:"groups,omitzero"`
	Comment string    `json:"comment,omitzero"`
	At      time.Time `json:"at,omitzero"`
}

// Has reports whether that decision has been made on the saved plan.
func (f *SavedPlan) Has(decision Decision) bool {
	return slices.ContainsFunc(f.Reviews, func(r Review) bool { return r.Decision == decision && r.Digest == f.Digest })
}

// IsClosed reports whether the plan has been rejected, withdrawn or replaced.
func (f *SavedPlan) IsClosed() bool { return f.Has(Rejected) || f.Has(Withdrawn) || f.Has(Replaced) }

// HasExpired reports whether the plan's window has ended without a run.
func (f *SavedPlan) HasExpired() bool {
	return f.Run == "" && plan.Window{Until: f.WindowEnd}.HasEnded()
}

// HasBegunToWrite reports whether the plan's run has written, or may do so at any moment.
// Until then, its approval can be taken back.
func (f *SavedPlan) HasBegunToWrite() bool {
	status := f.Outcome.Status
	isAtWork := status.IsLive() && status != RunWaiting
	return f.Outcome.HasWritten || isAtWork || status == RunSucceeded
}

// ReviewStatus is how far a saved plan has come.
type ReviewStatus string

// The statuses.
const (
	PlanUnrunnable ReviewStatus = "nothing to run"
	PlanDraft      ReviewStatus = "draft"
	PlanWaiting    ReviewStatus = "waiting for review"
	PlanApproved   ReviewStatus = "approved"
	PlanRejected   ReviewStatus = "rejected"
	PlanWithdrawn  ReviewStatus = "withdrawn"
	PlanReplaced   ReviewStatus = "replaced"
	PlanStale      ReviewStatus = "stale"
	PlanExpired    ReviewStatus = "window ended"
	PlanApplied    ReviewStatus = "applied"
)

// ReviewStatus sums the reviews up.
func (f *SavedPlan) ReviewStatus() ReviewStatus {
	switch {
	case f.Run != "" && !f.IsClosed() && (f.IsApproved() || !f.Has(Submitted)):
		return PlanApplied
	case !f.Runnable:
		return PlanUnrunnable
	case f.Has(Rejected):
		return PlanRejected
	case f.Has(Withdrawn):
		return PlanWithdrawn
	case f.Has(Replaced):
		return PlanReplaced
	case f.HasExpired():
		return PlanExpired
	case f.IsStale:
		return PlanStale
	case f.IsApproved():
		return PlanApproved
	case f.Has(Submitted):
		return PlanWaiting
	}
	return PlanDraft
}

// SavedPlanFilter selects saved plans.
type SavedPlanFilter struct {
	ID    core.PlanID `json:"id,omitzero"`
	Cloud string      `json:"cloud,omitzero"`
	// IDPrefix is the start of a plan's id, or of its digest: the dashboard shows that one.
	IDPrefix string `json:"id_prefix,omitzero"`
	// Submitted selects those that have been put up for review.
	Submitted bool `json:"submitted,omitzero"`
	// Author, if set, selects that user's. Approvers adds to those the submitted ones that need one of the groups.
	Author    *core.ID `json:"author"`
	Approvers []string `json:"approvers,omitzero"`
	Link      string   `json:"link,omitzero"`
	// Open selects those that have been submitted, and wait for a review or for their run.
	Open bool `json:"open,omitzero"`
	// MarksStale has those that wait for a review or for their run compared with the cloud; see IsStale.
	MarksStale bool `json:"marks_stale,omitzero"`
	// WithSteps has each come with its Plan.
	WithSteps bool `json:"with_steps,omitzero"`
	// Limit keeps only so many of the newest, unless it is 0, after passing over Offset.
	Limit  int `json:"limit,omitzero"`
	Offset int `json:"offset,omitzero"`
}
