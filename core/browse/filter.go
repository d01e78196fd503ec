package browse

import (
	"fmt"
	"slices"
	"strings"
)

// Terms lists what may stand before a colon in a filter.
func (v *View) Terms() []string {
	var names []string
	for _, c := range v.Columns {
		names = append(names, strings.ToLower(c.Heading))
	}
	return append(names, v.moreTerms...)
}

// Filter gives, in a new slice, the rows for which every word holds, or says which word is wrong.
func (v *View) Filter(all []*Row, filter string) (rows []*Row, problem string) {
	rows = slices.Clone(all)
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		word, negated := strings.CutPrefix(word, "!")
		name, values, isTerm := strings.Cut(word, ":")
		holds := func(r *Row) bool { return strings.Contains(r.haystack, word) }
		switch known := slices.Contains(v.Terms(), name); {
		case word == "", isTerm && known && values == "":
			continue
		case isTerm && known:
			holds = v.term(all, name, strings.FieldsFunc(values, func(r rune) bool { return r == ',' }))
		case isTerm && !slices.ContainsFunc(all, holds):
			return nil, fmt.Sprintf("There is no term %q. There are %s.", name, strings.Join(v.Terms(), ", "))
		}
		rows = slices.DeleteFunc(rows, func(r *Row) bool { return holds(r) == negated })
	}
	return rows, ""
}

func (v *View) column(term string) int {
	return slices.IndexFunc(v.Columns, func(c Column) bool { return strings.EqualFold(c.Heading, term) })
}

// term matches a value exactly if some row has it, so that owner:ann leaves anna out. Otherwise it
// is still being typed, and matches as a start.
func (v *View) term(all []*Row, name string, values []string) func(*Row) bool {
	column := v.column(name)
	has := func(r *Row, value string, exactly bool) bool {
		matches := func(text string) bool { return text == value || !exactly && strings.HasPrefix(text, value) }
		return column >= 0 && matches(r.Cells[column].lower) || slices.ContainsFunc(r.more[name], matches)
	}
	exact := make([]bool, len(values))
	for i, value := range values {
		exact[i] = slices.ContainsFunc(all, func(r *Row) bool { return has(r, value, true) })
	}
	return func(r *Row) bool {
		for i, value := range values {
			if has(r, value, exact[i]) {
				return true
			}
		}
		return false
	}
}

// ByFacet sorts the rows, in their order, under each value that they have for a facet.
func (v *View) ByFacet(rows []*Row, facet string) map[string][]*Row {
	column, groups := v.column(facet), map[string][]*Row{}
	for _, r := range rows {
		values := r.more[facet]
		if values == nil && column >= 0 && r.Cells[column].Text != "" {
			values = []string{r.Cells[column].Text}
		}
		for _, value := range values {
			groups[value] = append(groups[value], r)
		}
	}
	return groups
}

// Cell gives a row's cell under a heading.
func (v *View) Cell(r *Row, heading string) Cell { return r.Cells[v.column(heading)] }
