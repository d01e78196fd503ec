package vm

import (
	"cmp"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// recheck asks again what can change at any time: the template's resources, the destination, the quotas and the room.
func recheck(s *kind.Subject) {
	var t *target
	if s.IsNew() {
		t = recheckCreation(s)
	} else if vm, status := kind.Get(s.Reader, model.VMs, s.Ref.ID); status == core.Seen && vm.State != core.Transient {
		t = newTarget(s, vm)
		t.want = &wishes{}
		t.recheckDevices()
	}
	recheckSchedules(s)
	if t != nil {
		destination{t}.recheck()
		demandsOf(t).Book(s)
	}
}

func (t *target) recheckDevices() {
	isAttach := func(step plan.Step) bool { return step.Op == model.OpAttachNIC || step.Op == model.OpAttachDisk }
	if !slices.ContainsFunc(t.Steps, isAttach) {
		return
	}
	for _, step := range t.Steps {
		if isAttach(step) {
			t.addToAfter(step.Sets)
		}
	}
	resourceCheck{target: t}.checkNewDevices()
}

func recheckSchedules(s *kind.Subject) {
	for _, step := range s.Steps {
		if step.Op != model.OpSchedule && step.Op != model.OpScheduleLoss {
			continue
		}
		schedule, _ := model.ScheduleOf(step.Sets[0].Field.Key)
		CheckIsAhead(s, schedule, s.Origin)
		if step.Sets[0].Remark != clockOf(s.Site, schedule) {
			s.Block(s.Origin, msgOtherClock.With(schedule.Key(), core.TimeZoneVariable))
		}
	}
}

// recheckCreation gives the target for the VM that the template would make now, or nil.
func recheckCreation(s *kind.Subject) *target {
	create := s.Steps[0]
	template := create.Edit(model.KeyTemplate)
	owner := s.Site.Caller.Name
	for _, step := range s.Steps {
		owner = cmp.Or(step.Edit(core.KeyOwner).After.Reveal(), owner)
	}
	t := newTarget(s, model.BlankVM())
	t.want = &wishes{}
	if template.Names != nil {
		t.template = *template.Names
	}
	switch {
	case !(creation{t}).startFromTemplate(core.Unresolved(s.Ref.Name)):
		return nil
	case !template.Remark.IsZero() && devicesOf(t.blank) != template.Remark:
		s.Block(s.Origin, msgOtherValue.With(template.Names, template.Remark, devicesOf(t.blank)))
		return nil
	case owner != s.Ref.Owner:
		s.Block(s.Origin, msgOtherCreator.With(s.Ref.Owner, owner))
	}
	t.addToAfter(create.Sets)
	for _, edit := range create.Sets {
		switch edit.Field.Section {
		case core.SectionContext:
			t.context = append(t.context, edit)
		case core.SectionOS:
			t.hardware = append(t.hardware, edit)
		default:
		}
	}
	resourceCheck{target: t}.checkResources()
	return t
}

// recheck asks again what the server will not: the host may have been disabled since, for one.
func (d destination) recheck() {
	step := d.migration()
	if step == nil || !d.hasRulesRead() {
		return
	}
	for _, other := range d.Steps {
		if other.Op == model.OpUpdateTags {
			d.tags = append(d.tags, other.Sets...)
		}
	}
	host, status := model.Hosts.Get(d.Cloud, step.Sets[0].Names.ID)
	if status != core.Seen {
		return
	}
	d.want.Host = core.Want(host.Name, d.Origin)
	if reason := d.unfit(host); !reason.IsZero() {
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
