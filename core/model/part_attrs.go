package model

import (
	"slices"

	"oneplan/core/value"
)

func (s Sections) devices() []value.Attrs { return slices.Concat(s["DISK"], s["NIC"], s["NIC_ALIAS"]) }

func attrsOfAll(list value.Value) (all []value.Attrs) {
	for _, record := range list.Records() {
		all = append(all, AttrsOf(record))
	}
	return all
}

// PartAttrs implements core.HasParts.
func (vm *VM) PartAttrs() []value.Attrs { return vm.Vectors.devices() }

// PartAttrs implements core.HasParts.
func (t *Template) PartAttrs() []value.Attrs { return t.Vectors.devices() }

// PartAttrs implements core.HasParts.
func (g *SecurityGroup) PartAttrs() []value.Attrs { return attrsOfAll(g.Rules) }

// PartAttrs implements core.HasParts.
func (g *Group) PartAttrs() []value.Attrs { return attrsOfAll(g.VLANRules) }

// PartAttrs implements core.HasParts.
func (n *Network) PartAttrs() (all []value.Attrs) {
	for _, addresses := range n.Ranges {
		all = append(all, addresses.Attrs)
	}
	return all
}

// PartAttrs implements core.HasParts.
func (g *VMGroup) PartAttrs() (all []value.Attrs) {
	for _, role := range g.Roles {
		all = append(all, role.Extra)
	}
	return all
}
