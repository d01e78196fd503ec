package browse

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/value"
)

// Select gives, in the view's order, the rows of some of its kinds for which every word of a filter holds.
// The filter is whole, so no value is taken as the start of another.
// The rows are stripped, and have their Values if those are wanted.
func (v *View) Select(
	ctx context.Context, service app.Service, defs []*kind.Def, filter string, wantsValues bool,
) ([]*Row, error) {
	var mu sync.Mutex
	var all []*Row
	err := service.List(ctx, defs, func(objects []kind.Listed) {
		rows := make([]*Row, len(objects))
		for i, object := range objects {
			// Only a filter needs what no cell shows.
			if filter == "" {
				rows[i] = v.cellsOf(object)
			} else {
				rows[i] = v.RowOf(object)
			}
			if wantsValues {
				rows[i].Values = v.plainValues(rows[i])
			}
			rows[i].Strip()
		}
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

// plainValues gives each column's value as a spec would give it, so a size is a number of MB.
func (v *View) plainValues(row *Row) []any {
	values := make([]any, len(v.Columns))
	for i, column := range v.Columns {
		values[i] = plainValue(column, row, row.Cells[i].Cell)
	}
	return values
}

func plainValue(column kind.Column, row *Row, cell kind.Cell) any {
	scalar, isValue := row.Def.Scalar(column.Field)
	val := row.Object.Value(column.Field)
	number, notNumber := strconv.ParseFloat(val.Reveal(), 64)
	switch {
	case isValue && !scalar.Quoted && notNumber == nil:
		return number
	case isValue && !val.IsAbsent():
		return val.String()
	case cell.Text == value.Number(cell.Rank):
		return cell.Rank
	}
	return cell.Text
}
