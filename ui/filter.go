package ui

import (
	"fmt"
	"slices"
	"strings"
)

// terms lists what may stand before a colon in a filter.
func (t *table) terms() []string {
	var names []string
	for _, c := range t.columns {
		names = append(names, strings.ToLower(c.heading))
	}
	return append(names, t.moreTerms...)
}

// filtered gives the rows for which every word of the filter holds, or says which word is wrong.
func (t *table) filtered() (rows []*row, problem string) {
	rows = slices.Clone(t.all)
	for word := range strings.FieldsSeq(strings.ToLower(t.filter)) {
		word, negated := strings.CutPrefix(word, "!")
		name, values, isTerm := strings.Cut(word, ":")
		holds := func(r *row) bool { return strings.Contains(r.haystack, word) }
		switch known := slices.Contains(t.terms(), name); {
		case word == "", isTerm && known && values == "":
			continue
		case isTerm && known:
			holds = t.term(name, strings.FieldsFunc(values, func(r rune) bool { return r == ',' }))
		case isTerm && !slices.ContainsFunc(t.all, holds):
			return nil, fmt.Sprintf("There is no term %q. There are %s.", name, strings.Join(t.terms(), ", "))
		}
		rows = slices.DeleteFunc(rows, func(r *row) bool { return holds(r) == negated })
	}
	return rows, ""
}

// term matches a value exactly if some row has it, so that owner:ann leaves anna out. Otherwise it
// is still being typed, and matches as a start.
func (t *table) term(name string, values []string) func(*row) bool {
	column := slices.IndexFunc(t.columns, func(c column) bool { return strings.EqualFold(c.heading, name) })
	has := func(r *row, value string, exactly bool) bool {
		matches := func(text string) bool { return text == value || !exactly && strings.HasPrefix(text, value) }
		return column >= 0 && matches(r.cells[column].lower) || slices.ContainsFunc(r.more[name], matches)
	}
	exact := make([]bool, len(values))
	for i, value := range values {
		exact[i] = slices.ContainsFunc(t.all, func(r *row) bool { return has(r, value, true) })
	}
	return func(r *row) bool {
		for i, value := range values {
			if has(r, value, exact[i]) {
				return true
			}
		}
		return false
	}
}
