package spec

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/plan"
)

var (
	// notText matches the names that a spreadsheet would take for a formula, a number, a date or a truth value.
	notText = regexp.MustCompile(
		`(?i)^(\PL|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL{0,6}[-. ]?\d)`)
	plainCell = regexp.MustCompile(`^[\w.: #|-]*$`)
)

// nameCell is the reverse of nameIn. With the apostrophe, 00123 comes back from a spreadsheet as it went in.
func nameCell(name string) string {
	if notText.MatchString(name) {
		return "'" + name
	}
	return name
}

// csvCell quotes more than the format needs, because a spreadsheet may split at semicolons too.
func csvCell(text string) string {

	if plainCell.MatchString(text) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

var formulaStart = regexp.MustCompile(`^\s*[-=+@]`)

// Table gives texts as CSV in which a spreadsheet finds no formula.
func Table(lines [][]string) []byte {
	var table bytes.Buffer
	for _, texts := range lines {
		cells := make([]string, len(texts))
		for i, text := range texts {
			if formulaStart.MatchString(text) {
				text = "'" + text
			}
			cells[i] = csvCell(text)
		}
		table.WriteString(strings.Join(cells, ",") + "\n")
	}
	return table.Bytes()
}

// HasTable reports whether the objects of a kind can be written as CSV.
func HasTable(of core.Kind) bool {
	return slices.Contains(slices.Collect(maps.Values(ownerHeadings)), of)
}

// CSV gives a request's quotas of one kind as a table that Load reads, and in which a spreadsheet finds no formula.
func CSV(request plan.Request, of core.Kind) []byte { return quotaTable(quotaRows(request, of)) }

// CSVToEdit is CSV for a file that is edited and given back later. A further column repeats each row, so that a plan
// can tell the cells that were edited from the limits that others have changed meanwhile. Another has the omissions.
func CSVToEdit(request plan.Request, of core.Kind, omissions []string) []byte {
	headings, rows := quotaRows(request, of)
	for _, row := range rows {
		pairs := []string{headings[0] + "=" + nameIn(row[headings[0]])}
		for _, heading := range headings[1:] {
			if row[heading] != "" {
				pairs = append(pairs, heading+"="+row[heading])
			}
		}
		row[downloadHeading] = strings.Join(pairs, downloadJoint)
	}
	headings = append(headings, downloadHeading)
	if len(omissions) > 0 {
		headings = append(headings, remarksHeading)
	}
	for _, omission := range omissions {
		rows = append(rows, map[string]string{remarksHeading: omission})
	}
	return quotaTable(headings, rows)
}

// quotaRows gives each row's cells by their headings.
func quotaRows(request plan.Request, of core.Kind) (headings []string, rows []map[string]string) {
	headings = []string{of.Noun()}
	for _, key := range model.StockLimits[model.FamilyVM] {
		headings = append(headings, string(key))
	}

	for _, block := range request.Blocks {
		if block.Kind != of || len(block.Settings) == 0 {
			continue
		}
		row := map[string]string{headings[0]: nameCell(block.Name)}
		for _, setting := range block.Settings {
			heading := headingOf(setting.Field)
			row[heading] = kinds.Of(of).Typed(setting.Field, setting.Value).Reveal()
			if !slices.Contains(headings, heading) {
				headings = append(headings, heading)
			}
		}
		rows = append(rows, row)
	}
	return headings, rows
}

func quotaTable(headings []string, rows []map[string]string) []byte {
	// Without the mark, Excel does not take the file as UTF-8.
	text := []byte("\ufeff")
	line := func(of func(heading string) string) {
		cells := make([]string, len(headings))
		for i, heading := range headings {
			cells[i] = csvCell(of(heading))
		}
		text = append(text, strings.Join(cells, ",")+"\r\n"...)
	}
	line(func(heading string) string { return heading })
	for _, row := range rows {
		line(func(heading string) string { return row[heading] })
	}
	return text
}
