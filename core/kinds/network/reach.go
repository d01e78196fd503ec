package network

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// reach sorts the VMs that use an object by what a change of it means to them.
type reach struct {
	// reached and missed are running VMs. later are the others that get the change.
	reached, missed, later []string
	// unseen counts the VMs that the caller cannot read. isForNone says that the change reaches no VM at all.
	unseen    int
	isForNone bool
}

// reachOf reads the VMs. gets reports whether the change is for a VM at all, and is nil if it is for none.
func reachOf(s *kind.Subject, ids []core.ID, gets func(*model.VM) bool) (r reach) {
	r.isForNone = gets == nil
	for _, id := range ids {
		switch vm, status := kind.Get(s.Reader, model.VMs, id); {
		case status == core.Forbidden:
			r.unseen++
		case status != core.Seen:
		case r.isForNone || !gets(vm):
			r.missed = append(r.missed, vm.Name)
		case cmp.Or(vm.Resting, vm.State) == model.Running:
			r.reached = append(r.reached, vm.Name)
		default:
			r.later = append(r.later, vm.Name)
		}
	}
	return r
}

func counted(names []string) core.Message {
	return msgCounted.With(core.Count(len(names), "VM"), core.ListOf(slices.Sorted(slices.Values(names))))
}

// tell reports on a change of what. whyMissed is a sentence.
func (r reach) tell(s *kind.Subject, origin core.Origin, what string, whyMissed core.Message) {
	if len(r.reached) > 0 {
		s.Warn(origin, msgReaches.With(what, counted(r.reached)))
	}
	switch unseen := msgUnseen.With(core.Count(r.unseen, "VM"), s.Site.Caller.Name); {
	case r.unseen == 0:
	case r.isForNone:
		s.Warn(origin, msgMisses.With(what, unseen).Fix(whyMissed))
	default:
		s.Warn(origin, msgMayReach.With(what, unseen))
	}
	if len(r.later) > 0 {
		s.Report(core.Note, origin, msgReachesLater.With(what, counted(r.later)))
	}
	if len(r.missed) > 0 {
		s.Warn(origin, msgMisses.With(what, counted(r.missed)).Fix(whyMissed))
	}
}

// tellAtNextBoot is tell for a value that guests read from their context, which the server makes anew only for a boot.
func (r reach) tellAtNextBoot(s *kind.Subject, what string) {
	if len(r.reached) > 0 {
		s.Warn(s.Origin, msgAfterPowerCycle.With(what, counted(r.reached)))
	}
	r.reached = nil
	r.tell(s, s.Origin, what, msgOwnValue.With())
}

// TellOfNewRules says which VMs get a security group's new rules, and which do not.
func TellOfNewRules(s *kind.Subject, origin core.Origin, group *model.SecurityGroup) {
	isEnforced := func(nic model.Device) bool {
		return slices.Contains(nic.SecurityGroups(), group.ID) && model.EnforcesRules(nic.Attrs["VN_MAD"])
	}
	gets := func(vm *model.VM) bool { return slices.ContainsFunc(vm.Devices(model.SectionNIC), isEnforced) }
	reachOf(s, group.VMs, gets).tell(s, origin, "the rules", msgNoFirewall.With())
}

func serverKeyOf(field core.Field) string {
	if field.Section == core.SectionTags {
		return string(field.Key)
	}
	return model.KindNetwork.ServerKey(field).Name
}

// sentKeys gives the keys of a NIC that the server sets upon an edit, each with its old value. It does so only where
// the NIC still has that.
func sentKeys(edit plan.Edit) value.Attrs {
	sent := value.Attrs{}
	if key := serverKeyOf(edit.Field); model.IsSentToNICs(key) {
		sent[key] = edit.Before.Reveal()
	}
	before := edit.Before.Record()
	after := edit.After.Record()
	for _, key := range []core.Key{model.KeyGateway, model.KeyDNS} {
		if before != nil && after != nil && before[key] != after[key] {
			sent[key.ServerName()] = before[key]
		}
	}
	return sent
}

func isSentToNICs(step plan.Step) bool {
	return step.Op == plan.OpUpdate &&
		slices.ContainsFunc(step.Sets, func(edit plan.Edit) bool { return len(sentKeys(edit)) > 0 })
}

// tellOfReach says which of the VMs on a network get each of its new values.
func tellOfReach(s *kind.Subject, network *model.Network) {
	// A list of networks has no leases, and so lacks the VMs that the server has forgotten.
	if len(s.Steps) == 0 || s.IsNew() || network.Leased == 0 || !s.Has(model.KindNetwork, network.ID) ||
		len(network.VMs) == 0 {
		return
	}
	var unsent []string
	for _, edit := range (plan.Change{Steps: s.Steps}).Net() {
		switch field := edit.Field; {
		case len(sentKeys(edit)) > 0:
			tellOfSent(s, network, edit)
		case field.Is(model.KeySearchDomain):
			s.Note(msgAtNextBoot.With(field, core.Count(len(network.VMs), "VM")))
		case field.Section == model.SectionSecurityGroups:
			unsent = append(unsent, string(field.Section))
		case model.KindNetwork.ServerKey(field).Name != "":
			unsent = append(unsent, field.String())
		}
	}
	if len(unsent) > 0 {
		reachOf(s, network.VMs, nil).tell(s, s.Origin, core.List(slices.Compact(unsent), "and"), msgOnlyNewNICs.With())
	}
}

func tellOfSent(s *kind.Subject, network *model.Network, edit plan.Edit) {
	what := edit.Field.String()
	within, isOfRange := network.RangeFrom(edit.Field.Key)
	if isOfRange {
		what = "the range from " + within.First()
	}
	isConcerned := func(nic model.Device) bool {
		return nic.IDUnder("NETWORK_ID") == network.ID && (!isOfRange || nic.IDUnder("AR_ID") == within.ID)
	}
	hasOldValue := func(nic model.Device) bool {
		for key, old := range sentKeys(edit) {
			if isConcerned(nic) && nic.Attrs[key] == old {
				return true
			}
		}
		return false
	}
	concerned := slices.DeleteFunc(slices.Clone(network.VMs), func(id core.ID) bool {
		vm, status := kind.Get(s.Reader, model.VMs, id)
		return status == core.Seen &&
			!slices.ContainsFunc(vm.Devices(model.SectionNIC, model.SectionAlias), isConcerned)
	})
	isForgotten := func(id core.ID) bool { return slices.Contains(network.Forgotten, id) }
	forgotten := slices.DeleteFunc(slices.Clone(concerned), func(id core.ID) bool { return !isForgotten(id) })
	reachOf(s, forgotten, nil).tell(s, s.Origin, what, msgForgotten.With())
	concerned = slices.DeleteFunc(concerned, isForgotten)
	if isOfRange {
		gets := func(vm *model.VM) bool {
			return slices.ContainsFunc(vm.Devices(model.SectionNIC, model.SectionAlias), hasOldValue)
		}
		reachOf(s, concerned, gets).tellAtNextBoot(s, what)
		return
	}
	// The host has no device for an alias, and the dummy driver changes nothing there.
	isOnHost := func(nic model.Device) bool { return hasOldValue(nic) && nic.Attrs["VN_MAD"] != "dummy" }
	gets := func(vm *model.VM) bool { return slices.ContainsFunc(vm.Devices(model.SectionNIC), isOnHost) }
	reachOf(s, concerned, gets).tell(s, s.Origin, what, msgOwnValueOrNoDevice.With())
}

// WarnIfAllIsAllowed tells of a NIC or a network that gets a security group, and keeps the one that lets everything in.
func WarnIfAllIsAllowed(s *kind.Subject, origin core.Origin, what string, groups []core.ID) {
	group, status := model.SecurityGroups.Get(s.Cloud, model.DefaultSecurityGroup)
	if status != core.Seen || !slices.Contains(groups, group.ID) {
		return
	}
	after := *group
	after.Rules = s.Planned(s.RefTo(model.KindSecurityGroup, group.ID)).Value(core.Field{Key: model.KeyRule}).
		Or(group.Rules)
	if after.LetsAllIn() {
		s.Warn(origin, msgAllowsAllAnyway.With(what, group.Name))
	}
}

var (
	msgCounted = core.DefineMessage("network.counted", "%s (%s)")
	msgReaches = core.DefineFinding(core.CodeReachesVMs, "network.reaches",
		"the change of %s reaches %s at once, which can cut their traffic. The step waits until they have it.", "")
	msgUnseen   = core.DefineMessage("network.unseen", "%s that %s cannot see")
	msgMayReach = core.DefineFinding(core.CodeReachesVMs, "network.may-reach",
		"the change of %s may reach %s at once, which can cut their traffic.", "")
	msgReachesLater = core.DefineFinding(core.CodeTakesEffect, "network.reaches-later",
		"the change of %s reaches %s when they next run.", "")
	msgMisses     = core.DefineFinding(core.CodeMissesVMs, "network.misses", "the change of %s does not reach %s.", "")
	msgNoFirewall = core.DefineMessage("network.no-firewall",
		"The driver of their network enforces no security group.")
	msgOwnValue  = core.DefineMessage("network.own-value", "Their NICs have values of their own.")
	msgForgotten = core.DefineMessage("network.forgotten",
		"The server has lost track of them, since another of their NICs here was detached. Attach their NICs anew.")
	msgOwnValueOrNoDevice = core.DefineMessage("network.own-value-or-no-device",
		"Their NICs have values of their own, are aliases, or have the driver dummy.")
	msgAfterPowerCycle = core.DefineFinding(core.CodeTakesEffect, "network.after-power-cycle",
		"the change of %s reaches the guests of %s only when they are powered off and started again.",
		"onetui do restart does that.")
	msgOnlyNewNICs = core.DefineMessage("network.only-new-nics",
		"Only new NICs get it, and a restart does not help. Change those VMs too, or attach their NICs anew.")
	msgAtNextBoot = core.DefineFinding(core.CodeTakesEffect, "network.at-next-boot",
		"%s reaches the network's %s at their next boot.", "")
	msgAllowsAllAnyway = core.DefineFinding(core.CodeSideEffect, "network.allows-all-anyway",
		"%s also has the security group %s, which lets everything in, so another group restricts nothing.",
		"To restrict it, give security_groups = { only = [...] }.")
)
