package secret

import (
	"regexp"
	"strings"
)

// findAssigned gives the values that a script, a settings file or an address assigns to secret names,
// as in DB_PASS=x, password: x and "token": "x".
func (k Keys) findAssigned(text string) (spans []Span) {
	for at := 0; at < len(text); at++ {
		if text[at] != '=' && text[at] != ':' {
			continue
		}
		place := nameBefore(text, at)
		name := text[place.Start:place.End]
		if name == "" || !k.Has(name) || k.Describes(name) {
			continue
		}
		span := valueAfter(text, place, at)
		value := text[span.Start:span.End]
		if value != "" && !isSwitch(value) && !isReference(value) && k.Holds(name, value) {
			spans = append(spans, span)
		}
		at = max(at, span.End-1)
	}
	return spans
}

// nameBefore gives the place of the name that stands before a separator, without its quotes.
func nameBefore(text string, separator int) Span {
	end := len(strings.TrimRight(text[:separator], " \t\"'\\"))
	start := end
	for isNameByteAt(text, start-1) {
		start--
	}
	return Span{start, end}
}

// valueAfter gives an empty span if no value follows the separator. Where the end is in doubt, it takes too much.
func valueAfter(text string, name Span, separator int) Span {
	after := separator + 1
	if sign := text[separator:]; strings.HasPrefix(sign, "=>") || strings.HasPrefix(sign, ":=") {
		after++
	}
	start := len(text) - len(strings.TrimLeft(text[after:], " \t"))
	none := Span{start, start}
	if start == len(text) {
		return none
	}
	hasBlank := start > after
	isColon := text[after-1] == ':'
	isQuotedName := text[name.End] == '"' || text[name.End] == '\\'
	switch first := text[start]; {
	case first == '"' || first == '\'':
		return quoted(text, start)
	case strings.HasPrefix(text[start:], `\"`):
		return until(text, start+len(`\"`), `"`).without(text, `\`)
	case isColon && (first == '\n' || first == '\r'):
		return lineBelow(text, start)
	case first == '=', first == '{', first == '[':
		// A comparison, or a list of further settings.
		return none
	case isColon && isQuotedName:
		return until(text, start, ",}\n")
	case isColon && !hasBlank:
		// As in NOPASSWD:ALL.
		return none
	case isColon && (first == '|' || first == '>'):
		return indentedBlock(text, start)
	case hasBlank:
		return until(text, start, "\n").without(text, " \t\r")
	case name.Start > 0 && text[name.Start-1] == ';':
		// In a connection string, a value can have blanks.
		return word(text, start, "\"\r\n").without(text, "';")
	}
	return word(text, start, " \t\r\n").without(text, `"';`)
}

// until gives the text from start up to the first of those bytes.
func until(text string, start int, ends string) Span {
	if length := strings.IndexAny(text[start:], ends); length >= 0 {
		return Span{start, start + length}
	}
	return Span{start, len(text)}
}

// without gives the span without those bytes at its end.
func (s Span) without(text, trailing string) Span {
	return Span{s.Start, s.Start + len(strings.TrimRight(text[s.Start:s.End], trailing))}
}

// nextPair is where a value ends in a connection string or a query.
var nextPair = regexp.MustCompile(`^[;&][A-Za-z_]+=`)

// word gives the text from start up to the first of those bytes, or up to the next pair.
func word(text string, start int, ends string) Span {
	end := start
	for end < len(text) && strings.IndexByte(ends, text[end]) < 0 {
		if (text[end] == ';' || text[end] == '&') && nextPair.MatchString(text[end:]) {
			break
		}
		end++
	}
	return Span{start, end}
}

// quoted gives what stands between the quote at that place and the one that closes it. Without one, the line ends it.
func quoted(text string, open int) Span {
	for end := open + 1; end < len(text); end++ {
		isDoubled := end > open+1 && end+1 < len(text) && text[end] == text[open] && text[end+1] == text[open]
		switch {
		case text[end] == '\\', isDoubled:
			end++
		case text[end] == text[open]:
			return Span{open + 1, end}
		}
	}
	return until(text, open+1, "\n")
}

// lineBelow gives a YAML value that stands alone on the next line. A list or a further key is none.
func lineBelow(text string, lineEnd int) Span {
	below := strings.TrimLeft(text[lineEnd:], "\r\n")
	start := len(text) - len(strings.TrimLeft(below, " \t"))
	span := until(text, start, "\n").without(text, " \t\r")
	line := text[span.Start:span.End]
	isIndented := start > len(text)-len(below)
	if !isIndented || strings.HasPrefix(line, "- ") || strings.Contains(line+" ", ": ") {
		return Span{lineEnd, lineEnd}
	}
	return span
}

// indentedBlock gives the lines of a YAML block, whose | or > stands at that place.
func indentedBlock(text string, sign int) Span {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	first, block, _ := strings.Cut(text[sign:], "\n")
	if len(strings.TrimSpace(first)) > len("|-2") {
		return Span{sign, sign + len(first)}
	}
	keyIndent := indentOf(text[strings.LastIndexByte(text[:sign], '\n')+1:])
	at := len(text) - len(block)
	span := Span{at + indentOf(block), at + indentOf(block)}
	for line := range strings.Lines(block) {
		content := strings.TrimRight(line, " \t\r\n")
		if content != "" && indentOf(line) <= keyIndent {
			break
		}
		if content != "" {
			span.End = at + len(content)
		}
		at += len(line)
	}
	return span
}
