package sim

import (
	"cmp"
	"fmt"
	"slices"
)

// resource is what datastores, networks, images, templates and the like have in common.
type resource struct {
	identity
	ownership
	template template
	// clusters is nil for a kind that is in none.
	clusters set
	lock     *lock
}

func (r *resource) common() *resource { return r }

// charges lists what its owner's quotas count of it.
func (*resource) charges() []charge { return nil }

type anyResource interface {
	self() *identity
	common() *resource
	charges() []charge
	writeDetails(*document)
}

// resourceKind holds the calls that are the same for every kind of resource.
type resourceKind[T anyResource] struct {
	element string
	// aclBit is the kind's in an ACL rule.
	aclBit int64
	table  func(*Server) *table[T]
	// hasOneNamespace says that two owners cannot each have one of a name.
	hasOneNamespace bool
}

// newResource parses a creation's template and takes the name out of it.
func (s *Server) newResource(c *call) (resource, error) {
	parsed, err := s.parse(c.text(0))
	if err != nil {
		return resource{}, err
	}
	name := parsed.text("NAME")
	delete(parsed, "NAME")
	return resource{identity: identity{name: name}, ownership: ownedBy(c.caller), template: parsed}, checkName(name)
}

func (k resourceKind[T]) allows(s *Server, u *user, object T, needs right) bool {
	return s.allows(u, object.common().ownership, needs) || s.grants(u, k.aclBit, object.common(), needs)
}

// findUnlocked checks the caller's right, whatever the lock is.
func (k resourceKind[T]) findUnlocked(s *Server, c *call, id int, needs right) (T, error) {
	object, err := k.table(s).get(id)
	if err == nil && !k.allows(s, c.caller, object, needs) {
		err = c.forbid(needs.String(), k.element, id)
	}
	return object, err
}

// find also checks the lock, which binds admins too.
func (k resourceKind[T]) find(s *Server, c *call, id int, needs right) (T, error) {
	object, err := k.findUnlocked(s, c, id, needs)
	if err == nil && object.common().lock.refuses(needs) {
		err = refuse(codeAuthorization, "User [%d] : %s is locked. [%d].", c.caller.id, k.element, id)
	}
	return object, err
}

// on makes the handler of a write that needs the right to manage the object.
func (k resourceKind[T]) on(write edit[T]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (T, error) { return k.find(s, c, c.int(0), manage) }, write)
}

// onAsAdmin is on for a write that needs the right to administer the object.
func (k resourceKind[T]) onAsAdmin(write edit[T]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (T, error) { return k.find(s, c, c.int(0), administer) }, write)
}

func (k resourceKind[T]) write(s *Server, d *document, object T) {
	r := object.common()
	d.element(k.element, func() {
		s.writeOwned(d, r.identity, r.ownership)
		r.writePermissions(d)
		if r.lock != nil {
			d.element("LOCK", func() { d.fields("LOCKED", r.lock.level, "OWNER", r.lock.owner) })
		}
		if r.clusters != nil {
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
	return render(k.element+"_POOL", func(d *document) {
		d.isPool = true
		for _, object := range found {
			k.write(s, d, object)
		}
	}), err
}

func (k resourceKind[T]) update(s *Server, c *call, object T) (err error) {
	object.common().template, err = s.updated(object.common().template, c)
	return err
}

func (k resourceKind[T]) chmod(_ *Server, c *call, object T) error {
	object.common().chmod(c)
	return nil
}

// lock takes a level. As unlock it is called without one.
func (k resourceKind[T]) lock(s *Server, c *call) (any, error) {
	object, err := k.findUnlocked(s, c, c.int(0), manage)
	if err != nil {
		return nil, err
	}
	r := object.common()
	r.lock, err = relocked(c, r.lock)
	return r.id, err
}

func (k resourceKind[T]) chown(s *Server, c *call, object T) error {
	r := object.common()
	next, err := s.chowned(c, r.ownership)
	if err == nil && next.uid != r.uid && !k.hasOneNamespace {
		err = asActionRefusal(k.checkFree(s, r.name, next.uid))
	}
	if err != nil {
		return err
	}
	return s.handOver(c, &r.ownership, next, -1, object.charges())
}

func (k resourceKind[T]) rename(s *Server, c *call, object T) error {
	r := object.common()
	name := c.text(1)
	if name == r.name {
		return nil
	}
	if err := cmp.Or(checkName(name), asActionRefusal(k.checkFree(s, name, r.uid))); err != nil {
		return err
	}
	r.name = name
	return nil
}

// checkFree refuses a second object of one name for one owner.
func (k resourceKind[T]) checkFree(s *Server, name string, uid int) error {
	for _, other := range k.table(s).items {
		if other.common().name == name && (other.common().uid == uid || k.hasOneNamespace) {
			return fmt.Errorf("NAME is already taken by %s %d.", k.table(s).noun, other.self().id)
		}
	}
	return nil
}

func (k resourceKind[T]) delete(s *Server, _ *call, object T) error {
	r := object.common()
	s.book(r.ownership, -1, object.charges()...)
	s.forget(k.aclBit, r.id)
	delete(k.table(s).items, r.id)
	return nil
}
