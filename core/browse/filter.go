package browse

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"oneplan/core"
)

// FilterTerms lists what may stand before a colon in a filter.
func (v *View) FilterTerms() []string { return v.terms }

// Filter gives, in a new slice, the rows for which every word holds, or says which word is wrong.
// A word is a term as in a selector, a pattern for the name, or a text that stands in some cell.
func (v *View) Filter(all []*Row, filter string) (rows []*Row, problem string) {
	return v.filter(all, filter, false)
}

// filter passes over a word that is still being typed, unless the filter isWhole.
func (v *View) filter(all []*Row, filter string, isWhole bool) (rows []*Row, problem string) {
	rows = slices.Clone(all)
	for _, word := range splitOutsideQuotes(folded(filter), unicode.IsSpace) {
		word, negated := strings.CutPrefix(word, "!")
		name, values, hasColon := strings.Cut(word, ":")
		// A comparison needs no colon, as in memory>4gb.
		if at := strings.IndexAny(name, "<>"); at > 0 && slices.Contains(v.terms, name[:at]) {
			name, values, hasColon = word[:at], word[at:], true
		}
		text := unquoted(word)
		holds := func(r *Row) bool { return strings.Contains(r.haystack, text) }
		switch isTerm := hasColon && slices.Contains(v.terms, name); {
		case isWhole && (text == "" || isTerm && unquoted(values) == ""):
			return nil, fmt.Sprintf("The filter has %q, without a value.", word)
		case text == "", isTerm && unquoted(values) == "":
			continue
		case isTerm:
			if holds, problem = v.termTest(all, name, values, isWhole); problem != "" {
				return nil, problem
			}
		case isPattern(text):
			holds = v.test(core.Term{
				Property: core.Property{Name: core.PropertyName},
				Values:   []string{text},
				Patterns: true,
			})
		case hasColon && !slices.ContainsFunc(all, holds):
			return nil, fmt.Sprintf("There is no term %q. There are %s.", name, strings.Join(v.terms, ", "))
		}
		rows = slices.DeleteFunc(rows, func(r *Row) bool { return holds(r) == negated })
	}
	return rows, ""
}

// termOf takes a value as it is if it stands in quotes, or if some row has it, so that owner:ann leaves anna out.
// Otherwise the value is still being typed, and is taken as a start.
func (v *View) termOf(all []*Row, name, values string, isWhole bool) core.Term {
	term := core.Term{Property: core.Property{Name: name}}
	for _, typed := range splitOutsideQuotes(values, func(r rune) bool { return r == ',' }) {
		value := unquoted(typed)
		exactly := core.Term{Property: term.Property, Values: []string{value}}
		isQuoted := len(typed) > 1 && strings.HasPrefix(typed, `"`) && strings.HasSuffix(typed, `"`)
		if !isWhole && !isQuoted && !isPattern(value) && !slices.ContainsFunc(all, v.test(exactly)) {
			value += "*"
		}
		term.Values = append(term.Values, value)
		term.Patterns = term.Patterns || isPattern(value)
	}
	return term
}

// test gives a term's test for rows. It is not safe for concurrent use.
func (v *View) test(term core.Term) func(*Row) bool {
	column := v.ColumnUnder(term.Name)
	var values []string
	properties := func(core.Property) []string { return values }
	return func(r *Row) bool {
		values = r.appendValues(values[:0], term.Name)
		if column >= 0 {
			values = append(values, r.Cells[column].lower)
		}
		return term.Holds(properties)
	}
}

func isPattern(text string) bool { return strings.ContainsAny(text, "*?") }

func unquoted(text string) string { return strings.ReplaceAll(text, `"`, "") }

// splitOutsideQuotes keeps the quotes. One that is still open reaches to the end.
func splitOutsideQuotes(text string, isSeparator func(rune) bool) (parts []string) {
	start := 0
	isQuoted := false
	for i, r := range text {
		isQuoted = isQuoted != (r == '"')
		if !isQuoted && isSeparator(r) {
			parts = append(parts, text[start:i])
			start = i + utf8.RuneLen(r)
		}
	}
	return slices.DeleteFunc(append(parts, text[start:]), func(part string) bool { return part == "" })
}

// ByFacet sorts the rows, in their order, under each value that they have for a facet.
func (v *View) ByFacet(rows []*Row, facet string) map[string][]*Row {
	column := v.ColumnUnder(facet)
	groups := map[string][]*Row{}
	var values []string
	for _, r := range rows {
		values = r.appendValues(values[:0], facet)
		// A cell that sums up several values, as "running, locked" does, is none itself.
		if column >= 0 && !slices.Contains(values, r.Cells[column].lower) {
			if first, _, _ := strings.Cut(r.Cells[column].Text, ", "); first != "" && !slices.Contains(values, first) {
				values = append(values, first)
			}
		}
		for _, value := range values {
			groups[value] = append(groups[value], r)
		}
	}
	return groups
}
