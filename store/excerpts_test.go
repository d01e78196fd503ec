package store

import (
	"fmt"
	"reflect"
	"testing"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func TestAnExcerptHasWhatTheWholeRunHasOfAnObject(t *testing.T) {
	const count = 2 * mostWithoutExcerpts
	s := open(t, newPath(t))
	run := newRun("r1", "vm", value.Plain("x"))
	step := run.Plan.Changes[0].Steps[0]
	run.Plan.Changes = nil
	for i := range count {
		step.ID = core.StepID(i + 1)
		object := core.Ref{Kind: model.KindVM, ID: core.ID(100 + i), Name: fmt.Sprint("vm", i)}
		run.Plan.Changes = append(run.Plan.Changes, plan.Change{Object: object, Steps: []plan.Step{step}})
		run.Plan.Findings = append(run.Plan.Findings, core.Finding{Object: object, Severity: core.Note})
	}
	must(t, s.Claim(t.Context(), run))
	must(t, s.Begin(t.Context(), run))
	for _, change := range run.Plan.Changes {
		must(t, s.Record(t.Context(), run.ID, history.StepResult{Step: change.Last(), Status: history.StepSucceeded}))
	}
	whole := runs(t, s, history.RunFilter{})[0]
	for object, at := range map[string]int{"": 0, "vm7": 7, "109": 9} {
		part := runs(t, s, history.RunFilter{Kind: model.KindVM, Object: object, Excerpts: true})[0]
		id := core.StepID(at + 1)
		got := []any{part.Plan.Changes, part.Plan.Findings, part.Plan.Omitted, part.Plan.Cloud, part.Results}
		want := []any{
			whole.Plan.Changes[at : at+1], whole.Plan.Findings[at : at+1], count - 1, whole.Plan.Cloud,
			map[core.StepID]history.StepResult{id: whole.Results[id]},
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", object, got, want)
		}
	}
}
