package spec

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
)

// maxFleets bounds the vms blocks, each of which is held against every VM.
const maxFleets = 1000

// counts are those of all files so far. blocks includes the rows of tables.
type counts struct {
	blocks, fleets int
	// isRefused says that there are too many blocks, and that this has been reported.
	isRefused bool
}

// admits counts a file's blocks or rows, and reports whether the specs so far have no more than they may.
// It goes by the lines, so that the refusal is quick whatever they hold.
func (d *decoder) admits(text string, startsBlock func(line string) bool) bool {
	for line := range strings.Lines(text) {
		if startsBlock(line) {
			d.counts.blocks++
		}
	}
	return d.admitsMore(0, core.Origin{Source: d.name})
}

// admitsMore counts further blocks.
func (d *decoder) admitsMore(count int, origin core.Origin) bool {
	d.counts.blocks += count
	if d.access.MaxBlocks == 0 || d.counts.blocks <= d.access.MaxBlocks {
		return true
	}
	if d.counts.isRefused {
		d.failures++
		return false
	}
	d.counts.isRefused = true
	d.invalid(origin,
		kind.SpecErrorf("the specs have more than %d blocks and rows.", d.access.MaxBlocks).
			Fix("Split them into several plans, or let one vms block stand for many VMs."))
	return false
}

// startsObject reports whether a line opens a block that has a name, as all for an object do.
func startsObject(line string) bool {
	head, _, opens := strings.Cut(line, "{")
	return opens && !strings.ContainsAny(head, "=#$") && len(strings.Fields(head)) > 1
}

func isRow(line string) bool { return strings.Trim(line, ",; \t\n") != "" }

// maxRowSize is far more than any table of quotas needs. The reader of CSV takes 50 bytes for each cell.
const maxRowSize = 1 << 20

// hasShortRows reports whether no line of a table is too long to be a row.
func (d *decoder) hasShortRows(text string) bool {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if len(line) > maxRowSize {
			d.invalid(core.Origin{Source: d.name, Line: number},
				kind.SpecErrorf("the row is longer than %d MB.", maxRowSize>>20).
					Fix("Check that this file is a table of quotas."))
			return false
		}
	}
	return true
}
