package browse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// Remark is one line about a choice.
type Remark struct {
	Text string
	Tone core.Tone
	// Cost is what the guests go through.
	Cost string
}

// Move is what asking for one state would do to some VMs.
type Move struct {
	State    core.PowerState
	rows     []*Row
	shutdown core.Shutdown
	// Remarks has one for each route, and for each reason why some VMs take none.
	Remarks []Remark
	// changes are for the VMs that it would move; busy are those whose route is known once they are at rest.
	changes []plan.Change
	busy    []core.Ref
	// leftOff are those that a state for several VMs does not boot.
	leftOff  int
	blockers []core.Finding
}

var shutdownField = core.Field{Key: core.KeyShutdown}

// StagedShutdown gives the way to shut down that is staged for all the rows, or else the graceful one.
func StagedShutdown(draft *spec.Draft, rows []*Row) core.Shutdown {
	if staged, ok := CommonlyStaged(draft, rows, shutdownField); ok {
		return core.Shutdown(staged.Reveal())
	}
	return core.ShutdownGraceful
}

// Moves gives the menu of states for the rows of some VMs.
func Moves(rows []*Row, shutdown core.Shutdown) (moves []Move) {
	for _, state := range core.DesiredStates() {
		move := Move{State: state, rows: rows, shutdown: shutdown}
		var trial spec.Draft
		for _, r := range rows {
			move.put(&trial, r.Ref)
		}
		move.sortOut(sketch(rows, &trial))
		move.Remarks = move.describe()
		moves = append(moves, move)
	}
	return moves
}

func (m *Move) put(draft *spec.Draft, vm core.Ref) {
	draft.Put(spec.Setting{Object: vm, Field: core.StateField, Value: m.State.Value(), InBulk: len(m.rows) > 1})
	if m.shutdown != core.ShutdownGraceful {
		draft.Put(spec.Setting{Object: vm, Field: shutdownField, Value: value.Plain(string(m.shutdown))})
	}
}

func (m *Move) sortOut(p *plan.Plan) {
	isSorted := map[core.Ref]bool{}
	for _, finding := range p.Findings {
		switch {
		case isSorted[finding.Object]:
			continue
		case finding.Code == core.CodeLeftOff:
			m.leftOff++
		case finding.Severity != core.Blocker:
			continue
		case finding.Code == core.CodeVMBusy:
			m.busy = append(m.busy, finding.Object)
		default:
			m.blockers = append(m.blockers, finding)
		}
		isSorted[finding.Object] = true
	}
	m.changes = slices.DeleteFunc(p.Changes, func(change plan.Change) bool { return isSorted[change.Object] })
}

func (m *Move) leftOut() int { return m.leftOff + len(m.blockers) }

// Possible is false if no VM can get there, or is there.
func (m *Move) Possible() bool { return m.leftOut() < len(m.rows) }

func (m *Move) describe() (remarks []Remark) {
	add := func(count int, remark Remark) {
		if len(m.rows) > 1 {
			remark.Text = core.Count(count, "VM") + ": " + remark.Text
		}
		if count > 0 {
			remarks = append(remarks, remark)
		}
	}
	routes := map[Remark]int{}
	for _, change := range m.changes {
		entry := preview.EntryOf(change)
		routes[Remark{Text: strings.Join(entry.Steps, ", "), Cost: entry.Cost}]++
	}
	byText := func(a, b Remark) int { return strings.Compare(a.Text+a.Cost, b.Text+b.Cost) }
	for _, route := range slices.SortedFunc(maps.Keys(routes), byText) {
		add(routes[route], route)
	}
	there := len(m.rows) - len(m.changes) - len(m.busy) - m.leftOut()
	add(len(m.busy), Remark{Text: "between states; the preview waits and shows the route"})
	add(there, Remark{Text: "already " + string(m.State), Tone: core.Faint})
	leftOff := "left as it is, because this would boot it first"
	if m.leftOff > 1 {
		leftOff = "left as they are, because this would boot them first"
	}
	add(m.leftOff, Remark{Text: leftOff, Tone: core.Faint})
	if len(m.blockers) > 0 {
		add(len(m.blockers), Remark{Text: preview.Safe("not possible; " + m.firstReason()), Tone: core.Bad})
	}
	return remarks
}

func (m *Move) firstReason() string {
	first := m.blockers[0]
	switch {
	case len(m.blockers) > 1:
		return fmt.Sprintf("%s, for one: %s", first.Object.Name, first.Message)
	case len(m.rows) > 1:
		return fmt.Sprintf("%s: %s", first.Object.Name, first.Message)
	}
	return first.Message.String()
}

// Stage stages the state for the VMs that it would move, if it is possible, and tells of that.
func (m *Move) Stage(draft *spec.Draft) Remark {
	if !m.Possible() {
		return Remark{Text: "Nothing can be staged for " + string(m.State) + ".", Tone: core.Bad}
	}
	Unstage(draft, m.rows, core.StateField)
	Unstage(draft, m.rows, shutdownField)
	for _, vm := range m.busy {
		m.put(draft, vm)
	}
	for _, change := range m.changes {
		m.put(draft, change.Object)
	}
	text := fmt.Sprintf("Staged %s for %s.", m.State, core.Count(len(m.busy)+len(m.changes), "VM"))
	if m.leftOut() > 0 {
		return Remark{Text: fmt.Sprintf("%s %d left out, as the menu said.", text, m.leftOut()), Tone: core.Careful}
	}
	return Remark{Text: text, Tone: core.Good}
}
