package app

import (
	"context"
	"errors"
	"slices"
	"sync"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/internal/panics"
)

// List hands over the objects of kinds that share a list, with what that list reads beside them. It does so in as many
// pages as it likes, and perhaps from several goroutines.
func (s Session) List(ctx context.Context, defs []*kind.Def, page func([]kind.Listed)) error {
	snapshot, err := s.surroundings(ctx, defs)
	if err != nil {
		return err
	}
	for _, def := range defs {
		if err := s.pages(ctx, def, snapshot, page); err != nil {
			return err
		}
	}
	return nil
}

// Look reads a few objects of a numerous kind, each by itself. Those that are gone or forbidden are left out.
func (s Session) Look(ctx context.Context, def *kind.Def, ids []core.ID) ([]kind.Listed, error) {
	snapshot, err := s.surroundings(ctx, []*kind.Def{def})
	if err != nil {
		return nil, err
	}
	items := make([]kind.Listed, len(ids))
	for i, id := range ids {
		items[i] = kind.Listed{Def: def, Ref: snapshot.Site.RefTo(def.Kind, core.Named{ID: id}), Cloud: snapshot}
	}
	return s.readEach(ctx, items)
}

// Whole reads a listed object by itself, with all that a list leaves out and what its details name.
func (s Session) Whole(ctx context.Context, item kind.Listed) (_ kind.Listed, err error) {
	if _, isPartial := item.Object.(core.Partial); isPartial {
		if item.Object, err = s.Cloud.Read(ctx, item.Ref); err != nil {
			return item, err
		}
		if item.Cloud, err = item.Cloud.WithNewSecrets(); err != nil {
			return item, err
		}
	}
	named := item.Def.List.NamedInDetails
	if named == nil {
		return item, nil
	}
	needs := core.NewNeeds()
	for _, read := range named(item) {
		needs.BatchReads[read] = true
	}
	return item, s.Cloud.Observe(ctx, needs, item.Cloud)
}

// Referred reads the kinds that a form for objects of a kind can name. It lacks those that are closed to the caller.
func (s Session) Referred(ctx context.Context, def *kind.Def) (*core.Snapshot, error) {
	snapshot, err := s.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	referred := slices.DeleteFunc(def.Referred(), func(of core.Kind) bool {
		return kinds.Of(of) == nil || kinds.Of(of).Numerous
	})
	return snapshot, s.Cloud.Observe(ctx, core.NeedLists(referred...), snapshot)
}

// readEach reads objects of one snapshot afresh, side by side. Those that are gone or forbidden are left out.
func (s Session) readEach(ctx context.Context, items []kind.Listed) ([]kind.Listed, error) {
	group, ctx := panics.NewGroup(ctx, DefaultParallelism)
	for i := range items {
		group.Go(func() error {
			object, err := s.Cloud.Read(ctx, items[i].Ref)
			items[i].Object = object
			if err == nil {
				items[i].Ref.Name = object.Identity().Name
			}
			if errors.Is(err, core.ErrAbsent) || errors.Is(err, core.ErrForbidden) {
				return nil
			}
			return err
		})
	}
	readErr := group.Wait()
	items = slices.DeleteFunc(items, func(item kind.Listed) bool { return !core.Exists(item.Object) })
	if len(items) == 0 {
		return nil, readErr
	}
	snapshot, err := items[0].Cloud.WithNewSecrets()
	if err != nil {
		return nil, err
	}
	for i := range items {
		items[i].Cloud = snapshot
	}
	return items, readErr
}

// surroundings reads the kinds that are few enough to keep, and all that their list looks at.
func (s Session) surroundings(ctx context.Context, defs []*kind.Def) (*core.Snapshot, error) {
	snapshot, err := s.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	return snapshot, s.Cloud.Observe(ctx, core.NeedLists(readsOf(defs[0])...), snapshot)
}

// eachWhole visits the wanted objects of a kind, perhaps from several goroutines. Those of which a list leaves
// something out are read by themselves. The snapshot has the surroundings.
func (s Session) eachWhole(
	ctx context.Context, def *kind.Def, snapshot *core.Snapshot, isWanted func(core.Ref) bool, visit func(kind.Listed),
) (err error) {
	sections := def.Sections()
	var mu sync.Mutex
	var partial []kind.Listed
	err = s.pages(ctx, def, snapshot, func(page []kind.Listed) {
		for _, item := range page {
			switch {
			case !isWanted(item.Ref):
			case core.Lacks(item.Object, sections...):
				mu.Lock()
				partial = append(partial, item)
				mu.Unlock()
			default:
				visit(item)
			}
		}
	})
	if err != nil {
		return err
	}
	whole, err := s.readEach(ctx, partial)
	for _, item := range whole {
		visit(item)
	}
	return err
}

func (s Session) pages(ctx context.Context, def *kind.Def, snapshot *core.Snapshot, page func([]kind.Listed)) error {
	if !def.Numerous {
		page(listed(def, snapshot, core.Objects[core.Object]{Kind: def.Kind}.All(snapshot)))
		return nil
	}
	return snapshot.EachPage(ctx, s.Cloud, def.Kind, func(later *core.Snapshot, objects []core.Object) {
		page(listed(def, later, objects))
	})
}

func listed(def *kind.Def, snapshot *core.Snapshot, objects []core.Object) []kind.Listed {
	all := make([]kind.Listed, 0, len(objects))
	for _, object := range objects {
		item := kind.Listed{
			Def:    def,
			Ref:    snapshot.Site.RefTo(def.Kind, object.Identity()),
			Object: object,
			Cloud:  snapshot,
		}
		if def.List.Hides == nil || !def.List.Hides(item) {
			all = append(all, item)
		}
	}
	return all
}

// UsesOf finds the objects that refer to one.
func (s Session) UsesOf(ctx context.Context, object core.Ref) ([]core.Use, error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil || object.Zone != site.Zone {
		return nil, err
	}
	snapshot := core.NewSnapshot(site)
	needs := core.NewNeeds()
	needs.Holdings[object] = false
	if err := s.Cloud.Observe(ctx, needs, snapshot); err != nil {
		return nil, err
	}
	return snapshot.Holdings[object.Key()].Uses, nil
}
