package browse

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"oneplan/core"
	"oneplan/core/engine"
)

// Pick reads the rows that have those keys afresh, in the view's order. Those that are gone or forbidden are left out.
func (v *View) Pick(ctx context.Context, e *engine.Engine, cloud engine.Cloud, keys []string) (rows []*Row, err error) {
	const fewVMs = 50
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	if v == VMs && len(wanted) <= fewVMs {
		rows, err = pickVMs(ctx, e, cloud, wanted)
	} else {
		var mu sync.Mutex
		err = v.Read(ctx, e, cloud, func(page []*Row) {
			mu.Lock()
			defer mu.Unlock()
			rows = append(rows, slices.DeleteFunc(page, func(r *Row) bool { return !wanted[r.Key] })...)
		})
	}
	v.Order.Sort(rows)
	return rows, err
}

func pickVMs(ctx context.Context, e *engine.Engine, cloud engine.Cloud, keys map[string]bool) (rows []*Row, err error) {
	snapshot, err := e.Browse(ctx, cloud, core.KindHost)
	if err != nil {
		return nil, err
	}
	for key := range keys {
		id, err := strconv.ParseUint(key, 10, 31)
		if err != nil || key != core.ID(id).String() {
			continue
		}
		switch object, err := cloud.Read(ctx, core.Ref{Kind: core.KindVM, ID: core.ID(id)}); {
		case errors.Is(err, core.ErrAbsent), errors.Is(err, core.ErrForbidden):
		case err != nil:
			return nil, err
		case object.(*core.VM).State != core.Done:
			rows = append(rows, VMRow(snapshot, object.(*core.VM)))
		}
	}
	return rows, nil
}
