package preview

import (
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
)

// OutcomeText says how a run stands and who has had a hand in that, as in "cancelled by ann" or
// "succeeded, undone by bob".
func OutcomeText(outcome history.RunOutcome) string {
	text := string(outcome.Status)
	if by := outcome.CancelledBy; by != nil && outcome.Status == history.RunCancelled {
		text += " " + cancelledBy(by)
	}
	if outcome.Undo != nil {
		text += ", " + UndoText(outcome.Undo)
	}
	return Safe(text)
}

// UndoText says how far a run has been undone, and by whom.
func UndoText(undo *history.UndoRun) string {
	switch {
	case undo.Status == history.RunSucceeded:
		return "undone by " + undo.By.User
	case undo.Status.IsLive():
		return "being undone by " + undo.By.User
	}
	return "partly undone by " + undo.By.User
}

func cancelledBy(by *history.Actor) string {
	if by.User == "" {
		return "as its program stopped"
	}
	return "by " + by.User
}

// ShortID gives as much of a plan's id as people need.
func ShortID(id core.PlanID) string { return Safe(fmt.Sprintf("%.12s", id)) }

// SavedStatus says how far a saved plan has come, and by whom.
func SavedStatus(saved *history.SavedPlan) Sentence {
	status := saved.ReviewStatus()
	if status == history.PlanApplied {
		outcome := saved.Outcome
		if outcome.Status == history.RunSucceeded && outcome.Undo == nil {
			return Sentence{Safe("applied by " + outcome.By.User), core.Normal}
		}
		return Sentence{Safe("run of "+outcome.By.User+" ") + OutcomeText(outcome), RunTone(outcome.Status)}
	}
	tones := map[history.ReviewStatus]core.Tone{
		history.PlanWaiting:    core.Careful,
		history.PlanApproved:   core.Good,
		history.PlanRejected:   core.Bad,
		history.PlanWithdrawn:  core.Faint,
		history.PlanReplaced:   core.Faint,
		history.PlanStale:      core.Faint,
		history.PlanExpired:    core.Faint,
		history.PlanUnrunnable: core.Faint,
	}
	at := slices.IndexFunc(saved.Reviews, func(r history.Review) bool { return string(r.Decision) == string(status) })
	if at < 0 {
		return Sentence{string(status), tones[status]}
	}
	return Sentence{Safe(string(status) + " by " + saved.Reviews[at].By.Name), tones[status]}
}
