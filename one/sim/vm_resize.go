package sim

import (
	"cmp"
	"errors"
	"math"
	"strconv"
)

// vmResize never looks at HOT_RESIZE or the maximum sizes, and skips the running quota when cold.
func (s *Server) vmResize(c *call, v *vm) error {
	sent, err := s.parse(c.text(1))
	if err != nil {
		return err
	}
	if min(sent.number("CPU"), sent.number("VCPU"), sent.number("MEMORY")) < 0 {
		return errors.New("CPU, VCPU and MEMORY must be positive.")
	}
	resized := *v
	resized.template = v.template.clone()
	if cpu := sent.number("CPU"); cpu > 0 {
		resized.template.set("CPU", strconv.FormatFloat(float64(float32(cpu)), 'g', 6, 64))
	}
	for _, name := range []string{"VCPU", "MEMORY"} {
		if amount := math.Trunc(sent.number(name)); amount > 0 {
			resized.template.set(name, whole(amount))
		}
	}
	growth := s.growth(v, &resized)
	if err := s.acquire(v.ownership, s.clusterOf(v), growth); err != nil {
		return c.overQuota(err)
	}
	before := v.template
	undo := func() {
		v.template = before
		s.book(v.ownership, -1, growth)
	}
	enforce := c.bool(2) || !s.seven || !c.caller.isAdmin()
	if err := cmp.Or(s.checkResize(v, &resized, enforce), fitTopology(resized.template)); err != nil {
		undo()
		return asActionRefusal(err)
	}
	delete(resized.template, "NUMA_NODE")
	v.template = resized.template
	if v.state == running {
		s.occupy(v, s.hostOf(v))
		s.pass(v, running, stage{state: "HOTPLUG_RESIZE", action: "resize", onFailure: running, undo: undo})
	}
	return nil
}

func (s *Server) growth(v, resized *vm) charge {
	growth := amounts{}
	growth.add(s.counted(resized, ""), 1)
	growth.add(s.counted(v, ""), -1)
	if v.chargedRunning {
		growth.add(s.running(resized), 1)
		growth.add(s.running(v), -1)
	}
	delete(growth, "VMS")
	delete(growth, "RUNNING_VMS")
	growth["SYSTEM_DISK_SIZE"] = 0
	return vmCharge(growth)
}

func (s *Server) checkResize(v, resized *vm, enforce bool) error {
	if v.mustBeIn(pending, hold, undeployed) == nil {
		return nil
	}
	if v.mustBeIn(running, poweroff) != nil {
		return errors.New("Cannot resize a VM in state " + string(v.state))
	}
	h := s.hostOf(v)
	driver := v.history[len(v.history)-1].driver
	if v.state == running && !s.config.vectorWith("VM_MAD", "NAME", driver).isYes("LIVE_RESIZE") {
		return errors.New("Hotplug resize not supported by driver " + driver)
	}
	if !enforce {
		return nil
	}
	delete(h.vms, v.id)
	defer h.vms.put(v.id, true)
	return s.checkRoom(h, resized.cpu(), resized.memory())
}

func fitTopology(t template) error {
	topology := t.vector("TOPOLOGY")
	vcpu := t.number("VCPU")
	threads := topology.number("SOCKETS") * topology.number("THREADS")
	if threads == 0 || topology.number("CORES") == 0 {
		return nil
	}
	if math.Mod(vcpu, threads) != 0 {
		return errors.New("new VCPU is not multiple of the total number of threads")
	}
	topology["CORES"] = whole(vcpu / threads)
	return nil
}

func (s *Server) vmDiskResize(c *call) (any, error) {
	v, err := s.findVM(c, c.int(0), manage)
	if err != nil {
		return nil, err
	}
	disk := v.template.vectorWith("DISK", "DISK_ID", strconv.Itoa(c.int(1)))
	size, notInt := strconv.Atoi(c.text(2))
	during, allowed := map[vmState]vmState{
		running:    "DISK_RESIZE",
		poweroff:   "DISK_RESIZE_POWEROFF",
		undeployed: "DISK_RESIZE_UNDEPLOYED",
	}[v.state]
	allowed = allowed && !v.hasStaleLCM
	switch {
	case notInt != nil:
		return nil, refuse(codeAction, "Disk SIZE is not a valid integer")
	case disk == nil:
		return nil, refuse(codeAction, "VM disk does not exist")
	case float64(size) <= disk.number("SIZE"):
		return nil, refuse(codeAction, "New disk size has to be greater than current one")
	case !allowed:
		return nil, refuse(codeAction, "Could not resize disk for VM %d, wrong state %s.", v.id, v.state)
	}
	growth := vmCharge(amounts{"SYSTEM_DISK_SIZE": float32(float64(size) - disk.number("SIZE"))})
	if err := s.acquire(v.ownership, s.clusterOf(v), growth); err != nil {
		return nil, c.overQuota(err)
	}
	before := disk["SIZE"]
	grow := stage{state: during, onFailure: v.state}
	disk["SIZE"] = strconv.Itoa(size)
	grow.undo = func() {
		disk["SIZE"] = before
		s.book(v.ownership, -1, growth)
	}
	result := v.id
	if v.state == running {
		grow.action = "resize_disk"
	} else if !s.seven {
		result = c.int(1)
	}
	s.pass(v, v.state, grow)
	return result, nil
}
