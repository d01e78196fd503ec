package model_test

import (
	"slices"
	"testing"

	"oneplan/core/model"
)

const (
	firstKey  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINt4t+JYJl4vJQUWmSARCAcSVe+YiSox4x/fRxOD+hud a@example.org"
	secondKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILoo5Rqrqlm6zHOksbrBNxzd51AIre2usR1Lk3Qn0q7H b@example.org"
)

func TestKeysThatArePastedTogetherAreTwo(t *testing.T) {
	for _, between := range []string{"\n", "\r\n", " ", "", ", "} {
		got := model.SplitSSHKeys(firstKey + between + secondKey)
		if !slices.Equal(got, []string{firstKey, secondKey}) {
			t.Errorf("with %q between them: %q", between, got)
		}
	}
}

func TestAKeyThatIsCutShortIsRefused(t *testing.T) {
	whole := len(firstKey) - len(" a@example.org")
	for length := range len(firstKey) {
		if _, ok := model.ParseSSHKey(firstKey[:length]); ok != (length >= whole) {
			t.Errorf("%q: %v", firstKey[:length], ok)
		}
	}
}
