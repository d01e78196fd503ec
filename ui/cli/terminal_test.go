package cli

import (
	"strings"
	"testing"
)

func TestAHiddenAnswerKeepsThePastedLines(t *testing.T) {
	for keys, want := range map[string]string{
		"s3cret\r":                              "s3cret",
		"wrong\x15s3é\x7fcret\rnext\r":          "s3cret",
		"\x1b[200~one\rtwo\r\nthree\x1b[201~\r": "one\ntwo\nthree",
	} {
		if got, err := readHidden(strings.NewReader(keys)); got != want || err != nil {
			t.Errorf("%q: got %q, %v", keys, got, err)
		}
	}
}
