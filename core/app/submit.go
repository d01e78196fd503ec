package app

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
)

// Submission is what goes with a plan that is put up for review.
type Submission struct {
	// Without a Title, the plan is named after its objects.
	Title   core.Message
	Comment string
	// Link is the address of a merge request. The plan replaces the caller's earlier ones that have it.
	Link string
}

// CheckLink refuses what is no address of a web page. The empty link is none.
func CheckLink(link string) error {
	const longest = 500
	parsed, err := url.Parse(link)
	isPage := err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != ""
	if link != "" && (!isPage || parsed.User != nil || len(link) > longest || strings.ContainsAny(link, " \"<>")) {
		return InputError(fmt.Sprintf("a link is the https address of a merge request, without a password, and of up "+
			"to %d characters", longest))
	}
	return nil
}

// Submit saves a new plan, and puts it up for review.
func (s Session) Submit(ctx context.Context, p *Proposal, submission Submission) (*history.SavedPlan, error) {
	if s.ReadOnly {
		return nil, ErrReadOnly
	}
	if err := CheckLink(submission.Link); err != nil {
		return nil, err
	}
	saved, err := s.saveProposal(ctx, p, &history.SavedPlan{Title: submission.Title, Link: submission.Link})
	if err != nil {
		return nil, err
	}
	comment := core.Scrubber(p.Plan.Secrets()).Replace(submission.Comment)
	if err := s.Decide(ctx, saved.ID, saved.Digest, history.Submitted, comment); err != nil {
		return nil, err
	}
	linked, err := PlansOfLink(ctx, s, saved.Link)
	// Of two that are submitted at once, only the newer one replaces the other.
	at := slices.IndexFunc(linked, func(other *history.SavedPlan) bool { return other.ID == saved.ID })
	for _, older := range linked[at+1:] {
		err = cmp.Or(err, s.replace(ctx, older.ID))
	}
	return saved, err
}

// PlansOfLink gives the plans that the caller has submitted for a merge request, newest first.
func PlansOfLink(ctx context.Context, service Service, link string) ([]*history.SavedPlan, error) {
	site, err := service.Site(ctx)
	if err != nil || link == "" {
		return nil, err
	}
	plans, err := service.SavedPlans(ctx, history.SavedPlanFilter{Link: link, Submitted: true})
	isAnothers := func(saved *history.SavedPlan) bool { return !isAuthorOf(site.Caller, saved) }
	return slices.DeleteFunc(plans, isAnothers), err
}

// WithdrawPlansOfLink is for a merge request that no longer has a plan to run.
func WithdrawPlansOfLink(ctx context.Context, service Service, link string) error {
	plans, err := PlansOfLink(ctx, service, link)
	for _, saved := range plans {
		if !saved.IsClosed() && !saved.HasBegunToWrite() {
			err = cmp.Or(err, service.Decide(ctx, saved.ID, saved.Digest, history.Withdrawn,
				"The merge request now has errors, is blocked, or changes nothing."))
		}
	}
	return err
}

// SubmitResume puts the plan of a run that began without an approval up for one, so that the run can be resumed.
func SubmitResume(ctx context.Context, service Service, resume *Proposal) (*history.SavedPlan, error) {
	run := resume.Resumes
	saved, err := service.SavePlan(ctx, resume, cmp.Or(core.Quote(run.Name), msgPlanOfRun.With(run.ID)))
	if err != nil || saved.Has(history.Submitted) {
		return saved, err
	}
	return saved, service.Decide(ctx, saved.ID, saved.Digest, history.Submitted, "")
}

var msgPlanOfRun = core.DefineMessage("app.plan-of-run", "The plan of run %s")
