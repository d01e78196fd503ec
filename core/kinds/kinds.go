// Package kinds lists the table of every kind of object that a plan can change.
package kinds

import (
	"oneplan/core"
	"oneplan/core/account"
	"oneplan/core/host"
	"oneplan/core/kind"
	"oneplan/core/quota"
	"oneplan/core/securitygroup"
	"oneplan/core/vm"
)

// All are in the order in which they are planned: each may refer to those before it.
var All = kind.Catalog{
	host.Cluster,
	host.Host,
	account.Group,
	account.User,
	securitygroup.SecurityGroup,
	quota.UserDefaults,
	quota.GroupDefaults,
	quota.Groups,
	quota.Users,
	vm.VM,
	host.Drain,
}

// Of gives the table of a kind, or nil.
func Of(name core.Kind) *kind.Def { return All.Of(name) }

// Listed gives the tables whose objects a list shows.
func Listed(list *kind.List) (defs []*kind.Def) {
	for _, def := range All {
		if def.List == list {
			defs = append(defs, def)
		}
	}
	return defs
}
