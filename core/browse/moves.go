package browse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// Shutdowns are the ways to shut a guest down, gentlest first.
var Shutdowns = []core.Shutdown{core.ShutdownGraceful, core.ShutdownGracefulThenHard, core.ShutdownHard}

// Remark is one line about a choice.
type Remark struct {
	Text string
	Tone preview.Tone
	// Cost is what the guests go through.
	Cost string
}

// Move is one state that can be chosen for some VMs.
type Move struct {
	State core.VMState
	// Remarks has one for each route, and for each reason why some VMs take none.
	Remarks []Remark
	// Possible is false if no VM can get there, or is there.
	Possible bool

	rows     []*Row
	shutdown core.Shutdown
	moved    []core.Ref
	leftOut  int
}

func vmsOf(rows []*Row) []*core.VM {
	vms := make([]*core.VM, len(rows))
	for i, r := range rows {
		vms[i] = r.Object.(*core.VM)
	}
	return vms
}

// StagedShutdown gives the way to shut down that is staged for all the rows, or else the graceful one.
func StagedShutdown(draft *spec.Draft, rows []*Row) core.Shutdown {
	if staged, ok := CommonlyStaged(draft, rows, fieldOf(spec.KeyShutdown)); ok {
		return core.Shutdown(staged.Reveal())
	}
	return core.ShutdownGraceful
}

// Moves gives the menu of states for the rows of some VMs.
func Moves(rows []*Row, shutdown core.Shutdown) (moves []Move) {
	for _, move := range engine.Moves(rows[0].Cloud.Site, vmsOf(rows), shutdown) {
		moved := slices.Clone(move.Busy)
		for _, change := range move.Changes {
			moved = append(moved, change.Object)
		}
		moves = append(moves, Move{
			State: move.State, Remarks: describe(move, len(rows) > 1), Possible: len(moved)+move.There > 0,
			rows: rows, shutdown: shutdown, moved: moved, leftOut: move.LeftOff + len(move.Blockers),
		})
	}
	return moves
}

func describe(move engine.Move, several bool) (remarks []Remark) {
	add := func(count int, remark Remark) {
		if several {
			remark.Text = core.Count(count, "VM") + ": " + remark.Text
		}
		if count > 0 {
			remarks = append(remarks, remark)
		}
	}
	routes := map[Remark]int{}
	for _, change := range move.Changes {
		entry := preview.EntryOf(change)
		routes[Remark{Text: strings.Join(entry.Steps, ", "), Cost: entry.Cost}]++
	}
	for _, route := range slices.SortedFunc(maps.Keys(routes), func(a, b Remark) int { return strings.Compare(a.Text+a.Cost, b.Text+b.Cost) }) {
		add(routes[route], route)
	}
	add(len(move.Busy), Remark{Text: "between states; the preview waits and shows the route"})
	add(move.There, Remark{Text: "already " + string(move.State), Tone: preview.Faint})
	add(move.LeftOff, Remark{Text: "off in another way, and not booted for this", Tone: preview.Faint})
	if len(move.Blockers) > 0 {
		reason := move.Blockers[0].Message
		if name := move.Blockers[0].Object.Name; len(move.Blockers) > 1 {
			reason = name + ", for one: " + reason
		} else if several {
			reason = name + ": " + reason
		}
		add(len(move.Blockers), Remark{Text: preview.Safe("not possible; " + reason), Tone: preview.Bad})
	}
	return remarks
}

// Stage stages the state for the VMs that it would move, if it is possible, and tells of that.
func (m Move) Stage(draft *spec.Draft) Remark {
	if !m.Possible {
		return Remark{Text: "Nothing can be staged for " + string(m.State) + ".", Tone: preview.Bad}
	}
	Unstage(draft, m.rows, fieldOf(core.KeyState))
	Unstage(draft, m.rows, fieldOf(spec.KeyShutdown))
	for _, vm := range m.moved {
		draft.Put(spec.Setting{Object: vm, Field: fieldOf(core.KeyState), Value: m.State.Value()})
		if m.shutdown != core.ShutdownGraceful {
			draft.Put(spec.Setting{Object: vm, Field: fieldOf(spec.KeyShutdown), Value: core.Plain(string(m.shutdown))})
		}
	}
	text := fmt.Sprintf("Staged %s for %s.", m.State, core.Count(len(m.moved), "VM"))
	if m.leftOut > 0 {
		return Remark{Text: fmt.Sprintf("%s %d left out, as the menu said.", text, m.leftOut), Tone: preview.Careful}
	}
	return Remark{Text: text, Tone: preview.Good}
}
