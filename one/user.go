package one

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var (
	users         = tagged[*model.User]{model.KindUser, "user", "USER", decodeUser}
	usersWithHash = tagged[*model.User]{model.KindUser, "user", "USER", decodeUserWithHash}
)

func init() {
	kinds[model.KindUser] = calls{name: "user", read: readUser, list: listUsers, write: writeUser, holdings: ownedBy}
}

func decodeUser(n *node, settings model.Settings) *model.User {
	// What signs a user in is never read: the key of their tokens, and the second factors that Sunstone keeps.
	settings.Forget("TOKEN_PASSWORD")
	for _, sections := range settings.Sections {
		for _, attrs := range sections {
			delete(attrs, "TWO_FACTOR_AUTH_SECRET")
			delete(attrs, "WEBAUTHN_CREDENTIALS")
		}
	}
	return &model.User{
		Named:        n.named(),
		Settings:     settings,
		PrimaryGroup: core.Named{ID: n.id("GID"), Name: n.text("GNAME")},
		Groups:       n.ids("GROUPS"),
		AuthDriver:   n.text("AUTH_DRIVER"),
		Enabled:      n.text("ENABLED") == "1",
	}
}

// decodeUserWithHash is for reading a password back. Lists of users do not hold the hashes.
func decodeUserWithHash(n *node, settings model.Settings) *model.User {
	user := decodeUser(n, settings)
	if text := n.text("PASSWORD"); user.AuthDriver == "core" && len(text) == hex.EncodedLen(sha256.Size) {
		user.PasswordHash = value.Secret(text)
	}
	return user
}

// readUser asks the user's groups whose admin the user is: the server keeps that there.
func readUser(ctx context.Context, z zone, id core.ID, fields []core.Field) (core.Identified, error) {
	user, err := usersWithHash.read(ctx, z, id)
	needsRoles := fields == nil ||
		slices.ContainsFunc(fields, func(f core.Field) bool { return f.Section == model.SectionAdminOf })
	if err != nil || !needsRoles {
		return user, err
	}
	for _, id := range user.Groups {
		group, err := groups.read(ctx, z, id)
		if err != nil && !errors.Is(err, core.ErrForbidden) && !errors.Is(err, core.ErrAbsent) {
			return nil, err
		}
		if err == nil && slices.Contains(group.Admins, user.ID) {
			user.AdminOf = append(user.AdminOf, id)
		}
	}
	return user, nil
}

func listUsers(ctx context.Context, z zone) ([]core.Identified, error) {
	all, err := users.list(ctx, z)
	if err != nil {
		return nil, err
	}
	theirs, err := groups.list(ctx, z)
	adminOf := map[core.ID][]core.ID{}
	for _, group := range theirs {
		for _, admin := range group.Admins {
			adminOf[admin] = append(adminOf[admin], group.ID)
		}
	}
	for _, user := range all {
		user.AdminOf = adminOf[user.ID]
	}
	return identified(all, err)
}

func writeUser(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	first := step.Sets[0]
	verb := "del"
	if step.Op == plan.OpAddMember {
		verb = "add"
	}
	switch {
	case step.Op == plan.OpCreate:
		primary := int(step.Edit(model.KeyPrimaryGroup).Names.ID)
		return z.write(ctx, "one.user.allocate", target.Name, step.Edit(core.KeyPassword).After.Reveal(),
			step.Edit(model.KeyAuthDriver).After.Reveal(), []int{primary})
	case step.Op == model.OpSetPassword:
		result, err := z.write(ctx, "one.user.passwd", id, first.After.Reveal())
		if err == nil && target.ID == z.site.Caller.ID {
			z.session.Store(new(value.Secret(z.site.Caller.Name + ":" + first.After.Reveal())))
		}
		return result, err
	case step.Op == plan.OpSetStatus:
		return z.write(ctx, "one.user.enable", id, first.After.IsTrue())
	case step.Op == model.OpSetPrimaryGroup:
		return z.write(ctx, "one.user.chgrp", id, int(first.Names.ID))
	case first.Field.Section == model.SectionGroups:
		return z.write(ctx, "one.user."+verb+"group", id, int(first.Field.Of[0].ID))
	case first.Field.Section == model.SectionAdminOf:
		return z.write(ctx, "one.group."+verb+"admin", int(first.Field.Of[0].ID), id)
	}
	return core.NoID, errUsual
}
