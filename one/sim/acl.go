package sim

import (
	"errors"
	"strconv"
)

// The bits of an ACL rule that matter here.
const (
	aclGroup    = 0x200000000
	aclAll      = 0x400000000
	aclVM       = 1 << 36
	aclTemplate = 1 << 41
	aclCreate   = 8
	// aclUsual are the kinds that a fresh installation lets its users create.
	aclUsual = 0x125429000000000
)

// rule is an ACL rule. Only those that let a group create VMs and templates have an effect; other rights are built in.
type rule struct {
	identity
	user, resource, rights int64
}

func (s *Server) aclAddRule(c *call) (any, error) {
	var parts [3]int64
	err := c.mustBeAdmin("MANAGE", "ACL", -1)
	for i := range parts {
		if err == nil {
			parts[i], err = strconv.ParseInt(c.text(i), 16, 64)
		}
	}
	for _, r := range s.rules.items {
		if [3]int64{r.user, r.resource, r.rights} == parts {
			err = errors.New("Rule already exists")
		}
	}
	if err != nil {
		return nil, err
	}
	return s.rules.add("", &rule{user: parts[0], resource: parts[1], rights: parts[2]}).id, nil
}

func (s *Server) aclInfo(c *call) (any, error) {
	hex := func(n int64) string { return strconv.FormatInt(n, 16) }
	return render("ACL_POOL", func(d *document) {
		for _, r := range s.rules.newestFirst() {
			d.element("ACL", func() {
				d.fields("ID", r.id, "USER", hex(r.user), "RESOURCE", hex(r.resource), "RIGHTS", hex(r.rights))
			})
		}
	}), c.mustBeAdmin("MANAGE", "ACL", -1)
}

func (s *Server) mustCreate(c *call, kind string, bit int64) error {
	for _, r := range s.rules.items {
		if c.caller.groups[int(r.user-aclGroup)] && r.resource&bit != 0 && r.resource&aclAll != 0 &&
			r.rights&aclCreate != 0 {
			return nil
		}
	}
	return c.mustBeAdmin("CREATE", kind, -1)
}
