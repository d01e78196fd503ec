// Package textfile turns the files that people save into text.
package textfile

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode honours and drops a byte order mark, and makes line ends LF. Other bytes stay as they are.
func Decode(data []byte) string {
	// The decoders behind BOMOverride replace what they cannot read; they do not fail.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
}
