package sim

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// retryEvery is how often VMs that found no host are tried again.
const retryEvery = time.Second

type scheduler struct {
	queue map[int]*vm
	// Whether a prompt pass, and a retry, are already on their way.
	passDue, retryDue bool
	lastPass          time.Time
}

func (s *Server) scheduleSoon() { s.scheduleIn(s.latency, &s.scheduler.passDue) }

func (s *Server) scheduleIn(delay time.Duration, due *bool) {
	if *due || len(s.scheduler.queue) == 0 {
		return
	}
	*due = true
	s.after(max(delay, s.untilNextRound()), func() {
		*due = false
		// A VM that the dispatch limit has held back is tried in the very next round.
		if s.untilNextRound() > 0 || s.schedule() {
			s.scheduleSoon()
		}
		s.scheduleIn(retryEvery, &s.scheduler.retryDue)
	})
}

func (s *Server) untilNextRound() time.Duration {
	return time.Until(s.scheduler.lastPass.Add(time.Duration(s.config.number("SCHED_ROUND") * float64(time.Second))))
}

// schedule makes one round, and reports whether that has placed a VM.
func (s *Server) schedule() (placed bool) {
	s.scheduler.lastPass = time.Now()
	dispatched := map[*host]int{}
	for _, id := range slices.Sorted(maps.Keys(s.scheduler.queue)) {
		v := s.scheduler.queue[id]
		h, reason := s.chooseHost(v, dispatched)
		if h == nil {
			v.userTemplate.set("SCHED_MESSAGE", stamp(reason))
			continue
		}
		if _, refused := v.userTemplate["SCHED_MESSAGE"]; refused && !s.seven {
			v.userTemplate.set("SCHED_MESSAGE", "")
		} else {
			delete(v.userTemplate, "SCHED_MESSAGE")
		}
		// A deploy that a lock or a cluster quota refuses leaves the VM pending, without a message.
		if v.lock == nil && s.checkArrival(v, h) == nil {
			dispatched[h]++
			s.deploy(v, h)
		}
	}
	return len(dispatched) > 0
}

// chooseHost spreads VMs over the hosts that can take them, or says why there is none.
func (s *Server) chooseHost(v *vm, dispatched map[*host]int) (*host, string) {
	hosts := s.hosts.newestFirst()
	var tried []string
	keep := func(test func(*host) bool) bool {
		tried = nil
		for _, h := range slices.Backward(hosts) {
			tried = append(tried, strconv.Itoa(h.id))
		}
		hosts = slices.DeleteFunc(hosts, func(h *host) bool { return !test(h) })
		return len(hosts) > 0
	}
	vague := "[HOST] Dispatch limit reached on hosts: "
	noRoom := "[HOST] Not enough MEMORY on hosts: "
	if !slices.ContainsFunc(hosts, func(h *host) bool { return s.checkRoom(h, v.cpu(), 0) == nil }) {
		noRoom = "[HOST] Not enough CPU on hosts: "
	}
	noMatch := "Cannot dispatch VM: No host meets SCHED_REQUIREMENTS"
	if !s.seven {
		vague = "Cannot dispatch VM to any Host. Possible reasons: Not enough capacity in Host or System DS, " +
			"dispatch limit reached, or limit of free leases reached."
		noRoom = "Cannot dispatch VM: No host with enough capacity to deploy the VM"
		noMatch = "Cannot dispatch VM: No host meets capacity and SCHED_REQUIREMENTS: " +
			v.userTemplate.text("SCHED_REQUIREMENTS")
	}
	switch {
	case !keep(func(h *host) bool { return h.state == hostMonitored }):
		return nil, "Cannot dispatch VM: No hosts enabled to run VMs"
	case !keep(func(h *host) bool { return s.reaches(h, v) && meets(h, v.userTemplate.text("SCHED_REQUIREMENTS")) }):
		return nil, noMatch
	case !keep(func(h *host) bool { return s.checkRoom(h, v.cpu(), v.memory()) == nil }):
		return nil, naming(noRoom, tried)
	case !keep(func(h *host) bool { return dispatched[h] < int(s.config.number("MAX_HOST")) }):
		return nil, naming(vague, tried)
	}
	slices.Reverse(hosts)
	return slices.MinFunc(hosts, func(a, b *host) int { return len(a.vms) - len(b.vms) }), ""
}

// naming completes the reasons of 7.x, which end in a list of hosts.
func naming(reason string, hosts []string) string {
	if strings.HasSuffix(reason, ": ") {
		return reason + strings.Join(hosts, " ")
	}
	return reason
}

// reaches reports whether the host's cluster has a system datastore and the VM's networks.
func (s *Server) reaches(h *host, v *vm) bool {
	_, hasDatastore := s.systemDatastoreOf(h.cluster)
	return hasDatastore && !slices.ContainsFunc(v.leases, func(l lease) bool { return !l.network.clusters[h.cluster] })
}

var comparison = regexp.MustCompile(`^[\s(]*(\w+)\s*(!?=)\s*"?([^")]*?)"?[\s)]*$`)

// meets understands = and != joined by & and |, with & binding closer.
func meets(h *host, requirements string) bool {
	holds := func(term string) bool {
		match := comparison.FindStringSubmatch(term)
		if match == nil {
			return false
		}
		value, isField := map[string]string{
			"ID":         strconv.Itoa(h.id),
			"NAME":       h.name,
			"CLUSTER_ID": strconv.Itoa(h.cluster),
		}[match[1]]
		if !isField {
			value = h.template.text(match[1])
		}
		return (value == match[3]) == (match[2] == "=")
	}
	return requirements == "" || slices.ContainsFunc(strings.Split(requirements, "|"), func(alternative string) bool {
		return !slices.ContainsFunc(strings.Split(alternative, "&"), func(term string) bool { return !holds(term) })
	})
}
