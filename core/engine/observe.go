package engine

import (
	"context"

	"oneplan/core"
	"oneplan/internal/panics"
)

// Observe gives the result of a pure function, once it has read all that the function asks for into the snapshot.
// It returns as soon as ctx ends.
func Observe[T any](
	ctx context.Context, cloud Cloud, into *core.Snapshot, work func(*core.Snapshot) (T, core.Needs),
) (T, core.Needs, error) {
	type outcome struct {
		result T
		needs  core.Needs
	}
	for {
		got, err := panics.Await(ctx, func() (outcome, error) {
			result, needs := work(into)
			return outcome{result, needs}, nil
		})
		if err != nil || got.needs.NothingToRead() {
			return got.result, got.needs, err
		}
		if err := cloud.Observe(ctx, got.needs, into); err != nil {
			return got.result, got.needs, err
		}
	}
}

// readSnapshot reads into a snapshot of its own.
func readSnapshot(ctx context.Context, cloud Cloud, needs core.Needs) (*core.Snapshot, error) {
	site, err := cloud.Site(ctx)
	if err != nil {
		return nil, err
	}
	snapshot := core.NewSnapshot(site)
	return snapshot, cloud.Observe(ctx, needs, snapshot)
}

func readHoldings(ctx context.Context, cloud Cloud, holder core.Ref) (core.Object, error) {
	needs := core.NewNeeds()
	needs.Holdings[holder] = true
	snapshot, err := readSnapshot(ctx, cloud, needs)
	if err != nil {
		return nil, err
	}
	return snapshot.Holdings[holder.Key()], nil
}
