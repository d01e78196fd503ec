package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// vmGroup keeps its rules, and who is in it. As in oned, a migration does not look at them.
type vmGroup struct {
	resource
	roles   []vector
	members map[*vm]string
}

var vmGroupKind = resourceKind[*vmGroup]{
	element: "VM_GROUP", aclBit: aclVMGroup, table: func(s *Server) *table[*vmGroup] { return &s.vmGroups },
}

func (g *vmGroup) vmsIn(roles ...vector) set {
	vms := set{}
	for v, name := range g.members {
		if v.state != done && v.state != "" && slices.ContainsFunc(roles, isCalled(name)) {
			vms[v.id] = true
		}
	}
	return vms
}

func isCalled(name string) func(vector) bool {
	return func(role vector) bool { return role["NAME"] == name }
}

func (g *vmGroup) writeDetails(d *document) {
	d.element("ROLES", func() {
		for _, role := range g.roles {
			shown := maps.Clone(role)
			if vms := g.vmsIn(role); len(vms) > 0 {
				shown["VMS"] = vms.String()
			}
			d.vector("ROLE", shown)
		}
	})
}

func (s *Server) vmGroupAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	g := &vmGroup{resource: r, members: map[*vm]string{}}
	for _, role := range r.template.vectors("ROLE") {
		err = cmp.Or(err, g.addRole(role))
	}
	if err := cmp.Or(err, vmGroupKind.checkFree(s, r.name, r.uid), checkRules(r.template, g.roles)); err != nil {
		return nil, err
	}
	delete(g.template, "ROLE")
	return s.vmGroups.add(r.name, g).id, nil
}

// checkRules requires that the rules between roles name only those that there are.
func checkRules(t template, roles []vector) error {
	for _, rule := range slices.Concat(t["AFFINED"], t["ANTI_AFFINED"]) {
		for name := range strings.SplitSeq(rule.text, ",") {
			if !slices.ContainsFunc(roles, isCalled(strings.TrimSpace(name))) {
				return fmt.Errorf("Some roles used in a rule (%s) are not defined", rule.text)
			}
		}
	}
	return nil
}

func (s *Server) vmGroupUpdate(c *call, g *vmGroup) error {
	if count := len(g.vmsIn(g.roles...)); count > 0 {
		return fmt.Errorf("Cannot update template. VM Group has %d VMs", count)
	}
	updated, err := s.updated(g.template, c)
	if err := cmp.Or(err, checkRules(updated, g.roles)); err != nil {
		return err
	}
	g.template = updated
	return nil
}

func (g *vmGroup) addRole(role vector) error {
	if slices.ContainsFunc(g.roles, isCalled(role["NAME"])) {
		return refuse(codeAction, "Role already exists")
	}
	role["ID"] = strconv.Itoa(nextID(g.roles, "ID"))
	g.roles = append(g.roles, role)
	return nil
}

func (s *Server) roleAdd(c *call, g *vmGroup) error {
	role, err := s.sentSection(c, "ROLE")
	if err != nil {
		return err
	}
	return g.addRole(role)
}

// emptyRole finds a role that may be changed.
func (g *vmGroup) emptyRole(id int) (at int, err error) {
	at = slices.IndexFunc(g.roles, func(role vector) bool { return role["ID"] == strconv.Itoa(id) })
	if at < 0 || len(g.vmsIn(g.roles[at])) > 0 {
		return at, refuse(codeAction, "Role %d does not exist, or has VMs", id)
	}
	return at, nil
}

func (s *Server) roleUpdate(c *call, g *vmGroup) error {
	at, err := g.emptyRole(c.int(1))
	sent, unread := s.parse(c.text(2))
	if err := cmp.Or(err, unread); err != nil {
		return err
	}
	maps.Copy(g.roles[at], sent.vector("ROLE"))
	return nil
}

func (s *Server) roleDelete(c *call, g *vmGroup) error {
	at, err := g.emptyRole(c.int(1))
	if err != nil {
		return err
	}
	others := slices.Delete(slices.Clone(g.roles), at, at+1)
	if err := checkRules(g.template, others); err != nil {
		return asActionRefusal(err)
	}
	g.roles = others
	return nil
}

func (s *Server) joinGroup(v *vm) error {
	wanted := v.template.vector("VMGROUP")
	if wanted == nil {
		return nil
	}
	for _, g := range s.vmGroups.items {
		if g.name == wanted["VMGROUP_NAME"] || strconv.Itoa(g.id) == wanted["VMGROUP_ID"] {
			g.members[v] = wanted["ROLE"]
			wanted["VMGROUP_ID"] = strconv.Itoa(g.id)
			return nil
		}
	}
	return errors.New("Cannot find VM Group to associate the VM.")
}

func (s *Server) vmLeaveGroup(_ *call, v *vm) error {
	if !s.seven {
		return refuse(faultMethod, "Method not defined")
	}
	for _, g := range s.vmGroups.items {
		delete(g.members, v)
	}
	delete(v.template, "VMGROUP")
	return nil
}

func (s *Server) vmJoinGroup(c *call, v *vm) error {
	if !s.seven {
		return refuse(faultMethod, "Method not defined")
	}
	g, err := vmGroupKind.find(s, c, c.int(1), use)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(g.roles, isCalled(c.text(2))) {
		return refuse(codeAction, "Role does not exist in VM Group")
	}
	v.template.setVector("VMGROUP", vector{"VMGROUP_ID": strconv.Itoa(g.id), "ROLE": c.text(2)})
	return s.joinGroup(v)
}
