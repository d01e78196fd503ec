package sim

import "cmp"

// destination finds the host of a deploy or migrate call. Its room is checked only on request.
func (s *Server) destination(c *call, v *vm, enforce bool) (*host, error) {
	h, err := s.findHost(c, c.int(1), manage)
	switch {
	case err != nil:
		return nil, err
	case h.state == hostOffline:
		return nil, refuse(codeAction, "Host is offline, cannot use it to deploy VM")
	case enforce:
		return h, asActionRefusal(s.checkRoom(h, v.cpu(), v.memory()))
	}
	return h, nil
}

func (s *Server) vmDeploy(c *call, v *vm) error {
	if v.mustBeIn(pending, hold, stopped, undeployed) != nil {
		return refuse(codeAction, "Deploy action is not available for state %s", v.state)
	}
	h, err := s.destination(c, v, c.bool(2))
	if err != nil {
		return err
	}
	if v.state == stopped || v.state == undeployed {
		v.parkedAs = v.state
	}
	if err := cmp.Or(s.checkArrival(v, h), s.acquireRunning(v)); err != nil {
		return c.overQuota(err)
	}
	s.deploy(v, h)
	return nil
}

// checkArrival tests the quota of a cluster that the VM is new to.
func (s *Server) checkArrival(v *vm, h *host) error {
	if s.clusterOf(v) == h.cluster {
		return nil
	}
	return cmp.Or(s.checkCluster(v.ownership, h.cluster, s.allocated(v)),
		s.checkCluster(v.ownership, h.cluster, s.running(v)))
}

func (s *Server) deploy(v *vm, h *host) {
	prolog := stage{state: "PROLOG"}
	boot := stage{state: "BOOT", action: "deploy"}
	switch v.parkedAs {
	case stopped:
		prolog.state = "PROLOG_RESUME"
		boot.state = "BOOT_STOPPED"
		boot.action = "restore"
	case undeployed:
		prolog.state = "PROLOG_UNDEPLOY"
		boot.state = "BOOT_UNDEPLOY"
	}
	boot.onFailure = boot.state + "_FAILURE"
	v.parkedAs = ""
	s.occupy(v, h)
	s.pass(v, running, prolog, boot)
}

func (s *Server) vmMigrate(c *call, v *vm) error {
	during, allowed := map[vmState]vmState{
		running:   "MIGRATE",
		poweroff:  "PROLOG_MIGRATE_POWEROFF",
		suspended: "PROLOG_MIGRATE_SUSPEND",
	}[v.state]
	if !allowed {
		return refuse(codeAction, "Migrate action is not available for state %s", v.state)
	}
	from := s.hostOf(v)
	to, err := s.destination(c, v, c.bool(3))
	if err != nil {
		return err
	}
	if to == from {
		return refuse(codeAction, "VM is already running on host [%d]", to.id)
	}
	if v.state != poweroff && len(v.template.vectors("PCI")) > 0 {
		return refuse(codeAction,
			"Cannot migrate VM [%d], use poweroff or poweroff-hard flag for migrating a VM with PCI devices", v.id)
	}
	system, found := s.systemDatastoreOf(to.cluster)
	if !s.reaches(to, v) || found && !s.datastores.items[v.history[len(v.history)-1].datastore].clusters[to.cluster] {
		return refuse(codeAction, "Cannot migrate VM [%d] to host [%d] and system datastore [%d]", v.id, to.id, system)
	}
	if err := s.checkArrival(v, to); err != nil {
		return c.overQuota(err)
	}
	move := stage{state: during}
	if v.state == running {
		move = stage{state: during, action: "migrate", onFailure: running, undo: func() { s.occupy(v, from) }}
	} else {
		// oned lowers the running usage of a VM that was not counted.
		s.book(v.ownership, -1, vmCharge(s.running(v)))
	}
	s.occupy(v, to)
	v.history[len(v.history)-1].began = 0
	s.queue(v, v.state, move)
	return nil
}
