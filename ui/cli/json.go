package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"oneplan/core"
	"oneplan/core/preview"
)

// planDocument is what plan --json prints.
type planDocument struct {
	*core.Plan
	Blocked bool           `json:"blocked"`
	Totals  preview.Totals `json:"totals"`
}

func planDocumentOf(plan *core.Plan) planDocument {
	return planDocument{plan, plan.Blocked(), preview.TotalsOf(plan)}
}

// runDocument is what apply --json prints, and history --json for each run.
type runDocument struct {
	ID       core.RunID     `json:"id,omitempty"`
	Status   core.RunStatus `json:"status"`
	User     string         `json:"user,omitempty"`
	Started  time.Time      `json:"started,omitzero"`
	Finished time.Time      `json:"finished,omitzero"`
	Steps    []stepDocument `json:"steps"`
	Plan     planDocument   `json:"plan"`
}

type stepDocument struct {
	ID       core.StepID     `json:"id"`
	Object   core.Ref        `json:"object"`
	Op       core.Op         `json:"op"`
	Status   core.StepStatus `json:"status"`
	Started  time.Time       `json:"started,omitzero"`
	Finished time.Time       `json:"finished,omitzero"`
	Message  string          `json:"message,omitempty"`
	Warning  string          `json:"warning,omitempty"`
}

func runDocumentOf(run *core.Run) runDocument {
	document := runDocument{run.ID, run.Status, run.User, run.Started, run.Finished, []stepDocument{}, planDocumentOf(run.Plan)}
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			if r, reached := run.Results[step.ID]; reached {
				document.Steps = append(document.Steps, stepDocument{step.ID, change.Object, step.Op, r.Status, r.Started, r.Finished, r.Message, r.Warning})
			}
		}
	}
	return document
}

// unrunDocumentOf stands for the run of a plan that has none, being blocked or empty.
func unrunDocumentOf(plan *core.Plan) runDocument {
	run := &core.Run{Plan: plan, Status: "unchanged"}
	if plan.Blocked() {
		run.Status = "blocked"
	}
	return runDocumentOf(run)
}

func writeJSON[D planDocument | runDocument | []runDocument](out io.Writer, document D) error {
	encoded, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	// The encoder leaves DEL, the C1 controls and the bidirectional overrides for a terminal to act on.
	var text strings.Builder
	for _, r := range string(encoded) {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(out, text.String())
	return err
}
