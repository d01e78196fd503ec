package sim

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
)

// network has one address range.
type network struct {
	resource
	addresses vector
	// leased holds offsets into the range.
	leased set
}

func (n *network) writeDetails(d *document) {
	d.fields("STATE", 1, "USED_LEASES", len(n.leased))
	d.element("AR_POOL", func() {
		if n.addresses != nil {
			d.vector("AR", n.addresses)
		}
	})
}

func (s *Server) networkAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	home, noCluster := s.clusters.get(max(c.int(1), 0))
	err = cmp.Or(c.mustBeAdmin("CREATE", "NET", -1), err, noCluster)
	if err != nil {
		return nil, err
	}
	n := &network{r, r.template.vector("AR"), set{}}
	if n.addresses != nil {
		n.addresses["AR_ID"] = "0"
	}
	delete(n.template, "AR")
	n.clusters[home.id] = true
	return s.networks.add(r.name, n).id, nil
}

func (n *network) value(key string) string { return cmp.Or(n.addresses[key], n.template.text(key)) }

// lease fills a NIC in with the first free address, whose offset it gives.
func (n *network) lease(nic vector) (int, error) {
	address, _ := netip.ParseAddr(n.addresses["IP"])
	for offset := range int(n.addresses.number("SIZE")) {
		if !n.leased[offset] && address.Is4() {
			n.leased[offset] = true
			b := address.As4()
			nic["IP"] = address.String()
			nic["MAC"] = fmt.Sprintf("02:00:%02x:%02x:%02x:%02x", b[0], b[1], b[2], b[3])
			nic["NETWORK"] = n.name
			nic["NETWORK_ID"] = strconv.Itoa(n.id)
			nic["AR_ID"] = "0"
			return offset, nil
		}
		address = address.Next()
	}
	return 0, errors.New("Cannot get IP/MAC lease from virtual network " + strconv.Itoa(n.id) + ".")
}

func (s *Server) networkOf(nic vector) (*network, bool) {
	if id, err := strconv.Atoi(nic["NETWORK_ID"]); err == nil {
		n, found := s.networks.items[id]
		return n, found
	}
	return s.networks.named(nic["NETWORK"])
}
