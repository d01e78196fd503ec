package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// nicsOf gives a VM's NICs, and then its aliases.
func nicsOf(v *vm) []vector {
	return append(v.template.vectors("NIC"), v.template.vectors("NIC_ALIAS")...)
}

// nextID gives the highest id under a key, plus one. The id of a device that is gone is used again.
func nextID(devices []vector, key string) (next int) {
	for _, device := range devices {
		if device[key] != "" {
			next = max(next, int(device.number(key))+1)
		}
	}
	return next
}

func (s *Server) attachNICs(v *vm) error {
	for i, nic := range nicsOf(v) {
		if err := s.connect(v, nic, i); err != nil {
			return fmt.Errorf("NIC %d: %w", i, err)
		}
	}
	return nil
}

// connect gives a NIC or an alias its id, its name, an address and the security groups of its network.
func (s *Server) connect(v *vm, nic vector, id int) error {
	name := "NIC" + strconv.Itoa(id)
	if nic["PARENT"] != "" {
		parent := v.template.vectorWith("NIC", "NAME", nic["PARENT"])
		if parent == nil {
			return errors.New("Alias not found.")
		}
		name = fmt.Sprintf("NIC%s_ALIAS%d", parent["NIC_ID"], id)
	}
	n, found := s.networkOf(nic)
	if !found {
		return errors.New("the network does not exist")
	}
	held, err := n.lease(v, nic, s.seven)
	if err != nil {
		return err
	}
	nic["NIC_ID"] = strconv.Itoa(id)
	nic["NAME"] = cmp.Or(nic["NAME"], name)
	groups := []string{
		nic["SECURITY_GROUPS"], n.template.text("SECURITY_GROUPS"), held.addresses.vector["SECURITY_GROUPS"],
	}
	nic["SECURITY_GROUPS"] = idSet(strings.Join(groups, ",")).String()
	held.nic = nic["NIC_ID"]
	v.leases = append(v.leases, held)
	return nil
}

func leaseCharge(nic vector) charge {
	return charge{"NETWORK", nic["NETWORK_ID"], amounts{"LEASES": 1}}
}

// disconnect takes a NIC off with its aliases, and gives their addresses back.
func (s *Server) disconnect(v *vm, nic vector) {
	goes := func(other vector) bool {
		return other["NIC_ID"] == nic["NIC_ID"] || other["PARENT"] != "" && other["PARENT"] == nic["NAME"]
	}
	for _, gone := range nicsOf(v) {
		if goes(gone) {
			s.book(v.ownership, -1, leaseCharge(gone))
			v.releaseLease(gone["NIC_ID"])
			maps.DeleteFunc(v.template.vector("CONTEXT"), func(key, _ string) bool {
				return strings.HasPrefix(key, "ETH"+gone["NIC_ID"]+"_")
			})
		}
	}
	v.template.removeVectors("NIC", goes)
	v.template.removeVectors("NIC_ALIAS", goes)
}

// hotplug passes the VM through the work on a device, which opens a history record.
func (s *Server) hotplug(v *vm, work stage, whileOff vmState) {
	work.onFailure = v.state
	if v.state != running {
		work.state = whileOff
		work.action = ""
	}
	s.occupy(v, s.hostOf(v))
	s.pass(v, v.state, work)
}

func wrongState(v *vm, what string) error {
	return refuse(codeAction, "Could not %s for VM %d, wrong state %s.", what, v.id, v.state)
}

func (s *Server) vmAttachNIC(c *call, v *vm) error {
	sent, err := s.parse(c.text(1))
	name := "NIC"
	if sent.vector(name) == nil {
		name = "NIC_ALIAS"
	}
	nic := sent.vector(name)
	switch {
	case err != nil || nic == nil:
		return cmp.Or(err, errParse)
	case s.restrictedIn(c, sent, template{}) != "":
		return refuse(codeAuthorization, "User [%d] : NIC includes a restricted attribute.", c.caller.id)
	case v.mustBeIn(running, poweroff) != nil, v.hasStaleLCM:
		return wrongState(v, "add a new NIC")
	}
	if err := s.connect(v, nic, nextID(nicsOf(v), "NIC_ID")); err != nil {
		return asActionRefusal(err)
	}
	if err := s.acquire(v.ownership, -1, leaseCharge(nic)); err != nil {
		v.releaseLease(nic["NIC_ID"])
		return c.overQuota(err)
	}
	v.template.add(name, attribute{vector: nic})
	if v.state == running {
		s.addMissingNetworkContext(v)
	}
	s.hotplug(v, stage{state: "HOTPLUG_NIC", action: "attach_nic", undo: func() { s.disconnect(v, nic) }},
		"HOTPLUG_NIC_POWEROFF")
	return nil
}

func (s *Server) addMissingNetworkContext(v *vm) {
	if context := v.template.vector("CONTEXT"); context.isYes("NETWORK") {
		fresh := vector{}
		s.addNetworkContext(v, fresh)
		maps.Copy(context, unsent(fresh, context))
	}
}

func nicWithID(v *vm, id int) vector {
	for _, nic := range nicsOf(v) {
		if nic["NIC_ID"] == strconv.Itoa(id) {
			return nic
		}
	}
	return nil
}

// vmDetachNIC leaves the boot order as it is.
func (s *Server) vmDetachNIC(c *call, v *vm) error {
	nic := nicWithID(v, c.int(1))
	switch {
	case v.mustBeIn(running, poweroff) != nil, v.hasStaleLCM:
		return wrongState(v, "detach a NIC")
	case nic == nil:
		return refuse(codeAction, "Could not detach NIC with NIC_ID %d, it does not exist.", c.int(1))
	}
	s.hotplug(v, stage{state: "HOTPLUG_NIC", action: "detach_nic", finish: func() { s.disconnect(v, nic) }},
		"HOTPLUG_NIC_POWEROFF")
	return nil
}

var limitKeys = strings.Fields(
	"INBOUND_AVG_BW INBOUND_PEAK_BW INBOUND_PEAK_KB OUTBOUND_AVG_BW OUTBOUND_PEAK_BW OUTBOUND_PEAK_KB")

// vmUpdateNIC stores the limits before the host has them, and keeps them if that fails.
func (s *Server) vmUpdateNIC(c *call, v *vm) error {
	sent, err := s.parse(c.text(2))
	nic := nicWithID(v, c.int(1))
	switch {
	case err != nil:
		return err
	case nic == nil:
		return refuse(codeAction, "VM %d: NIC %d does not exists", v.id, c.int(1))
	case s.restrictedIn(c, sent, template{}) != "":
		return refuse(codeAuthorization, "User [%d] : NIC includes a restricted attribute.", c.caller.id)
	}
	old := vector{}
	for _, key := range limitKeys {
		text, isSent := sent.vector("NIC")[key]
		if text != nic[key] && (isSent || c.int(3) == 0) {
			old[key] = nic[key]
			nic[key] = text
		}
		if nic[key] == "" {
			delete(nic, key)
		}
	}
	if v.state == running {
		v.template.setVector("VNET_UPDATE", old)
		s.hotplug(v, stage{
			state:  "HOTPLUG_NIC",
			action: "update_nic",
			finish: func() { delete(v.template, "VNET_UPDATE") },
		}, "")
	}
	return nil
}

// setSecurityGroup puts a group on a NIC, or takes it off.
func setSecurityGroup(member bool) edit[*vm] {
	return func(s *Server, c *call, v *vm) error {
		nic := v.template.vectorWith("NIC", "NIC_ID", strconv.Itoa(c.int(1)))
		g, exists := securityGroups(s).items[c.int(2)]
		groups := idSet(nic["SECURITY_GROUPS"])
		switch {
		case nic == nil:
			return fmt.Errorf("VM %d doesn't have NIC id %d", v.id, c.int(1))
		case member && exists && !s.allows(c.caller, g.ownership, use):
			return c.forbid("USE", "SECGROUP", g.id)
		case member && !exists, groups[c.int(2)] == member:
			return refuse(codeAction, "VM %d NIC %d: SG %d does not exist, or is so already", v.id, c.int(1), c.int(2))
		}
		groups.put(c.int(2), member)
		nic["SECURITY_GROUPS"] = groups.String()
		if member {
			s.sendRules(g, set{v.id: true})
		}
		return nil
	}
}
