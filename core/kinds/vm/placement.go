package vm

import (
	"slices"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// checkPlacement tells when no host can take the VM, however empty, or all together have too little left.
// All else is the scheduler's to decide.
func checkPlacement(d draft) {
	if !d.needsScheduler() {
		return
	}
	d.Note(msgSchedulerDecides.With())
	if d.addsHosts && slices.ContainsFunc(d.Steps, resizesOnHost) {
		d.Warn(d.Origin, msgNewHostUnknown.With())
	}
	warnOfOwnerWithoutHosts(d.target)
	if !d.Site.Caller.IsAdmin() || d.addsHosts || !d.HasAll(model.KindHost) {
		return
	}
	size := capacity.CountedSize(d.Site, d.vm)
	for _, edit := range d.size {
		size[edit.Field.Key] = core.ParseNumber(edit.After.Reveal())
	}
	var barred *core.FindingText
	for _, host := range model.Hosts.All(d.Cloud) {
		if d.platform.NewStatus(host) == model.Enabled {
			return // it has yet to report its size
		}
		if !isLargeEnough(d.target, host, size) {
			continue
		}
		barred = barredFrom(d.target, d.platform.ClusterOf(host), size)
		if barred == nil {
			checkTotalRoom(d.target, size)
			return
		}
	}
	if barred != nil {
		// The scheduler would leave the VM pending without a word.
		d.Block(d.Origin, barred)
		return
	}
	if slices.ContainsFunc(d.Steps, resizesOnHost) {
		// The server would refuse the resize, after the VM has been woken for it.
		d.Block(d.Origin, msgNoHostForResize.With())
		return
	}
	d.Warn(d.Origin, msgNoHostLargeEnough.With())
}

// warnOfOwnerWithoutHosts goes by the ACL rules that there are now. The scheduler asks them even about an admin, unless
// the VM is of the user or the group oneadmin.
func warnOfOwnerWithoutHosts(t *target) {
	owner := t.holders.Owner
	isExempt := owner.ID == core.AdminID || t.holders.Group.ID == core.AdminID
	if isExempt || owner.ID < 0 || !t.Site.Caller.IsAdmin() || !t.HasAll(model.KindUser, model.KindACL) {
		return
	}
	user, status := model.Users.Get(t.Cloud, owner.ID)
	grants := func(rule *model.ACL) bool { return rule.Grant.Gives(user.ID, user.Groups, "MANAGE", model.KindHost) }
	if status == core.Seen && !slices.ContainsFunc(model.ACLs.All(t.Cloud), grants) {
		t.Warn(t.Origin, msgOwnerWithoutHosts.With(user.Name))
	}
}

func resizesOnHost(step plan.Step) bool {
	return step.Op == model.OpResize && step.ExpectedState().HoldsHost()
}

// isLargeEnough reports whether a host is in use and, if it has reported its size, could take the VM when empty.
func isLargeEnough(t *target, host *model.Host, size capacity.Size) bool {
	if t.platform.Status(host) != model.Enabled || host.Monitor.Phase == core.Broken {
		return false
	}
	isTooSmall := func(resource capacity.Resource) bool {
		return t.platform.RoomOn(host, resource) < resource.TakenBy(size)
	}
	return host.Monitor.Phase != core.Settled || !slices.ContainsFunc(capacity.Resources, isTooSmall)
}

// barredFrom gives the cluster quota that the VM would exceed by arriving there, if there is one.
func barredFrom(t *target, cluster core.Ref, size capacity.Size) *core.FindingText {
	holders := capacity.Holders{
		model.KindUserQuotas:  t.holders.Owner.StandIn(),
		model.KindGroupQuotas: t.holders.Group.StandIn(),
	}
	for _, owner := range t.limits.Binding(holders) {
		for _, entry := range t.limits.EntriesOnArrival(owner, t.vm, cluster) {
			// Running limits are left out: other VMs of the plan may stop.
			for key, n := range core.Sorted(size) {
				entry.Key = key
				if problem := t.ledger.Quota(owner, entry).Refuses(n); problem != nil {
					return problem
				}
			}
		}
	}
	return nil
}

func checkTotalRoom(t *target, size capacity.Size) {
	var short []core.Key
	for _, resource := range capacity.Resources {
		var left float64
		for _, host := range model.Hosts.All(t.Cloud) {
			if host.Monitor.Phase == core.Queued {
				return // it has yet to report its size
			}
			if t.platform.Status(host) == model.Enabled && host.Monitor.Phase == core.Settled {
				left += max(t.ledger.Host(host.ID, resource).Left(), 0)
			}
		}
		t.unplaced[resource] += resource.TakenBy(size)
		if t.unplaced[resource] > left {
			short = append(short, resource.Size)
		}
	}
	if len(short) > 0 {
		t.Warn(t.Origin, msgHostsTooFull.With(core.List(short, "and")))
	}
}

// noteUnseenHost tells of a growth that the server may refuse, because the ledger has no meter for the host.
func noteUnseenHost(d draft) {
	grows := slices.ContainsFunc(d.size, func(edit plan.Edit) bool {
		return !edit.Field.Is(model.KeyVCPU) &&
			core.ParseNumber(edit.After.Reveal()) > core.ParseNumber(edit.Before.Reveal())
	})
	if grows && d.vm.State.HoldsHost() && !d.Site.Caller.IsAdmin() &&
		d.ledger.Host(d.vm.Placement.Host, capacity.Memory) == nil {
		d.Note(msgRoomUnchecked.With(d.Site.Caller.Name, d.vm.Host()))
	}
}

var (
	msgNewHostUnknown = core.DefineFinding(core.CodeUnchecked, "vm.new-host-unknown",
		"the plan adds a host of unknown size, so oneplan cannot see whether hosts have room for the resize.",
		"To have that checked, add the host in a plan of its own first.")
	msgSchedulerDecides = core.DefineFinding(core.CodeSchedulerDecides, "vm.scheduler-decides",
		"the scheduler decides on which host it starts, and whether one has room.",
		"")
	msgNoHostLargeEnough = core.DefineFinding(core.CodeNoHost, "vm.no-host-large-enough",
		"no enabled host is large enough for the VM; it would stay pending, and boot whenever one is.",
		"Enable or add a host, or choose a smaller size.")
	msgOwnerWithoutHosts = core.DefineFinding(core.CodeNoHost, "vm.owner-without-hosts",
		"so far no ACL rule gives its owner %s the right MANAGE to a host, so the scheduler would leave it pending.",
		"Put a group of that user into a VDC that has hosts, add such a rule, or choose another owner.")
	msgNoHostForResize = core.DefineFinding(core.CodeHostFull, "vm.no-host-for-resize",
		"the VM is resized while it is on a host, and no enabled host is large enough for its new size.",
		"Enable or add a host, or choose a smaller size.")
	msgHostsTooFull = core.DefineFinding(core.CodeNoHost, "vm.hosts-too-full",
		"with the VMs that start before it, the enabled hosts have too little %s left; it would stay "+
			"pending, and boot whenever there is room.",
		"Enable or add a host, or start fewer VMs.")
	msgRoomUnchecked = core.DefineFinding(core.CodeUnchecked, "vm.room-unchecked",
		"%s cannot see whether host %s has room for the new size. If it has none, the VM keeps its old one.",
		"")
)
