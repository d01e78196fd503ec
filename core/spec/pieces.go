package spec

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core/kind"
)

// HCL's parser holds all the tokens of its input at a hundred bytes each, recurses for each level
// and each operator, and copies a text once for each of its lines. So a file is parsed a few blocks
// at a time, and each block is held to these limits first.
const (
	pieceSize      = 64 << 10
	maxBlockTokens = 200_000
	maxNesting     = 64
	maxOperators   = 1000
	// maxTextCost is lines times bytes: 10,000 lines of 100 bytes.
	maxTextCost = 10_000 * 10_000 * 100
)

// nextPiece gives the end of the next few whole blocks, and the lexer's complaints about them.
func (d *decoder) nextPiece(start hcl.Pos) (end hcl.Pos, diagnostics hcl.Diagnostics, ok bool) {
	for size := pieceSize; ; size *= 4 {
		limit := min(start.Byte+size, len(d.source)-1)
		// End at a line's end if one is near, so that no character is cut in two.
		if ahead := bytes.IndexByte(d.source[limit:min(limit+size, len(d.source))], '\n'); ahead >= 0 {
			limit += ahead
		}
		tokens, diagnostics := hclsyntax.LexConfig(d.source[start.Byte:limit+1], d.name, start)
		end, f, at := lastBoundary(tokens, limit+1 == len(d.source))
		switch {
		case f != nil:
			d.invalid(d.at(at), f)
			return end, nil, false
		case limit+1 == len(d.source):
			return tokens[len(tokens)-1].Range.End, diagnostics, true
		case end.Byte > start.Byte:
			var within hcl.Diagnostics
			for _, diagnostic := range diagnostics {
				if diagnostic.Subject.Start.Byte < end.Byte {
					within = append(within, diagnostic)
				}
			}
			return end, within, true
		}
	}
}

// lastBoundary gives the end of the last line that is outside every block, or the first limit that is passed.
func lastBoundary(tokens hclsyntax.Tokens, isWhole bool) (end hcl.Pos, f *kind.SpecError, at hcl.Range) {
	var depth, operators, blockStart, textParts, textBytes int
	unclosed := false
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenOQuote,
			hclsyntax.TokenOHeredoc:
			depth++
		case hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd,
			hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			depth = max(depth-1, 0)
		case hclsyntax.TokenEqual, hclsyntax.TokenComma:
			operators = 0
			textParts = 0
			textBytes = 0
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit:
			textParts++
			textBytes += len(token.Bytes)
		case hclsyntax.TokenStar:
			// A comment that is not closed within the tokens shows as a slash and a star.
			if i > 0 && tokens[i-1].Type == hclsyntax.TokenSlash && !isWhole && len(tokens) <= maxBlockTokens {
				return end, nil, at
			}
			operators++
			unclosed = unclosed || i > 0 && tokens[i-1].Type == hclsyntax.TokenSlash
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenSlash,
			hclsyntax.TokenPercent, hclsyntax.TokenDot,
			hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp,
			hclsyntax.TokenNotEqual,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan,
			hclsyntax.TokenGreaterThanEq:
			operators++
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			if depth == 0 && !unclosed && bytes.HasSuffix(token.Bytes, []byte("\n")) {
				end = token.Range.End
				blockStart = i + 1
				operators = 0
				textParts = 0
				textBytes = 0
			}
		default:
		}
		switch {
		case depth > maxNesting || operators > maxOperators:
			return end, kind.SpecErrorf("an expression is nested more than %d deep, or has more than %d operators.",
				maxNesting, maxOperators).Fix("Simplify it."), token.Range
		case textParts*textBytes > maxTextCost:
			return end, kind.SpecErrorf("a text is too long to stand in a spec.").
				Fix("Put it in a file of its own, and use file() or filebase64()."), token.Range
		case i-blockStart > maxBlockTokens:
			return end, kind.SpecErrorf("a block is not closed, or has more than %d words and signs.", maxBlockTokens).
				Fix("Close it, or split it into several."), tokens[blockStart].Range
		}
	}
	return end, nil, at
}

// tidyPieces parses a large file ahead of its reader, in pieces that end with a brace on a line of its own, and gives
// each with its end. Their size bounds what they can cost, so they need not be lexed beforehand. It stops before the
// first piece that has no such end or does not parse, and leaves the rest to nextPiece.
func (d *decoder) tidyPieces(yield func(*hclsyntax.Body, hcl.Pos) bool) {
	const ahead = 2
	const blockEnd = "\n}\n"
	type piece struct {
		// parsed gives nil if it has an error.
		parsed chan *hclsyntax.Body
		end    hcl.Pos
	}
	var queue []piece
	for start := hcl.InitialPos; ; queue = queue[1:] {
		for len(queue) <= ahead && len(d.source)-start.Byte > pieceSize {
			length := bytes.LastIndex(d.source[start.Byte:start.Byte+pieceSize], []byte(blockEnd))
			if length < 0 {
				break
			}
			text := d.source[start.Byte : start.Byte+length+len(blockEnd)]
			end := hcl.Pos{Byte: start.Byte + len(text), Line: start.Line + bytes.Count(text, []byte("\n")), Column: 1}
			queue = append(queue, piece{parseAside(text, d.name, start), end})
			start = end
		}
		if len(queue) == 0 {
			return
		}
		if body := <-queue[0].parsed; body == nil || !yield(body, queue[0].end) {
			return
		}
	}
}

func parseAside(text []byte, name string, start hcl.Pos) chan *hclsyntax.Body {
	parsed := make(chan *hclsyntax.Body, 1)
	go func() {
		defer close(parsed)
		if file, diagnostics := hclsyntax.ParseConfig(text, name, start); len(diagnostics) == 0 {
			parsed <- file.Body.(*hclsyntax.Body)
		}
	}()
	return parsed
}
