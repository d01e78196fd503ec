package preview

import (
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// effects are in the order in which they are told, each with its verb for several VMs.
var effects = []struct {
	effect     plan.Effect
	plural     string
	interrupts bool
}{
	{plan.IsDeleted, "are deleted", true},
	{plan.LosesData, "lose data", true},
	{plan.WillLoseData, "will lose data on a schedule", true},
	{plan.LosesNIC, "lose an address", true},
	{plan.LosesDisk, "lose a disk", true},
	{plan.IsRecovered, "are recovered", true},
	{plan.Restarts, "restart", true},
	{plan.ShutsDown, "shut down", true},
	{plan.Pauses, "pause", true},
	{plan.PausesToMove, "are paused at the end of their moves", true},
	{plan.LosesState, "lose their saved memory", true},
	{plan.StopsHard, "are stopped hard", true},
	{plan.MayStopHard, "may be stopped hard", true},
	{plan.RerunsScript, "run their start scripts and network setup again", true},
	{plan.MovesLive, "move live", false},
	{plan.Boots, "boot", false},
	{plan.BootsOnce, "boot once", false},
	{plan.Wakes, "wake", false},
}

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
	for _, e := range effects {
		n := t.Guests[e.effect]
		verb := e.plural
		if n == 1 {
			verb = string(e.effect)
		}
		if n > 0 {
			sentences = append(sentences, Sentence{fmt.Sprintf("%s %s.", core.Count(n, "VM"), verb), core.Careful})
			interrupted = interrupted || e.interrupts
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
