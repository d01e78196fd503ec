package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

var watch = kind.Watch{
	Fields:      observedFields,
	Complete:    observeParts,
	Reads:       []core.Kind{model.KindUser},
	AsFirstSeen: asFirstSeen,
	IsImplied:   isImplied,
	ComesWith:   comesWith,
	Problems:    problems,
}

// observedFields has the requirements as the tags that a run writes them as.
func observedFields(l kind.Listed) []core.Field {
	fields := l.Def.StatedFields(l)
	for i, field := range fields {
		if field.Is(model.KeyHostRequirements) || field.Is(model.KeyDatastoreRequirements) {
			fields[i] = core.Field{Section: core.SectionTags, Key: core.Key(field.Key.ServerName())}
		}
	}
	return fields
}

var observedKeys = map[core.Section][]core.Key{
	model.SectionDisk:  {model.KeyImage, model.KeyTarget, model.KeySize, model.KeyKeepsData},
	model.SectionAlias: {model.KeyNetwork, model.KeyIP, model.KeyMAC, model.KeyParent},
	model.SectionNIC: slices.Concat(
		[]core.Key{model.KeyNetwork, model.KeyIP, model.KeyMAC, model.KeyModel}, model.BandwidthKeys),
}

func observeParts(l kind.Listed, state *history.ObjectState) {
	vm := vmOf(l)
	for i, fact := range state.Facts {
		if fact.Is(core.KeyState) {
			state.Facts[i].Value = cmp.Or(vm.Resting, vm.State).Value()
			state.Facts[i].By = stoppedBy(l.Cloud, vm)
		}
	}
	has := func(field core.Field) { state.Add(history.Fact{Field: field, Value: value.Member}) }
	for _, device := range vm.Devices(model.DeviceSections...) {
		if l.Skips[string(device.Section)] {
			continue
		}
		part := device.Field()
		has(part)
		source, _ := sourceOf(device.Section)
		for _, key := range observedKeys[device.Section] {
			fact := history.Fact{Field: part.With(key), Value: value.Optional(device.Text(key))}
			if key == source {
				fact.Names = new(sourceNamed(l.Cloud, device).ID)
			}
			state.Add(fact)
		}
		for _, setting := range fixedSettings(l, device) {
			state.Add(history.Fact{Field: setting.Field, Value: setting.Value})
		}
		for _, id := range core.Distinct(device.SecurityGroups()) {
			if device.Section == model.SectionNIC {
				has(part.With(model.KeySecurityGroups).Member(l.Cloud.RefTo(model.KindSecurityGroup, id)))
			}
		}
	}
	for _, snapshot := range vm.Snapshots {
		has(snapshot.Field())
		state.Add(history.Fact{Field: snapshot.Field().With(core.KeyName), Value: snapshot.Value(core.KeyName)})
	}
	for i, schedule := range vm.Schedules {
		if !hasKeyOf(vm.Schedules[:i], schedule) {
			has(scheduledField(schedule))
		}
	}
	if member, isMember := membershipOf(l.Cloud, vm); isMember {
		has(member)
	}
}

// stoppedBy names the user who has taken the VM into its state. The server's own scheduled actions pass for the
// first admin's, so that one is never named.
func stoppedBy(cloud *core.Snapshot, vm *model.VM) string {
	if vm.Placement.EndedIn != vm.State || vm.Placement.EndedBy <= core.AdminID {
		return ""
	}
	return model.NameOfUser(cloud, vm.Placement.EndedBy)
}

// isImplied leaves out that a VM has got or lost a host, which its state tells.
func isImplied(edit plan.Edit, _ []plan.Edit) bool {
	return edit.Field.Is(model.KeyHost) && (edit.Before.IsAbsent() || edit.After.IsAbsent())
}

func comesWith(edit plan.Edit, step plan.Step) bool {
	field := edit.Field
	switch {
	case field.Is(model.KeyHost):
		from, _, _ := step.Transition()
		return step.Op.Recovers() || step.StartsGuest() && !from.HoldsHost()
	case field.Is(core.KeyState):
		isOnItsWay := !slices.Contains(core.DesiredStates(), core.PowerState(edit.After.Reveal()))
		return step.Op.Recovers() || step.IsMove() && isOnItsWay
	}
	isLostSnapshot := field.Section == model.SectionSnapshot && edit.After.IsAbsent()
	return isLostSnapshot && (step.IsMove() || step.Op == model.OpMigrate)
}
