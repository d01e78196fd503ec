package sim

import (
	"cmp"
	"slices"
)

// resource is what datastores, networks, images and VM templates have in common.
type resource struct {
	identity
	ownership
	template template
	clusters set
	// locked is the level of its lock, or 0.
	locked int
}

func (r *resource) common() *resource { return r }

type anyResource interface {
	self() *identity
	common() *resource
	writeDetails(*document)
}

// resourceKind holds the calls that are the same for every kind of resource.
type resourceKind[T anyResource] struct {
	element, pooled string
	table           func(*Server) *table[T]
	// openToAll stands for the default VDC, which lets every group use the kind.
	openToAll bool
}

var (
	datastoreKind = resourceKind[*datastore]{
		"DATASTORE",
		"DATASTORE_POOL",
		func(s *Server) *table[*datastore] { return &s.datastores },
		true,
	}
	networkKind = resourceKind[*network]{
		"VNET",
		"VNET_POOL",
		func(s *Server) *table[*network] { return &s.networks },
		true,
	}
	imageKind = resourceKind[*image]{
		"IMAGE",
		"IMAGE_POOL",
		func(s *Server) *table[*image] { return &s.images },
		false,
	}
	templateKind = resourceKind[*vmTemplate]{
		"VMTEMPLATE",
		"VMTEMPLATE_POOL",
		func(s *Server) *table[*vmTemplate] { return &s.templates },
		false,
	}
)

// newResource parses a creation's template and takes the name out of it.
func (s *Server) newResource(c *call) (resource, error) {
	parsed, err := s.parse(c.text(0))
	if err != nil {
		return resource{}, err
	}
	name := parsed.text("NAME")
	delete(parsed, "NAME")
	return resource{identity{name: name}, ownedBy(c.caller), parsed, set{}, 0}, checkName(name)
}

func (k resourceKind[T]) allows(s *Server, u *user, object T, needs right) bool {
	return needs == use && k.openToAll || s.allows(u, object.common().ownership, needs)
}

func (k resourceKind[T]) find(s *Server, c *call, id int, needs right) (T, error) {
	object, err := k.table(s).get(id)
	if err == nil && !k.allows(s, c.caller, object, needs) {
		err = c.forbid(needs.String(), k.element, id)
	}
	return object, err
}

func (k resourceKind[T]) write(s *Server, d *document, object T) {
	r := object.common()
	d.element(k.element, func() {
		s.writeOwned(d, r.identity, r.ownership)
		r.writePermissions(d)
		if r.locked != 0 {
			d.element("LOCK", func() { d.fields("LOCKED", r.locked) })
		}
		if k.openToAll {
			d.ids("CLUSTERS", r.clusters)
		}
		object.writeDetails(d)
		d.template("TEMPLATE", r.template)
	})
}

func (k resourceKind[T]) info(s *Server, c *call) (any, error) {
	object, err := k.find(s, c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	var d document
	k.write(s, &d, object)
	return d.String(), nil
}

func (k resourceKind[T]) pool(s *Server, c *call) (any, error) {
	visible := slices.DeleteFunc(k.table(s).newestFirst(), func(object T) bool {
		return !k.allows(s, c.caller, object, use)
	})
	found, err := listed(c, visible, func(object T) ownership { return object.common().ownership })
	return render(k.pooled, func(d *document) {
		for _, object := range found {
			k.write(s, d, object)
		}
	}), err
}

func (k resourceKind[T]) change(s *Server, c *call, write func(*resource) error) (any, error) {
	object, err := k.find(s, c, c.int(0), manage)
	if err != nil {
		return nil, err
	}
	return c.int(0), write(object.common())
}

func (k resourceKind[T]) update(s *Server, c *call) (any, error) {
	return k.change(s, c, func(r *resource) (err error) {
		r.template, err = s.updated(r.template, c)
		return err
	})
}

func (k resourceKind[T]) chmod(s *Server, c *call) (any, error) {
	return k.change(s, c, func(r *resource) error {
		r.chmod(c)
		return nil
	})
}

// lock takes a level. As unlock it is called without one.
func (k resourceKind[T]) lock(s *Server, c *call) (any, error) {
	return k.change(s, c, func(r *resource) error {
		r.locked = param(c, 1, 0)
		return nil
	})
}

func (k resourceKind[T]) chown(s *Server, c *call) (any, error) {
	return k.change(s, c, func(r *resource) error {
		next, err := s.chowned(c, r.ownership)
		if err == nil && next.uid != r.uid {
			err = k.checkFree(s, r.name, next.uid)
		}
		if err == nil {
			r.ownership = next
		}
		return err
	})
}

func (k resourceKind[T]) rename(s *Server, c *call) (any, error) {
	return k.change(s, c, func(r *resource) error {
		name := c.text(1)
		if name == r.name {
			return nil
		}
		if err := cmp.Or(checkName(name), k.checkFree(s, name, r.uid)); err != nil {
			return err
		}
		r.name = name
		return nil
	})
}

// checkFree refuses a second object of one name for one owner.
func (k resourceKind[T]) checkFree(s *Server, name string, uid int) error {
	for _, other := range k.table(s).items {
		if other.common().name == name && other.common().uid == uid {
			return refuse(codeAction, "NAME is already taken by %s %d.", k.table(s).noun, other.self().id)
		}
	}
	return nil
}

func (k resourceKind[T]) delete(s *Server, c *call) (any, error) {
	return k.change(s, c, func(r *resource) error {
		delete(k.table(s).items, r.id)
		return nil
	})
}
