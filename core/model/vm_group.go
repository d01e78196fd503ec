package model

import "oneplan/core"

// Affinity says that VMs belong on one host, or on different ones.
type Affinity uint8

// The affinities.
const (
	Indifferent Affinity = iota
	Together
	Apart
)

// Role is some VMs of a VM group, with their rules among themselves and about hosts.
type Role struct {
	Name            string
	Policy          Affinity
	OnlyOn, NeverOn []core.ID
	VMs             []core.ID
}

// VMGroup holds rules for placing VMs.
type VMGroup struct {
	core.Named
	Owner core.Named
	Roles []Role
	// Between lists, for each affinity, the sets of roles that have it towards each other.
	Between map[Affinity][][]string
}
