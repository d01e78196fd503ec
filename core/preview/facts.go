package preview

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Fact is one line of what stands above a stored plan or a run.
type Fact struct{ Label, Text string }

// DigestLabel marks the fact by which a reviewed plan is known again.
const DigestLabel = "Digest"

const timeLayout = time.DateTime + " MST"

func cloudFact(plan *plan.Plan) Fact {
	return Fact{"Cloud", Safe(fmt.Sprintf("%s, zone %d", plan.Cloud, plan.Zone))}
}

func given(facts ...Fact) (kept []Fact) {
	for _, fact := range facts {
		if fact.Text != "" {
			kept = append(kept, Fact{fact.Label, Safe(fact.Text)})
		}
	}
	return kept
}

// PlanFacts say which plan this is. Its time is in UTC, so that every reviewer sees the same page.
func PlanFacts(plan *plan.Plan, digest string) []Fact {
	return given(cloudFact(plan), Fact{"Made", plan.Created.UTC().Format(timeLayout)},
		Fact{"Undoes", string(plan.Undoes)}, Fact{DigestLabel, digest})
}

// RunFacts say who ran what, when and from where.
func RunFacts(run *history.Run) []Fact {
	facts := []Fact{
		{"Name", run.Name},
		{"Message", run.Message},
		{"Undoes", string(run.Plan.Undoes)},
		cloudFact(run.Plan),
	}
	facts = append(facts, reviewFacts(run.Reviews)...)
	for i, attempt := range run.Attempts {
		label := "Resumed"
		if i == 0 {
			label = "Begun"
		}
		facts = append(facts, Fact{label, actorText(attempt.By, "by "+attempt.By.User)})
		facts = append(facts, Fact{"Window", attempt.Window.String()})
		for _, signal := range attempt.Signals {
			if label := signalLabels[signal.Kind]; label != "" {
				facts = append(facts, Fact{label, actorText(signal.Actor, "by "+signal.User)})
			}
		}
		facts = append(facts, Fact{"Why", WhyOf(attempt).String()})
		if by := attempt.CancelledBy; by != nil {
			facts = append(facts, Fact{"Cancelled", actorText(*by, cancelledBy(by))})
		}
		facts = append(facts, Fact{"Ended", endText(attempt, i == len(run.Attempts)-1)})
	}
	for _, undo := range run.Undos {
		if undo.IsVoid {
			continue
		}
		text := fmt.Sprintf("%s, in run %s (%s)", actorText(undo.By, "by "+undo.By.User), undo.Run, undo.Status)
		if undo.TakenBack {
			text += ", which has been undone"
		}
		facts = append(facts, Fact{"Undone", text})
	}
	return given(facts...)
}

var signalLabels = map[history.SignalKind]string{
	history.SignalTakeOver: "Taken over",
	history.SignalPause:    "Paused",
	history.SignalContinue: "Continued",
	history.SignalDismiss:  "Dismissed",
}

var missed = core.DefineText("preview.missed", "its program ended before its window started, so nothing was written")

// WhyOf says what an attempt waits for, or why it has ended where its steps do not tell.
func WhyOf(attempt history.Attempt) core.Message {
	if attempt.Status == history.RunMissed {
		return cmp.Or(attempt.Why, missed)
	}
	return attempt.Why
}

func actorText(actor history.Actor, who string) string {
	return fmt.Sprintf("%s %s, from %s", actor.At.Local().Format(timeLayout), who, actor.From)
}

// endText has the status of an attempt that another has followed. That of the last is the run's.
func endText(attempt history.Attempt, isLast bool) string {
	var parts []string
	if !attempt.Finished.IsZero() {
		parts = append(parts, attempt.Finished.Local().Format(timeLayout))
	}
	if !isLast && attempt.Status != "" {
		parts = append(parts, string(attempt.Status))
	}
	return strings.Join(parts, ", ")
}

// FactsText gives facts for a terminal.
func FactsText(facts []Fact, paint Painter) string {
	textColumn := 9
	for _, fact := range facts {
		textColumn = max(textColumn, len(fact.Label)+2)
	}
	var text strings.Builder
	for _, fact := range facts {
		text.WriteString(paint(core.Faint, padded(fact.Label, textColumn)) + fact.Text + "\n")
	}
	return text.String()
}
