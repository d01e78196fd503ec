package cli

import (
	"io"
	"time"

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
	Name     string         `json:"name,omitempty"`
	Message  string         `json:"message,omitempty"`
	User     string         `json:"user,omitempty"`
	From     string         `json:"from,omitempty"`
	Started  time.Time      `json:"started,omitzero"`
	Finished time.Time      `json:"finished,omitzero"`
	Resumes  []core.Actor   `json:"resumes,omitempty"`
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
	document := runDocument{
		ID: run.ID, Status: run.Status, Name: run.Name, Message: run.Message, Finished: run.Finished,
		Steps: []stepDocument{}, Plan: planDocumentOf(run.Plan),
	}
	if len(run.Actors) > 0 {
		first := run.Actors[0]
		document.User, document.From, document.Started, document.Resumes = first.User, first.From, first.At, run.Actors[1:]
	}
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			if r := run.Results[step.ID]; r.Status != "" {
				document.Steps = append(document.Steps, stepDocument{step.ID, run.Resolve(change.Object), step.Op, r.Status, r.Started, r.Finished, r.Message, r.Warning})
			}
		}
	}
	return document
}

func runDocumentsOf(runs []*core.Run) []runDocument {
	documents := make([]runDocument, len(runs))
	for i, run := range runs {
		documents[i] = runDocumentOf(run)
	}
	return documents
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
	encoded, err := core.JSON(document)
	if err == nil {
		_, err = out.Write(encoded)
	}
	return err
}
