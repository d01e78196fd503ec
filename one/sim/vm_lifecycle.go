package sim

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// stage is a transient state and the hypervisor action that ends it.
type stage struct {
	state  vmState
	action string
	// onFailure is where the VM lands if the action fails; undo takes back what was shown early.
	onFailure vmState
	undo      func()
	// finish does what shows only once the stage has succeeded.
	finish func()
}

type scriptKey struct {
	action string
	vm     int
}

// script is how a hypervisor action turns out.
type script struct {
	fails bool
	takes time.Duration
}

var driverActions = []string{
	"deploy", "shutdown", "cancel", "save", "restore", "migrate", "resize", "resize_disk", "update_conf", "boot",
	"exec", "updatesg", "attach_nic", "detach_nic", "update_nic", "attach_disk", "detach_disk", "snapshot_create",
	"snapshot_revert", "snapshot_delete", "disk_snapshot_create", "backup", "copy_image",
}

// simDriver scripts an action from now on: for every VM or, with a fourth parameter, for one.
func (s *Server) simDriver(c *call) (any, error) {
	if !slices.Contains(driverActions, c.text(0)) || c.text(1) != "success" && c.text(1) != "failure" {
		return nil, refuse(codeArgument, "Wanted one of %s, then success or failure", strings.Join(driverActions, ", "))
	}
	seconds, isFraction := c.params[2].(float64)
	if !isFraction {
		seconds = float64(c.int(2))
	}
	if err := c.mustBeAdmin("ADMIN", "ZONE", 0); err != nil {
		return nil, err
	}
	s.scripts[scriptKey{c.text(0), param(c, 3, -1)}] = script{
		c.text(1) == "failure",
		time.Duration(seconds * float64(time.Second)),
	}
	return 0, nil
}

// simState leaves a VM in an active state such as UNKNOWN or BACKUP, as monitoring or a crash would.
func (s *Server) simState(c *call, v *vm) error {
	if _, known := activeNumbers[vmState(c.text(1))]; !known {
		return refuse(codeArgument, "Unknown LCM state")
	}
	s.enter(v, vmState(c.text(1)))
	return nil
}

// enter changes a VM's state and settles what it holds there: host, quota and place in the queue.
func (s *Server) enter(v *vm, state vmState) {
	v.state = state
	v.moves++
	v.hasStaleLCM = false
	isOff := state == poweroff || state == suspended || state == stopped || state == undeployed
	if (isOff || state == "MIGRATE") && !s.keepsSnapshots(v) {
		delete(v.template, "SNAPSHOT")
	}
	s.endAction(v)
	if n := len(v.history); n > 0 && v.history[n-1].began == 0 {
		v.history[n-1].began = time.Now().Unix()
	}
	delete(s.scheduler.queue, v.id)
	switch state {
	case pending:
		s.scheduler.queue[v.id] = v
		s.scheduleSoon()
	case poweroff, suspended:
		s.releaseRunning(v)
	case stopped, undeployed:
		v.history[len(v.history)-1].action = map[vmState]int{stopped: 9, undeployed: 5}[state]
		s.releaseRunning(v)
		s.vacate(v)
	case done:
		s.book(v.ownership, -1, s.charges(v)...)
		v.chargedRunning = false
		v.releaseLeases()
		s.vacate(v)
	}
}

func (s *Server) keepsSnapshots(v *vm) bool {
	return s.config.vectorWith("VM_MAD", "NAME", v.history[len(v.history)-1].driver).isYes("KEEP_SNAPSHOTS")
}

func (s *Server) vacate(v *vm) {
	if h := s.hostOf(v); h != nil {
		delete(h.vms, v.id)
		s.scheduleSoon()
	}
}

// occupy books the VM on a host and opens a history record.
func (s *Server) occupy(v *vm, h *host) {
	s.vacate(v)
	h.vms[v.id] = true
	datastore, _ := s.systemDatastoreOf(h.cluster)
	v.history = append(v.history, historyRecord{
		h.identity, h.cluster, datastore, h.template.text("VM_MAD"), 0, 0, time.Now().Unix(),
	})
	if graphics := v.template.vector("GRAPHICS"); graphics != nil && graphics["PORT"] == "" {
		graphics["PORT"] = strconv.Itoa(5900 + v.id)
	}
}

// unlessMoved runs work later, if the VM's state has not changed by then.
func (s *Server) unlessMoved(v *vm, delay time.Duration, work func()) {
	moves := v.moves
	s.after(delay, func() {
		if v.moves == moves {
			work()
		}
	})
}

// pass takes a VM through the stages to its end state.
func (s *Server) pass(v *vm, end vmState, stages ...stage) {
	if len(stages) == 0 {
		s.enter(v, end)
		return
	}
	now := stages[0]
	s.enter(v, now.state)
	if now.action == "" {
		s.unlessMoved(v, s.latency, func() { s.goOn(v, end, stages) })
		return
	}
	s.submit(v, func() { s.act(v, end, stages) })
}

// goOn follows the success of the first of the stages.
func (s *Server) goOn(v *vm, end vmState, stages []stage) {
	if stages[0].finish != nil {
		stages[0].finish()
	}
	s.pass(v, end, stages[1:]...)
}

// complaints has the actions whose failure is sure to leave a message.
var complaints = map[string]string{
	"deploy":     "DEPLOY: the hypervisor could not create the domain",
	"update_nic": "UPDATENIC: the host could not set the limits",
}

// act is the hypervisor's work on the first of the stages.
func (s *Server) act(v *vm, end vmState, stages []stage) {
	now := stages[0]
	outcome := s.scriptFor(stages[0].action, v)
	outcome.fails = outcome.fails || now.action == "shutdown" && v.isBooting
	s.unlessMoved(v, s.latency+outcome.takes, func() {
		if !outcome.fails {
			s.tellGuest(v, now.action)
			s.goOn(v, end, stages)
			return
		}
		if complaint := complaints[now.action]; complaint != "" {
			v.userTemplate.set("ERROR", stamp(complaint))
		}
		if now.undo != nil {
			now.undo()
		}
		s.enter(v, now.onFailure)
	})
}

// queue is pass for actions that oned answers first and starts a moment later.
func (s *Server) queue(v *vm, end vmState, stages ...stage) {
	s.unlessMoved(v, s.latency/2, func() { s.pass(v, end, stages...) })
}
