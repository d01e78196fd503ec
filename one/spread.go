package one

import (
	"context"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/model"
)

func (n *node) spread() model.Spread {
	spread := model.Spread{
		Updating: append(n.ids("OUTDATED_VMS"), n.ids("UPDATING_VMS")...),
		Failed:   n.ids("ERROR_VMS"),
	}
	spread.VMs = core.Distinct(slices.Concat(n.ids("UPDATED_VMS"), spread.Updating, spread.Failed))
	return spread
}

// readTwice looks again at a network or a security group that may only seem to be at rest. While the server turns to
// the next VM that is to get new values, it shows that VM in none of its lists.
// A read that asks for no field is only for people to look at, and is made once.
func readTwice[T core.Object](
	ctx context.Context, z zone, k tagged[T], id core.ID, fields []core.Field, isInDoubt func(T) bool,
) (T, error) {
	const turn = 50 * time.Millisecond
	first, err := k.read(ctx, z, id)
	if err != nil || fields != nil && len(fields) == 0 || first.Status().Phase == core.Busy || !isInDoubt(first) {
		return first, err
	}
	time.Sleep(turn)
	return k.read(ctx, z, id)
}
