package sim

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
)

type securityGroup struct {
	resource
	zone *Server
	// updating holds the VMs that the rules are on their way to, and failed those that they did not reach.
	updating, failed set
}

var securityGroupKind = resourceKind[*securityGroup]{
	element: "SECURITY_GROUP", aclBit: aclSecurityGroup, table: securityGroups,
}

// securityGroups gives the table. A fresh installation has group 0, which lets everything through.
func securityGroups(s *Server) *table[*securityGroup] {
	return tableOf(s, func(groups *table[*securityGroup]) {
		rules := template{}
		rules.set("DESCRIPTION", "Every new network gets this group.")
		for _, direction := range []string{"OUTBOUND", "INBOUND"} {
			rules.add("RULE", attribute{vector: vector{"PROTOCOL": "ALL", "RULE_TYPE": direction}})
		}
		forAll := ownership{bits: [9]bool{0: true, 1: true, 2: true, 3: true, 6: true}}
		groups.noun = "security group"
		groups.add("default", &securityGroup{resource{ownership: forAll, template: rules}, s, set{}, set{}})
		groups.next = firstFreeID
	})
}

// users gives the VMs that have the group on a NIC.
func (g *securityGroup) users() set {
	users := set{}
	for _, v := range g.zone.vms.items {
		for _, nic := range v.template.vectors("NIC") {
			if v.state != done && idSet(nic["SECURITY_GROUPS"])[g.id] {
				users[v.id] = true
			}
		}
	}
	return users
}

func (g *securityGroup) writeDetails(d *document) {
	d.spread(g.users(), g.updating, g.failed)
}

func (s *Server) securityGroupAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	err = cmp.Or(s.mustCreate(c, "SECGROUP", aclSecurityGroup), err, securityGroupKind.checkFree(s, r.name, r.uid),
		finishRules(r.template))
	if err != nil {
		return nil, err
	}
	return securityGroups(s).add(r.name, &securityGroup{r, s, set{}, set{}}).id, nil
}

var (
	knownProtocol = regexp.MustCompile(`^(?i:TCP|UDP|ICMP|ICMPV6|IPSEC|ALL)$`)
	knownRuleType = regexp.MustCompile(`^(?i:INBOUND|OUTBOUND)$`)
	portRanges    = regexp.MustCompile(`^(\d+(:\d+)?(,\d+(:\d+)?)*)?$`)
)

// finishRules checks the rules and drops exact repeats. A key that it does not know stays.
func finishRules(t template) error {
	var kept []attribute
	for _, rule := range t["RULE"] {
		switch {
		case !knownProtocol.MatchString(rule.vector["PROTOCOL"]):
			return errors.New("Wrong PROTOCOL in rule.")
		case !knownRuleType.MatchString(rule.vector["RULE_TYPE"]):
			return errors.New("Wrong RULE_TYPE in rule.")
		case !portRanges.MatchString(rule.vector["RANGE"]):
			return errors.New("Invalid RANGE specification.")
		}
		if !slices.ContainsFunc(kept, func(other attribute) bool { return maps.Equal(other.vector, rule.vector) }) {
			kept = append(kept, rule)
			t["RULE"] = kept
		}
	}
	return nil
}

func (s *Server) securityGroupUpdate(c *call, g *securityGroup) error {
	updated, err := s.updated(g.template, c)
	if err := cmp.Or(err, finishRules(updated)); err != nil {
		return err
	}
	g.template = updated
	s.sendRules(g, g.users())
	return nil
}

// securityGroupCommit sends the rules again: to all VMs, or to those that it has failed for.
func (s *Server) securityGroupCommit(c *call, g *securityGroup) error {
	if c.bool(1) {
		s.sendRules(g, maps.Clone(g.failed))
	} else {
		s.sendRules(g, g.users())
	}
	return nil
}

func (s *Server) sendRules(g *securityGroup, to set) {
	for id := range to {
		s.push("updatesg", s.vms.items[id], g.updating, g.failed)
	}
}

func (s *Server) securityGroupDelete(c *call, g *securityGroup) error {
	switch {
	case g.id == 0:
		return refuse(codeAction, "Cannot delete security group. The default security group (ID 0) cannot be deleted.")
	case len(g.users()) > 0:
		return refuse(codeAction, "Cannot delete security group. The security group has VMs using it")
	}
	return securityGroupKind.delete(s, c, g)
}
