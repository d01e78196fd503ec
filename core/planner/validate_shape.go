package planner

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
)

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
	onUsers    = []core.Kind{core.KindUser}
	onQuotas   = []core.Kind{core.KindUserQuotas, core.KindGroupQuotas, core.KindDefaultUserQuotas, core.KindDefaultGroupQuotas}
	onPlatform = []core.Kind{core.KindHost, core.KindCluster}
	onAccounts = []core.Kind{core.KindUser, core.KindGroup}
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

func setsMember(value core.Value, sections ...core.Section) func(core.Edit) bool {
	return func(e core.Edit) bool {
		return slices.Contains(sections, e.Field.Section) && len(e.Field.Of) == 1 && ofKind(e, core.MemberKinds[e.Field.Section]) && e.After.Equal(value)
	}
}

func setsDisk(e core.Edit) bool {
	f := e.Field
	return f.Section == core.SectionDisk && f.Key == core.KeySize && len(f.Of) == 1 && ofKind(e, core.KindDisk) &&
		f.Of[0].Name == f.Of[0].ID.String() && amountForm.MatchString(e.After.Reveal())
}

func setsLimit(e core.Edit) bool {
	f := e.Field
	return core.LimitedBy[f.Section] != "" && ofKind(e, core.LimitedBy[f.Section]) && (f.Section == core.FamilyVM || len(f.Of) == 1) &&
		keyForm.MatchString(f.Key.ServerName()) && f.Key.ServerName() != "ID" && f.Key.ServerName() != "CLUSTER_IDS" && limitForm.MatchString(e.After.Reveal())
}

func setsTagOfNewVM(e core.Edit) bool {
	return setsTextIn(core.SectionTags)(e) && !slices.Contains(creationKeys, string(e.Field.Key)) && reservedVMTags[e.Field.Key] == ""
}

func setsPassword(e core.Edit) bool { return sets(nil, core.KeyPassword)(e) && e.After.IsSecret() }

func exactly(words ...string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(words, "|") + ")$")
}

func either(tests ...func(core.Edit) bool) func(core.Edit) bool {
	return func(e core.Edit) bool {
		return slices.ContainsFunc(tests, func(test func(core.Edit) bool) bool { return test(e) })
	}
}

var (
	setsName    = sets(nil, core.KeyName)
	setsSize    = sets(amountForm, core.KeyCPU, core.KeyVCPU, core.KeyMemory)
	setsDrivers = sets(wordForm, core.KeyIMDriver, core.KeyVMDriver)
	setsTags    = setsTextIn(core.SectionTags)
)

var shapes = map[core.Op][]shape{
	core.OpResize:         {{onVMs, false, setsSize}},
	core.OpUpdateHardware: {{onVMs, false, setsTextIn(core.HardwareSections...)}},
	core.OpUpdateContext:  {{onVMs, false, setsTextIn(core.SectionContext)}},
	core.OpUpdateTags:     {{onVMs, false, setsTags}},
	core.OpGrowDisk:       {{onVMs, true, setsDisk}},
	core.OpMigrate:        {{onVMs, true, sets(nil, core.KeyHost)}},
	core.OpHandOver:       {{onVMs, false, sets(nil, core.KeyOwner, core.KeyGroup)}},
	core.OpSetQuota:       {{onQuotas, false, setsLimit}},
	core.OpCreate: {
		{[]core.Kind{core.KindCluster, core.KindGroup}, true, setsName},
		{[]core.Kind{core.KindHost}, false, either(sets(nil, core.KeyName, core.KeyCluster), setsDrivers)},
		{onUsers, false, either(sets(nil, core.KeyName, core.KeyPrimaryGroup), sets(wordForm, core.KeyAuthDriver), setsPassword)},
		{onVMs, false, either(
			sets(nil, core.KeyName, core.KeyTemplate), sets(exactly(string(core.Hold)), core.KeyState), setsSize, setsDisk,
			setsTextIn(core.HardwareSections...), setsTextIn(core.SectionContext), setsTagOfNewVM,
		)},
	},
	core.OpUpdate: {
		{onPlatform, false, either(setsTags, setsDrivers, sets(reservationForm, core.KeyReservedCPU, core.KeyReservedMemory))},
		{onAccounts, false, setsTags},
	},
	core.OpSetStatus: {
		{[]core.Kind{core.KindHost, core.KindDrain}, true, sets(exactly("enabled", "disabled", "offline"), core.KeyStatus)},
		{onUsers, true, sets(exactly("true", "false"), core.KeyEnabled)},
	},
	core.OpCheckEmpty: {
		{[]core.Kind{core.KindDrain}, true, sets(exactly(), core.KeyVMs, core.KeyRunningVMs)},
		{slices.Concat(onPlatform, onAccounts), true, sets(exactly(), core.KeyContents)},
	},
	core.OpAddMember: {
		{[]core.Kind{core.KindCluster}, true, setsMember(core.Member, core.SectionDatastores, core.SectionNetworks)},
		{onUsers, true, setsMember(core.Member, core.SectionGroups, core.SectionAdminOf)},
	},
	core.OpRemoveMember: {
		{[]core.Kind{core.KindCluster}, true, setsMember(core.Value{}, core.SectionDatastores, core.SectionNetworks)},
		{onUsers, true, setsMember(core.Value{}, core.SectionGroups, core.SectionAdminOf)},
	},
	core.OpMove:            {{[]core.Kind{core.KindHost, core.KindDrain}, true, sets(nil, core.KeyCluster)}},
	core.OpSetPrimaryGroup: {{onUsers, true, sets(nil, core.KeyPrimaryGroup)}},
	core.OpAllowCreating:   {{[]core.Kind{core.KindGroup}, true, sets(exactly(core.Creatable.Reveal()), core.KeyMayCreate)}},
	core.OpDelete:          {{slices.Concat(onPlatform, onAccounts), true, sets(exactly(), core.KeyName)}},
}

var (
	// createdWith gives what a creation must set, beside the name.
	createdWith = map[core.Kind][]core.Key{
		core.KindHost: {core.KeyCluster}, core.KindUser: {core.KeyPrimaryGroup}, core.KindVM: {core.KeyTemplate, core.KeyState, core.KeyCPU, core.KeyMemory},
	}
	// namedKinds gives the kind of object that a field names.
	namedKinds = map[core.Key]core.Kind{
		core.KeyHost: core.KindHost, core.KeyCluster: core.KindCluster, core.KeyOwner: core.KindUser, core.KeyGroup: core.KindGroup,
		core.KeyPrimaryGroup: core.KindGroup, core.KeyTemplate: core.KindTemplate,
	}
)

// namesWhatItShows reports whether an edit refers to an object just if its field names one, and then to that one.
func namesWhatItShows(e core.Edit) bool {
	if kind := namedKinds[e.Field.Key]; kind != "" && e.Field.Section == "" {
		return e.Names != nil && e.Names.Kind == kind && e.Names.Name == e.After.Reveal()
	}
	return e.Names == nil
}

func isUnknownCondition(c core.Condition) bool {
	return !slices.ContainsFunc(append([]core.Key{core.KeyState, core.KeyLock}, core.LostWithVM...), c.Field.Is)
}

// hasSoundOutlines requires that secrets which are kept fit both values.
func hasSoundOutlines(e core.Edit) bool {
	before, after := e.Before.Outline(), e.After.Outline()
	return !e.KeepsSecrets || !after.IsZero() && before.Gaps() == after.Gaps()
}

// checkGuestShape is checkShape for the steps that tell when a guest is up.
func checkGuestShape(kind core.Kind, step core.Step) error {
	isSound := step.When == core.OnSuccess && step.Await == core.AwaitSettled && step.Guest == nil
	if step.Op == core.OpWaitForGuest {
		isSound = step.When == core.AfterStep && step.Await == core.AwaitGuest && step.Guest != nil && step.Guest.Delay >= 0
	}
	if !isSound || kind != core.KindVM || len(step.Sets) > 0 {
		return fmt.Errorf("%.50q is not as such a step is", step.Op)
	}
	return nil
}

func checkShape(kind core.Kind, step core.Step) error {
	if slices.ContainsFunc(step.Expects, isUnknownCondition) {
		return errors.New("it expects what no step does")
	}
	if step.IsAboutGuest() || step.Guest != nil {
		return checkGuestShape(kind, step)
	}
	all, known := shapes[step.Op]
	s := shape{onVMs, true, sets(nil, core.KeyState)}
	if known {
		s = all[max(slices.IndexFunc(all, func(s shape) bool { return slices.Contains(s.kinds, kind) }), 0)]
	}
	if !slices.Contains(s.kinds, kind) || len(step.Sets) == 0 || s.single && len(step.Sets) > 1 {
		return fmt.Errorf("%.50q is no such write", step.Op)
	}
	for _, edit := range step.Sets {
		inOneEntry := step.Op != core.OpSetQuota || edit.Field.Section == step.Sets[0].Field.Section && slices.Equal(edit.Field.Of, step.Sets[0].Field.Of)
		hidden := !edit.Field.HoldsText() && (edit.Before.IsSecret() || edit.After.IsSecret()) || edit.Before.Equal(edit.After) ||
			!edit.Formula.IsAbsent() && (edit.Field.Section != core.SectionContext || edit.Formula.IsSecret() != edit.After.IsSecret())
		if !hasSoundOutlines(edit) || !s.takes(edit) || !inOneEntry || hidden || !namesWhatItShows(edit) {
			return fmt.Errorf("%.50q cannot set %.200s so", step.Op, edit.Field)
		}
	}
	awaits := []core.Await{core.AwaitStored, core.AwaitMonitored}
	if kind == core.KindVM && step.Op != core.OpUpdateTags && step.Op != core.OpHandOver {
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
