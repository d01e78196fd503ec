package network

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The blocks and the set by which a spec speaks of model.SectionRanges and model.SectionHeld.
const (
	sectionRange core.Section = "address_range"
	sectionHolds core.Section = "hold_ips"
)

var addressSections = []core.Section{sectionRange, sectionHolds, model.SectionRanges, model.SectionHeld}

var rangeBlock = kind.Part{
	Of:            model.KindRange,
	By:            kind.ByKeys,
	HasNoID:       true,
	MayBeComplete: true,
	Keys:          []core.Key{model.KeyIP4, model.KeyIP6, model.KeyMAC},
	Fields: []kind.Field{
		{Name: string(model.KeyIP4), Type: addressOf("IPv4", "192.0.2.100", netip.Addr.Is4), Doc: "Its first address."},
		{
			Name: string(model.KeyIP6),
			Type: addressOf("IPv6", "2001:db8::100", netip.Addr.Is6),
			Doc:  "Its first IPv6 address, beside `ip4` or alone.",
		},
		{
			Name: string(model.KeyMAC),
			Type: kind.HardwareAddress,
			Doc:  "Its first hardware address. Beside IP addresses, the default is the server's choice.",
		},
		{Name: string(model.KeySize), Type: kind.Whole(1), Doc: "How many addresses it has. A new one needs that."},
		{Name: string(model.KeyPrefixLength), Type: kind.Whole(1), Doc: "Required with `ip6`."},
		{
			Name: string(model.KeyGlobalPrefix),
			Type: addressOf("IPv6", "2001:db8::", netip.Addr.Is6),
			Doc:  "For IPv6 addresses that are made from the hardware addresses.",
		},
		{Name: string(model.KeyGateway), Type: kind.OrNull(kind.Address), Doc: "In place of the network's."},
		{Name: string(model.KeyDNS), Type: kind.OrNull(serversType), Doc: "In place of the network's."},
		{Name: string(model.KeyVLAN), Type: kind.OrNull(kind.Whole(1)), Doc: "In place of the network's."},
		{Name: "network_address", Type: kind.OrNull(kind.Address), Doc: "In place of the network's."},
		{Name: "network_mask", Type: kind.OrNull(kind.Address), Doc: "In place of the network's."},
		{
			Name: string(model.KeySecurityGroups),
			Type: kind.ListOf("security groups"),
			Doc:  "Those that each new NIC gets, beside the network's.",
		},
		{Name: kind.Delete.Name, Type: kind.Boolean, Doc: "Removes it."},
	},
	Extra: &kind.Extra{Attributes: map[string]string{"IP": string(model.KeyIP4)}, Generated: model.IsGeneratedInRange},
}

var rangeFields = []kind.Field{
	{Name: string(sectionRange), Type: rangeBlock, Doc: "A run of addresses. It is added if it is missing."},
	{
		Name: string(model.SectionRanges),
		Type: kind.Keyed{
			Order:   append(slices.Clone(rangeBlock.Keys), model.KeySize),
			Refers:  map[core.Key]core.Kind{model.KeySecurityGroups: model.KindSecurityGroup},
			Accepts: isRange,
		},
		Write:   append(slices.Clone(memberSteps), plan.OpUpdate),
		Label:   "address range",
		Command: true,
	},
	{
		Name: string(sectionHolds),
		Type: kind.Items{
			Whole:     core.Field{Key: core.Key(sectionHolds)},
			Separator: ",",
			Split:     func(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) },
			Read:      readAddress,
			Keys:      func(address string) []core.Key { return []core.Key{core.Key(address)} },
			Adds:      "addresses, between commas",
			Removes:   "addresses, between commas",
		},
		Doc: "Addresses that no VM is to get.",
	},
	{
		Name:    string(model.SectionHeld),
		Type:    kind.Entries{Accepts: func(key core.Key) bool { return isAddress(string(key)) }},
		Write:   memberSteps,
		Label:   "hold",
		Command: true,
	},
}

func addressOf(version, example string, isOfVersion func(netip.Addr) bool) kind.Scalar {
	parse := func(literal kind.Literal) (value.Value, *kind.SpecError) {
		if address, err := netip.ParseAddr(literal.Text); err != nil || !isOfVersion(address) {
			return value.Value{}, kind.CannotBe(literal).Fix("Give an %s address, such as %q.", version, example)
		}
		return kind.Address.Parse(literal)
	}
	return kind.Scalar{Doc: "an " + version + " address", Parse: parse, Quoted: true}
}

func isAddress(text string) bool { return kind.Address.Keeps(text) || kind.HardwareAddress.Keeps(text) }

func readAddress(text string, _ bool) (map[core.Key]string, *kind.SpecError) {
	address, fault := kind.Address.Parse(kind.Literal{Text: text})
	if hardware, isNone := kind.HardwareAddress.Parse(kind.Literal{Text: text}); isNone == nil {
		address = hardware
		fault = nil
	}
	return map[core.Key]string{core.Key(address.Reveal()): address.Reveal()}, fault
}

func isRange(first core.Key, record value.Record) bool {
	for key := range record {
		_, isKnown := rangeBlock.Scalar(key)
		if !isKnown && !rangeBlock.IsExtra(core.Key(key.ServerName())) || key == core.KeyDelete {
			return false
		}
	}
	return model.AddressRange{}.With(record).First() == string(first)
}

// writeAddresses releases first and holds last, so that a range is changed while it has the fewest holds. Ranges go
// before others come, which may have their addresses.
func writeAddresses(s *kind.Subject) {
	var edits []plan.Edit
	for _, wish := range s.RecordWishes(model.SectionRanges, sectionRange) {
		// The ranges of a reservation follow from its size, so a complete block need not list them.
		if networkOf(s.Object).Parent != core.NoID && wish.Record == nil && wish.Origin == s.Origin &&
			s.IsComplete(sectionRange) && !s.Want.HasAny(sectionRange) {
			continue
		}
		maps.DeleteFunc(wish.Record, func(key core.Key, text string) bool {
			return model.IsRangeDefault(key.ServerName(), text)
		})
		edit, differs := s.RecordEdit(wish.Field, withoutPresentMAC(s, wish.Field, wish.Record))
		if differs && isSound(s, edit, wish.Origin) {
			if now, _ := networkOf(s.Object).RangeFrom(wish.Field.Key); edit.After.IsAbsent() {
				edit.LosesSecrets = secretsOf(now)
			}
			edits = append(edits, edit)
		}
	}
	if len(edits) > 0 {
		defer s.WarnUnlessAdmin()
	}
	edits = append(edits, holdEdits(s)...)
	turnOf := func(edit plan.Edit) int {
		turn := slices.Index([]plan.Op{plan.OpRemoveMember, plan.OpUpdate, plan.OpAddMember}, kind.OpFor(edit)) - 1
		if edit.Field.Section == model.SectionHeld {
			return 2 * turn
		}
		return turn
	}
	slices.SortStableFunc(edits, func(a, b plan.Edit) int { return turnOf(a) - turnOf(b) })
	for _, edit := range edits {
		s.Store(kind.OpFor(edit), edit)
	}
}

// withoutPresentMAC drops a hardware address that the range has already, and that its record leaves out.
func withoutPresentMAC(s *kind.Subject, field core.Field, wanted value.Record) value.Record {
	now, _ := networkOf(s.Object).RangeFrom(field.Key)
	if mac := wanted[model.KeyMAC]; mac != "" && mac == now.Attrs["MAC"] && now.Record()[model.KeyMAC] == "" {
		wanted = maps.Clone(wanted)
		delete(wanted, model.KeyMAC)
	}
	return wanted
}

func holdEdits(s *kind.Subject) (edits []plan.Edit) {
	var held []string
	for _, field := range s.Object.FieldsIn(model.SectionHeld) {
		held = append(held, string(field.Key))
	}
	wanted := map[core.Key]bool{}
	whole := s.WholeText(sectionHolds, func(core.Field) value.Value { return value.Optional(strings.Join(held, ",")) })
	if whole.Given {
		for _, address := range held {
			wanted[core.Key(address)] = false
		}
		for address := range strings.FieldsSeq(strings.ReplaceAll(whole.Value.Reveal(), ",", " ")) {
			wanted[core.Key(address)] = true
		}
	}
	for _, wish := range s.Want.In(model.SectionHeld) {
		wanted[wish.Field.Key] = wish.Adds()
	}
	for address, isWanted := range core.Sorted(wanted) {
		field := core.Field{Section: model.SectionHeld, Key: address}
		if now := s.Object.Value(field); now != value.Membership(isWanted) {
			edits = append(edits, plan.Edit{Field: field, Before: now, After: value.Membership(isWanted)})
		}
	}
	return edits
}

// isSound blocks a range that is incomplete, or that has a value which the server would ignore.
func isSound(s *kind.Subject, edit plan.Edit, origin core.Origin) bool {
	before := edit.Before.Record()
	after := edit.After.Record()
	first := edit.Field.Key
	now, _ := networkOf(s.Object).RangeFrom(first)
	takesPrefix := now.Attrs["TYPE"] == "IP6" || now.Attrs["TYPE"] == "IP4_6"
	var problem *core.FindingText
	switch {
	case after == nil:
	case before != nil && before[model.KeyMAC] != after[model.KeyMAC]:
		problem = msgRangeKeepsMAC.With(first)
	case before != nil && before[model.KeyShared] != after[model.KeyShared]:
		problem = msgRangeKeepsSharing.With(first)
	case after[model.KeySize] == "":
		problem = msgRangeNeeds.With(first, model.KeySize)
	case after[model.KeyIP6] != "" && after[model.KeyPrefixLength] == "":
		problem = msgRangeNeeds.With(first, model.KeyPrefixLength)
	case before != nil && (before[model.KeyIP6] != after[model.KeyIP6] ||
		!takesPrefix && after[model.KeyGlobalPrefix] != ""):
		problem = msgRangeKeepsType.With(first)
	case !(model.AddressRange{}).With(after).Fits():
		problem = msgRangeTooLong.With(first)
	}
	if networkOf(s.Object).Parent != core.NoID && before[model.KeySize] != after[model.KeySize] {
		problem = msgRangesOfReservation.With()
	}
	if problem != nil {
		s.Block(origin, problem)
	}
	return problem == nil
}

// checkAddresses follows the network through the subject's steps, and blocks those that would do harm or be refused.
func checkAddresses(s *kind.Subject, network *model.Network) {
	for _, step := range s.Steps {
		var problem *core.FindingText
		switch edit := step.Sets[0]; edit.Field.Section {
		case model.SectionRanges:
			problem = rangeProblem(network, edit)
		case model.SectionHeld:
			problem = holdProblem(network, edit)
		default:
			if step.Op != plan.OpCreate && step.Op != model.OpReserve ||
				len(network.Ranges) > 0 && step.Op == plan.OpCreate {
				continue
			}
		}
		if problem != nil {
			s.Block(s.Origin, problem)
		}
		network = network.After(plan.Change{Steps: []plan.Step{step}})
	}
}

func rangeProblem(network *model.Network, edit plan.Edit) *core.FindingText {
	first := edit.Field.Key
	old, _ := network.RangeFrom(first)
	after := old.With(edit.After.Record())
	for _, other := range network.Ranges {
		if other.First() != string(first) && after.Overlaps(other) && after.Size() > old.Size() {
			return msgOverlap.With(first, other.First())
		}
	}
	var outside []string
	for _, lease := range network.Leases {
		if old.Attrs != nil && lease.Range == old.ID && !after.Has(lease.Addresses[0]) {
			outside = append(outside, lease.Addresses[0])
		}
	}

	switch {
	case len(outside) > 0:
		return msgRangeInUse.With(first, core.ListOf(outside))
	case old.Attrs != nil && network.WouldCrashServer(old, after):
		return msgWouldCrash.With(first)
	}
	return nil
}

func holdProblem(network *model.Network, edit plan.Edit) *core.FindingText {
	address := string(edit.Field.Key)
	_, isInside := network.RangeOf(address)
	_, hasUnknownRange := network.RangeFrom("")
	switch _, isTaken := network.LeaseOf(address); {
	case edit.After.IsAbsent():
	case !isInside && !hasUnknownRange:
		return msgHoldOutside.With(address)
	case isTaken:
		return msgHoldTaken.With(address)
	}
	return nil
}

// warnOfNeighbours tells of another network that gives out the same addresses on the same wire.
func warnOfNeighbours(s *kind.Subject, network *model.Network) {
	addsAddresses := func(step plan.Step) bool {
		return step.Sets[0].Field.Section == model.SectionRanges && step.Op != plan.OpRemoveMember
	}
	bridge := network.Tags["BRIDGE"]
	if bridge == "" || network.Parent != core.NoID || !slices.ContainsFunc(s.Steps, addsAddresses) {
		return
	}
	for _, other := range kind.AllForeseen(s.Planning, model.Networks) {
		isOnSameWire := other.Tags["BRIDGE"] == bridge && other.Tags["VLAN_ID"] == network.Tags["VLAN_ID"]
		overlaps := func(r model.AddressRange) bool { return slices.ContainsFunc(other.Ranges, r.Overlaps) }
		if isOnSameWire && other.ID != s.Ref.ID && other.Parent == core.NoID &&
			slices.ContainsFunc(network.Ranges, overlaps) {
			s.Warn(s.Origin, msgNeighbourOverlaps.With(other.Name, bridge))
			return
		}
	}
}

var (
	msgRangeKeepsMAC = core.DefineFinding(core.CodeFixedValue, "network.range-keeps-mac",
		"the range from %s keeps the hardware addresses that it was made with.",
		"Remove mac. Or delete the range, and add it anew with the next plan.")
	msgRangeKeepsSharing = core.DefineFinding(core.CodeFixedValue, "network.range-keeps-sharing",
		"the range from %s keeps the SHARED that it was made with.", "Delete it, and add it anew with the next plan.")
	msgRangeNeeds = core.DefineFinding(core.CodeInvalidValue, "network.range-needs",
		"the network has no range from %s, and a new one needs its %s.", "Give that, or correct the address.")
	msgRangeKeepsType = core.DefineFinding(core.CodeFixedValue, "network.range-keeps-type",
		"the range from %s keeps the IPv6 addresses that it was made with.",
		"Delete it, and add it anew with the next plan.")
	msgRangeTooLong = core.DefineFinding(core.CodeInvalidValue, "network.range-too-long",
		"the range from %s would pass the last address that there is.", "Give a smaller size.")
	msgRangesOfReservation = core.DefineFinding(core.CodeFixedValue, "network.ranges-of-reservation",
		"a reservation has its addresses from another network.", "For more of them, raise reservation_size.")
	msgOverlap = core.DefineFinding(core.CodeOverlap, "network.overlap",
		"the range from %s would overlap the one from %s, and the server would give one address to two VMs.",
		"Choose another first address, or a smaller size.")
	msgRangeInUse = core.DefineFinding(core.CodeInUse, "network.range-in-use",
		"the range from %s would lose addresses that are taken: %s.",
		"Release or detach those first. For NICs, that takes a plan of its own.")
	msgWouldCrash = core.DefineFinding(core.CodeCrashesServer, "network.would-crash",
		"the range from %s has an address on hold, and oned crashes if a value that NICs inherit from such a range, "+
			"like its gateway, is changed.",
		"Release its holds in this plan, with hold_ips = { remove = [...] }, and add them again with the next.")
	msgHoldOutside = core.DefineFinding(core.CodeInvalidValue, "network.hold-outside",
		"%s is in none of the network's ranges, so it cannot be held.", "Correct the address, or add a range.")
	msgHoldTaken = core.DefineFinding(core.CodeInUse, "network.hold-taken",
		"%s is taken by a VM or a reservation, so it cannot be held.", "Leave it out.")
	msgNeighbourOverlaps = core.DefineFinding(core.CodeOverlap, "network.neighbour-overlaps",
		"the network %s has some of the same addresses on the bridge %s, so two VMs can get the same one.",
		"Choose other addresses, unless no host has both networks.")
)

// withFirstRangeKeys implements kind.Watch.AsFirstSeen.
func withFirstRangeKeys(fact history.Fact) history.Fact {
	if fact.Section == sectionRange {
		return history.Fact{}
	}
	if fact.Section == model.SectionRanges {
		fact.Value = model.FirstRangeKeys(fact.Value.Record()).Value()
	}
	return fact
}

// secretsOf gives the fields of the keys that a range's record goes without.
func secretsOf(r model.AddressRange) (fields []core.Field) {
	for _, key := range r.SecretKeys() {
		fields = append(fields, kind.Labelled(sectionRange, model.KindRange, r.First()).With(key))
	}
	return fields
}

// secretsOfRanges names the secrets that an export of the ranges goes without.
func secretsOfRanges(l kind.Listed) (settings []plan.Setting) {
	for _, r := range networkOf(l.Object).Ranges {
		for _, field := range secretsOf(r) {
			settings = append(settings, plan.Setting{Field: field, Value: value.Sealed()})
		}
	}
	return settings
}

// comesWithRange implements kind.Watch.ComesWith.
func comesWithRange(edit plan.Edit, step plan.Step) bool {
	isEdited := func(lost core.Field) bool { return lost.Address() == edit.Field.Address() }
	losesIt := func(set plan.Edit) bool { return slices.ContainsFunc(set.LosesSecrets, isEdited) }
	return slices.ContainsFunc(step.Sets, losesIt)
}
