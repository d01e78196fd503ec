package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// everyObject stands in a VDC for all objects of a kind.
const everyObject = -10

// granted is an object in a VDC.
type granted struct {
	kind     int64
	zone, id int
}

type vdc struct {
	identity
	template template
	groups   set
	objects  []granted
}

// grantedElements gives the name for each kind of object that a VDC can have.
var grantedElements = map[int64]string{
	aclClusters: "CLUSTER", aclHost: "HOST", aclNetwork: "VNET", aclDatastore: "DATASTORE",
}

// addDefaultVDC gives the users' group, and each new one, all that the first zone has.
func (s *federation) addDefaultVDC() {
	s.vdcs.noun = "VDC"
	v := s.vdcs.add("default", &vdc{template: template{}, groups: set{}})
	s.changeVDC(v, func() {
		v.groups[1] = true
		v.objects = []granted{{aclClusters, 0, everyObject}}
	})
	s.vdcs.next = firstFreeID
}

// grants gives the ACL rules that stand for the VDC.
func (v *vdc) grants() (all []grant) {
	rights := map[int64]int64{aclHost: aclManage, aclNetwork: aclUse, aclDatastore: aclUse}
	for _, group := range v.groups.sorted() {
		for _, object := range v.objects {
			which := aclOne | int64(object.id)
			if object.id == everyObject {
				which = aclAll
			} else if object.kind == aclClusters {
				which = aclCluster | int64(object.id)
			}
			for _, kind := range slices.Sorted(maps.Keys(rights)) {
				if object.kind == kind || object.kind == aclClusters {
					all = append(all, grant{
						aclGroup | int64(group), kind | which, rights[kind], aclOne | int64(object.zone),
					})
				}
			}
		}
	}
	return all
}

// changeVDC makes the rules follow a change. It deletes one that another VDC needs too.
func (s *federation) changeVDC(v *vdc, change func()) {
	before := v.grants()
	change()
	after := v.grants()
	s.deleteRules(func(g grant) bool { return slices.Contains(before, g) && !slices.Contains(after, g) })
	for _, g := range after {
		if !slices.Contains(before, g) {
			s.addRule(g)
		}
	}
}

func (v *vdc) remove(kind int64, zone, id int) {
	if kind == aclGroups {
		delete(v.groups, id)
	}
	v.objects = slices.DeleteFunc(v.objects, func(object granted) bool { return object == granted{kind, zone, id} })
}

func (s *Server) findVDC(c *call) (*vdc, error) {
	v, err := s.vdcs.get(c.int(0))
	return v, cmp.Or(err, c.mustBeAdmin("USE", "VDC", c.int(0)))
}

func onVDC(write edit[*vdc]) func(*Server, *call) (any, error) {
	return onObject((*Server).findVDC, write)
}

func (s *Server) vdcAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	if err := cmp.Or(c.mustBeAdmin("CREATE", "VDC", -1), err, s.vdcs.checkNewName(r.name)); err != nil {
		return nil, err
	}
	return s.vdcs.add(r.name, &vdc{template: r.template, groups: set{}}).id, nil
}

func writeVDC(d *document, v *vdc) {
	d.fields("ID", v.id, "NAME", v.name)
	d.ids("GROUPS", v.groups)
	for _, kind := range slices.Sorted(maps.Keys(grantedElements)) {
		name := grantedElements[kind]
		d.element(name+"S", func() {
			for _, object := range v.objects {
				if object.kind == kind {
					d.element(name, func() { d.fields("ZONE_ID", object.zone, name+"_ID", object.id) })
				}
			}
		})
	}
	d.template("TEMPLATE", v.template)
}

func (s *Server) vdcInfo(c *call) (any, error) {
	v, err := s.findVDC(c)
	if err != nil {
		return nil, err
	}
	return render("VDC", func(d *document) { writeVDC(d, v) }), nil
}

func (s *Server) vdcPool(c *call) (any, error) { return adminPool(c, "VDC", &s.vdcs, writeVDC), nil }

func (s *Server) vdcUpdate(c *call, v *vdc) (err error) {
	v.template, err = s.updated(v.template, c)
	return err
}

func (s *Server) vdcDelete(_ *call, v *vdc) error {
	if v.id < firstFreeID {
		return refuse(codeAction, "Cannot delete VDC. System VDCs (ID < 100) cannot be deleted.")
	}
	s.changeVDC(v, func() { v.objects = nil })
	delete(s.vdcs.items, v.id)
	return nil
}

func setGroupOfVDC(member bool) edit[*vdc] {
	return func(s *Server, c *call, v *vdc) error {
		if _, err := s.groups.get(c.int(1)); err != nil {
			return err
		}
		if v.groups[c.int(1)] == member {
			return fmt.Errorf("Group %d is assigned to the VDC %d already, or is not", c.int(1), v.id)
		}
		s.changeVDC(v, func() { v.groups.put(c.int(1), member) })
		return nil
	}
}

// addToVDC drops the single objects of a kind when all of it is added.
func (s *Server) isLockedNetwork(object granted) bool {
	n := s.networks.items[object.id]
	return object.kind == aclNetwork && object.zone == s.zone && n != nil && n.lock != nil
}

func addToVDC(kind int64) edit[*vdc] {
	return func(s *Server, c *call, v *vdc) error {
		object := granted{kind, c.int(1), c.int(2)}
		exists := map[int64]bool{
			aclClusters:  s.clusters.items[object.id] != nil,
			aclHost:      s.hosts.items[object.id] != nil,
			aclNetwork:   s.networks.items[object.id] != nil,
			aclDatastore: s.datastores.items[object.id] != nil,
		}
		switch {
		case !exists[kind] && object.id != everyObject && object.zone == s.zone:
			return refuse(codeNoExists, "Error getting %s [%d].", grantedElements[kind], object.id)
		case s.isLockedNetwork(object):
			return refuse(codeAuthorization, "NET is locked. [%d].", object.id)
		case slices.Contains(v.objects, object):
			return errors.New("It is already assigned to the VDC")
		}
		s.changeVDC(v, func() {
			v.objects = slices.DeleteFunc(v.objects, func(other granted) bool {
				return object.id == everyObject && other.kind == kind && other.zone == object.zone
			})
			v.objects = append(v.objects, object)
		})
		return nil
	}
}

func removeFromVDC(kind int64) edit[*vdc] {
	return func(s *Server, c *call, v *vdc) error {
		if object := (granted{kind, c.int(1), c.int(2)}); s.isLockedNetwork(object) {
			return refuse(codeAuthorization, "NET is locked. [%d].", object.id)
		}
		if !slices.Contains(v.objects, granted{kind, c.int(1), c.int(2)}) {
			return errors.New("It is not assigned to the VDC")
		}
		s.changeVDC(v, func() { v.remove(kind, c.int(1), c.int(2)) })
		return nil
	}
}
