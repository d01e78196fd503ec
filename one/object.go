package one

import (
	"context"

	"oneplan/core"
)

// Read gives an object as it is now. A host or cluster without an id is looked up by name.
func (c *Client) Read(ctx context.Context, ref core.Ref) (core.Object, error) {
	site, err := c.Site(ctx)
	if err != nil {
		return nil, err
	}
	switch ref.Kind {
	case core.KindVM:
		return c.readVM(ctx, &site, ref.ID)
	case core.KindHost:
		return hosts.find(ctx, c, &site, ref)
	case core.KindDrain:
		return c.readDrain(ctx, &site, ref.ID)
	case core.KindCluster:
		return clusters.find(ctx, c, &site, ref)
	}
	return c.readQuotas(ctx, ref.Kind, ref.ID)
}

// Write sends a step's one call and gives the object's id, which is news only after a create.
// Success means no more than that the server has accepted the call.
func (c *Client) Write(ctx context.Context, target core.Ref, step core.Step) (core.ID, error) {
	site, err := c.Site(ctx)
	if err != nil {
		return target.ID, err
	}
	var result core.ID
	switch target.Kind {
	case core.KindVM:
		result, err = c.writeVM(ctx, &site, int(target.ID), step)
	case core.KindHost, core.KindDrain, core.KindCluster:
		result, err = c.writeHostOrCluster(ctx, target, step)
	default:
		err = c.setQuota(ctx, &site, target, step)
	}
	if step.Op == core.OpCreate && err == nil {
		return result, nil
	}
	return target.ID, err
}
