package sim

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"
)

var schedulable = regexp.MustCompile(`^((poweroff|undeploy|terminate|reboot)(-hard)?|hold|release|stop|suspend|` +
	`resume|backup|(disk-)?snapshot-(create|revert|delete))$`)

func (s *Server) vmSchedAdd(c *call, v *vm) (int, error) {
	sent, err := s.parse(c.text(1))
	wanted := sent.vector("SCHED_ACTION")
	switch {
	case err != nil:
		return 0, err
	case !schedulable.MatchString(wanted["ACTION"]):
		return 0, refuse(codeAction, "%s is not supported.", wanted["ACTION"])
	case wanted.number("TIME") <= 0:
		return 0, refuse(codeAction, "Unable to parse the time value or value is empty")
	}
	id := s.nextSchedule
	s.nextSchedule++
	action := vector{"ID": strconv.Itoa(id), "DONE": "-1", "MESSAGE": ""}
	for key, fallback := range (vector{
		"ACTION":   "",
		"ARGS":     "",
		"TIME":     "",
		"DAYS":     "",
		"REPEAT":   "-1",
		"END_TYPE": "-1",
	}) {
		action[key] = cmp.Or(wanted[key], fallback)
	}
	v.schedules[id] = action
	s.after(time.Until(time.Unix(int64(action.number("TIME")), 0)), func() { s.fire(v, id) })
	return id, nil
}

// fire does a power action, and tries again for as long as that is refused.
// An action that repeats is done only once here.
func (s *Server) fire(v *vm, id int) {
	action := v.schedules[id]
	if action == nil || v.state == done {
		return
	}
	if _, err := s.vmAction(&call{s.users.items[0], []any{action["ACTION"], v.id}}); err != nil {
		action["MESSAGE"] = err.Error()
		s.after(retryEvery, func() { s.fire(v, id) })
		return
	}
	action["MESSAGE"] = ""
	action["DONE"] = now()
}

func (s *Server) vmSchedDelete(c *call, v *vm) (int, error) {
	if v.schedules[c.int(1)] == nil {
		return 0, refuse(codeNoExists, "Error getting scheduled action [%d].", c.int(1))
	}
	delete(v.schedules, c.int(1))
	if s.seven {
		return v.id, nil
	}
	return c.int(1), nil
}

// withSchedules gives the VM's template as only vm.info has it.
func withSchedules(v *vm) template {
	shown := maps.Clone(v.template)
	for _, id := range slices.Sorted(maps.Keys(v.schedules)) {
		shown.add("SCHED_ACTION", attribute{vector: v.schedules[id]})
	}
	return shown
}
