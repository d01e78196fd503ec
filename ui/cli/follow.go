package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

// shownRun prints the progress of a run, and that of each run that follows it by itself.
type shownRun struct {
	observer  app.Observer
	out       io.Writer
	paint     preview.Painter
	progress  *progress
	concluded map[core.RunID]bool
}

// showProgress tells of a cancel when ctx ends. The caller must call conclude.
func (a *App) showProgress(ctx context.Context, out io.Writer, first *plan.Plan, rules app.Rules) *shownRun {
	paint := a.painter(out)
	s := &shownRun{out: out, paint: paint, concluded: map[core.RunID]bool{}}
	s.progress = a.startProgress(ctx, out, first, rules)
	say := func(text string) { s.progress.say(paint(core.Careful, preview.Safe(text))) }
	s.observer.Listen = s.progress.hear
	s.observer.Waits = func(wait history.Wait) { say(waitText(wait, rules)) }
	s.observer.Connection = func(outage error) {
		if outage == nil {
			say("The server answers again.")
		} else {
			say(fmt.Sprintf("Connecting again: %v. The run does not need this terminal.", outage))
		}
	}
	s.observer.FollowUp = func(after *history.Run, next *plan.Plan) app.Listener {
		s.conclude(after)
		fmt.Fprint(out, "\n"+paint(core.Strong, preview.FollowUpHeading(next))+"\n\n")
		fmt.Fprintln(out, a.previewOf(next).Text(paint))
		s.progress = a.startProgress(ctx, out, next, rules)
		return s.progress.hear
	}
	return s
}

// conclude ends the progress, and tells how a run has ended unless that is nil.
func (s *shownRun) conclude(run *history.Run) {
	s.progress.stop()
	s.progress.stop = func() {}
	if run != nil && !s.concluded[run.ID] {
		s.concluded[run.ID] = true
		fmt.Fprint(s.out, "\n"+preview.Conclusion(run, s.paint))
	}
}

// reportEnd says what comes after a run, and gives the exit status for it.
func (a *App) reportEnd(run *history.Run, err error, flags runFlags) error {
	out := a.humanOutput(flags)
	if run == nil {
		return withAdvice(err)
	}
	wasSent := func(user core.Ref) bool { return !run.Results[user.CreatedBy].Sent.IsZero() }
	if flags.secretsOut != "" && slices.ContainsFunc(run.Plan.GeneratedFor(), wasSent) {
		fmt.Fprintf(out, "The new passwords are in %s.\n", preview.Safe(flags.secretsOut))
	}
	if flags.asJSON {
		err = cmp.Or(err, writeJSON(a.Stdout, runDocumentOf(run)))
	}
	switch {
	case err != nil, run.Succeeded() && run.Last().Succeeded():
		return err
	case run.Status == history.RunPartial:
		return exitSkipped
	case run.Last().Status == history.RunPartial:
		fmt.Fprintf(out, "Run %s has %s, and run %s has taken it back in part. For the rest, use onetui undo %[1]s.\n",
			run.ID, run.Status, run.Last().ID)
		return exitFailure
	case run.Last().Status == history.RunSucceeded:
		fmt.Fprintf(out, "Run %s has %s, and run %s has taken it back.\n", run.ID, run.Status, run.Last().ID)
		return exitFailure
	}
	fmt.Fprintln(out, preview.NextSteps(run.Last(), flags.secretsOut))
	return exitFailure
}

func waitText(wait history.Wait, rules app.Rules) string {
	switch {
	case wait.Status == history.RunWaiting && rules.HasQueue:
		return fmt.Sprintf("Run %s: %s. It does not need this terminal; onetui cancel %[1]s ends it.", wait.Run,
			wait.Why)
	case wait.Status == history.RunWaiting:
		return fmt.Sprintf("Run %s: %s. Keep this command running; onetui cancel %[1]s ends it.", wait.Run, wait.Why)
	case wait.Status == history.RunPaused:
		return fmt.Sprintf("Run %s is paused: %s. Use onetui continue %[1]s, or onetui cancel %[1]s.", wait.Run,
			wait.Why)
	}
	return fmt.Sprintf("Run %s is running.", wait.Run)
}
