package vm

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// partsUndo takes back the steps that add or remove a part of a VM.
type partsUndo struct {
	undoing
	partWriter
	// after is the VM with the devices that come back so far, and moved are the boot names that those had, if they
	// get other ids.
	after *model.VM
	moved []string
	// plain are the steps whose values are taken back like any others.
	plain []plan.Step
}

func (u undoing) undoParts() *partsUndo {
	p := &partsUndo{undoing: u, partWriter: partWriter{cloud: u.Cloud}, after: u.vm.Clone()}
	var settled []core.Field
	var detaches []plan.Step
	for _, step := range u.SentSteps() {
		if len(step.Sets) == 0 {
			continue
		}
		switch first := step.Sets[0]; {
		case first.Field.IsIn(settled...), first.Field.Address() == restartField.Address():
		case first.Field.IsPart() && first.After.IsAbsent() && !losesData(step):
			detaches = append(detaches, step)
		case !first.Field.IsPart() && len(first.Field.Part().Of) > 0 && !p.isSamePart(step):
			p.Warn(p.Origin, msgOtherPart.With(first.Field.Part()))
			settled = append(settled, first.Field.Part())
		default:
			p.takeBack(step)
		}
		settled = append(settled, step.NewParts()...)
	}
	// The lowest first, so that they get their old ids where that can be.
	slices.SortFunc(detaches, func(a, b plan.Step) int {
		return cmp.Compare(a.Sets[0].Field.Of[0].ID, b.Sets[0].Field.Of[0].ID)
	})
	for _, step := range detaches {
		p.attachAgain(step)
	}
	return p
}

func isSnapshot(part core.Field) bool { return !slices.Contains(model.DeviceSections, part.Section) }

// losesData reports whether the part that a step removes takes data with it.
func losesData(removal plan.Step) bool {
	part := removal.Sets[0].Field
	keepsData := func(edit plan.Edit) bool { return edit.Field.Key == model.KeyKeepsData && edit.Before.IsTrue() }
	return isSnapshot(part) || part.Section == model.SectionDisk && !slices.ContainsFunc(removal.Sets, keepsData)
}

func (p *partsUndo) takeBack(step plan.Step) {
	first := step.Sets[0]
	isNewPart := first.Field.IsPart() && first.Before.IsAbsent()
	switch {
	case isNewPart && isSnapshot(first.Field):
		p.deleteSnapshot(step)
	case isNewPart:
		p.detachAgain(step)
	case first.Field.Section == model.SectionScheduled:
		p.reschedule(first)
	case first.Field.Section == model.SectionInVMGroup:
		p.rejoin(first)
	case step.Op.LosesData(), step.Op.Recovers(), step.Op == model.OpBackUp:
		p.Warn(p.Origin, msgStepStays.With(step.Op))
	case first.Field.IsPart():
		p.Warn(p.Origin, p.Unwritable(first.Field))
	case p.followsNetwork(first):
		p.Warn(p.Origin, msgFollowsNetwork.With(first.Field))
	default:
		p.plain = append(p.plain, withOneVCPU(step))
	}
}

// withOneVCPU gives a VM that had no vcpu the one that its guest saw: the key cannot be removed.
func withOneVCPU(step plan.Step) plan.Step {
	step.Sets = slices.Clone(step.Sets)
	for i, edit := range step.Sets {
		if edit.Field.Is(model.KeyVCPU) && edit.Before.IsAbsent() {
			step.Sets[i].Before = value.Plain("1")
		}
	}
	return step
}

// isSamePart reports whether the part that a step has edited is still the one with that id. A part that differs in a
// value which it keeps for life is another.
func (p *partsUndo) isSamePart(step plan.Step) bool {
	field := step.Sets[0].Field
	canChange := field.Key == model.KeySecurityGroups || field.Key == model.KeySize ||
		slices.Contains(model.BandwidthKeys, field.Key)
	return canChange && !slices.ContainsFunc(step.Expects, func(c plan.Condition) bool {
		return c.Field.IsIn(field.Part()) && !c.Value.Equal(p.vm.Value(c.Field))
	})
}

func (p *partsUndo) remove(part core.Field) {
	p.set(part.With(core.KeyDelete), value.Bool(true).Reveal())
}

// detachAgain goes by the mark of a run's step: the id may be another device's by now.
func (p *partsUndo) detachAgain(step plan.Step) {
	for _, device := range p.vm.Devices(step.Sets[0].Field.Section) {
		hasID := step.Sets[0].Field.IsIn(device.Field())
		keepsData := device.Section != model.SectionDisk || device.Text(model.KeyKeepsData) == value.Bool(true).Reveal()
		switch {
		case p.IsObserved() && !hasID:
		case !p.IsObserved() && device.Text(model.KeyMark) != core.MarkOfStep(p.Run.Plan.ID, step.ID):
			if hasID && p.Run.Results[step.ID].Status == history.StepSucceeded {
				p.Warn(p.Origin, msgOtherPart.With(device.Field()))
			}
		case keepsData || p.Consent.Deleting:
			p.remove(device.Field())
		case p.IsObserved():
			p.Warn(p.Origin, msgNewPartStays.With(device.Field()))
		default:
			p.Warn(p.Origin, msgMadeByRunStays.With(device.Field()).Fix(p.howToDeleteToo()))
		}
	}
}

// attachAgain asks for the device as the step found it.
func (p *partsUndo) attachAgain(step plan.Step) {
	old := step.Sets[0].Field
	source, _ := sourceOf(old.Section)
	isAsItWas := func(device model.Device) bool {
		return !slices.ContainsFunc(step.Sets, func(edit plan.Edit) bool {
			key := edit.Field.Key
			return (key == source || key == model.KeyMAC) && edit.Before.Reveal() != device.Text(key)
		})
	}
	if slices.ContainsFunc(p.vm.Devices(old.Section), isAsItWas) {
		return
	}
	// Blocks for the NICs that are there keep the new block from meaning one of those.
	for _, other := range p.vm.Devices(old.Section) {
		if old.Section == model.SectionNIC && !slices.ContainsFunc(p.settings, isAbout(other.Field())) {
			p.set(other.Field().With(model.KeyMAC), other.Text(model.KeyMAC))
		}
	}
	isOption := func(key core.Key) bool { return isFixedKey(key) || slices.Contains(model.BandwidthKeys, key) }
	var known []plan.Edit
	for _, edit := range step.Sets[1:] {
		switch key := edit.Field.Key; {
		case edit.Before.IsSecret():
			p.WarnOfLostSecret(edit.Field)
		case p.isImposedOn(step, key):
			p.Warn(p.Origin, msgComesBackWithOther.With(edit.Field, edit.Before.Reveal()))
		case isOption(key) && p.Site.Restricts(model.KindVM, edit.Field):
			p.Warn(p.Origin, msgRestrictedStaysAway.With(edit.Field, edit.Before.Reveal()))
		default:
			known = append(known, edit)
		}
	}
	p.attachAsItWas(p.Def, old, known)
	back := model.DeviceField(old.Section, p.after.NextID(old.Section))
	p.after.EditDevices([]plan.Edit{{Field: back, After: value.Member}})
	if !back.IsIn(old) {
		p.moved = append(p.moved, string(old.Of[0].Kind)+old.Of[0].Name)
	}
}

func isAbout(part core.Field) func(plan.Setting) bool {
	return func(setting plan.Setting) bool { return setting.Field.IsIn(part) }
}

// hasAllOf reports whether each device of an old boot order is there again, under its old id.
func (p *partsUndo) hasAllOf(order value.Value) bool {
	return !slices.ContainsFunc(devicesIn(order), func(name string) bool {
		isNamed := func(device model.Device) bool { return device.BootName() == name }
		return slices.Contains(p.moved, name) || !slices.ContainsFunc(p.after.Devices(model.DeviceSections...), isNamed)
	})
}

func (p *partsUndo) deleteSnapshot(step plan.Step) {
	for _, snapshot := range p.vm.Snapshots {
		switch {
		case !step.Sets[0].Field.IsIn(snapshot.Field()):
		case p.IsObserved() && p.Consent.Deleting:
			p.remove(p.snapshot(p.vm, snapshot))
		case p.IsObserved():
			p.Warn(p.Origin, msgNewPartStays.With(snapshot.Field()))
		case !p.hasTaken(step, snapshot):
			p.Warn(p.Origin, msgOtherPart.With(snapshot.Field()))
		case p.Run.Results[step.ID].Status != history.StepSucceeded || p.Run.Results[step.ID].IsAssumed:
			p.Warn(p.Origin, msgSnapshotUnproven.With(snapshot))
		case p.isWayBack(snapshot):
			p.Note(msgWayBackStays.With(snapshot))
		case p.Consent.Deleting:
			p.remove(p.snapshot(p.vm, snapshot))
		default:
			p.Note(msgSnapshotStays.With(snapshot).Fix(p.howToDeleteToo()))
		}
	}
}

// isWayBack reports whether a snapshot is the one that a rollout which has not succeeded was to go back to.
func (p *partsUndo) isWayBack(snapshot model.VMSnapshot) bool {
	rollout := p.Run.Plan.RolloutOf(p.Change)
	return rollout != nil && rollout.RevertTo == snapshot.Name && !p.Run.Succeeded()
}

// hasTaken reports whether a snapshot is the very one that a step of the run has taken. The server gives the id of a
// deleted snapshot to the next.
func (u undoing) hasTaken(step plan.Step, snapshot model.VMSnapshot) bool {
	result := u.Run.Results[step.ID]
	if !step.Sets[0].Field.IsIn(snapshot.Field()) || snapshot.Name != step.Sets[1].After.Reveal() {
		return false
	}
	if result.Proof != "" {
		return result.Proof == u.Def.ProofOf(u.vm, snapshot.Field())
	}
	// The run has not seen it. If the server's clock is further ahead than this, the snapshot counts as another's.
	const leeway = time.Second
	ended := cmp.Or(result.Finished, u.Run.Finished, result.Sent.Add(latestEffect))
	return !snapshot.Taken.After(ended.Add(leeway))
}

// latestEffect is how long after it was sent a snapshot can still be that of a run which died then.
const latestEffect = 10 * time.Second

func (p *partsUndo) reschedule(edit plan.Edit) {
	schedule, isWritable := model.ScheduleOf(edit.Field.Key)
	if isWritable && edit.Before.IsAbsent() {
		p.remove(p.schedule(schedule))
		return
	}
	if isWritable {
		_, isWritable = schedule.NextAfter(p.Cloud.Now)
	}
	if isWritable && (!schedule.LosesData() || p.Consent.Deleting) {
		p.schedule(schedule)
	} else {
		p.Warn(p.Origin, msgScheduleStaysGone.With(edit.Field.Key))
	}
}

// rejoin is called for the leaving and for the joining, if a change has both.
func (p *partsUndo) rejoin(edit plan.Edit) {
	isSaid := slices.ContainsFunc(p.settings, func(s plan.Setting) bool { return s.Field.Section == sectionVMGroup })
	now, isMember := membershipOf(p.Cloud, p.vm)
	joined := kind.EditedTo(p.Change.Net(), now)
	for _, step := range p.SentSteps() {
		if len(step.Sets) > 0 && step.Sets[0].Field.Section == model.SectionInVMGroup && step.Sets[0].After.IsAbsent() {
			edit = step.Sets[0]
		}
	}
	switch {
	case isSaid || !p.HasAll(model.KindVMGroup):
	case isMember && !joined.Given:
		p.Warn(p.Origin, msgOtherVMGroup.With())
	case edit.After.IsAbsent():
		p.membership(edit.Field)
	default:
		p.settings = append(p.settings, plan.Setting{Field: core.Field{Section: sectionVMGroup, Key: core.KeyName}})
	}
}

func (p *partsUndo) howToDeleteToo() core.Message {
	if p.Consent.IsOfRollout {
		return core.Message{}
	}
	return msgDeleteToo.With()
}

var (
	msgStepStays = core.DefineFinding(core.CodeIrreversible, "vm.step-stays",
		"the step %q cannot be taken back.", "")
	msgWayBackStays = core.DefineFinding(core.CodePartStays, "vm.way-back-stays",
		"the snapshot %s stays, because the guest may still have to be reverted to it.",
		"Once the guest is well, delete it with delete = true, in a spec or with onetui set.")
	msgSnapshotUnproven = core.DefineFinding(core.CodeLeftOut, "vm.snapshot-unproven",
		"the snapshot %s stays: the run never heard whether it had taken it, and somebody else may have.",
		"If it is yours, delete it with delete = true, in a spec or with onetui set.")
	msgNewPartStays = core.DefineFinding(core.CodeIrreversible, "vm.new-part-stays",
		"%s is new, and stays: taking it away would lose data.",
		"To delete it, use onetui changes --revert --allow-delete.")
	msgOtherPart = core.DefineFinding(core.CodeChangedSince, "vm.other-part",
		"%s is left alone: it is gone, or is another one by now.", "")
	msgMadeByRunStays = core.DefineFinding(core.CodePartStays, "vm.made-by-run-stays",
		"%s stays: the run attached it, and detaching it would lose its data.", "")
	msgSnapshotStays = core.DefineFinding(core.CodePartStays, "vm.snapshot-stays",
		"the snapshot %s stays.", "")
	msgDeleteToo = core.DefineMessage("vm.delete-too",
		"This undo can delete it too; on the command line, pass --allow-delete. "+
			"Afterwards, it takes a plan of its own.")
	msgScheduleStaysGone = core.DefineFinding(core.CodeIrreversible, "vm.schedule-stays-gone",
		"the scheduled action %s does not come back: its time has passed, it loses data, or no spec can state it.", "")
	msgOtherVMGroup = core.DefineFinding(core.CodeChangedSince, "vm.other-vm-group",
		"its VM group is left alone: that has been changed since.", "")
)
