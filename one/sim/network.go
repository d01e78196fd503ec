package sim

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type network struct {
	resource
	ranges []*addressRange
	// parent is nil unless it is a reservation.
	parent           *network
	hasAutomaticVLAN bool
	// updating holds the VMs that new values are on their way to, and failed those that they did not reach.
	updating, failed set
	// forgotten holds the VMs that have given back a lease since they last took one. They may have others.
	forgotten set
}

var networkKind = resourceKind[*network]{
	element: "VNET", aclBit: aclNetwork, table: func(s *Server) *table[*network] { return &s.networks },
}

// The keys that a NIC has from its range and from its network. Only some follow a change of the network.
var (
	rangeKeysOfNICs = []string{"GATEWAY", "DNS"}
	sentKeysOfNICs  = append([]string{"MTU", "PHYDEV", "VLAN_ID"}, limitKeys...)
	fixedKeysOfNICs = []string{"VN_MAD", "BRIDGE"}
)

// holders gives the VMs that are known to have an address, and counts all addresses that are taken.
func (n *network) holders() (vms set, leased int) {
	vms = set{}
	for _, r := range n.ranges {
		leased += len(r.leased)
		for _, by := range r.leased {
			if by.element == "VM" && by != onHold && !n.forgotten[by.id] {
				vms[by.id] = true
			}
		}
	}
	return vms, leased
}

func (n *network) writeDetails(d *document) {
	const ready = 1
	const updateFailure = 6
	state := ready
	if len(n.failed) > 0 {
		state = updateFailure
	}
	parent := ""
	if n.parent != nil {
		parent = strconv.Itoa(n.parent.id)
	}
	vms, leased := n.holders()
	d.fields("STATE", state, "PARENT_NETWORK_ID", parent, "USED_LEASES", leased)
	d.fields("VLAN_ID_AUTOMATIC", bit(n.hasAutomaticVLAN))
	for _, key := range []string{"BRIDGE", "VN_MAD", "PHYDEV", "VLAN_ID"} {
		d.cdata(key, n.template.text(key))
	}
	d.spread(vms, n.updating, n.failed)
	d.element("AR_POOL", func() {
		for _, r := range n.ranges {
			r.write(d)
		}
	})
}

func (s *Server) networkAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	home, noCluster := s.clusters.get(max(c.int(1), 0))
	err = cmp.Or(c.mustBeAdmin("CREATE", "NET", -1), err, noCluster, checkDriverKeys(r.template),
		networkKind.checkFree(s, r.name, r.uid))
	if err != nil {
		return nil, err
	}
	r.id = s.networks.next
	r.clusters = set{home.id: true}
	n := &network{resource: r, updating: set{}, failed: set{}}
	n.template.set("SECURITY_GROUPS", idSet(n.template.text("SECURITY_GROUPS")+",0").String())
	n.template.set("BRIDGE", cmp.Or(n.template.text("BRIDGE"), "onebr"+strconv.Itoa(n.id)))
	if strings.EqualFold(n.template.text("AUTOMATIC_VLAN_ID"), "yes") {
		const firstVLAN = 2
		n.hasAutomaticVLAN = true
		n.template.set("VLAN_ID", strconv.Itoa(firstVLAN+n.id))
	}
	for _, addresses := range n.template.vectors("AR") {
		if err := n.addRange(addresses); err != nil {
			return nil, err
		}
	}
	delete(n.template, "AR")
	delete(n.template, "AUTOMATIC_VLAN_ID")
	return s.networks.add(r.name, n).id, nil
}

func checkDriverKeys(t template) error {
	driver := t.text("VN_MAD")
	switch isVLAN := driver == "802.1Q" || driver == "vxlan"; {
	case driver == "":
		return errors.New("No VN_MAD in template for Virtual Network.")
	case isVLAN && t.text("PHYDEV") == "":
		return errors.New("PHYDEV is mandatory for driver " + driver)
	case isVLAN && t.text("VLAN_ID") == "" && !strings.EqualFold(t.text("AUTOMATIC_VLAN_ID"), "yes"):
		return errors.New("VLAN_ID (or AUTOMATIC_VLAN_ID) is mandatory for driver " + driver)
	case driver == "ovswitch_vxlan" && t.text("OUTER_VLAN_ID")+t.text("AUTOMATIC_OUTER_VLAN_ID") == "":
		return errors.New("OUTER_VLAN_ID (or AUTOMATIC) is mandatory for driver " + driver)
	}
	return nil
}

func (s *Server) networkUpdate(c *call, n *network) error {
	updated, err := s.updated(n.template, c)
	if err != nil {
		return err
	}
	old := vector{}
	fresh := vector{}
	for _, key := range sentKeysOfNICs {
		// A key that is removed stays with the NICs.
		if _, isKept := updated[key]; isKept {
			old[key] = n.template.text(key)
			fresh[key] = updated.text(key)
		}
	}
	n.template = updated
	s.sendSettings(n, nil, sentKeysOfNICs, old, fresh)
	return nil
}

// sendSettings gives new values to the NICs that still have the old ones: in one range or, for nil, in all.
// A VM shows them at once, whether or not its host can set them.
func (s *Server) sendSettings(n *network, within *addressRange, keys []string, old, fresh vector) {
	vms, _ := n.holders()
	for id := range vms {
		v := s.vms.items[id]
		isChanged := false
		for _, held := range v.leases {
			nic := held.nicOf(v)
			for _, key := range keys {
				if held.network == n && cmp.Or(within, held.addresses) == held.addresses &&
					old[key] != fresh[key] && nic[key] == old[key] {
					nic[key] = fresh[key]
					isChanged = true
				}
			}
		}
		if isChanged {
			s.push("update_nic", v, n.updating, n.failed)
		}
	}
}

// networkRecover knows only the operation that tries the failed VMs again.
func (s *Server) networkRecover(c *call, n *network) error {
	const retry = 3
	if c.int(1) != retry {
		return refuse(codeAction, "Wrong recovery operation code")
	}
	for id := range maps.Clone(n.failed) {
		s.push("update_nic", s.vms.items[id], n.updating, n.failed)
	}
	return nil
}

func (s *Server) networkDelete(c *call, n *network) error {
	if _, leased := n.holders(); leased > 0 {
		return refuse(codeAction, "Cannot delete virtual network. Can not remove a virtual network with leases in use")
	}
	for _, r := range n.ranges {
		s.unreserve(n, r)
	}
	n.ranges = nil
	return networkKind.delete(s, c, n)
}

// lease is an address of one of a VM's NICs.
type lease struct {
	network   *network
	addresses *addressRange
	offset    int
	nic       string
}

func (l lease) nicOf(v *vm) vector {
	id, _ := strconv.Atoi(l.nic)
	return nicWithID(v, id)
}

func (l lease) value(key string) string {
	return cmp.Or(l.addresses.vector[key], l.network.template.text(key))
}

// lease fills a VM's NIC in with the address that it asks for, or else a free one.
func (n *network) lease(v *vm, nic vector, inTurn bool) (lease, error) {
	for _, r := range n.ranges {
		offset := r.findFree(nic, 1, inTurn)
		if offset < 0 {
			continue
		}
		r.leased[offset] = holder{"VM", v.id}
		delete(n.forgotten, v.id)
		maps.Copy(nic, r.at(offset))
		maps.Copy(nic, vector{"NETWORK": n.name, "NETWORK_ID": strconv.Itoa(n.id), "AR_ID": r.vector["AR_ID"]})
		held := lease{network: n, addresses: r, offset: offset}
		for _, key := range slices.Concat(sentKeysOfNICs, fixedKeysOfNICs, rangeKeysOfNICs) {
			if text := cmp.Or(nic[key], held.value(key)); text != "" {
				nic[key] = text
			}
		}
		return held, nil
	}
	return lease{}, errors.New("Cannot get IP/MAC lease from virtual network " + strconv.Itoa(n.id) + ".")
}

func (s *Server) networkOf(nic vector) (*network, bool) {
	if id, err := strconv.Atoi(nic["NETWORK_ID"]); err == nil {
		n, found := s.networks.items[id]
		return n, found
	}
	return s.networks.named(nic["NETWORK"])
}
