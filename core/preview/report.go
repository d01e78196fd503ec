package preview

import (
	"cmp"
	"strings"
	"time"

	"oneplan/core"
)

// Report gives all that is known of a run, for the objects that pass the test.
func Report(run *core.Run, about func(core.Ref) bool, paint Painter) string {
	return Heading(run, paint) + "\n" + objectsOf(run, about, paint)
}

// Heading says which run this is, and how it stands.
func Heading(run *core.Run, paint Painter) string {
	return headline(run, paint) + "\n" + FactsText(RunFacts(run), paint)
}

func objectsOf(run *core.Run, about func(core.Ref) bool, paint Painter) string {
	var blocks []string
	// A preview's first entries are the plan's changes, in order.
	for i, entry := range Of(run.Plan).Entries {
		if !about(entry.Object) {
			continue
		}
		entry.Steps = nil
		block := entry.Text(paint)
		if i < len(run.Plan.Changes) {
			block += stepsOf(run, run.Plan.Changes[i], paint)
		}
		blocks = append(blocks, block)
	}
	return strings.Join(blocks, "\n")
}

func stepsOf(run *core.Run, change core.Change, paint Painter) string {
	var text strings.Builder
	for _, step := range change.Steps {
		result, at := run.Results[step.ID], "--:--:--"
		if began := cmp.Or(result.Started, result.Sent); !began.IsZero() {
			at = began.Local().Format(time.TimeOnly)
		}
		text.WriteString(indent + paint(Faint, at) + "  " + StepLine(step, result, paint) + "\n")
	}
	return text.String()
}
