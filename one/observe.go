package one

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

// observation is one round of reads into a snapshot.
type observation struct {
	zone
	mu   sync.Mutex
	into *core.Snapshot
	// referrers holds, for each referrerList, the function that lists its objects once.
	referrers sync.Map
}

// Observe reads what is needed into the snapshot. What is absent or forbidden is recorded as such.
func (c *Client) Observe(ctx context.Context, needs core.Needs, into *core.Snapshot) error {
	o := &observation{zone: zone{c, &into.Site}, into: into}
	if len(needs.Searches) > 0 {
		if err := o.search(ctx, needs.Searches); err != nil {
			return err
		}
	}
	reads, err := o.readInBatches(ctx, needs.BatchReads)
	if err != nil {
		return err
	}
	maps.Copy(reads, needs.Reads)
	group, ctx := panics.NewGroup(ctx, c.settings.MaxCalls)
	for read := range reads {
		into.Made[read] = true
		group.Go(func() error { return o.fetch(ctx, read) })
	}
	for lookup := range needs.Lookups {
		group.Go(func() error { return o.lookUp(ctx, lookup) })
	}
	for holder, isToDelete := range needs.Holdings {
		group.Go(func() error { return o.fetchHoldings(ctx, holder, isToDelete) })
	}
	for id, theirs := range needs.Zones {
		group.Go(func() error { return o.observeZone(ctx, id, theirs) })
	}
	readErr := group.Wait()
	later, err := into.WithNewSecrets()
	if later != into {
		into.WrittenSecrets = later.WrittenSecrets
	}
	return cmp.Or(readErr, err)
}

// readInBatches reads VMs in sets, if they are more than a few. It gives what is left to be read one by one, which
// tells why an object is missing.
func (o *observation) readInBatches(
	ctx context.Context, reads map[core.Read]bool,
) (left map[core.Read]bool, err error) {
	const few = 4
	var ids []core.ID
	for read := range reads {
		if read.Kind == model.KindVM {
			ids = append(ids, read.ID)
		}
	}
	if len(ids) <= few {
		ids = nil
	}
	group, ctx := panics.NewGroup(ctx, o.settings.MaxCalls)
	for set := range slices.Chunk(core.Distinct(ids), vmsPerRange) {
		group.Go(func() error {
			vms, err := o.ReadMany(ctx, model.KindVM, set)
			o.mu.Lock()
			defer o.mu.Unlock()
			for _, vm := range vms {
				o.into.Filling(model.KindVM).Put(vm)
			}
			return err
		})
	}
	err = group.Wait()
	left = map[core.Read]bool{}
	for read := range reads {
		if _, status := o.into.Pool(read.Kind).Get(read.ID); status == core.Unread {
			left[read] = true
		}
	}
	return left, err
}

func (o *observation) search(ctx context.Context, searches map[core.Search]*core.Selector) error {
	found, names, err := o.searchVMs(ctx, o.site, searches)
	pool := o.into.Filling(model.KindVM)
	for _, vm := range found {
		if !o.into.Made[core.Read{Kind: model.KindVM, ID: vm.ID}] {
			pool.Put(vm)
		}
	}
	pool.Passed = names
	for search := range searches {
		o.into.Searched[search] = true
	}
	return err
}

// fetch reads one object into its pool or, for NoID, lists them all.
func (o *observation) fetch(ctx context.Context, read core.Read) error {
	if read.ID == core.NoID {
		return o.fetchAll(ctx, read.Kind)
	}
	item, err := kinds[read.Kind].read(ctx, o.zone, read.ID, nil)
	o.mu.Lock()
	defer o.mu.Unlock()
	switch pool := o.into.Filling(read.Kind); {
	case err == nil:
		pool.Put(item)
	case errors.Is(err, core.ErrAbsent):
		pool.Miss(read.ID, core.Absent)
	case errors.Is(err, core.ErrForbidden):
		pool.Miss(read.ID, core.Forbidden)
	default:
		return err
	}
	return nil
}

func (o *observation) fetchAll(ctx context.Context, kind core.Kind) error {
	all, err := kinds[kind].list(ctx, o.zone)
	if err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	pool := o.into.Filling(kind)
	for _, item := range all {
		// One that was read alone may be decrypted, which a list never is.
		if _, status := pool.Get(item.Identity().ID); status != core.Seen {
			pool.Put(item)
		}
	}
	o.into.WrittenSecrets.MarkClones(o.site, kind, all)
	// The server filters lists for all but admins.
	pool.Unlisted = core.Forbidden
	if o.site.Caller.IsAdmin() {
		pool.Unlisted = core.Absent
	}
	return nil
}

var lookupCalls = map[core.Kind]string{
	model.KindUser:    "one.user.info",
	model.KindNetwork: "one.vn.info",
	model.KindImage:   "one.image.info",
}

// lookUp copies out the one key that is asked for: these templates hold other people's secrets.
func (o *observation) lookUp(ctx context.Context, lookup core.Lookup) error {
	val, err := object(ctx, o.Client, func(n *node) value.Value {
		text := n.text("TEMPLATE", lookup.Key)
		for addresses := range n.at("AR_POOL").children("AR") {
			if own := addresses.text(lookup.Key); addresses.text("AR_ID") == lookup.Range && own != "" {
				text = own
			}
		}
		if text != "" && slices.Contains(o.site.Encrypted[lookup.Kind], lookup.Key) {
			return value.Sealed()
		}
		return value.Optional(text)
	}, lookupCalls[lookup.Kind], int(lookup.ID))
	if errors.Is(err, core.ErrForbidden) {
		val = value.Sealed()
	} else if err != nil && !errors.Is(err, core.ErrAbsent) {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.into.Lookups[lookup] = val
	return nil
}
