package planner

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"oneplan/core"
)

var planID = regexp.MustCompile(`^[\w-]{1,64}$`)

// Validate holds a plan from outside to what the planner could have made, so that a preview drawn
// from its steps tells all that they would do.
func Validate(plan *core.Plan) error {
	if !planID.MatchString(string(plan.ID)) || plan.Cloud == "" || plan.Undoes != "" {
		return errors.New("it has no proper id or no cloud, or claims to undo a run")
	}
	v := validator{zone: plan.Zone, objects: map[string]bool{}, changeOf: map[core.StepID]core.Ref{}}
	for _, change := range plan.Changes {
		if err := v.change(change); err != nil {
			return fmt.Errorf("%.200s: %w", change.Object, err)
		}
	}
	return checkPace(plan)
}

// checkPace requires sound rollouts, and that each fleet's changes stand after those of the fleets that it follows.
func checkPace(plan *core.Plan) error {
	isUnsound := func(r *core.Rollout) bool { return r != nil && min(r.Canary, r.Batch, r.MaxFailures, int(r.Pause)) < 0 }
	after, last := map[string][]string{}, map[string]int{}
	for _, fleet := range plan.Fleets {
		if _, twice := after[fleet.Name]; twice || fleet.Name == "" || isUnsound(fleet.Rollout) {
			return errors.New("a fleet has no name of its own, or a negative rollout")
		}
		after[fleet.Name] = fleet.After
	}
	for i, change := range plan.Changes {
		for _, name := range change.Fleets {
			last[name] = i + 1
		}
	}
	for i, change := range plan.Changes {
		for _, name := range change.Fleets {
			if firsts, known := after[name]; !known || slices.ContainsFunc(firsts, func(first string) bool { return last[first] > i }) {
				return fmt.Errorf("%.200s: its fleet is unknown, or stands before one that it follows", change.Object)
			}
		}
	}
	if isUnsound(plan.Rollout) {
		return errors.New("its rollout is negative")
	}
	return nil
}

type validator struct {
	zone    core.ID
	objects map[string]bool
	// changeOf gives the object of each step of the changes so far.
	changeOf map[core.StepID]core.Ref
	lastStep core.StepID
}

func (v *validator) change(change core.Change) error {
	object := change.Object
	switch {
	case !slices.Contains(core.PlannedKinds, object.Kind) || object.Zone != v.zone || len(change.Steps) == 0:
		return errors.New("it is of an unknown kind or another zone, or has no steps")
	case v.objects[object.Key()]:
		return errors.New("it is changed twice")
	case (object.ID < 0) != (change.Creates() || object.Kind.IsDefaultQuotas()), change.Creates() && object.CreatedBy != change.Steps[0].ID:
		return errors.New("its id is wrong")
	}
	v.objects[object.Key()] = true
	set := map[string]bool{}
	for i, step := range change.Steps {
		err := cmp.Or(v.order(change, i), checkShape(object.Kind, step))
		for _, edit := range step.Sets {
			// The preview shows a field once, so a value in between would pass unseen.
			name := edit.Field.String()
			if set[name] && !edit.Field.Is(core.KeyState) {
				err = fmt.Errorf("it sets %.200s a second time", name)
			}
			set[name] = true
		}
		if err != nil {
			return fmt.Errorf("step %d: %w", step.ID, err)
		}
	}
	for _, step := range change.Steps {
		v.changeOf[step.ID] = object
	}
	return checkRoute(change.Steps)
}

func (v *validator) order(change core.Change, i int) error {
	step, follows := change.Steps[i], change.Steps[0].After
	if step.ID <= v.lastStep || step.Timeout <= 0 || (step.Op == core.OpCreate) != (i == 0 && change.Creates()) || i > 0 && len(step.After) > 0 {
		return errors.New("it is out of order, or has no timeout")
	}
	v.lastStep = step.ID
	for _, id := range step.After {
		if _, earlier := v.changeOf[id]; !earlier {
			return fmt.Errorf("it follows step %d, which is in no earlier change", id)
		}
	}
	var err error
	step.Resolved(func(ref core.Ref) core.Ref {
		if ref.CreatedBy == 0 && ref.ID < 0 || ref.CreatedBy != 0 && !slices.ContainsFunc(follows, func(id core.StepID) bool { return v.changeOf[id] == ref }) {
			err = fmt.Errorf("it does not follow the creation of %.200s", ref)
		}
		return ref
	})
	return err
}

// shape is what one kind of write may do.
type shape struct {
	kinds  []core.Kind
	single bool
	takes  func(core.Edit) bool
}

var (
	amountForm      = regexp.MustCompile(`^\d+(\.\d+)?$`)
	limitForm       = regexp.MustCompile(`^(\d+(\.\d+)?|default|unlimited)$`)
	reservationForm = regexp.MustCompile(`^(-?\d+%?)?$`)
	wordForm        = regexp.MustCompile(`^[\w.-]+$`)

	onVMs      = []core.Kind{core.KindVM}
	onPlatform = []core.Kind{core.KindHost, core.KindCluster}
)

func sets(form *regexp.Regexp, keys ...core.Key) func(core.Edit) bool {
	return func(e core.Edit) bool {
		return e.Field.Section == "" && len(e.Field.Of) == 0 && slices.Contains(keys, e.Field.Key) && (form == nil || form.MatchString(e.After.Reveal()))
	}
}

func setsTextIn(sections ...core.Section) func(core.Edit) bool {
	return func(e core.Edit) bool {
		_, isHardware := core.HardwareKeys[e.Field.Section][e.Field.Key]
		isKey := isHardware || !slices.Contains(core.HardwareSections, e.Field.Section) && keyForm.MatchString(string(e.Field.Key))
		isWhole := notLiteral(e.Field, e.After.Reveal()) == "" || !e.Formula.IsAbsent() && unstorable(e.Formula.Reveal()) == ""
		return slices.Contains(sections, e.Field.Section) && len(e.Field.Of) == 0 && isKey && isWhole
	}
}

func ofKind(e core.Edit, kind core.Kind) bool {
	return !slices.ContainsFunc(e.Field.Of, func(ref core.Ref) bool { return ref.Kind != kind })
}

func setsMember(value core.Value) func(core.Edit) bool {
	return func(e core.Edit) bool {
		kind := map[core.Section]core.Kind{core.SectionDatastores: core.KindDatastore, core.SectionNetworks: core.KindNetwork}[e.Field.Section]
		return kind != "" && len(e.Field.Of) == 1 && ofKind(e, kind) && e.After.Equal(value)
	}
}

func either(tests ...func(core.Edit) bool) func(core.Edit) bool {
	return func(e core.Edit) bool {
		return slices.ContainsFunc(tests, func(test func(core.Edit) bool) bool { return test(e) })
	}
}

var shapes = map[core.Op]shape{
	core.OpResize:         {onVMs, false, sets(amountForm, core.KeyCPU, core.KeyVCPU, core.KeyMemory)},
	core.OpUpdateHardware: {onVMs, false, setsTextIn(core.HardwareSections...)},
	core.OpUpdateContext:  {onVMs, false, setsTextIn(core.SectionContext)},
	core.OpUpdateTags:     {onVMs, false, setsTextIn(core.SectionTags)},
	core.OpGrowDisk: {onVMs, true, func(e core.Edit) bool {
		f := e.Field
		return f.Section == core.SectionDisk && f.Key == core.KeySize && len(f.Of) == 1 && ofKind(e, core.KindDisk) &&
			f.Of[0].Name == f.Of[0].ID.String() && amountForm.MatchString(e.After.Reveal())
	}},
	core.OpSetQuota: {[]core.Kind{core.KindUserQuotas, core.KindGroupQuotas, core.KindDefaultUserQuotas, core.KindDefaultGroupQuotas}, false, func(e core.Edit) bool {
		f := e.Field
		return core.LimitedBy[f.Section] != "" && ofKind(e, core.LimitedBy[f.Section]) && (f.Section == core.FamilyVM || len(f.Of) == 1) &&
			keyForm.MatchString(f.Key.ServerName()) && f.Key.ServerName() != "ID" && f.Key.ServerName() != "CLUSTER_IDS" && limitForm.MatchString(e.After.Reveal())
	}},
	core.OpCreate: {onPlatform, false, either(sets(nil, core.KeyName, core.KeyCluster), sets(wordForm, core.KeyIMDriver, core.KeyVMDriver))},
	core.OpUpdate: {onPlatform, false, either(
		setsTextIn(core.SectionTags), sets(wordForm, core.KeyIMDriver, core.KeyVMDriver), sets(reservationForm, core.KeyReservedCPU, core.KeyReservedMemory),
	)},
	core.OpSetStatus:    {[]core.Kind{core.KindHost}, true, sets(regexp.MustCompile(`^(enabled|disabled|offline)$`), core.KeyStatus)},
	core.OpMigrate:      {onVMs, true, sets(nil, core.KeyHost)},
	core.OpCheckEmpty:   {[]core.Kind{core.KindDrain}, true, sets(regexp.MustCompile(`^$`), core.KeyVMs, core.KeyRunningVMs)},
	core.OpMove:         {[]core.Kind{core.KindHost, core.KindDrain}, true, sets(nil, core.KeyCluster)},
	core.OpAddMember:    {[]core.Kind{core.KindCluster}, true, setsMember(core.Member)},
	core.OpRemoveMember: {[]core.Kind{core.KindCluster}, true, setsMember(core.Value{})},
}

func checkShape(kind core.Kind, step core.Step) error {
	s, known := shapes[step.Op]
	if !known {
		s = shape{onVMs, true, sets(nil, core.KeyState)}
	}
	if !slices.Contains(s.kinds, kind) || len(step.Sets) == 0 || s.single && len(step.Sets) > 1 {
		return fmt.Errorf("%.50q is no such write", step.Op)
	}
	for _, edit := range step.Sets {
		inOneEntry := step.Op != core.OpSetQuota || edit.Field.Section == step.Sets[0].Field.Section && slices.Equal(edit.Field.Of, step.Sets[0].Field.Of)
		hidden := !edit.Field.HoldsText() && (edit.Before.IsSecret() || edit.After.IsSecret()) || edit.Before.Equal(edit.After) ||
			!edit.Formula.IsAbsent() && (edit.Field.Section != core.SectionContext || edit.Formula.IsSecret() != edit.After.IsSecret())
		if !s.takes(edit) || !inOneEntry || hidden {
			return fmt.Errorf("%.50q cannot set %.200s so", step.Op, edit.Field)
		}
	}
	if slices.ContainsFunc(step.Expects, func(c core.Condition) bool { return !c.Field.Is(core.KeyState) && !c.Field.Is(core.KeyLock) }) {
		return errors.New("it expects what no step does")
	}
	var into core.Kind
	if step.Op == core.OpMigrate {
		into = core.KindHost
	} else if step.Op == core.OpMove || kind == core.KindHost && step.Op == core.OpCreate {
		into = core.KindCluster
	}
	shown := editedTo(step.Sets, core.Field{Key: core.Key(into)})
	if (into != "") != (step.Into != nil) || into != "" && (step.Into.Kind != into || step.Into.Name != shown.Value.Reveal()) {
		return errors.New("its cluster or host is not the one that it shows")
	}
	awaits := []core.Await{core.AwaitStored, core.AwaitMonitored}
	if kind == core.KindVM && step.Op != core.OpUpdateTags {
		awaits = []core.Await{core.AwaitSettled}
	}
	if _, to, _ := step.Transition(); to == core.Pending {
		awaits = []core.Await{core.AwaitLeft}
	}
	if !slices.Contains(awaits, step.Await) || known && step.When != core.OnSuccess {
		return errors.New("it runs or waits in a way that such a step does not")
	}
	return nil
}
