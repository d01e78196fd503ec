package browse

import (
	"context"
	"errors"
	"sync"

	"oneplan/core/app"
	"oneplan/core/kind"
)

// Select gives, in the view's order, the rows of some of its kinds for which every word of a filter holds.
// The filter is whole, so no value is taken as the start of another.
func (v *View) Select(ctx context.Context, session app.Session, defs []*kind.Def, filter string) ([]*Row, error) {
	var mu sync.Mutex
	var all []*Row
	err := session.List(ctx, defs, func(objects []kind.Listed) {
		rows := v.rowsOf(objects)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, rows...)
	})
	if err != nil {
		return nil, err
	}
	rows, problem := v.filter(all, filter, true)
	if problem != "" {
		return nil, errors.New(problem)
	}
	v.Order.Sort(rows)
	return rows, nil
}
