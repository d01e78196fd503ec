package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/internal/panics"
)

// survey is one reading of whole kinds, of which some may fail.
type survey struct {
	Session
	snapshot *core.Snapshot
	// unread says why a kind could not be read. mu guards it while kinds are read side by side.
	mu     sync.Mutex
	unread map[core.Kind]error
}

// observedKinds are all that have objects of their own.
func observedKinds() (defs []*kind.Def) {
	for _, name := range kinds.All.Names() {
		defs = append(defs, kinds.Of(name))
	}
	return defs
}

// survey reads those of the kinds that are few enough to keep, and all that their lists look at.
func (s Session) survey(ctx context.Context, defs []*kind.Def) (*survey, error) {
	snapshot, err := s.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	v := &survey{Session: s, snapshot: snapshot, unread: map[core.Kind]error{}}
	var reads []core.Kind
	for _, def := range defs {
		reads = slices.Concat(reads, readsOf(def), def.Watch.Reads)
	}
	if s.Cloud.Observe(ctx, core.NeedLists(reads...), snapshot) == nil {
		return v, nil
	}
	// Only a read of its own tells which kind has failed.
	failures := map[core.Kind]error{}
	for _, name := range core.Distinct(reads) {
		failures[name] = s.Cloud.Observe(ctx, core.NeedLists(name), snapshot)
		if errors.Is(failures[name], core.ErrUnauthenticated) || errors.Is(failures[name], core.ErrUnavailable) {
			return nil, failures[name]
		}
	}
	for _, def := range defs {
		for _, name := range readsOf(def) {
			if err := failures[name]; err != nil && (name == def.Kind || !errors.Is(err, core.ErrForbidden)) {
				v.unread[def.Kind] = err
			}
		}
	}
	return v, ctx.Err()
}

// readsOf gives the kinds that must be listed for the rows of a kind's list.
func readsOf(def *kind.Def) []core.Kind {
	reads := slices.Clone(def.List.Reads)
	for _, other := range kinds.Listed(def.List) {
		if !other.Numerous {
			reads = append(reads, other.Kind)
		}
	}
	return reads
}

// each visits every object of a kind whole, perhaps from several goroutines. It is false if the kind is unread.
func (v *survey) each(ctx context.Context, def *kind.Def, visit func(kind.Listed)) bool {
	v.mu.Lock()
	err := v.unread[def.Kind]
	v.mu.Unlock()
	if err == nil {
		err = v.eachWhole(ctx, def, v.snapshot, func(core.Ref) bool { return true }, visit)
	}
	if err != nil {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.unread[def.Kind] = err
	}
	return err == nil
}

// allStates reads the kinds side by side. It has nil for one that is unread.
func (v *survey) allStates(ctx context.Context, defs []*kind.Def) (map[core.Kind]history.States, error) {
	all := map[core.Kind]history.States{}
	group, ctx := panics.NewGroup(ctx, len(defs))
	for _, def := range defs {
		group.Go(func() error {
			states := v.states(ctx, def)
			v.mu.Lock()
			defer v.mu.Unlock()
			all[def.Kind] = states
			return nil
		})
	}
	return all, group.Wait()
}

// states gives those of the objects of a kind as they are now, or nil if the kind is unread.
func (v *survey) states(ctx context.Context, def *kind.Def) history.States {
	var mu sync.Mutex
	states := history.States{}
	isRead := v.each(ctx, def, func(item kind.Listed) {
		if state := item.Observe(); state != nil {
			encoded := state.Encode()
			mu.Lock()
			defer mu.Unlock()
			states[item.Ref.ID] = encoded
		}
	})
	if !isRead {
		return nil
	}
	return states
}

// keepHidden takes the objects that the caller may no longer see for unchanged, so that none seems deleted.
func (v *survey) keepHidden(ctx context.Context, def *kind.Def, before, now history.States) error {
	var mu sync.Mutex
	hidden := history.States{}
	group, ctx := panics.NewGroup(ctx, DefaultParallelism)
	for id, state := range before {
		if now[id] != "" {
			continue
		}
		group.Go(func() error {
			object, err := v.Cloud.Read(ctx, v.snapshot.Site.RefTo(def.Kind, core.Named{ID: id}))
			if errors.Is(err, core.ErrAbsent) || err == nil && !core.Exists(object) {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			hidden[id] = state
			if errors.Is(err, core.ErrForbidden) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	maps.Copy(now, hidden)
	return err
}

// failures tells of the kinds that could not be read, but not of those that are closed to the caller.
func (v *survey) failures() (texts []string) {
	for name, err := range core.Sorted(v.unread) {
		if !errors.Is(err, core.ErrForbidden) {
			texts = append(texts, fmt.Sprintf("The kind %s could not be read: %v.", name, err))
		}
	}
	return texts
}
