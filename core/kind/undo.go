package kind

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Consent is the disruption that an undo may cause beyond the kind that its run caused.
type Consent struct {
	Stopping, Starting, Deleting bool
	// IsOfRollout says that a failed rollout takes itself back, so that nobody can be asked for more.
	IsOfRollout bool
	// RevertTo names a snapshot of the run's own that VMs are to go back to.
	RevertTo string
}

// Undo takes back one change. Its subject has the object as it is now.
type Undo struct {
	*Subject
	// Run has made the change. It is nil for one that has just been observed; see ObservedChange.
	Run    *history.Run
	Change plan.Change
	// Later holds the writes of later runs.
	Later   history.Writes
	Consent Consent
}

// Blocks gives what asks for the values from before the change. What someone has changed since, and what
// cannot come back, is left alone with a warning.
func (u Undo) Blocks(p *Planning) []plan.Block {
	object := u.Change.Object
	u.Subject = &Subject{Planning: p, Def: p.Kinds.Of(object.Kind.Main()), Ref: object}
	u.Origin = core.Origin{Source: "changes"}
	if !u.IsObserved() {
		u.Origin.Source = "run " + string(u.Run.ID)
	}
	u.Planning = u.InZone(object.Zone)
	switch {
	case u.Planning == nil:
		return nil
	case u.IsObserved() && (u.Change.Steps[0].Op == plan.OpCreate || u.Change.Deletes()):
		return u.deleteIfAsked()
	case !u.IsObserved() && !u.isReversible(), !u.findCurrent():
		return nil
	}
	if u.Def.Undo != nil {
		return u.Def.Undo(&u)
	}
	return []plan.Block{u.BlockFor(u.Revertible())}
}

// IsObserved reports whether no run is known to have made the change. Its values and its ids are then those that the
// cloud has just shown, so they need no proof.
func (u *Undo) IsObserved() bool { return u.Run == nil }

// SentSteps gives the steps of the change that may have taken effect, with the ids of what the run has created.
func (u *Undo) SentSteps() (steps []plan.Step) {
	if u.IsObserved() {
		return u.Change.Steps
	}
	for _, step := range u.Change.Steps {
		if u.Run.WasSent(step) {
			steps = append(steps, step.Resolved(u.Run.Existing))
		}
	}
	return steps
}

// isReversible says what cannot be taken back: undo neither deletes nor creates.
func (u *Undo) isReversible() bool {
	isNew := u.Ref.CreatedBy != 0
	isAssumed := isNew && u.Run.Results[u.Ref.CreatedBy].IsAssumed
	u.Ref = u.Run.Existing(u.Ref)
	remedy := msgDestroy.With(u.Run.ID)
	switch {
	case u.Change.Creates() && u.Ref.ID == core.NoID:
		u.Warn(u.Origin, msgMayHaveBeenCreated.With().Fix(remedy))
	case isNew && (u.Ref.Kind != u.Ref.Kind.Main() || u.isGone()):
	case isAssumed:
		u.Warn(u.Origin, msgWasAssumed.With(u.Run.ID))
	case u.Change.Creates():
		u.Warn(u.Origin, msgWasCreated.With().Fix(remedy))
	case isNew:
		u.Warn(u.Origin, msgLimitsStay.With())
	case u.Change.Deletes() && u.Run.Outcome(u.Change).Status == history.StepSucceeded:
		u.Warn(u.Origin, msgWasDeleted.With(u.Run.ID))
	default:
		return true
	}
	return false
}

func (u *Undo) isGone() bool {
	_, status := u.Current(u.Def.Kind, u.Ref.ID)
	return status == core.Absent
}

// noteNameInUse explains how to undo a run that has renamed an object and then given its name to a new one.
func (u *Undo) noteNameInUse(name string) {
	if u.IsObserved() {
		return
	}
	for _, change := range u.Run.Plan.Changes {
		made := u.Run.Existing(change.Object)
		if !change.Creates() || made.Kind != u.Ref.Kind || made.Name != name || made.ID == core.NoID {
			continue
		}
		if _, status := u.Current(made.Kind, made.ID); status == core.Seen {
			u.Note(msgNameInUse.With(name, made, u.Run.ID, u.Run.ID, u.Run.ID))
		}
	}
}

func (u *Undo) findCurrent() bool {
	object, status := u.Current(u.Def.Kind, u.Ref.ID)
	switch status {
	case core.Seen:
		u.Ref.Name = object.Identity().Name
		u.SetObject(object)
		isUnread := func(edit plan.Edit) bool { return core.Lacks(object, edit.Field) }
		if slices.ContainsFunc(u.Change.Net(), isUnread) && !u.Has(u.Def.Kind, u.Ref.ID) {
			return false
		}
	case core.Absent:
		u.Warn(u.Origin, msgGoneSince.With())
	case core.Forbidden:
		u.Block(u.Origin, u.Hidden(u.Ref.Kind, core.NameOrID{ID: u.Ref.ID}))
	case core.Unread:
	}
	return status == core.Seen
}

// BlockFor gives the block that asks for the values from before the edits.
func (u *Undo) BlockFor(edits []plan.Edit) plan.Block {
	block := plan.Block{Kind: u.Def.Kind, Name: u.Ref.Name, Origin: u.Origin}
	if u.IsObserved() && !block.Kind.IsSingle() {
		block.Chosen = new(u.Ref.ID)
	} else if block.Kind.NamesRepeat() {
		block.Set(ID.Address(), value.Plain(u.Ref.ID.String()))
	}
	for _, edit := range edits {
		if edit.Field.Is(core.KeyName) {
			// By its id, because another object may have the old name by now.
			block.Chosen = new(u.Ref.ID)
			block.Set(NewName.Address(), edit.Before)
			u.noteNameInUse(edit.Before.Reveal())
		} else {
			block.Settings = append(block.Settings, plan.Setting{Field: edit.Field, Value: edit.Before})
		}
	}
	return block
}

// Revertible gives the edits that are still in place and can be taken back, but for those of the power state.
func (u *Undo) Revertible() []plan.Edit { return u.RevertibleIn(u.SentSteps()) }

// RevertibleIn is Revertible for some of the SentSteps.
func (u *Undo) RevertibleIn(steps []plan.Step) (edits []plan.Edit) {
	for _, step := range steps {
		if step.IsMove() || !step.Op.Writes() || step.Await == plan.AwaitChanged {
			continue
		}
		for _, edit := range step.Sets {
			now := u.Masker.Stored(edit.Field)
			if now.IsOpaque() && u.hasMadeSections(edit.Field) {
				// The undo removes those again.
				now = value.Value{}
			}
			edit.Before = u.oldValue(edit, now)
			if edit.Before.Equal(now) {
				continue
			}
			if problem := u.obstacle(edit, edit.MaskFound(now)); problem != nil {
				u.Warn(u.Origin, problem)
				continue
			}
			for _, lost := range edit.LosesSecrets {
				u.WarnOfLostSecret(lost)
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

// hasMadeSections reports whether the change has put sections in the place of a tag, and they are still as it left
// them.
func (u *Undo) hasMadeSections(tag core.Field) bool {
	made := u.Change.Net()
	isLeft := func(field core.Field) bool {
		key, _ := core.ParseSectionKey(field.Key)
		own := EditedTo(made, field)
		return key.Name != string(tag.Key) || own.Given && own.Value.Admits(u.Object.Value(field))
	}
	isChanged := func(field core.Field) bool { return !isLeft(field) }
	return tag.Section == core.SectionTags && !slices.ContainsFunc(u.Object.FieldsIn(core.SectionOther), isChanged)
}

// oldValue gives an edit's Before as a block has to ask for it now.
func (u *Undo) oldValue(edit plan.Edit, now value.Value) value.Value {
	// The history lacks the secrets within the old value, but the edit left them as they were.
	if secrets, fits := edit.After.Outline().SecretsIn(now); fits && edit.KeepsSecrets {
		return edit.Before.Outline().Fill(secrets)
	}
	// The object that it names may have been renamed since.
	if scalar, _ := u.Def.Scalar(edit.Field); edit.Was != nil && scalar.Refers != "" {
		if was, status := u.Current(scalar.Refers, *edit.Was); status == core.Seen {
			return value.Plain(was.Identity().Name)
		}
	}
	return edit.Before
}

func (u *Undo) obstacle(edit plan.Edit, now value.Value) *core.FindingText {
	field := edit.Field
	old := edit.Before.Reveal()
	line := u.Def.Field(field)
	switch {
	case edit.Before.IsSealed(), u.IsObserved() && strings.Contains(edit.Before.String(), value.Masked):
		return msgOldValueWasSecret.With(field)
	case u.IsObserved() && !u.canBeAskedFor(edit):
		return u.Unwritable(field)
	case !u.IsObserved() && !edit.After.Admits(now):
		return u.ChangedSince(field, edit.After, now)
	case !u.IsObserved() && u.Later.Since(u.Run, u.Change, field) != "":
		return u.SetSince(field)
	case edit.Names != nil && u.Lacks(edit.Names.Kind, old):
		return msgOldReferenceGone.With(field, now, edit.Names.Kind.Noun(), old)
	case u.isMemberGone(line, field):
		return msgOldMemberGone.With(field, field.Of[0])
	case !isWritable(line, edit):
		return u.Unwritable(field)
	case line.Irreversible != nil:
		return line.Irreversible(u, edit)
	}
	return nil
}

func (u *Undo) isMemberGone(line *Field, field core.Field) bool {
	members, isSet := line.Type.(Members)
	if !isSet {
		return false
	}
	_, status := u.Current(members.Kind, field.Of[0].ID)
	return status == core.Absent
}

func isWritable(line *Field, edit plan.Edit) bool {
	switch t := line.Type.(type) {
	case Records:
		return t.Accepts(edit.Before)
	case Keyed:
		return t.allows(edit.Field.Key, edit.Before)
	case Texts:
		return !edit.Before.IsOpaque() && t.NotLiteral(edit.Field, edit.Before.Reveal()).IsZero()
	}
	return !edit.Before.IsOpaque() && core.NotLiteral(edit.Field, edit.Before.Reveal()).IsZero()
}

// WarnOfLostSecret says that a part comes back without one of its keys.
func (u *Undo) WarnOfLostSecret(field core.Field) { u.Warn(u.Origin, msgOldValueWasSecret.With(field)) }

// Unwritable gives the problem of an old value that no request can ask for.
func (u *Undo) Unwritable(field core.Field) *core.FindingText {
	if u.IsObserved() {
		return msgCannotGoBack.With(field)
	}
	return msgOldValueUnwritable.With(field, u.Run.ID)
}

// ChangedSince gives the problem of a field that no longer holds what the run left there.
func (u *Undo) ChangedSince(field core.Field, left, now value.Value) *core.FindingText {
	return msgChangedSince.With(field, u.Def.Show(field, left), u.Def.Show(field, now))
}

// SetSince gives the problem of a field that a later run has written.
func (u *Undo) SetSince(field core.Field) *core.FindingText {
	return msgSetSince.With(field, u.Later.Since(u.Run, u.Change, field))
}

var (
	msgDestroy = core.DefineMessage("kind.destroy",
		"onetui destroy %s deletes all that the run has created.")
	msgMayHaveBeenCreated = core.DefineFinding(core.CodeIrreversible, "kind.may-have-been-created",
		"the run may have created it, and undo deletes nothing.",
		"")
	msgWasCreated = core.DefineFinding(core.CodeIrreversible, "kind.was-created",
		"the run created it, and undo deletes nothing.",
		"")
	msgNameInUse = core.DefineFinding(core.CodeIrreversible, "kind.name-in-use",
		"the run gave the name %s to the new %s, and undo deletes nothing.",
		"Run onetui undo %s --skip-blocked, then onetui destroy %s, and then onetui undo %s again.")
	msgWasAssumed = core.DefineFinding(core.CodeLeftOut, "kind.was-assumed",
		"the run found it by its name and treated it as new, so its values from before are not known.",
		"onetui history %s shows what was set. Change that back with onetui set, or delete the object.")
	msgLimitsStay = core.DefineFinding(core.CodeIrreversible, "kind.limits-stay",
		"the limits stay: the run created their owner, who would be left without any.",
		"")
	msgWasDeleted = core.DefineFinding(core.CodeIrreversible, "kind.was-deleted",
		"the run deleted it, and undo creates nothing.",
		"onetui history %s shows what was lost.")
	msgGoneSince = core.DefineFinding(core.CodeChangedSince, "kind.gone-since",
		"it no longer exists, and undo creates nothing.",
		"")
	msgOldValueWasSecret = core.DefineFinding(core.CodeIrreversible, "kind.old-value-was-secret",
		"the old value of %s was a secret, and was not stored.",
		"Set it again. For a key of a disk, a NIC or a range, that takes the server's own tools.")
	msgOldReferenceGone = core.DefineFinding(core.CodeIrreversible, "kind.old-reference-gone",
		"%s stays %s: there is no %s %s any more.",
		"")
	msgOldMemberGone = core.DefineFinding(core.CodeIrreversible, "kind.old-member-gone",
		"%s cannot come back: there is no %s any more.",
		"")
	msgOldValueUnwritable = core.DefineFinding(core.CodeIrreversible, "kind.old-value-unwritable",
		"the old value of %s cannot be written back as it was.",
		"onetui history %s shows it.")
	msgChangedSince = core.DefineFinding(core.CodeChangedSince, "kind.changed-since",
		"%s is left alone: the run made it %.200s, and it is now %.200s.",
		"")
	msgSetSince = core.DefineFinding(core.CodeChangedSince, "kind.set-since",
		"%s is left alone: run %s has set it since.",
		"")
)
