package main

import (
	"os"
	"testing"
)

func TestTheManualHasTheCurrentPage(t *testing.T) {
	stored, err := os.ReadFile("../../docs/reference.md")
	if err != nil || string(stored) != page() {
		t.Error("docs/reference.md is out of date; run make generate: ", err)
	}
}
