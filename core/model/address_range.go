package model

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/secret"
	"oneplan/core/value"
)

// The values of an address range, beside KeyMAC, KeySize, KeyGateway and KeyDNS.
const (
	KeyIP4          core.Key = "ip4"
	KeyIP6          core.Key = "ip6"
	KeyPrefixLength core.Key = "prefix_length"
	KeyGlobalPrefix core.Key = "global_prefix"
)

// rangeKeys gives the server's key for each value of a range's record.
var rangeKeys = map[core.Key]string{
	KeyIP4:          "IP",
	KeyIP6:          "IP6",
	KeyMAC:          "MAC",
	KeySize:         "SIZE",
	KeyPrefixLength: "PREFIX_LENGTH",
	KeyGlobalPrefix: "GLOBAL_PREFIX",
	KeyGateway:      "GATEWAY",
	KeyDNS:          "DNS",
}

// AddressRange is a run of addresses, with the server's own keys. Its Attrs are nil if there is none.
type AddressRange struct {
	ID core.ID
	value.Attrs
	// HasGivenMAC says that its hardware addresses are not those that the server would have chosen.
	HasGivenMAC bool
}

// NoteGivenMAC sets HasGivenMAC. The server puts its prefix before a range's IPv4 address; an empty one is unknown.
func (r *AddressRange) NoteGivenMAC(prefix string) {
	if ip, err := netip.ParseAddr(r.Attrs["IP"]); err == nil && ip.Is4() && prefix != "" {
		chosen := prefix + ":" + strings.ReplaceAll(fmt.Sprintf("% x", ip.AsSlice()), " ", ":")
		r.HasGivenMAC = !strings.EqualFold(r.Attrs["MAC"], chosen)
	}
}

// First gives the address that it is known by.
func (r AddressRange) First() string { return cmp.Or(r.Attrs["IP"], r.Attrs["IP6"], r.Attrs["MAC"]) }

// RespellAddresses gives each address its usual spelling. The server keeps them as they were typed.
func (r AddressRange) RespellAddresses() {
	for _, key := range []string{"IP6", "GLOBAL_PREFIX"} {
		if address, err := netip.ParseAddr(r.Attrs[key]); err == nil {
			r.Attrs[key] = address.String()
		}
	}
	if mac, has := r.Attrs["MAC"]; has {
		r.Attrs["MAC"] = strings.ToLower(mac)
	}
}

// serversIn gives a list of DNS servers as a spec has it.
func serversIn(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " ")
}

// Size counts its addresses.
func (r AddressRange) Size() float64 { return core.ParseNumber(r.Attrs["SIZE"]) }

// givenMACMark is on a range with IP addresses whose hardware addresses were asked for. Nothing else tells those from
// the ones that the server chooses.
const givenMACMark = "ONEPLAN_GIVEN_MAC"

// generatedRangeKeys are those that the server sets, or adds when it shows a range.
var generatedRangeKeys = regexp.MustCompile(
	`^(AR_ID|TYPE|NEXT_INDEX|PARENT_NETWORK_AR_ID|USED_LEASES|LEASES|ALLOCATED|\w+_END|` +
		`IP6_ULA|IP6_GLOBAL|ONEPLAN_\w+)$`)

// IsGeneratedInRange reports whether the server writes a key of a range.
func IsGeneratedInRange(key string) bool { return generatedRangeKeys.MatchString(key) }

// isFreeRangeKey reports whether a record has a key under its own name. It has no secret, because plans store it.
func isFreeRangeKey(name, text string) bool {
	_, hasOwnKey := rangeKeys[core.Key(strings.ToLower(name))]
	return text != "" && name != "IP" && !IsRangeDefault(name, text) && !hasOwnKey && !IsGeneratedInRange(name) &&
		!secret.Keys{}.Holds(name, text)
}

// KeyShared is set once, when a range is made.
const KeyShared core.Key = "shared"

// IsRangeDefault reports whether a key of a range has the text that the server gives it where none is given.
func IsRangeDefault(name, text string) bool {
	return name == KeyShared.ServerName() && strings.EqualFold(text, "no")
}

// SecretKeys lists the keys of the range that its record goes without, because they hold secrets.
func (r AddressRange) SecretKeys() (keys []core.Key) {
	for name, text := range core.Sorted(r.Attrs) {
		if text != "" && (secret.Keys{}).Holds(name, text) {
			keys = append(keys, core.Key(name))
		}
	}
	return keys
}

// FirstRangeKeys gives a range's record with only the keys that every release has read.
func FirstRangeKeys(record value.Record) value.Record {
	maps.DeleteFunc(record, func(key core.Key, _ string) bool { return rangeKeys[key] == "" })
	if record[KeyIP4]+record[KeyIP6] != "" {
		delete(record, KeyMAC)
	}
	return record
}

// Record gives the values that a spec can state, or nil. It leaves out a hardware address that the server chose.
func (r AddressRange) Record() value.Record {
	if r.Attrs == nil {
		return nil
	}
	record := value.Record{}
	hasGivenMAC := r.HasGivenMAC || r.IsYes(givenMACMark)
	for key, name := range rangeKeys {
		if text := r.Attrs[name]; text != "" && (key != KeyMAC || text == r.First() || hasGivenMAC) {
			record[key] = text
		}
	}
	for name, text := range r.Attrs {
		if isFreeRangeKey(name, text) {
			record[core.Key(strings.ToLower(name))] = text
		}
	}
	if servers, has := record[KeyDNS]; has {
		record[KeyDNS] = serversIn(servers)
	}
	return record
}

// With gives the range with the values of a record in place of its own. A new one gets the type that those call for.
func (r AddressRange) With(record value.Record) AddressRange {
	attrs := value.Attrs{"TYPE": typeFor(record)}
	if r.Attrs == nil && record[KeyMAC] != "" && record[KeyIP4]+record[KeyIP6] != "" {
		attrs[givenMACMark] = "YES"
	}
	maps.Copy(attrs, r.Attrs)
	maps.DeleteFunc(attrs, isFreeRangeKey)
	for key, text := range record {
		if rangeKeys[key] == "" {
			attrs[key.ServerName()] = text
		}
	}
	for key, name := range rangeKeys {
		if record[key] != "" {
			attrs[name] = record[key]
		} else if key != KeyMAC {
			delete(attrs, name)
		}
	}
	return AddressRange{r.ID, attrs, r.HasGivenMAC}
}

// TypeFromValues gives the type that a new range with the same values would get.
func (r AddressRange) TypeFromValues() string { return typeFor(r.Record()) }

func typeFor(record value.Record) string {
	switch hasIP4 := record[KeyIP4] != ""; {
	case record[KeyIP6] != "" && hasIP4:
		return "IP4_6_STATIC"
	case record[KeyIP6] != "":
		return "IP6_STATIC"
	case record[KeyGlobalPrefix]+record["ula_prefix"] != "" && hasIP4:
		return "IP4_6"
	case record[KeyGlobalPrefix]+record["ula_prefix"] != "":
		return "IP6"
	case hasIP4:
		return "IP4"
	}
	return "ETHER"
}

// bytesOf gives an IP address or a hardware address as a number of as many bytes as such addresses have.
func bytesOf(address string) []byte {
	if ip, err := netip.ParseAddr(address); err == nil {
		return ip.AsSlice()
	}
	digits, _ := hex.DecodeString(strings.ReplaceAll(address, ":", "")) // what is no address is in no range
	return digits
}

func (r AddressRange) starts() []string {
	return []string{r.Attrs["IP"], r.Attrs["IP6"], r.Attrs["MAC"]}
}

// Has reports whether an address is in the range.
func (r AddressRange) Has(address string) bool {
	wanted := bytesOf(address)
	return len(wanted) > 0 && slices.ContainsFunc(r.starts(), func(start string) bool {
		first := bytesOf(start)
		offset, _ := new(big.Int).Sub(new(big.Int).SetBytes(wanted), new(big.Int).SetBytes(first)).Float64()
		return len(first) == len(wanted) && offset >= 0 && offset < r.Size()
	})
}

// Overlaps reports whether two ranges have an address in common.
func (r AddressRange) Overlaps(other AddressRange) bool {
	return slices.ContainsFunc(other.starts(), r.Has) || slices.ContainsFunc(r.starts(), other.Has)
}

// Fits reports whether the range ends before the last address that there is.
func (r AddressRange) Fits() bool {
	first := bytesOf(r.First())
	last := new(big.Int).Add(new(big.Int).SetBytes(first), big.NewInt(int64(r.Size())-1))
	return last.BitLen() <= 8*len(first)
}
