package spec

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

var (
	formulaStart = regexp.MustCompile(`^'*[-=+@]`)
	plainCell    = regexp.MustCompile(`^[\w.: #|-]*$`)
)

// csvCell quotes more than the format needs, because a spreadsheet may split at semicolons too.
func csvCell(text string) string {
	if formulaStart.MatchString(text) {
		text = "'" + text
	}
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
				if row[headings[0]], row[heading] = setting.Object.Name, setting.Value.Reveal(); !slices.Contains(headings, heading) {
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
