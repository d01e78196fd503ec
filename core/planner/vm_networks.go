package planner

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
)

// leasingDevices gives the VM's NICs, aliases and PCI NICs that take an address from a network which they name.
func leasingDevices(vm *core.VM) []core.Attrs {
	devices := slices.Concat(vm.Vectors["NIC"], vm.Vectors["NIC_ALIAS"], vm.Vectors["PCI"])
	return slices.DeleteFunc(devices, func(device core.Attrs) bool {
		mode := strings.ToUpper(device["NETWORK_MODE"])
		return device["NETWORK_ID"]+device["NETWORK"] == "" || mode == "AUTO" || mode == "DUMMY"
	})
}

func (p *planner) networkFor(nic core.Attrs) (*core.Network, bool) {
	return referredTo(p, &p.cloud.Networks, nic, "NETWORK", func(network *core.Network) core.Named { return network.Owner })
}

// checkNetworks foresees what the server checks of a new VM's NICs, but for free addresses. It gives their networks.
func (j *vmJob) checkNetworks() (networks []*core.Network) {
	for _, nic := range leasingDevices(j.vm) {
		network, found := j.networkFor(nic)
		if !found {
			j.refuseMissing(core.KindNetwork, nic)
			continue
		}
		if network.Lock == core.LockUse {
			j.refuse(fmt.Sprintf("Have its owner run onevnet unlock %d.", network.ID), "the network %s is locked", network.Name)
		}
		j.checkFixedAddress(nic, network)
		j.checkSecurityGroups(nic)
		networks = append(networks, network)
	}
	return networks
}

// lease is one address of a network.
type lease struct {
	network core.ID
	address string
}

func (j *vmJob) checkFixedAddress(nic core.Attrs, network *core.Network) {
	given := slices.DeleteFunc([]string{nic["IP"], nic["IP6"], nic["MAC"]}, func(text string) bool { return text == "" })
	if len(given) > 1 {
		j.refuse(fixTemplate, "a NIC may give only one of IP, IP6 and MAC")
	}
	if len(given) == 0 || !j.has(core.KindNetwork, network.ID) {
		return
	}
	wanted := lease{network.ID, given[0]}
	switch {
	case nic["IP"] != "" && !network.HasAddress(nic["IP"]):
		j.refuse(fixTemplate, "the address %s is not in the network %s", wanted.address, network.Name)
	case j.takenLeases[wanted], slices.Contains(network.Taken, wanted.address):
		j.refuse("Use a template that names no address, or a free one.", "the address %s of the network %s is taken", wanted.address, network.Name)
	}
	j.takenLeases[wanted] = true
}

func (j *vmJob) checkSecurityGroups(nic core.Attrs) {
	if nic["SECURITY_GROUPS"] == "" || j.site.Caller.IsAdmin() || !j.has(core.KindSecurityGroup, core.NoID) {
		return
	}
	for id := range strings.SplitSeq(nic["SECURITY_GROUPS"], ",") {
		if _, readStatus := j.cloud.Referred[core.KindSecurityGroup].Get(core.ID(whole(id))); readStatus != core.Seen {
			j.refuse("Have its owner share it.", "%s can use no security group with id %d", j.site.Caller.Name, whole(id))
		}
	}
}

// addressMeter gives the meter of a network's addresses, or nil if the caller cannot see the network.
func (p *planner) addressMeter(nic core.Attrs) *meter {
	network, found := p.networkFor(nic)
	if !p.has(core.KindNetwork, core.NoID) || !found {
		return nil
	}
	key := meterKey{holder: core.Read{Kind: core.KindNetwork, ID: network.ID}}
	if p.ledger[key] == nil {
		p.ledger[key] = &meter{limit: network.Size, used: network.Leased, exceeded: func(needed float64) *problem {
			return problemf(core.CodeNetworkFull, "the network %s has %s free of its %s addresses, and the plan would need %s.",
				network.Name, core.Number(network.Size-network.Leased), core.Number(network.Size), core.Number(needed-network.Leased)).
				fix("Add addresses to it, or create fewer VMs.")
		}}
	}
	return p.ledger[key]
}

// bookAddresses takes the VM's addresses from their networks or, with a sign of -1, gives them back.
func (t *tally) bookAddresses(sign float64) {
	if !t.createsVMs {
		return
	}
	for _, nic := range leasingDevices(t.vm) {
		if m := t.addressMeter(nic); m != nil {
			t.charges = append(t.charges, charge{m, sign, sign > 0})
		}
	}
}
