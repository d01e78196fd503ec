package core

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"
)

// JSON encodes a document for people and programs alike: indented, and inert in a terminal.
func JSON[D any](document D) ([]byte, error) {
	var encoded, inert bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return nil, err
	}
	// The encoder leaves DEL, the C1 controls and the bidirectional overrides as they are.
	if !bytes.ContainsFunc(encoded.Bytes(), isActive) {
		return encoded.Bytes(), nil
	}
	inert.Grow(encoded.Len())
	for _, r := range encoded.String() {
		if isActive(r) {
			fmt.Fprintf(&inert, `\u%04x`, r)
		} else {
			inert.WriteRune(r)
		}
	}
	return inert.Bytes(), nil
}

func isActive(r rune) bool { return r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
