package sim

import (
	"slices"
	"strconv"
	"strings"
)

// driverAction is a request to a hypervisor driver. The VM shows its transient state while the request still waits.
type driverAction struct {
	vm     *vm
	driver string
	host   int
	begin  func()
	begun  bool
}

// submit queues an action on a VM. It lasts until the VM's state next changes.
func (s *Server) submit(v *vm, begin func()) {
	stay := v.history[len(v.history)-1]
	// A migration is the work of the host that the VM leaves.
	if v.state == "MIGRATE" {
		stay = v.history[len(v.history)-2]
	}
	s.actions = append(s.actions, &driverAction{vm: v, driver: stay.driver, host: stay.host.id, begin: begin})
	s.beginActions()
}

// endAction drops the VM's action, whether it has ended or is cancelled.
func (s *Server) endAction(v *vm) {
	before := len(s.actions)
	s.actions = slices.DeleteFunc(s.actions, func(a *driverAction) bool { return a.vm == v })
	if len(s.actions) < before {
		// Later, so that a hard stop can take the place of the shutdown that it cancels.
		s.after(0, s.beginActions)
	}
}

// beginActions begins, in order, all that the drivers have room for.
func (s *Server) beginActions() {
	type place struct {
		driver string
		host   int
	}
	inZone := map[string]int{}
	onHost := map[place]int{}
	count := func(a *driverAction) {
		inZone[a.driver]++
		onHost[place{a.driver, a.host}]++
	}
	for _, a := range s.actions {
		if a.begun {
			count(a)
		}
	}
	for _, a := range s.actions {
		if a.begun {
			continue
		}
		threads, parallel := s.driverOptions(a.driver)
		if inZone[a.driver] < threads && (parallel || onHost[place{a.driver, a.host}] == 0) {
			a.begun = true
			count(a)
			a.begin()
		}
	}
}

// driverOptions reads -t and -p from a driver's ARGUMENTS.
func (s *Server) driverOptions(name string) (threads int, parallel bool) {
	threads = 15
	words := strings.Fields(s.config.vectorWith("VM_MAD", "NAME", name)["ARGUMENTS"])
	if at := slices.Index(words, "-t"); at >= 0 && at+1 < len(words) {
		threads, _ = strconv.Atoi(words[at+1])
	}
	return threads, slices.Contains(words, "-p")
}

// scriptFor gives how an action turns out for a VM.
func (s *Server) scriptFor(action string, v *vm) script {
	if outcome, scripted := s.scripts[scriptKey{action, v.id}]; scripted {
		return outcome
	}
	return s.scripts[scriptKey{action, -1}]
}

// push has the host of a running VM take new values of a network or a security group. Only the sets tell how it goes.
func (s *Server) push(action string, v *vm, updating, failed set) {
	delete(failed, v.id)
	if v.state != running {
		return
	}
	outcome := s.scriptFor(action, v)
	updating[v.id] = true
	s.after(s.latency+outcome.takes, func() {
		delete(updating, v.id)
		failed.put(v.id, outcome.fails)
	})
}
