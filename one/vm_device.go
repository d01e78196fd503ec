package one

import (
	"context"
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// writeDevice sends the steps on a VM's disks and NICs.
func (z zone) writeDevice(ctx context.Context, vm int, step plan.Step) (core.ID, error) {
	first := step.Sets[0]
	device := int(first.Field.Of[0].ID)
	switch step.Op {
	case model.OpAttachNIC:
		return z.write(ctx, "one.vm.attachnic", vm, newDevice(step))
	case model.OpAttachDisk:
		return z.write(ctx, "one.vm.attach", vm, newDevice(step))
	case model.OpDetachNIC:
		return z.write(ctx, "one.vm.detachnic", vm, device)
	case model.OpDetachDisk, model.OpDeleteDisk:
		return z.write(ctx, "one.vm.detach", vm, device)
	case model.OpGrowDisk:
		return z.write(ctx, "one.vm.diskresize", vm, device, first.After.Reveal())
	case plan.OpAddMember:
		return z.write(ctx, "one.vm.attachsg", vm, device, int(first.Field.Of[1].ID))
	case plan.OpRemoveMember:
		return z.write(ctx, "one.vm.detachsg", vm, device, int(first.Field.Of[1].ID))
	default:
		return z.updateNIC(ctx, vm, step.Sets)
	}
}

// newDevice gives the template of the device that a step attaches.
func newDevice(step plan.Step) string {
	field := step.Sets[0].Field
	scratch := model.BlankVM()
	scratch.EditDevices(step.Sets)
	device := scratch.Device(field)
	device.Attrs[core.MarkField.Key.ServerName()] = step.Mark
	prepareDevice(device)
	var t template
	t.section(field.Section.ServerName(), device.Attrs)
	return t.String()
}

// prepareDevice leaves a new device's id to the server, and puts a disk on the bus that its target names.
func prepareDevice(device model.Device) {
	delete(device.Attrs, "DISK_ID")
	delete(device.Attrs, "NIC_ID")
	if prefix := model.BusOf(device.Attrs["TARGET"]); prefix != "" {
		device.Attrs["DEV_PREFIX"] = prefix
	}
}

// updateNIC sends all the limits, from a fresh read: only a replace can remove one.
func (z zone) updateNIC(ctx context.Context, id int, edits []plan.Edit) (core.ID, error) {
	vm, err := object(ctx, z.Client, decodeVM, "one.vm.info", id, false)
	if err != nil {
		return core.NoID, err
	}
	vm.EditDevices(edits)
	nic := vm.Device(edits[0].Field)
	limits := value.Attrs{"NIC_ID": nic.ID().String()}
	for _, key := range model.BandwidthKeys {
		if text := nic.Text(key); text != "" {
			limits[key.ServerName()] = text
		}
	}
	var t template
	t.section("NIC", limits)
	return z.write(ctx, "one.vm.updatenic", id, int(nic.ID()), t.String(), replaceTemplate)
}

// followRules shows a running VM as busy while the rules of one of the fields' security groups are on their way
// to it, and gives it an error if they have not arrived. The VM's own record tells neither.
func (z zone) followRules(ctx context.Context, vm *model.VM, fields []core.Field) error {
	for _, field := range fields {
		if field.Key != model.KeySecurityGroups || vm.State != model.Running {
			continue
		}
		group, err := securityGroups.read(ctx, z, field.Of[1].ID)
		switch {
		case errors.Is(err, core.ErrForbidden), errors.Is(err, core.ErrAbsent):
		case err != nil:
			return err
		case slices.Contains(group.Updating, vm.ID):
			markBusy(vm, "UPDATING_SECURITY_GROUP")
		case slices.Contains(group.Failed, vm.ID):
			vm.Error = "the rules of the security group " + group.Name + " did not reach the VM"
		}
	}
	return nil
}
