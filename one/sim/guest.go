package sim

// bootGuest follows a deploy: the VM is RUNNING at once, and its guest is up when the script for "boot" says so.
// A guest with REPORT_READY then sets READY, as it would through OneGate. Nothing ever clears that.
func (s *Server) bootGuest(v *vm) {
	v.boots++
	boot := v.boots
	outcome := s.scriptFor("boot", v)
	v.isBooting = outcome.takes > 0 || outcome.fails
	if outcome.fails {
		return
	}
	s.after(s.latency+outcome.takes, func() {
		if state, _ := v.state.numbers(); v.boots != boot || state != activeState {
			return
		}
		v.isBooting = false
		if v.template.vector("CONTEXT").isYes("REPORT_READY") {
			v.userTemplate.set("READY", "YES")
		}
	})
}
