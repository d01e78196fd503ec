package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The fields of a network, beside KeyType.
const (
	KeyBridge         core.Key = "bridge"
	KeyPhysicalDevice core.Key = "physical_device"
	KeyVLAN           core.Key = "vlan_id"
	KeyAutomaticVLAN  core.Key = "automatic_vlan_id"
	KeyOuterVLAN      core.Key = "outer_vlan_id"
	KeyMTU            core.Key = "mtu"
	KeyGateway        core.Key = "gateway"
	KeyDNS            core.Key = "dns"
	KeySearchDomain   core.Key = "search_domain"
	KeyReservedFrom   core.Key = "reservation_vnet"
	KeyReservedSize   core.Key = "reservation_size"
	KeyReservedFirst  core.Key = "reservation_first_ip"

	SectionSecurityGroups core.Section = "security_groups"
	// SectionRanges holds a record under the first address of each range, and SectionHeld each address on hold.
	SectionRanges core.Section = "ranges"
	SectionHeld   core.Section = "held"
)

// IsSentToNICs reports whether the server gives a new value of a network's key to the NICs that exist.
func IsSentToNICs(key string) bool {
	sent := strings.Fields("PHYDEV MTU VLAN_ID OUTER_VLAN_ID QINQ_TYPE CVLANS VLAN_TAGGED_ID")
	return slices.Contains(sent, key) || slices.Contains(BandwidthKeys, core.Key(strings.ToLower(key)))
}

// EnforcesRules reports whether a network driver applies the rules of security groups.
func EnforcesRules(driver string) bool {
	return driver != "bridge" && !strings.HasPrefix(driver, "ovswitch")
}

// Network is a virtual network.
type Network struct {
	Resource
	Spread
	// Forgotten are those of its VMs to which the server sends no new value. It forgets a VM when one of its NICs or
	// aliases there is detached, even if others stay. Only the leases tell of them.
	Forgotten []core.ID
	// State is the server's word for how it stands.
	State string
	// Parent is the network that it is reserved from, or core.NoID.
	Parent           core.ID
	HasAutomaticVLAN bool
	// SecurityGroups are those that each of its NICs gets.
	Clusters, SecurityGroups, Routers []core.ID
	Ranges                            []AddressRange
	// Leased counts the addresses that are in use or on hold.
	Leased float64
	// Leases are those that the caller may see. Only a network that was read by itself has them.
	Leases    []Lease
	HasLeases bool
}

// Lease is an address that is taken.
type Lease struct {
	Range core.ID
	// Addresses has its IP addresses first, and its hardware address last.
	Addresses []string
	IsHold    bool
	// VM has the address. It is core.NoID for a hold, and for what a reservation or a router has.
	VM core.ID
}

// Size counts all its addresses.
func (n *Network) Size() (size float64) {
	for _, r := range n.Ranges {
		size += r.Size()
	}
	return size
}

// RangeOf gives the range that an address is in.
func (n *Network) RangeOf(address string) (AddressRange, bool) {
	return n.findRange(func(r AddressRange) bool { return r.Has(address) })
}

// RangeFrom gives the range that starts with an address.
func (n *Network) RangeFrom(first core.Key) (AddressRange, bool) {
	return n.findRange(func(r AddressRange) bool { return r.First() == string(first) })
}

func (n *Network) findRange(test func(AddressRange) bool) (AddressRange, bool) {
	if at := slices.IndexFunc(n.Ranges, test); at >= 0 {
		return n.Ranges[at], true
	}
	return AddressRange{ID: core.NoID}, false
}

// LeaseOf gives the lease that has an address.
func (n *Network) LeaseOf(address string) (Lease, bool) {
	if at := slices.IndexFunc(n.Leases, func(l Lease) bool { return slices.Contains(l.Addresses, address) }); at >= 0 {
		return n.Leases[at], true
	}
	return Lease{}, false
}

// WouldCrashServer reports whether oned dies of the update of a range. It does if a value that NICs inherit changes
// while one of the range's addresses is on hold.
func (n *Network) WouldCrashServer(old, after AddressRange) bool {
	// The server's settings say which keys are inherited, so only those that never are count as safe.
	safe := strings.Fields("SIZE VLAN_ID NETWORK_MASK NETWORK_ADDRESS SECURITY_GROUPS GLOBAL_PREFIX PREFIX_LENGTH")
	differs := func(key string) bool {
		return old.Attrs[key] != after.Attrs[key] && !slices.Contains(safe, key) && !IsGeneratedInRange(key)
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old.Attrs)), maps.Keys(after.Attrs))
	isHeld := func(l Lease) bool { return l.IsHold && l.Range == old.ID }
	return slices.ContainsFunc(keys, differs) && slices.ContainsFunc(n.Leases, isHeld)
}

// Value implements core.Object.
func (n *Network) Value(f core.Field) value.Value {
	switch {
	case f.Is(KeyDNS):
		return value.Optional(serversIn(n.Resource.Value(f).Reveal()))
	case f.Is(KeyAutomaticVLAN):
		return value.Bool(n.HasAutomaticVLAN)
	case f.Is(KeyUnreached):
		return value.Optional(SomeIDs(n.Failed))
	case f.Is(KeyReservedFrom) && n.Parent != core.NoID:
		// A network has only its parent's id.
		return value.Sealed()
	case f.Is(KeyReservedSize) && n.Parent != core.NoID:
		return value.Plain(value.Number(n.Size()))
	case f.Is(KeyReservedFirst) && n.Parent != core.NoID && len(n.Ranges) > 0:
		return value.Plain(n.Ranges[0].First())
	case f.Section == SectionClusters:
		return membership(n.Clusters, f.Of[0].StandIn().ID)
	case f.Section == SectionSecurityGroups:
		return membership(n.SecurityGroups, f.Of[0].StandIn().ID)
	case f.Section == SectionRanges:
		found, _ := n.RangeFrom(f.Key)
		return found.Record().Value()
	case f.Section == SectionHeld:
		lease, _ := n.LeaseOf(string(f.Key))
		return value.Membership(lease.IsHold)
	}
	return n.Resource.Value(f)
}

// FieldsIn implements core.Object.
func (n *Network) FieldsIn(section core.Section) (fields []core.Field) {
	switch section {
	case SectionClusters:
		return memberFields(section, n.Clusters)
	case SectionSecurityGroups:
		return memberFields(section, n.SecurityGroups)
	case SectionRanges:
		for _, r := range n.Ranges {
			// The server lets two ranges start at one address. A spec can speak only of the first.
			if first, _ := n.RangeFrom(core.Key(r.First())); first.ID == r.ID {
				fields = append(fields, core.Field{Section: section, Key: core.Key(r.First())})
			}
		}
	case SectionHeld:
		for _, lease := range n.Leases {
			if lease.IsHold {
				fields = append(fields, core.Field{Section: section, Key: core.Key(lease.Addresses[0])})
			}
		}
	default:
		return n.Settings.FieldsIn(section)
	}
	return fields
}

// Lacks implements core.Partial.
func (n *Network) Lacks(f core.Field) bool {
	return f.Section == SectionHeld && n.Leased > 0 && !n.HasLeases
}

// Status implements core.Object.
func (n *Network) Status() core.Status {
	status := core.Status{State: n.State, Error: n.Tags["ERROR"]}
	switch n.State {
	case "INIT", "LOCK_CREATE", "LOCK_DELETE":
		status.Phase = core.Busy
	case "ERROR":
		status.Phase = core.Broken
	default:
		return cmp.Or(n.Progress(), status)
	}
	return status
}

// After gives the network as a change leaves it. The ranges of a new reservation are not known.
func (n *Network) After(change plan.Change) *Network {
	after := *n
	after.Resource = n.Resource.After(change)
	after.Clusters = MembersAfter(n.Clusters, SectionClusters, change)
	after.SecurityGroups = MembersAfter(n.SecurityGroups, SectionSecurityGroups, change)
	after.Ranges = slices.Clone(n.Ranges)
	after.Leases = slices.Clone(n.Leases)
	for _, edit := range change.Net() {
		after.edit(edit)
	}
	return &after
}

func (n *Network) edit(edit plan.Edit) {
	key := string(edit.Field.Key)
	switch field := edit.Field; {
	case field.Is(KeyReservedSize):
		more := core.ParseNumber(edit.After.Reveal()) - core.ParseNumber(edit.Before.Reveal())
		n.Ranges = append(n.Ranges, AddressRange{ID: core.NoID, Attrs: value.Attrs{"SIZE": value.Number(more)}})
	case field.Section == SectionRanges:
		old, _ := n.RangeFrom(field.Key)
		n.Ranges = slices.DeleteFunc(n.Ranges, func(r AddressRange) bool { return r.First() == key })
		if record := edit.After.Record(); record != nil {
			n.Ranges = append(n.Ranges, old.With(record))
		}
	case field.Section == SectionHeld && edit.After.IsAbsent():
		n.Leases = slices.DeleteFunc(n.Leases, func(l Lease) bool { return slices.Contains(l.Addresses, key) })
		n.Leased--
	case field.Section == SectionHeld:
		in, _ := n.RangeOf(key)
		n.Leases = append(n.Leases, Lease{Range: in.ID, Addresses: []string{key}, IsHold: true})
		n.Leased++
	}
}

// Original implements core.Copy, for a reservation.
func (n *Network) Original() (core.Kind, core.ID) { return KindNetwork, n.Parent }
