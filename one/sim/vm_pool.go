package sim

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
)

type vmForm int

const (
	shortForm vmForm = iota
	extendedForm
	fullForm
)

func (t template) only(names string) template {
	kept := template{}
	for name := range strings.FieldsSeq(names) {
		if all, ok := t[name]; ok {
			kept[name] = all
		}
	}
	return kept
}

func (s *Server) writeVM(d *document, v *vm, form vmForm) {
	s.writeOwned(d, v.identity, v.ownership)
	system := v.template
	user := v.userTemplate
	if form == shortForm {
		system = system.only("CPU MEMORY VCPU GRAPHICS DISK NIC")
		user = user.only("LABELS ERROR SCHED_MESSAGE SCHED_REQUIREMENTS SCHED_RANK USER_PRIORITY")
	} else {
		v.writePermissions(d)
	}
	if form == fullForm {
		system = withSchedules(v)
	}
	state, lcm := v.state.numbers()
	if v.hasStaleLCM {
		_, lcm = running.numbers()
	}
	d.fields("STATE", state, "LCM_STATE", lcm, "RESCHED", 0, "STIME", v.created)
	if v.lock != nil {
		d.element("LOCK", func() {
			d.fields("LOCKED", v.lock.level)
			if form != shortForm {
				d.fields("OWNER", v.lock.owner, "TIME", v.lock.since)
			}
		})
	}
	d.template("TEMPLATE", system)
	d.template("USER_TEMPLATE", user)
	if form != shortForm {
		writeDiskSnapshots(d, v)
		d.element("BACKUPS", func() {
			d.vector("BACKUP_CONFIG", v.backupConfig)
			d.ids("BACKUP_IDS", v.backups)
		})
		d.element("SCHED_ACTIONS", func() {
			for _, id := range slices.Sorted(maps.Keys(v.schedules)) {
				d.fields("ID", id)
			}
		})
	}
	d.element("HISTORY_RECORDS", func() {
		for seq, record := range v.history {
			if form == fullForm || seq == len(v.history)-1 {
				// oned stores a start time ahead of the new state, and only this form reads the two apart.
				if form == fullForm {
					record.began = cmp.Or(record.began, v.created)
				}
				// After a host has been renamed, the pools still have its old name.
				if now, exists := s.hosts.items[record.host.id]; exists && form == fullForm && now.vms[v.id] {
					record.host.name = now.name
				}
				d.element("HISTORY", func() {
					d.fields("OID", v.id, "SEQ", seq, "HOSTNAME", record.host.name, "HID", record.host.id, "CID",
						record.cluster, "DS_ID", record.datastore)
					d.fields("ACTION", record.action, "UID", record.user, "STIME", record.began)
					d.cdata("VM_MAD", record.driver)
				})
			}
		}
	})
}

// vmInfo decrypts for admins only, and says nothing of it to others.
func (s *Server) vmInfo(c *call) (any, error) {
	v, err := s.findVM(c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	shown := *v
	if c.bool(1) && c.caller.isAdmin() {
		shown.template = s.decrypted(v.template)
		shown.userTemplate = s.decrypted(v.userTemplate)
	}
	return render("VM", func(d *document) { s.writeVM(d, &shown, fullForm) }), nil
}

func (s *Server) visibleVMs(c *call, wanted func(*vm) bool) []*vm {
	return s.visibleVMsBetween(c, 0, s.vms.next, wanted)
}

// visibleVMsBetween gives the newest first. As in a database, a range of ids costs no more than what it holds.
func (s *Server) visibleVMsBetween(c *call, first, last int, wanted func(*vm) bool) (found []*vm) {
	for id := min(last, s.vms.next); id >= first; id-- {
		if v := s.vms.items[id]; v != nil && wanted(v) && s.allows(c.caller, v.ownership, use) {
			found = append(found, v)
		}
	}
	return found
}

func (s *Server) renderVMs(vms []*vm, form vmForm) string {
	return render("VM_POOL", func(d *document) {
		for _, v := range vms {
			d.element("VM", func() { s.writeVM(d, v, form) })
		}
	})
}

func (s *Server) vmPool(c *call, form vmForm) (any, error) {
	if c.text(4) != "" {
		return nil, errors.New("JSON query search is not supported by the SQL backend")
	}
	first := 0
	last := s.vms.next
	if c.int(1) >= 0 && c.int(2) >= 0 {
		first = c.int(1)
		last = c.int(2)
	}
	visible := s.visibleVMsBetween(c, first, last, func(v *vm) bool {
		state, _ := v.state.numbers()
		return c.int(3) == -2 || c.int(3) == state || c.int(3) == -1 && v.state != done
	})
	found, err := listed(c, visible, func(v *vm) ownership { return v.ownership })
	return s.renderVMs(found, form), err
}

func (s *Server) vmSet(c *call) (any, error) {
	ids := idSet(c.text(0))
	return s.renderVMs(s.visibleVMs(c, func(v *vm) bool { return ids[v.id] }), vmForm(bit(c.bool(1)))), nil
}
