package cli

import (
	"io"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/preview"
)

// planDocument is what plan --json prints.
type planDocument struct {
	planfile.Worded
	Blocked bool        `json:"blocked"`
	Totals  plan.Totals `json:"totals"`
}

func planDocumentOf(plan *plan.Plan) planDocument {
	return planDocument{planfile.InWords(plan), plan.Blocked(), plan.Totals()}
}

// runDocument is what apply --json prints, and history --json for each run.
type runDocument struct {
	ID         core.RunID        `json:"id,omitempty"`
	Status     history.RunStatus `json:"status"`
	Name       string            `json:"name,omitempty"`
	Message    string            `json:"message,omitempty"`
	User       string            `json:"user,omitempty"`
	From       string            `json:"from,omitempty"`
	Started    time.Time         `json:"started,omitzero"`
	Finished   time.Time         `json:"finished,omitzero"`
	Resumes    []history.Actor   `json:"resumes,omitempty"`
	ApprovedBy string            `json:"approved_by,omitempty"`
	Reviews    []reviewDocument  `json:"reviews,omitempty"`
	// Steps have each step's latest result, and Attempts all of them.
	Steps    []stepDocument    `json:"steps"`
	Attempts []attemptDocument `json:"attempts,omitempty"`
	Undos    []undoDocument    `json:"undos,omitempty"`
	Outputs  plan.OutputValues `json:"outputs,omitempty"`
	// FollowUps are the runs that have followed it without a new question.
	FollowUps []runDocument `json:"sequels,omitempty"`
	Plan      planDocument  `json:"plan"`
}

type attemptDocument struct {
	history.Actor
	Status      history.RunStatus `json:"status,omitempty"`
	Finished    time.Time         `json:"finished,omitzero"`
	CancelledBy *history.Actor    `json:"cancelled_by,omitempty"`
	Steps       []stepDocument    `json:"steps"`
	Window      plan.Window       `json:"window,omitzero"`
	Why         string            `json:"why,omitempty"`
	Signals     []history.Signal  `json:"signals,omitempty"`
}

type undoDocument struct {
	Run core.RunID `json:"run"`
	history.Actor
	Status history.RunStatus `json:"status"`
}

type stepDocument struct {
	ID       core.StepID        `json:"id"`
	Object   core.Ref           `json:"object"`
	Op       plan.Op            `json:"op"`
	Status   history.StepStatus `json:"status"`
	Started  time.Time          `json:"started,omitzero"`
	Finished time.Time          `json:"finished,omitzero"`
	Message  string             `json:"message,omitempty"`
	Warning  string             `json:"warning,omitempty"`
}

func runDocumentOf(run *history.Run) runDocument {
	document := runDocument{
		ID:         run.ID,
		Status:     run.Status,
		Name:       run.Name,
		Message:    run.Message,
		Finished:   run.Finished,
		Steps:      stepDocumentsOf(run, run.Results),
		Plan:       planDocumentOf(run.Plan),
		ApprovedBy: approverOf(run),
		Reviews:    reviewDocumentsOf(run.Reviews),
	}
	for i, a := range run.Attempts {
		document.Outputs = a.Outputs
		if i == 0 {
			document.User = a.By.User
			document.From = a.By.From
			document.Started = a.By.At
		} else {
			document.Resumes = append(document.Resumes, a.By)
		}
		document.Attempts = append(document.Attempts, attemptDocument{
			a.By,
			a.Status,
			a.Finished,
			a.CancelledBy,
			stepDocumentsOf(run, a.Results), a.Window, preview.WhyOf(a).String(), a.Signals,
		})
	}
	document.FollowUps = runDocumentsOf(run.FollowUps)
	for _, undo := range run.Undos {
		document.Undos = append(document.Undos, undoDocument{undo.Run, undo.By, undo.Status})
	}
	return document
}

func stepDocumentsOf(run *history.Run, results map[core.StepID]history.StepResult) []stepDocument {
	documents := []stepDocument{}
	for _, change := range run.Plan.Changes {
		for _, step := range change.Steps {
			result := results[step.ID]
			if result.Status == "" {
				continue
			}
			documents = append(documents, stepDocument{
				ID:       step.ID,
				Object:   run.Resolve(change.Object),
				Op:       step.Op,
				Status:   result.Status,
				Started:  result.Started,
				Finished: result.Finished,
				Message:  result.Message.String(),
				Warning:  result.Warning.String(),
			})
		}
	}
	return documents
}

func runDocumentsOf(runs []*history.Run) []runDocument {
	documents := make([]runDocument, len(runs))
	for i, run := range runs {
		documents[i] = runDocumentOf(run)
	}
	return documents
}

// unrunDocumentOf stands for the run of a plan that has none, being blocked or empty.
func unrunDocumentOf(plan *plan.Plan, outputs plan.OutputValues) runDocument {
	run := &history.Run{Plan: plan, Status: "unchanged"}
	if plan.Blocked() {
		run.Status = "blocked"
	}
	document := runDocumentOf(run)
	document.Outputs = outputs
	return document
}

// document is all that a command prints as JSON.
type document interface {
	planDocument | runDocument | changesDocument | []runDocument | []rowDocument | []savedPlanDocument |
		[]problemDocument | []cloudDocument
}

func writeJSON[D document](out io.Writer, document D) error {
	encoded, err := core.JSON(document)
	if err == nil {
		_, err = out.Write(encoded)
	}
	return err
}
