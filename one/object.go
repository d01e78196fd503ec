package one

import (
	"context"
	"slices"

	"oneplan/core"
)

// Read gives an object as it is now, in whichever zone. Whose admin a user is, it tells only if the fields ask for that.
func (c *Client) Read(ctx context.Context, ref core.Ref, fields ...core.Field) (core.Object, error) {
	there, site, err := c.zoneOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	switch ref.Kind {
	case core.KindVM:
		return there.readVM(ctx, site, ref.ID)
	case core.KindHost:
		return hosts.read(ctx, there, site, ref.ID)
	case core.KindDrain:
		return there.readDrain(ctx, site, ref.ID)
	case core.KindCluster:
		return clusters.read(ctx, there, site, ref.ID)
	case core.KindUser:
		if slices.ContainsFunc(fields, func(f core.Field) bool { return f.Section == core.SectionAdminOf }) {
			return there.readUser(ctx, site, ref.ID)
		}
		return usersWithHash.read(ctx, there, site, ref.ID)
	case core.KindGroup:
		return there.readGroup(ctx, site, ref.ID)
	}
	return there.readQuotas(ctx, ref.Kind, ref.ID)
}

// Write sends a step's one call and gives the object's id, which is news only after a create.
// Success means no more than that the server has accepted the call.
func (c *Client) Write(ctx context.Context, target core.Ref, step core.Step) (core.ID, error) {
	there, site, err := c.zoneOf(ctx, target)
	if err != nil {
		return target.ID, err
	}
	result, err := there.writeStep(ctx, site, target, step)
	if step.Op == core.OpCreate && err == nil {
		return result, nil
	}
	return target.ID, err
}

func (c *Client) writeStep(ctx context.Context, site *core.Site, target core.Ref, step core.Step) (core.ID, error) {
	switch kind := target.Kind; {
	case step.Op == core.OpUpdate:
		return c.write(ctx, "one."+string(kind)+".update", int(target.ID), mergeOf(step.Sets), mergeTemplate)
	case step.Op == core.OpDelete:
		return c.write(ctx, "one."+string(kind)+".delete", int(target.ID))
	case step.Op == core.OpSetQuota:
		return target.ID, c.setQuota(ctx, site, target, step)
	case kind == core.KindVM && step.Op == core.OpCreate:
		return c.createVM(ctx, site, target.Name, step)
	case kind == core.KindVM:
		return c.writeVM(ctx, site, int(target.ID), step)
	case kind == core.KindUser, kind == core.KindGroup:
		return c.writeAccount(ctx, target, step)
	}
	return c.writeHostOrCluster(ctx, target, step)
}
