package sim

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

type group struct {
	identity
	admins   set
	template template
	// vlans holds its VLAN rules.
	vlans template
}

func (s *federation) addGroup(name string) *group {
	return s.groups.add(name, &group{admins: set{}, template: template{}})
}

func (g *group) allows(u *user, needs right) bool {
	return u.isAdmin() || needs == use && u.groups[g.id] || needs == manage && g.admins[u.id]
}

func (s *Server) findGroup(c *call, id int, needs right) (*group, error) {
	g, err := s.groups.get(id)
	if err == nil && !g.allows(c.caller, needs) {
		err = c.forbid(needs.String(), "GROUP", id)
	}
	return g, err
}

func onGroup(write edit[*group]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (*group, error) { return s.findGroup(c, c.int(0), administer) }, write)
}

func (s *Server) members(g *group) set {
	members := set{}
	for _, u := range s.users.items {
		members.put(u.id, u.groups[g.id])
	}
	return members
}

func (s *Server) groupAllocate(c *call) (any, error) {
	if err := c.mustBeAdmin("CREATE", "GROUP", -1); err != nil {
		return nil, err
	}
	if err := s.groups.checkNewName(c.text(0)); err != nil {
		return nil, err
	}
	g := s.addGroup(c.text(0))
	everything := s.vdcs.items[0]
	s.changeVDC(everything, func() { everything.groups[g.id] = true })
	return g.id, nil
}

func (s *Server) writeGroup(d *document, g *group) {
	d.fields("ID", g.id, "NAME", g.name)
	d.template("TEMPLATE", g.template)
	d.ids("USERS", s.members(g))
	d.ids("ADMINS", g.admins)
}

func (s *Server) groupInfo(c *call) (any, error) {
	id := c.int(0)
	if id == -1 {
		id = c.caller.gid
	}
	g, err := s.findGroup(c, id, use)
	if err != nil {
		return nil, err
	}
	return render("GROUP", func(d *document) {
		s.writeGroup(d, g)
		s.writeQuotas(d, s.accountOf("group", g.self()))
		s.writeVLANRules(d, g)
		d.WriteString(s.defaultsXML("GROUP"))
	}), nil
}

func (s *Server) writeVLANRules(d *document, g *group) {
	if s.release < "7.4" {
		return
	}
	rules := template{}
	maps.Copy(rules, g.vlans)
	rules.set("ID", strconv.Itoa(g.id))
	d.template("VLAN_RULES", rules)
}

func (s *Server) groupVLAN(c *call, g *group) (err error) {
	g.vlans, err = s.parse(c.text(1))
	return err
}

func (s *Server) groupPool(c *call) (any, error) {
	return render("GROUP_POOL", func(d *document) {
		for _, g := range s.groups.newestFirst() {
			if g.allows(c.caller, use) {
				d.element("GROUP", func() { s.writeGroup(d, g) })
				s.writeSiblingQuotas(d, s.accountOf("group", g.self()))
				s.writeVLANRules(d, g)
			}
		}
		d.WriteString(s.defaultsXML("GROUP"))
	}), nil
}

func (s *Server) groupUpdate(c *call, g *group) (err error) {
	g.template, err = s.updated(g.template, c)
	return err
}

func (s *Server) groupAddAdmin(c *call, g *group) error {
	switch uid := c.int(1); {
	case !s.members(g)[uid]:
		return fmt.Errorf("User %d is not part of Group %d.", uid, g.id)
	case g.admins[uid]:
		return fmt.Errorf("User %d is already an administrator of Group %d.", uid, g.id)
	}
	g.admins[c.int(1)] = true
	for _, rule := range adminGrants(c.int(1), g.id) {
		s.addRule(rule)
	}
	return nil
}

func (s *Server) groupDelAdmin(c *call, g *group) error {
	if !g.admins[c.int(1)] {
		return fmt.Errorf("User %d is not an administrator of Group %d.", c.int(1), g.id)
	}
	s.dismissAdmin(g, c.int(1))
	return nil
}

// adminGrants gives the rules that come and go with the role of a group's admin.
func adminGrants(uid, gid int) []grant {
	const aclDocument, aclRouter = 1 << 46, 1 << 50
	const owned = aclVM | aclNetwork | aclImage | aclTemplate | aclDocument | aclSecurityGroup | aclRouter |
		aclVMGroup | aclBackupJob
	user := aclOne | int64(uid)
	return []grant{
		{user, aclUser | aclGroup | int64(gid), aclUse | aclManage | 1<<administer | aclCreate, aclAll},
		{user, owned | aclGroup | int64(gid), aclUse | aclManage, aclAll},
		{user, aclRouter | aclAll, aclCreate, aclAll},
		{user, aclGroups | aclOne | int64(gid), aclManage, aclAll},
	}
}

func (s *Server) dismissAdmin(g *group, uid int) {
	delete(g.admins, uid)
	s.deleteRules(func(rule grant) bool { return slices.Contains(adminGrants(uid, g.id), rule) })
}

func (s *Server) groupDelete(_ *call, g *group) error {
	switch {
	case g.id < firstFreeID:
		return refuse(codeAction, "Cannot delete group. System Groups (ID < 100) cannot be deleted.")
	case len(s.members(g)) > 0:
		return refuse(codeAction, "Cannot delete group. Group %d is not empty.", g.id)
	}
	delete(s.groups.items, g.id)
	s.forget(aclGroups, g.id)
	return nil
}
