package spec

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// layout indents lines and aligns their = signs, as HCL's formatter would. That one reads the text anew to do so,
// which takes longer than reading the cloud.
type layout struct {
	text  bytes.Buffer
	depth int
	// names and values are the attributes that stand in a row, and wait for the longest name to be known.
	names, values []string
}

// assign writes an attribute that takes one line.
func (l *layout) assign(name, value string) {
	l.names = append(l.names, name)
	l.values = append(l.values, value)
}

// open writes the first line of a block or a map, up to its brace.
func (l *layout) open(words ...string) {
	l.line(strings.Join(words, " "), " {")
	l.depth++
}

func (l *layout) close() {
	l.writeAttributes()
	l.depth--
	l.line("}")
}

func (l *layout) line(parts ...string) {
	l.writeAttributes()
	l.writeIndented(parts...)
}

func (l *layout) writeAttributes() {
	width := 0
	for _, name := range l.names {
		width = max(width, utf8.RuneCountInString(name))
	}
	for i, name := range l.names {
		l.writeIndented(name, strings.Repeat(" ", width-utf8.RuneCountInString(name)), " = ", l.values[i])
	}
	l.names = l.names[:0]
	l.values = l.values[:0]
}

func (l *layout) writeIndented(parts ...string) {
	l.text.WriteString(strings.Repeat(" ", 2*l.depth))
	for _, part := range parts {
		l.text.WriteString(part)
	}
	l.text.WriteByte('\n')
}
