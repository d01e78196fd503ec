package spec

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/quota"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// sheet reads a table of quotas: one owner a row, one limit a column.
type sheet struct {
	*decoder
	columns []column
}

type record struct {
	line  int
	cells []string
}

func (s *sheet) row(line int) core.Origin { return core.Origin{Source: s.name, Line: line} }

func (d *decoder) csv(text string) {
	s := &sheet{decoder: d}
	if valid := strings.ToValidUTF8(text, "\x00"); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		before, _, _ := strings.Cut(valid, "\x00")
		line := 1 + strings.Count(before, "\n")
		s.invalid(s.row(line), kind.SpecErrorf("the file is not UTF-8 text.").Fix("Save it as CSV UTF-8."))
		return
	}
	above, header, reader := findHeader(text)
	if reader == nil {
		s.invalid(s.row(0), kind.SpecErrorf("no row names the columns.").
			Fix("A table that no spec reads is one of quotas, and begins with a row such as: user,vms,cpu,memory"))
		return
	}
	s.readHeader(header)
	if len(s.findings) > 0 && !slices.ContainsFunc(s.columns, func(c column) bool { return c.key != "" }) {
		return
	}
	for _, title := range above {
		if s.looksLikeData(title) {
			s.invalid(s.row(title.line),
				kind.SpecErrorf("this row has limits, and stands above the names of the columns.").
					Fix("Move it below them."))
		}
	}
	for len(s.findings) < maxFindings {
		r, err := next(reader)
		if wrong, isSyntax := errors.AsType[*csv.ParseError](err); isSyntax {
			s.invalid(s.row(wrong.StartLine), kind.SpecErrorf("a quote is not closed, or stands within a cell.").
				Fix("Remove it, or put the whole cell in quotes and double the one within."))
		}
		if err != nil {
			return
		}
		if !repeatsHeader(header.cells, r.cells) {
			s.readRow(r, reader.Comma)
		}
	}
}

func next(reader *csv.Reader) (record, error) {
	cells, err := reader.Read()
	if err != nil {
		return record{}, err
	}
	for i, cell := range cells {
		cells[i] = value.Composed(strings.TrimSpace(cell))
	}
	line, _ := reader.FieldPos(0)
	return record{line, cells}, nil
}

// delimiters are those that spreadsheets put between cells.
const delimiters = ",;\t"

func openCSV(text string, comma rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = comma
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = comma != '\t'
	return reader
}

// findHeader tries each delimiter on the first rows. The header is the row with an owner's column that names the most
// limits.
func findHeader(text string) (above []record, header record, rest *csv.Reader) {
	const mostTitleRows = 30

	best := -1
	bestComma := ','
	bestRow := 0
	for _, comma := range delimiters {
		reader := openCSV(text, comma)
		for n := range mostTitleRows {
			r, err := next(reader)
			if errors.Is(err, io.EOF) {
				break
			}
			if limits := headerScore(r.cells); limits > best {
				best = limits
				bestComma = comma
				bestRow = n
			}
		}
	}
	if best < 0 {
		return nil, header, nil
	}
	rest = openCSV(text, bestComma)
	for range bestRow + 1 {
		header, _ = next(rest) // which has been read before
		above = append(above, header)
	}
	rest.LazyQuotes = false
	return above[:bestRow], header, rest
}

func (s *sheet) looksLikeData(r record) bool {
	var hasOwner, hasLimit bool
	for i, cell := range r.cells[:min(len(r.cells), len(s.columns))] {
		if c := s.columns[i]; c.owner != "" {
			hasOwner = hasOwner || cell != "" && !strings.ContainsAny(cell, " :")
		} else if _, f := c.limit(cell); c.key != "" && f == nil {
			hasLimit = true
		}
	}
	return hasOwner && hasLimit
}

// nameIn gives the name that a cell holds. An apostrophe before it, or ="..." around it, keeps a spreadsheet from
// taking it for a number or a formula. No name can hold either.
func nameIn(cell string) string {
	if inner, isFormula := strings.CutPrefix(cell, `="`); isFormula {
		return strings.TrimSuffix(inner, `"`)
	}
	return strings.TrimPrefix(cell, "'")
}

func (s *sheet) readRow(r record, comma rune) {
	origin := s.row(r.line)
	if s.saysNothing(r) {
		return
	}
	// With commas between the cells, even an empty one too many can come from a decimal comma.
	extra := r.cells[min(len(s.columns), len(r.cells)):]
	if strings.Join(extra, "") != "" || len(extra) > 0 && comma == ',' && hasSplitNumber(r.cells) {
		s.invalid(origin, kind.SpecErrorf("the row has %d cells, and there are %d columns.", len(r.cells),
			len(s.columns)).
			Fix("If a number has a comma in it, put it in quotes or write it with a point."))
		return
	}
	block := plan.Block{Origin: origin}
	for i, cell := range r.cells[:min(len(r.cells), len(s.columns))] {
		switch c := s.columns[i]; {
		case cell == "", c.wrong, c.ignored, c.isDownload:
		case c.owner != "" && block.Name != "":
			s.invalid(origin, kind.SpecErrorf("the row names both a user and a group, so it is unclear whose limits "+
				"these are.").Fix("Fill in one of the two."))
			return
		case c.owner != "":
			block.Kind = c.owner
			block.Name = nameIn(cell)
		case c.key == "":
			s.invalid(origin, kind.SpecErrorf("cell %d holds %.60q, and its column has no name.", i+1, cell).
				Fix("Name the column, or empty it."))
		default:
			s.readLimit(&block, c, cell, s.downloadedIn(r, c))
		}
	}
	if block.Name == "" {
		s.invalid(origin, kind.SpecErrorf("the row names no user or group.").Fix("Fill that in, or remove the row."))
		return
	}
	s.request.Blocks = append(s.request.Blocks, block)
}

// saysNothing is true of an empty row, and of one that has only the remark of a download.
func (s *sheet) saysNothing(r record) bool {
	for i, cell := range r.cells {
		if cell != "" && (i >= len(s.columns) || !strings.EqualFold(s.columns[i].heading, remarksHeading)) {
			return false
		}
	}
	return true
}

// downloadedIn gives the text that a row had in a column when it was downloaded, or "" if it does not say.
func (s *sheet) downloadedIn(r record, of column) string {
	at := slices.IndexFunc(s.columns, func(c column) bool { return c.isDownload })
	if at < 0 || at >= len(r.cells) {
		return ""
	}
	for pair := range strings.SplitSeq(r.cells[at], downloadJoint) {
		// A row that has been copied for another owner is new as a whole.
		heading, name, _ := strings.Cut(pair, "=")
		isThatHeading := func(cell string) bool { return nameIn(cell) == name }
		if ownerHeadings[heading] != "" && !slices.ContainsFunc(r.cells, isThatHeading) {
			return ""
		}
		at := strings.LastIndex(pair, "=")
		if then, ok := columnOf(pair[:max(at, 0)]); ok && then.isSameAs(of) {
			return pair[at+1:]
		}
	}
	return ""
}

var digitsOnly = regexp.MustCompile(`^\d+$`)

func hasSplitNumber(cells []string) bool {
	for i := 1; i < len(cells); i++ {
		if digitsOnly.MatchString(cells[i-1]) && cells[i] != "" && digitsOnly.MatchString(cells[i][:1]) {
			return true
		}
	}
	return false
}

func (s *sheet) readLimit(block *plan.Block, c column, cell, downloaded string) {
	limit, f := c.limit(cell)
	if f != nil {
		s.invalid(block.Origin, kind.SpecErrorf("%s %s.", c.heading, f.Cause).
			Fix("%s To keep the limit, leave the cell empty.", f.Remedy))
		return
	}
	field := core.Field{Section: c.family, Key: c.key}
	for _, named := range c.of {
		field.Of = append(field.Of, named.Ref(model.LimitedBy[c.family]))
	}
	was, _ := c.limit(downloaded) // a cell that was empty has no limit to compare
	block.Settings = append(block.Settings, plan.Setting{
		Field:      field,
		Value:      limit,
		Line:       block.Origin.Line,
		AnyCase:    true,
		IsUnedited: downloaded != "" && was == limit,
	})
}

var (
	amountForm = regexp.MustCompile(`^(\d[\d.,'’ \x{a0}\x{202f}]*?)[ \x{a0}\x{202f}]*([A-Za-z]*)$`)
	// With one separator before three digits, it is a thousand in one country and one in the next.
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// The separators between thousands that are so beyond doubt, each with the decimal one that goes with it.
	grouped = []*regexp.Regexp{
		regexp.MustCompile(`^(\d{1,3}(?:,\d{3})+)(?:\.(\d+))?$`),
		regexp.MustCompile(`^(\d{1,3}(?:\.\d{3})+)(?:,(\d+))?$`),
		regexp.MustCompile(`^(\d{1,3}(?:['’ \x{a0}\x{202f}]\d{3})+)(?:[.,](\d+))?$`),
	}
	notDigit = regexp.MustCompile(`\D`)
	// Spreadsheets write a number so if its cell is formatted as scientific.
	scientific = regexp.MustCompile(`^\d(?:[.,]\d+)?[Ee][+-]?\d{1,2}$`)
)

// limit reads a cell, with its number written as in any country.
func (c column) limit(cell string) (value.Value, *kind.SpecError) {
	parse := quota.Limit(c.key).Parse
	if scientific.MatchString(cell) {
		// It is parsed here, so 1.024 cannot be taken for a thousand and twenty-four.
		number := core.ParseNumber(strings.Replace(cell, ",", ".", 1))
		if c.unit == "" {
			return parse(kind.Literal{Text: value.Number(number), Form: kind.FormNumber})
		}
		return parse(kind.Literal{Text: value.Number(number) + c.unit})
	}
	if match := amountForm.FindStringSubmatch(cell); match != nil {
		number := strings.Replace(match[1], ",", ".", 1)
		if eitherWay.MatchString(match[1]) {
			return value.Value{}, kind.SpecErrorf("is %q, which can mean %s or %s", cell,
				notDigit.ReplaceAllString(number, ""), strings.TrimRight(strings.TrimRight(number, "0"), ".")).
				Fix("Write it without a separator between thousands, and with fewer than three decimals.")
		}
		for _, form := range grouped {
			if parts := form.FindStringSubmatch(match[1]); parts != nil && match[1][0] != '0' {
				number = strings.TrimSuffix(notDigit.ReplaceAllString(parts[1], "")+"."+parts[2], ".")
			}
		}
		cell = number + cmp.Or(match[2], c.unit)
	}
	return parse(kind.Literal{Text: cell})
}
