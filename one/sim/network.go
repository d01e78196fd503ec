package sim

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
)

// network has one address range.
type network struct {
	resource
	addresses vector
	// leased holds offsets into the range.
	leased set
	// next is the offset after the one that was last given out.
	next int
}

func (n *network) writeDetails(d *document) {
	d.fields("STATE", 1, "USED_LEASES", len(n.leased))
	d.element("AR_POOL", func() {
		if n.addresses != nil {
			d.element("AR", func() {
				for _, key := range slices.Sorted(maps.Keys(n.addresses)) {
					d.cdata(key, n.addresses[key])
				}
				d.element("LEASES", func() {
					for _, offset := range n.leased.sorted() {
						ip, mac := n.addressAt(offset)
						d.element("LEASE", func() { d.fields("IP", ip, "MAC", mac) })
					}
				})
			})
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
	n := &network{resource: r, addresses: r.template.vector("AR"), leased: set{}}
	n.template.set("SECURITY_GROUPS", idSet(n.template.text("SECURITY_GROUPS")+",0").String())
	if n.addresses != nil {
		n.addresses["AR_ID"] = "0"
	}
	delete(n.template, "AR")
	n.clusters[home.id] = true
	return s.networks.add(r.name, n).id, nil
}

func (n *network) value(key string) string { return cmp.Or(n.addresses[key], n.template.text(key)) }

func (n *network) addressAt(offset int) (ip, mac string) {
	first, _ := netip.ParseAddr(n.addresses["IP"])
	b := binary.BigEndian.AppendUint32(nil, binary.BigEndian.Uint32(first.AsSlice())+uint32(offset))
	return fmt.Sprintf("%d.%d.%d.%d", b[0], b[1], b[2], b[3]), fmt.Sprintf("02:00:%02x:%02x:%02x:%02x", b[0], b[1],
		b[2], b[3])
}

// lease fills a NIC in with the address that it asks for, or else a free one, and gives its offset.
// With inTurn, the search goes on after the last that was given out, and does not start from the first.
func (n *network) lease(nic vector, inTurn bool) (int, error) {
	size := int(n.addresses.number("SIZE"))
	if first, _ := netip.ParseAddr(n.addresses["IP"]); !first.Is4() {
		size = 0
	}
	for i := range size {
		offset := (i + n.next*bit(inTurn)) % size
		ip, mac := n.addressAt(offset)
		if n.leased[offset] || cmp.Or(nic["IP"], ip) != ip || cmp.Or(nic["MAC"], mac) != mac {
			continue
		}
		if nic["IP"]+nic["MAC"] == "" {
			n.next = offset + 1
		}
		n.leased[offset] = true
		maps.Copy(nic, vector{"IP": ip, "MAC": mac, "NETWORK": n.name, "NETWORK_ID": strconv.Itoa(n.id), "AR_ID": "0"})
		return offset, nil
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
