package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

// Recheck says, for each change of an older plan that can no longer be made, why: an object that
// it refers to is not what it was, or its VM no longer fits a quota or its host.
func Recheck(changes []core.Change, cloud *core.Snapshot) (map[core.Ref]string, core.Needs) {
	p, reasons := newPlanner(cloud), map[core.Ref]string{}
	for _, change := range changes {
		if slices.ContainsFunc(change.Steps, func(step core.Step) bool { return step.Op == core.OpMigrate }) {
			p.leaving[change.Object.ID] = true
		}
		p.createsVMs = p.createsVMs || change.Object.Kind == core.KindVM && change.Creates()
	}
	others := newSurroundings(nil)
	for _, change := range changes {
		s := &subject{planner: p, ref: change.Object, steps: change.Steps}
		if name := p.site.ZoneName(s.ref.Zone); s.ref.ZoneName != "" && s.ref.ZoneName != name {
			s.block(s.origin, problemf(core.CodeNotFound, "zone %d: expected %q, found %q", s.ref.Zone, s.ref.ZoneName, name))
		}
		if s.planner = s.inZone(s.ref.Zone); s.planner == nil {
			continue
		}
		for _, step := range change.Steps {
			step.Resolved(s.checkReference)
			s.assume(step)
		}
		if change.Object.Kind == core.KindVM {
			s.recheckVM()
		} else if change.Deletes() {
			s.checkDeletable()
			s.checkEmptied(others)
		}
		others.add(change)
	}
	for _, finding := range p.plan.Findings {
		reasons[finding.Object] = strings.TrimSuffix(finding.Message, ".")
	}
	return reasons, p.allNeeds()
}

func (s *subject) recheckVM() {
	j := &vmJob{subject: s}
	if s.isNew() {
		j.vm = s.recheckCreation()
	} else if vm, readStatus := byID(s.planner, &s.cloud.VMs, core.KindVM, s.ref.ID); readStatus == core.Seen && vm.State != core.Transient {
		j.vm = vm
	}
	if j.vm != nil && s.isNew() {
		j.template = *s.steps[0].Edit(core.KeyTemplate).Names
		j.context = slices.DeleteFunc(slices.Clone(s.steps[0].Sets), func(e core.Edit) bool { return e.Field.Section != core.SectionContext })
		j.hardware = slices.DeleteFunc(slices.Clone(s.steps[0].Sets), func(e core.Edit) bool { return e.Field.Section != core.SectionOS })
		j.want.Disks = map[core.ID]core.Wish[core.MB]{}
		for _, edit := range s.steps[0].Sets {
			if edit.Field.Section == core.SectionDisk {
				j.want.Disks[edit.Field.Of[0].ID] = core.Want(core.MB(number(edit.After.Reveal())), s.origin)
			}
		}
		j.checkResources()
	}
	if j.vm != nil {
		j.recheckDestination()
		j.draw()
	}
}

// recheckCreation gives the VM that the template would make now, or nil.
func (s *subject) recheckCreation() *core.VM {
	template, owner := s.steps[0].Edit(core.KeyTemplate), s.site.Caller.Name
	for _, step := range s.steps {
		owner = cmp.Or(step.Edit(core.KeyOwner).After.Reveal(), owner)
	}
	vm := s.fromTemplate(*template.Names, unresolved(s.ref.Name))
	switch {
	case vm == nil:
	case devicesOf(vm) != template.Remark:
		s.block(s.origin, problemf(core.CodeInvalidValue, "%s: expected %s, found %s", template.Names, template.Remark, devicesOf(vm)))
	case owner != s.ref.Owner:
		s.block(s.origin, problemf(core.CodeInvalidValue, "owner: expected %s, and it would be %s, who runs the plan", s.ref.Owner, owner))
	}
	return vm
}

// recheckDestination asks again what the server will not: the host may have been disabled since, for one.
func (j *vmJob) recheckDestination() {
	step := j.migration()
	if step == nil || !j.hasRulesRead() {
		return
	}
	for _, other := range j.steps {
		if other.Op == core.OpUpdateTags {
			j.tags = other.Sets
		}
	}
	if host, readStatus := j.cloud.Hosts.Get(step.Sets[0].Names.ID); readStatus == core.Seen {
		j.want.Host = core.Want(host.Name, j.origin)
		if reason := j.unfit(host); reason != "" {
			j.block(j.origin, problemf(core.CodeNoDestination, "host %s no longer suits it: %s", host.Name, reason))
		}
		j.placed[j.vm.ID] = host.ID
	}
}

func (s *subject) checkReference(ref core.Ref) core.Ref {
	if ref.CreatedBy != 0 || ref.Kind == core.KindDisk || ref.Name == "#"+ref.ID.String() {
		return ref
	}
	findings := len(s.plan.Findings)
	found, ok := s.mentioned(ref.Kind, core.NameOrID{ID: ref.ID}, nil)
	plain := func(r core.Ref) string { return strings.TrimSuffix(r.Name, "#"+r.ID.String()) }
	if ok && plain(found) != plain(ref) || len(s.plan.Findings) > findings {
		s.block(core.Origin{}, problemf(core.CodeNotFound, "%s %d: expected %q, found %s", ref.Kind, ref.ID, plain(ref), nameOrNone(plain(found), ok)))
	}
	return ref
}

func nameOrNone(name string, exists bool) string {
	if !exists {
		return "none"
	}
	return fmt.Sprintf("%q", name)
}

// assume notes what a step does to the limits that later steps count against.
func (s *subject) assume(step core.Step) {
	for _, edit := range step.Sets {
		switch field := edit.Field; {
		case step.Op == core.OpSetQuota:
			key := core.Read{Kind: s.ref.Kind, ID: standIn(s.ref).ID}
			planned := s.quotas[key]
			if planned.limits == nil {
				planned.limits = map[limitKey]core.Limit{}
			}
			if planned.limits[keyOf(field)] = limitOf(edit.After); field.Section == core.FamilyVM && len(field.Of) > 0 && field.Key == step.Sets[0].Field.Key {
				planned.clusterSets = append(planned.clusterSets, field.Of)
			}
			s.quotas[key] = planned
		case field.Is(core.KeyReservedCPU), field.Is(core.KeyReservedMemory):
			s.planned().reserved[field.Key] = edit.After
		case step.Op == core.OpAddMember, step.Op == core.OpRemoveMember:
			s.members[membership{s.ref.Name, field.Section, field.Of[0].ID}] = step.Op == core.OpAddMember
		case step.Op == core.OpUpdate && field.Section == core.SectionTags:
			mergeAttrs(s, field.Section, &s.planned().tags, core.AttrWishes{field.Key: core.Want(edit.After, s.origin)})
		case step.Op == core.OpMove:
			s.planned().cluster = edit.Names
		case field.Is(core.KeyStatus):
			s.planned().status = core.HostStatus(edit.After.Reveal())
		}
	}
}

// limitOf reads what Limit.Value wrote.
func limitOf(value core.Value) core.Limit {
	if n, err := strconv.ParseFloat(value.Reveal(), 64); err == nil {
		return core.Limit(n)
	}
	if value.Equal(core.Unlimited.Value()) {
		return core.Unlimited
	}
	return core.DefaultLimit
}
