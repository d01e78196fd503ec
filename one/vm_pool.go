package one

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"oneplan/core"
)

// The parameters of pool calls.
const (
	allVisible = -2
	noBound    = -1
	notDone    = -1
	// twoRows asks for the smallest page that there is, at a row offset.
	twoRows = -2
)

const vmsPerRange = 500

// searchVMs passes over every VM that the caller sees, and decodes those that the search selects.
func (c *Client) searchVMs(ctx context.Context, site *core.Site, search core.VMSearch) (found []*core.VM, names []string, err error) {
	starts, err := c.rangeStarts(ctx)
	if err != nil {
		return nil, nil, err
	}
	var mu sync.Mutex
	visit := func(n *node) {
		name := n.text("NAME")
		var vm *core.VM
		if search.Selects(name, n.text("UNAME"), n.text("GNAME")) {
			vm = decodeVM(n)
			sealVM(site, vm)
		}
		mu.Lock()
		defer mu.Unlock()
		if names = append(names, name); vm != nil {
			found = append(found, vm)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(c.settings.MaxCalls)
	for i, start := range starts {
		// The last range is open, so that every id is in one, whatever came or went meanwhile.
		end := noBound
		if i+1 < len(starts) {
			end = starts[i+1] - 1
		}
		group.Go(func() error { return c.each(ctx, visit, "one.vmpool.infoextended", allVisible, start, end, notDone) })
	}
	err = group.Wait()
	return found, names, err
}

// rangeStarts cuts the ids into ranges of about equal fill. Ids are sparse and a user may have
// reversed their order, so it asks which id stands at every vmsPerRange-th row.
func (c *Client) rangeStarts(ctx context.Context) ([]int, error) {
	starts := []int{0}
	for offset := vmsPerRange; ; offset += vmsPerRange {
		cut := core.NoID
		err := c.each(ctx, func(n *node) { cut = max(cut, n.id("ID")) }, "one.vmpool.info", allVisible, offset, twoRows, notDone)
		if err != nil || cut == core.NoID || slices.Contains(starts, int(cut)) {
			slices.Sort(starts)
			return starts, err
		}
		starts = append(starts, int(cut))
	}
}
