package vm

import (
	"cmp"
	"maps"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// restartField is the tag that remembers the last text of restart.
var restartField = core.Field{Section: core.SectionTags, Key: "ONEPLAN_RESTART"}

// restart is planned as a stop and a start. The server's own reboot leaves nothing that could be read back.
type restart struct {
	// stopsGuest says that the guest must pass through a state in which it is off.
	stopsGuest bool
	// tag remembers that afterwards.
	tag []plan.Edit
}

func restartOf(t *target) (r restart) {
	if wish := t.want.Tags[restartField.Key]; revertsRestart(t) && !t.vm.Value(restartField).Equal(wish.Value) {
		r.tag = []plan.Edit{{Field: restartField, Before: t.vm.Value(restartField), After: wish.Value}}
	}
	text := t.Want.Get(keyRestartOnce)
	remembered := plan.Edit{Field: restartField, Before: t.vm.Value(restartField), After: text.Value}
	isNews := text.Given && !remembered.Before.Equal(remembered.After)
	if !isNews && !t.Want.Get(keyRestartNow).Value.IsTrue() {
		return r
	}
	start := cmp.Or(t.vm.Resting, t.vm.State)
	end := t.want.State.Or(start)
	switch {
	case start == model.Transient, start == model.Failed, start == model.Unknown:
		// canMove says why not.
		r.stopsGuest = true
	case start.HoldsMemory() && start != model.Running && end == start && !t.want.AllowStarting.Value:
		t.Warn(text.Origin, msgNotRestarted.With(start))
		return r
	case start.HoldsMemory() && end.HoldsMemory():
		r.stopsGuest = true
	case !t.isNew && end == start:
		t.Note(msgRestartNeedless.With(start))
	}
	if isNews && t.Accept(remembered, text.Origin) {
		r.tag = []plan.Edit{remembered}
	}
	return r
}

// revertsRestart reports whether a revert gives the tag the text from before a restart. Nothing else may write the tag.
func revertsRestart(t *target) bool {
	return t.want.Tags[restartField.Key].Given && t.Want.Get(model.KeyRevert).Given
}

// tagEdits compares the tags, but for the one that restartOf sees to.
func tagEdits(t *target) []plan.Edit {
	wishes := t.want.Tags
	if revertsRestart(t) {
		wishes = maps.Clone(wishes)
		delete(wishes, restartField.Key)
	}
	return t.TextEdits(core.SectionTags, wishes)
}

var (
	msgNotRestarted = core.DefineFinding(core.CodeLeftOff, "vm.not-restarted",
		"it is not restarted: it is %s, and would have to be woken for that.",
		`Give desired_state = "running", or allow_starting_for_update = true.`)
	msgRestartNeedless = core.DefineFinding(core.CodeLeftOff, "vm.restart-needless",
		"it is %s and stays so. Its next start is a new boot anyway.", "")
)
