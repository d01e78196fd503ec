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
	for _, change := range run.Plan.Changes {
		switch status := run.Outcome(change).Status; {
		case status == core.StepSucceeded && slices.ContainsFunc(change.Steps, wasOnlySent):
			counts["sent"]++
		case status == core.StepSucceeded && change.Deletes():
			counts["deleted"]++

		case status == core.StepSucceeded && change.Creates():
			counts["added"]++
		case status == core.StepSucceeded:
			counts[cmp.Or(kinds.Of(change.Object.Kind).Done, "changed")]++
		case status == core.StepFailed, status == core.StepUnknown:
			counts[string(status)]++
		case status == core.StepLeftOut:
			counts["left out"]++
		default:
			counts["not done"]++
		}
	}
	var parts []string
	words := []string{"added", "changed"}
	for _, def := range kinds.All {
		words = append(words, def.Done)
	}
	for _, word := range append(words, "sent", "deleted", "failed", "unknown", "not done", "left out") {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing to change")
}

// Conclusion ends a run's output: what went wrong or needs a look, and then the totals.
func Conclusion(run *core.Run, paint Painter) string {
	var text strings.Builder
	for _, change := range run.Plan.Changes {
		outcome := run.Outcome(change)
		for _, step := range change.Steps {
			result := run.Results[step.ID]
			if step.ID == outcome.Step && !outcome.Status.IsGood() && outcome.Status != "" ||
				result.Status == core.StepFailed ||
				!result.Warning.IsZero() {
				fmt.Fprintf(&text, "%s: %s\n", paint(core.Strong, title(change.Object, "")),
					StepLine(change.Object, step, result, paint))
			}
		}
		if made := run.Resolve(change.Object); change.Creates() && made.ID != core.NoID && made.Kind.NamesRepeat() {
			fmt.Fprintf(&text, "%s has the id %d.\n", paint(core.Strong, title(change.Object, change.Owner)), made.ID)
		}
		if run.MayHaveStranded(change) {
			fmt.Fprintf(&text, "%s: %s\n", paint(core.Strong, title(change.Object, "")),
				paint(core.Bad, "it was shut down for an edit, and has not been started again."))
		}
	}
	if why := WhyOf(*run.LastAttempt()); !why.IsZero() {
		text.WriteString(paint(core.Bad, SafeLines("Run "+string(run.ID)+": "+why.String())) + "\n")
	}
	outputs := OutputsText(run.LastAttempt().Outputs, paint)
	if outputs != "" && text.Len() > 0 {
		text.WriteString("\n")
	}
	return text.String() + outputs + headline(run, paint) + "\n"
}

func headline(run *core.Run, paint Painter) string {
	return fmt.Sprintf("Run %s %s: %s.", Safe(string(run.ID)), RunStatus(run.Status, paint), Tally(run))
}
