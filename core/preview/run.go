package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kinds"
)

// notReached stands for the status of a step that a run never came to.
const notReached core.StepStatus = "not reached"

var stepTones = map[core.StepStatus]core.Tone{
	core.StepSucceeded:  core.Good,
	core.StepSent:       core.Careful,
	core.StepFailed:     core.Bad,
	core.StepUnknown:    core.Bad,
	core.StepSuperseded: core.Careful,
	core.StepStarted:    core.Faint,
	core.StepUnneeded:   core.Faint,
	core.StepSkipped:    core.Careful,
	core.StepLeftOut:    core.Careful,
	notReached:          core.Faint,
}

var runTones = map[core.RunStatus]core.Tone{
	core.RunSucceeded:   core.Good,
	core.RunRunning:     core.Careful,
	core.RunCancelled:   core.Careful,
	core.RunPartial:     core.Careful,
	core.RunWaiting:     core.Careful,
	core.RunPaused:      core.Careful,
	core.RunOutOfTime:   core.Careful,
	core.RunMissed:      core.Bad,
	core.RunFailed:      core.Bad,
	core.RunInterrupted: core.Bad,
}

// RunTone gives the tone of a run's status.
func RunTone(status core.RunStatus) core.Tone { return runTones[status] }

// Waiting tells what planning is held up by.
func Waiting(event core.Event) string {
	if event.State == core.InDoubt {
		return Safe(fmt.Sprintf("Waiting to see whether the last write to %s has arrived...", event.Object))
	}
	return Safe(fmt.Sprintf("Waiting for %s, which is in %s...", event.Object, event.State))
}

// RunStatus gives a run's status in its tone.
func RunStatus(status core.RunStatus, paint Painter) string {
	return paint(runTones[status], Safe(string(status)))
}

// StepLine tells what became of a step, as in "poweroff succeeded (1.2s)".
func StepLine(object core.Ref, step core.Step, result core.StepResult, paint Painter) string {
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
	return core.Duration(d.Round(time.Second)).String()
}

// Tally counts a run's objects, as in "2 changed, 1 failed".
func Tally(run *core.Run) string {
	if run.Plan.Omitted > 0 {
		return core.Count(len(run.Plan.Changes)+run.Plan.Omitted, "object") + " in all"
	}
	counts := map[string]int{}
	wasOnlySent := func(step core.Step) bool { return run.Results[step.ID].Status == core.StepSent }
	hasChanged := func(step core.Step) bool {
		return step.Op.Writes() && run.WasSent(step) && run.Results[step.ID].Status.IsGood()
	}
	for _, change := range run.Plan.Changes {
		switch status := run.Outcome(change).Status; {
		case status == core.StepSucceeded && slices.ContainsFunc(change.Steps, wasOnlySent):
			counts["sent"]++
		case status == core.StepSucceeded && change.Deletes():
			counts["deleted"]++
		case status == core.StepSucceeded && change.Creates() && run.Results[change.Steps[0].ID].IsAssumed:
			counts["found by name"]++
		case status == core.StepSucceeded && change.Creates():
			counts["added"]++
		case status == core.StepSucceeded:
			counts[cmp.Or(kinds.Of(change.Object.Kind).Done, "changed")]++
		case status.IsBad():
			counts[string(status)]++
		case change.Creates() && run.Resolve(change.Object).ID != core.NoID:
			counts["added but not finished"]++
		case slices.ContainsFunc(change.Steps, hasChanged):
			counts["partly changed"]++
		case status == core.StepLeftOut:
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

func headline(run *core.Run, paint Painter) string {
	return fmt.Sprintf("Run %s %s: %s.", Safe(string(run.ID)), RunStatus(run.Status, paint), Tally(run))
}
