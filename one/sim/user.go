package sim

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

type loginToken struct {
	expires int64
	group   int
}

type user struct {
	identity
	gid      int
	groups   set
	password string
	driver   string
	enabled  bool
	tokens   map[string]loginToken
	template template
}

func (u *user) isAdmin() bool { return u.id == 0 || u.groups[0] }

// limitedTo gives the user as a token for one group shows her.
func (u *user) limitedTo(gid int) *user {
	if gid < 0 {
		return u
	}
	limited := *u
	limited.gid = gid
	limited.groups = set{gid: true}
	return &limited
}

func hashed(password string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(password))) }

func (s *federation) addUser(name, password, driver string, gids []int) *user {
	u := &user{
		gid:      gids[0],
		groups:   set{},
		password: hashed(password),
		driver:   driver,
		enabled:  true,
		tokens:   map[string]loginToken{},
		template: template{},
	}
	for _, gid := range gids {
		u.groups[gid] = true
	}
	u.template.set("TOKEN_PASSWORD", randomText())
	return s.users.add(name, u)
}

func (s *Server) mayOnUser(caller, u *user, needs right) bool {
	return caller.isAdmin() || caller.id == u.id && needs != administer || s.groups.items[u.gid].admins[caller.id]
}

func (s *Server) findUser(c *call, id int, needs right) (*user, error) {
	u, err := s.users.get(id)
	if err == nil && !s.mayOnUser(c.caller, u, needs) {
		err = c.forbid(needs.String(), "USER", id)
	}
	return u, err
}

func onUser(needs right, write edit[*user]) func(*Server, *call) (any, error) {
	return onObject(func(s *Server, c *call) (*user, error) { return s.findUser(c, c.int(0), needs) }, write)
}

func (s *Server) userAllocate(c *call) (any, error) {
	if err := errors.Join(c.mustBeAdmin("CREATE", "USER", -1), s.users.checkNewName(c.text(0))); err != nil {
		return nil, err
	}
	if c.text(1) == "" && c.text(2) != "ldap" || strings.ContainsAny(c.text(0)+c.text(1), " \t\n") {
		return nil, errors.New("Invalid NAME or password")
	}
	var gids []int
	for _, gid := range param(c, 3, []any{}) {
		if _, err := s.groups.get(gid.(int)); err != nil {
			return nil, err
		}
		gids = append(gids, gid.(int))
	}
	if len(gids) == 0 {
		gids = []int{1}
	}
	driver := c.text(2)
	if driver == "" {
		driver = "core"
	}
	return s.addUser(c.text(0), c.text(1), driver, gids).id, nil
}

func (s *Server) writeUser(d *document, u *user) {
	d.fields("ID", u.id, "GID", u.gid)
	d.ids("GROUPS", u.groups)
	d.fields("GNAME", s.groups.items[u.gid].name, "NAME", u.name)
	d.cdata("PASSWORD", u.password)
	d.cdata("AUTH_DRIVER", u.driver)
	d.fields("ENABLED", bit(u.enabled))
	for _, text := range slices.Sorted(maps.Keys(u.tokens)) {
		d.element("LOGIN_TOKEN", func() {
			d.fields("TOKEN", escaper.Replace(text), "EXPIRATION_TIME", u.tokens[text].expires, "EGID",
				u.tokens[text].group)
		})
	}
	d.template("TEMPLATE", u.template)
}

func (s *Server) userInfo(c *call) (any, error) {
	id := c.int(0)
	if id == -1 {
		id = c.caller.id
	}
	u, err := s.findUser(c, id, use)
	if err != nil {
		return nil, err
	}
	return render("USER", func(d *document) {
		s.writeUser(d, u)
		s.writeQuotas(d, s.accountOf("user", u.self()))
		d.WriteString(s.defaultsXML("USER"))
	}), nil
}

func (s *Server) userPool(c *call) (any, error) {
	return render("USER_POOL", func(d *document) {
		for _, u := range s.users.newestFirst() {
			if s.mayOnUser(c.caller, u, use) {
				d.element("USER", func() { s.writeUser(d, u) })
				s.writeSiblingQuotas(d, s.accountOf("user", u.self()))
			}
		}
		d.WriteString(s.defaultsXML("USER"))
	}), nil
}

func (s *Server) userUpdate(c *call, u *user) (err error) {
	u.template, err = s.updated(u.template, c)
	return err
}

func (s *Server) userPasswd(c *call, u *user) error {
	u.password = hashed(c.text(1))
	clear(u.tokens)
	return nil
}

func (s *Server) userEnable(c *call, u *user) error {
	if u.id == 0 {
		return refuse(codeAction, "Cannot enable/disable oneadmin user")
	}
	u.enabled = c.bool(1)
	if !u.enabled {
		clear(u.tokens)
	}
	return nil
}

func (s *Server) leave(u *user, gid int) {
	delete(u.groups, gid)
	if g := s.groups.items[gid]; g.admins[u.id] {
		s.dismissAdmin(g, u.id)
	}
}

func (s *Server) userChgrp(c *call, u *user) error {
	g, err := s.findGroup(c, c.int(1), manage)
	if err != nil {
		return err
	}
	if !u.groups[g.id] {
		s.leave(u, u.gid)
	}
	u.gid = g.id
	u.groups[g.id] = true
	return nil
}

func (s *Server) userAddGroup(c *call, u *user) error {
	g, err := s.findGroup(c, c.int(1), manage)
	if err != nil {
		return err
	}
	if u.groups[g.id] {
		return refuse(codeAction, "User is already in this group")
	}
	u.groups[g.id] = true
	return nil
}

func (s *Server) userDelGroup(c *call, u *user) error {
	switch gid := c.int(1); {
	case gid == u.gid:
		return refuse(codeAction, "Cannot remove user from the primary group")
	case !u.groups[gid]:
		return refuse(codeAction, "User is not part of this group")
	}
	s.leave(u, c.int(1))
	return nil
}

func (s *Server) userDelete(_ *call, u *user) error {
	if u.id == 0 {
		return refuse(codeAction, "Cannot delete user. oneadmin cannot be deleted.")
	}
	for gid := range u.groups {
		s.leave(u, gid)
	}
	delete(s.users.items, u.id)
	s.forget(aclUser, u.id)
	return nil
}

func (s *Server) userLogin(c *call) (any, error) {
	u, known := s.users.named(c.text(0))
	if !known || !s.mayOnUser(c.caller, u, manage) {
		return nil, c.forbid("MANAGE", "USER", -1)
	}
	text := c.text(1)
	seconds := c.int(2)
	gid := param(c, 3, -1)
	switch {
	case seconds == 0 && text == "":
		clear(u.tokens)
	case seconds == 0:
		delete(u.tokens, text)
	case gid >= 0 && !u.groups[gid]:
		return nil, refuse(codeArgument, "EGID is not in user group list")
	default:
		if text == "" {
			text = randomText()
		}
		token := loginToken{-1, gid}
		if seconds > 0 {
			token.expires = time.Now().Unix() + int64(seconds)
		}
		u.tokens[text] = token
	}
	return text, nil
}
