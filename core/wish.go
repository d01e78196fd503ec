package core

import (
	"fmt"

	"oneplan/core/value"
)

// Origin is where a wish was made: a line of a file, or a form's field.
type Origin struct {
	Source string `json:"source"`
	Line   int    `json:"line,omitempty"`
	// Instance tells one block from the others that the same lines stand for, as in vm.desks["ann"].
	Instance string `json:"instance,omitempty"`
}

func (o Origin) String() string {
	text := o.Source
	if o.Line != 0 {
		text = fmt.Sprintf("%s:%d", o.Source, o.Line)
	}
	if o.Instance != "" {
		text += " in " + o.Instance
	}
	return text
}

// Wish is one thing that a user asked for. The zero Wish asks for nothing.
type Wish[T comparable] struct {
	Value  T      `json:"value"`
	Origin Origin `json:"origin,omitzero"`
	Given  bool   `json:"given"`
}

// Want makes a wish.
func Want[T comparable](value T, origin Origin) Wish[T] { return Wish[T]{value, origin, true} }

// Or gives the wished value, or fallback if there is none.
func (w Wish[T]) Or(fallback T) T {
	if w.Given {
		return w.Value
	}
	return fallback
}

// AttrWishes are wishes for the keys of a section. An absent Value removes its key.
type AttrWishes map[Key]Wish[value.Value]

// NameOrID names another object: by name or, where Name is empty, by id.
type NameOrID struct {
	Name   string `json:"name,omitempty"`
	ID     ID     `json:"id,omitempty"`
	Origin Origin `json:"origin,omitzero"`
	// AnyCase lets the name be in other letter case, if that leaves no doubt.
	AnyCase bool `json:"-"`
}

// Ref gives a reference that has not been looked up, as the fields of a Setting hold it.
func (n NameOrID) Ref(kind Kind) Ref {
	if n.Name != "" {
		return Ref{Kind: kind, ID: NoID, Name: n.Name}
	}
	return Ref{Kind: kind, ID: n.ID}
}
