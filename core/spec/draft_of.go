package spec

import (
	"slices"
	"strconv"

	"oneplan/core"
)

// Typed gives a value of the cloud's as a person would type it.
func Typed(field core.Field, value core.Value) core.Value {
	if value.IsAbsent() || field.HoldsText() {
		return value
	}
	return core.Plain(cpuUnit.ReplaceAllString(field.Unit().Show(value), ""))
}

// DraftOf gives the spec that asks for what a plan brings about, with the consents that its steps imply.
// For the order of its fleets, see core.Intents.PacedLike.
func DraftOf(plan *core.Plan) *Draft {
	var d Draft
	d.PutRollout(plan.Rollout)
	for _, change := range plan.Changes {
		if change.Object.Kind == core.KindDrain {
			change.Object.Kind = core.KindHost
		}
		put := func(key core.Key, text string) { d.Put(Setting{change.Object, core.Field{Key: key}, core.Plain(text)}) }
		for _, edit := range change.Net() {
			items := itemSettings(change.Object, edit)
			for _, setting := range items {
				d.Put(setting)
			}
			if setting, isWished := settingOf(change, edit); isWished && len(items) == 0 {
				d.Put(setting)
			}
		}
		if owner := change.Object.Owner; owner != "" {
			put(core.KeyOwner, owner)
		}
		putTimes(change, put)
		d.putWaitFor(change)
		cost := change.Cost()
		state, _ := d.Get(change.Object, core.Field{Key: core.KeyState})
		for key, implied := range map[core.Key]bool{
			KeyAllowStopping: change.Restarts(), KeyRestart: change.Restarts() && slices.ContainsFunc(change.Steps, func(s core.Step) bool { return s.Op == core.OpUpdateContext }),

			KeyAllowStarting: change.Starts() && state != core.Running.Value(),
		} {
			if implied {
				put(key, "true")
			}
		}
		if slices.Contains(cost, core.StopsHard) {
			put(KeyShutdown, string(core.ShutdownHard))
		} else if slices.Contains(cost, core.MayStopHard) {
			put(KeyShutdown, string(core.ShutdownGracefulThenHard))
		}
	}
	return &d
}

// settingOf gives the attribute that asks for an edit. It is false for one that comes with another.
func settingOf(change core.Change, edit core.Edit) (Setting, bool) {
	object, field := change.Object, edit.Field
	word := func(key core.Key, text string) (Setting, bool) {
		return Setting{object, core.Field{Key: key}, core.Plain(text)}, true
	}
	switch {
	case field.Is(core.KeyMayCreate), field.Is(core.KeyContents):
		return Setting{}, false
	case change.Deletes() && field.Section == "":
		return word(core.KeyDelete, "true")
	case field.Is(core.KeyRunningVMs):
		return word(core.KeyDrain, string(core.DrainRunning))
	case field.Is(core.KeyVMs):
		return word(core.KeyDrain, string(core.DrainAll))
	case field.Section == core.SectionAdminOf:
		return Setting{field.Of[0], core.Field{Section: core.SectionAdmins, Of: []core.Ref{object}}, edit.After}, true
	case !edit.Formula.IsAbsent():
		return Setting{object, field, edit.Formula}, true
	}
	return Setting{object, field, Typed(field, edit.After)}, true
}

// putTimes keeps the timeout and the grace of a VM's steps, where they are not the defaults.
func putTimes(change core.Change, put func(core.Key, string)) {
	for i, step := range change.Steps {
		switch isGrace := i+1 < len(change.Steps) && change.Steps[i+1].When == core.OnTimeout; {
		case change.Object.Kind != core.KindVM || step.Await == core.AwaitStored || step.IsAboutGuest():
		case isGrace && step.Timeout != core.Duration(core.DefaultShutdownGrace):
			put(KeyShutdownGrace, step.Timeout.String())
		case !isGrace && step.Timeout != core.Duration(core.DefaultVMTimeout):
			put(KeyTimeout, step.Timeout.String())
		}
	}
}

func (d *Draft) putWaitFor(change core.Change) {
	put := func(key core.Key, text string) {
		d.Put(Setting{change.Object, core.Field{Section: SectionWaitFor, Key: key}, core.Plain(text)})
	}
	block := change.WaitFor
	if block == nil {
		return
	}
	if block.Ready != nil {
		put(KeyReady, strconv.FormatBool(*block.Ready))
	}
	if block.Delay != nil {
		put(KeyDelay, block.Delay.String())
	}
	if block.Timeout != nil {
		put(KeyTimeout, block.Timeout.String())
	}
}

// PutRollout sets the plan's rollout, unless that is nil.
func (d *Draft) PutRollout(r *core.Rollout) {
	if r == nil {
		return
	}
	for i, text := range []string{strconv.Itoa(r.Canary), strconv.Itoa(r.Batch), r.Pause.String(), strconv.Itoa(r.MaxFailures)} {
		if text != "0" && text != "0s" {
			d.Put(Setting{RolloutRef, core.Field{Key: RolloutKeys[i]}, core.Plain(text)})
		}
	}
}
