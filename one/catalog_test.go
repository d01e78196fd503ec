package one

import (
	"testing"

	"oneplan/core/kind"
	catalog "oneplan/core/kinds"
)

// A kind that lacks one of its calls would fail only when somebody uses it, and then as a nil pointer.
func TestEveryKindOfTheCatalogHasItsCalls(t *testing.T) {
	for _, def := range catalog.All {
		own := kinds[def.Kind]
		if own.read == nil || own.write == nil {
			t.Errorf("%s cannot be read or written", def.Kind)
		}
		if def.Kind == def.Kind.Main() && own.list == nil {
			t.Errorf("%s cannot be listed", def.Kind)
		}
		if def.Field(kind.Contents.Address()) != nil && own.holdings == nil && def.Kind.Referrers() == nil {
			t.Errorf("%s checks that it is empty, and nothing tells what it holds", def.Kind)
		}
		for _, referrer := range def.Kind.Referrers() {
			if kinds[referrer].list == nil {
				t.Errorf("%s refers to %s, and cannot be listed", referrer, def.Kind)
			}
		}
		for _, referred := range def.Kind.RefersTo() {
			if catalog.Of(referred) == nil {
				t.Errorf("%s refers to %s, which is no kind", def.Kind, referred)
			}
		}
	}
}
