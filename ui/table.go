package ui

import (
	"maps"
	"slices"

	"oneplan/core/browse"
)

// table holds a list's rows. Its cursor and its marks go by key, so they outlast sorting, filters and new readings.
type table struct {
	*browse.View

	all, shown []*browse.Row
	widest     []int

	order  browse.Order
	filter string
	// wrongFilter says why the filter selects nothing, if it cannot be read.
	wrongFilter string

	cursor, top int
	// anchored is false until the cursor has been placed: till then it stays on top as rows arrive.
	anchored bool
	marked   map[string]bool
}

// setRows takes over the slice. Once it is whole, the marks of rows that are gone are dropped.
func (t *table) setRows(rows []*browse.Row, whole bool) {
	t.all = rows
	t.widest = make([]int, len(t.Columns))
	for _, r := range rows {
		for i, c := range r.Cells {
			t.widest[i] = max(t.widest[i], widthOf(c))
		}
	}
	if whole && len(t.marked) > 0 {
		kept := map[string]bool{}
		for _, r := range t.targets() {
			kept[r.Key] = t.marked[r.Key]
		}
		maps.DeleteFunc(t.marked, func(key string, _ bool) bool { return !kept[key] })
	}
	t.sort()
	t.anchored = t.anchored || whole
}

func (t *table) sort() {
	t.order.Sort(t.all)
	t.show()
}

func (t *table) show() {
	was := t.row()
	t.shown, t.wrongFilter = t.Filter(t.all, t.filter)
	if was != nil && t.anchored {
		if at := slices.IndexFunc(t.shown, func(r *browse.Row) bool { return r.Key == was.Key }); at >= 0 {
			t.top = t.top + at - t.cursor
			t.cursor = at
		}
	}
	t.cursor = max(min(t.cursor, len(t.shown)-1), 0)
}

// setFilter keeps the cursor on its row if that is still shown, and else puts it on top.
func (t *table) setFilter(text string) {
	was := t.row()
	t.filter = text
	t.show()
	if t.row() != was {
		t.cursor = 0
	}
}

func (t *table) move(rows int) {
	t.cursor = max(min(t.cursor+rows, len(t.shown)-1), 0)
	t.anchored = true
}

// row gives the row under the cursor, or nil.
func (t *table) row() *browse.Row {
	if t.cursor < len(t.shown) {
		return t.shown[t.cursor]
	}
	return nil
}

// targets gives the marked rows, shown or not, or else the one under the cursor.
func (t *table) targets() []*browse.Row {
	if len(t.marked) > 0 {
		return slices.DeleteFunc(slices.Clone(t.all), func(r *browse.Row) bool { return !t.marked[r.Key] })
	}
	if t.row() == nil {
		return nil
	}
	return []*browse.Row{t.row()}
}

// toggleMarks marks the rows or, if all of them are marked, unmarks them.
func (t *table) toggleMarks(rows ...*browse.Row) {
	if t.marked == nil {
		t.marked = make(map[string]bool, len(rows))
	}
	mark := slices.ContainsFunc(rows, func(r *browse.Row) bool { return !t.marked[r.Key] })
	for _, r := range rows {
		if mark {
			t.marked[r.Key] = true
		} else {
			delete(t.marked, r.Key)
		}
	}
}

func (t *table) hiddenMarks() int {
	if t.filter == "" {
		return 0
	}
	hidden := len(t.marked)
	for _, r := range t.shown {
		if t.marked[r.Key] {
			hidden--
		}
	}
	return hidden
}
