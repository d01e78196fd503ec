package planner

import (
	"slices"
	"strings"

	"oneplan/core"
)

// Consent is the disruption that an undo may cause beyond the kind that its run caused, and whether it may skip what is blocked.
type Consent struct{ Stopping, Starting, Skipping bool }

// Undo gives the plan back to the values from before a run, finished or not. What someone has
// changed since, and what cannot come back, is left alone with a warning.
func Undo(run *core.Run, later core.Writes, consent Consent, cloud *core.Snapshot) (*core.Plan, core.Needs) {
	p := newPlanner(cloud)
	p.plan.Undoes = run.ID
	var intents core.Intents
	for _, change := range run.Plan.Changes {
		if !slices.ContainsFunc(change.Steps, run.WasSent) {
			continue
		}
		u := &undoJob{subject: &subject{planner: p, ref: change.Object, origin: core.Origin{Source: "run " + string(run.ID)}}, run: run, change: change, later: later}
		if u.planner = u.inZone(u.ref.Zone); u.planner == nil || !u.isReversible() {
			continue
		}
		switch object := u.current().(type) {
		case *core.VM:
			intents.VMs = append(intents.VMs, u.vmIntents(object, consent)...)
		case *core.Host:
			intents.Hosts = append(intents.Hosts, u.hostIntent(object))
		case *core.Cluster:
			intents.Clusters = append(intents.Clusters, u.clusterIntent(object))
		case *core.User:
			user, roles := u.userIntent(object)
			intents.Users, intents.Groups = append(intents.Users, user), append(intents.Groups, roles...)
		case *core.Group:
			settings, _ := u.settingsBack(object)
			intents.Groups = append(intents.Groups, core.GroupIntent{Existence: u.existence(), Tags: settings.Tags})
		case *core.Quotas:
			intents.Quotas = append(intents.Quotas, u.quotaIntent(object))
		}
	}
	return p.planAll(intents.PacedLike(run.Plan, true))
}

// undoJob takes back one change.
type undoJob struct {
	*subject
	run    *core.Run
	change core.Change
	later  core.Writes
}

// isReversible says what cannot be taken back: undo neither deletes nor creates.
func (u *undoJob) isReversible() bool {
	switch {
	case u.change.Creates():
		u.ref = u.run.Existing(u.ref)
		u.warn(u.origin, problemf(core.CodeIrreversible, "the run %s it, and undo deletes nothing.", map[bool]string{true: "may have created", false: "created"}[u.ref.ID == core.NoID]).
			fix("If it is not wanted, give it delete = true in a spec."))
	case u.ref.CreatedBy != 0:
		u.ref = u.run.Existing(u.ref)
		u.warn(u.origin, problemf(core.CodeIrreversible, "the limits stay: the run created their owner, who would be left without any."))
	case u.change.Deletes() && u.run.Outcome(u.change).Status == core.StepSucceeded:
		u.warn(u.origin, problemf(core.CodeIrreversible, "the run deleted it, and undo creates nothing.").fix("onetui history %s shows what was lost.", u.run.ID))
	default:
		return true
	}
	return false
}

func (u *undoJob) existence() core.Existence {
	return core.Existence{Name: u.ref.Name, Origin: u.origin}
}

// current gives the object as it is now, or nil.
func (u *undoJob) current() core.Object {
	var object core.Object
	var sight core.Sight
	switch kind, id := u.ref.Kind, u.ref.ID; {
	case kind == core.KindVM:
		vm, vmSight := byID(u.planner, &u.cloud.VMs, kind, id)
		if object, sight = vm, vmSight; sight == core.Seen && vm.State == core.Done {
			sight = core.Absent
		}
	case kind == core.KindHost, kind == core.KindDrain:
		object, sight = byID(u.planner, &u.cloud.Hosts, core.KindHost, id)
	case kind == core.KindCluster:
		object, sight = byID(u.planner, &u.cloud.Clusters, kind, id)
	case kind == core.KindUser:
		object, sight = byID(u.planner, &u.cloud.Users, kind, id)
	case kind == core.KindGroup:
		object, sight = byID(u.planner, &u.cloud.Groups, kind, id)
	case !kind.IsDefaultQuotas():
		object, sight = byID(u.planner, u.cloud.Owners(kind), kind, id)
	case u.has(kind, core.NoID):
		return u.cloud.Defaults[kind]
	}
	switch sight {
	case core.Seen:
		u.ref.Name = object.Identity().Name
		return object
	case core.Absent:
		u.warn(u.origin, problemf(core.CodeChangedSince, "it no longer exists, and undo creates nothing."))
	case core.Forbidden:
		u.block(u.origin, u.hidden(u.ref.Kind, "with id "+u.ref.ID.String(), ""))
	}
	return nil
}

// revertible gives the run's edits that are still in place and can be taken back.
func (u *undoJob) revertible(object core.Object) (edits []core.Edit) {
	for _, step := range u.change.Steps {
		if _, _, moves := step.Transition(); moves || !step.Op.Writes() || !u.run.WasSent(step) {
			continue
		}
		for _, edit := range step.Resolved(u.run.Existing).Sets {
			now := u.cloud.WrittenSecrets.Mask(u.ref, edit.Field, object.Value(edit.Field))
			if edit.Before.Equal(now) {
				continue
			}
			if found := u.obstacle(edit, now); found != nil {
				u.warn(u.origin, found)
				continue
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

func (u *undoJob) obstacle(edit core.Edit, now core.Value) *problem {
	field, old := edit.Field, edit.Before.Reveal()
	if edit.Before.IsSecret() || edit.After.IsSecret() || u.isSecret(u.ref.Kind, field, now) {
		now = now.Concealed()
	}
	switch {
	case edit.Before.IsSecret():
		return problemf(core.CodeIrreversible, "the old value of %s was a secret, and was not stored.", field).fix("Set it again with a spec.")
	case !edit.After.Admits(now):
		return u.changedSince(field, edit.After, now)
	case u.later.Since(u.run, u.change, field) != "":
		return u.setSince(field)
	case edit.Names != nil && u.lacks(edit.Names.Kind, old):
		return problemf(core.CodeIrreversible, "%s stays %s: there is no %s %s any more.", field, now, edit.Names.Kind, old)
	case len(field.Of) == 1 && field.Of[0].Kind == core.KindGroup && u.lacks(core.KindGroup, field.Of[0].Name):
		return problemf(core.CodeIrreversible, "%s cannot come back: there is no %s any more.", field, field.Of[0])
	case field.Section == core.SectionDisk:
		return problemf(core.CodeIrreversible, "disk %s stays at %s: a disk cannot shrink.", field.Of[0].Name, field.Unit().Show(now))
	case strings.HasPrefix(old, core.SectionMark), strings.HasPrefix(old, core.RepeatedMark), notLiteral(field, old) != "", field.Key == "FILES_DS":
		return problemf(core.CodeIrreversible, "the old value of %s cannot be written back as it was.", field).fix("onetui history %s shows it.", u.run.ID)
	}
	return nil
}

func (u *undoJob) changedSince(field core.Field, left, now core.Value) *problem {
	return problemf(core.CodeChangedSince, "%s is left alone: the run made it %.200s, and it is now %.200s.", field, field.Unit().Show(left), field.Unit().Show(now))
}

func (u *undoJob) setSince(field core.Field) *problem {
	return problemf(core.CodeChangedSince, "%s is left alone: run %s has set it since.", field, u.later.Since(u.run, u.change, field))
}

func wishBack[T ~string](u *undoJob, edit core.Edit) core.Wish[T] {
	return core.Want(T(edit.Before.Reveal()), u.origin)
}

// settingsBack takes the edits of tags and reservations, and gives the others.
func (u *undoJob) settingsBack(object core.Object) (settings core.CapacitySettings, others []core.Edit) {
	settings.Tags = core.AttrWishes{}
	for _, edit := range u.revertible(object) {
		switch wish := core.Want(edit.Before, u.origin); {
		case edit.Field.Section == core.SectionTags:
			settings.Tags[edit.Field.Key] = wish
		case edit.Field.Is(core.KeyReservedCPU):
			settings.ReservedCPU = wish
		case edit.Field.Is(core.KeyReservedMemory):
			settings.ReservedMemory = wish
		default:
			others = append(others, edit)
		}
	}
	return settings, others
}

func (u *undoJob) hostIntent(host *core.Host) core.HostIntent {
	settings, others := u.settingsBack(host)
	intent := core.HostIntent{Existence: u.existence(), CapacitySettings: settings}
	words := map[core.Key]*core.Wish[string]{core.KeyIMDriver: &intent.IMDriver, core.KeyVMDriver: &intent.VMDriver, core.KeyCluster: &intent.Cluster}
	for _, edit := range others {
		if edit.Field.Is(core.KeyStatus) {
			intent.Status = wishBack[core.HostStatus](u, edit)
		} else {
			*words[edit.Field.Key] = wishBack[string](u, edit)
		}
	}
	return intent
}

func (u *undoJob) clusterIntent(cluster *core.Cluster) core.ClusterIntent {
	settings, others := u.settingsBack(cluster)
	intent := core.ClusterIntent{Existence: u.existence(), CapacitySettings: settings}
	for _, edit := range others {
		set := map[core.Section]*core.SetIntent{core.SectionDatastores: &intent.Datastores, core.SectionNetworks: &intent.Networks}[edit.Field.Section]
		setBack(set, edit, u.mentionsOf(edit.Field)...)
	}
	return intent
}

func setBack(set *core.SetIntent, edit core.Edit, members ...core.Mention) {
	if edit.Before.IsAbsent() {
		set.Remove = append(set.Remove, members...)
	} else {
		set.Add = append(set.Add, members...)
	}
}

// userIntent also gives the blocks of the groups whose admin she is to be again, or no longer.
func (u *undoJob) userIntent(user *core.User) (intent core.UserIntent, roles []core.GroupIntent) {
	settings, others := u.settingsBack(user)
	intent = core.UserIntent{Existence: u.existence(), Tags: settings.Tags}
	for _, edit := range others {
		switch field := edit.Field; {
		case field.Is(core.KeyEnabled):
			intent.Enabled = core.Want(edit.Before.Equal(core.Bool(true)), u.origin)
		case field.Is(core.KeyPrimaryGroup):
			intent.PrimaryGroup = wishBack[string](u, edit)
		case field.Section == core.SectionGroups:
			setBack(&intent.Groups, edit, u.mentionsOf(field)...)
		default:
			// A block would create a group that is gone.
			if group, ok := u.mentioned(core.KindGroup, u.mentionsOf(field)[0], nil); ok {
				role := core.GroupIntent{Existence: core.Existence{Name: group.Name, Origin: u.origin}}
				setBack(&role.Admins, edit, core.Mention{Name: user.Name, Origin: u.origin})
				roles = append(roles, role)
			}
		}
	}
	return intent, roles
}

func (u *undoJob) quotaIntent(quotas *core.Quotas) core.QuotaIntent {
	intent := core.QuotaIntent{Kind: u.ref.Kind, Owner: quotas.Name, Origin: u.origin}
	if u.ref.ZoneName != "" {
		intent.Zones = []core.Mention{{ID: u.ref.Zone, Origin: u.origin}}
	}
	for _, edit := range u.revertible(quotas) {
		intent.Entries = append(intent.Entries, core.QuotaEntryIntent{
			Family: edit.Field.Section, Of: u.mentionsOf(edit.Field), Origin: u.origin,
			Limits: map[core.Key]core.Wish[core.Limit]{edit.Field.Key: core.Want(limitOf(edit.Before), u.origin)},
		})
	}
	return intent
}

func (u *undoJob) mentionsOf(field core.Field) (mentions []core.Mention) {
	for _, id := range field.IDs() {
		mentions = append(mentions, core.Mention{ID: id, Origin: u.origin})
	}
	return mentions
}
