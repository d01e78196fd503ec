package secret

import (
	"slices"
	"testing"
)

// Has passes over most names by their letters alone.
func TestEveryBuiltInNameIsFound(t *testing.T) {
	for _, name := range slices.Concat(secretParts, secretEndings, []string{"A_KEY", "A_PIN"}) {
		if !(Keys{}).Has(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
}
