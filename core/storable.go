package core

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"oneplan/core/value"
)

// PairSeparator is what the server joins context keys with while it expands variables.
const PairSeparator = "@^_^"

const longestPassword = 256

// A backslash shields the character after it, and stays.
var literalText = regexp.MustCompile(`^(?s:[^$\\]|\\.|\\$)+`)

// LiteralStart gives a context value up to the first $ in which the server would look for a variable.
func LiteralStart(text string) string { return literalText.FindString(text) }

// HasVariable reports whether the server would look for a variable in a context value.
func HasVariable(text string) bool { return len(LiteralStart(text)) < len(text) }

// Unstorable names what keeps a text from arriving whole, if anything does.
// It quotes nothing: the text may be a secret.
func Unstorable(text string) Message {
	switch {
	case !utf8.ValidString(text):
		return msgNotUTF8.With()
	case strings.Contains(text, "]]>"):
		return msgEndOfCDATA.With()
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }):
		return msgControlCharacter.With()
	case strings.ContainsFunc(text, func(r rune) bool { return r >= 0xFFFE }):
		return msgEmoji.With()
	}
	return Message{}
}

// NotLiteral names what keeps a field from holding exactly that text, if anything does.
func NotLiteral(field Field, text string) Message {
	switch {
	case field.Is(KeyPassword) && strings.ContainsAny(text, " \t\n\v\f\r"):
		return msgBlank.With()
	case field.Is(KeyPassword) && len(text) > longestPassword:
		return msgTooLong.With()
	case field.Section != SectionContext:
	case HasVariable(text):
		return msgDollar.With()
	case strings.HasSuffix(text, `\`):
		return msgLastBackslash.With()
	case strings.Contains(text, PairSeparator):
		return msgCharacters.With(PairSeparator)
	}
	return Unstorable(text)
}

// NotExact says why a secret would not arrive as it is given, if it would not.
// The line end after its last line does not count.
func NotExact(text string) Message {
	if value.Composed(text) != text {
		return msgSeparateAccents.With()
	}
	if trimmed := strings.TrimRight(text, "\r\n"); strings.Trim(trimmed, " \t\r\n") != trimmed {
		return msgOuterBlanks.With()
	}
	return Message{}
}

// ParseNumber gives 0 for a text that is no number, as the server does.
func ParseNumber(text string) float64 {
	number, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number
}

var (
	msgNotUTF8          = DefineMessage("core.not-utf8", "bytes that are not UTF-8")
	msgEndOfCDATA       = DefineMessage("core.end-of-cdata", `"]]>"`)
	msgControlCharacter = DefineMessage("core.control-character", "a control character")
	msgEmoji            = DefineMessage("core.emoji", "an emoji or another character above U+FFFD")
	msgBlank            = DefineMessage("core.blank", "a blank")
	msgTooLong          = DefineMessage("core.too-long", "more than 256 bytes")
	msgDollar           = DefineMessage("core.dollar", "a $, which the server would take for a variable")
	msgLastBackslash    = DefineMessage("core.last-backslash", "a last backslash")
	msgCharacters       = DefineMessage("core.characters", "the characters %q")
	msgSeparateAccents  = DefineMessage("core.separate-accents",
		"has accents as separate characters, which would be joined to their letters")
	msgOuterBlanks = DefineMessage("core.outer-blanks",
		"starts or ends with blanks, which the server would drop")
)

// IsEncodedText reports whether what a person has typed is base64 already. A short word such as "poweroff" is valid
// base64 too, so it counts only if it stands for a text. A long one may stand for any data, such as a gzip file.
func IsEncodedText(text string) bool {
	const longestWord = 31
	decoded, err := base64.StdEncoding.DecodeString(text)
	isUnprintable := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	return err == nil && (len(text) > longestWord || !strings.ContainsFunc(string(decoded), isUnprintable))
}
