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
		name := nameBefore(text, at)
		if name == "" || !k.Has(name) || k.Describes(name) {
			continue
		}
		span := valueAfter(text, at)
		value := text[span.Start:span.End]
		if value != "" && !isSwitch(value) && !isReference(value) && k.Holds(name, value) {
			spans = append(spans, span)
		}
		at = max(at, span.End-1)
	}
	return spans
}

func nameBefore(text string, separator int) string {
	end := len(strings.TrimRight(text[:separator], " \t\"'"))
	start := end
	for isNameByteAt(text, start-1) {
		start--
	}
	return text[start:end]
}

// nextPair is where a value ends in a connection string or a query.
var nextPair = regexp.MustCompile(`[;&][A-Za-z_]+=`)

// valueAfter gives an empty span if no value follows the separator. Where the end is in doubt, it takes too much.
func valueAfter(text string, separator int) Span {
	rest := text[separator+1:]
	start := len(text) - len(strings.TrimLeft(rest, " \t"))
	hasBlank := start > separator+1
	none := Span{start, start}
	if start == len(text) {
		return none
	}
	switch first := text[start]; {
	case first == '"' || first == '\'':
		return quoted(text, start)
	case text[separator] == ':' && !hasBlank, first == '=', first == '{', first == '[':
		// As in NOPASSWD:ALL, a comparison, or a list of further settings.
		return none
	case text[separator] == ':' && (first == '|' || first == '>'):
		return indentedBlock(text, start)
	case hasBlank:
		line, _, _ := strings.Cut(text[start:], "\n")
		return Span{start, start + len(strings.TrimRight(line, " \t\r"))}
	}
	word := text[start:]
	if blank := strings.IndexAny(word, " \t\r\n"); blank >= 0 {
		word = word[:blank]
	}
	if next := nextPair.FindStringIndex(word); next != nil {
		word = word[:next[0]]
	}
	return Span{start, start + len(strings.TrimRight(word, `"';`))}
}

// quoted gives what stands between the quote at that place and the one that closes it, or the end of the line.
func quoted(text string, open int) Span {
	end := open + 1
	for end < len(text) && text[end] != text[open] && text[end] != '\n' {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return Span{open + 1, min(end, len(text))}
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
