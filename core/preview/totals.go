package preview

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
)

// Totals count a plan's objects, what happens to their guests, and its findings.
type Totals struct {
	Add      int                 `json:"add"`
	Change   int                 `json:"change"`
	Delete   int                 `json:"delete"`
	Guests   map[core.Effect]int `json:"guests"`
	Blockers int                 `json:"blockers"`
	Warnings int                 `json:"warnings"`
	LeftOut  int                 `json:"left_out"`
}

// TotalsOf counts a plan.
func TotalsOf(plan *core.Plan) Totals {
	totals := Totals{Guests: map[core.Effect]int{}}
	for _, change := range plan.Changes {
		switch {
		case change.Creates():
			totals.Add++
		case change.Deletes():
			totals.Delete++
		case change.Object.Kind != core.KindDrain || len(plan.Changes) == 1:
			totals.Change++
		}
		for _, effect := range slices.Compact(slices.Sorted(slices.Values(change.Cost()))) {
			totals.Guests[effect]++
		}
	}
	leftOut := map[core.Ref]bool{}
	for _, finding := range plan.Findings {
		if finding.Code == core.CodeLeftOut {
			leftOut[finding.Object] = true
		}
		switch finding.Severity {
		case core.Blocker:
			totals.Blockers++
		case core.Warning:
			totals.Warnings++
		case core.Note:
		}
	}
	totals.LeftOut = len(leftOut)
	return totals
}

// effects are in the order in which they are told, each with its verb for several VMs.
var effects = []struct {
	effect     core.Effect
	plural     string
	interrupts bool
}{
	{core.IsDeleted, "are deleted", true},
	{core.Restarts, "restart", true},
	{core.ShutsDown, "shut down", true},
	{core.Pauses, "pause", true},
	{core.LosesState, "lose their saved memory", true},
	{core.StopsHard, "are stopped hard", true},
	{core.MayStopHard, "may be stopped hard", true},
	{core.RerunsScript, "run their start scripts and network setup again", true},
	{core.MovesLive, "move live", false},
	{core.Boots, "boot", false},
	{core.BootsOnce, "boot once", false},
	{core.Wakes, "wake", false},
}

// Told is a sentence in its tone.
type Told struct {
	Text string
	Tone Tone
}

// Disruption says what happens to the guests, as in "1 VM restarts."
func (t Totals) Disruption() (told []Told) {
	interrupted := false
	for _, e := range effects {
		n, verb := t.Guests[e.effect], e.plural
		if n == 1 {
			verb = string(e.effect)
		}
		if n > 0 {
			told, interrupted = append(told, Told{fmt.Sprintf("%s %s.", core.Count(n, "VM"), verb), Careful}), interrupted || e.interrupts
		}
	}
	if !interrupted {
		told = append(told, Told{"No VM is interrupted.", Good})
	}
	return told
}

// IsEmpty reports whether no object is added, changed or deleted.
func (t Totals) IsEmpty() bool { return t.Add+t.Change+t.Delete == 0 }

// Objects counts the objects, as in "0 to add, 2 to change, 0 to delete."
func (t Totals) Objects() string {
	return fmt.Sprintf("%d to add, %d to change, %d to delete.", t.Add, t.Change, t.Delete)
}

// String sums the plan up: its objects, and then its disruption.
func (t Totals) String() string {
	sentences := []string{t.Objects()}
	for _, told := range t.Disruption() {
		sentences = append(sentences, told.Text)
	}
	return strings.Join(sentences, " ") + t.leftOut()
}

func (t Totals) leftOut() string {
	if t.LeftOut == 0 {
		return ""
	}
	return fmt.Sprintf(" %d left out.", t.LeftOut)
}
