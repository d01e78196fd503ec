package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// notReached stands for the status of a step that a run never came to.
const notReached history.StepStatus = "not reached"

var stepTones = map[history.StepStatus]core.Tone{
	history.StepSucceeded:  core.Good,
	history.StepSent:       core.Careful,
	history.StepFailed:     core.Bad,
	history.StepUnknown:    core.Bad,
	history.StepSuperseded: core.Careful,
	history.StepStarted:    core.Faint,
	history.StepUnneeded:   core.Faint,
	history.StepSkipped:    core.Careful,
	history.StepLeftOut:    core.Careful,
	notReached:             core.Faint,
}

var runTones = map[history.RunStatus]core.Tone{
	history.RunSucceeded:   core.Good,
	history.RunRunning:     core.Careful,
	history.RunCancelled:   core.Careful,
	history.RunPartial:     core.Careful,
	history.RunWaiting:     core.Careful,
	history.RunPaused:      core.Careful,
	history.RunOutOfTime:   core.Careful,
	history.RunMissed:      core.Bad,
	history.RunFailed:      core.Bad,
	history.RunInterrupted: core.Bad,
}

// RunTone gives the tone of a run's status.
func RunTone(status history.RunStatus) core.Tone { return runTones[status] }

// Waiting tells what planning is held up by.
func Waiting(event history.Event) string {
	if event.State == history.InDoubt {
		return Safe(fmt.Sprintf("Waiting to see whether the last write to %s has arrived...", event.Object))
	}
	return Safe(fmt.Sprintf("Waiting for %s, which is in %s...", event.Object, event.State))
}

// RunStatus gives a run's status in its tone.
func RunStatus(status history.RunStatus, paint Painter) string {
	return paint(runTones[status], Safe(string(status)))
}

// StepLine tells what became of a step, as in "poweroff succeeded (1.2s)".
func StepLine(object core.Ref, step plan.Step, result history.StepResult, paint Painter) string {
	status := cmp.Or(result.Status, notReached)
	line := StepName(object, step) + " " + paint(stepTones[status], Safe(string(status)))
	if !result.Started.IsZero() && !result.Finished.IsZero() {
		line += paint(core.Faint, " ("+Elapsed(result.Finished.Sub(result.Started))+")")
	}
	if !result.Message.IsZero() {
		line += ": " + Safe(result.Message.String())
	}
	if !result.Warning.IsZero() {
		line += "; " + paint(core.Careful, "warning:") + " " + Safe(result.Warning.String())
	}
	return line
}

// Elapsed gives a time as finely as people care.
func Elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return value.Duration(d.Round(time.Second)).String()
}

// Tally counts a run's objects, as in "2 changed, 1 failed".
func Tally(run *history.Run) string {
	if run.Plan.Omitted > 0 {
		return core.Count(len(run.Plan.Changes)+run.Plan.Omitted, "object") + " in all"
	}
	counts := map[string]int{}
	wasOnlySent := func(step plan.Step) bool { return run.Results[step.ID].Status == history.StepSent }
	hasChanged := func(step plan.Step) bool {
		return step.Op.Writes() && run.WasSent(step) && run.Results[step.ID].Status.IsGood()
	}
	for _, change := range run.Plan.Changes {
		switch status := run.Outcome(change).Status; {
		case status == history.StepSucceeded && slices.ContainsFunc(change.Steps, wasOnlySent):
			counts["sent"]++
		case status == history.StepSucceeded && change.Deletes():
			counts["deleted"]++
		case status == history.StepSucceeded && change.Creates() && run.Results[change.Steps[0].ID].IsAssumed:
			counts["found by name"]++
		case status == history.StepSucceeded && change.Creates():
			counts["added"]++
		case status == history.StepSucceeded:
			counts[cmp.Or(kinds.Of(change.Object.Kind).Done, "changed")]++
		case status.IsBad():
			counts[string(status)]++
		case change.Creates() && run.Resolve(change.Object).ID != core.NoID:
			counts["added but not finished"]++
		case slices.ContainsFunc(change.Steps, hasChanged):
			counts["partly changed"]++
		case status == history.StepLeftOut:
			counts["left out"]++
		default:
			counts["not done"]++
		}
	}
	var parts []string
	words := []string{"added", "found by name", "changed"}
	for _, def := range kinds.All {
		words = append(words, def.Done)
	}
	words = append(words, "sent", "deleted", "added but not finished", "partly changed")
	for _, word := range append(words, "failed", "unknown", "not done", "left out") {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to change")
}

func headline(run *history.Run, paint Painter) string {
	return fmt.Sprintf("Run %s %s: %s.", Safe(string(run.ID)), RunStatus(run.Status, paint), Tally(run))
}
