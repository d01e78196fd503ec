package kind

import (
	"cmp"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// storeTimeout is for steps that only change the server's database.
const storeTimeout = value.Duration(time.Minute)

// Subject is the object that findings and steps are being gathered for.
type Subject struct {
	*Planning
	Def    *Def
	Ref    core.Ref
	Origin core.Origin
	// Want is what the blocks say of it.
	Want Wishes
	// Object is how it is now or, for a new one, how its creation leaves it. See SetObject.
	Object core.Object
	Masker *core.Masker

	Steps []plan.Step
	// After names steps of earlier changes that must have succeeded, beside those of the objects that it refers to.
	After []core.StepID

	blocks            []plan.Block
	wantedName        string
	isDeletionPlanned bool
	isWarnedOfRights  bool
}

// SetObject makes an object the one that the subject compares with, and whose secrets it masks.
func (s *Subject) SetObject(object core.Object) {
	if s.Object == nil {
		s.subjects = append(s.subjects, s)
	}
	s.Object = object
	s.Masker = s.Cloud.Masker(s.Ref, object)
}

// Stored gives what the object holds in a field. What was written as a secret stays one.
// Meeting a sealed value asks for the read that opens it.
func (s *Subject) Stored(field core.Field) value.Value {
	value := s.Cloud.WrittenSecrets.MaskOwn(s.Ref, s.Object, field)
	if value.IsSealed() && s.Site.Caller.IsAdmin() && s.Ref.ID != core.NoID {
		s.Has(s.Ref.Kind, s.Ref.ID)
	}
	return value
}

// IsLeftOut reports whether the plan is to go without the subject.
func (s *Subject) IsLeftOut() bool { return s.Cloud.LeftOut.Has(s.Ref) }

// IsBlocked reports whether the subject has a blocker.
func (s *Subject) IsBlocked() bool { return s.blocked[s.Ref.Key()] }

// IsNew reports whether the steps so far create the subject.
func (s *Subject) IsNew() bool { return len(s.Steps) > 0 && s.Steps[0].Op == plan.OpCreate }

// Block keeps the plan from running. An empty origin stands for the subject's.
func (s *Subject) Block(origin core.Origin, problem *core.FindingText) {
	s.Report(core.Blocker, origin, problem)
}

// Warn tells of something that may not be wanted.
func (s *Subject) Warn(origin core.Origin, problem *core.FindingText) {
	s.Report(core.Warning, origin, problem)
}

// Note tells of something that is good to know.
func (s *Subject) Note(problem *core.FindingText) { s.Report(core.Note, s.Origin, problem) }

// Report adds a finding.
func (s *Subject) Report(severity core.Severity, origin core.Origin, problem *core.FindingText) {
	if severity == core.Blocker {
		s.blocked[s.Ref.Key()] = true
	}
	finding := problem.About(s.Ref, severity)
	finding.Origin = cmp.Or(origin, s.Origin)
	s.Plan.Findings = append(s.Plan.Findings, finding)
}

// WarnUnlessAdmin is for rights that only an ACL rule could give, which a plain user cannot read.
func (s *Subject) WarnUnlessAdmin() {
	if len(s.Steps) > 0 {
		s.WarnOfUnreadRules()
	}
}

// WarnOfUnreadRules is WarnUnlessAdmin for a subject whose steps are yet to come.
func (s *Subject) WarnOfUnreadRules() {
	if !s.Site.Caller.IsAdmin() && !s.isWarnedOfRights {
		s.isWarnedOfRights = true
		s.Warn(s.Origin, msgNeedsACL.With(s.Site.Caller.Name))
	}
}

// Store adds a step that changes only the server's database, unless it has nothing to set.
func (s *Subject) Store(op plan.Op, edits ...plan.Edit) {
	if len(edits) > 0 {
		s.Steps = append(s.Steps, plan.Step{
			Op:      op,
			Sets:    edits,
			When:    plan.OnSuccess,
			Await:   plan.AwaitStored,
			Timeout: storeTimeout,
		})
	}
}

// AwaitLast has the step that was added last wait for more than its values.
func (s *Subject) AwaitLast(await plan.Await, timeout value.Duration) {
	last := &s.Steps[len(s.Steps)-1]
	last.Await = await
	last.Timeout = timeout
}

// Create starts the steps of an object that does not exist.
func (s *Subject) Create(edits ...plan.Edit) {
	s.ClaimName(s.Ref.Name, s.Ref.Owner)
	s.Store(plan.OpCreate, append([]plan.Edit{WordEdit(core.KeyName, "", s.Ref.Name)}, edits...)...)
}

// postponeNameTag gives a tag called NAME a step of its own. In a creation, the server takes that key for the name.
func (s *Subject) postponeNameTag() {
	creation := &s.Steps[0]
	isNameTag := func(edit plan.Edit) bool { return edit.Field.Section == core.SectionTags && edit.Field.Key == "NAME" }
	at := slices.IndexFunc(creation.Sets, isNameTag)
	if at < 0 {
		return
	}
	tag := creation.Sets[at]
	creation.Sets = slices.Delete(slices.Clone(creation.Sets), at, at+1)
	later := slices.Clone(s.Steps[1:])
	s.Steps = s.Steps[:1]
	s.Store(plan.OpUpdate, tag)
	s.Steps = append(s.Steps, later...)
}

// Commit numbers the steps and adds them to the plan, after the changes of all that they refer to.
// It gives the change as the plan holds it, until the next one is added; or nil if there is no step.
func (s *Subject) Commit() *plan.Change {
	if len(s.Steps) == 0 {
		return nil
	}
	s.removeSectionsBeforeTags()
	s.blockSecretsInRecords()
	if s.IsNew() {
		s.Ref.CreatedBy = s.lastStep + 1
		s.postponeNameTag()
	} else {
		s.Steps[0].Conceals = s.holdersOfOldSecrets()
	}
	after := slices.Clone(s.After)
	for i, step := range s.Steps {
		s.lastStep++
		s.Steps[i].ID = s.lastStep
		step.Resolved(func(ref core.Ref) core.Ref {
			after = append(after, s.Planned(ref).Last)
			return ref
		})
	}
	s.Steps[0].After = slices.DeleteFunc(core.Distinct(after), func(id core.StepID) bool { return id == 0 })
	change := plan.Change{Object: s.Ref, Owner: s.Ref.Owner, Steps: s.Steps}
	if s.Object != nil && change.Owner == "" && s.Ref.Kind.NamesRepeat() {
		change.Owner = core.OwnerOf(s.Object)
	}
	s.add(change)
	return &s.Plan.Changes[len(s.Plan.Changes)-1]
}

// WordEdit sets a field that stands in no section. An empty word is an absent value.
func WordEdit[T ~string](key core.Key, before, after T) plan.Edit {
	return plan.Edit{
		Field:  core.Field{Key: key},
		Before: value.Optional(string(before)),
		After:  value.Optional(string(after)),
	}
}

// RefEdit sets a field that names another object.
func RefEdit(key core.Key, before string, after core.Ref) plan.Edit {
	edit := WordEdit(key, before, after.Name)
	edit.Names = &after
	return edit
}

// EditedTo gives what the edits put into a field. It is not Given if they leave it alone.
func EditedTo(edits []plan.Edit, field core.Field) core.Wish[value.Value] {
	for _, edit := range edits {
		if edit.Field.Section == field.Section && edit.Field.Key == field.Key {
			return core.Want(edit.After, core.Origin{})
		}
	}
	return core.Wish[value.Value]{}
}

var msgNeedsACL = core.DefineFinding(core.CodeUnchecked, "kind.needs-acl",
	"%s may change this only if an ACL rule says so, and only admins can read those rules.",
	"If the server refuses, run this as a member of the oneadmin group.")
