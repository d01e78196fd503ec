package plan

import "oneplan/core"

// Totals count a plan's objects, what happens to their guests, and its findings.
type Totals struct {
	Add      int            `json:"add"`
	Change   int            `json:"change"`
	Delete   int            `json:"delete"`
	Guests   map[Effect]int `json:"guests"`
	Blockers int            `json:"blockers"`
	Warnings int            `json:"warnings"`
	LeftOut  int            `json:"left_out"`
}

// Totals counts the plan. A later stage of an object's change counts only if it is all that the plan does.
func (p *Plan) Totals() Totals {
	totals := Totals{Guests: map[Effect]int{}}
	for _, change := range p.Changes {
		switch {
		case change.Creates():
			totals.Add++
		case change.Deletes():
			totals.Delete++
		case change.Object.Kind == change.Object.Kind.Main() || len(p.Changes) == 1:
			totals.Change++
		}
		for _, effect := range core.Distinct(change.Cost()) {
			totals.Guests[effect]++
		}
	}
	for _, later := range p.Then {
		more := later.Totals()
		totals.Change += more.Change
		totals.Blockers += more.Blockers
		totals.Warnings += more.Warnings
		for effect, count := range more.Guests {
			totals.Guests[effect] += count
		}
	}
	leftOut := map[core.Ref]bool{}
	for _, finding := range p.Findings {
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

// IsEmpty reports whether no object is added, changed or deleted.
func (t Totals) IsEmpty() bool { return t.Add+t.Change+t.Delete == 0 }
