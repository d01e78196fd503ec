package spec

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

var (
	// notText matches the names that a spreadsheet would take for a formula, a number, a date or a truth value.
	notText   = regexp.MustCompile(`(?i)^(\PL|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL{0,6}[-. ]?\d)`)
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

// CSV gives the draft's quotas of one kind as a table that Load reads, and in which a spreadsheet finds no formula.
func (d *Draft) CSV(kind core.Kind) []byte {
	headings := []string{strings.TrimSuffix(string(kind), "_quotas")}
	for _, key := range core.StockLimits[core.FamilyVM] {
		headings = append(headings, string(key))
	}
	var rows []map[string]string
	for _, key := range d.order {
		row := map[string]string{}
		for _, setting := range d.settings[key] {
			if setting.Object.Kind == kind {
				heading := headingOf(setting.Field)
				row[headings[0]] = nameCell(setting.Object.Name)
				row[heading] = setting.Value.Reveal()
				if !slices.Contains(headings, heading) {
					headings = append(headings, heading)
				}
			}
		}
		if len(row) > 0 {
			rows = append(rows, row)
		}
	}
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
