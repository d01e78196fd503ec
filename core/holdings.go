package core

import (
	"slices"
)

// KeyContents is the one field of Holdings.
const KeyContents Key = "contents"

// Holdings are what keeps a user, group, host or cluster from being deleted: its members, and what it owns in any zone.
type Holdings struct {
	Named
	Items []Ref
}

// Value implements Object. It is absent if there are no items.
func (h *Holdings) Value(Field) Value {
	names := make([]string, len(h.Items))
	for i, item := range h.Items {
		names[i] = item.String()
	}
	return someNames(names)
}

// Status implements Object.
func (h *Holdings) Status() Status { return Status{} }

func someNames(names []string) Value { return Optional(Some(slices.Sorted(slices.Values(names)))) }
