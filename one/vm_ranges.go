package one

import (
	"context"
	"slices"
	"sync/atomic"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/internal/panics"
)

// vmsPerRange keeps a reply small. oned also answers many small reads sooner than one large one.
const vmsPerRange = 250

// eachRange reads the pool in ranges of ids, side by side, and hands over the wanted VMs of each.
func (c *Client) eachRange(
	ctx context.Context, decoder poolDecoder, wanted func(*node) bool, page func([]*model.VM),
) error {
	marks, err := c.poolMarks(ctx)
	if err != nil {
		return err
	}
	known, guessed := rangeStarts(marks)
	starts := slices.Concat(known, guessed)
	var hasPassedEnd atomic.Bool
	group, ctx := panics.NewGroup(ctx, c.settings.MaxCalls)
	for i, start := range starts {
		// The last range is open, so that every id is in one, whatever came or went meanwhile.
		end := noBound
		if i+1 < len(starts) && !hasPassedEnd.Load() {
			end = starts[i+1] - 1
		}
		group.Go(func() error {
			vms, count, err := c.readRange(ctx, decoder, start, end, wanted)
			if count == 0 && i >= len(known) {
				hasPassedEnd.Store(true)
			}
			page(vms)
			return err
		})
		if end == noBound {
			break
		}
	}
	return group.Wait()
}

// readRange gives the wanted VMs between two ids, and counts all that are there.
func (c *Client) readRange(
	ctx context.Context, decoder poolDecoder, first, last int, wanted func(*node) bool,
) (vms []*model.VM, count int, err error) {
	err = c.each(ctx, func(n *node) {
		count++
		if wanted(n) {
			vms = append(vms, decoder.decode(n))
		}
	}, "one.vmpool.infoextended", allVisible, first, last, notDone)
	return vms, count, err
}

// poolMark says which id stands at a row of the pool.
type poolMark struct{ row, id int }

// markFactor is how much further down each mark is than the one before. The server passes over all rows up to a
// mark, so marks at even distances would cost it the square of the pool's size.
const markFactor = 4

// poolMarks gives none for a pool that is small enough for one read.
func (c *Client) poolMarks(ctx context.Context) (marks []poolMark, _ error) {
	for row := 2 * vmsPerRange; ; row *= markFactor {
		id := core.NoID
		err := c.each(ctx, func(n *node) { id = max(id, n.id("ID")) },
			"one.vmpool.info", allVisible, row, twoRows, notDone)
		isKnown := slices.ContainsFunc(marks, func(mark poolMark) bool { return mark.id == int(id) })
		if err != nil || id == core.NoID || isKnown {
			return marks, err
		}
		marks = append(marks, poolMark{row, int(id)})
	}
}

// rangeStarts cuts the ids into ranges of about equal fill, on the guess that they are spread evenly between two
// marks. The guessed ranges lie above the highest mark, where the pool ends at some point.
func rangeStarts(marks []poolMark) (known, guessed []int) {
	if len(marks) == 0 {
		return []int{0}, nil
	}
	cut := func(from, to, rows int) (starts []int) {
		pieces := max(min(rows, max(to-from, from-to))/vmsPerRange, 1)
		for piece := range pieces {
			starts = append(starts, from+(to-from)*piece/pieces)
		}
		return starts
	}
	last := marks[len(marks)-1]
	rowsLeft := last.row * (markFactor - 1)
	previous := poolMark{}
	if isReversed := marks[0].id > last.id; isReversed {
		// A user can have the server list the newest first.
		known = cut(0, last.id, rowsLeft)
		previous = poolMark{id: marks[0].id + marks[0].row}
	}
	var idsPerRow float64
	for _, mark := range marks {
		known = append(known, cut(previous.id, mark.id, mark.row-previous.row)...)
		idsPerRow = float64(mark.id-previous.id) / float64(mark.row-previous.row)
		previous = mark
	}
	known = core.Distinct(append(known, 0, last.id))
	if idsPerRow > 0 {
		guessed = core.Distinct(cut(last.id, last.id+int(idsPerRow*float64(rowsLeft)), rowsLeft))
	}
	return known, slices.DeleteFunc(guessed, func(start int) bool { return start <= known[len(known)-1] })
}
