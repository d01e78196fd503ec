package sim

import (
	"errors"
	"slices"
	"strings"
)

var errWrongState = errors.New("wrong state")

// actionNumbers are those by which a history record tells who ended a stay, and how.
var actionNumbers = map[string]int{"poweroff": 19, "poweroff-hard": 20, "terminate": 27, "terminate-hard": 28}

func (s *Server) vmAction(c *call) (any, error) {
	name := c.text(0)
	v, err := s.findVM(c, c.int(1), manage)
	if err != nil {
		return nil, err
	}
	soft, hard := strings.CutSuffix(name, "-hard")
	switch {
	case soft == "poweroff":
		err = s.shutDown(v, hard, "SHUTDOWN_POWEROFF", poweroff)
	case soft == "undeploy" && v.state == poweroff:
		s.queue(v, undeployed, stage{state: "EPILOG_UNDEPLOY"})
	case soft == "undeploy":
		err = s.shutDown(v, hard, "SHUTDOWN_UNDEPLOY", undeployed, stage{state: "EPILOG_UNDEPLOY"})
	case soft == "terminate":
		err = s.terminate(v, hard)
	case soft == "reboot":
		err = v.mustBeIn(running)
	case name == "suspend" || name == "stop":
		err = s.save(v, name)
	case name == "resume":
		err = s.resume(v)
	case name == "hold":
		err = s.flip(v, pending, hold)
	case name == "release":
		err = s.flip(v, hold, pending)
	default:
		return nil, refuse(codeAction, "Action %q is not supported", name)
	}
	if errors.Is(err, errWrongState) {
		return nil, refuse(codeAction, "Error performing action %q: This action is not available for state %s", name,
			v.state)
	}
	if number, endsStay := actionNumbers[name]; endsStay && err == nil && len(v.history) > 0 {
		stay := &v.history[len(v.history)-1]
		stay.action = number
		stay.user = c.caller.id
	}
	return v.id, asActionRefusal(err)
}

func (v *vm) mustBeIn(states ...vmState) error {
	if slices.Contains(states, v.state) {
		return nil
	}
	return errWrongState
}

func (s *Server) flip(v *vm, from, to vmState) error {
	err := v.mustBeIn(from)
	if err == nil {
		s.enter(v, to)
	}
	return err
}

// shutDown lets a hard action interrupt its own soft twin.
func (s *Server) shutDown(v *vm, hard bool, during, end vmState, then ...stage) error {
	if v.state != running && v.state != unknown && (!hard || v.state != during) {
		return errWrongState
	}
	first := stage{state: during, action: "shutdown", onFailure: running}
	if hard {
		first.action = "cancel"
	}
	s.queue(v, end, append([]stage{first}, then...)...)
	return nil
}

func (s *Server) save(v *vm, action string) error {
	switch {
	case v.state == running && action == "suspend":
		s.queue(v, suspended, stage{state: "SAVE_SUSPEND", action: "save", onFailure: running})
	case v.state == running:
		s.queue(v, stopped, stage{state: "SAVE_STOP", action: "save", onFailure: running}, stage{state: "EPILOG_STOP"})
	case v.state == suspended && action == "stop":
		s.queue(v, stopped, stage{state: "EPILOG_STOP"})
	default:
		return errWrongState
	}
	return nil
}

func (s *Server) resume(v *vm) error {
	if err := v.mustBeIn(poweroff, suspended, stopped, undeployed, unknown); err != nil {
		return err
	}
	if err := s.acquireRunning(v); err != nil {
		return err
	}
	s.addMissingNetworkContext(v)
	if v.state == stopped || v.state == undeployed {
		v.parkedAs = v.state
		s.enter(v, pending)
		return nil
	}
	boot := stage{state: "BOOT_" + v.state, action: "deploy", onFailure: v.state}
	if v.state == suspended {
		boot.action = "restore"
	}
	s.unlessMoved(v, s.latency/2, func() {
		s.occupy(v, s.hostOf(v))
		s.pass(v, running, boot)
	})
	return nil
}

func (v *vm) hasFailed() bool { return strings.HasSuffix(string(v.state), "_FAILURE") }

func (s *Server) terminate(v *vm, hard bool) error {
	switch {
	case v.state == done:
	case v.state == pending || v.state == hold || v.hasFailed():
		s.enter(v, done)
	case v.mustBeIn(poweroff, suspended, stopped, undeployed) == nil:
		s.queue(v, done, stage{state: "EPILOG"})
	default:
		return s.shutDown(v, hard, "SHUTDOWN", done, stage{state: "EPILOG"})
	}
	return nil
}
