package spec

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// onFailureStop is the default.
const onFailureStop = "stop"

// RolloutFields are the attributes of a rollout block.
var RolloutFields = []kind.Field{
	{Name: "canary", Type: kind.Whole(0), Doc: "VMs that go first; any failure of theirs ends it"},
	{Name: "batch", Type: kind.Whole(1), Doc: "VMs that go at once, restarts too"},
	{Name: "pause", Type: kind.TimeOrZero, Doc: "between batches, as in 30s"},
	{Name: "max_failures", Type: kind.Whole(0), Doc: "it goes on through so many"},
	{Name: "confirm_canary", Type: kind.Boolean, Doc: "true waits for a person after the canaries"},
	{Name: "on_failure", Type: kind.OneOf(onFailureStop, plan.OnFailureUndo), Doc: "stop, or undo what it has changed"},
	{Name: "revert_to", Type: kind.Word, Doc: "a snapshot of this plan, for the undo"},
}

// RolloutOf gives the rollout that has those values of RolloutFields.
func RolloutOf(values value.Record) plan.Rollout {
	count := func(key core.Key) int { return int(core.ParseNumber(values[key])) }
	pause, _ := time.ParseDuration(values["pause"]) // one that is not given has no text
	return plan.Rollout{
		Canary:        count("canary"),
		Batch:         count("batch"),
		Pause:         value.Duration(pause),
		MaxFailures:   count("max_failures"),
		ConfirmCanary: values["confirm_canary"] == "true",
		OnFailure:     strings.TrimPrefix(values["on_failure"], onFailureStop),
		RevertTo:      values["revert_to"],
	}
}

// CheckRollout says what is wrong with a rollout as a whole, or gives nil.
func CheckRollout(rollout plan.Rollout) *kind.SpecError {
	switch {
	case rollout.RevertTo != "" && !rollout.Undoes():
		return kind.SpecErrorf("revert_to is a part of the undo.").Fix(`Give on_failure = "undo" too.`)
	case rollout.ConfirmCanary && rollout.Canary == 0:
		return kind.SpecErrorf("confirm_canary needs a canary.").Fix("Give canary = 1 too.")
	}
	return nil
}

// RolloutValues is the reverse of RolloutOf. It leaves out what is 0.
func RolloutValues(rollout plan.Rollout) value.Record {
	values := value.Record{
		"canary":         strconv.Itoa(rollout.Canary),
		"batch":          strconv.Itoa(rollout.Batch),
		"pause":          rollout.Pause.String(),
		"max_failures":   strconv.Itoa(rollout.MaxFailures),
		"confirm_canary": strconv.FormatBool(rollout.ConfirmCanary),
		"on_failure":     rollout.OnFailure,
		"revert_to":      rollout.RevertTo,
	}
	maps.DeleteFunc(values, func(_ core.Key, text string) bool {
		return slices.Contains([]string{"", "0", "0s", "false"}, text)
	})
	return values
}

func (d *decoder) rollout(written *hclsyntax.Block) core.Wish[plan.Rollout] {
	values := value.Record{}
	s := newSchema("a rollout block")
	s.leavesOutNulls = true
	for _, field := range RolloutFields {
		s.attributes[field.Name] = func(a attribute) {
			if value, ok := d.value(a, field.Type.(kind.Scalar)); ok {
				values[core.Key(field.Name)] = value.Reveal()
			}
		}
	}
	d.noLabel(written)
	d.walk(written.Body, s)
	if fault := CheckRollout(RolloutOf(values)); fault != nil {
		d.invalid(d.at(written.TypeRange), fault)
	}
	return core.Want(RolloutOf(values), d.at(written.TypeRange))
}
