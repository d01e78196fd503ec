package sim

// The operations of vm.recover.
const (
	recoverFailure = iota
	recoverSuccess
	recoverRetry
	recoverDelete
	recoverRecreate
	recoverDeleteRecord
)

// vmRecover checks nothing at the host. Success and retry both end in a running VM here.
func (s *Server) vmRecover(c *call, v *vm) error {
	state, _ := v.state.numbers()
	switch operation := c.int(1); {
	case v.state != done && (operation == recoverDelete || operation == recoverDeleteRecord):
		s.enter(v, done)
	case v.state != done && operation == recoverRecreate:
		return s.recreate(c, v)
	case state != activeState || operation > recoverRetry:
		return wrongState(v, "perform a recover operation")
	case operation == recoverSuccess:
		s.enter(v, running)
	case v.hasFailed() && operation == recoverRetry:
		s.pass(v, running, stage{state: "BOOT", action: "deploy", onFailure: v.state})
	case !v.hasFailed() && v.state != unknown && operation == recoverFailure:
		s.enter(v, running)
	}
	return nil
}

// recreate keeps the addresses, and drops the snapshots that the system datastore holds.
func (s *Server) recreate(c *call, v *vm) error {
	if err := s.acquireRunning(v); err != nil {
		return c.overQuota(err)
	}
	delete(v.template, "SNAPSHOT")
	for _, disk := range v.template.vectors("DISK") {
		own := v.diskSnapshots[int(disk.number("DISK_ID"))]
		for own != nil && len(own.all) > 0 && !disk.isYes("PERSISTENT") {
			s.dropDiskSnapshot(v, disk, own.all[0])
		}
	}
	s.vacate(v)
	s.pass(v, pending, stage{state: "CLEANUP_RESUBMIT"})
	return nil
}
