package preview

import (
	"fmt"
	"slices"

	"oneplan/core"
)

// OutcomeText says how a run stands and who has had a hand in that, as in "cancelled by ann" or
// "succeeded, undone by bob".
func OutcomeText(outcome core.RunOutcome) string {
	text := string(outcome.Status)
	if by := outcome.CancelledBy; by != nil && outcome.Status == core.RunCancelled {
		text += " " + cancelledBy(by)
	}
	if outcome.Undo != nil {
		text += ", " + UndoText(outcome.Undo)
	}
	return Safe(text)
}

// UndoText says how far a run has been undone, and by whom.
func UndoText(undo *core.UndoRun) string {
	switch {
	case undo.Status == core.RunSucceeded:
		return "undone by " + undo.By.User
	case undo.Status.IsLive():
		return "being undone by " + undo.By.User
	}
	return "partly undone by " + undo.By.User
}

func cancelledBy(by *core.Actor) string {
	if by.User == "" {
		return "as its program stopped"
	}
	return "by " + by.User
}

// ShortID gives as much of a plan's id as people need.
func ShortID(id core.PlanID) string { return Safe(fmt.Sprintf("%.12s", id)) }

// SavedStatus says how far a saved plan has come, and by whom.
func SavedStatus(saved *core.SavedPlan) Sentence {
	status := saved.ReviewStatus()
	if status == core.PlanApplied {
		outcome := saved.Outcome
		if outcome.Status == core.RunSucceeded && outcome.Undo == nil {
			return Sentence{Safe("applied by " + outcome.By.User), core.Normal}
		}
		return Sentence{Safe("run of "+outcome.By.User+" ") + OutcomeText(outcome), RunTone(outcome.Status)}
	}
	tones := map[core.ReviewStatus]core.Tone{
		core.PlanWaiting:    core.Careful,
		core.PlanApproved:   core.Good,
		core.PlanRejected:   core.Bad,
		core.PlanWithdrawn:  core.Faint,
		core.PlanReplaced:   core.Faint,
		core.PlanStale:      core.Faint,
		core.PlanExpired:    core.Faint,
		core.PlanUnrunnable: core.Faint,
	}
	at := slices.IndexFunc(saved.Reviews, func(r core.Review) bool { return string(r.Decision) == string(status) })
	if at < 0 {
		return Sentence{string(status), tones[status]}
	}
	return Sentence{Safe(string(status) + " by " + saved.Reviews[at].By.Name), tones[status]}
}
