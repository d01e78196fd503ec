package sim

import "slices"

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
		v.reportReady()
	})
}

func (v *vm) reportReady() {
	if v.template.vector("CONTEXT").isYes("REPORT_READY") {
		v.userTemplate.set("READY", "YES")
	}
}

// rerunsAgent lists the hypervisor's actions upon which a guest's context agent runs again.
var rerunsAgent = []string{"update_conf", "attach_nic", "detach_nic", "resize_disk"}

// tellGuest follows an action that has succeeded. A guest that is up reports READY again when its agent has run.
func (s *Server) tellGuest(v *vm, action string) {
	switch {
	case action == "deploy":
		s.bootGuest(v)
	case slices.Contains(rerunsAgent, action) && !v.isBooting:
		s.after(s.latency, v.reportReady)
	}
}
