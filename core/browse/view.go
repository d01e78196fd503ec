// Package browse holds what the terminal UI and the dashboard show alike: their lists, with filters and sorting,
// and their forms, which stage into a spec.Draft. All of that is derived from the tables of the kinds.
// Its texts are masked and hold no control character.
package browse

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/kinds"
)

// View is one list.
type View struct {
	*kind.List
	// Order is the one that it has at first.
	Order Order
	// Editors are the ways to stage a change for its rows.
	Editors []Editor
	// Kinds are those of its objects. The list of runs has none.
	Kinds []*kind.Def
	// Since is set for a list of changes.
	Since string
	// read gives the rows of a list that is not of objects.
	read func(context.Context, app.Session) ([]*Row, error)
	// terms are what may stand before a colon in a filter.
	terms []string
}

// Views are the lists of objects, in the order of their places.
var Views = viewsOf(kinds.All)

func viewsOf(catalog kind.Catalog) (views []*View) {
	for list, defs := range core.Grouped(catalog, func(def *kind.Def) (*kind.List, bool) {
		return def.List, def.List != nil
	}) {
		view := newView(list)
		view.Kinds = defs
		view.Editors = editorsOf(defs[0])
		view.Order.Column = max(view.ColumnUnder("name"), 0)
		if defs[0].Field(core.Field{Section: core.SectionTags}) != nil {
			view.terms = append(view.terms, core.PropertyTag)
		}
		views = append(views, view)
	}
	place := func(view *View) int { return cmp.Or(view.Place, math.MaxInt) }
	slices.SortFunc(views, func(a, b *View) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Name, b.Name))
	})
	return views
}

func newView(list *kind.List) *View {
	view := &View{List: list}
	for _, column := range list.Columns {
		view.terms = append(view.terms, strings.ToLower(column.Heading))
	}
	view.terms = append(view.terms, list.Terms...)
	return view
}

// ViewOf gives the view that lists the objects of a kind, or nil.
func ViewOf(of core.Kind) *View {
	def := kinds.Of(of.Main())
	for _, view := range Views {
		if def != nil && view.List == def.List {
			return view
		}
	}
	return nil
}

// Word gives the view's name as it stands in an address or a command.
func (v *View) Word() string { return strings.ReplaceAll(strings.ToLower(v.Name), " ", "-") }

// ColumnOf gives the column in which a field's staged value shows, or -1.
func (v *View) ColumnOf(field core.Field) int {
	address := field.Address()
	return slices.IndexFunc(v.Columns, func(c kind.Column) bool {
		return c.Field.Key != "" && c.Field.Address() == address
	})
}

// ColumnUnder gives the column that has the heading, in any case, or -1.
func (v *View) ColumnUnder(heading string) int {
	return slices.IndexFunc(v.Columns, func(c kind.Column) bool { return strings.EqualFold(c.Heading, heading) })
}

// Cell gives a row's cell under a heading.
func (v *View) Cell(r *Row, heading string) Cell { return r.Cells[v.ColumnUnder(heading)] }

// Order is a sorting by one column.
type Order struct {
	Column     int
	Descending bool
}

// Sort orders the rows in place.
func (o Order) Sort(rows []*Row) {
	slices.SortFunc(rows, func(a, b *Row) int {
		if o.Descending {
			return o.compare(b, a)
		}
		return o.compare(a, b)
	})
}

func (o Order) compare(a, b *Row) int {
	x := &a.Cells[o.Column]
	y := &b.Cells[o.Column]
	if x.Rank != y.Rank {
		return cmp.Compare(x.Rank, y.Rank)
	}
	if order := cmp.Compare(x.order, y.order); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Ref.ID, b.Ref.ID), cmp.Compare(a.Key, b.Key))
}
