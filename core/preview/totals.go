package preview

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Totals are a plan's, for people.
type Totals struct{ plan.Totals }

// Sentence is a text in its tone.
type Sentence struct {
	Text string
	Tone core.Tone
}

// Disruption says what happens to the guests, as in "1 VM restarts."
func (t Totals) Disruption() (sentences []Sentence) {
	interrupted := false
	for _, e := range plan.Effects() {
		n := t.Guests[e.Effect]
		verb := e.Plural
		if n == 1 {
			verb = string(e.Effect)
		}
		if n > 0 {
			sentences = append(sentences, Sentence{fmt.Sprintf("%s %s.", core.Count(n, "VM"), verb), core.Careful})
			interrupted = interrupted || e.Harm != plan.Harmless
		}
	}
	if !interrupted {
		sentences = append(sentences, Sentence{"No VM is interrupted.", core.Good})
	}
	return sentences
}

// Objects counts the objects, as in "0 to add, 2 to change, 0 to delete."
func (t Totals) Objects() string {
	return fmt.Sprintf("%d to add, %d to change, %d to delete.", t.Add, t.Change, t.Delete)
}

// String sums the plan up: its objects, and then its disruption.
func (t Totals) String() string {
	texts := []string{t.Objects()}
	for _, sentence := range t.Disruption() {
		texts = append(texts, sentence.Text)
	}
	return strings.Join(texts, " ") + t.leftOut()
}

func (t Totals) leftOut() string {
	if t.LeftOut == 0 {
		return ""
	}
	return fmt.Sprintf(" %d left out.", t.LeftOut)
}

// SavedSummary gives the last line of a saved plan's preview, for a list of them.
func SavedSummary(saved *history.SavedPlan) string {
	if saved.Totals == nil {
		return Safe(saved.Summary)
	}
	return strings.TrimSpace(Preview{Totals: Totals{*saved.Totals}}.Summary(Unpainted))
}
