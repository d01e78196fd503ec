package sim

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// charge is usage of one quota entry.
type charge struct {
	family, id string
	amounts
}

func vmCharge(a amounts) charge { return charge{"VM", "", a} }

func (a account) clusterEntry(cluster int) *quotaEntry {
	for _, entry := range a.quotas["VM"] {
		if idSet(entry.id)[cluster] {
			return entry
		}
	}
	return nil
}

// accountsOf gives those whom an owner's usage is charged to. oneadmin and its group are exempt.
func (s *Server) accountsOf(o ownership) []account {
	var accounts []account
	if u, ok := s.users.items[o.uid]; ok && u.id != 0 {
		accounts = append(accounts, s.accountOf("user", u.self()))
	}
	if g, ok := s.groups.items[o.gid]; ok && g.id != 0 {
		accounts = append(accounts, s.accountOf("group", g.self()))
	}
	return accounts
}

// usage is counted as it happens, except for cluster entries, where it is summed from the VMs.
func (s *Server) usage(a account, family string, entry *quotaEntry) amounts {
	if family != "VM" || entry.id == "" {
		return entry.used
	}
	used := amounts{}
	clusters := idSet(entry.id)
	for _, v := range s.vms.items {
		theirs := a.kind == "user" && v.uid == a.id || a.kind == "group" && v.gid == a.id
		if theirs && v.state != done && clusters[s.clusterOf(v)] {
			used.add(s.allocated(v), 1)
			if v.chargedRunning {
				used.add(s.running(v), 1)
			}
		}
	}
	return used
}

func (a amounts) add(other amounts, sign float32) {
	for metric, amount := range other {
		a[metric] = float32(math.Round(float64(a[metric]+sign*amount)*100) / 100)
	}
}

func (s *Server) checkEntry(a account, entry *quotaEntry, wanted charge) error {
	if entry == nil {
		entry = &quotaEntry{id: wanted.id}
	}
	fallback := s.defaults(a.kind).find(wanted.family, entry.id)
	used := s.usage(a, wanted.family, entry)
	for _, metric := range slices.Sorted(maps.Keys(wanted.amounts)) {
		limit, isSet := entry.limits[metric]
		if !isSet && fallback != nil {
			limit, isSet = fallback.limits[metric]
		}
		if isSet && limit != unlimited && used[metric]+wanted.amounts[metric] > limit {
			return fmt.Errorf("%s [%d] limit of %v reached for %s quota in %s", a.kind, a.id, limit, metric,
				wanted.family)
		}
	}
	return nil
}

// checkCluster tests the entries that cover a cluster.
func (s *Server) checkCluster(o ownership, cluster int, wanted amounts) error {
	for _, a := range s.accountsOf(o) {
		if entry := a.clusterEntry(cluster); entry != nil {
			if err := s.checkEntry(a, entry, vmCharge(wanted)); err != nil {
				return err
			}
		}
	}
	return nil
}

// acquire books all the charges or none. Every metric that is named is tested, even for a shrink.
func (s *Server) acquire(o ownership, cluster int, charges ...charge) error {
	for _, wanted := range charges {
		for _, a := range s.accountsOf(o) {
			if err := s.checkEntry(a, a.find(wanted.family, wanted.id), wanted); err != nil {
				return err
			}
		}
		if wanted.family == "VM" {
			if err := s.checkCluster(o, cluster, wanted.amounts); err != nil {
				return err
			}
		}
	}
	s.book(o, 1, charges...)
	return nil
}

func (s *Server) book(o ownership, sign float32, charges ...charge) {
	for _, a := range s.accountsOf(o) {
		for _, booked := range charges {
			a.ensure(booked.family, booked.id).used.add(booked.amounts, sign)
			a.prune(booked.family)
		}
	}
}

// handOver moves an object's charges to its next owner and group, if their quotas have room.
func (s *Server) handOver(c *call, now *ownership, next ownership, cluster int, charges []charge) error {
	s.book(*now, -1, charges...)
	if err := s.acquire(next, cluster, charges...); err != nil {
		s.book(*now, 1, charges...)
		return c.overQuota(err)
	}
	*now = next
	return nil
}

func (c *call) overQuota(err error) error {
	return refuse(codeAuthorization, "User [%d] : %s.", c.caller.id, err)
}

func (s *Server) counted(v *vm, prefix string) amounts {
	counted := amounts{prefix + "VMS": 1}
	for _, metric := range append([]string{"CPU", "MEMORY"}, s.configList("QUOTA_VM_ATTRIBUTE")...) {
		if text := v.template.text(metric) + v.userTemplate.text(metric); text != "" {
			counted[prefix+metric] = float32(leadingNumber(text))
		}
	}
	counted[prefix+"CPU"] = float32(v.cpu())
	counted[prefix+"MEMORY"] = float32(v.memory())
	return counted
}

func (s *Server) running(v *vm) amounts { return s.counted(v, "RUNNING_") }

func (s *Server) allocated(v *vm) amounts {
	counted := s.counted(v, "")
	for _, disk := range v.template.vectors("DISK") {
		counted["SYSTEM_DISK_SIZE"] += systemRoom(disk)
	}
	return counted
}

// charges lists all that a VM is charged with now.
func (s *Server) charges(v *vm) []charge {
	charges := []charge{vmCharge(s.allocated(v))}
	if v.chargedRunning {
		charges = append(charges, vmCharge(s.running(v)))
	}
	for _, nic := range nicsOf(v) {
		charges = append(charges, leaseCharge(nic))
	}
	for _, disk := range v.template.vectors("DISK") {
		charges = append(charges, imageCharges(disk)...)
	}
	return charges
}

func (s *Server) acquireRunning(v *vm) error {
	if v.chargedRunning {
		return nil
	}
	err := s.acquire(v.ownership, s.clusterOf(v), vmCharge(s.running(v)))
	v.chargedRunning = err == nil
	return err
}

func (s *Server) releaseRunning(v *vm) {
	if v.chargedRunning {
		s.book(v.ownership, -1, vmCharge(s.running(v)))
		v.chargedRunning = false
	}
}
