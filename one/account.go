package one

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"oneplan/core"
)

func decodeUser(n *node, settings core.Settings) *core.User {
	delete(settings.Tags, "TOKEN_PASSWORD")
	return &core.User{
		Named: n.named(), Settings: settings, PrimaryGroup: core.Named{ID: n.id("GID"), Name: n.text("GNAME")},
		Groups: n.ids("GROUPS"), AuthDriver: n.text("AUTH_DRIVER"), Enabled: n.text("ENABLED") == "1",
	}
}

// decodeUserWithHash is for reading a password back. Lists of users do not hold the hashes.
func decodeUserWithHash(n *node, settings core.Settings) *core.User {
	user := decodeUser(n, settings)
	if text := n.text("PASSWORD"); user.AuthDriver == "core" && len(text) == hex.EncodedLen(sha256.Size) {
		user.PasswordHash = core.Secret(text)
	}
	return user
}

func decodeGroup(n *node, settings core.Settings) *core.Group {
	return &core.Group{Named: n.named(), Settings: settings, Users: n.ids("USERS"), Admins: n.ids("ADMINS")}
}

var (
	users         = settingsKind[*core.User]{core.KindUser, decodeUser}
	usersWithHash = settingsKind[*core.User]{core.KindUser, decodeUserWithHash}
	groups        = settingsKind[*core.Group]{core.KindGroup, decodeGroup}
)

// readUser asks her groups whose admin she is: the server keeps that there.
func (c *Client) readUser(ctx context.Context, site *core.Site, id core.ID) (*core.User, error) {
	user, err := usersWithHash.read(ctx, c, site, id)
	if err != nil {
		return nil, err
	}
	for _, id := range user.Groups {
		group, err := groups.read(ctx, c, site, id)
		if err != nil && !errors.Is(err, core.ErrForbidden) && !errors.Is(err, core.ErrAbsent) {
			return nil, err
		}
		if err == nil && slices.Contains(group.Admins, user.ID) {
			user.AdminOf = append(user.AdminOf, id)
		}
	}
	return user, nil
}

func (c *Client) listUsers(ctx context.Context, site *core.Site) ([]*core.User, error) {
	all, err := users.list(ctx, c, site)
	if err != nil {
		return nil, err
	}
	theirs, err := groups.list(ctx, c, site)
	adminOf := map[core.ID][]core.ID{}
	for _, group := range theirs {
		for _, admin := range group.Admins {
			adminOf[admin] = append(adminOf[admin], group.ID)
		}
	}
	for _, user := range all {
		user.AdminOf = adminOf[user.ID]
	}
	return all, err
}

// creationRule gives the user, resources and rights of the ACL rule that the official CLI adds for a new group.
func creationRule(group core.ID) [3]string {
	const aGroup, allOfEightKinds, create = 0x200000000, "125429400000000", "8"
	return [3]string{strconv.FormatInt(aGroup+int64(group), 16), allOfEightKinds, create}
}

func (c *Client) readGroup(ctx context.Context, site *core.Site, id core.ID) (*core.Group, error) {
	group, err := groups.read(ctx, c, site, id)
	if err != nil || !site.Caller.IsAdmin() {
		return group, err
	}
	err = c.each(ctx, func(n *node) {
		group.MayCreate = group.MayCreate || [3]string{n.text("USER"), n.text("RESOURCE"), n.text("RIGHTS")} == creationRule(group.ID)
	}, "one.acl.info")
	return group, err
}

func (c *Client) writeAccount(ctx context.Context, target core.Ref, step core.Step) (core.ID, error) {
	id, first, joins := int(target.ID), step.Sets[0], step.Op == core.OpAddMember
	switch {
	case step.Op == core.OpCreate && target.Kind == core.KindGroup:
		return c.write(ctx, "one.group.allocate", target.Name)
	case step.Op == core.OpCreate:
		primary := int(step.Edit(core.KeyPrimaryGroup).Names.ID)
		return c.write(ctx, "one.user.allocate", target.Name, step.Edit(core.KeyPassword).After.Reveal(), step.Edit(core.KeyAuthDriver).After.Reveal(), []int{primary})
	case step.Op == core.OpAllowCreating:
		rule := creationRule(target.ID)
		return c.write(ctx, "one.acl.addrule", rule[0], rule[1], rule[2])
	case step.Op == core.OpSetStatus:
		return c.write(ctx, "one.user.enable", id, first.After.Equal(core.Bool(true)))
	case step.Op == core.OpSetPrimaryGroup:
		return c.write(ctx, "one.user.chgrp", id, int(first.Names.ID))
	case first.Field.Section == core.SectionGroups:
		return c.write(ctx, map[bool]string{true: "one.user.addgroup", false: "one.user.delgroup"}[joins], id, int(first.Field.Of[0].ID))
	case first.Field.Section == core.SectionAdminOf:
		return c.write(ctx, map[bool]string{true: "one.group.addadmin", false: "one.group.deladmin"}[joins], int(first.Field.Of[0].ID), id)
	}
	return core.NoID, fmt.Errorf("cannot %s a %s", step.Op, target.Kind)
}
