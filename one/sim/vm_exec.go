package sim

import "strconv"

// vmExec has the guest's agent run a command. The script of the action exec says how long that takes, and whether the
// command exits with 0.
func (s *Server) vmExec(c *call, v *vm) error {
	switch {
	case !s.seven:
		return refuse(faultMethod, "Method not defined")
	case v.state != running:
		return wrongState(v, "execute a command")
	case v.template.vector("QEMU_GA_EXEC")["STATUS"] == "EXECUTING":
		return refuse(codeAction, "A command is already being executed")
	}
	slot := vector{"COMMAND": c.text(1), "STDIN": c.text(2), "STATUS": "EXECUTING"}
	v.template.setVector("QEMU_GA_EXEC", slot)
	outcome := s.scriptFor("exec", v)
	s.after(outcome.takes, func() {
		if slot["STATUS"] == "EXECUTING" {
			slot["STATUS"] = "DONE"
			slot["RETURN_CODE"] = strconv.Itoa(bit(outcome.fails))
		}
	})
	return nil
}

func (s *Server) vmCancelExec(_ *call, v *vm) error {
	slot := v.template.vector("QEMU_GA_EXEC")
	if slot["STATUS"] != "EXECUTING" {
		return refuse(codeAction, "No command is being executed")
	}
	slot["STATUS"] = "CANCELLED"
	return nil
}
