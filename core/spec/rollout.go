package spec

import (
	"maps"
	"strconv"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
)

// RolloutFields are the attributes of a rollout block.
var RolloutFields = []kind.Field{
	{Name: "canary", Type: kind.Whole(0), Doc: "VMs that go first; any failure of theirs ends it"},
	{Name: "batch", Type: kind.Whole(1), Doc: "VMs that go at once, restarts too"},
	{Name: "pause", Type: kind.TimeOrZero, Doc: "between batches, as in 30s"},
	{Name: "max_failures", Type: kind.Whole(0), Doc: "it goes on through so many"},
}

// RolloutOf gives the rollout that has those values of RolloutFields.
func RolloutOf(values core.Record) core.Rollout {
	count := func(key core.Key) int { return int(core.ParseNumber(values[key])) }
	pause, _ := time.ParseDuration(values["pause"]) // one that is not given has no text
	return core.Rollout{
		Canary:      count("canary"),
		Batch:       count("batch"),
		Pause:       core.Duration(pause),
		MaxFailures: count("max_failures"),
	}
}

// RolloutValues is the reverse of RolloutOf. It leaves out what is 0.
func RolloutValues(rollout core.Rollout) core.Record {
	values := core.Record{
		"canary":       strconv.Itoa(rollout.Canary),
		"batch":        strconv.Itoa(rollout.Batch),
		"pause":        rollout.Pause.String(),
		"max_failures": strconv.Itoa(rollout.MaxFailures),
	}
	maps.DeleteFunc(values, func(_ core.Key, text string) bool { return text == "0" || text == "0s" })
	return values
}

func (d *decoder) rollout(written *hclsyntax.Block) core.Wish[core.Rollout] {
	values := core.Record{}
	s := newSchema("a rollout block")
	for _, field := range RolloutFields {
		s.attributes[field.Name] = func(a attribute) {
			if value, ok := d.value(a, field.Type.(kind.Scalar)); ok {
				values[core.Key(field.Name)] = value.Reveal()
			}
		}
	}
	d.noLabel(written)
	d.walk(written.Body, s)
	return core.Want(RolloutOf(values), d.at(written.TypeRange))
}
