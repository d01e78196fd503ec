package vm

import (
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/value"
)

// topology is a VM's TOPOLOGY with its NUMA nodes. A count that is not given is 0.
type topology struct {
	sockets, cores, threads int
	pinned                  bool
	nodes                   []value.Attrs
}

func whole(text string) int { return int(core.ParseNumber(text)) }

// checkTopology foresees what the server checks of the topology at a creation and at a resize.
func checkTopology(d draft) {
	given := d.vm.Vector("TOPOLOGY")
	nodes := d.vm.Vectors["NUMA_NODE"]
	if given == nil && nodes == nil || !d.isNew && len(d.size) == 0 {
		return
	}
	t := topology{whole(given["SOCKETS"]), whole(given["CORES"]), whole(given["THREADS"]), d.isPinned(), nodes}
	vcpu := d.want.VCPU.Or(max(d.vm.VCPU, 1))
	memory := int(d.want.Memory.Or(d.vm.Memory))
	remedy := msgFitOrChangeTopology.With()
	if !d.isNew {
		warnOfLostLayout(d.target, t)
		// A resize adjusts the cores, and lays the nodes out anew.
		t.nodes = nil
		remedy = msgFitTopology.With()
		if perCore := t.sockets * t.threads; perCore > 0 && t.cores > 0 {
			if vcpu%perCore != 0 {
				d.Block(d.want.VCPU.Origin, msgVCPUNotMultiple.With(perCore, vcpu, perCore))
				return
			}
			t.cores = vcpu / perCore
		}
	}
	cause := t.misfit(vcpu, memory)
	switch {
	case d.vm.Template["VCPU_MAX"] != "":
		cause = msgTopologyWithVCPUMax.With()
	case t.pinned && given["NODE_AFFINITY"] != "" && whole(given["NODE_AFFINITY"]) >= 0:
		cause = msgPinnedWithAffinity.With()
	}
	if !cause.IsZero() {
		d.Block(d.want.VCPU.Origin, msgBadTopology.With(cause).Fix(remedy))
	}
}

// misfit says why the topology does not go with these sizes, if it does not.
func (t topology) misfit(vcpu, memory int) core.Message {
	if t.pinned && t.sockets == 0 {
		t.sockets = max(len(t.nodes), 1)
	}
	product := t.sockets * t.cores * t.threads
	switch {
	case product != 0 && product != vcpu:
		return msgTopologyProduct.With(t.sockets, t.cores, t.threads, product, vcpu)
	case !t.pinned && product == 0 && t.sockets+t.cores+t.threads > 0:
		return msgTopologyIncomplete.With()
	case !t.pinned:
		return core.Message{}
	case t.threads == 0 && t.cores > 0 && !isPowerOfTwo(float64(vcpu)/float64(t.cores*t.sockets)):
		return msgVCPUAndCores.With(t.cores*t.sockets, vcpu)
	case len(t.nodes) == 0 && (vcpu%t.sockets != 0 || memory%t.sockets != 0):
		return msgNotMultipleOfNodes.With(t.sockets)
	case len(t.nodes) > 0 && (t.sum("TOTAL_CPUS") != vcpu || t.sum("MEMORY") != memory):
		return msgNodesAddUp.With(t.sum("TOTAL_CPUS"), value.MB(t.sum("MEMORY")))
	}
	return core.Message{}
}

func isPowerOfTwo(n float64) bool {
	count := int(n)
	return float64(count) == n && count > 0 && count&(count-1) == 0
}

func (t topology) sum(key string) (total int) {
	for _, node := range t.nodes {
		total += whole(node[key])
	}
	return total
}

// warnOfLostLayout tells of NUMA nodes that the server would not make again by itself:
// it makes a like one for each socket.
func warnOfLostLayout(t *target, own topology) {
	isByHand := func(node value.Attrs) bool {
		return node["DISTANCE"] != "" || node["TOTAL_CPUS"] != own.nodes[0]["TOTAL_CPUS"] ||
			node["MEMORY"] != own.nodes[0]["MEMORY"]
	}
	if !own.pinned || len(own.nodes) == 0 || len(own.nodes) == own.sockets &&
		!slices.ContainsFunc(own.nodes, isByHand) {
		return
	}
	var layout []string
	for _, node := range own.nodes {
		layout = append(layout, fmt.Sprintf("%s with %s", core.Count(whole(node["TOTAL_CPUS"]), "CPU"),
			value.MB(whole(node["MEMORY"])/1024)))
	}
	t.Warn(t.Origin, msgDiscardsNUMANodes.With(core.List(layout, "and")))
}

var (
	msgFitOrChangeTopology = core.DefineMessage("vm.fit-or-change-topology",
		"Give sizes that fit it, or change the template's TOPOLOGY.")
	msgFitTopology     = core.DefineMessage("vm.fit-topology", "Give sizes that fit it.")
	msgVCPUNotMultiple = core.DefineFinding(core.CodeInvalidValue, "vm.vcpu-not-multiple",
		"the VM's topology has %d threads for each core over all its sockets, and vcpu is %d.",
		"Choose a multiple of %d.")
	msgTopologyWithVCPUMax = core.DefineMessage("vm.topology-with-vcpu-max",
		"a VM with a topology cannot have VCPU_MAX")
	msgPinnedWithAffinity = core.DefineMessage("vm.pinned-with-affinity",
		"a pinned VM cannot have NODE_AFFINITY")
	msgBadTopology = core.DefineFinding(core.CodeInvalidValue, "vm.bad-topology",
		"the server would refuse the VM's topology: %s.",
		"")
	msgTopologyProduct = core.DefineMessage("vm.topology-product",
		"sockets, cores and threads make %d × %d × %d = %d, and vcpu is %d")
	msgTopologyIncomplete = core.DefineMessage("vm.topology-incomplete",
		"it must give all of SOCKETS, CORES and THREADS, or none")
	msgVCPUAndCores = core.DefineMessage("vm.vcpu-and-cores",
		"vcpu must be its %d cores times 1, 2, 4 or 8, and is %d")
	msgNotMultipleOfNodes = core.DefineMessage("vm.not-multiple-of-nodes",
		"vcpu and memory must be multiples of its %d NUMA nodes")
	msgNodesAddUp = core.DefineMessage("vm.nodes-add-up",
		"its NUMA nodes add up to vcpu %d and memory %s")
	msgDiscardsNUMANodes = core.DefineFinding(core.CodeLosesData, "vm.discards-numa-nodes",
		"the resize discards the NUMA nodes that were laid out by hand (%s), and makes equal ones.",
		"Undo cannot bring them back. To keep a layout, create a new VM from a template that has it.")
)
