package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
)

// Each part of an ACL rule has an id in its low half, and one of these bits for what that id is.
const (
	aclOne     = 1 << 32
	aclGroup   = 1 << 33
	aclAll     = 1 << 34
	aclCluster = 1 << 35
	aclSigns   = aclOne | aclGroup | aclAll | aclCluster
)

// The bits for the kinds of object, and for the rights.
const (
	aclVM            = 1 << 36
	aclHost          = 1 << 37
	aclNetwork       = 1 << 38
	aclImage         = 1 << 39
	aclUser          = 1 << 40
	aclTemplate      = 1 << 41
	aclGroups        = 1 << 42
	aclDatastore     = 1 << 44
	aclClusters      = 1 << 45
	aclZone          = 1 << 47
	aclSecurityGroup = 1 << 48
	aclMarkets       = 3 << 51
	aclVMGroup       = 1 << 53
	// aclUsual are the kinds that a fresh installation lets its users create.
	aclUsual = 0x121429000000000

	aclUse    = 1 << use
	aclManage = 1 << manage
	aclCreate = 8
)

// grant is what an ACL rule allows. It has an effect on creations, and on the objects of a resourceKind.
type grant struct{ user, resource, rights, zone int64 }

type rule struct {
	identity
	grant
}

func (s *federation) addStockRules() {
	const users = aclGroup + 1
	s.addRule(grant{users, aclAll | aclUsual, aclCreate, aclAll})
	s.addRule(grant{aclAll, aclAll | aclZone, aclUse, aclAll})
	s.addRule(grant{aclAll, aclAll | aclMarkets, aclUse, aclAll})
}

// addRule gives the id of the rule, and whether it is new.
func (s *federation) addRule(wanted grant) (int, bool) {
	for _, r := range s.rules.items {
		if r.grant == wanted {
			return r.id, false
		}
	}
	return s.rules.add("", &rule{grant: wanted}).id, true
}

func (s *federation) deleteRules(goes func(grant) bool) {
	maps.DeleteFunc(s.rules.items, func(_ int, r *rule) bool { return goes(r.grant) })
}

// forget takes an object that is deleted out of the rules and the VDCs.
func (s *Server) forget(kind int64, id int) {
	for _, v := range s.vdcs.items {
		s.changeVDC(v, func() { v.remove(kind, s.zone, id) })
	}
	s.deleteRules(func(g grant) bool {
		switch one := int64(id); {
		case g.resource == kind|aclOne|one:
			return true
		case kind == aclUser:
			return g.user == aclOne|one
		case kind == aclGroups:
			return g.user == aclGroup|one || g.resource&(aclSigns|math.MaxUint32) == aclGroup|one
		}
		return false
	})
}

func (g grant) check() error {
	kinds := g.resource &^ (aclSigns | math.MaxUint32)
	switch {
	case kinds == 0, g.rights == 0,
		g.resource&aclCluster != 0 && kinds&^(aclHost|aclNetwork|aclDatastore) != 0,
		g.resource&aclGroup != 0 && kinds&(aclHost|aclGroups|aclClusters|aclZone) != 0:
		return errors.New("Rule is malformed")
	}
	return nil
}

func (s *Server) aclAddRule(c *call) (any, error) {
	parts := []int64{3: aclOne | int64(s.zone)}
	err := c.mustBeAdmin("MANAGE", "ACL", -1)
	for i := 0; i < min(len(c.params), len(parts)) && err == nil; i++ {
		parts[i], err = strconv.ParseInt(c.text(i), 16, 64)
	}
	wanted := grant{parts[0], parts[1], parts[2], parts[3]}
	if err := cmp.Or(err, wanted.check()); err != nil {
		return nil, err
	}
	id, isNew := s.addRule(wanted)
	if !isNew {
		return nil, errors.New("Rule already exists")
	}
	return id, nil
}

func (s *Server) aclDeleteRule(c *call) (any, error) {
	if err := c.mustBeAdmin("MANAGE", "ACL", -1); err != nil {
		return nil, err
	}
	if s.rules.items[c.int(0)] == nil {
		return nil, fmt.Errorf("Rule %d does not exist", c.int(0))
	}
	delete(s.rules.items, c.int(0))
	return c.int(0), nil
}

func (s *Server) aclInfo(c *call) (any, error) {
	hex := func(n int64) string { return strconv.FormatInt(n, 16) }
	return render("ACL_POOL", func(d *document) {
		for _, r := range s.rules.newestFirst() {
			d.element("ACL", func() {
				d.fields("ID", r.id, "USER", hex(r.user), "RESOURCE", hex(r.resource), "RIGHTS", hex(r.rights))
				d.fields("ZONE", hex(r.zone))
			})
		}
	}), c.mustBeAdmin("MANAGE", "ACL", -1)
}

func (g grant) isFor(u *user) bool {
	id := int(uint32(g.user))
	return g.user&aclAll != 0 || g.user&aclOne != 0 && id == u.id || g.user&aclGroup != 0 && u.groups[id]
}

func (g grant) isAbout(r *resource) bool {
	id := int(uint32(g.resource))
	return g.resource&aclAll != 0 || g.resource&aclOne != 0 && id == r.id ||
		g.resource&aclGroup != 0 && id == r.gid || g.resource&aclCluster != 0 && r.clusters[id]
}

// grants reports whether a rule, for whichever zone, gives a user a right on an object.
func (s *Server) grants(u *user, kind int64, r *resource, needs right) bool {
	for _, g := range s.rules.items {
		if g.resource&kind != 0 && g.rights&(1<<needs) != 0 && g.isFor(u) && g.isAbout(r) {
			return true
		}
	}
	return false
}

func (s *Server) mustCreate(c *call, name string, kind int64) error {
	for _, g := range s.rules.items {
		if g.resource&kind != 0 && g.resource&aclAll != 0 && g.rights&aclCreate != 0 && g.isFor(c.caller) {
			return nil
		}
	}
	return c.mustBeAdmin("CREATE", name, -1)
}
