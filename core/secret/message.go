package secret

import (
	"regexp"
	"strconv"
	"strings"
)

// fieldOrValue finds, in a message of oneplan's own, the names of fields and the values that it quotes after them.
var fieldOrValue = regexp.MustCompile(`\b(?:context|tags)\.\w+|"(?:[^"\\]|\\.)*(?:"|$)`)

// MaskQuoted replaces each quoted value in a message that follows a field with a secret key, or holds a secret.
func (k Keys) MaskQuoted(message, mask string) string {
	if !strings.Contains(message, `"`) {
		return message
	}
	var key string
	return fieldOrValue.ReplaceAllStringFunc(message, func(match string) string {
		if match[0] != '"' {
			_, key, _ = strings.Cut(match, ".")
			return match
		}
		value, err := strconv.Unquote(match)
		if err != nil {
			value = match // it was cut short
		}
		holdsSecret := !strings.Contains(value, mask) && len(k.Find(value, nil)) > 0
		if key != "" && (k.Holds(key, value) || holdsSecret) {
			return mask
		}
		return match
	})
}
