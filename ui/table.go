package ui

import (
	"cmp"
	"maps"
	"slices"
)

// table holds a list's rows. Its cursor and its marks go by key, so they outlast sorting, filters and new readings.
type table struct {
	columns   []column
	moreTerms []string

	all, shown []*row
	widest     []int

	sortBy     int
	descending bool
	filter     string
	// wrongFilter says why the filter selects nothing, if it cannot be read.
	wrongFilter string

	cursor, top int
	// anchored is false until the cursor has been placed: till then it stays on top as rows arrive.
	anchored bool
	marked   map[string]bool
}

// setRows takes over the slice. Once it is whole, the marks of rows that are gone are dropped.
func (t *table) setRows(rows []*row, whole bool) {
	t.all, t.widest = rows, make([]int, len(t.columns))
	for _, r := range rows {
		for i, c := range r.cells {
			t.widest[i] = max(t.widest[i], c.width)
		}
	}
	if whole && len(t.marked) > 0 {
		kept := map[string]bool{}
		for _, r := range t.targets() {
			kept[r.key] = t.marked[r.key]
		}
		maps.DeleteFunc(t.marked, func(key string, _ bool) bool { return !kept[key] })
	}
	t.sort()
	t.anchored = t.anchored || whole
}

func (t *table) sort() {
	slices.SortFunc(t.all, func(a, b *row) int {
		if t.descending {
			a, b = b, a
		}
		x, y := &a.cells[t.sortBy], &b.cells[t.sortBy]
		if x.rank != y.rank {
			return cmp.Compare(x.rank, y.rank)
		}
		if order := cmp.Compare(x.order, y.order); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.ref.ID, b.ref.ID), cmp.Compare(a.key, b.key))
	})
	t.show()
}

func (t *table) show() {
	was := t.row()
	t.shown, t.wrongFilter = t.filtered()
	if was != nil && t.anchored {
		if at := slices.IndexFunc(t.shown, func(r *row) bool { return r.key == was.key }); at >= 0 {
			t.top, t.cursor = t.top+at-t.cursor, at
		}
	}
	t.cursor = max(min(t.cursor, len(t.shown)-1), 0)
}

// setFilter keeps the cursor on its row if that is still shown, and else puts it on top.
func (t *table) setFilter(text string) {
	was := t.row()
	t.filter = text
	if t.show(); t.row() != was {
		t.cursor = 0
	}
}

func (t *table) move(rows int) {
	t.cursor, t.anchored = max(min(t.cursor+rows, len(t.shown)-1), 0), true
}

// row gives the row under the cursor, or nil.
func (t *table) row() *row {
	if t.cursor < len(t.shown) {
		return t.shown[t.cursor]
	}
	return nil
}

// targets gives the marked rows, shown or not, or else the one under the cursor.
func (t *table) targets() []*row {
	if len(t.marked) > 0 {
		return slices.DeleteFunc(slices.Clone(t.all), func(r *row) bool { return !t.marked[r.key] })
	}
	if t.row() == nil {
		return nil
	}
	return []*row{t.row()}
}

// toggleMarks marks the rows or, if all of them are marked, unmarks them.
func (t *table) toggleMarks(rows ...*row) {
	if t.marked == nil {
		t.marked = make(map[string]bool, len(rows))
	}
	mark := slices.ContainsFunc(rows, func(r *row) bool { return !t.marked[r.key] })
	for _, r := range rows {
		if mark {
			t.marked[r.key] = true
		} else {
			delete(t.marked, r.key)
		}
	}
}

func (t *table) hiddenMarks() int {
	if t.filter == "" {
		return 0
	}
	hidden := len(t.marked)
	for _, r := range t.shown {
		if t.marked[r.key] {
			hidden--
		}
	}
	return hidden
}
