package cli

import (
	"context"
	"fmt"
	"io"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

// follow applies a proposal, and prints its progress, and that of each run that follows it by itself.
func (a *App) follow(
	ctx context.Context, out io.Writer, session app.Session, proposal *app.Proposal, c app.Confirmation,
) (*history.Run, error) {
	paint := a.painter(out)
	progress := a.startProgress(ctx, out, proposal.Plan)
	concluded := map[core.RunID]bool{}
	conclude := func(run *history.Run) {
		progress.stop()
		progress.stop = func() {}
		if run != nil && !concluded[run.ID] {
			concluded[run.ID] = true
			fmt.Fprint(out, "\n"+preview.Conclusion(run, paint))
		}
	}
	observer := app.Observer{Listen: progress.hear}
	observer.Waits = func(wait history.Wait) { progress.say(paint(core.Careful, waitText(wait))) }
	observer.FollowUp = func(after *history.Run, next *plan.Plan) app.Listener {
		conclude(after)
		fmt.Fprint(out, "\n"+paint(core.Strong,
			preview.FollowUpHeading(next))+"\n\n"+a.previewOf(next).Text(paint)+"\n")
		progress = a.startProgress(ctx, out, next)
		return progress.hear
	}
	run, err := session.Apply(ctx, proposal, c, observer)
	conclude(run.Last())
	return run, err
}

func waitText(wait history.Wait) string {
	switch wait.Status {
	case history.RunWaiting:
		return preview.Safe(fmt.Sprintf("Run %s: %s. Keep this command running; onetui cancel %[1]s ends it.", wait.Run,
			wait.Why))
	case history.RunPaused:
		return preview.Safe(fmt.Sprintf("Run %s is paused: %s. Use onetui continue %[1]s, or onetui cancel %[1]s.",
			wait.Run, wait.Why))
	default:
		return fmt.Sprintf("Run %s is running.", wait.Run)
	}
}
