package browse

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/preview"
)

// Cell is ready to be drawn, sorted and filtered, so that a keystroke need not do that work.
type Cell struct {
	kind.Cell
	// Width is the text's on a terminal.
	Width        int
	lower, order string
}

var digits = regexp.MustCompile(`\d+`)

// prepared sorts numbers within the text by their value, so that web-2 comes before web-10.
func prepared(cell kind.Cell) Cell {
	cell.Text = preview.Safe(cell.Text)
	lower := folded(cell.Text)
	order := digits.ReplaceAllStringFunc(lower, func(n string) string { return fmt.Sprintf("%012s", n) })
	return Cell{Cell: cell, Width: ansi.StringWidth(cell.Text), lower: lower, order: order}
}

// folded is the form in which a filter compares texts.
func folded(text string) string { return strings.ToLower(core.Composed(text)) }

// Row is one object, or else a run, a trouble or a difference.
type Row struct {
	// Key tells it from the others of its view, and is fit for a URL.
	Key   string
	Cells []Cell
	// The object may hold secrets.
	kind.Listed
	Run     *core.Run
	Trouble *core.Trouble
	// Difference comes with the Changes that it is one of.
	Difference *core.Difference
	Changes    *app.Changes
	// more holds, folded, the values of terms that no cell shows.
	more     map[string][]string
	haystack string
}

// KeyOf gives the key of an object's row.
func KeyOf(ref core.Ref) string {
	view := ViewOf(ref.Kind)
	if len(view.Kinds) == 1 {
		return ref.ID.String()
	}
	which := strings.TrimSuffix(string(ref.Kind), "_"+view.Word())
	if ref.Kind.IsSingle() {
		return which
	}
	return which + "_" + ref.ID.String()
}

// RowOf gives an object's row.
func (v *View) RowOf(object kind.Listed) *Row {
	cells := make([]kind.Cell, len(v.Columns))
	for i, column := range v.Columns {
		cells[i] = column.CellOf(object)
	}
	r := newRow(KeyOf(object.Ref), cells)
	r.Listed = object
	if v.Properties != nil {
		r.addProperties(v, v.Properties(object))
	}
	r.addTags()
	return r
}

func newRow(key string, cells []kind.Cell) *Row {
	r := &Row{Key: key, Cells: make([]Cell, len(cells)), more: map[string][]string{}}
	var haystack strings.Builder
	for i, cell := range cells {
		r.Cells[i] = prepared(cell)
		haystack.WriteString(r.Cells[i].lower + "\n")
	}
	r.haystack = haystack.String()
	return r
}

func (r *Row) addProperties(view *View, properties core.Properties) {
	for i, term := range view.terms {
		var values []string
		for _, value := range properties(core.Property{Name: term}) {
			if value != "" && !slices.Contains(values, folded(value)) {
				values = append(values, folded(value))
			}
		}
		isShown := i < len(r.Cells) && len(values) == 1 && values[0] == r.Cells[i].lower
		if values != nil && !isShown {
			r.more[term] = values
		}
	}
}

// addTags makes the tags findable as tag:KEY and, if they are no secret, as tag:KEY=value.
func (r *Row) addTags() {
	masker := r.Masker()
	for _, field := range r.Object.FieldsIn(core.SectionTags) {
		key := folded(string(field.Key))
		r.more[core.PropertyTag] = append(r.more[core.PropertyTag], key)
		if value := masker.Stored(field); !value.IsSecret() {
			r.more[core.PropertyTag] = append(r.more[core.PropertyTag], key+"="+folded(core.AsStored(value.String())))
		}
	}
}

// Strip leaves only what a list needs, and so no secret. It gives a generous count of the bytes that remain.
func (r *Row) Strip() (size int) {
	const perRow = 800
	const perCell = 128
	const perValue = 48
	r.Object = nil
	r.Cloud = nil
	size = perRow + len(r.haystack) + len(r.Ref.Name)
	for _, c := range r.Cells {
		size += perCell + len(c.Text) + len(c.lower) + len(c.order)
	}
	for _, values := range r.more {
		for _, value := range values {
			size += perValue + len(value)
		}
	}
	return size
}

// SubjectOf names one row, or counts several.
func SubjectOf(rows []*Row) string {
	if len(rows) == 1 {
		return preview.Safe(rows[0].Ref.String())
	}
	return core.Count(len(rows), cmp.Or(rows[0].Def.List.Noun, rows[0].Ref.Kind.Noun()))
}

func objectsOf(rows []*Row) []kind.Listed {
	objects := make([]kind.Listed, len(rows))
	for i, r := range rows {
		objects[i] = r.Listed
	}
	return objects
}
