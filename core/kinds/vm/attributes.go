package vm

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// ignore is the desired state that leaves the VM's alone, whatever a vms block says.
const ignore core.PowerState = "ignore"

var powerSteps = kind.Ops(
	plan.OpCreate, model.OpPoweroff, model.OpPoweroffHard, model.OpUndeploy, model.OpUndeployHard, model.OpSuspend,
	model.OpStop,
	model.OpResume, model.OpHold, model.OpRelease, model.OpTerminate, model.OpTerminateHard, plan.OpWait,
	model.OpForceDelete,
)

func stateType() kind.Scalar {
	words := append(slices.Clone(core.DesiredStates()), ignore)
	scalar := kind.OneOf(words...)
	parseWord := scalar.Parse
	scalar.Stored = kind.Exactly(append(words, model.Pending, model.Done)...)
	scalar.Parse = func(literal kind.Literal) (value.Value, *kind.SpecError) {
		switch strings.ToLower(literal.Text) {
		case "terminated":
			return value.Value{}, kind.CannotBe(literal).
				Fix(`Other clouds mean "off" by it, OpenNebula means "deleted". To turn the VM off, use "poweroff".`)
		case "off", "shutdown", "halted":
			return value.Value{}, kind.CannotBe(literal).Fix(`Did you mean "poweroff"?`)
		}
		return parseWord(literal)
	}
	return scalar
}

func leavesHost(state plan.Edit, holder core.Ref) bool {
	end := core.PowerState(state.After.Reveal())
	return holder.Kind == model.KindHost && (end == model.Stopped || end == model.Undeployed)
}

var cpuType = kind.Scalar{
	Doc:    "a number of CPUs",
	Stored: kind.AmountForm,
	Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
		const least = 0.01
		const most = 100_000
		if n, ok := kind.NumberIn(literal, least); ok && n <= most {
			return value.Plain(value.Number(n)), nil
		}
		return value.Value{}, kind.CannotBe(literal).
			Fix("Give a number of CPUs from %v to %d, such as 0.5 or 2.", least, most)
	},
}

var expression = kind.OrNull(kind.Scalar{
	Doc:    "an expression, such as `\"RACK = r7\"`",
	Parse:  kind.Word.Parse,
	Quoted: true,
})

var restartText = kind.Scalar{
	Doc:    "any text, such as `\"2030-01\"`",
	Quoted: true,
	Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
		if literal.Text == "" || literal.Form == kind.FormBool {
			return value.Value{}, kind.CannotBe(literal).
				Fix(`Give a text that is new for each restart, such as "2030-01", or run onetui do restart.`)
		}
		return value.Plain(literal.Text), nil
	},
}

// isGeneratedTag reports whether the guest writes a tag, or an attribute of its own stands for it.
func isGeneratedTag(key core.Key) bool {
	return key == plan.ReadyField.Key || string(key) == model.KeyHostRequirements.ServerName() ||
		string(key) == model.KeyDatastoreRequirements.ServerName()
}

// labelType is a label in the one spelling that selectors compare.
var labelType = kind.Scalar{
	Doc:    "a label",
	Quoted: true,
	Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
		label, fault := kind.Word.Parse(literal)
		return value.Plain(string(model.LabelKey(label.Reveal()))), fault
	},
}

// checkBlock holds a block to the rules between its attributes.
func checkBlock(block *plan.Block) *kind.SpecError {
	const deletedByID = "a VM is deleted only by id: a name may come to mean another one."
	var fault *kind.SpecError
	at := core.KeyDelete
	switch {
	case block.Get(core.KeyState).Value == model.Done.Value():
		fault = kind.SpecErrorf("a VM is deleted only with delete.")
	case block.IsFleet() && block.Deletes() && len(block.Match.IDs()) == 0:
		fault = kind.SpecErrorf(deletedByID).Fix("Write match = { id = [...] }.")
	case block.IsFleet():
	case block.Deletes() && !block.Get(core.KeyID).Given && block.Chosen == nil:
		fault = kind.SpecErrorf(deletedByID).Fix("Add its id to the block; onetui export vm %q shows it.", block.Name)
	case block.Get(keyCreate).Value.IsTrue() && block.Get(model.KeyTemplate).Given:
		at = keyCreate
		fault = kind.SpecErrorf("create is for a VM without a template.").Fix("Remove one: template creates it too.")
	case block.Get(keyPending).Value.IsTrue() && !mayCreate(block):
		at = keyPending
		fault = kind.SpecErrorf("pending is for a VM that is created, and this block has no template.").
			Fix(`Add one or, for a VM that exists, use desired_state = "hold".`)
	}
	if fault != nil {
		fault.At = block.Get(at).Origin
	}
	return fault
}

// mayCreate reports whether a block creates its VM if that is missing.
func mayCreate(block *plan.Block) bool {
	return block.Get(model.KeyTemplate).Given || block.Get(keyCreate).Value.IsTrue()
}

// allowsText holds an edit of a text to what the server allows of a VM.
func allowsText(s *kind.Subject, edit plan.Edit, origin core.Origin) bool {
	if edit.Field.Section == core.SectionTags && strings.Contains(edit.After.Reveal(), core.PairSeparator) {
		s.Block(origin, kind.Mangled(edit.Field, msgBreaksContext.With(core.PairSeparator)))
		return false
	}
	return MayEdit(s, edit.Field, origin)
}

// MayEdit blocks the edit of a field that is closed to the caller, and reports whether it is open.
func MayEdit(s *kind.Subject, field core.Field, origin core.Origin) bool {
	return s.MayEdit(model.KindVM, field, origin)
}

// deletingStep gives the first step of a deletion but an unlock.
func deletingStep(change plan.Change) plan.Step {
	if len(change.Steps) > 1 && isAboutLock(change.Steps[0]) {
		return change.Steps[1]
	}
	return change.Steps[0]
}

// losses lists what goes with a VM that is deleted, which is what the deleting step relies on.
func losses(change plan.Change) (lines []string) {
	nouns := map[core.Key]string{
		model.KeyDisks:     "disk: ",
		model.KeySnapshots: "snapshot: ",
		model.KeyNetworks:  "address: ",
	}
	for _, condition := range deletingStep(change).Expects {
		noun := nouns[condition.Field.Key]
		if noun == "" || condition.Value.IsAbsent() {
			continue
		}
		for item := range strings.SplitSeq(condition.Value.Reveal(), "; ") {
			lines = append(lines, noun+strings.Replace(item, "(persistent)", "(persistent: its image stays)", 1))
		}
	}
	if from, _, _ := deletingStep(change).Transition(); from.HoldsMemory() {
		lines = append(lines, "what is in its memory")
	}
	return append(lines, "its context and tags")
}

var (
	msgBreaksContext = core.DefineMessage("vm.breaks-context",
		"holds %q, which would break a context that takes this tag")
)
