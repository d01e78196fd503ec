package network

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/host"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func networkOf(object core.Object) *model.Network { return object.(*model.Network) }

// blank gives a network that has just been created, before any of its values: as a reservation from parent, unless
// that is nil.
func blank(p *kind.Planning, parent *model.Network) *model.Network {
	network := &model.Network{
		Resource:       account.NewResource(p, model.KindNetwork),
		Parent:         core.NoID,
		Clusters:       []core.ID{host.DefaultCluster},
		SecurityGroups: []core.ID{model.DefaultSecurityGroup},
		HasLeases:      true,
	}
	if parent != nil {
		network.Parent = parent.ID
		network.Settings = parent.Settings
		network.HasAutomaticVLAN = parent.HasAutomaticVLAN
		network.Clusters = parent.Clusters
		// The server gives a reservation the default group even if its parent lacks that.
		network.SecurityGroups = core.Distinct(slices.Concat(network.SecurityGroups, parent.SecurityGroups))
	}
	return network
}

func foresee(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	if now == nil {
		now = blank(p, parentIn(p, change.Steps[0]))
	}
	return networkOf(now).After(change)
}

func create(s *kind.Subject) core.Object {
	switch {
	case s.Want.Get(model.KeyReservedFrom).Given:
		if !reserve(s) {
			return nil
		}
	case s.Want.Get(model.KeyType).Given:
		s.SetObject(blank(s.Planning, nil))
		var names []string
		for _, field := range settingFields {
			names = append(names, field.Name)
		}
		edits := s.Diff(names...)
		for i := range edits {
			edits[i].Before = value.Value{}
		}
		account.CreateOwned(s, edits...)
		s.WarnUnlessAdmin()
	default:
		s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreate.With()))
		return nil
	}
	s.AwaitLast(plan.AwaitSettled, Timeout)
	created := networkOf(foresee(s.Planning, nil, plan.Change{Object: s.Ref, Steps: s.Steps}))
	created.HasAutomaticVLAN = created.HasAutomaticVLAN || s.Steps[0].Edit(model.KeyAutomaticVLAN).After.IsTrue()
	if parent := parentIn(s.Planning, s.Steps[0]); parent != nil {
		first := s.Steps[0].Edit(model.KeyReservedFirst).After.Reveal()
		size := s.Steps[0].Edit(model.KeyReservedSize).After.Reveal()
		if ranges := reservedRanges(parent, first, size); ranges != nil {
			created.Ranges = ranges
		}
	}
	return created
}

func update(s *kind.Subject) {
	isAboutAddresses := func(section core.Section) bool { return s.Want.HasAny(section) || s.IsComplete(section) }
	if !s.IsNew() && slices.ContainsFunc(addressSections, isAboutAddresses) && !hasLeases(s) {
		return
	}
	account.UpdateOwnedBy(s, func() {
		checkFixedValues(s)
		account.WriteOwn(s, slices.Concat(kind.Strings(addressSections), []string{
			string(model.SectionClusters), string(model.KeyReservedSize),
		})...)
		host.WriteClusters(s, model.SectionNetworks)
		extendReservation(s)
		writeAddresses(s)
		resend(s)
	})
}

// hasLeases asks for the read that tells which of the subject's addresses are taken, if any is.
func hasLeases(s *kind.Subject) bool {
	return networkOf(s.Object).Leased == 0 || s.Has(s.Ref.Kind, s.Ref.ID)
}

func checkFixedValues(s *kind.Subject) {
	network := networkOf(s.Object)
	automatic := s.Want.Get(model.KeyAutomaticVLAN)
	if automatic.Given && automatic.Value.IsTrue() != network.HasAutomaticVLAN {
		s.Block(automatic.Origin, s.Fixed(model.KeyAutomaticVLAN))
	}
	if vlan := s.Want.Get(model.KeyVLAN); vlan.Given && network.HasAutomaticVLAN {
		s.Block(vlan.Origin, msgVLANIsAutomatic.With())
	}
	checkParent(s)
}

func resend(s *kind.Subject) {
	network := networkOf(s.Object)
	switch field := (core.Field{Key: model.KeyUnreached}); {
	case len(network.Failed) == 0 || slices.ContainsFunc(s.Steps, isSentToNICs):
	case s.Want.Value(field).Value.IsTrue():
		s.Store(model.OpResendSettings, plan.Edit{Field: field, Before: network.Value(field), After: value.Bool(true)})
		s.AwaitLast(plan.AwaitChanged, Timeout)
	default:
		s.Warn(s.Origin, msgNotReached.With(model.SomeIDs(network.Failed), network.ID))
	}
}

func check(s *kind.Subject) {
	if len(s.Steps) == 0 {
		return
	}
	now := networkOf(s.Object)
	after := now.After(plan.Change{Object: s.Ref, Steps: s.Steps})
	if s.IsNew() || slices.ContainsFunc(s.Steps, func(step plan.Step) bool { return step.Op == plan.OpUpdate }) {
		checkDriver(s, now, after)
	}
	checkRights(s)
	checkAddresses(s, now)
	warnOfNeighbours(s, after)
	chargeReservation(s)
	tellOfReach(s, now)
	for i, step := range s.Steps {
		if isSentToNICs(step) && len(now.VMs) > 0 {
			s.Steps[i].Await = plan.AwaitSettled
			s.Steps[i].Timeout = Timeout
		}
	}
	addsGroup := func(step plan.Step) bool {
		return step.Op == plan.OpAddMember && step.Sets[0].Field.Section == model.SectionSecurityGroups
	}
	if slices.ContainsFunc(s.Steps, addsGroup) {
		WarnIfAllIsAllowed(s, s.Origin, "the network", after.SecurityGroups)
		if driver := after.Tags["VN_MAD"]; !model.EnforcesRules(driver) {
			s.Warn(s.Origin, msgDriverIgnoresRules.With(driver))
		}
	}
}

// vlanKeys are those that a plain user may set only within the VLAN rules of their group.
var vlanKeys = []string{"VLAN_ID", "OUTER_VLAN_ID", "CVLANS", "VLAN_TAGGED_ID"}

// checkRights tells a plain user of the settings that the server keeps for admins.
func checkRights(s *kind.Subject) {
	for _, step := range s.Steps {
		if step.Op != plan.OpUpdate || s.Site.Caller.IsAdmin() {
			continue
		}
		for _, edit := range step.Sets {
			key := serverKeyOf(edit.Field)
			origin := s.Want.Value(edit.Field).Origin
			if s.MayEdit(model.KindNetwork, core.Field{Key: core.Key(key)}, origin) && slices.Contains(vlanKeys, key) {
				s.Warn(origin, msgNeedsVLANRule.With(s.Site.Caller.Name, edit.Field))
			}
		}
	}
}

func recheck(s *kind.Subject) {
	now := core.Object(blank(s.Planning, nil))
	if !s.IsNew() {
		now, _ = s.Current(s.Ref.Kind, s.Ref.ID)
	}
	if now == nil {
		return
	}
	if s.SetObject(now); s.IsNew() || hasLeases(s) {
		checkAddresses(s, networkOf(now))
	}
}

// checkDriver requires what the network's driver needs. The server checks that only at a creation.
func checkDriver(s *kind.Subject, before, network *model.Network) {
	driver := network.Tags["VN_MAD"]
	lacks := func(key core.Key) bool { return network.Value(core.Field{Key: key}).IsAbsent() }
	var missing core.Key
	switch isVLAN := driver == "802.1Q" || driver == "vxlan"; {
	case network.Parent != core.NoID:
	case driver == "dummy" && lacks(model.KeyBridge):
		missing = model.KeyBridge
	case isVLAN && lacks(model.KeyPhysicalDevice):
		missing = model.KeyPhysicalDevice
	case isVLAN && lacks(model.KeyVLAN) && !network.HasAutomaticVLAN:
		missing = model.KeyVLAN + " or " + model.KeyAutomaticVLAN
	case driver == "ovswitch_vxlan" && lacks(model.KeyOuterVLAN) &&
		(s.IsNew() || driver != before.Tags["VN_MAD"] || before.Tags["OUTER_VLAN_ID"] != ""):
		missing = model.KeyOuterVLAN
	}
	if missing != "" {
		s.Block(s.Origin, msgDriverNeeds.With(driver, missing))
	}
	const highestVLAN = 4094
	if driver == "802.1Q" && core.ParseNumber(network.Tags["VLAN_ID"]) > highestVLAN {
		s.Block(s.Want.Get(model.KeyVLAN).Origin, msgVLANTooHigh.With(highestVLAN))
	}
}

// prepareDeletion releases the addresses on hold: the server counts them as in use.
func prepareDeletion(s *kind.Subject) {
	account.UnlockForDeletion(s)
	if !hasLeases(s) {
		return
	}
	for _, field := range s.Object.FieldsIn(model.SectionHeld) {
		s.Store(plan.OpRemoveMember, plan.Edit{Field: field, Before: value.Member})
	}
}

// exports leaves out what the server chooses. A reservation has copies of its parent's settings, which change apart.
func exports(l kind.Listed) []core.Field {
	network := networkOf(l.Object)

	return slices.DeleteFunc(l.Def.StatedFields(l), func(f core.Field) bool {
		isEmpty := network.Value(f) == value.Plain("") || f.Is(model.KeyAutomaticVLAN) && !network.HasAutomaticVLAN
		isServers := f.Is(model.KeyReservedFirst) || f.Is(model.KeyVLAN) && network.HasAutomaticVLAN
		return isEmpty || isServers
	})
}

func exportParts(l kind.Listed) (settings []plan.Setting) {
	if parent := networkOf(l.Object).Parent; parent != core.NoID {
		settings = append(settings, l.Naming(core.Field{Key: model.KeyReservedFrom}, model.KindNetwork, parent))
	}
	settings = append(settings, l.RecordsAsParts(model.SectionRanges, sectionRange)...)
	for _, held := range l.Object.FieldsIn(model.SectionHeld) {
		field := core.Field{Section: sectionHolds, Key: held.Key}
		settings = append(settings, plan.Setting{Field: field, Value: value.Plain(string(held.Key))})
	}
	return settings
}

var (
	msgNeedsVLANRule = core.DefineFinding(core.CodeUnchecked, "network.needs-vlan-rule",
		"%s may set %s only if a VLAN rule of their group allows that value.",
		"If the server refuses, run this as a member of the oneadmin group.")
	msgHowToCreate = core.DefineMessage("network.how-to-create",
		"To create it, give its type, or reservation_vnet.")
	msgVLANIsAutomatic = core.DefineFinding(core.CodeFixedValue, "network.vlan-is-automatic",
		"the server chooses this network's VLAN, and would ignore vlan_id.", "Remove vlan_id.")
	msgNotReached = core.DefineFinding(core.CodeMissesVMs, "network.not-reached",
		"the server has failed to send this network's settings to the VMs with the id %s.",
		"Look at their logs, and then run onetui do resend-settings %s.")
	msgDriverIgnoresRules = core.DefineFinding(core.CodeSideEffect, "network.driver-ignores-rules",
		"the driver %s enforces no security group, so these restrict nothing.",
		`For a bridge with a firewall, use type = "fw".`)
	msgDriverNeeds = core.DefineFinding(core.CodeInvalidValue, "network.driver-needs",
		"a network of the type %s needs %s.", "Give that.")
	msgVLANTooHigh = core.DefineFinding(core.CodeInvalidValue, "network.vlan-too-high", "802.1Q has no VLAN above %s.",
		"Choose a lower one.")
)
