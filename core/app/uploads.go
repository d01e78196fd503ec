package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/planner"
)

// ProposeUntrusted is Propose for a source that has come over the network. It holds that to what a front end could
// have sent. An Older plan must have been read by planfile.Decode.
func (s Session) ProposeUntrusted(ctx context.Context, source Source, listen Listener) (*Proposal, error) {
	if err := s.checkSource(ctx, source); err != nil {
		return nil, err
	}
	proposal, err := s.Propose(ctx, source, listen)
	if err == nil {
		proposal.isUpload = source.Older != nil
	}
	return proposal, err
}

func (s Session) checkSource(ctx context.Context, source Source) error {
	if err := planner.ValidateRequest(cmp.Or(source.Request, &plan.Request{})); err != nil && source.Faults == nil {
		return InputError(fmt.Sprintf("no spec could ask for this: %v", err))
	}
	amended := source.Amendments.amend(plan.Request{})
	for code := range source.Amendments.Consents {
		if _, isConsent := core.Consents[code]; !isConsent {
			return InputError(fmt.Sprintf("there is no consent %.50q", code))
		}
	}
	if err := planner.ValidateRequest(&amended); err != nil {
		return InputError(fmt.Sprintf("no preview could be amended so: %v", err))
	}
	for _, difference := range source.Revert {
		def := kinds.Of(difference.Object.Kind)
		if def == nil || slices.ContainsFunc(difference.Edits,
			func(e plan.Edit) bool { return def.Field(e.Field) == nil }) {
			return InputError("a change that is to be reverted has an unknown kind or field")
		}
	}
	if source.Older != nil {
		return s.checkUpload(ctx, source.Older)
	}
	if source.Request == nil {
		return nil
	}
	// They are shown to whoever reviews the plan, as its author's words.
	for i, warning := range source.Request.Warnings {
		if warning.Severity == core.Blocker {
			source.Request.Warnings[i].Severity = core.Warning
		}
	}
	return s.checkRunsAreVisible(ctx, source.Request.Destroys)
}

// checkUpload requires that the caller sees a plan's objects, and that each has the owner that it is shown with.
func (s Session) checkUpload(ctx context.Context, p *plan.Plan) error {
	if _, err := s.siteOf(ctx, p); err != nil {
		return err
	}
	objects, err := engine.ReadAll(ctx, s.Cloud, p)
	if err != nil {
		return err
	}
	for i, change := range p.Changes {
		if objects[i] != nil && !change.Creates() && change.Owner != core.OwnerOf(objects[i]) {
			return InputError(fmt.Sprintf("the file is wrong about %s, which it shows with the owner %.100q; plan "+
				"again",
				change.Object, change.Owner))
		}
	}
	return s.checkRunsAreVisible(ctx, p.Destroys)
}

// checkRunsAreVisible keeps a caller from having another's run recorded as destroyed.
func (s Session) checkRunsAreVisible(ctx context.Context, runs []core.RunID) error {
	for _, id := range runs {
		_, err := oneRun(ctx, s, history.RunFilter{ID: id, Excerpts: true})
		if errors.Is(err, core.ErrAbsent) {
			return InputError(fmt.Sprintf("it deletes what run %.20s has created, and you see no such run here", id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dropOutputs is for an upload that somebody else may apply. Outputs are read as that person, and could show the
// uploader an object that is hidden from them.
func dropOutputs(p *plan.Plan) {
	if p.Request != nil {
		request := *p.Request
		request.Outputs = plan.Outputs{}
		p.Request = &request
	}
}
