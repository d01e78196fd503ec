package preview

import (
	"strconv"
	"strings"
	"unicode"
)

// Safe makes text from a user or the cloud inert on one line of a terminal: what is not a visible
// character or a space is spelled out as in Go.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return safe.String()
}
