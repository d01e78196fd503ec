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
	var readStatus core.ReadStatus
	switch kind, id := u.ref.Kind, u.ref.ID; {
	case kind == core.KindVM:
		vm, vmReadStatus := byID(u.planner, &u.cloud.VMs, kind, id)
		if object, readStatus = vm, vmReadStatus; readStatus == core.Seen && vm.State == core.Done {
			readStatus = core.Absent
		}
	case kind == core.KindHost, kind == core.KindDrain:
		object, readStatus = byID(u.planner, &u.cloud.Hosts, core.KindHost, id)
	case kind == core.KindCluster:
		object, readStatus = byID(u.planner, &u.cloud.Clusters, kind, id)
	case kind == core.KindUser:
		object, readStatus = byID(u.planner, &u.cloud.Users, kind, id)
	case kind == core.KindGroup:
		object, readStatus = byID(u.planner, &u.cloud.Groups, kind, id)
	case !kind.IsDefaultQuotas():
		object, readStatus = byID(u.planner, u.cloud.Owners(kind), kind, id)
	case u.has(kind, core.NoID):
		return u.cloud.Defaults[kind]
	}
	switch readStatus {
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
	masker := u.cloud.Masker(u.ref, object)
	for _, step := range u.change.Steps {
		if step.IsMove() || !step.Op.Writes() || !u.run.WasSent(step) {
			continue
		}
		for _, edit := range step.Resolved(u.run.Existing).Sets {
			now := masker.Stored(edit.Field)
			// The history lacks the secrets within the old value, but the edit left them as they were.
			if secrets, fits := edit.After.Outline().SecretsIn(now); fits && edit.KeepsSecrets {
				edit.Before = edit.Before.Outline().Fill(secrets)
			}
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
	if edit.Before.IsWhollySecret() || edit.After.IsSecret() && !now.IsSecret() {
		now = now.Concealed()
	}
	switch {
	case edit.Before.IsSealed():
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
