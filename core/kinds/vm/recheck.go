package vm

import (
	"cmp"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// recheck asks again what can change at any time: the template's resources, the destination, the quotas and the room.
func recheck(s *kind.Subject) {
	var d draft
	if s.IsNew() {
		d = recheckCreation(s)
	} else if vm, status := kind.Get(s.Reader, model.VMs, s.Ref.ID); status == core.Seen &&
		vm.State != model.Transient {
		d = recheckChange(s, vm)
	}
	recheckSchedules(s)
	if d.target != nil {
		recheckDestination(d)
		demandsOf(d).Book(s)
	}
}

// recheckChange gives the draft that the steps of a VM which exists stand for.
func recheckChange(s *kind.Subject, vm *model.VM) draft {
	d := unchanged(newTarget(s, vm))
	d.want = &wishes{}
	for _, step := range s.Steps {
		switch step.Op {
		case model.OpAttachNIC, model.OpAttachDisk:
			d.after = d.after.Clone()
			addDevices(d.target, d.after, step.Sets)
		case model.OpUpdateTags:
			d.tags = append(d.tags, step.Sets...)
		}
	}
	if d.after != vm {
		resourceCheck{draft: d}.checkNewDevices()
	}
	return d
}

func recheckSchedules(s *kind.Subject) {
	for _, step := range s.Steps {
		if step.Op != model.OpSchedule && step.Op != model.OpScheduleLoss {
			continue
		}
		schedule, _ := scheduleOf(step.Sets[0])
		CheckIsAhead(s, schedule, s.Origin)
		if step.Sets[0].Remark != clockOf(s.Site, schedule) {
			s.Block(s.Origin, msgOtherClock.With(schedule.Key(), core.TimeZoneVariable))
		}
	}
}

// startFromStep is startFromTemplate for the step that creates the VM.
func startFromStep(t *target, create plan.Step) bool {
	t.want = &wishes{}
	if template := create.Edit(model.KeyTemplate).Names; template != nil {
		t.template = *template
	}
	return startFromTemplate(t, core.Unresolved(t.Ref.Name))
}

// recheckCreation gives the draft of the VM that the template would make now, or the zero draft.
func recheckCreation(s *kind.Subject) draft {
	create := s.Steps[0]
	template := create.Edit(model.KeyTemplate)
	owner := s.Site.Caller.Name
	for _, step := range s.Steps {
		owner = cmp.Or(step.Edit(core.KeyOwner).After.Reveal(), owner)
	}
	t := newTarget(s, model.BlankVM())
	switch {
	case !startFromStep(t, create):
		return draft{}
	case !template.Remark.IsZero() && devicesOf(t.blank) != template.Remark:
		s.Block(s.Origin, msgOtherValue.With(template.Names, template.Remark, devicesOf(t.blank)))
		return draft{}
	case owner != s.Ref.Owner:
		s.Block(s.Origin, msgOtherCreator.With(s.Ref.Owner, owner))
	}
	addDevices(t, t.vm, create.Sets)
	d := unchanged(t)
	for _, edit := range create.Sets {
		switch edit.Field.Section {
		case core.SectionContext:
			d.context = append(d.context, edit)
		case core.SectionOS:
			d.hardware = append(d.hardware, edit)
		default:
		}
	}
	resourceCheck{draft: d}.checkResources()
	return d
}

// recheckDestination asks again what the server will not: the host may have been disabled since, for one.
func recheckDestination(d draft) {
	step := d.migration()
	if step == nil || !hasPlacementRules(d.target) {
		return
	}
	host, status := model.Hosts.Get(d.Cloud, step.Sets[0].Names.ID)
	if status != core.Seen {
		return
	}
	d.want.Host = core.Want(host.Name, d.Origin)
	if reason := whyUnfit(d, host); !reason.IsZero() {
		d.Block(d.Origin, msgHostNoLongerSuits.With(host.Name, reason))
	}
	d.moves.Placed[d.vm.ID] = host.ID
}

var (
	msgOtherValue = core.DefineFinding(core.CodeInvalidValue, "vm.other-value",
		"%s: expected %s, found %s",
		"")
	msgOtherCreator = core.DefineFinding(core.CodeInvalidValue, "vm.other-creator",
		"owner: expected %s, and it would be %s, who runs the plan",
		"")
	msgHostNoLongerSuits = core.DefineFinding(core.CodeNoDestination, "vm.host-no-longer-suits",
		"host %s no longer suits it: %s",
		"")
)
