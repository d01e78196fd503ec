package app

import (
	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/spec"
)

// Load reads a request, or gives its faults. It gets each secret that it needs from answer, which gives "" for one
// that is not at hand. An error is one that lies outside the request.
type Load func(answer func(Question) string) (plan.Request, []core.Finding, error)

// Source is what a proposal comes from. It can be used again, for a newer one.
// It has one of Load, Older, Undo, Resume, Destroy and Revert.
type Source struct {
	Load Load
	// Older is a plan that was made earlier, and runs as it is. With SkipStale, it runs without what has changed since.
	Older     *plan.Plan
	SkipStale bool
	// Undo and Resume name a run.
	Undo, Resume core.RunID

	// Destroy names the runs whose objects are to be deleted.
	Destroy []core.RunID
	// Revert holds the differences that are to be taken back. They must be those to the cloud as it is now.
	Revert []history.Difference
	// Amendments are for a Load, an Undo, a Destroy or a Revert.
	Amendments Amendments
	// Former is the plan that the new one is made in place of, or nil. The new one keeps to its objects.
	Former *plan.Plan
	// Secrets answers the questions of a Load.
	Secrets Answers
}

// FromRequest gives the source of a request that has been read.
func FromRequest(request plan.Request) Source {
	return Source{Load: func(func(Question) string) (plan.Request, []core.Finding, error) { return request, nil, nil }}
}

// FromDraft gives the source of what forms have staged. The draft must not change afterwards.
func FromDraft(draft *spec.Draft) Source {
	return Source{Load: func(func(Question) string) (plan.Request, []core.Finding, error) {
		request, faults := draft.Request()
		return request, faults, nil
	}}
}

// FromDifferences gives the source of a revert. With mayDelete it also deletes what has been added.
func FromDifferences(differences []history.Difference, mayDelete bool) Source {
	return Source{Revert: append([]history.Difference{}, differences...),
		Amendments: Amendments{UndoDeletes: mayDelete}}
}

// CanAmend reports whether the source makes a new plan, and so takes amendments.
func (s Source) CanAmend() bool {
	return s.Load != nil || s.Undo != "" || s.Destroy != nil || s.Revert != nil
}

// SpecErrors are what is wrong with a spec itself, so that there is no plan.
type SpecErrors []core.Finding

func (f SpecErrors) Error() string { return "the spec has " + core.Count(len(f), "error") }

// load gives the amended request. Its error can be MissingSecrets.
// With faults, the request is what could be understood.
func (s Source) load() (plan.Request, SpecErrors, error) {
	var asked Questions
	request, faults, err := s.Load(func(question Question) string {
		asked.add(question)
		return s.Secrets.to(question, &asked)
	})
	if err != nil {
		return request, nil, err
	}
	if s.Secrets.lackAny(&asked) {
		return request, nil, &MissingSecrets{asked}
	}
	return s.Amendments.amend(request), faults, nil
}
