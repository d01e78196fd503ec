package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
)

// vmSchema has what vm and vms blocks have in common.
func (d *decoder) vmSchema(vm *core.VMIntent) schema {
	vm.Disks, vm.Hardware = map[core.ID]core.Wish[core.MB]{}, map[core.Section]core.AttrWishes{}
	attributes := map[string]func(attribute){

		"desired_state":             wish(d, &vm.State, desiredState),
		"allow_stopping_for_update": wish(d, &vm.AllowStopping, boolean),
		"allow_starting_for_update": wish(d, &vm.AllowStarting, boolean),
		"restart_on_change":         wish(d, &vm.RestartOnChange, boolean),
		"shutdown":                  wish(d, &vm.Shutdown, oneOf(core.ShutdownGraceful, core.ShutdownHard, core.ShutdownGracefulThenHard)),
		"shutdown_grace":            wish(d, &vm.ShutdownGrace, duration),
		"timeout":                   wish(d, &vm.Timeout, duration),

		"cpu": wish(d, &vm.CPU, cpus), "vcpu": wish(d, &vm.VCPU, vcpus), "memory": wish(d, &vm.Memory, sizeFrom(1)),
		"context": d.upperAttrs(&vm.Context), "tags": d.upperAttrs(&vm.Tags), "host": wish(d, &vm.Host, name), "group": wish(d, &vm.Group, name),
		string(core.SectionLabels): d.textSet(&vm.Labels, labelItems), string(core.SectionSSHKeys): d.textSet(&vm.SSHKeys, sshKeyItems),
	}
	for _, section := range core.HardwareSections {
		attributes[string(section)] = func(a attribute) { vm.Hardware[section] = d.hardware(section, a) }
	}
	return schema{
		attributes: attributes,
		blocks: map[string]func(*hclsyntax.Block){
			"disk":                 func(disk *hclsyntax.Block) { d.disk(disk, vm.Disks) },
			string(SectionWaitFor): func(block *hclsyntax.Block) { d.waitFor(block, vm) },
		},
	}
}

func (d *decoder) waitFor(block *hclsyntax.Block, vm *core.VMIntent) {
	if vm.WaitFor() != nil {
		d.invalid(d.at(block.TypeRange), faultf("the block has a wait_for already.").fix("Put all that is waited for into one."))
		return
	}
	d.noLabel(block)
	d.walk(block.Body, schema{name: "a wait_for block", attributes: map[string]func(attribute){
		string(KeyReady):   wish(d, &vm.WaitReady, boolean),
		string(KeyDelay):   wish(d, &vm.WaitDelay, durationOrZero),
		string(KeyTimeout): wish(d, &vm.WaitTimeout, duration),
	}})
}

func settleState(vm *core.VMIntent) {
	if vm.State.Value == ignore {
		vm.State, vm.KeepsState = core.Wish[core.VMState]{}, true
	}
}

func (d *decoder) vm(block *hclsyntax.Block) {
	var vm core.VMIntent
	s := d.vmSchema(&vm)
	maps.Copy(s.attributes, map[string]func(attribute){
		"id": wish(d, &vm.ID, objectID), "owner": wish(d, &vm.Owner, name), "template": wish(d, &vm.Template, nameOrID), "pending": wish(d, &vm.Pending, boolean),
	})
	named := d.object(block, &vm.Existence, s)
	switch settleState(&vm); {
	case vm.Delete.Value && !has(block, "id"):
		d.invalid(vm.Delete.Origin, faultf(deletedByID).fix("Add its id, as in id = 40; onetui export vm %q shows it.", vm.Name))
	case vm.Pending.Value && !has(block, "template"):
		d.invalid(vm.Pending.Origin, faultf("pending is for a VM that is created, and this block has no template.").fix(`Add one or, for a VM that exists, use desired_state = "hold".`))
	// Without knowing which VM is meant, looking for it would only add a false complaint.
	case named && has(block, "id") == vm.ID.Given && has(block, "owner") == vm.Owner.Given && has(block, "template") == vm.Template.Given:
		d.intents.VMs = append(d.intents.VMs, vm)
	}
}

const deletedByID = "a VM is deleted only by id: a name may come to mean another one."

const ignore core.VMState = "ignore"

func desiredState(value cty.Value) (core.VMState, *fault) {
	switch text, _ := scalar(value); strings.ToLower(text) {
	case "terminated":
		return "", cannotBe(value).fix(`Other clouds mean "off" by it, OpenNebula means "deleted". To turn the VM off, use "poweroff".`)
	case "off", "shutdown", "halted":
		return "", cannotBe(value).fix(`Did you mean "poweroff"?`)
	}
	return oneOf(append(slices.Clone(core.DesiredStates), ignore)...)(value)
}

func (d *decoder) disk(block *hclsyntax.Block, disks map[core.ID]core.Wish[core.MB]) {
	var id core.Wish[core.ID]
	var size core.Wish[core.MB]
	unlabelled := d.noLabel(block)
	d.walk(block.Body, schema{name: "a disk block", attributes: map[string]func(attribute){"id": wish(d, &id, objectID), "size": wish(d, &size, sizeFrom(1))}})
	switch earlier := disks[id.Value]; {
	case unlabelled && !has(block, "id"):
		d.invalid(d.at(block.TypeRange), faultf("a disk block must say which disk it means.").fix("Add its id, as in id = 0."))
	case !id.Given || !size.Given:
	case earlier.Given && earlier.Value != size.Value:
		d.report(core.CodeConflict, size.Origin, faultf("disk %d has one size at %s and another at %s.", id.Value, earlier.Origin, size.Origin).fix("Remove one."))
	default:
		disks[id.Value] = size
	}
}

// hardware reads one section. null stands for the removal of every key.
func (d *decoder) hardware(section core.Section, a attribute) core.AttrWishes {
	known := slices.Sorted(maps.Keys(core.HardwareKeys[section]))
	if literal, ok := a.expr.(*hclsyntax.LiteralValueExpr); ok && literal.Val.IsNull() {
		wishes := core.AttrWishes{}
		for _, key := range known {
			wishes[key] = core.Want(core.Value{}, a.origin)
		}
		return wishes
	}
	wishes := d.attrs(a, strings.ToLower)
	for _, key := range slices.Sorted(maps.Keys(wishes)) {
		if !slices.Contains(known, key) {
			d.invalid(wishes[key].Origin, faultf("the server cannot change %s.%s on a VM that exists.", section, key).
				fix("%s", core.DidYouMean(key, known, "It can change "+core.List(known, "and")+".")))
			delete(wishes, key)
		}
	}
	return wishes
}
