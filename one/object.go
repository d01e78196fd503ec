package one

import (
	"context"

	"oneplan/core"
)

// Read gives an object as it is now, in whichever zone. A host, cluster, user or group without an id is looked up by name.
func (c *Client) Read(ctx context.Context, ref core.Ref) (core.Object, error) {
	there, site, err := c.zoneOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	switch ref.Kind {
	case core.KindVM:
		return there.readVM(ctx, site, ref.ID)
	case core.KindHost:
		return hosts.find(ctx, there, site, ref)
	case core.KindDrain:
		return there.readDrain(ctx, site, ref.ID)
	case core.KindCluster:
		return clusters.find(ctx, there, site, ref)
	case core.KindUser:
		return there.readUser(ctx, site, ref)
	case core.KindGroup:
		return there.readGroup(ctx, site, ref)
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
		return c.createVM(ctx, target.Name, step)
	case kind == core.KindVM:
		return c.writeVM(ctx, site, int(target.ID), step)
	case kind == core.KindUser, kind == core.KindGroup:
		return c.writeAccount(ctx, target, step)
	}
	return c.writeHostOrCluster(ctx, target, step)
}
