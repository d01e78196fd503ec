package preview

import (
	"strings"

	"oneplan/core/history"
	"oneplan/core/plan"
)

// SavedFacts say which saved plan this is, whose, and what its reviews say.
func SavedFacts(saved *history.SavedPlan) []Fact {
	facts := []Fact{{"Plan", ShortID(saved.ID)}, {"Title", saved.Title.String()}, {"Author", saved.Author.Name}}
	facts = append(facts, PlanFacts(saved.Plan, saved.Digest)...)
	facts = append(append(facts, Fact{"Link", saved.Link}), reviewFacts(saved.Reviews)...)
	if saved.NeedsMoreThanAnAdmin() && !saved.IsClosed() {
		facts = append(facts, Fact{"Still needs", history.NeedsText(saved.Lacking())})
	}
	return given(facts...)
}

func reviewFacts(reviews []history.Review) (facts []Fact) {
	for _, review := range reviews {
		decision := string(review.Decision)
		text := plan.Moment(review.At) + " by " + review.By.Name + ": " + review.Comment
		facts = append(facts, Fact{strings.ToUpper(decision[:1]) + decision[1:], strings.TrimSuffix(text, ": ")})
	}
	return facts
}
