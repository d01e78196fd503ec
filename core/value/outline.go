package value

import (
	"encoding/base64"
	"strings"

	"oneplan/core/secret"
)

// Outline is what may be shown and stored of a text that has secrets within it: all but those.
// The zero Outline is that of a text which is secret as a whole.
type Outline struct {
	// text has a gap for each secret.
	text string
	// Encoded says that the outline is of the text behind a value in base64.
	Encoded bool
}

// gap is a byte that the server cannot store, so no value has it.
const gap = "\x00"

// outlineOf cuts the secrets out of a text.
func outlineOf(text string, secrets []secret.Span, encoded bool) Outline {
	var pieces []string
	from := 0
	for _, span := range secrets {
		pieces = append(pieces, text[from:span.Start])
		from = span.End
	}
	pieces = append(pieces, text[from:])
	if strings.Contains(text, gap) || strings.TrimSpace(strings.Join(pieces, "")) == "" {
		return Outline{}
	}
	return Outline{text: strings.Join(pieces, gap), Encoded: encoded}
}

// IsZero reports whether nothing may be shown.
func (o Outline) IsZero() bool { return o.text == "" }

// Pieces gives the texts before, between and after the secrets.
func (o Outline) Pieces() []string {
	if o.IsZero() {
		return nil
	}
	return strings.Split(o.text, gap)
}

// Gaps counts the secrets.
func (o Outline) Gaps() int { return strings.Count(o.text, gap) }

// String gives the text with its secrets masked.
func (o Outline) String() string { return strings.ReplaceAll(o.text, gap, Masked) }

// Before gives the end of the line that leads up to a secret, by which a person can tell which one is meant.
func (o Outline) Before(secret int) string {
	const longest = 40
	lead := strings.TrimSpace(strings.Join(o.Pieces()[:secret+1], Masked))
	line := []rune(lead[strings.LastIndexByte(lead, '\n')+1:])
	return strings.TrimSpace(string(line[max(len(line)-longest, 0):]))
}

// Fill gives the value that has these secrets, one for each gap.
func (o Outline) Fill(secrets []string) Value {
	var whole strings.Builder
	for i, piece := range o.Pieces() {
		if i > 0 {
			whole.WriteString(secrets[i-1])
		}
		whole.WriteString(piece)
	}
	text := whole.String()
	if o.Encoded {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return Secret(text).outlined(o)
}

// SecretsIn is the reverse of Fill. It is false if the value's text has another outline.
func (o Outline) SecretsIn(value Value) (secrets []string, fits bool) {
	text := value.Reveal()
	if o.Encoded {
		text, _ = secret.Decode(text)
	}
	pieces := o.Pieces()
	if len(pieces) < 2 {
		return nil, false
	}
	text, hasStart := strings.CutPrefix(text, pieces[0])
	text, hasEnd := strings.CutSuffix(text, pieces[len(pieces)-1])
	if !hasStart || !hasEnd {
		return nil, false
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		found, rest, ok := strings.Cut(text, piece)
		if !ok {
			return nil, false
		}
		secrets = append(secrets, found)
		text = rest
	}
	return append(secrets, text), true
}

// HidingOnly gives a secret of which all but the spans of the text may be shown. isEncoded says that the value is that
// text in base64.
func (v Value) HidingOnly(text string, secrets []secret.Span, isEncoded bool) Value {
	return v.outlined(outlineOf(text, secrets, isEncoded))
}
