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
)

// The parser and the evaluator recurse once for each level and each operator.
const (
	maxNesting   = 64
	maxOperators = 1000
)

// parse gives the file's body, or nil after reporting why it has none.
func (d *decoder) parse() *hclsyntax.Body {
	if bytes.IndexByte(d.source, 0) >= 0 {
		d.invalid(core.Origin{Source: d.name}, faultf("the file holds NUL bytes, so it is not UTF-8 text.").fix("Save it as UTF-8."))
		return nil
	}
	// A bad character derails the parser, so what it would add after one is noise.
	tokens, diagnostics := hclsyntax.LexConfig(d.source, d.name, hcl.InitialPos)
	if diagnostics.HasErrors() || !d.withinLimits(tokens) {
		d.reportSyntax(diagnostics)
		return nil
	}
	file, diagnostics := hclsyntax.ParseConfig(d.source, d.name, hcl.InitialPos)
	d.reportSyntax(diagnostics)
	if slices.ContainsFunc(diagnostics, func(diagnostic *hcl.Diagnostic) bool { return diagnostic.Summary != "Attribute redefined" }) {
		return nil
	}
	return file.Body.(*hclsyntax.Body)
}

func (d *decoder) withinLimits(tokens hclsyntax.Tokens) bool {
	depth, operators := 0, 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenEqual, hclsyntax.TokenComma:
			operators = 0
		default:
		}
		switch token.Type {
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenDot,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq,
			hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl:
			operators++
		default:
		}
		if depth > maxNesting || operators > maxOperators {
			d.invalid(d.at(tokens[i].Range), faultf("an expression is nested more than %d deep, or has more than %d operators.", maxNesting, maxOperators).fix("Simplify it."))
			return false
		}
	}
	return true
}

var unquotedUnit = regexp.MustCompile(`^\s*\w+\s*=\s*(-?[\d.]+ ?(?:[KMGTkmgt]i?[Bb]?|[smh%]))\s*$`)

func (d *decoder) reportSyntax(diagnostics hcl.Diagnostics) {
	if len(diagnostics) == 0 {
		return
	}
	lines := bytes.Split(d.source, []byte("\n"))
	for _, diagnostic := range diagnostics {
		place := *diagnostic.Subject
		f := faultf("%s.", lowerFirst(diagnostic.Summary)).fix("%s", oneLine(diagnostic.Detail))
		first, _ := utf8.DecodeRune(d.source[min(place.Start.Byte, len(d.source)):])
		if amount := unquotedUnit.FindSubmatch(lines[min(place.Start.Line, len(lines))-1]); amount != nil && diagnostic.Summary != "Attribute redefined" {
			f = faultf("a value with a unit needs quotes.").fix("Write %q.", amount[1])
		} else if diagnostic.Summary == "Invalid character" && first > unicode.MaxASCII && !unicode.Is(unicode.Quotation_Mark, first) {
			f = faultf("the character %U is not part of HCL.", first).fix("It often comes with pasted text: type this line anew.")
		}
		d.invalid(d.at(place), f)
	}
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
