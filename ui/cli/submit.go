package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

const whenApprovedFlag = "apply-when-approved"

func (f *runFlags) addSubmitTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.submits, "submit", false, "change nothing, and put the plan up for review")
	cmd.Flags().BoolVar(&f.WhenApproved, whenApprovedFlag, false,
		"with --submit and a server: have the server run the plan once it is approved and its window has come")
}

func (f *runFlags) checkSubmit() error {
	switch {
	case f.WhenApproved && !f.submits:
		return errors.New("--" + whenApprovedFlag + " goes with --submit")
	case f.link != "" && !f.submits:
		return errors.New("--link goes with --submit")
	}
	return app.CheckLink(f.link)
}

// checkSubmission refuses, before anything is submitted, a plan that could not be left to run by itself.
func checkSubmission(service app.Service, proposal *app.Proposal, flags runFlags) error {
	switch {
	case !flags.WhenApproved:
		return nil
	case !service.Rules().HasQueue:
		return app.ErrNoQueue
	case proposal.IsPart:
		return errors.New("the rest of a plan cannot wait for its approval; leave out --" + whenApprovedFlag)
	case proposal.CheckDeletions(flags.Confirmation) != nil:
		return fmt.Errorf("%w, so nothing was submitted; pass --allow-delete", app.ErrDeletes)
	case len(proposal.Plan.GeneratedFor()) > 0 && flags.secretsOut == "":
		return fmt.Errorf("%w, so nothing was submitted; pass --secrets-out FILE", app.ErrNowhereForPasswords)
	}
	return app.CheckName(flags.Name)
}

// submit gives nil if nothing was submitted.
func (a *App) submit(
	ctx context.Context, service app.Service, proposal *app.Proposal, flags runFlags,
) (saved *history.SavedPlan, err error) {
	switch {
	case !proposal.NeedsRun:
		fmt.Fprintln(a.Stderr, "\nThere is nothing to review, so nothing was submitted.")
		return nil, nil
	case proposal.Resumes != nil:
		saved, err = app.SubmitResume(ctx, service, proposal)
	default:
		title := core.Quote(fmt.Sprintf("%.200s", flags.title))
		submission := app.Submission{Title: title, Comment: flags.Message, Link: flags.link}
		saved, err = service.Submit(ctx, proposal, submission)
	}
	if err != nil {
		return nil, err
	}
	id := preview.ShortID(saved.ID)
	review := "Another admin reviews it with onetui approve " + id
	if saved.NeedsMoreThanAnAdmin() {
		review = fmt.Sprintf("It needs %s. Each approver uses onetui approve %s",
			preview.Safe(history.NeedsText(saved.Lacking())), id)
	}
	next := fmt.Sprintf("onetui apply %s runs it", id)
	if proposal.Resumes != nil {
		next = fmt.Sprintf("onetui resume %s goes on", proposal.Resumes.ID)
	}
	if flags.WhenApproved {
		run, err := app.Detach(ctx, service, proposal, flags.Confirmation, flags.observer())
		if err != nil {
			return saved, fmt.Errorf("the plan is submitted as %s, but it will not run by itself: %w", id, err)
		}
		next = fmt.Sprintf("the server carries it out as run %s. onetui watch %[1]s follows that", run)
		defer tellOfPasswords(a.Stderr, proposal, flags)
	}
	fmt.Fprintf(a.Stderr, "\nSubmitted as %s. %s; then %s.\n", id, review, next)
	return saved, nil
}

func (a *App) withdrawEarlier(ctx context.Context, backend Backend, link string) error {
	service, err := backend.service(ctx)
	if err == nil {
		err = app.WithdrawPlansOfLink(ctx, service, link)
	}
	if err != nil {
		return fmt.Errorf("an earlier plan for this link may still be open: %w", err)
	}
	return nil
}

// applyLinked runs the caller's newest plan for a merge request.
func (a *App) applyLinked(ctx context.Context, backend Backend, link string, flags runFlags) error {
	service, err := backend.service(ctx)
	if err := cmp.Or(app.CheckLink(link), err); err != nil {
		return err
	}
	plans, err := app.PlansOfLink(ctx, service, link)
	switch {
	case err != nil:
		return err
	case len(plans) == 0 || plans[0].Has(history.Withdrawn):
		fmt.Fprintln(a.humanOutput(flags), "No plan of yours waits for that link, so nothing was written.")
		return a.reportUnrun(&plan.Plan{}, flags)
	}
	return a.applySaved(ctx, backend, string(plans[0].ID), flags)
}
