package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/ui"
)

const interruptHelp = "The first Ctrl-C starts nothing new and brings stopped VMs back; the second leaves at once."

// runFlags are those of apply, undo and resume.
type runFlags struct {
	app.Confirmation
	approved, asJSON, detaches bool
	secretsOut                 string
	// submits puts the plan up for review in place of a run, under the title and for the merge request of link.
	submits     bool
	title, link string
}

func (a *App) addRunFlags(cmd *cobra.Command, f *runFlags) {
	a.addWindow(cmd)
	a.addApplyFlags(cmd, f)
}

// addApplyFlags is addRunFlags without the window.
func (a *App) addApplyFlags(cmd *cobra.Command, f *runFlags) {
	a.addNotify(cmd)
	f.addSubmitTo(cmd)
	cmd.Flags().BoolVar(&f.approved, "auto-approve", false, "do not ask")
	cmd.Flags().BoolVar(&f.detaches, "detach", false, "leave the run to the server; onetui watch follows it again")
	cmd.Flags().BoolVar(&f.asJSON, "json", false,
		"print the result as JSON; the preview and the progress go to standard error")
	cmd.Flags().IntVar(&f.Parallelism, "parallelism", app.DefaultParallelism, "how many objects to change side by side")
}

func (f *runFlags) addAllowDeleteTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.AllowDelete, "allow-delete", false,
		"let the plan delete objects, and lose data as in a revert")
}

const secretsOutFlag = "secrets-out"

func (f *runFlags) addSecretsOutTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.secretsOut, secretsOutFlag, "",
		"add the passwords from generated() to this CSV `FILE`, which only you can read")
}

func (f *runFlags) addLabelsTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Name, "name", "", "a `NAME` by which history, undo and resume find this run")
	cmd.Flags().StringVar(&f.Message, "message", "", "a `TEXT` for the history, such as why this is done")
}

func (f *runFlags) check() error {
	if f.Parallelism < 1 {
		return errors.New("--parallelism must be at least 1")
	}
	return cmp.Or(f.checkSubmit(), app.CheckName(f.Name))
}

// observer gives one that only keeps the new passwords.
func (f *runFlags) observer() app.Observer {
	if f.secretsOut == "" {
		return app.Observer{}
	}
	return app.Observer{KeepPasswords: ui.AppendingTo(f.secretsOut)}
}

func (a *App) humanOutput(flags runFlags) io.Writer {
	if flags.asJSON {
		return a.Stderr
	}
	return a.Stdout
}

// carryOut previews a proposal, asks, and runs it.
func (a *App) carryOut(ctx context.Context, service app.Service, proposal *app.Proposal, flags runFlags) (err error) {
	if flags.submits {
		return a.showPlan(ctx, service, proposal, nil, planFlags{asJSON: flags.asJSON, run: flags})
	}
	if flags.detaches && !service.Rules().HasQueue {
		return app.ErrNoQueue
	}
	out := a.humanOutput(flags)
	plan := proposal.Plan
	flags.Window = a.window
	if !a.window.IsZero() && plan.Window != a.window {
		plan = plan.Copy()
		// The preview shows the window that will hold. If there can be none, the confirmation says why.
		plan.Window, _ = service.MayApply(ctx, proposal, a.window)
		if plan.Findings, err = service.Estimate(ctx, proposal, plan.Window); err != nil {
			return err
		}
	}
	if count := len(plan.GeneratedFor()); count > 0 && flags.secretsOut == "" {
		plan = plan.Copy()
		plan.Findings = append(plan.Findings,
			msgNoSecretsOut.With(core.Count(count, "password")).About(core.Ref{}, core.Blocker))
	}
	a.annotate(plan.Findings)
	if _, err := io.WriteString(out, a.previewOf(plan).Text(a.painter(out))); err != nil {
		return err
	}
	if plan.Blocked() {
		return a.reportUnrun(plan, flags)
	}
	if !proposal.NeedsRun {
		return a.reportUnchanged(ctx, service, proposal, flags)
	}
	if err := a.confirmRun(ctx, service, proposal, &flags); err != nil {
		return err
	}
	fmt.Fprintln(out)
	if flags.detaches {
		return a.detach(ctx, service, proposal, flags)
	}
	shown := a.showProgress(ctx, out, proposal.Plan, service.Rules())
	shown.observer.KeepPasswords = flags.observer().KeepPasswords
	run, err := service.Apply(ctx, proposal, flags.Confirmation, shown.observer)
	shown.conclude(run.Last())
	return a.reportEnd(run, err, flags)
}

// confirmRun completes the flags' confirmation. Whatever would refuse the run does so ahead of any question.
func (a *App) confirmRun(ctx context.Context, service app.Service, proposal *app.Proposal, flags *runFlags) error {
	if err := proposal.CheckDeletions(flags.Confirmation); err != nil {
		return fmt.Errorf("%w, so nothing was written; pass --allow-delete", err)
	}
	if _, err := service.MayApply(ctx, proposal, flags.Window); err != nil {
		return fmt.Errorf("%w; nothing was written", err)
	}
	flags.Secrets = app.Answers{}
	unanswered := flags.Secrets.TakeFromEnvironment(proposal.Questions(), a.Getenv)
	if err := a.checkSecretsAvailable(proposal, unanswered); err != nil {
		return err
	}
	// An undo or a resume without steps is still recorded, so it needs approval too.
	if !flags.approved {
		if err := a.approve(ctx, a.humanOutput(*flags), proposal.Plan); err != nil {
			return err
		}
	}
	return a.askSecrets(ctx, unanswered, flags.Secrets)
}

var msgNoSecretsOut = core.DefineFinding(core.CodeNewPasswords, "cli.no-secrets-out",
	"it makes %s, and there is nowhere to put them.", "Pass --secrets-out FILE.")

// reportUnchanged ends a command that has nothing to do. The outputs are shown all the same.
func (a *App) reportUnchanged(ctx context.Context, service app.Service, proposal *app.Proposal, flags runFlags) error {
	outputs, err := service.Outputs(ctx, proposal)
	if err != nil {
		return err
	}
	out := a.humanOutput(flags)
	if text := preview.OutputsText(outputs, a.painter(out)); text != "" {
		fmt.Fprint(out, "\n"+strings.TrimSuffix(text, "\n"))
	}
	return a.endUnrun(proposal.Plan, outputs, flags)
}

// reportUnrun ends a command whose plan is blocked or empty.
func (a *App) reportUnrun(plan *plan.Plan, flags runFlags) error { return a.endUnrun(plan, nil, flags) }

func (a *App) endUnrun(plan *plan.Plan, outputs plan.OutputValues, flags runFlags) (err error) {
	if flags.asJSON {
		err = writeJSON(a.Stdout, unrunDocumentOf(plan, outputs))
	}
	if err == nil && plan.Blocked() {
		return exitFailure
	}
	if err == nil && plan.LeavesOut() {
		return exitSkipped
	}
	return err
}

func withAdvice(err error) error {
	if _, stale := errors.AsType[*app.StaleError](err); stale {
		return fmt.Errorf("%w\nPlan again, or use apply --skip-stale to run the rest", err)
	}
	if _, held := errors.AsType[*history.HeldError](err); held {
		return fmt.Errorf("%w; nothing was written", err)
	}
	return err
}

func (a *App) approve(ctx context.Context, shownOn io.Writer, plan *plan.Plan) error {
	if _, isTerminal := descriptor(a.Stdin); !isTerminal {
		return errors.New(
			"there is no terminal to ask at, so nothing was written; pass --auto-approve to apply without asking")
	}
	// The preview may have gone to a file; nobody should approve without seeing at least its totals.
	if _, isTerminal := descriptor(shownOn); !isTerminal && shownOn != a.Stderr {
		fmt.Fprintln(a.Stderr, "\nPlan:", preview.Totals{Totals: plan.Totals()})
	}
	if !a.confirm(ctx, "Apply this to "+preview.Safe(plan.Cloud)+"?") {
		fmt.Fprintln(a.Stderr, "Not applied. Nothing was written.")
		return exitFailure
	}
	return nil
}
