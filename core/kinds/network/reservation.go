package network

import (
	"slices"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var reservationFields = []kind.Field{
	{
		Name:       string(model.KeyReservedFrom),
		Type:       kind.NameOrIDOf(model.KindNetwork),
		Write:      kind.Ops(plan.OpCreate),
		Identifies: true,
		Doc:        "Makes it a reservation of addresses from that network. Any user may make one.",
	},
	{
		Name:         string(model.KeyReservedSize),
		Type:         kind.Whole(1),
		Write:        kind.Ops(plan.OpCreate, model.OpReserve),
		Irreversible: func(*kind.Undo, plan.Edit) *core.FindingText { return msgReservationStays.With() },
		Doc:          "How many addresses a reservation has. It can only grow.",
	},
	{
		Name:  string(model.KeyReservedFirst),
		Type:  kind.Address,
		Write: kind.Ops(plan.OpCreate),
		Doc:   "A new reservation's first address. By default the server chooses.",
	},
}

// parentIn gives the network that a creation reserves from, or nil.
func parentIn(p *kind.Planning, creation plan.Step) *model.Network {
	named := creation.Edit(model.KeyReservedFrom).Names
	if named == nil || !p.HasAll(model.KindNetwork) {
		return nil
	}
	parent, _ := kind.Foreseen(p, model.Networks, named.StandIn().ID)
	return parent
}

// reserve adds the creation of a reservation, and reports whether it could.
func reserve(s *kind.Subject) bool {
	from, _ := s.Want.Find(core.Field{Key: model.KeyReservedFrom})
	size := s.Want.Get(model.KeyReservedSize)
	if !size.Given {
		s.Block(from.Origin, msgReservationNeedsSize.With())
		return false
	}
	parent, isFound := s.Resolve(model.KindNetwork, from.Names())
	if !isFound {
		return false
	}
	edits := []plan.Edit{
		kind.RefEdit(model.KeyReservedFrom, "", parent),
		kind.WordEdit(model.KeyReservedSize, "", size.Value.Reveal()),
	}
	if first := s.Want.Get(model.KeyReservedFirst); first.Given {
		edits = append(edits, kind.WordEdit(model.KeyReservedFirst, "", first.Value.Reveal()))
	}
	account.CreateOwned(s, edits...)
	source := parentIn(s.Planning, s.Steps[0])
	if source != nil {
		account.CheckUsable(s, model.KindNetwork, &source.Resource)
	}
	if source != nil && source.Parent != core.NoID {
		s.Block(from.Origin, msgReservedTwice.With(parent.Name))
	}
	return true
}

// reservedRanges gives the range that the server copies for a new reservation. It gives none if that cannot be
// foreseen: without a first address, or where hardware or IPv6 addresses go with it.
func reservedRanges(parent *model.Network, first, size string) []model.AddressRange {
	for _, source := range parent.Ranges {
		record := source.Record()
		if source.Has(first) && record[model.KeyIP4] != "" && record[model.KeyIP6]+record[model.KeyMAC] == "" {
			record[model.KeyIP4] = first
			record[model.KeySize] = size
			return []model.AddressRange{model.AddressRange{}.With(record)}
		}
	}
	return nil
}

func checkParent(s *kind.Subject) {
	from, isGiven := s.Want.Find(core.Field{Key: model.KeyReservedFrom})
	if !isGiven || s.IsNew() {
		return
	}
	own := networkOf(s.Object).Parent
	if parent, isFound := s.Resolve(model.KindNetwork, from.Names(), own); isFound && parent.ID != own {
		s.Block(from.Origin, msgOtherParent.With(parent.Name))
	}
}

func extendReservation(s *kind.Subject) {
	for _, edit := range s.Diff(string(model.KeyReservedSize)) {
		switch origin := s.Want.Value(edit.Field).Origin; {
		case edit.Before.IsAbsent():
			s.Block(origin, msgIsNoReservation.With())
		case sizeOf(edit) < 0:
			s.Block(origin, msgReservationShrinks.With(edit.Before))
		default:
			s.Store(model.OpReserve, edit)
			if parent, status := kind.Foreseen(s.Planning, model.Networks,
				networkOf(s.Object).Parent); status == core.Seen {
				account.CheckUsable(s, model.KindNetwork, &parent.Resource)
			}
		}
	}
}

// sizeOf gives how many addresses an edit of model.KeyReservedSize takes.
func sizeOf(edit plan.Edit) float64 {
	return core.ParseNumber(edit.After.Reveal()) - core.ParseNumber(edit.Before.Reveal())
}

// chargeReservation counts the addresses that the subject takes from its parent.
func chargeReservation(s *kind.Subject) {
	own := networkOf(s.Object)
	parent, status := kind.Foreseen(s.Planning, model.Networks, own.Parent)
	for _, step := range s.Steps {
		size := sizeOf(step.Edit(model.KeyReservedSize))
		if size == 0 || status != core.Seen {
			continue
		}
		first := step.Edit(model.KeyReservedFirst).After.Reveal()
		hasRoom := func(r model.AddressRange) bool { return r.Size() >= size && (first == "" || r.Has(first)) }
		if !slices.ContainsFunc(parent.Ranges, hasRoom) {
			s.Block(s.Origin, msgNoRangeFits.With(parent.Name, value.Number(size)))
			continue
		}
		charge := capacity.Charge{Meter: capacity.LedgerOf(s.Planning).Addresses(parent), Amount: size, Tested: true}
		capacity.DemandsOf([]capacity.Charge{charge}).Book(s)
		leases := core.Field{Section: model.FamilyNetwork, Key: "leases"}.Member(s.RefTo(model.KindNetwork, parent.ID))
		for _, holders := range capacity.HoldersAfter(s, own.Ownership) {
			capacity.ChargeAhead(s, holders, leases, size)
		}
	}
}

var (
	msgReservationStays = core.DefineFinding(core.CodeIrreversible, "network.reservation-stays",
		"the reservation keeps its new addresses: it cannot shrink.", "")
	msgReservationNeedsSize = core.DefineFinding(core.CodeInvalidValue, "network.reservation-needs-size",
		"a new reservation needs reservation_size.", "Say how many addresses it is to have.")
	msgReservedTwice = core.DefineFinding(core.CodeInvalidValue, "network.reserved-twice",
		"%s is a reservation itself, and nothing can be reserved from one.",
		"Name the network that it is reserved from.")
	msgOtherParent = core.DefineFinding(core.CodeFixedValue, "network.other-parent",
		"the network exists, and is no reservation from %s.",
		"Correct reservation_vnet, or give the new one another name.")
	msgIsNoReservation = core.DefineFinding(core.CodeInvalidValue, "network.is-no-reservation",
		"reservation_size is for a reservation, and this network is none.", "Use an address_range block.")
	msgReservationShrinks = core.DefineFinding(core.CodeFixedValue, "network.reservation-shrinks",
		"the reservation has %s addresses, and cannot shrink.", "Delete it, and make a smaller one with the next plan.")
	msgNoRangeFits = core.DefineFinding(core.CodeNetworkFull, "network.no-range-fits",
		"no range of the network %s has %s such addresses, and a reservation is taken from one.",
		"Reserve fewer, or others.")
)

// wireKeys say which wire a network's NICs are on. The server copies them to a reservation once, when it is made.
var wireKeys = []core.Key{model.KeyType, model.KeyBridge, model.KeyPhysicalDevice, model.KeyVLAN, model.KeyOuterVLAN}

// checkReservationsFollow blocks a change that would put a network and its reservations on different wires.
func checkReservationsFollow(p *kind.Planning) {
	for _, change := range p.ChangesOf(model.KindNetwork) {
		for _, edit := range change.Net() {
			if change.Creates() || edit.Field.Section != "" || !slices.Contains(wireKeys, edit.Field.Key) {
				continue
			}
			var behind []string
			for _, other := range kind.AllForeseen(p, model.Networks) {
				isDeleted := p.ToDelete(p.Site.RefTo(model.KindNetwork, other.Named)) != nil
				if other.Parent == change.Object.ID && !isDeleted && !other.Value(edit.Field).Equal(edit.After) {
					behind = append(behind, other.Name)
				}
			}
			if behind != nil {
				s := p.About(model.KindNetwork, change.Object.StandIn(), core.Origin{})
				s.Block(core.Origin{}, msgReservationsStayBehind.With(edit.Field, core.ListOf(behind), edit.Field))
			}
		}
	}
}

var msgReservationsStayBehind = core.DefineFinding(core.CodeConflict, "network.reservations-stay-behind",
	"its %s changes, and these reservations would keep the old one, which cuts their VMs off: %s.",
	"Give each of them the same %s in this plan.")

// portable names the network's clusters, and has a reservation take the same addresses.
func portable(l kind.Listed, e *kind.Exported) {
	l.ListAll(e, model.SectionClusters)
	network := networkOf(l.Object)
	if network.Parent == core.NoID {
		if network.Tags["BRIDGE"] == "onebr"+network.ID.String() {
			e.Remove(func(setting plan.Setting) bool { return setting.Field.Is(model.KeyBridge) })
			e.Comment("The server chooses the bridge of %s anew, because its name has the network's id.", l.Ref)
		}
		for _, own := range network.Ranges {
			if made := own.TypeFromValues(); made != own.Attrs["TYPE"] {
				e.Comment("The range %s of %s gets the type %s, because it lacks the addresses or the prefix for %s.",
					own.First(), l.Ref, made, own.Attrs["TYPE"])
			}
		}
		return
	}
	first := core.Field{Key: model.KeyReservedFirst}
	address := network.Value(first)
	keepsAddresses := len(network.Ranges) == 1 && kind.Address.Keeps(address.Reveal())
	if keepsAddresses {
		e.Block.Set(first, address)
	} else {
		e.Comment("The server chooses the addresses of %s anew.", l.Ref)
	}
	parent, status := model.Networks.Get(l.Cloud, network.Parent)
	if status == core.Seen && parent.Name == network.Name && parent.Owner.ID == l.Cloud.Site.Caller.ID {
		e.Comment("The reservation %s of %s cannot be made while it has the name of the network that it is from. "+
			"Rename one of the two, and export again.", network.Name, network.Owner.Name)
	}
	if !keepsAddresses || status != core.Seen || reservedRanges(parent, address.Reveal(), "1") == nil {
		e.Remove(func(setting plan.Setting) bool { return setting.Field.Section == sectionRange })
		e.Comment("The address ranges of %s get their settings from the network that it is reserved from.", l.Ref)
	}
}
