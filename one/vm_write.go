package one

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func writeVM(ctx context.Context, z zone, target core.Ref, step plan.Step) (core.ID, error) {
	id := int(target.ID)
	first := step.Sets[0]
	switch section := first.Field.Section; {
	case step.Op == plan.OpCreate:
		return z.createVM(ctx, z.site, target.Name, step)
	case slices.Contains(model.DeviceSections, section):
		return z.writeDevice(ctx, id, step)
	case section == model.SectionSnapshot, section == model.SectionDiskSnapshot, step.Op == model.OpRevert:
		return z.writeSnapshot(ctx, id, step)
	case step.Op == model.OpUnschedule:
		return z.deleteSchedules(ctx, id, first.Field.Key)
	case section == model.SectionScheduled:
		return z.addSchedule(ctx, "one.vm.schedadd", id, first.Field.Key)
	case section == model.SectionInVMGroup && step.Op == plan.OpAddMember:
		return z.write(ctx, "one.vm.vmgroupadd", id, int(first.Field.Of[0].ID), string(first.Field.Key))
	case section == model.SectionInVMGroup:
		return z.write(ctx, "one.vm.vmgroupdel", id)
	}
	return z.changeVM(ctx, z.site, id, step)
}

// recoveries are in the order of the server's numbers.
var recoveries = []string{"failure", "success", "retry", "delete", "recreate"}

func (c *Client) changeVM(ctx context.Context, site *core.Site, id int, step plan.Step) (core.ID, error) {
	switch step.Op {
	case model.OpPoweroff, model.OpPoweroffHard, model.OpUndeploy, model.OpUndeployHard, model.OpSuspend, model.OpStop,
		model.OpResume, model.OpHold, model.OpRelease, model.OpTerminate, model.OpTerminateHard:
		return c.write(ctx, "one.vm.action", string(step.Op), id)
	case plan.OpExec:
		const noInput = ""
		return c.write(ctx, "one.vm.exec", id, step.Sets[0].After.Reveal(), noInput)
	case plan.OpCancelExec:
		return c.write(ctx, "one.vm.cancelexec", id)
	case model.OpResize:
		const checkHostCapacity = true
		return c.write(ctx, "one.vm.resize", id, mergeOf(model.KindVM, step.Sets), checkHostCapacity)
	case model.OpMigrate:
		const checkHostCapacity = true
		const sameDatastore = -1
		const keepingMemory = 0
		live := step.ExpectedState() == model.Running
		return c.write(ctx, "one.vm.migrate", id, int(step.Sets[0].Names.ID), live, checkHostCapacity, sameDatastore,
			keepingMemory)
	case model.OpRecover, model.OpRecreate:
		return c.write(ctx, "one.vm.recover", id, slices.Index(recoveries, step.Sets[0].After.Reveal()))
	case model.OpForceDelete:
		return c.write(ctx, "one.vm.recover", id, slices.Index(recoveries, "delete"))
	case model.OpBackUp:
		const startsNewChain = false
		return c.write(ctx, "one.vm.backup", id, int(step.Sets[0].Names.ID), startsNewChain)
	case model.OpUpdateTags, plan.OpClearReady:
		return c.write(ctx, "one.vm.update", id, mergeOf(model.KindVM, step.Sets), mergeTemplate)
	case model.OpUpdateBackups, model.OpKeepFewerBackups:
		return c.write(ctx, "one.vm.updateconf", id, backupSettings(step.Sets), mergeTemplate)
	case model.OpUpdateContext, model.OpUpdateHardware, model.OpSetBootOrder:
		return zone{c, site}.updateConfiguration(ctx, id, step.Sets)
	}
	return core.NoID, errUsual
}

// backupSettings sends the default for a key that is to go, because a merge removes nothing.
func backupSettings(edits []plan.Edit) string {
	attrs := value.Attrs{}
	for _, edit := range edits {
		key, _ := core.ParseSectionKey(edit.Field.Key)
		attrs[key.Key] = cmp.Or(edit.After.Reveal(), model.BackupDefaults[key.Key])
	}
	var t template
	t.section(model.BackupSection, attrs)
	return t.String()
}

func (z zone) updateConfiguration(ctx context.Context, id int, edits []plan.Edit) (core.ID, error) {
	// Not decrypted: ciphertext that is echoed stays as it is.
	read := sync.OnceValues(func() (*model.VM, error) {
		return object(ctx, z.Client, decodeVM, "one.vm.info", id, false)
	})
	stored := &model.VM{}
	if echoesStored(z.site, edits) {
		var err error
		if stored, err = read(); err != nil {
			return core.NoID, err
		}
		if err := z.nameFilesAgain(ctx, stored, edits); err != nil {
			return core.NoID, err
		}
	}
	payload, kind := configuration(z.site, stored, edits)
	result, err := z.write(ctx, "one.vm.updateconf", id, payload, kind)
	refusal, isRefused := errors.AsType[*Refusal](err)
	if !isRefused {
		return result, err
	}
	stored, unread := read()
	if unread != nil {
		refusal.Message = "its words are left out, because the VM cannot be read to look for secrets in them"
		return result, err
	}
	return result, withoutSecretsOf(z.site, stored, err)
}

// echoesStored reports whether some of what is stored must be sent along with the edits; see configuration.
func echoesStored(site *core.Site, edits []plan.Edit) bool {
	return !site.Caller.IsAdmin() || slices.ContainsFunc(edits, func(edit plan.Edit) bool {
		return edit.After.IsAbsent() || edit.Field.Section == core.SectionRaw
	})
}

// nameFilesAgain turns the paths in FILES_DS back into the images that they stand for, if a key is to be removed
// from the context. The whole context is sent then, and the server cannot read the paths that it has written.
func (z zone) nameFilesAgain(ctx context.Context, vm *model.VM, edits []plan.Edit) error {
	attrs := vm.Section(core.SectionContext)
	files := model.ContextFilesIn(attrs[string(model.KeyFiles)])
	removes := func(edit plan.Edit) bool { return edit.Field.Section == core.SectionContext && edit.After.IsAbsent() }
	removesFiles := func(edit plan.Edit) bool { return removes(edit) && edit.Field.Key == model.KeyFiles }
	if len(files) == 0 || !slices.ContainsFunc(edits, removes) || slices.ContainsFunc(edits, removesFiles) {
		return nil
	}
	all, err := images.list(ctx, z)
	if err != nil {
		return err
	}
	var uses []string
	for _, file := range files {
		image := file.Among(all)
		if image == nil {
			return fmt.Errorf("the image %s of the context's FILES_DS cannot be found any more", file.Name)
		}
		uses = append(uses, fmt.Sprintf("$FILE[IMAGE_ID=%d]", image.ID))
	}
	attrs[string(model.KeyFiles)] = strings.Join(uses, " ")
	return nil
}

// withoutSecretsOf masks the stored secrets that a write may have echoed, and its refusal then repeated.
func withoutSecretsOf(site *core.Site, stored core.Object, err error) error {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		refusal.Message = core.NewMasker(site, nil, core.Ref{Kind: model.KindVM}, stored).Scrub(refusal.Message)
	}
	return err
}

// configuration gives the template and type for one.vm.updateconf. A merge sends little more than
// the edits, but cannot remove a key. For that there is only replace, which erases each hardware
// section that is not echoed.
func configuration(site *core.Site, stored *model.VM, edits []plan.Edit) (string, int) {
	kind := mergeTemplate
	sections := map[core.Section]value.Attrs{}
	if slices.ContainsFunc(edits, func(edit plan.Edit) bool { return edit.After.IsAbsent() }) {
		kind = replaceTemplate
		for _, section := range model.HardwareSections {
			sections[section] = maps.Clone(stored.Section(section))
		}
	}
	for _, edit := range edits {
		section := edit.Field.Section
		key := edit.Field.Key.ServerName()
		if sections[section] == nil {
			sections[section] = value.Attrs{}
			for name, text := range stored.Section(section) {
				// The server validates RAW as it is sent, and wants restricted keys repeated even in a merge.
				field := core.Field{Section: section, Key: core.Key(strings.ToLower(name))}
				if kind == replaceTemplate || section == core.SectionRaw || site.Restricts(model.KindVM, field) {
					sections[section][name] = text
				}
			}
		}
		if edit.After.IsAbsent() {
			delete(sections[section], key)
		} else {
			sections[section][key] = cmp.Or(edit.Formula.Reveal(), edit.After.Reveal())
		}
	}
	var t template
	for _, section := range slices.Sorted(maps.Keys(sections)) {
		if len(sections[section]) > 0 {
			t.section(section.ServerName(), sections[section])
		}
	}
	return t.String(), kind
}
