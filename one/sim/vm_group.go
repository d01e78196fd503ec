package sim

import (
	"errors"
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
	"VM_GROUP",
	"VM_GROUP_POOL",
	func(s *Server) *table[*vmGroup] { return &s.vmGroups },
	false,
}

func (g *vmGroup) writeDetails(d *document) {
	d.element("ROLES", func() {
		for id, role := range g.roles {
			var vms []string
			for v, name := range g.members {
				if name == role["NAME"] && v.state != done {
					vms = append(vms, strconv.Itoa(v.id))
				}
			}
			shown := maps.Clone(role)
			shown["ID"] = strconv.Itoa(id)
			shown["VMS"] = strings.Join(slices.Sorted(slices.Values(vms)), ",")
			d.vector("ROLE", shown)
		}
	})
}

func (s *Server) vmGroupAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	if err != nil {
		return nil, err
	}
	g := &vmGroup{resource: r, roles: r.template.vectors("ROLE"), members: map[*vm]string{}}
	delete(g.template, "ROLE")
	return s.vmGroups.add(r.name, g).id, nil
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
	if !slices.ContainsFunc(g.roles, func(role vector) bool { return role["NAME"] == c.text(2) }) {
		return refuse(codeAction, "Role does not exist in VM Group")
	}
	v.template.setVector("VMGROUP", vector{"VMGROUP_ID": strconv.Itoa(g.id), "ROLE": c.text(2)})
	return s.joinGroup(v)
}
