package one

import (
	"context"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/model"
)

// hostNames holds what the hosts are called now. After a host has been renamed, the pool of VMs goes on giving its old
// name for each VM until that VM is next written, while a VM that is read by itself has the new one.
type hostNames struct {
	mu   sync.Mutex
	byID map[core.ID]string
	read time.Time
}

// hostNamesKept is how long one reading serves.
const hostNamesKept = 5 * time.Second

func (h *hostNames) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.read = time.Time{}
}

// currentHostNames lacks the hosts that the caller cannot see. The map must not be changed.
func (c *Client) currentHostNames(ctx context.Context) (map[core.ID]string, error) {
	h := &c.hostNames
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.read) < hostNamesKept {
		return h.byID, nil
	}
	byID := map[core.ID]string{}
	if err := c.each(ctx, func(n *node) { byID[n.id("ID")] = n.text("NAME") }, "one.hostpool.info"); err != nil {
		return nil, err
	}
	h.byID = byID
	h.read = time.Now()
	return byID, nil
}

// poolDecoder decodes the VMs of a pool.
type poolDecoder struct {
	site      *core.Site
	hostNames map[core.ID]string
}

func (c *Client) newPoolDecoder(ctx context.Context, site *core.Site) (poolDecoder, error) {
	names, err := c.currentHostNames(ctx)
	return poolDecoder{site, names}, err
}

func (d poolDecoder) decode(n *node) *model.VM {
	vm := decodeVM(n)
	sealVM(d.site, vm)
	d.nameHost(vm)
	return vm
}

func (d poolDecoder) nameHost(vm *model.VM) {
	if name, isSeen := d.hostNames[vm.Placement.Host]; isSeen {
		vm.Placement.HostName = name
	}
}
