package core

import (
	"slices"

	"oneplan/core/value"
)

// KeyContents is the one field of Holdings.
const KeyContents Key = "contents"

// Holdings are what keeps an object from being deleted: its members, and what it owns in any zone.
type Holdings struct {
	Named
	Items []Ref
	// Uses are all the objects that refer to it. Those that require it are among the Items too.
	Uses []Use
}

// Value implements Object. It is absent if there are no items.
func (h *Holdings) Value(Field) value.Value {
	names := make([]string, len(h.Items))
	for i, item := range h.Items {
		names[i] = item.String()
	}
	return SomeNames(names)
}

// FieldsIn implements Object.
func (h *Holdings) FieldsIn(Section) []Field { return nil }

// Status implements Object.
func (h *Holdings) Status() Status { return Status{} }

// SomeNames gives the first few of the names as a value, which is absent if there are none.
func SomeNames(names []string) value.Value {
	return value.Optional(Some(slices.Sorted(slices.Values(names))))
}
