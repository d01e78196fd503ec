package one

import (
	"context"
	"slices"

	"oneplan/core"
)

func (c *Client) readDrain(ctx context.Context, site *core.Site, id core.ID) (*core.Drain, error) {
	host, err := hosts.read(ctx, c, site, id)
	if err != nil {
		return nil, err
	}
	vms, err := c.readVMsOf(ctx, site, host)
	// The host lists a VM for a moment after it has left.
	return &core.Drain{Host: host, VMs: slices.DeleteFunc(vms, func(vm *core.VM) bool { return vm.Host() != host.Name })}, err
}

func (c *Client) readVMsOf(ctx context.Context, site *core.Site, host *core.Host) ([]*core.VM, error) {
	snapshot, needs := core.NewSnapshot(*site), core.NewNeeds()
	for _, vm := range host.VMs {
		needs.VMsByID[vm] = true
	}
	err := c.Observe(ctx, needs, snapshot)
	return snapshot.VMs.All(), err
}
