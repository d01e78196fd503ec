package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

const (
	longestPause = time.Second
	firstPause   = longestPause / 128
)

// poll calls done, at once and then ever more slowly, until it is true, time is up or ctx ends. Each pause
// ends at a multiple of its length, so that all who are waiting look in the same round. Only a call that began
// after the deadline is the last: the process may have been paused during an earlier one.
func poll(ctx context.Context, deadline time.Time, done func() bool) bool {
	began := time.Now()
	for pause := firstPause; ; pause = slower(pause, time.Since(began)) {
		isLast := !time.Now().Before(deadline)
		if done() {
			return true
		}
		next := time.Now().Truncate(pause).Add(pause)
		if next.After(deadline) {
			next = deadline
		}
		if isLast || !sleepUntil(ctx, next) {
			return false
		}
	}
}

// sleepUntil is false if ctx ends first.
func sleepUntil(ctx context.Context, end time.Time) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Until(end)):
		return true
	}
}

// slower keeps a pause to about a quarter of the time that has been waited.
func slower(pause, waited time.Duration) time.Duration {
	if waited > 4*pause {
		return min(2*pause, longestPause)
	}
	return pause
}

// AwaitRest returns when every object is at rest, or the first has run out of its time since began.
func AwaitRest(
	ctx context.Context, cloud Cloud, busy map[core.Ref]time.Duration, began time.Time, listen Listener,
) error {
	byID := func(a, b core.Ref) int { return cmp.Compare(a.ID, b.ID) }
	for _, ref := range slices.SortedFunc(maps.Keys(busy), byID) {
		var state string
		var err error
		rested := poll(ctx, began.Add(busy[ref]), func() bool {
			var object core.Object
			object, err = cloud.Read(ctx, ref)
			if err != nil || object.Status().Phase != core.Busy {
				return true
			}
			if now := object.Status().State; now != state {
				state = now
				listen(history.Event{Object: ref, State: state})
			}
			return false
		})
		if err != nil || !rested {
			return errors.Join(err, context.Cause(ctx))
		}
	}
	return nil
}
