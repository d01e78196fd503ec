package one

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"oneplan/core"
	"oneplan/internal/panics"
)

// observation is one round of reads into a snapshot.
type observation struct {
	*Client
	site *core.Site
	mu   sync.Mutex
	into *core.Snapshot
}

// Observe reads what is needed into the snapshot. What is absent or forbidden is recorded as such.
func (c *Client) Observe(ctx context.Context, needs core.Needs, into *core.Snapshot) error {
	o := &observation{Client: c, site: &into.Site, into: into}
	if len(needs.VMs) > 0 {
		if err := o.search(ctx, needs.VMs); err != nil {
			return err
		}
	}
	reads := maps.Clone(needs.Reads)
	if err := o.readMany(ctx, slices.Sorted(maps.Keys(needs.VMsByID)), reads); err != nil {
		return err
	}
	group, ctx := panics.NewGroup(ctx, c.settings.MaxCalls)
	for read := range reads {
		into.Made[read] = true
		group.Go(func() error { return o.fetch(ctx, read) })
	}
	for lookup := range needs.Lookups {
		group.Go(func() error { return o.lookUp(ctx, lookup) })
	}
	for holder := range needs.Holdings {
		group.Go(func() error {
			holdings, err := c.readHoldings(ctx, o.site, holder)
			o.mu.Lock()
			defer o.mu.Unlock()
			into.Holdings[holder.Key()] = holdings
			return err
		})
	}
	for zone, theirs := range needs.Zones {
		group.Go(func() error { return o.observeZone(ctx, zone, theirs) })
	}
	return group.Wait()
}

// readMany reads VMs in sets, if they are more than a few. It adds those that it did not get to single, which tells why.
func (o *observation) readMany(ctx context.Context, ids []core.ID, single map[core.Read]bool) error {
	const few = 4
	group, ctx := panics.NewGroup(ctx, o.settings.MaxCalls)
	for set := range slices.Chunk(ids, vmsPerRange) {
		group.Go(func() error {
			if len(ids) <= few {
				return nil
			}
			vms, err := o.ReadVMs(ctx, set)
			o.mu.Lock()
			defer o.mu.Unlock()
			for _, vm := range vms {
				o.into.VMs.Put(vm)
			}
			return err
		})
	}
	err := group.Wait()
	for _, id := range ids {
		if _, readStatus := o.into.VMs.Get(id); readStatus == core.Unread {
			single[core.Read{Kind: core.KindVM, ID: id}] = true
		}
	}
	return err
}

// unlisted gives what it means that a list lacks an object: the server filters lists for all but admins.
func (o *observation) unlisted() core.ReadStatus {
	if o.site.Caller.IsAdmin() {
		return core.Absent
	}
	return core.Forbidden
}

func (o *observation) search(ctx context.Context, search core.VMSearch) error {
	found, names, err := o.searchVMs(ctx, o.site, search)
	for _, vm := range found {
		if !o.into.Made[core.Read{Kind: core.KindVM, ID: vm.ID}] {
			o.into.VMs.Put(vm)
		}
	}
	o.into.VMNames = names
	maps.Copy(o.into.Searched, search)
	return err
}

func (o *observation) fetch(ctx context.Context, read core.Read) error {
	switch read.Kind {
	case core.KindVM:
		return fill(o, &o.into.VMs, read.ID, nil, func() (*core.VM, error) { return o.readVM(ctx, o.site, read.ID) })
	case core.KindHost:
		return fillSettings(ctx, o, &o.into.Hosts, hosts, read.ID)
	case core.KindCluster:
		return fillSettings(ctx, o, &o.into.Clusters, clusters, read.ID)
	case core.KindUser:
		return fill(o, &o.into.Users, read.ID,
			func() ([]*core.User, error) { return o.listUsers(ctx, o.site) },
			func() (*core.User, error) { return o.readUser(ctx, o.site, read.ID) })
	case core.KindGroup:
		return fill(o, &o.into.Groups, read.ID,
			func() ([]*core.Group, error) { return groups.list(ctx, o.Client, o.site) },
			func() (*core.Group, error) { return o.readGroup(ctx, o.site, read.ID) })
	case core.KindTemplate:
		if read.ID == core.NoID {
			return o.fillNames(ctx, read.Kind, "one.templatepool.info", allVisible, noBound, noBound)
		}
		return fill(o, &o.into.Templates, read.ID, nil, func() (*core.VM, error) { return o.readTemplate(ctx, o.site, read.ID) })
	case core.KindVMGroup:
		return fill(o, &o.into.VMGroups, core.NoID, func() ([]*core.VMGroup, error) { return o.listVMGroups(ctx) }, nil)
	case core.KindUserQuotas, core.KindGroupQuotas:
		return fill(o, o.into.Owners(read.Kind), read.ID,
			func() ([]*core.Quotas, error) { return o.listQuotas(ctx, read.Kind) },
			func() (*core.Quotas, error) { return o.readQuotas(ctx, read.Kind, read.ID) })
	case core.KindDefaultUserQuotas, core.KindDefaultGroupQuotas:
		defaults, err := o.readQuotas(ctx, read.Kind, core.NoID)
		o.mu.Lock()
		defer o.mu.Unlock()
		o.into.Defaults[read.Kind] = defaults
		return err
	case core.KindDatastore, core.KindNetwork, core.KindImage:
		return o.fetchResource(ctx, read)
	case core.KindSecurityGroup:
		return o.fillNames(ctx, read.Kind, "one.secgrouppool.info", allVisible, noBound, noBound)
	}
	return fmt.Errorf("cannot read a %s", read.Kind)
}

// fill reads one object into a pool or, for NoID, lists them all.
func fill[T core.Identified](o *observation, pool *core.Pool[T], id core.ID, list func() ([]T, error), read func() (T, error)) error {
	if id == core.NoID {
		all, err := list()
		o.mu.Lock()
		defer o.mu.Unlock()
		for _, item := range all {
			// One that was read alone may be decrypted, which a list never is.
			if _, readStatus := pool.Get(item.Identity().ID); readStatus != core.Seen {
				pool.Put(item)
			}
		}
		pool.Unlisted = o.unlisted()
		return err
	}
	item, err := read()
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case err == nil:
		pool.Put(item)
	case errors.Is(err, core.ErrAbsent):
		pool.Miss(id, core.Absent)
	case errors.Is(err, core.ErrForbidden):
		pool.Miss(id, core.Forbidden)
	default:
		return err
	}
	return nil
}

func fillSettings[T core.Object](ctx context.Context, o *observation, pool *core.Pool[T], kind settingsKind[T], id core.ID) error {
	return fill(o, pool, id,
		func() ([]T, error) { return kind.list(ctx, o.Client, o.site) },
		func() (T, error) { return kind.read(ctx, o.Client, o.site, id) })
}

func (o *observation) fillNames(ctx context.Context, kind core.Kind, method string, args ...any) error {
	return fill(o, o.into.Referred[kind], core.NoID, func() ([]core.Named, error) {
		return listOf(ctx, o.Client, (*node).named, method, args...)
	}, nil)
}

var lookupCalls = map[core.Kind]string{core.KindUser: "one.user.info", core.KindNetwork: "one.vn.info", core.KindImage: "one.image.info"}

// lookUp copies out the one key that is asked for: these templates hold other people's secrets.
func (o *observation) lookUp(ctx context.Context, lookup core.Lookup) error {
	value, err := object(ctx, o.Client, func(n *node) core.Value {
		text := n.text("TEMPLATE", lookup.Key)
		for addresses := range n.at("AR_POOL").children("AR") {
			if own := addresses.text(lookup.Key); addresses.text("AR_ID") == lookup.Range && own != "" {
				text = own
			}
		}
		if text != "" && slices.Contains(o.site.Encrypted[lookup.Kind], lookup.Key) {
			return core.Sealed()
		}
		return core.Optional(text)
	}, lookupCalls[lookup.Kind], int(lookup.ID))
	if errors.Is(err, core.ErrForbidden) {
		value = core.Sealed()
	} else if err != nil && !errors.Is(err, core.ErrAbsent) {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.into.Lookups[lookup] = value
	return nil
}
