package spec

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
)

// maxFindings ends the reading of a file that is no spec at all.
const maxFindings = 1000

// bodies parses the file piece by piece. It ends at a syntax error, after which all else would be noise.
func (d *decoder) bodies(yield func(*hclsyntax.Body) bool) {
	if d.parsed != nil {
		slices.Values(d.parsed)(yield)
		return
	}
	if bytes.IndexByte(d.source, 0) >= 0 {
		d.invalid(core.Origin{Source: d.name},
			kind.SpecErrorf("the file holds NUL bytes, so it is not UTF-8 text.").Fix("Save it as UTF-8."))
		return
	}
	start := hcl.InitialPos
	for body, end := range d.tidyPieces {
		start = end
		if !yield(body) {
			return
		}
		if len(d.findings) >= maxFindings {
			break
		}
	}
	for start.Byte < len(d.source) {
		if len(d.findings) >= maxFindings {
			d.invalid(core.Origin{Source: d.name, Line: start.Line},
				kind.SpecErrorf("there are too many errors to read on.").Fix("Check that this file is a spec."))
			return
		}
		end, diagnostics, ok := d.nextPiece(start)
		d.reportSyntax(diagnostics)
		if !ok || diagnostics.HasErrors() {
			return
		}
		file, diagnostics := hclsyntax.ParseConfig(d.source[start.Byte:end.Byte], d.name, start)
		d.reportSyntax(diagnostics)
		derailed := slices.ContainsFunc(diagnostics, func(diagnostic *hcl.Diagnostic) bool {
			return diagnostic.Summary != redefined
		})
		start = end
		if derailed || !yield(file.Body.(*hclsyntax.Body)) {
			return
		}
	}
}

const redefined = "Attribute redefined"

var unquotedUnit = regexp.MustCompile(`^\s*\w+\s*=\s*(-?[\d.]+ ?(?:[KMGTkmgt]i?[Bb]?|[smh%]))\s*$`)

func (d *decoder) reportSyntax(diagnostics hcl.Diagnostics) {
	for _, diagnostic := range diagnostics[:min(len(diagnostics), maxFindings)] {
		place := *diagnostic.Subject
		f := kind.SpecErrorf("%s.", lowerFirst(diagnostic.Summary)).Fix("%s", oneLine(diagnostic.Detail))
		first, _ := utf8.DecodeRune(d.source[min(place.Start.Byte, len(d.source)):])
		amount := unquotedUnit.FindSubmatch(d.lineAt(place.Start.Byte))
		if amount != nil && diagnostic.Summary != redefined {
			f = kind.SpecErrorf("a value with a unit needs quotes.").Fix("Write %q.", amount[1])
		} else if diagnostic.Summary == "Invalid character" && first > unicode.MaxASCII &&
			!unicode.Is(unicode.Quotation_Mark, first) {
			f = kind.SpecErrorf("the character %U is not part of HCL.", first).
				Fix("It often comes with pasted text: type this line anew.")
		}
		d.invalid(d.at(place), f)
	}
}

// lineAt gives the line around a byte, or as much of it as is near.
func (d *decoder) lineAt(offset int) []byte {
	const near = 200
	offset = min(offset, len(d.source))
	before := d.source[max(offset-near, 0):offset]
	after, _, _ := bytes.Cut(d.source[offset:min(offset+near, len(d.source))], []byte("\n"))
	return slices.Concat(before[bytes.LastIndexByte(before, '\n')+1:], after)
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
