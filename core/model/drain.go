package model

import (
	"oneplan/core"
	"oneplan/core/value"
)

// DrainScope says which VMs a drain moves, in the words of spec files.
type DrainScope string

// The scopes.
const (
	DrainNone    DrainScope = "false"
	DrainRunning DrainScope = "true"
	DrainAll     DrainScope = "all"
)

// Field gives the field of a Drain that lists the VMs of this scope.
func (s DrainScope) Field() core.Field {
	if s == DrainAll {
		return core.Field{Key: KeyVMs}
	}
	return core.Field{Key: KeyRunningVMs}
}

// Drain is a host as the end of its drain sees it. That end is a change of its own, because it follows
// the VMs' changes, and those follow the host's.
type Drain struct {
	*Host
	VMs []*VM
}

// Value implements core.Object. A list of VMs is absent when it is empty.
func (d *Drain) Value(f core.Field) value.Value {
	if !f.Is(KeyVMs) && !f.Is(KeyRunningVMs) {
		return d.Host.Value(f)
	}
	var names []string
	for _, vm := range d.VMs {
		if f.Is(KeyVMs) || vm.State.CountsAsRunning() {
			names = append(names, vm.Name)
		}
	}
	return core.SomeNames(names)
}

// Status implements core.Object.
func (d *Drain) Status() core.Status { return core.Status{} }
