package notify

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
)

// inert swaps the characters by which a text could end its code span, link or mention someone,
// for ones that look alike.
var inert = strings.NewReplacer("`", "ˋ", "<", "‹", ">", "›", "&", "＆", "@", "＠")

// code gives a text from a user or the cloud as a code span, in which neither chat formats anything.
func code(text string) string {
	return "`" + inert.Replace(preview.Safe(fmt.Sprintf("%.300s", text))) + "`"
}

// textOf has no value of any object, and no step's message, so that it holds no secret.
func textOf(notice app.Notice) string {
	switch run := notice.Run; {
	case notice.Submitted != nil:
		saved := notice.Submitted
		return fmt.Sprintf("Plan %s of %s on %s awaits review: %s. %s", code(preview.ShortID(saved.ID)),
			code(saved.Author.Name),
			code(saved.Cloud), code(saved.Title.String()), preview.SavedSummary(saved))
	case notice.Drift != nil:
		return fmt.Sprintf("The cloud %s newly differs from its specs: %s.", code(notice.Plan.Cloud),
			code(core.Some(notice.Drift)))
	case notice.Outside != nil:
		return fmt.Sprintf("The cloud %s has been changed from outside: %s.", code(notice.Plan.Cloud),
			code(core.Some(notice.Outside)))
	case notice.Wait != nil:
		return fmt.Sprintf("Run %s on %s is %s: %s. It is about %s.", notice.Wait.Run, code(notice.Plan.Cloud),
			notice.Wait.Status,
			code(notice.Wait.Why.String()), code(preview.PlanInBrief(notice.Plan)))
	case notice.Problem != nil:
		return fmt.Sprintf("%s needs a person: what was to follow it has not begun.", nameOf(run))
	case run.Status == history.RunMissed:
		return fmt.Sprintf("%s was MISSED: %s.", nameOf(run), preview.WhyOf(*run.LastAttempt()))
	default:
		return fmt.Sprintf("%s has ended, %s: %s. It is about %s.", nameOf(run), run.Status, preview.Tally(run),
			code(preview.PlanInBrief(run.Plan)))
	}
}

func nameOf(run *history.Run) string {
	text := "Run " + string(run.ID)
	if run.Name != "" {
		text += " (" + code(run.Name) + ")"
	}
	return text + " of " + code(run.BegunBy().User) + " on " + code(run.Plan.Cloud)
}
