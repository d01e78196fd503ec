package one

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var networks = tagged[*model.Network]{model.KindNetwork, "vn", "VNET", decodeNetwork}

var networkStates = strings.Fields("INIT READY LOCK_CREATE LOCK_DELETE DONE ERROR UPDATE_FAILURE")

func init() {
	own := networks.calls()
	own.read = func(ctx context.Context, z zone, id core.ID, fields []core.Field) (core.Identified, error) {
		network, err := readTwice(ctx, z, networks, id, fields, func(n *model.Network) bool { return n.Leased > 0 })
		if err == nil {
			network.HasLeases = true
		}
		return network, err
	}
	own.write = writeNetwork
	own.holdings = usersOfNetwork
	kinds[model.KindNetwork] = own
}

func decodeNetwork(n *node, settings model.Settings) *model.Network {
	maps.DeleteFunc(settings.Tags, func(key, text string) bool { return text == "" && model.IsSentToNICs(key) })
	network := &model.Network{
		Resource:         n.resource(settings),
		Spread:           n.spread(),
		State:            wordFor(networkStates, n.id("STATE")),
		Parent:           n.id("PARENT_NETWORK_ID"),
		HasAutomaticVLAN: n.text("VLAN_ID_AUTOMATIC") == "1",
		Clusters:         n.ids("CLUSTERS"),
		SecurityGroups:   model.IDsIn(settings.Tags["SECURITY_GROUPS"]),
		Routers:          n.ids("VROUTERS"),
		Leased:           n.number("USED_LEASES"),
	}
	for addresses := range n.at("AR_POOL").children("AR") {
		own := model.AddressRange{ID: addresses.id("AR_ID"), Attrs: addresses.attrs()}
		delete(own.Attrs, "LEASES")
		own.RespellAddresses()
		network.Ranges = append(network.Ranges, own)
		for lease := range addresses.at("LEASES").children("LEASE") {
			attrs := lease.attrs()
			network.Leases = append(network.Leases, model.Lease{
				Range:     own.ID,
				Addresses: append(model.AddressesOf(attrs), attrs["MAC"]),
				IsHold:    attrs["VM"] == core.NoID.String(),
				VM:        lease.id("VM"),
			})
		}
	}
	for _, lease := range network.Leases {
		if _, isKnown := slices.BinarySearch(network.VMs, lease.VM); lease.VM != core.NoID && !isKnown {
			network.Forgotten = append(network.Forgotten, lease.VM)
		}
	}
	network.VMs = core.Distinct(slices.Concat(network.VMs, network.Forgotten))
	return network
}

func writeNetwork(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	switch first := step.Sets[0]; {
	case step.Op == plan.OpCreate && step.Edit(model.KeyReservedFrom).Names != nil:
		return reserve(ctx, z, step.Edit(model.KeyReservedFrom).Names.ID, value.Attrs{"NAME": target.Name}, step)
	case step.Op == plan.OpCreate:
		const defaultCluster = -1
		return z.write(ctx, "one.vn.allocate", networkTemplate(step.Sets), defaultCluster)
	case step.Op == model.OpResendSettings:
		const retry = 3
		return z.write(ctx, "one.vn.recover", id, retry)
	case first.Field.Section == model.SectionClusters:
		return z.write(ctx, memberCalls[step.Op][model.SectionNetworks], int(first.Field.Of[0].ID), id)
	case first.Field.Section == model.SectionHeld:
		return writeHold(ctx, z, id, first)
	case step.Op == model.OpReserve, first.Field.Section == model.SectionRanges,
		first.Field.Section == model.SectionSecurityGroups:
		return rewriteNetwork(ctx, z, target.ID, step)
	case step.Op == plan.OpUpdate:
		return z.write(ctx, "one.vn.update", id, networkTemplate(step.Sets), mergeTemplate)
	}
	return core.NoID, errUsual
}

// networkTemplate empties a value that NICs have too. If its key were removed, they would keep it.
func networkTemplate(edits []plan.Edit) string {
	var t template
	for _, edit := range edits {
		key := cmp.Or(model.KindNetwork.ServerKey(edit.Field).Name, edit.Field.Key.ServerName())
		switch {
		case edit.Field.Is(model.KeyAutomaticVLAN):
			t.value(key, yesOrNo(edit.After))
		case edit.After.IsAbsent() && !model.IsSentToNICs(key):
			t.remove(key)
		default:
			t.value(key, edit.After.Reveal())
		}
	}
	return t.String()
}

// reserve takes addresses from a network for the reservation that into names.
func reserve(ctx context.Context, z zone, parent core.ID, into value.Attrs, step plan.Step) (core.ID, error) {
	size := step.Edit(model.KeyReservedSize)
	into["SIZE"] = value.Number(core.ParseNumber(size.After.Reveal()) - core.ParseNumber(size.Before.Reveal()))
	if first := step.Edit(model.KeyReservedFirst).After.Reveal(); first != "" {
		network, err := readNetwork(ctx, z, parent)
		if err != nil {
			return core.NoID, err
		}
		within, _ := network.RangeOf(first)
		into["AR_ID"] = within.ID.String()
		into[addressKey(first)] = first
	}
	return z.write(ctx, "one.vn.reserve", int(parent), wholeTemplate(into, nil))
}

func addressKey(address string) string {
	if _, err := netip.ParseAddr(address); err != nil {
		return "MAC"
	}
	return model.ServerKeyOf(model.KeyIP, address)
}

func writeHold(ctx context.Context, z zone, id int, edit plan.Edit) (core.ID, error) {
	address := string(edit.Field.Key)
	var t template
	t.section("LEASES", value.Attrs{addressKey(address): address})
	if edit.After.IsAbsent() {
		return z.write(ctx, "one.vn.release", id, t.String())
	}
	return z.write(ctx, "one.vn.hold", id, t.String())
}

// readNetwork does not decrypt: ciphertext that is echoed stays as it is.
func readNetwork(ctx context.Context, z zone, id core.ID) (*model.Network, error) {
	decode := func(n *node) *model.Network { return decodeNetwork(n, n.settingsOf(model.KindNetwork)) }
	return object(ctx, z.Client, decode, "one.vn.info", int(id))
}

// rewriteNetwork sends the steps that go by a fresh read.
func rewriteNetwork(ctx context.Context, z zone, id core.ID, step plan.Step) (core.ID, error) {
	network, err := readNetwork(ctx, z, id)
	switch {
	case err != nil:
		return core.NoID, err
	case step.Op == model.OpReserve:
		return reserve(ctx, z, network.Parent, value.Attrs{"NETWORK_ID": id.String()}, step)
	case step.Sets[0].Field.Section == model.SectionRanges:
		return writeRange(ctx, z, network, step.Sets[0])
	}
	var t template
	groups := model.MembersAfter(network.SecurityGroups, model.SectionSecurityGroups,
		plan.Change{Steps: []plan.Step{step}})
	if len(groups) == 0 {
		t.remove("SECURITY_GROUPS")
	} else {
		t.value("SECURITY_GROUPS", model.JoinIDs(core.Distinct(groups)))
	}
	return z.write(ctx, "one.vn.update", int(id), t.String(), mergeTemplate)
}

// shownOnly are the keys of a range that the server adds when it shows one.
var shownOnly = regexp.MustCompile(`^(USED_LEASES|\w+_END|IP6_ULA|IP6_GLOBAL)$`)

func writeRange(ctx context.Context, z zone, network *model.Network, edit plan.Edit) (core.ID, error) {
	id := int(network.ID)
	old, exists := network.RangeFrom(edit.Field.Key)
	after := old.With(edit.After.Record())
	maps.DeleteFunc(after.Attrs, func(key, _ string) bool { return shownOnly.MatchString(key) })
	var t template
	t.section("AR", after.Attrs)
	switch {
	case exists == edit.Before.IsAbsent():
		return core.NoID, errors.New("the network's ranges have just changed")
	case !exists:
		return z.write(ctx, "one.vn.add_ar", id, t.String())
	case edit.After.IsAbsent() && network.Parent != core.NoID:
		return z.write(ctx, "one.vn.free_ar", id, int(old.ID))
	case edit.After.IsAbsent():
		const evenIfInUse = false
		return z.write(ctx, "one.vn.rm_ar", id, int(old.ID), evenIfInUse)
	case network.WouldCrashServer(old, after):
		return core.NoID, errors.New("an address of the range is on hold now, and oned would crash")
	}
	// The update replaces all keys of the range.
	return z.write(ctx, "one.vn.update_ar", id, t.String())
}

func usersOfNetwork(ctx context.Context, z zone, holder core.Ref) ([]core.Ref, error) {
	network, err := networks.read(ctx, z, holder.ID)
	if err != nil {
		return nil, err
	}
	users, err := z.refsToVMs(ctx, network.VMs)
	for _, router := range network.Routers {
		users = append(users, z.site.RefTo(model.KindRouter, core.Named{ID: router, Name: "#" + router.String()}))
	}
	return users, err
}
