package model

import (
	"maps"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// KeyRule is the field that holds all of a security group's rules.
const KeyRule core.Key = "rule"

// KeyUnreached is the field that lists the VMs which the rules did not reach.
const KeyUnreached core.Key = "resend"

// KeyNewAddresses names the network for whose new addresses the rules are sent again. It is never stored.
const KeyNewAddresses core.Key = "new_addresses_of"

// The attributes of a rule. The server has each in upper case, but for KeyCIDR, which stands for KeyIP and KeySize.
const (
	KeyProtocol   core.Key = "protocol"
	KeyRuleType   core.Key = "rule_type"
	KeyRange      core.Key = "range"
	KeyCIDR       core.Key = "cidr"
	KeyIP         core.Key = "ip"
	KeyNetworkID  core.Key = "network_id"
	KeyICMPType   core.Key = "icmp_type"
	KeyICMPv6Type core.Key = "icmpv6_type"
)

// SecurityGroup is a set of firewall rules for NICs.
type SecurityGroup struct {
	core.Named
	Ownership
	Settings
	Rules value.Value
	Spread
}

// Value implements core.Object.
func (g *SecurityGroup) Value(f core.Field) value.Value {
	if value, isOwnership := g.Ownership.Value(f); isOwnership {
		return value
	}
	switch {
	case f.Is(core.KeyName):
		return value.Plain(g.Name)
	case f.Is(KeyUnreached):
		return value.Optional(SomeIDs(g.Failed))
	case f.Is(KeyRule):
		return g.Rules
	}
	return g.Settings.Value(f)
}

// Status implements core.Object.
func (g *SecurityGroup) Status() core.Status { return g.Progress() }

// DefaultSecurityGroup is the one that the server gives to every new network.
const DefaultSecurityGroup core.ID = 0

// LetsAllIn reports whether a rule lets in every protocol from every address.
func (g *SecurityGroup) LetsAllIn() bool {
	all := value.Record{KeyProtocol: "all", KeyRuleType: "inbound"}
	return slices.ContainsFunc(g.Rules.Records(), func(rule value.Record) bool { return maps.Equal(rule, all) })
}

// SomeIDs names the first few of the ids.
func SomeIDs(ids []core.ID) string {
	return core.Some(strings.Fields(strings.ReplaceAll(JoinIDs(ids), ",", " ")))
}

// RuleOf gives a rule of the server's in the one form that all rules of the same meaning have.
// It keeps the keys that it does not know: with one of those, a rule can let in more than it seems to.
func RuleOf(attrs value.Attrs) value.Record {
	rule := recordOf(attrs)
	for _, key := range []core.Key{KeyProtocol, KeyRuleType} {
		rule[key] = strings.ToLower(rule[key])
	}
	if _, isUnknownToServer := rule[KeyCIDR]; isUnknownToServer {
		rule["CIDR"] = rule[KeyCIDR]
		delete(rule, KeyCIDR)
	}
	first, noAddress := netip.ParseAddr(rule[KeyIP])
	size, noSize := strconv.ParseUint(rule[KeySize], 10, 32)
	if noAddress != nil || noSize != nil {
		return rule
	}
	rule[KeyIP] = first.String()
	block := netip.PrefixFrom(first, first.BitLen()-bits.TrailingZeros64(size))
	if bits.OnesCount64(size) == 1 && block == block.Masked() {
		rule[KeyCIDR] = block.String()
		delete(rule, KeyIP)
		delete(rule, KeySize)
	}
	return rule
}

// WrittenRuleOf is RuleOf with the letter case that the server has.
func WrittenRuleOf(attrs value.Attrs) value.Record {
	rule := RuleOf(attrs)
	for _, key := range []core.Key{KeyProtocol, KeyRuleType} {
		rule.Spell(key, attrs[key.ServerName()], usualSpelling(rule, key))
	}
	return rule
}

// usualSpelling is that of Sunstone, whose forms need a protocol in capitals.
func usualSpelling(rule value.Record, key core.Key) string {
	if key == KeyProtocol {
		return strings.ToUpper(rule[key])
	}
	return rule[key]
}

// RuleAttrs is the reverse of RuleOf and of WrittenRuleOf.
func RuleAttrs(rule value.Record) value.Attrs {
	attrs := value.Attrs{}
	for key, text := range rule.WithoutSpellings() {
		switch key {
		case KeyProtocol, KeyRuleType:
			attrs[key.ServerName()] = usualSpelling(rule, key)
			if rule.IsSpelled(key) && strings.ToLower(rule.Spelling(key)) == text {
				attrs[key.ServerName()] = rule.Spelling(key)
			}
		case KeyCIDR:
			block, _ := netip.ParsePrefix(text) // the table has checked it
			attrs[KeyIP.ServerName()] = block.Addr().String()
			attrs[KeySize.ServerName()] = strconv.Itoa(1 << (block.Addr().BitLen() - block.Bits()))
		default:
			attrs[key.ServerName()] = text
		}
	}
	return attrs
}
