// Package browse holds what the terminal UI and the dashboard show alike: their lists, with filters and sorting,
// and their forms, which stage into a spec.Draft. All of that is derived from the tables of the kinds.
// Its texts are masked and hold no control character.
package browse

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/preview"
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
	read  reader
	// terms are what may stand before a colon in a filter. termsAbout are those that name objects of other kinds.
	terms      []string
	termsAbout map[core.Kind]string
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
		view.termsAbout = termsAbout(defs[0])
		for _, term := range core.Sorted(view.termsAbout) {
			if !slices.Contains(view.terms, term) {
				view.terms = append(view.terms, term)
			}
		}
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

// NameOf gives the name of a row's object as the list shows it, or as it is if the list does not.
func (v *View) NameOf(r *Row) string {
	if column := v.ColumnUnder("name"); column >= 0 {
		return r.Cells[column].Text
	}
	return preview.Safe(r.Ref.Name)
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
	if order := compareWithNumbers(x.lower, y.lower); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Ref.ID, b.Ref.ID), compareWithNumbers(a.Key, b.Key))
}

// compareWithNumbers orders the numbers within texts by their values, so that web-2 comes before web-10.
func compareWithNumbers(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	digitsAt := func(text string) (count int) {
		for same+count < len(text) && '0' <= text[same+count] && text[same+count] <= '9' {
			count++
		}
		return count
	}
	isInNumber := same > 0 && '0' <= a[same-1] && a[same-1] <= '9'
	// Of two numbers that start alike, the longer one is the larger.
	if x, y := digitsAt(a), digitsAt(b); x != y && (isInNumber || x > 0 && y > 0) {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(a[same:], b[same:])
}
