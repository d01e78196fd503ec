package preview

import (
	"fmt"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// PruningText says who has removed what from the history.
func PruningText(record history.Pruning) string {
	text := fmt.Sprintf("At %s, %s pruned the history up to %s: %s and %s were removed.", plan.Moment(record.By.At),
		record.By.User, plan.Moment(record.Before), core.Count(record.Runs, "run"),
		core.Count(record.Plans, "unused plan"))
	if record.Masked > 0 {
		text += fmt.Sprintf(" Secrets in clear were removed from %s of release 0.1.", core.Count(record.Masked, "plan"))
	}
	return Safe(text)
}
