// Package securitygroup holds the table and the rules of security groups.
package securitygroup

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/kinds/network"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const (
	// firstFreeID is where the ids start that are not the server's own.
	firstFreeID = 100
	// pushTimeout is how long the server may take to send new rules to all the VMs.
	pushTimeout = value.Duration(10 * time.Minute)
)

// SecurityGroup is the table of security groups.
var SecurityGroup = &kind.Def{
	Kind: model.KindSecurityGroup,
	Doc:  "Firewall rules for NICs. With a rule block, it is created if it is missing.",
	Fields: []kind.Field{
		kind.Renamable, kind.Delete, kind.Contents, kind.ID, kind.RenamedFrom, kind.NewName,
		{
			Name:  string(model.KeyRule),
			Type:  ruleList,
			Write: kind.Ops(plan.OpCreate, plan.OpUpdate),
			Doc:   "What is let through. A block that has any rule gives all of them, and `rule {}` gives none.",
		},
		kind.Tags(map[core.Key]core.Message{
			"RULE": core.DefineText("security-group.rule-tag", "Use rule blocks."),
		}),
		account.Owner, account.OwningGroup, account.Permissions,
		{
			Name:       string(model.KeyUnreached),
			Type:       kind.Boolean,
			Write:      kind.Ops(model.OpResendRules),
			Command:    true,
			Unexported: true,
		},
	},
	Commands: []kind.Command{{
		Name: "resend-rules",
		Doc:  "Send the rules of security groups again to the VMs that they did not reach",
		Key:  model.KeyUnreached,
	}},
	CarriesMark: kind.AnyCreation,
	Hints:       map[string]string{"description": kind.DescriptionHint},
	Deletion: &kind.Deletion{
		Check: account.CheckRightToDelete,
		Loses: kind.Always("rules and tags"),
		Holds: core.DefineText("security-group.in-use",
			"Take it off those networks and NICs first, or delete the VMs in this plan."),
		FirstFreeID: firstFreeID,
	},
	List:  list,
	Watch: kind.Watch{Problems: problems},
	Rules: kind.Rules{
		Prepare:  noteNetworkBlocks,
		Create:   create,
		Update:   update,
		Check:    check,
		Foresee:  foresee,
		Portable: portable,
	},
}

const ruleAdvice = "Each line is one rule, as in: protocol=tcp rule_type=inbound range=80,443 cidr=192.0.2.0/24."

var list = &kind.List{
	Name:     "Security groups",
	Example:  "owner:alice",
	Reads:    []core.Kind{model.KindUser, model.KindGroup, model.KindNetwork},
	Facets:   []string{"owner"},
	Creation: kind.CreationForm{Attributes: []string{string(model.KeyRule)}, Advice: ruleAdvice},
	Columns: account.Columns(
		kind.NumberColumn("RULES", 0, func(g *model.SecurityGroup) int { return len(g.Rules.Records()) }),
		kind.NumberColumn("VMS", 0, func(g *model.SecurityGroup) int { return len(g.VMs) }),
	),
	Forms: []kind.EditForm{
		{
			Name:    "rules",
			Key:     "e",
			Heading: "Rules",
			Stages:  "the rules",
			Fields:  []string{string(model.KeyRule)},
			Advice:  ruleAdvice + " Type null to remove all.",
		},
		account.AccessForm(),
	},
}

func groupOf(object core.Object) *model.SecurityGroup { return object.(*model.SecurityGroup) }

func create(s *kind.Subject) core.Object {
	rules := s.Want.Get(model.KeyRule)
	if !rules.Given {
		s.Block(s.Origin, s.Missing(s.Ref.Kind, s.Ref.Name, msgHowToCreate.With()))
		return nil
	}
	s.SetObject(&model.SecurityGroup{Ownership: account.OfCaller(s.Planning)})
	account.CreateOwned(s, ruleEdits(s)...)
	return foresee(s.Planning, s.Object, plan.Change{Object: s.Ref, Steps: s.Steps})
}

func update(s *kind.Subject) {
	account.UpdateOwnedBy(s, func() {
		var edits []plan.Edit
		if !s.IsNew() {
			edits = ruleEdits(s)
		}
		s.Store(plan.OpUpdate, append(edits, s.Diff(string(core.SectionTags))...)...)
		s.WriteSections()
	})
}

func foresee(p *kind.Planning, now core.Object, change plan.Change) core.Object {
	after := model.SecurityGroup{Ownership: account.OfCaller(p)}
	if now != nil {
		after = *groupOf(now)
	}
	resource := (&model.Resource{Ownership: after.Ownership, Settings: after.Settings}).After(change)
	after.Named = resource.Named
	after.Ownership = resource.Ownership
	after.Rules = kind.EditedTo(change.Net(), core.Field{Key: model.KeyRule}).Or(after.Rules)
	return &after
}

func problems(l kind.Listed) []core.Problem {
	failed := l.Object.(*model.SecurityGroup).Failed
	if len(failed) == 0 {
		return nil
	}
	return l.Problem(core.ProblemUnreached, "its rules have not reached the VMs "+model.SomeIDs(failed)+".",
		"Look at their logs, and send the rules again.", string(model.KeyUnreached)+"=true")
}

func check(s *kind.Subject) {
	group := groupOf(s.Object)
	origin := s.Want.Get(model.KeyRule).Origin
	isSent := false
	for i, step := range s.Steps {
		// The server sends the rules to the VMs upon any update.
		if step.Op == plan.OpUpdate && len(group.VMs) > 0 {
			s.Steps[i].Await = plan.AwaitSettled
			s.Steps[i].Timeout = pushTimeout
			isSent = true
		}
		edit := step.Edit(model.KeyRule)
		if edit.Field.Key != "" {
			network.TellOfNewRules(s, origin, group)
		}
	}
	switch field := (core.Field{Key: model.KeyUnreached}); {
	case len(group.Failed) == 0 || isSent:
	case s.Want.Value(field).Value.IsTrue():
		s.Store(model.OpResendRules, plan.Edit{Field: field, Before: group.Value(field), After: value.Bool(true)})
		s.Steps[len(s.Steps)-1].Await = plan.AwaitChanged
		s.Steps[len(s.Steps)-1].Timeout = pushTimeout
	default:
		s.Warn(s.Origin, msgNotReached.With(model.SomeIDs(group.Failed), group.ID))
	}
}

var ruleFields = []kind.Field{
	{
		Name: string(model.KeyProtocol),
		Type: kind.OneOf("tcp", "udp", "icmp", "icmpv6", "ipsec", "all"),
		Doc:  "Required.",
	},
	{Name: string(model.KeyRuleType), Type: kind.OneOf("inbound", "outbound"), Doc: "Required."},
	{
		Name: string(model.KeyRange),
		Type: kind.Scalar{Doc: "ports, such as `\"22,8000:8099\"`", Parse: parsePorts, Quoted: true},
		Doc:  "For tcp and udp. The default is all ports.",
	},
	{
		Name: string(model.KeyCIDR),
		Type: kind.Scalar{Doc: "addresses, such as `\"192.0.2.0/24\"`", Parse: parseCIDR, Quoted: true},
		Doc:  "The other end. The default is any address.",
	},
	{
		Name: string(model.KeyIP),
		Type: kind.Address,
		Doc:  "In place of `cidr`: the first address.",
	},
	{
		Name: string(model.KeySize),
		Type: kind.Whole(1),
		Doc:  "How many addresses there are from `ip` on. The default is 1.",
	},
	{
		Name: string(model.KeyNetwork),
		Type: kind.Word,
		Doc:  "In place of `cidr`: all addresses of the network of that name.",
	},
	{Name: string(model.KeyNetworkID), Type: kind.ObjectID, Doc: "The same, by its id."},
	{Name: string(model.KeyICMPType), Type: kind.Whole(0), Doc: "For icmp. The default is all types."},
	{Name: string(model.KeyICMPv6Type), Type: kind.Whole(0), Doc: "The same for icmpv6."},
}

// parsePorts also takes 1-5 for the server's 1:5.
func parsePorts(literal kind.Literal) (value.Value, *kind.SpecError) {
	const mostPorts = 15
	text := strings.NewReplacer(" ", "", "-", ":").Replace(literal.Text)
	count := 0
	for span := range strings.SplitSeq(text, ",") {
		var previous uint64
		for _, end := range strings.SplitN(span, ":", 2) {
			port, err := strconv.ParseUint(end, 10, 16)
			count++
			if err != nil || port < previous || count > mostPorts {
				return value.Value{}, kind.CannotBe(literal).
					Fix(`Give up to %d ports from 0 to 65535, such as "22,8000:8099". A span counts as two.`, mostPorts)
			}
			previous = port
		}
	}
	return value.Plain(text), nil
}

func parseCIDR(literal kind.Literal) (value.Value, *kind.SpecError) {
	const mostFreeBits = 31
	block, err := netip.ParsePrefix(literal.Text)
	switch {
	case err != nil:
		return value.Value{}, kind.CannotBe(literal).
			Fix(`Give an address with its prefix length, such as "192.0.2.0/24".`)
	case block.Addr().BitLen()-block.Bits() > mostFreeBits:
		return value.Value{}, kind.CannotBe(literal).
			Fix("The server cannot count so many addresses. Leave cidr out to mean any address.")
	case block != block.Masked():
		return value.Value{}, kind.CannotBe(literal).
			Fix("Give %q for all those addresses, or ip for the one.", block.Masked())
	}
	return value.Plain(block.String()), nil
}

// protocolsOf gives the only protocols that can have an attribute.
var protocolsOf = map[core.Key][]string{
	model.KeyRange:      {"tcp", "udp"},
	model.KeyICMPType:   {"icmp"},
	model.KeyICMPv6Type: {"icmpv6"},
}

func completeRule(rule value.Record) (value.Record, *kind.SpecError) {
	has := func(key core.Key) bool { return rule[key] != "" }
	otherEnds := []core.Key{model.KeyCIDR, model.KeyIP, model.KeyNetwork, model.KeyNetworkID}
	switch {
	case !has(model.KeyProtocol) || !has(model.KeyRuleType):
		return nil, kind.SpecErrorf("lacks its protocol or its rule_type").Fix("Give both.")
	case has(model.KeySize) && !has(model.KeyIP):
		return nil, kind.SpecErrorf("has a size and no ip").Fix("Give the first address as ip, or use cidr alone.")
	case len(slices.DeleteFunc(otherEnds, func(key core.Key) bool { return !has(key) })) > 1:
		return nil, kind.SpecErrorf("has more than one of cidr, ip, network and network_id").
			Fix("Make one rule for each.")
	case has(model.KeyIP) && !has(model.KeySize):
		rule[model.KeySize] = "1"
	}
	for key, protocols := range core.Sorted(protocolsOf) {
		if has(key) && !slices.Contains(protocols, rule[model.KeyProtocol]) {
			return nil, kind.SpecErrorf("has %s, which is only for %s", key, core.List(protocols, "and")).
				Fix("Remove it, or change the protocol.")
		}
	}
	return model.RuleOf(model.RuleAttrs(rule)), nil
}

var (
	msgHowToCreate = core.DefineMessage("security-group.how-to-create", "To create it, give it a rule block.")
	msgNotReached  = core.DefineFinding(core.CodeSideEffect, "security-group.not-reached",
		"the server has failed to send these rules to the VMs with the id %s.",
		"Look at their logs, and then run onetui do resend-rules %s.")
)
