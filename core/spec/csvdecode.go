package spec

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
)

// decodeCSV gives a table as a list of objects, by the names in its first row. It takes a table as spreadsheets save
// it: with any of their delimiters, with blanks around cells, and with rows and columns that are empty.
func decodeCSV(text string, _ bool) (cty.Value, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	reader := openCSV(text, delimiterOf(text))
	reader.LazyQuotes = false
	var names []string
	var rows []cty.Value
	for {
		r, err := next(reader)
		wrong, isWrong := errors.AsType[*csv.ParseError](err)
		switch {
		case isWrong:
			return cty.NilVal, kind.SpecErrorf(
				"in line %d of the table, a quote is not closed, or stands within a cell.",
				wrong.StartLine).Fix("Remove it, or put the whole cell in quotes and double the one within.")
		case errors.Is(err, io.EOF) && names == nil:
			return cty.NilVal, kind.SpecErrorf("the table is empty.").Fix("Its first row names the columns.")
		case errors.Is(err, io.EOF) && rows == nil:
			return cty.EmptyTupleVal, nil
		case errors.Is(err, io.EOF):
			return cty.ListVal(rows), nil
		case err != nil:
			return cty.NilVal, err
		case strings.Join(r.cells, "") == "", names == nil && strings.HasPrefix(r.cells[0], "sep="):
		case names != nil && repeatsHeader(names, r.cells):
		case names == nil:
			names = r.cells
			named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
			if len(core.Distinct(named)) < len(named) {
				return cty.NilVal, kind.SpecErrorf("two columns of the table have the same name.").Fix("Rename one.")
			}
		default:
			row, fault := rowOf(names, r)
			if fault != nil {
				return cty.NilVal, fault
			}
			rows = append(rows, row)
		}
	}
}

// delimiterOf gives the one that makes the most cells of the first row that has several.
func delimiterOf(text string) rune {
	most := 0
	best := ','
	for _, comma := range delimiters {
		if first, _ := next(openCSV(text, comma)); len(first.cells) > most {
			most = len(first.cells)
			best = comma
		}
	}
	return best
}

// rowOf takes the cells that a row lacks at its end for empty.
func rowOf(names []string, r record) (cty.Value, *kind.SpecError) {
	cells := map[string]cty.Value{}
	for _, name := range names {
		cells[name] = cty.StringVal("")
	}
	delete(cells, "")
	for i, cell := range r.cells {
		switch {
		case i < len(names) && names[i] != "":
			cells[names[i]] = cty.StringVal(cell)
		case cell != "":
			return cty.NilVal, kind.SpecErrorf("in line %d of the table, cell %d is in no column that has a name.",
				r.line,
				i+1).
				Fix("If a cell has a comma in it, put it in quotes. A title above the names of the columns must go.")
		}
	}
	return cty.ObjectVal(cells), nil
}

// repeatsHeader reports whether a row names the columns again, as happens where two tables have been joined.
func repeatsHeader(names, cells []string) bool {
	joined := func(texts []string) string { return strings.Trim(strings.Join(texts, "\n"), "\n\ufeff") }
	return strings.EqualFold(joined(names), joined(cells))
}
