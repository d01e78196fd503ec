package network

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/value"
)

var list = &kind.List{
	Name:    "Networks",
	Example: "type:fw owner:alice",
	Reads:   []core.Kind{model.KindUser, model.KindGroup, model.KindCluster, model.KindSecurityGroup},
	Facets:  []string{"owner", "type"},
	Columns: account.Columns(
		kind.StatusColumn(`init|ready|lock_create|lock_delete|done|error|update_failure`),
		kind.FieldColumn("TYPE", model.KeyType, 4),
		kind.FieldColumn("BRIDGE", model.KeyBridge, 5),
		kind.TextColumn("FIRST", 3, func(n *model.Network) string {
			if len(n.Ranges) == 0 {
				return ""
			}
			return n.Ranges[0].First()
		}),
		kind.Column{Heading: "ADDRESSES", Cell: addressCell},
	),
	Uses: map[core.Kind]func(kind.Listed) []core.ID{
		model.KindSecurityGroup: kind.MembersOf(model.SectionSecurityGroups),
	},
	Creation: kind.CreationForm{
		Attributes: strings.Fields("type bridge address_range.ip4 address_range.size gateway dns security_groups.add"),
	},
	Gauges:         func(l kind.Listed) []kind.Fact { return []kind.Fact{{Label: "addresses", Usage: addressCell(l)}} },
	Details:        details,
	NamedInDetails: leaseHolders,
	Forms: []kind.EditForm{
		{
			Name:    "settings",
			Key:     "e",
			Heading: "Settings",
			Stages:  "the settings",

			Fields: strings.Fields(`gateway dns search_domain network_mask mtu vlan_id bridge physical_device
reservation_size`),
			Advice: "The preview says which VMs a change reaches.",
		},
		{
			Name:    "addresses",
			Key:     "a",
			Heading: "Addresses",
			Stages:  "address ranges and holds",
			Entries: rangeEntries,
			Fields:  []string{string(sectionHolds)},
			Advice:  "Give a first address and a size to add a range.",
		},
		{
			Name:    "groups",
			Key:     "l",
			Label:   "Security groups, clusters",
			Heading: "Security groups and clusters",
			Stages:  "security groups and clusters",
			Rare:    true,
			Fields:  []string{string(model.SectionSecurityGroups), string(model.SectionClusters)},
		},
		account.AccessForm(account.Lock.Name),
	},
}

func rangeEntries(networks []kind.Listed) []kind.FormEntry {
	entries := []kind.FormEntry{
		kind.PartEntry(sectionRange, model.KeyIP4, "a new range's first address"),
		kind.PartEntry(sectionRange, model.KeySize, "how many it has"),
	}
	if len(networks) > 1 {
		return entries
	}
	for _, r := range networkOf(networks[0].Object).Ranges {
		part := kind.Labelled(sectionRange, model.KindRange, r.First())
		entries = append(entries,
			kind.FormEntry{Field: part.With(model.KeySize), Now: "now " + value.Number(r.Size())},
			kind.Ask(part.With(core.KeyDelete), "removes it"))
	}
	return entries
}

func addressCell(l kind.Listed) kind.Cell {
	n := networkOf(l.Object)
	return kind.BarCell(value.Number(n.Leased)+"/"+value.Number(n.Size()), n.Leased/max(n.Size(), 1))
}

func details(l kind.Listed) []kind.FactGroup {
	network := networkOf(l.Object)
	used := value.Number(network.Leased) + " of " + value.Number(network.Size())
	facts := append([]kind.Fact{
		{Label: "state", Text: strings.ToLower(network.Status().State)},
		{Label: "in use", Text: used, Usage: addressCell(l)},
	}, l.Facts()...)
	if network.Parent != core.NoID {
		facts = append(facts, l.Names("reserved from", model.KindNetwork, network.Parent))
	}
	return []kind.FactGroup{{Heading: "Network", Facts: facts}, {Heading: "Leases", Facts: leaseFacts(l)}}
}

// shownLeases gives as many as a page has room for.
func shownLeases(l kind.Listed) []model.Lease {
	const most = 300
	leases := networkOf(l.Object).Leases
	return leases[:min(len(leases), most)]
}

func leaseHolders(l kind.Listed) (vms []core.Read) {
	for _, lease := range shownLeases(l) {
		if lease.VM != core.NoID {
			vms = append(vms, core.Read{Kind: model.KindVM, ID: lease.VM})
		}
	}
	return vms
}

// leaseFacts links to each VM: the server shows a caller only the leases of the VMs that they may see.
func leaseFacts(l kind.Listed) (facts []kind.Fact) {
	for _, lease := range shownLeases(l) {
		fact := kind.Fact{Label: lease.Addresses[0], Text: "a reservation or a router"}
		switch {
		case lease.IsHold:
			fact.Text = "on hold"
		case lease.VM != core.NoID:
			fact.Text = "VM " + lease.VM.String()
			if vm, status := model.VMs.Get(l.Cloud, lease.VM); status == core.Seen {
				fact.Text = vm.Name
			}
			fact.Links = []core.Ref{l.Cloud.Site.RefTo(model.KindVM, core.Named{ID: lease.VM, Name: fact.Text})}
		}
		facts = append(facts, fact)
	}
	if more := len(networkOf(l.Object).Leases) - len(facts); more > 0 {
		facts = append(facts, kind.Fact{Label: "and", Text: core.Count(more, "more lease")})
	}
	return facts
}
