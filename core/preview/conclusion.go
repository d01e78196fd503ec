package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Conclusion ends a run's output: what went wrong or needs a look, and then the totals.
func Conclusion(run *history.Run, paint Painter) string {
	var text strings.Builder
	for _, line := range Causes(run, paint) {
		text.WriteString(line + "\n")
	}
	for _, change := range run.Plan.Changes {
		if made := run.Resolve(change.Object); change.Creates() && made.ID != core.NoID && made.Kind.NamesRepeat() {
			fmt.Fprintf(&text, "%s has the id %d.\n", paint(core.Strong, title(change.Object, change.Owner)), made.ID)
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

// IsHeldBack reports whether a step was never tried, because of another step, a cancel or the end of the window.
// Causes tells why once for all such steps.
func IsHeldBack(result history.StepResult) bool {
	return result.Status == history.StepSkipped && result.Started.IsZero()
}

// Causes gives a line for each step that went wrong or needs a look, and then one for each reason for which
// other objects were held back.
func Causes(run *history.Run, paint Painter) (lines []string) {
	var heldBack []plan.Change
	for _, change := range run.Plan.Changes {
		outcome := run.Outcome(change)
		if IsHeldBack(outcome) {
			heldBack = append(heldBack, change)
		}
		for _, step := range change.Steps {
			result := run.Results[step.ID]
			endsChange := step.ID == outcome.Step && result.HasEnded() && !result.Status.IsGood() && !IsHeldBack(result)
			if endsChange || result.Status == history.StepFailed || !result.Warning.IsZero() {
				lines = append(lines, causeLine(run, change, step, paint))
			}
		}
		if !run.Status.IsLive() && run.MayHaveStranded(change) {
			lines = append(lines, paint(core.Strong, title(change.Object, ""))+": "+
				paint(core.Bad, "it was shut down for an edit, and this run has not started it again."))
		}
	}
	byReason := func(change plan.Change) (core.Message, bool) { return run.Outcome(change).Message, true }
	for reason, changes := range core.Grouped(heldBack, byReason) {
		lines = append(lines, heldBackLine(run, changes, reason, paint))
	}
	return append(lines, unsetPasswords(run, paint)...)
}

func causeLine(run *history.Run, change plan.Change, step plan.Step, paint Painter) string {
	return paint(core.Strong, title(change.Object, "")) + ": " +
		StepLine(change.Object, step, run.Results[step.ID], paint)
}

func heldBackLine(run *history.Run, changes []plan.Change, reason core.Message, paint Painter) string {
	if first := changes[0]; len(changes) == 1 {
		at := first.LastIndex(func(step plan.Step) bool { return step.ID == run.Outcome(first).Step })
		return causeLine(run, first, first.Steps[at], paint)
	}
	var names []string
	for _, change := range changes {
		names = append(names, change.Object.String())
	}
	return fmt.Sprintf("%s: %s: %s", paint(core.Strong, Safe(core.Some(names))),
		paint(core.Careful, string(history.StepSkipped)), Safe(reason.String()))
}

// unsetPasswords names the users whose new passwords may not be the ones that the server has.
func unsetPasswords(run *history.Run, paint Painter) []string {
	var names []string
	for _, user := range run.Plan.GeneratedFor() {
		if result := run.Results[user.CreatedBy]; result.Made == nil || result.IsAssumed {
			names = append(names, user.Name)
		}
	}
	for _, change := range run.Plan.Changes {
		password := change.Steps[0].Edit(core.KeyPassword).After
		if !password.IsAbsent() && !password.Source().Generated && run.Results[change.Object.CreatedBy].IsAssumed {
			names = append(names, change.Object.Name)
		}
	}
	if names == nil || run.Status.IsLive() {
		return nil
	}
	return []string{paint(core.Careful,
		Safe("The passwords of these users were not set, or may not have been: "+
			core.List(names, "and")+"."))}
}

// NextSteps names the commands that work for a run which has not succeeded. secretsFile is where new passwords go.
func NextSteps(run *history.Run, secretsFile string) string {
	var resumeFlags string
	if len(run.Plan.Losses()) > 0 {
		resumeFlags += " --allow-delete"
	}
	if len(run.Plan.GeneratedFor()) > 0 {
		resumeFlags += " --secrets-out " + Safe(cmp.Or(secretsFile, "FILE"))
	}

	var ways []string
	switch {
	case !run.CanResume():
	case hasLostApproval(run):
		ways = append(ways, "its approval was taken back, so submit a new plan to go on")
	case isBeyondResume(run):
		ways = append(ways, "a resume has found nothing more to send, so make a new plan to go on")
	default:
		ways = append(ways, fmt.Sprintf("to go on, use onetui resume %s%s", run.ID, resumeFlags))
	}
	// To undo an undo that has not succeeded would be no way back.
	if run.CanUndo() && run.Plan.Undoes == "" {
		ways = append(ways, fmt.Sprintf("to go back, use onetui undo %s", run.ID))
	}
	if run.CanDestroy() {
		ways = append(ways, fmt.Sprintf("to delete what it has created, use onetui destroy %s", run.ID))
	}
	if ways == nil {
		return ""
	}
	sentence := strings.Join(ways, "; ")
	return strings.ToUpper(sentence[:1]) + sentence[1:] + "."
}

// hasLostApproval reports whether a reviewer has ended an approved run before its first write.
func hasLostApproval(run *history.Run) bool {
	if slices.ContainsFunc(run.Reviews, func(r history.Review) bool { return r.Decision == history.Rejected }) {
		return true
	}
	by := run.LastAttempt().CancelledBy
	wasSent := func(change plan.Change) bool { return slices.ContainsFunc(change.Steps, run.WasSent) }
	return run.Approval() != nil && !slices.ContainsFunc(run.Plan.Changes, wasSent) && by != nil && by.User != "" &&
		by.UserID != run.BegunBy().UserID
}

// isBeyondResume reports whether the last attempt was a resume that only left objects out.
func isBeyondResume(run *history.Run) bool {
	attempt := run.LastAttempt()
	if len(run.Attempts) == 1 || run.Status != history.RunFailed || !attempt.Why.IsZero() {
		return false
	}
	for _, result := range attempt.Results {
		if !result.Started.IsZero() || result.Status.IsBad() {
			return false
		}
	}
	return true
}
