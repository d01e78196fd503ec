package core

import (
	"slices"
	"time"
)

// Filing is a plan that is kept in the history for people to read, review and apply.
type Filing struct {
	// Plan is nil in a list of filings.
	Plan   *Plan
	ID     PlanID
	Cloud  string
	Digest string
	// Title says what it was made from, and Summary what it does.
	Title, Summary string
	// Runnable is false for a plan that is blocked, or has nothing to do.
	Runnable bool
	// Uploaded marks a plan that came as a file, so that its findings and remarks are the file's word.
	Uploaded bool
	// Turns counts, for an undo, how often its run had been set going when it was planned.
	Turns  int
	Author Named
	Filed  time.Time
	// Reviews are in the order in which they were given.
	Reviews []Review
	// Run is the plan's run, once it has had one with these very steps, from whichever front end.
	Run RunID
}

// Decision is a move in a plan's review.
type Decision string

// The decisions. A rejection is final.
const (
	Submitted Decision = "submitted"
	Approved  Decision = "approved"
	Rejected  Decision = "rejected"
)

// Review is somebody's decision on the plan that has that digest.
type Review struct {
	Decision Decision
	Digest   string
	By       Named
	Comment  string
	At       time.Time
}

// Has reports whether that decision has been made on the filed plan.
func (f *Filing) Has(decision Decision) bool {
	return slices.ContainsFunc(f.Reviews, func(r Review) bool { return r.Decision == decision && r.Digest == f.Digest })
}

// Standing is how far a filed plan has come.
type Standing string

// The standings.
const (
	StandingUnrunnable Standing = "nothing to run"
	StandingDraft      Standing = "draft"
	StandingWaiting    Standing = "waiting for review"
	StandingApproved   Standing = "approved"
	StandingRejected   Standing = "rejected"
	StandingApplied    Standing = "applied"
)

// Standing sums the filing up.
func (f *Filing) Standing() Standing {
	switch {
	case f.Run != "" && (f.Has(Approved) || !f.Has(Submitted)):
		return StandingApplied
	case !f.Runnable:
		return StandingUnrunnable
	case f.Has(Rejected):
		return StandingRejected
	case f.Has(Approved):
		return StandingApproved
	case f.Has(Submitted):
		return StandingWaiting
	}
	return StandingDraft
}

// FilingFilter selects filings. With an ID, the filing comes with its plan.
type FilingFilter struct {
	ID    PlanID
	Cloud string
	// Author, if set, selects that user's.
	Author *ID
	// Waiting selects those that have been submitted and not decided on, and have something left to run.
	Waiting bool
	// Limit keeps only so many of the newest, unless it is 0, after passing over Offset.
	Limit, Offset int
}
