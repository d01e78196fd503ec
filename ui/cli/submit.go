package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/preview"
)

const whenApprovedFlag = "apply-when-approved"

func addWhenApproved(cmd *cobra.Command, flags *runFlags) {
	cmd.Flags().BoolVar(&flags.WhenApproved, whenApprovedFlag, false,
		"with --submit and a server: have the server run the plan once it is approved and its window has come")
}

// checkSubmission refuses, before anything is submitted, a plan that could not be left to run by itself.
func checkSubmission(service app.Service, proposal *app.Proposal, flags planFlags) error {
	switch {
	case !flags.run.WhenApproved:
		return nil
	case !flags.submits:
		return errors.New("--" + whenApprovedFlag + " goes with --submit")
	case !service.Rules().HasQueue:
		return app.ErrNoQueue
	case proposal.CheckDeletions(flags.run.Confirmation) != nil:
		return fmt.Errorf("%w, so nothing was submitted; pass --allow-delete", app.ErrDeletes)
	case len(proposal.Plan.GeneratedFor()) > 0 && flags.run.secretsOut == "":
		return fmt.Errorf("%w, so nothing was submitted; pass --secrets-out FILE", app.ErrNowhereForPasswords)
	}
	return app.CheckName(flags.run.Name)
}

func (a *App) submit(ctx context.Context, service app.Service, proposal *app.Proposal, flags planFlags) error {
	if !proposal.NeedsRun {
		fmt.Fprintln(a.Stderr, "\nThere is nothing to review, so nothing was submitted.")
		return nil
	}
	saved, err := service.Submit(ctx, proposal, core.Quote(fmt.Sprintf("%.200s", flags.title)), flags.run.Message)
	if err != nil {
		return err
	}
	id := preview.ShortID(saved.ID)
	if !flags.run.WhenApproved {
		fmt.Fprintf(a.Stderr, "\nSubmitted as %s. Another admin reviews it with onetui approve %[1]s; then onetui "+
			"apply %[1]s runs it.\n", id)
		return nil
	}
	run, err := app.Detach(ctx, service, proposal, flags.run.Confirmation, flags.run.observer())
	if err != nil {
		return fmt.Errorf("the plan is submitted as %s, but it will not run by itself: %w", id, err)
	}
	fmt.Fprintf(a.Stderr, "\nSubmitted as %s. Another admin reviews it with onetui approve %[1]s; then the server "+
		"carries it out as run %s. onetui watch %[2]s follows that.\n", id, run)
	tellOfPasswords(a.Stderr, proposal, flags.run)
	return nil
}
