package vm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/capacity"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// chooseDestination settles where the VM goes, or says why it can go nowhere.
func chooseDestination(d draft) bool {
	if !hasPlacementRules(d.target) {
		return false
	}
	candidates := model.Hosts.All(d.Cloud)
	if deleted := deletionOfHost(d.target, d.want.Host.Value); deleted != nil {
		deleted.ConflictWithDeletion(d.want.Host.Origin)
		return false
	}
	if d.want.Host.Given {
		host, found := d.Existing(model.KindHost, d.want.Host.Value, d.want.Host.Origin)
		if !found {
			return false
		}
		candidates = []*model.Host{host.(*model.Host)}
	}
	candidates = slices.DeleteFunc(candidates, func(host *model.Host) bool { return host.ID == d.vm.Placement.Host })
	// The VM's own cluster first, and there the host with the most memory left.
	slices.SortStableFunc(candidates, func(a, b *model.Host) int {
		isAway := func(host *model.Host) int {
			if d.platform.IsIn(d.vm, d.platform.ClusterOf(host)) {
				return 0
			}
			return 1
		}
		return cmp.Or(isAway(a)-isAway(b),
			cmp.Compare(d.ledger.Host(b.ID, capacity.Memory).Left(), d.ledger.Host(a.ID, capacity.Memory).Left()))
	})
	refusals := map[core.Message][]string{}
	var order []core.Message
	for _, host := range candidates {
		aimMigrationAt(d.target, host)
		reason := cmp.Or(whyUnfit(d, host), exceededLimit(d))
		if reason.IsZero() {
			notePause(d.target)
			d.moves.Placed[d.vm.ID] = host.ID
			return true
		}
		if refusals[reason] == nil {
			order = append(order, reason)
		}
		refusals[reason] = append(refusals[reason], host.Name)
	}
	const mostReasons = 4
	var reasons []core.Message
	for _, reason := range order[:min(len(order), mostReasons)] {
		reasons = append(reasons, msgHostsAndReason.With(core.ListOf(refusals[reason]), reason))
	}
	why := cmp.Or(core.Clauses(reasons...), msgNoOtherHost.With())
	d.Block(d.want.Host.Origin, msgNoDestination.With(why))
	return false
}

// notePause tells of a live migration that has to copy the disks, because each host keeps them by itself.
func notePause(t *target) {
	step := t.migration()
	datastore, status := model.Datastores.Get(t.Cloud, t.vm.Placement.Datastore)
	if !step.IsLive() || status != core.Seen || !datastore.IsLocal() {
		return
	}
	step.PausesGuest = true
	takesSnapshot := func(s plan.Step) bool { return s.Op == model.OpTakeSnapshot }
	if len(t.vm.Snapshots) > 0 || slices.ContainsFunc(t.Steps, takesSnapshot) {
		t.Warn(t.Origin, msgPausesWithSnapshot.With(datastore.Name))
	} else {
		t.Note(msgPausesToMove.With(datastore.Name))
	}
}

func hasPlacementRules(t *target) bool {
	return t.HasAll(model.KindHost, model.KindCluster, model.KindVMGroup, model.KindDatastore)
}

func deletionOfHost(t *target, host string) *kind.Subject {
	return t.ToDelete(t.Site.RefTo(model.KindHost, core.Unresolved(host)))
}

func aimMigrationAt(t *target, host *model.Host) {
	t.migration().Sets[0] = kind.RefEdit(model.KeyHost, t.vm.Host(), t.Site.RefTo(model.KindHost, host.Named))
}

// exceededLimit tells of a limit that the VM's steps would exceed, if there is one.
func exceededLimit(d draft) core.Message {
	switch excess := demandsOf(d).Excess(); {
	case excess == nil:
		return core.Message{}
	case excess.Code == core.CodeHostFull && !d.want.Host.Given:
		return msgHostHasNoRoom.With()
	default:
		return excess.Message.AsClause()
	}
}

// whyUnfit gives what the server would not check, and that speaks against a host; all but its room.
func whyUnfit(d draft, host *model.Host) core.Message {
	status := d.platform.Status(host)
	cluster := d.platform.ClusterOf(host)
	switch lacking := core.Distinct(
		slices.Concat(d.platform.Lacking(d.vm, cluster), d.platform.Lacking(d.after, cluster))); {
	case deletionOfHost(d.target, host.Name) != nil:
		return msgHostIsDeleted.With()
	case status != model.Enabled:
		return msgHostStatus.With(status)
	case host.Monitor.Phase == core.Broken, host.CPU.Total == 0:
		return msgHostNotMonitored.With()
	case host.VMDriver != d.vm.Placement.Driver:
		return msgHostHasOtherDriver.With(d.vm.Placement.Driver)
	case strings.EqualFold(host.Tags["PIN_POLICY"], "pinned"):
		return msgHostIsPinned.With()
	case len(lacking) > 0:
		return msgHostsClusterLacks.With(core.List(lacking, "and"))
	}
	return cmp.Or(unmetRequirements(d, host), brokenGroupRule(d, host))
}

func unmetRequirements(d draft, host *model.Host) core.Message {
	const key = "SCHED_REQUIREMENTS"
	text := d.vm.Tags[key]
	if edited := kind.EditedTo(d.tags, core.Field{Section: core.SectionTags, Key: key}); edited.Given {
		text = edited.Value.Reveal()
	}
	return cmp.Or(unmetExpression(d.target, host, key, text), unmetExpression(d.target, host, automaticKey,
		automaticRequirements(d.target)))
}

const automaticKey = "AUTOMATIC_REQUIREMENTS"

var clusterClause = regexp.MustCompile(`^\s*\((?:CLUSTER_ID = \d+(?: \| )?)+\) &`)

// automaticRequirements gives what the server has derived from the VM's devices. Its list of clusters is as of the
// VM's last move, so it gives way where the operator has named the host or is changing the clusters:
// lacking judges those.
func automaticRequirements(t *target) string {
	text := t.vm.Template[automaticKey]
	if t.want.Host.Given || t.platform.ChangesMembers() {
		return clusterClause.ReplaceAllString(text, "")
	}
	return text
}

func unmetExpression(t *target, host *model.Host, key, text string) core.Message {
	switch met, understood := meets(text, func(name string) []string { return hostFacts(t, host, name) }); {
	case !understood:
		return msgRequirementUnclear.With(key, text)
	case !met:
		return msgRequirementNotMet.With(key, text)
	}
	return core.Message{}
}

// hostFacts gives what the scheduler finds under a name, looking where it does.
func hostFacts(t *target, host *model.Host, name string) (values []string) {
	if name == "CURRENT_VMS" {
		for _, id := range t.moves.VMsOn(host) {
			values = append(values, id.String())
		}
		return values
	}
	// The list of hosts lacks what the monitor measures.
	if slices.Contains([]string{"FREE_CPU", "USED_CPU", "FREE_MEMORY", "USED_MEMORY", "NETRX", "NETTX"}, name) {
		t.Has(model.KindHost, host.ID)
	}
	cluster := t.platform.ClusterOf(host)
	own := value.Attrs{
		"ID":         host.ID.String(),
		"NAME":       host.Name,
		"CLUSTER":    cluster.Name,
		"CLUSTER_ID": cluster.ID.String(),
	}
	var inherited value.Attrs
	if stored, status := model.Clusters.Get(t.Cloud, cluster.ID); status == core.Seen {
		inherited = stored.Tags
	}
	for _, value := range []value.Value{
		plannedTag(t, t.Site.RefTo(model.KindHost, host.Named), host.Tags, name),
		host.Figures.Value(name),
		own.Value(name),
		plannedTag(t, cluster, inherited, name),
	} {
		if !value.IsAbsent() {
			return []string{value.Reveal()}
		}
	}
	return nil
}

func plannedTag(t *target, object core.Ref, stored value.Attrs, name string) value.Value {
	return t.Planned(object).Value(core.Field{Section: core.SectionTags, Key: core.Key(name)}).Or(stored.Value(name))
}

var (
	msgPausesToMove = core.DefineFinding(core.CodeSideEffect, "vm.pauses-to-move",
		"the datastore %s is local to each host, so the disks are copied and the guest is paused for some seconds.", "")
	msgPausesWithSnapshot = core.DefineFinding(core.CodeSideEffect, "vm.pauses-with-snapshot",
		"the datastore %s is local to each host and the VM has a snapshot, so the guest is paused while its whole "+
			"disks are copied. The pause grows with their size.",
		"To shorten it, delete the snapshots first.")
	msgHostsAndReason = core.DefineMessage("vm.hosts-and-reason", "%s: %s")
	msgNoOtherHost    = core.DefineMessage("vm.no-other-host", "there is no other host")
	msgNoDestination  = core.DefineFinding(core.CodeNoDestination, "vm.no-destination",
		"the VM cannot be moved. %s.",
		"Make room, enable a host or change what ties it; or stop it.")
	msgHostHasNoRoom      = core.DefineMessage("vm.host-has-no-room", "it has no room")
	msgHostIsDeleted      = core.DefineMessage("vm.host-is-deleted", "it is deleted by this plan")
	msgHostStatus         = core.DefineMessage("vm.host-status", "it is %s")
	msgHostNotMonitored   = core.DefineMessage("vm.host-not-monitored", "it is not monitored")
	msgHostHasOtherDriver = core.DefineMessage("vm.host-has-other-driver",
		"it has another driver than %s")
	msgHostIsPinned       = core.DefineMessage("vm.host-is-pinned", "it takes only pinned VMs")
	msgHostsClusterLacks  = core.DefineMessage("vm.hosts-cluster-lacks", "its cluster lacks %s")
	msgRequirementUnclear = core.DefineMessage("vm.requirement-unclear",
		"the VM's %s cannot be judged (%.200s)")
	msgRequirementNotMet = core.DefineMessage("vm.requirement-not-met",
		"it does not meet the VM's %s (%.200s)")
)
