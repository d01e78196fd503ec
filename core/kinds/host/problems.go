package host

import (
	"fmt"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

func problems(l kind.Listed) []core.Problem {
	host := l.Object.(*model.Host)
	if host.Monitor.Phase != core.Broken {
		return nil
	}
	return l.Problem(core.ProblemFailed,
		fmt.Sprintf("it is in ERROR, with %s: %s", core.Count(len(host.VMs), "VM"), host.Monitor.Complaint()),
		"Check that it runs, and that oneadmin reaches it by ssh. If it is disabled, it gets no VM when it is back.",
		"status=disabled")
}
