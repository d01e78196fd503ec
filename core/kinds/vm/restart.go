package vm

import (
	"cmp"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// restartField is the tag that remembers the last text of restart.
var restartField = core.Field{Section: core.SectionTags, Key: "ONEPLAN_RESTART"}

// restarter plans a restart as a stop and a start. The server's own reboot leaves nothing that could be read back.
type restarter struct{ *target }

// plan settles whether the guest must pass through a state in which it is off, and what the tag is to remember.
func (r restarter) plan() {
	text := r.Want.Get(keyRestartOnce)
	remembered := plan.Edit{Field: restartField, Before: r.vm.Value(restartField), After: text.Value}
	isNews := text.Given && !remembered.Before.Equal(remembered.After)
	if !isNews && !r.Want.Get(keyRestartNow).Value.IsTrue() {
		return
	}
	start := cmp.Or(r.vm.Resting, r.vm.State)
	end := r.want.State.Or(start)
	switch {
	case start == core.Transient, start == core.Failed, start == core.Unknown:
		// canMove says why not.
		r.restarts = true
	case start.HoldsMemory() && start != core.Running && end == start && !r.want.AllowStarting.Value:
		r.Warn(text.Origin, msgNotRestarted.With(start))
		return
	case start.HoldsMemory() && end.HoldsMemory():
		r.restarts = true
	case !r.isNew && end == start:
		r.Note(msgRestartNeedless.With(start))
	}
	if isNews && r.Accept(remembered, text.Origin) {
		r.restartTag = []plan.Edit{remembered}
	}
}

// takeBackTag lets a revert give the tag the text from before a restart that it undoes. Nothing else may write the tag.
func (r restarter) takeBackTag() {
	wish := r.want.Tags[restartField.Key]
	if !wish.Given || !r.Want.Get(model.KeyRevert).Given {
		return
	}
	delete(r.want.Tags, restartField.Key)
	if now := r.vm.Value(restartField); !now.Equal(wish.Value) {
		r.restartTag = []plan.Edit{{Field: restartField, Before: now, After: wish.Value}}
	}
}

var (
	msgNotRestarted = core.DefineFinding(core.CodeLeftOff, "vm.not-restarted",
		"it is not restarted: it is %s, and would have to be woken for that.",
		`Give desired_state = "running", or allow_starting_for_update = true.`)
	msgRestartNeedless = core.DefineFinding(core.CodeLeftOff, "vm.restart-needless",
		"it is %s and stays so. Its next start is a new boot anyway.", "")
)
