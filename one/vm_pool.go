package one

import (
	"context"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/model"
)

// The parameters of pool calls.
const (
	allVisible = -2
	noBound    = -1
	notDone    = -1
	anyState   = -2
	// twoRows asks for the smallest page that there is, at a row offset.
	twoRows = -2
)

// List hands over every VM that the caller sees, a page at a time and from several goroutines.
// No other kind is so numerous.
func (c *Client) List(ctx context.Context, _ core.Kind, page func([]core.Object)) error {
	site, err := c.Site(ctx)
	if err != nil {
		return err
	}
	decoder, err := c.newPoolDecoder(ctx, &site)
	if err != nil {
		return err
	}
	return c.eachRange(ctx, decoder, func(*node) bool { return true }, func(vms []*model.VM) {
		objects := make([]core.Object, len(vms))
		for i, vm := range vms {
			objects[i] = vm
		}
		page(objects)
	})
}

// ReadMany reads many VMs in few calls. It decrypts nothing, and lacks those that are absent or hidden.
func (c *Client) ReadMany(ctx context.Context, _ core.Kind, ids []core.ID) (vms []core.Object, err error) {
	site, err := c.Site(ctx)
	if err != nil {
		return nil, err
	}
	decoder, err := c.newPoolDecoder(ctx, &site)
	if err != nil {
		return nil, err
	}
	ids = slices.Sorted(slices.Values(ids))
	keep := func(n *node) {
		// 6.10 can answer in the short form if another client asks for that at the same time.
		if _, asked := slices.BinarySearch(ids, n.id("ID")); asked && n.at("PERMISSIONS") != nil {
			vms = append(vms, decoder.decode(n))
		}
	}
	if site.IsHA {
		err = c.eachNear(ctx, ids, keep)
	} else {
		err = c.eachOf(ctx, ids, keep)
	}
	return vms, err
}

func (c *Client) eachOf(ctx context.Context, ids []core.ID, visit func(*node)) error {
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = id.String()
	}
	const extended = true
	return c.each(ctx, visit, "one.vmpool.infoset", strings.Join(list, ","), extended)
}

// eachNear visits the ranges around sorted ids. From 7.2 a follower has the leader answer infoset, and
// answers all other reads of VMs from its own, older copy: a run that mixed the two would see time go back.
func (c *Client) eachNear(ctx context.Context, ids []core.ID, visit func(*node)) error {
	// widestGap is about how many VMs cost as much as a call.
	const widestGap = 20
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n]-ids[n-1] <= widestGap && ids[n]-ids[0] < vmsPerRange {
			n++
		}
		err := c.each(ctx, visit, "one.vmpool.infoextended", allVisible, int(ids[0]), int(ids[n-1]), anyState)
		if err != nil {
			return err
		}
		ids = ids[n:]
	}
	return nil
}

// searchVMs passes over every VM that the caller sees, and decodes those that the search selects.
func (c *Client) searchVMs(
	ctx context.Context, site *core.Site, searches map[core.Search]*core.Selector,
) (found []*model.VM, names []string, err error) {
	var mu sync.Mutex
	var selectors []*core.Selector
	tags := []core.Key{model.KeyLabels}
	for _, selector := range searches {
		if selector == nil {
			continue
		}
		selectors = append(selectors, selector)
		for _, term := range selector.Terms {
			if term.Name == core.PropertyTag {
				tags = append(tags, term.Key)
			}
		}
	}
	decoder, err := c.newPoolDecoder(ctx, site)
	if err != nil {
		return nil, nil, err
	}
	err = c.eachRange(ctx, decoder, func(n *node) bool {
		vm := skim(n, selectors, tags)
		decoder.nameHost(vm)
		mu.Lock()
		names = append(names, vm.Name)
		mu.Unlock()
		_, isNamed := searches[core.Search{Kind: model.KindVM, Name: vm.Name}]
		return isNamed || slices.ContainsFunc(selectors, func(selector *core.Selector) bool {
			return selector.Matches(vm.Property)
		})
	}, func(vms []*model.VM) {
		mu.Lock()
		defer mu.Unlock()
		found = append(found, vms...)
	})
	return found, names, err
}
