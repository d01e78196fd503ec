package browse

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
)

// Relation leads from an object to the rows of another list that have to do with it, as from a host to its VMs.
type Relation struct {
	View *View
	// Filter selects those rows.
	Filter string
}

// RelationsOf gives one for each term, of any list, that is about the object's kind.
func RelationsOf(object core.Ref) (relations []Relation) {
	value := object.Name
	if object.Kind.NamesRepeat() {
		value = "#" + object.ID.String()
	}
	for _, view := range Views {
		if term := view.termsAbout[object.Kind]; term != "" {
			relations = append(relations, Relation{view, Exactly(term, value)})
		}
	}
	return relations
}

// Exactly gives the word of a filter that holds for just that value of a term.
func Exactly(term, value string) string { return term + `:"` + value + `"` }

// Among gives the related rows, out of all rows of the relation's view.
func (r Relation) Among(all []*Row) []*Row {
	rows, _ := r.View.Filter(all, r.Filter) // which is well-formed
	return rows
}

// termsAbout gives, for other kinds, the term that names one of their objects.
func termsAbout(def *kind.Def) map[core.Kind]string {
	terms := map[core.Kind]string{}
	for of := range def.List.Uses {
		terms[of] = string(of)
	}
	for _, column := range def.List.Columns {
		if scalar, _ := def.Scalar(column.Field); scalar.Refers != "" {
			terms[scalar.Refers] = strings.ToLower(column.Heading)
		}
	}
	return terms
}
