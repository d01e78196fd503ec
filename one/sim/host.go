package sim

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	hostInit      = 0
	hostMonitored = 2
	hostError     = 3
	hostDisabled  = 4
	hostOffline   = 8

	hostCPU    = 800      // hundredths
	hostMemory = 16 << 20 // KB
)

type host struct {
	identity
	state    int
	cluster  int
	template template
	// measured says whether the monitor has reported the host's capacity.
	measured bool
	vms      set
}

var hostName = regexp.MustCompile(`^[[:alnum:]][[:alnum:]._-]{0,61}[[:alnum:]]$`)

func (s *Server) findHost(c *call, id int, needs right) (*host, error) {
	h, err := s.hosts.get(id)
	return h, cmp.Or(err, c.mustBeAdmin(needs.String(), "HOST", id))
}

func onHost(write edit[*host]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (*host, error) { return s.findHost(c, c.int(0), administer) }, write)
}

// allocateError words a failed creation of a host or cluster, which differs between releases.
func (s *Server) allocateError(noun string, err error) error {
	if s.seven {
		return refuse(codeAllocate, "Error allocating a new %s. %s", noun, err)
	}
	return err
}

func (s *Server) hostAllocate(c *call) (any, error) {
	home, err := s.clusters.get(max(c.int(3), 0))
	err = cmp.Or(c.mustBeAdmin("CREATE", "HOST", -1), err)
	if err != nil {
		return nil, err
	}
	err = s.hosts.checkNewName(c.text(0))
	if !hostName.MatchString(c.text(0)) {
		err = errors.New("Invalid HOSTNAME")
	} else if c.text(1) == "" || c.text(2) == "" {
		err = errors.New("IM_MAD and VM_MAD cannot be empty.")
	}
	if err != nil {
		return nil, s.allocateError("host", err)
	}
	h := s.hosts.add(c.text(0), &host{cluster: home.id, template: reservations(), vms: set{}})
	h.template.set("IM_MAD", c.text(1))
	h.template.set("VM_MAD", c.text(2))
	s.monitorSoon(h)
	return h.id, nil
}

func reservations() template { return template{"RESERVED_CPU": {{}}, "RESERVED_MEM": {{}}} }

func (s *Server) monitorSoon(h *host) { s.after(2*s.latency, func() { s.monitor(h) }) }

// monitor reports on a host. The driver "down" always fails.
func (s *Server) monitor(h *host) {
	if h.state == hostOffline {
		return
	}
	outcome := hostMonitored
	if h.template.text("IM_MAD") == "down" {
		outcome = hostError
		h.template.set("ERROR", stamp(fmt.Sprintf("Error monitoring Host %s (%d): no route to host", h.name, h.id)))
	} else {
		h.measured = true
		delete(h.template, "ERROR")
		h.template.set("HOSTNAME", h.name)
		h.template.set("HYPERVISOR", h.template.text("VM_MAD"))
		h.template.set("ARCH", "x86_64")
	}
	if h.state != hostDisabled {
		h.state = outcome
	}
	s.scheduleSoon()
}

// capacity gives a resource's total and what is left of it after the host's or cluster's reservation.
func (s *Server) capacity(h *host, key string, total int) (int, int) {
	if !h.measured {
		return 0, 0
	}
	reserved := cmp.Or(h.template.text(key), s.clusters.items[h.cluster].template.text(key))
	digits, isShare := strings.CutSuffix(strings.TrimSpace(reserved), "%")
	amount, _ := strconv.Atoi(digits)
	if isShare {
		amount = total * amount / 100
	}
	return total, total - amount
}

func (s *Server) load(h *host) (cpu, memory int) {
	for id := range h.vms {
		cpu += int(float32(s.vms.items[id].cpu()) * 100)
		memory += int(s.vms.items[id].memory()) * 1024
	}
	return cpu, memory
}

// checkRoom tests whether a host can take that much more, in CPUs and MB.
func (s *Server) checkRoom(h *host, cpu, memory float64) error {
	usedCPU, usedMemory := s.load(h)
	_, maxCPU := s.capacity(h, "RESERVED_CPU", hostCPU)
	_, maxMemory := s.capacity(h, "RESERVED_MEM", hostMemory)
	if wanted := int(float32(cpu) * 100); usedCPU+wanted > maxCPU {
		return fmt.Errorf("Not enough CPU: %d/%d", wanted, maxCPU-usedCPU)
	}
	if wanted := int(memory) * 1024; usedMemory+wanted > maxMemory {
		return fmt.Errorf("Not enough memory: %d/%d", wanted, maxMemory-usedMemory)
	}
	return nil
}

// hostDisk is a host's room for local datastores, in MB.
const hostDisk = 20480

func (s *Server) writeHost(d *document, h *host) {
	d.fields("ID", h.id, "NAME", h.name, "STATE", h.state)
	d.cdata("IM_MAD", h.template.text("IM_MAD"))
	d.cdata("VM_MAD", h.template.text("VM_MAD"))
	d.fields("CLUSTER_ID", h.cluster, "CLUSTER", s.clusters.items[h.cluster].name)
	d.element("HOST_SHARE", func() {
		usedCPU, usedMemory := s.load(h)
		totalCPU, maxCPU := s.capacity(h, "RESERVED_CPU", hostCPU)
		totalMemory, maxMemory := s.capacity(h, "RESERVED_MEM", hostMemory)
		d.fields("MEM_USAGE", usedMemory, "CPU_USAGE", usedCPU, "TOTAL_MEM", totalMemory, "TOTAL_CPU", totalCPU,
			"MAX_MEM", maxMemory, "MAX_CPU", maxCPU, "RUNNING_VMS", len(h.vms))
		d.element("DATASTORES", func() { d.fields("MAX_DISK", hostDisk, "FREE_DISK", hostDisk) })
	})
	d.ids("VMS", h.vms)
	d.template("TEMPLATE", h.template)
}

func (s *Server) hostInfo(c *call) (any, error) {
	h, err := s.findHost(c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	return render("HOST", func(d *document) { s.writeHost(d, h) }), nil
}

// adminPool writes a pool that is empty for everyone but admins.
func adminPool[T interface{ self() *identity }](c *call, name string, t *table[T], write func(*document, T)) string {
	return render(name+"_POOL", func(d *document) {
		for _, object := range t.newestFirst() {
			if c.caller.isAdmin() {
				d.element(name, func() { write(d, object) })
			}
		}
	})
}

func (s *Server) hostPool(c *call) (any, error) {
	return adminPool(c, "HOST", &s.hosts, s.writeHost), nil
}

func (s *Server) hostUpdate(c *call, h *host) error {
	updated, err := s.updated(h.template, c)
	for _, driver := range []string{"IM_MAD", "VM_MAD"} {
		updated.set(driver, cmp.Or(updated.text(driver), h.template.text(driver)))
	}
	if updated.text("IM_MAD") != h.template.text("IM_MAD") {
		s.monitorSoon(h)
	}
	h.template = updated
	s.scheduleSoon()
	return err
}

func (s *Server) hostStatus(c *call, h *host) error {
	switch c.int(1) {
	case 0:
		h.state = hostInit
	case 1:
		h.state = hostDisabled
	case 2:
		h.state = hostOffline
		h.measured = false
	default:
		return errors.New("Wrong status code")
	}
	s.monitorSoon(h)
	return nil
}

func (s *Server) hostDelete(_ *call, h *host) error {
	if len(h.vms) > 0 {
		return refuse(codeAction, "Cannot delete host. Can not remove a host with running VMs")
	}
	delete(s.hosts.items, h.id)
	s.forget(aclHost, h.id)
	return nil
}
