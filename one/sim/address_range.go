package sim

import (
	"cmp"
	"errors"
	"maps"
	"math/big"
	"net"
	"net/netip"
	"slices"
	"strconv"
)

// holder is what has an address: a VM, a reservation or, as the VM -1, a hold.
type holder struct {
	element string
	id      int
}

var onHold = holder{"VM", -1}

// addressRange is a run of addresses, with the keys that it was given.
type addressRange struct {
	vector
	// leased goes by the offset into the range.
	leased map[int]holder
	// next is the offset after the one that was last given out.
	next int
}

// addressKeys are those that can hold the first address of a range.
var addressKeys = []string{"IP", "IP6", "MAC"}

func (r *addressRange) size() int { return int(r.number("SIZE")) }

// bytesOf gives nothing for a text that is no address.
func bytesOf(address string) []byte {
	if ip, err := netip.ParseAddr(address); err == nil {
		return ip.AsSlice()
	}
	hardware, _ := net.ParseMAC(address)
	return hardware
}

func shifted(address string, by int) string {
	digits := bytesOf(address)
	sum := new(big.Int).Add(new(big.Int).SetBytes(digits), big.NewInt(int64(by))).Bytes()
	clear(digits)
	copy(digits[max(len(digits)-len(sum), 0):], sum)
	if ip, isIP := netip.AddrFromSlice(digits); isIP {
		return ip.String()
	}
	return net.HardwareAddr(digits).String()
}

// at gives the addresses at an offset.
func (r *addressRange) at(offset int) vector {
	addresses := vector{}
	for _, key := range addressKeys {
		if r.vector[key] != "" {
			addresses[key] = shifted(r.vector[key], offset)
		}
	}
	return addresses
}

// offsetOf finds the address that a section asks for. It is -1 if that is not in the range.
func (r *addressRange) offsetOf(wanted vector) int {
	for _, key := range addressKeys {
		first := bytesOf(r.vector[key])
		address := bytesOf(wanted[key])
		offset := new(big.Int).Sub(new(big.Int).SetBytes(address), new(big.Int).SetBytes(first))
		if len(first) > 0 && len(first) == len(address) && offset.IsUint64() && offset.Uint64() < uint64(r.size()) {
			return int(offset.Uint64())
		}
	}
	return -1
}

func asksForAddress(wanted vector) bool { return wanted["IP"]+wanted["IP6"]+wanted["MAC"] != "" }

// findFree gives the offset of count free addresses in a row, from the one that is asked for if there is one, or -1.
// With inTurn, the search goes on after the last that was given out, and does not start from the first.
func (r *addressRange) findFree(wanted vector, count int, inTurn bool) int {
	areFree := func(from int) bool {
		for offset := from; offset < from+count; offset++ {
			if _, isTaken := r.leased[offset]; isTaken {
				return false
			}
		}
		return from >= 0 && from+count <= r.size()
	}
	if asksForAddress(wanted) {
		if offset := r.offsetOf(wanted); areFree(offset) {
			return offset
		}
		return -1
	}
	for i := range r.size() {
		if offset := (i + r.next*bit(inTurn)) % r.size(); areFree(offset) {
			r.next = offset + count
			return offset
		}
	}
	return -1
}

func (r *addressRange) write(d *document) {
	d.element("AR", func() {
		for _, key := range slices.Sorted(maps.Keys(r.vector)) {
			d.cdata(key, r.vector[key])
		}
		if d.isPool {
			return
		}
		d.fields("USED_LEASES", len(r.leased))
		d.element("LEASES", func() {
			for _, offset := range slices.Sorted(maps.Keys(r.leased)) {
				lease := r.at(offset)
				lease[r.leased[offset].element] = strconv.Itoa(r.leased[offset].id)
				d.vector("LEASE", lease)
			}
		})
	})
}

// addRange does not look whether another range has the same addresses.
func (n *network) addRange(sent vector) error {
	needs, isKnown := map[string]string{
		"IP4": "IP", "IP4_6": "IP", "IP4_6_STATIC": "IP6", "IP6_STATIC": "IP6", "IP6": "", "ETHER": "",
	}[sent["TYPE"]]
	if !isKnown || sent.number("SIZE") < 1 || needs != "" && bytesOf(sent[needs]) == nil {
		return errors.New("Wrong TYPE, SIZE or address in the address range")
	}
	id := 0
	for _, other := range n.ranges {
		id = max(id, int(other.number("AR_ID"))+1)
	}
	sent["AR_ID"] = strconv.Itoa(id)
	sent["SHARED"] = cmp.Or(sent["SHARED"], "NO")
	lowBytes := []byte{0xf0, byte(n.id), byte(id), 0}
	if sent["IP"] != "" {
		lowBytes = bytesOf(sent["IP"])
	}
	sent["MAC"] = cmp.Or(sent["MAC"], net.HardwareAddr(append([]byte{2, 0}, lowBytes...)).String())
	n.ranges = append(n.ranges, &addressRange{vector: sent, leased: map[int]holder{}})
	return nil
}

func (n *network) rangeWithID(id int) (*addressRange, error) {
	for _, r := range n.ranges {
		if r.vector["AR_ID"] == strconv.Itoa(id) {
			return r, nil
		}
	}
	return nil, errors.New("Address Range does not exist")
}

// sentSection gives the section of that name in the call's second parameter.
func (s *Server) sentSection(c *call, name string) (vector, error) {
	sent, err := s.parse(c.text(1))
	if err == nil && sent.vector(name) == nil {
		err = errParse
	}
	return sent.vector(name), err
}

func (s *Server) networkAddRange(c *call, n *network) error {
	sent, err := s.sentSection(c, "AR")
	if err := cmp.Or(c.mustBeAdmin("ADMIN", "NET", n.id), err); err != nil {
		return err
	}
	return n.addRange(sent)
}

// networkRemoveRange also gives the addresses of a reservation's range back.
func (s *Server) networkRemoveRange(c *call, n *network) error {
	r, err := n.rangeWithID(c.int(1))
	switch {
	case err != nil:
		return err
	case len(r.leased) > 0:
		return errors.New("Address Range has leases in use")
	}
	s.unreserve(n, r)
	n.ranges = slices.DeleteFunc(n.ranges, func(other *addressRange) bool { return other == r })
	return nil
}

// networkUpdateRange replaces all keys but the addresses.
func (s *Server) networkUpdateRange(c *call, n *network) error {
	sent, err := s.sentSection(c, "AR")
	r, noRange := n.rangeWithID(int(sent.number("AR_ID")))
	if err := cmp.Or(err, noRange); err != nil {
		return err
	}
	for _, key := range append([]string{"TYPE", "PARENT_NETWORK_AR_ID"}, addressKeys...) {
		delete(sent, key)
		if r.vector[key] != "" {
			sent[key] = r.vector[key]
		}
	}
	sent["SIZE"] = cmp.Or(sent["SIZE"], r.vector["SIZE"])
	hasHold := false
	for offset, by := range r.leased {
		if offset >= int(sent.number("SIZE")) {
			return errors.New("New SIZE cannot be applied. There are used leases that would fall outside the range.")
		}
		hasHold = hasHold || by == onHold
	}
	old := r.vector
	r.vector = sent
	for _, key := range rangeKeysOfNICs {
		s.hasCrashed = s.hasCrashed || hasHold && old[key] != sent[key]
	}
	s.sendSettings(n, r, rangeKeysOfNICs, old, sent)
	return nil
}

func (s *Server) networkHold(c *call, n *network) error {
	wanted, err := s.sentSection(c, "LEASES")
	for _, r := range n.ranges {
		if offset := r.findFree(wanted, 1, false); err == nil && offset >= 0 {
			r.leased[offset] = onHold
			return nil
		}
	}
	return cmp.Or(err, errors.New("Address is not part of the address range or in use."))
}

// networkRelease succeeds for an address that is not on hold too.
func (s *Server) networkRelease(c *call, n *network) error {
	wanted, err := s.sentSection(c, "LEASES")
	for _, r := range n.ranges {
		if offset := r.offsetOf(wanted); r.leased[offset] == onHold {
			delete(r.leased, offset)
		}
	}
	return err
}
