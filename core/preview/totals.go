package preview

import (
	"fmt"
	"strings"

	"oneplan/core"
)

// effects are in the order in which they are told, each with its verb for several VMs.
var effects = []struct {
	effect     core.Effect
	plural     string
	interrupts bool
}{
	{core.IsDeleted, "are deleted", true},
	{core.LosesData, "lose data", true},
	{core.WillLoseData, "will lose data on a schedule", true},
	{core.LosesNIC, "lose an address", true},
	{core.LosesDisk, "lose a disk", true},
	{core.IsRecovered, "are recovered", true},
	{core.Restarts, "restart", true},
	{core.ShutsDown, "shut down", true},
	{core.Pauses, "pause", true},
	{core.PausesToMove, "are paused at the end of their moves", true},
	{core.LosesState, "lose their saved memory", true},
	{core.StopsHard, "are stopped hard", true},
	{core.MayStopHard, "may be stopped hard", true},
	{core.RerunsScript, "run their start scripts and network setup again", true},
	{core.MovesLive, "move live", false},
	{core.Boots, "boot", false},
	{core.BootsOnce, "boot once", false},
	{core.Wakes, "wake", false},
}

// Totals are a plan's, for people.
type Totals struct{ core.Totals }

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
func SavedSummary(saved *core.SavedPlan) string {
	if saved.Totals == nil {
		return Safe(saved.Summary)
	}
	return strings.TrimSpace(Preview{Totals: Totals{*saved.Totals}}.Summary(Unpainted))
}
