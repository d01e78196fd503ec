package preview

import (
	"fmt"
	"strings"
	"time"

	"oneplan/core"
)

// Fact is one line of what stands above a stored plan or a run.
type Fact struct{ Label, Text string }

// DigestLabel marks the fact by which a reviewed plan is known again.
const DigestLabel = "Digest"

const timeLayout = time.DateTime + " MST"

func cloudFact(plan *core.Plan) Fact {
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
func PlanFacts(plan *core.Plan, digest string) []Fact {
	return given(cloudFact(plan), Fact{"Made", plan.Created.UTC().Format(timeLayout)}, Fact{"Undoes", string(plan.Undoes)}, Fact{DigestLabel, digest})
}

// RunFacts say who ran what, when and from where.
func RunFacts(run *core.Run) []Fact {
	facts := []Fact{{"Name", run.Name}, {"Message", run.Message}, {"Undoes", string(run.Plan.Undoes)}, cloudFact(run.Plan)}
	label := "Begun"
	for _, actor := range run.Actors {
		facts = append(facts, Fact{label, fmt.Sprintf("%s by %s, from %s", actor.At.Local().Format(timeLayout), actor.User, actor.From)})
		label = "Resumed"
	}
	if !run.Finished.IsZero() {
		facts = append(facts, Fact{"Ended", run.Finished.Local().Format(timeLayout)})
	}
	return given(facts...)
}

// FactsText gives facts for a terminal.
func FactsText(facts []Fact, paint Painter) string {
	const textColumn = 9
	var text strings.Builder
	for _, fact := range facts {
		text.WriteString(paint(Faint, padded(fact.Label, textColumn)) + fact.Text + "\n")
	}
	return text.String()
}
