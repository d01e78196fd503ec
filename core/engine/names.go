package engine

import (
	"context"
	"time"

	"oneplan/core"
)

// listing is the ids of all objects of a kind, by name, from a call that began at a known time.
type listing struct {
	began time.Time
	ids   map[string]core.ID
}

// findByName gives the id of a user, group, host or cluster. All who ask share a listing, if it began at or after since.
func (r *reader) findByName(ctx context.Context, ref core.Ref, since time.Time) (core.ID, error) {
	r.listing <- struct{}{}
	defer func() { <-r.listing }()
	if known, has := r.listings[ref.Kind]; !has || known.began.Before(since) {
		began := time.Now()
		snapshot, err := observe(ctx, r.cloud, func(needs core.Needs) { needs.Reads[core.Read{Kind: ref.Kind, ID: core.NoID}] = true })
		if err != nil {
			return core.NoID, err
		}
		r.listings[ref.Kind] = listing{began, snapshot.IDsByName(ref.Kind)}
	}
	id, found := r.listings[ref.Kind].ids[ref.Name]
	if !found {
		return core.NoID, core.ErrAbsent
	}
	return id, nil
}
