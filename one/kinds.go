package one

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// calls are how the objects of one kind are read and written. Each kind's file registers its own.
// What a kind cannot do is nil.
type calls struct {
	// name stands in the names of the server's methods, as the "host" in one.host.update.
	name string
	// read gives one object. What takes calls of its own to tell is there only if it is among the fields,
	// or they are nil.
	read func(ctx context.Context, z zone, id core.ID, fields []core.Field) (core.Identified, error)
	list func(ctx context.Context, z zone) ([]core.Identified, error)
	// write sends any step that the server's usual methods cannot. It gives errUsual for the others.
	write func(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error)
	// writesSections says that write also sends the edits of core.SectionOther.
	writesSections bool
	// holdings gives what the server itself lists as keeping an object from being deleted. References add to that.
	holdings func(ctx context.Context, z zone, holder core.Ref) ([]core.Ref, error)
}

// zone is a client with its site.
type zone struct {
	*Client
	site *core.Site
}

var (
	kinds    = map[core.Kind]calls{}
	errUsual = errors.New("a step for the usual methods")
)

// Read gives an object as it is now, in whichever zone.
func (c *Client) Read(ctx context.Context, ref core.Ref, fields ...core.Field) (core.Object, error) {
	z, err := c.zoneOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	found, err := kinds[ref.Kind].read(ctx, z, ref.ID, append([]core.Field{}, fields...))
	if err != nil {
		return nil, err
	}
	return found.(core.Object), nil
}

// Write sends a step's one call and gives the object's id, which is news only after a create.
// Success means no more than that the server has accepted the call.
func (c *Client) Write(ctx context.Context, target core.Ref, step plan.Step) (core.ID, error) {
	z, err := c.zoneOf(ctx, target)
	if err != nil {
		return target.ID, err
	}
	own := kinds[target.Kind]
	isUpdate := step.Op == plan.OpUpdate || step.Op == model.OpUpdateTags
	if isUpdate && step.Sets[0].Field.Section == core.SectionOther && !own.writesSections {
		_, err := z.updateSections(ctx, "one."+own.name+".", target, step.Sets)
		return target.ID, err
	}
	result, err := own.write(ctx, z, target, step)
	if errors.Is(err, errUsual) {
		result, err = z.writeUsual(ctx, "one."+own.name+".", target, step)
	}
	if step.Op == plan.OpCreate && err == nil {
		return result, nil
	}
	return target.ID, err
}

// writeUsual sends the steps whose methods are alike for all kinds that have them.
func (z zone) writeUsual(ctx context.Context, prefix string, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	switch step.Op {
	case plan.OpUpdate:
		return z.write(ctx, prefix+"update", id, mergeOf(target.Kind, step.Sets), mergeTemplate)
	case plan.OpDelete:
		return z.write(ctx, prefix+"delete", id)
	case plan.OpRename:
		return z.write(ctx, prefix+"rename", id, step.Sets[0].After.Reveal())
	case plan.OpLock:
		lock := step.Sets[0]
		level := slices.Index([]model.LockLevel{model.Unlocked, model.LockUse, model.LockManage, model.LockAdmin},
			model.LockLevel(lock.After.Reveal()))
		onlyIfUnlocked := lock.Before.IsAbsent()
		return z.write(ctx, prefix+"lock", id, level, onlyIfUnlocked)
	case plan.OpUnlock:
		return z.write(ctx, prefix+"unlock", id)
	case plan.OpHandOver:
		idOrKeep := func(key core.Key) int { return int(cmp.Or(step.Edit(key).Names, &core.Ref{ID: core.NoID}).ID) }
		return z.write(ctx, prefix+"chown", id, idOrKeep(core.KeyOwner), idOrKeep(model.KeyGroup))
	case plan.OpSetPermissions:
		args := []any{id}
		for _, digit := range step.Sets[0].After.Reveal() {
			bits := int(digit - '0')
			args = append(args, bits>>2&1, bits>>1&1, bits&1)
		}
		return z.write(ctx, prefix+"chmod", args...)
	}
	return core.NoID, fmt.Errorf("cannot %s a %s", step.Op, target.Kind)
}

// identified gives a typed list as the table of calls has it.
func identified[T core.Identified](items []T, err error) ([]core.Identified, error) {
	all := make([]core.Identified, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all, err
}

// listOf decodes every object of a pool.
func listOf[T any](
	ctx context.Context, c *Client, decode func(*node) T, method string, args ...any,
) (all []T, err error) {
	err = c.each(ctx, func(n *node) { all = append(all, decode(n)) }, method, args...)
	return all, err
}
