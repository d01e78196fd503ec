package planner

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
)

// topology is a VM's TOPOLOGY with its NUMA nodes. A count that is not given is 0.
type topology struct {
	sockets, cores, threads int
	pinned                  bool
	nodes                   []core.Attrs
}

func whole(text string) int { return int(number(text)) }

func (j *vmJob) isPinned() bool {
	policy := j.vm.Vector("TOPOLOGY")["PIN_POLICY"]
	return policy != "" && !strings.EqualFold(policy, "none")
}

// checkTopology foresees what the server checks of the topology at a creation and at a resize.
func (j *vmJob) checkTopology() {
	given, nodes := j.vm.Vector("TOPOLOGY"), j.vm.Vectors["NUMA_NODE"]
	if given == nil && nodes == nil || !j.isNew && len(j.size) == 0 {
		return
	}
	t := topology{whole(given["SOCKETS"]), whole(given["CORES"]), whole(given["THREADS"]), j.isPinned(), nodes}
	vcpu, memory := j.want.VCPU.Or(max(j.vm.VCPU, 1)), int(j.want.Memory.Or(j.vm.Memory))
	remedy := "Give sizes that fit it, or change the template's TOPOLOGY."
	if !j.isNew {
		j.warnOfLostLayout(t)
		// A resize adjusts the cores, and lays the nodes out anew.
		t.nodes = nil
		remedy = "Give sizes that fit it."
		if perCore := t.sockets * t.threads; perCore > 0 && t.cores > 0 {
			if vcpu%perCore != 0 {
				j.block(j.want.VCPU.Origin, problemf(core.CodeInvalidValue,
					"the VM's topology has %d threads for each core over all its sockets, and vcpu is %d.", perCore, vcpu).
					fix("Choose a multiple of %d.", perCore))
				return
			}
			t.cores = vcpu / perCore
		}
	}
	cause := t.misfit(vcpu, memory)
	switch {
	case j.vm.Template["VCPU_MAX"] != "":
		cause = "a VM with a topology cannot have VCPU_MAX"
	case t.pinned && given["NODE_AFFINITY"] != "" && whole(given["NODE_AFFINITY"]) >= 0:
		cause = "a pinned VM cannot have NODE_AFFINITY"
	}
	if cause != "" {
		j.block(j.want.VCPU.Origin, problemf(core.CodeInvalidValue, "the server would refuse the VM's topology: %s.", cause).fix("%s", remedy))
	}
}

// misfit says why the topology does not go with these sizes, or "".
func (t topology) misfit(vcpu, memory int) string {
	if t.pinned && t.sockets == 0 {
		t.sockets = max(len(t.nodes), 1)
	}
	product := t.sockets * t.cores * t.threads
	switch {
	case product != 0 && product != vcpu:
		return fmt.Sprintf("sockets, cores and threads make %d × %d × %d = %d, and vcpu is %d", t.sockets, t.cores, t.threads, product, vcpu)
	case !t.pinned && product == 0 && t.sockets+t.cores+t.threads > 0:
		return "it must give all of SOCKETS, CORES and THREADS, or none"
	case !t.pinned:
		return ""
	case t.threads == 0 && t.cores > 0 && !isPowerOfTwo(float64(vcpu)/float64(t.cores*t.sockets)):
		return fmt.Sprintf("vcpu must be its %d cores times 1, 2, 4 or 8, and is %d", t.cores*t.sockets, vcpu)
	case len(t.nodes) == 0 && (vcpu%t.sockets != 0 || memory%t.sockets != 0):
		return fmt.Sprintf("vcpu and memory must be multiples of its %d NUMA nodes", t.sockets)
	case len(t.nodes) > 0 && (t.sum("TOTAL_CPUS") != vcpu || t.sum("MEMORY") != memory):
		return fmt.Sprintf("its NUMA nodes add up to vcpu %d and memory %s", t.sum("TOTAL_CPUS"), core.MB(t.sum("MEMORY")))
	}
	return ""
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

// warnOfLostLayout tells of NUMA nodes that the server would not make again by itself: it makes a like one for each socket.
func (j *vmJob) warnOfLostLayout(t topology) {
	isByHand := func(node core.Attrs) bool {
		return node["DISTANCE"] != "" || node["TOTAL_CPUS"] != t.nodes[0]["TOTAL_CPUS"] || node["MEMORY"] != t.nodes[0]["MEMORY"]
	}
	if !t.pinned || len(t.nodes) == 0 || len(t.nodes) == t.sockets && !slices.ContainsFunc(t.nodes, isByHand) {
		return
	}
	var layout []string
	for _, node := range t.nodes {
		layout = append(layout, fmt.Sprintf("%s with %s", core.Count(whole(node["TOTAL_CPUS"]), "CPU"), core.MB(whole(node["MEMORY"])/1024)))
	}
	j.warn(j.origin, problemf(core.CodeLosesData, "the resize discards the NUMA nodes that were laid out by hand (%s), and makes equal ones.",
		core.List(layout, "and")).fix("Undo cannot bring them back. To keep a layout, create a new VM from a template that has it."))
}
