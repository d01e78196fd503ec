package browse

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
)

// Read hands over the rows, in as many pages as it likes and perhaps from several goroutines.
// A server may answer with what it has read a moment ago.
// Problems also counts the VMs, because it has looked at all of them.
func (v *View) Read(ctx context.Context, service app.Service, page func([]*Row)) (app.Census, error) {
	service = service.Recent()
	if v.read != nil {
		rows, census, err := v.read(ctx, service)
		page(rows)
		return census, err
	}
	return nil, service.List(ctx, v.Kinds, func(objects []kind.Listed) { page(v.rowsOf(objects)) })
}

// reader gives the rows of a list that is not of objects.
type reader func(context.Context, app.Service) ([]*Row, app.Census, error)

func withoutCensus(read func(context.Context, app.Service) ([]*Row, error)) reader {
	return func(ctx context.Context, service app.Service) ([]*Row, app.Census, error) {
		rows, err := read(ctx, service)
		return rows, nil, err
	}
}

func (v *View) rowsOf(objects []kind.Listed) []*Row {
	rows := make([]*Row, len(objects))
	for i, object := range objects {
		rows[i] = v.RowOf(object)
	}
	return rows
}

// Pick reads the rows that have those keys afresh, in the view's order. Those that are gone or forbidden are left out.
func (v *View) Pick(ctx context.Context, service app.Service, keys []string) ([]*Row, error) {
	const few = 50
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	var objects []kind.Listed
	var err error
	if v.Kinds[0].Numerous && len(wanted) <= few {
		objects, err = service.Look(ctx, v.Kinds[0], idsAmong(wanted))
	} else {
		var mu sync.Mutex
		err = service.List(ctx, v.Kinds, func(page []kind.Listed) {
			mu.Lock()
			defer mu.Unlock()
			objects = append(objects, slices.DeleteFunc(page, func(l kind.Listed) bool {
				return !wanted[KeyOf(l.Ref)]
			})...)
		})
	}
	rows := v.rowsOf(objects)
	v.Order.Sort(rows)
	return rows, err
}

func idsAmong(keys map[string]bool) (ids []core.ID) {
	for key := range keys {
		if id, err := strconv.ParseUint(key, 10, 31); err == nil && key == core.ID(id).String() {
			ids = append(ids, core.ID(id))
		}
	}
	return ids
}

// nextMinute stands for now in a list's filter. All terminals then ask for the same, and a server reads that once.
func nextMinute() time.Time { return time.Now().Truncate(time.Minute).Add(time.Minute) }
