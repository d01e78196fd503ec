package sim

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// right is what a call needs on an object.
type right int

const (
	use right = iota
	manage
	administer
)

func (r right) String() string { return [...]string{"USE", "MANAGE", "ADMIN"}[r] }

func (s *Server) authenticate(session string) (*user, error) {
	name, secret, _ := strings.Cut(session, ":")
	if u, known := s.users.named(name); known && u.enabled {
		if u.password == hashed(secret) {
			return u, nil
		}
		if token, ok := u.tokens[secret]; ok && (token.expires < 0 || token.expires > time.Now().Unix()) {
			return u.limitedTo(token.group), nil
		}
	}
	return nil, refuse(codeAuthentication, "User couldn't be authenticated, aborting call.")
}

func (c *call) forbid(verb, kind string, id int) error {
	return refuse(codeAuthorization, "User [%d] : Not authorized to perform %s %s [%d].", c.caller.id, verb, kind, id)
}

func (c *call) mustBeAdmin(verb, kind string, id int) error {
	if c.caller.isAdmin() {
		return nil
	}
	return c.forbid(verb, kind, id)
}

// ownership is who owns an object, and the use, manage and admin bits of owner, group and others.
type ownership struct {
	uid, gid int
	bits     [9]bool
}

// ownedBy gives the ownership of what a user creates. The permissions follow from the user's umask.
func ownedBy(u *user) ownership {
	o := ownership{uid: u.id, gid: u.gid}
	mask, _ := strconv.ParseUint(cmp.Or(u.template.text("UMASK"), "177"), 8, 9) // anything else counts as 0
	for i := range o.bits {
		isAdminBit := i%3 == 2
		o.bits[i] = mask>>(8-i)&1 == 0 && (!isAdminBit || u.id == 0 || u.gid == 0)
	}
	return o
}

func (s *Server) allows(u *user, o ownership, needs right) bool {
	owners, exists := s.groups.items[o.gid]
	return u.isAdmin() || u.id == o.uid && o.bits[needs] || u.groups[o.gid] && o.bits[3+needs] || o.bits[6+needs] ||
		exists && owners.admins[u.id] && needs != administer
}

func (o *ownership) chmod(c *call) {
	for i := range o.bits {
		if sent := c.int(i + 1); sent != -1 {
			o.bits[i] = sent == 1
		}
	}
}

// ownerNames gives empty names for an owner or group that has been deleted.
func (s *Server) ownerNames(o ownership) (userName, groupName string) {
	if u, ok := s.users.items[o.uid]; ok {
		userName = u.name
	}
	if g, ok := s.groups.items[o.gid]; ok {
		groupName = g.name
	}
	return userName, groupName
}

func (s *Server) writeOwned(d *document, who identity, o ownership) {
	userName, groupName := s.ownerNames(o)
	d.fields("ID", who.id, "UID", o.uid, "GID", o.gid, "UNAME", userName, "GNAME", groupName, "NAME", who.name)
}

func (o ownership) writePermissions(d *document) {
	d.element("PERMISSIONS", func() {
		for i, on := range o.bits {
			d.fields([]string{"OWNER_", "GROUP_", "OTHER_"}[i/3]+"UMA"[i%3:i%3+1], bit(on))
		}
	})
}

// listed applies a pool's filter, range and page parameters to objects, which are newest first.
func listed[T interface{ self() *identity }](c *call, objects []T, owner func(T) ownership) ([]T, error) {
	filter := param(c, 0, -2)
	start := param(c, 1, -1)
	end := param(c, 2, -1)
	if filter < -4 {
		return nil, refuse(codeArgument, "Incorrect filter_flag")
	}
	var found []T
	for _, object := range objects {
		o := owner(object)
		id := object.self().id
		mine := o.uid == c.caller.id
		wanted := filter == -2 || filter == o.uid || filter == -3 && mine || filter == -4 && o.gid == c.caller.gid ||
			filter == -1 && (mine || c.caller.groups[o.gid])
		if wanted && (end < -1 || start == -1 || id >= start && (end == -1 || id <= end)) {
			found = append(found, object)
		}
	}
	if end < -1 {
		found = found[min(max(start, 0), len(found)):]
		found = found[:min(-end, len(found))]
	}
	return found, nil
}
