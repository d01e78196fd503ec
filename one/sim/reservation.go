package sim

import (
	"cmp"
	"maps"
	"strconv"
)

func reservedCharge(parent *network, count int) charge {
	return charge{"NETWORK", strconv.Itoa(parent.id), amounts{"LEASES": float32(count)}}
}

func (n *network) charges() (all []charge) {
	count := 0
	for _, r := range n.ranges {
		count += r.size()
	}
	if n.parent == nil || count == 0 {
		return nil
	}
	return []charge{reservedCharge(n.parent, count)}
}

// networkReserve takes addresses for a new network of the caller's, or for the one in NETWORK_ID.
func (s *Server) networkReserve(c *call) (any, error) {
	parent, err := networkKind.find(s, c, c.int(0), use)
	sent, unread := s.parse(c.text(1))
	if err := cmp.Or(err, unread); err != nil {
		return nil, err
	}
	if parent.parent != nil {
		return nil, refuse(codeAction, "Cannot reserve addresses from a reserved VNET")
	}
	into, err := s.reservationFor(c, parent, sent)
	if err != nil {
		return nil, err
	}
	count := int(sent.number("SIZE"))
	first := vector{"IP": sent.text("IP"), "IP6": sent.text("IP6"), "MAC": sent.text("MAC")}
	if sent.text("AR_ID") == "" && first["IP"]+first["IP6"]+first["MAC"] != "" {
		return nil, refuse(codeAction, "AR_ID must be specified for IP/MAC based reservations")
	}
	for _, from := range parent.ranges {
		offset := from.findFree(first, count, false)
		if offset < 0 {
			continue
		}
		if err := s.acquire(into.ownership, -1, reservedCharge(parent, count)); err != nil {
			return nil, c.overQuota(err)
		}
		if s.networks.items[into.id] != into {
			s.networks.add(into.name, into)
		}
		for i := range count {
			from.leased[offset+i] = holder{"VNET", into.id}
		}
		own := maps.Clone(from.vector)
		maps.Copy(own, from.at(offset))
		own["SIZE"] = strconv.Itoa(count)
		own["PARENT_NETWORK_AR_ID"] = from.vector["AR_ID"]
		return into.id, into.addRange(own)
	}
	return nil, refuse(codeAction, "Not enough free addresses in an address range")
}

// reservationFor gives the reservation that a call adds to. A new one is not in the table yet.
func (s *Server) reservationFor(c *call, parent *network, sent template) (*network, error) {
	if sent.text("NETWORK_ID") != "" {
		return networkKind.find(s, c, int(sent.number("NETWORK_ID")), manage)
	}
	name := sent.text("NAME")
	fresh := resource{
		identity:  identity{name: name},
		ownership: ownedBy(c.caller),
		template:  parent.template.clone(),
		clusters:  maps.Clone(parent.clusters),
	}
	fresh.template.set("SECURITY_GROUPS", idSet(fresh.template.text("SECURITY_GROUPS")+",0").String())
	return &network{resource: fresh, parent: parent, updating: set{}, failed: set{}},
		cmp.Or(checkName(name), networkKind.checkFree(s, name, c.caller.id))
}

// unreserve gives the addresses of a range back to the network that they were reserved from, if they were.
func (s *Server) unreserve(n *network, r *addressRange) {
	if r.vector["PARENT_NETWORK_AR_ID"] == "" {
		return
	}
	from, _ := n.parent.rangeWithID(int(r.number("PARENT_NETWORK_AR_ID"))) // a range stays while it has leases
	first := from.offsetOf(r.vector)
	for i := range r.size() {
		delete(from.leased, first+i)
	}
	s.book(n.ownership, -1, reservedCharge(n.parent, r.size()))
}
