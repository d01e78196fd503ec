package planner

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

// chooseDestination settles where the VM goes, or says why it can go nowhere.
func (j *vmJob) chooseDestination() bool {
	if !j.hasRulesRead() {
		return false
	}
	candidates := j.cloud.Hosts.All()
	if toDelete := j.toDelete[label{core.KindHost, j.want.Host.Value}]; toDelete != nil {
		toDelete.conflictWithDeletion(j.want.Host.Origin)
		return false
	}
	if j.want.Host.Given {
		host, found := existing(j.subject, &j.cloud.Hosts, core.KindHost, j.want.Host.Value, j.want.Host.Origin)
		if !found {
			return false
		}
		candidates = []*core.Host{host}
	}
	candidates = slices.DeleteFunc(candidates, func(host *core.Host) bool { return host.ID == j.vm.Placement.Host })
	// The VM's own cluster first, and there the host with the most memory left.
	slices.SortStableFunc(candidates, func(a, b *core.Host) int {
		isAway := func(host *core.Host) int { return map[bool]int{false: 1}[j.isIn(j.vm, j.clusterOf(host))] }
		return cmp.Or(isAway(a)-isAway(b), cmp.Compare(j.hostMeter(b.ID, core.KeyMemory).left(), j.hostMeter(a.ID, core.KeyMemory).left()))
	})
	refusals := map[string][]string{}
	var order []string
	for _, host := range candidates {
		j.aimAt(host)
		reason := cmp.Or(j.unfit(host), j.overdrawn())
		if reason == "" {
			j.placed[j.vm.ID] = host.ID
			return true
		}
		if refusals[reason] == nil {
			order = append(order, reason)
		}
		refusals[reason] = append(refusals[reason], host.Name)
	}
	const mostReasons = 4
	reasons := []string{"there is no other host"}
	for i, reason := range order[:min(len(order), mostReasons)] {
		reasons = append(reasons[:i], fmt.Sprintf("%s: %s", core.Some(refusals[reason]), reason))
	}
	j.block(j.want.Host.Origin, problemf(core.CodeNoDestination, "the VM cannot be moved. %s.", strings.Join(reasons, "; ")).
		fix("Make room, enable a host or change what ties it; or stop it."))
	return false
}

func (p *planner) hasRulesRead() bool {
	hosts, clusters, groups := p.has(core.KindHost, core.NoID), p.has(core.KindCluster, core.NoID), p.has(core.KindVMGroup, core.NoID)
	datastores := p.has(core.KindDatastore, core.NoID)
	return hosts && clusters && groups && datastores
}

// unfit gives what the server would not check, and that speaks against a host; all but its room.
func (j *vmJob) unfit(host *core.Host) string {
	status := cmp.Or(j.plannedFor(host).status, host.Setting)
	switch lacking := j.lacking(j.vm, j.clusterOf(host)); {
	case j.toDelete[label{core.KindHost, host.Name}] != nil:
		return "it is deleted by this plan"
	case status != core.Enabled:
		return "it is " + string(status)
	case host.Monitor.Phase == core.Broken, host.CPU.Total == 0:
		return "it is not monitored"
	case host.VMDriver != j.vm.Placement.Driver:
		return "it has another driver than " + j.vm.Placement.Driver
	case strings.EqualFold(host.Tags["PIN_POLICY"], "pinned"):
		return "it takes only pinned VMs"
	case len(lacking) > 0:
		return "its cluster lacks " + core.List(lacking, "and")
	}
	return cmp.Or(j.unmetRequirements(host), j.brokenGroupRule(host))
}

func (j *vmJob) unmetRequirements(host *core.Host) string {
	const key = "SCHED_REQUIREMENTS"
	text := j.vm.Tags[key]
	if edited := editedTo(j.tags, core.Field{Section: core.SectionTags, Key: key}); edited.Given {
		text = edited.Value.Reveal()
	}
	return cmp.Or(j.unmet(host, key, text), j.unmet(host, automaticKey, j.automaticRequirements()))
}

const automaticKey = "AUTOMATIC_REQUIREMENTS"

var clusterClause = regexp.MustCompile(`^\s*\((?:CLUSTER_ID = \d+(?: \| )?)+\) &`)

// automaticRequirements gives what the server has derived from the VM's devices. Its list of clusters is as of the
// VM's last move, so it gives way where the operator has named the host or is changing the clusters: lacking judges those.
func (j *vmJob) automaticRequirements() string {
	text := j.vm.Template[automaticKey]
	if j.want.Host.Given || len(j.members) > 0 {
		return clusterClause.ReplaceAllString(text, "")
	}
	return text
}

func (j *vmJob) unmet(host *core.Host, key, text string) string {
	switch met, understood := meets(text, func(name string) []string { return j.hostFacts(host, name) }); {
	case !understood:
		return fmt.Sprintf("the VM's %s cannot be judged (%.200s)", key, text)
	case !met:
		return fmt.Sprintf("it does not meet the VM's %s (%.200s)", key, text)
	}
	return ""
}

// hostFacts gives what the scheduler finds under a name, looking where it does.
func (p *planner) hostFacts(host *core.Host, name string) (values []string) {
	if name == "CURRENT_VMS" {
		for _, id := range p.vmsOn(host) {
			values = append(values, id.String())
		}
		return values
	}
	// The list of hosts lacks what the monitor measures.
	if slices.Contains([]string{"FREE_CPU", "USED_CPU", "FREE_MEMORY", "USED_MEMORY", "NETRX", "NETTX"}, name) {
		p.has(core.KindHost, host.ID)
	}
	cluster := p.clusterOf(host)
	own := core.Attrs{"ID": host.ID.String(), "NAME": host.Name, "CLUSTER": cluster.Name, "CLUSTER_ID": cluster.ID.String()}
	var inherited core.Attrs
	if stored, readStatus := p.cloud.Clusters.Get(cluster.ID); readStatus == core.Seen {
		inherited = stored.Tags
	}
	for _, value := range []core.Value{
		p.plannedTag(p.refTo(core.KindHost, host.Named), host.Tags, name), host.Figures.Value(name), own.Value(name), p.plannedTag(cluster, inherited, name),
	} {
		if !value.IsAbsent() {
			return []string{value.Reveal()}
		}
	}
	return nil
}

func (p *planner) plannedTag(object core.Ref, stored core.Attrs, name string) core.Value {
	if planned := p.settings[object.Key()]; planned != nil && planned.tags[core.Key(name)].Given {
		return planned.tags[core.Key(name)].Value
	}
	return stored.Value(name)
}

// vmsOn gives the VMs that a host has after the changes so far.
func (p *planner) vmsOn(host *core.Host) []core.ID {
	vms := slices.DeleteFunc(slices.Clone(host.VMs), func(id core.ID) bool { _, moved := p.placed[id]; return moved })
	for vm, on := range p.placed {
		if on == host.ID {
			vms = append(vms, vm)
		}
	}
	return vms
}

// lacking names the networks and datastores of a VM that a cluster will not have.
func (p *planner) lacking(vm *core.VM, cluster core.Ref) (names []string) {
	need := func(section core.Section, kind core.Kind, id string) {
		var stored []core.ID
		if found, readStatus := p.cloud.Clusters.Get(cluster.ID); readStatus == core.Seen {
			stored = found.Members[section]
		}
		member := core.ID(number(id))
		has, planned := p.members[membership{cluster.Name, section, member}]
		if id != "" && member != core.NoID && !has && (planned || !slices.Contains(stored, member)) && p.has(kind, core.NoID) {
			names = append(names, p.cloud.RefTo(kind, member).String())
		}
	}
	for _, nic := range vm.Vectors["NIC"] {
		need(core.SectionNetworks, core.KindNetwork, nic["NETWORK_ID"])
	}
	for _, disk := range vm.Vectors["DISK"] {
		need(core.SectionDatastores, core.KindDatastore, disk["DATASTORE_ID"])
	}
	for _, key := range []string{"KERNEL_DS_DSID", "INITRD_DS_DSID"} {
		need(core.SectionDatastores, core.KindDatastore, vm.Section(core.SectionOS)[key])
	}
	need(core.SectionDatastores, core.KindDatastore, vm.Placement.Datastore.String())
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
