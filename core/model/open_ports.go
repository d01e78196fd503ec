package model

import (
	"cmp"
	"math"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// IsOpenToAll reports whether inbound rules let every IPv4 or every IPv6 address reach a port, alone or together.
func IsOpenToAll(rules []value.Record, port float64) bool {
	type span struct{ first, size float64 }
	spans := map[int][]span{}
	for _, rule := range rules {
		if !letsInto(rule, port) || rule["network_id"] != "" {
			continue
		}
		first, err := netip.ParseAddr(rule[KeyIP])
		size := max(core.ParseNumber(rule[KeySize]), 1)
		if block, notBlock := netip.ParsePrefix(rule[KeyCIDR]); notBlock == nil {
			first = block.Masked().Addr()
			size = math.Pow(2, float64(first.BitLen()-block.Bits()))
		} else if err != nil {
			// The drivers take a rule without an address for one about all.
			return true
		}
		number, _ := new(big.Int).SetBytes(first.AsSlice()).Float64()
		spans[first.BitLen()] = append(spans[first.BitLen()], span{number, size})
	}
	for bits, own := range spans {
		slices.SortFunc(own, func(a, b span) int { return cmp.Compare(a.first, b.first) })
		// The first address and the last are no host's.
		covered := 1.0
		for _, next := range own {
			if next.first <= covered {
				covered = max(covered, next.first+next.size)
			}
		}
		if covered >= math.Pow(2, float64(bits))-1 {
			return true
		}
	}
	return false
}

func letsInto(rule value.Record, port float64) bool {
	protocol := strings.ToLower(rule[KeyProtocol])
	if !strings.EqualFold(rule[KeyRuleType], "inbound") || !slices.Contains([]string{"all", "tcp", "udp"}, protocol) {
		return false
	}
	hasPort := func(ports string) bool {
		first, last, _ := strings.Cut(ports, ":")
		return core.ParseNumber(first) <= port && port <= core.ParseNumber(cmp.Or(last, first))
	}
	return protocol == "all" || rule[KeyRange] == "" || slices.ContainsFunc(rule.Items(KeyRange), hasPort)
}
