package app

import (
	"slices"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/spec"
)

// Source is what a proposal comes from. It can be used again, for a newer one.
// It has one of Request, Older, Undo, Resume, Destroy and Revert.
type Source struct {
	// Request is what specs or forms ask for. With Faults, it is as much of that as could be understood.
	Request *plan.Request  `json:"request,omitzero"`
	Faults  []core.Finding `json:"faults,omitzero"`
	// Secrets answers the questions for those that a stored Request lacks; see MissingSecrets.
	Secrets Answers `json:"secrets,omitzero"`
	// Older is a plan that was made earlier, and runs as it is. With SkipStale, it runs without what has changed since.
	Older     *plan.Plan `json:"-"`
	SkipStale bool       `json:"skip_stale,omitzero"`
	// Undo and Resume name a run.
	Undo   core.RunID `json:"undo,omitzero"`
	Resume core.RunID `json:"resume,omitzero"`
	// Destroy names the runs whose objects are to be deleted.
	Destroy []core.RunID `json:"destroy,omitzero"`
	// Revert holds the differences that are to be taken back. They must be those to the cloud as it is now.
	Revert []history.Difference `json:"revert,omitzero"`
	// Amendments are for a Request, an Undo, a Destroy or a Revert.
	Amendments Amendments `json:"amendments,omitzero"`
	// Former is the plan that the new one is made in place of, or nil. The new one keeps to its objects.
	Former *plan.Plan `json:"former,omitzero"`
}

// FromRequest gives the source of a request that has been read.
func FromRequest(request plan.Request) Source { return Source{Request: &request} }

// FromDraft gives the source of what forms have staged.
func FromDraft(draft *spec.Draft) Source {
	request, faults := draft.Request()
	return Source{Request: &request, Faults: faults}
}

// FromDifferences gives the source of a revert. With mayDelete it also deletes what has been added.
func FromDifferences(differences []history.Difference, mayDelete bool) Source {
	return Source{
		Revert:     append([]history.Difference{}, differences...),
		Amendments: Amendments{UndoDeletes: mayDelete},
	}
}

// CanAmend reports whether the source makes a new plan, and so takes amendments.
func (s Source) CanAmend() bool { return s.Older == nil && s.Resume == "" }

// SpecErrors are what is wrong with a spec itself, so that there is no plan.
type SpecErrors []core.Finding

func (f SpecErrors) Error() string { return "the spec has " + core.Count(len(f), "error") }

// Load reads a request on the caller's side, or gives its faults. It gets each secret that it needs from answer, which
// gives "" for one that is not at hand. An error is one that lies outside the request.
type Load func(answer func(Question) string) (plan.Request, []core.Finding, error)

// Loading gives the source with the request that load reads, for which its Secrets are the answers.
// Its error can be MissingSecrets.
func (s Source) Loading(load Load) (Source, error) {
	var asked Questions
	request, faults, err := load(func(question Question) string {
		asked.add(question)
		return s.Secrets.to(question, &asked)
	})
	if err == nil && s.Secrets.lackAny(&asked) {
		err = &MissingSecrets{asked}
	}
	s.Request = &request
	s.Faults = slices.Concat(s.Faults, faults)
	return s, err
}
