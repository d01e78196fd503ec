package browse

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
)

// dimension is what an amount measures.
type dimension uint8

const (
	plainNumber dimension = iota
	sizeInMB
	ageInSeconds
	percent
)

// amount is a number, a size, an age or a share.
type amount struct {
	value     float64
	dimension dimension
}

var (
	// amountForm also matches the start of a longer text, as the "3" of "3/8".
	amountForm     = regexp.MustCompile(`^(-?\d+(?:\.\d+)?) ?([a-z%]*)`)
	comparisonForm = regexp.MustCompile(`^([<>]=?|=)?(.*)$`)

	units = map[string]amount{
		"": {1, plainNumber}, "%": {1, percent},
		"kb": {1.0 / 1024, sizeInMB}, "mb": {1, sizeInMB}, "gb": {1 << 10, sizeInMB}, "tb": {1 << 20, sizeInMB},
		"g": {1 << 10, sizeInMB}, "t": {1 << 20, sizeInMB},
		"s": {1, ageInSeconds}, "min": {60, ageInSeconds}, "h": {3600, ageInSeconds},
		"d": {24 * 3600, ageInSeconds}, "w": {7 * 24 * 3600, ageInSeconds},
	}
)

// amountsIn gives what a text in lower case can mean. An m stands for both MB and minutes.
func amountsIn(text string) (amounts []amount) {
	match := amountForm.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	names := []string{strings.Replace(match[2], "ib", "b", 1)}
	if match[2] == "m" {
		names = []string{"mb", "min"}
	}
	for _, name := range names {
		if unit, isKnown := units[name]; isKnown {
			amounts = append(amounts, amount{core.ParseNumber(match[1]) * unit.value, unit.dimension})
		}
	}
	return amounts
}

// amountsOf gives those that a row has for a term. column is -1 if the term is no column.
func amountsOf(r *Row, term string, column int) (amounts []amount) {
	if column < 0 {
		for _, value := range r.appendValues(nil, term) {
			amounts = append(amounts, amountsIn(value)...)
		}
		return amounts
	}
	cell := r.Cells[column]
	switch {
	case !cell.Time.IsZero():
		return []amount{{time.Since(cell.Time).Seconds(), ageInSeconds}}
	case cell.HasBar:
		return append(amountsIn(cell.lower), amount{100 * cell.Rank, percent})
	case amountForm.FindString(cell.lower) == cell.lower, strings.Contains(cell.lower, "/"):
		return amountsIn(cell.lower)
	}
	return nil
}

// comparison is a value of a term such as >64mb. Without an operator, it asks for an equal amount.
type comparison struct {
	operator string
	// with is nil unless all of the operand is an amount.
	with []amount
}

func comparisonOf(value string) comparison {
	match := comparisonForm.FindStringSubmatch(value)
	if match == nil {
		return comparison{}
	}
	if amountForm.FindString(match[2]) != match[2] {
		return comparison{operator: match[1]}
	}
	return comparison{match[1], amountsIn(match[2])}
}

// test is not comparable if the amounts measure something else. A plain number counts MB beside a size.
func (c comparison) test(amounts []amount) (holds, isComparable bool) {
	for _, has := range amounts {
		for _, wanted := range c.with {
			if has.dimension != wanted.dimension && (has.dimension != sizeInMB || wanted.dimension != plainNumber) {
				continue
			}
			switch cmp.Compare(has.value, wanted.value) {
			case -1:
				return strings.HasPrefix(c.operator, "<"), true
			case 1:
				return strings.HasPrefix(c.operator, ">"), true
			}
			return c.operator != "<" && c.operator != ">", true
		}
	}
	return false, false
}

// termTest gives the test of a term with any of its values, or says why one of those cannot match anything.
func (v *View) termTest(all []*Row, name, values string, isWhole bool) (holds func(*Row) bool, problem string) {
	if decimalComma.MatchString(values) {
		return nil, fmt.Sprintf("%s has a comma in a number. Write a fraction with a point, as in 0.5.", name)
	}
	column := v.ColumnUnder(name)
	var comparisons []comparison
	var texts []string
	for _, typed := range splitOutsideQuotes(values, func(r rune) bool { return r == ',' }) {
		c := comparisonOf(typed)
		isComparable := func(r *Row) bool {
			_, isComparable := c.test(amountsOf(r, name, column))
			return isComparable
		}
		// The server may have a value that no spec can give.
		showsIt := func(r *Row) bool { return strings.EqualFold(r.Cells[column].Text, unquoted(typed)) }
		switch {
		case c.operator != "" && typed == c.operator && !isWhole:
			// It is still being typed.
			texts = append(texts, "*")
		case c.operator != "" && (c.with == nil || len(all) > 0 && !slices.ContainsFunc(all, isComparable)):
			return nil, fmt.Sprintf("%s cannot be compared with %q. A comparison takes a number, a size such as 4GB, "+
				"an age such as 7d or a share such as 80%%, whichever the column has.", name, typed[len(c.operator):])
		case c.operator != "":
			comparisons = append(comparisons, c)
		case isWhole && !v.canHold(column, unquoted(typed)) && !slices.ContainsFunc(all, showsIt):
			return nil, fmt.Sprintf("%s is never %q.", name, unquoted(typed))
		case v.isNumeric(column) && c.with != nil:
			comparisons = append(comparisons, c)
			texts = append(texts, typed)
		default:
			texts = append(texts, typed)
		}
	}
	matches := v.test(v.termOf(all, name, strings.Join(texts, ","), isWhole))
	return func(r *Row) bool {
		return matches(r) || slices.ContainsFunc(comparisons, func(c comparison) bool {
			holds, _ := c.test(amountsOf(r, name, column))
			return holds
		})
	}, ""
}

// decimalComma matches a comparison such as <0,5. It would be read as "below 0, or 5".
var decimalComma = regexp.MustCompile(`[<>]=?\d+,\d`)

// scalarOf gives the type of the values in a column, as far as that is known.
func (v *View) scalarOf(column int) (scalar kind.Scalar) {
	if column >= 0 && len(v.Kinds) > 0 {
		scalar, _ = v.Kinds[0].Scalar(v.Columns[column].Field)
	}
	return scalar
}

func (v *View) isNumeric(column int) bool {
	form := v.scalarOf(column).Stored
	isID := column >= 0 && v.Columns[column].Heading == kind.IDColumn(0).Heading
	return isID || form != nil && form.MatchString("1") && !form.MatchString("word") &&
		v.scalarOf(column).Choices == nil
}

// canHold is false for a text that no object can have in a column.
func (v *View) canHold(column int, text string) bool {
	switch choices := v.scalarOf(column).Choices; {
	case column < 0, isPattern(text):
		return true
	case v.Columns[column].Words != nil:
		return v.Columns[column].Words.MatchString(text)
	case v.Columns[column].Cell == nil && choices != nil:
		return slices.Contains(kind.Strings(choices), text)
	case v.isNumeric(column):
		_, fault := v.scalarOrID(column).Parse(kind.Literal{Text: text})
		return fault == nil || comparisonOf(text).with != nil
	}
	return true
}

func (v *View) scalarOrID(column int) kind.Scalar {
	if scalar := v.scalarOf(column); scalar.Parse != nil {
		return scalar
	}
	return kind.ObjectID
}
