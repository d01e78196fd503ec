package browse

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/value"
)

// Cell is ready to be drawn, sorted and filtered, so that a keystroke need not do that work.
type Cell struct {
	kind.Cell
	// Width is the text's on a terminal.
	Width int
	lower string
}

func prepared(cell kind.Cell) Cell {
	cell.Text = preview.Safe(cell.Text)
	return Cell{Cell: cell, Width: ansi.StringWidth(cell.Text), lower: folded(cell.Text)}
}

// folded is the form in which a filter compares texts.
func folded(text string) string { return strings.ToLower(value.Composed(text)) }

// Row is one object, or else a run, a plan, a problem or a difference.
type Row struct {
	// Key tells it from the others of its view, and is fit for a URL.
	Key   string
	Cells []Cell
	// Values are the cells for a program to read, numbers and texts. Only Select gives them.
	Values []any
	// The object may hold secrets.
	kind.Listed
	Run     *history.Run
	Problem *core.Problem
	Saved   *history.SavedPlan
	// Difference comes with the Changes that it is one of.
	Difference *history.Difference
	Changes    *app.Changes
	// more holds, folded, the values of terms that no cell shows.
	more     []termValue
	haystack string
}

type termValue struct{ term, value string }

func (r *Row) add(term, value string) {
	if value != "" {
		r.more = append(r.more, termValue{term, folded(value)})
	}
}

// appendValues adds those of a term that no cell shows.
func (r *Row) appendValues(values []string, term string) []string {
	for _, own := range r.more {
		if own.term == term {
			values = append(values, own.value)
		}
	}
	return values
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
	r := v.cellsOf(object)
	if v.Properties != nil {
		r.addProperties(v, v.Properties(object))
	}
	r.addUses()
	r.addTags()
	return r
}

// cellsOf gives a row that can be shown, but not filtered by what no cell shows.
func (v *View) cellsOf(object kind.Listed) *Row {
	cells := make([]kind.Cell, len(v.Columns))
	for i, column := range v.Columns {
		cells[i] = column.CellOf(object)
	}
	r := newRow(KeyOf(object.Ref), cells)
	r.Listed = object
	return r
}

func newRow(key string, cells []kind.Cell) *Row {
	r := &Row{Key: key, Cells: make([]Cell, len(cells))}
	var haystack strings.Builder
	for i, cell := range cells {
		r.Cells[i] = prepared(cell)
		haystack.WriteString(r.Cells[i].lower)
		haystack.WriteByte('\n')
	}
	r.haystack = haystack.String()
	return r
}

func (r *Row) addProperties(view *View, properties core.Properties) {
	for i, term := range view.terms {
		for _, value := range properties(core.Property{Name: term}) {
			if i >= len(r.Cells) || folded(value) != r.Cells[i].lower {
				r.add(term, value)
			}
		}
	}
}

// addUses makes other objects findable by their names and, where names repeat, as in network:#12.
func (r *Row) addUses() {
	for of, idsOf := range r.Def.List.Uses {
		for _, id := range idsOf(r.Listed) {
			if other, status := r.Cloud.Pool(of).Get(id); status == core.Seen {
				r.add(string(of), other.Identity().Name)
			}
			if of.NamesRepeat() {
				r.add(string(of), "#"+id.String())
			}
		}
	}
}

// addTags makes the tags findable as tag:KEY and, if they are no secret, as tag:KEY=value.
func (r *Row) addTags() {
	masker := r.Masker()
	for _, field := range r.Object.FieldsIn(core.SectionTags) {
		r.add(core.PropertyTag, string(field.Key))
		if val := masker.Stored(field); !val.IsSecret() {
			r.add(core.PropertyTag, string(field.Key)+"="+value.AsStored(val.String()))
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
		size += perCell + len(c.Text) + len(c.lower)
	}
	for _, own := range r.more {
		size += perValue + len(own.value)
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
