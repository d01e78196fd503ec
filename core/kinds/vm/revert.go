package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// reversal takes back what has been changed of a VM's state and parts.
type reversal struct {
	*kind.Reversal
	partWriter
	edits []plan.Edit
}

func revert(base *kind.Reversal, edits []plan.Edit) (plain []plan.Edit) {
	r := &reversal{Reversal: base, partWriter: partWriter{cloud: base.Cloud}, edits: edits}
	var settled []core.Field
	for _, edit := range edits {
		switch field := edit.Field; {
		case field.IsIn(settled...):
		case field.IsPart():
			settled = append(settled, field)
			r.revertPart(edit)
		case len(field.Part().Of) > 0 && !isChangeable(field.Key):
			settled = append(settled, field.Part())
			r.Stays(field)
		case field.Section == model.SectionScheduled:
			r.revertSchedule(edit)
		case field.Section == model.SectionInVMGroup:
			r.revertMembership(edit)
		case field.Is(core.KeyState) && !canReturn(edit):
			r.Stays(field)
		case field.Is(model.KeyVCPU) && edit.Before.IsAbsent():
			edit.Before = value.Plain("1")
			plain = append(plain, edit)
		default:
			plain = append(plain, edit)
		}
	}
	// A new owner would bring their own group.
	owner := kind.EditedTo(edits, core.Field{Key: core.KeyOwner})
	if vm, status := model.VMs.Get(base.Cloud, *base.Block.Chosen); owner.Given && status == core.Seen {
		base.Block.Set(core.Field{Key: model.KeyGroup}, value.Plain(vm.Group.Name))
	}
	base.Block.Settings = append(base.Block.Settings, r.settings...)
	return plain
}

// isChangeable reports whether a value of a part can be set back while the part stays.
func isChangeable(key core.Key) bool {
	return key == model.KeySecurityGroups || slices.Contains(model.BandwidthKeys, key)
}

func canReturn(state plan.Edit) bool {
	before := core.PowerState(state.Before.Reveal())
	isDesired := func(state core.PowerState) bool { return slices.Contains(core.DesiredStates, state) }
	return isDesired(before) && before != core.Hold && isDesired(core.PowerState(state.After.Reveal()))
}

func (r *reversal) valuesOf(part core.Field) (own []plan.Edit) {
	for _, edit := range r.edits {
		if edit.Field.IsIn(part) && !edit.Field.IsPart() {
			own = append(own, edit)
		}
	}
	return own
}

func (r *reversal) revertPart(whole plan.Edit) {
	part := whole.Field
	text := func(key core.Key) string {
		for _, edit := range r.valuesOf(part) {
			if edit.Field.Key == key {
				return cmp.Or(edit.After, edit.Before).Reveal()
			}
		}
		return ""
	}
	isSnapshot := !slices.Contains(model.DeviceSections, part.Section)
	holdsData := isSnapshot || text(model.KeyKeepsData) == value.Bool(false).Reveal()
	switch isNew := whole.Before.IsAbsent(); {
	case holdsData && !isNew:
		r.Stays(part)
	case holdsData && !r.MayDelete:
		r.Warn(msgNewPartStays.With(part))
	case isSnapshot:
		snapshot := model.SnapshotAt(part)
		snapshot.Name = text(core.KeyName)
		r.set(r.snapshot(snapshot).With(core.KeyDelete), value.Bool(true).Reveal())
	case isNew:
		r.set(part.With(core.KeyDelete), value.Bool(true).Reveal())
	default:
		r.attachAsItWas(r.Def, part, r.valuesOf(part))
	}
}

func (r *reversal) revertSchedule(edit plan.Edit) {
	schedule, isWritable := model.ScheduleOf(edit.Field.Key)
	if isWritable && edit.Before.IsAbsent() {
		r.set(r.schedule(schedule).With(core.KeyDelete), value.Bool(true).Reveal())
		return
	}
	if isWritable {
		_, isWritable = schedule.NextAfter(r.Cloud.Now)
	}
	if isWritable && (!schedule.LosesData() || r.MayDelete) {
		r.schedule(schedule)
	} else {
		r.Warn(msgScheduleStaysGone.With(edit.Field.Key))
	}
}

func (r *reversal) revertMembership(edit plan.Edit) {
	wasInOne := slices.ContainsFunc(r.edits, func(other plan.Edit) bool {
		return other.Field.Section == model.SectionInVMGroup && other.After.IsAbsent()
	})
	if edit.After.IsAbsent() {
		r.membership(edit.Field)
	} else if !wasInOne {
		r.settings = append(r.settings, plan.Setting{Field: core.Field{Section: sectionVMGroup, Key: core.KeyName}})
	}
}

var msgNewPartStays = core.DefineFinding(core.CodeIrreversible, "vm.new-part-stays",
	"%s is new, and stays: taking it away would lose data.",
	"To delete it, use onetui changes --revert --allow-delete.")
