// Package kinds lists the table of every kind of object that a plan can change.
package kinds

import (
	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/access"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/backupjob"
	"oneplan/core/kinds/host"
	"oneplan/core/kinds/network"
	"oneplan/core/kinds/quota"
	"oneplan/core/kinds/securitygroup"
	"oneplan/core/kinds/storage"
	"oneplan/core/kinds/template"
	"oneplan/core/kinds/vm"
	"oneplan/core/kinds/vmgroup"
)

// All are in the order in which they are planned: each may refer to those before it.
var All = kind.NewCatalog(
	host.Cluster,
	host.Host,
	account.Group,
	account.User,
	securitygroup.SecurityGroup,
	storage.Datastore,
	network.Network,
	securitygroup.NetworkRules,
	storage.Image,
	vmgroup.VMGroup,
	template.Template,
	access.VDC,
	access.ACL,
	quota.UserDefaults,
	quota.GroupDefaults,
	quota.Groups,
	quota.Users,
	vm.VM,
	backupjob.BackupJob,
	host.Drain,
)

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

// Audits are the checks of the server's own sums.
var Audits = []kind.Audit{vm.QuotaAudit}
