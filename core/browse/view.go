// Package browse holds what the terminal UI and the dashboard have in common: their lists, with filters
// and sorting, and their forms, which stage into a spec.Draft. Its texts are masked and hold no control character.
package browse

import (
	"cmp"
	"context"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
)

// View is one list.
type View struct {
	Name string
	// Example is a filter that suits it.
	Example string
	Columns []Column
	// Order is the one that it has at first.
	Order Order
	// Facets are the terms that have few enough values for a menu.
	Facets []string
	// Read hands over the rows, in as many pages as it likes and perhaps from several goroutines.
	Read func(ctx context.Context, e *engine.Engine, cloud engine.Cloud, page func([]*Row)) error

	moreTerms []string
}

// Column is one column of a list. Its heading, in lower case, is also a filter term.
type Column struct {
	Heading string
	// Expendable says which columns go first on a narrow screen: the highest. 0 always stays.
	Expendable int
	// Field, if set, is the one whose staged value shows here.
	Field core.Field
}

// ColumnOf gives the column in which a field's staged value shows, or -1.
func (v *View) ColumnOf(field core.Field) int {
	return slices.IndexFunc(v.Columns, func(c Column) bool { return c.Field.Key != "" && c.Field.String() == field.String() })
}

// Order is a sorting by one column.
type Order struct {
	Column     int
	Descending bool
}

// Sort orders the rows in place.
func (o Order) Sort(rows []*Row) {
	slices.SortFunc(rows, func(a, b *Row) int {
		if o.Descending {
			a, b = b, a
		}
		x, y := &a.Cells[o.Column], &b.Cells[o.Column]
		if x.rank != y.rank {
			return cmp.Compare(x.rank, y.rank)
		}
		if order := cmp.Compare(x.order, y.order); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Ref.ID, b.Ref.ID), cmp.Compare(a.Key, b.Key))
	})
}

func fieldOf(key core.Key) core.Field { return core.Field{Key: key} }
