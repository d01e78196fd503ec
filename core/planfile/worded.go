package planfile

import (
	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Worded is a plan with sentences in place of its messages. That is what --json prints, and what format 1 stored.
type Worded struct {
	plan.Plan
	Changes  []WordedChange  `json:"changes"`
	Findings []WordedFinding `json:"findings"`
}

// WordedChange is a change of a Worded plan.
type WordedChange struct {
	plan.Change
	// Detail tells the object from others of its name, as in "owner ops".
	Detail string       `json:"detail,omitempty"`
	Steps  []WordedStep `json:"steps"`
}

// WordedStep is a step of a Worded plan.
type WordedStep struct {
	plan.Step
	Sets []WordedEdit `json:"sets"`
	Note string       `json:"note,omitempty"`
}

// WordedEdit is an edit of a Worded plan.
type WordedEdit struct {
	plan.Edit
	Remark string `json:"remark,omitempty"`
}

// WordedFinding is a finding of a Worded plan.
type WordedFinding struct {
	core.Finding
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

const ownerDetail = "owner "

// InWords gives a plan with its sentences.
func InWords(plan *plan.Plan) Worded {
	worded := Worded{Plan: *plan, Changes: []WordedChange{}, Findings: []WordedFinding{}}
	for _, change := range plan.Changes {
		worded.Changes = append(worded.Changes, changeInWords(change))
	}
	for _, finding := range plan.Findings {
		worded.Findings = append(worded.Findings, WordedFinding{
			finding, finding.Message.Whole(), finding.Remedy.String(),
		})
	}
	return worded
}

func changeInWords(change plan.Change) WordedChange {
	worded := WordedChange{Change: change}
	if change.Owner != "" {
		worded.Detail = ownerDetail + change.Owner
	}
	for _, step := range change.Steps {
		edits := []WordedEdit{}
		for _, edit := range step.Sets {
			if edit.Before.IsOpaque() && !edit.Before.IsSecret() {
				edit.Before = value.Plain(edit.Before.String())
			}
			edits = append(edits, WordedEdit{edit, edit.Remark.String()})
		}
		worded.Steps = append(worded.Steps, WordedStep{step, edits, step.Note.String()})
	}
	return worded
}
