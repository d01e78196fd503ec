package app

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Amendments are what a person adds to a request from its preview. The zero Amendments add nothing.
type Amendments struct {
	// Consents gives the objects that have each consent. For an undo or a revert, a consent is for all objects.
	Consents    map[core.Code][]core.Ref `json:"consents,omitzero"`
	SkipBlocked bool                     `json:"skip_blocked,omitzero"`
	// UndoDeletes has an undo delete the disks and snapshots that its run has made, and a revert all that is new.
	UndoDeletes bool `json:"undo_deletes,omitzero"`
	// Rollout, once it is Given, takes the place of the request's own. Its Value is nil for none.
	Rollout core.Wish[*plan.Rollout] `json:"rollout,omitzero"`
	// Window becomes a part of the plan.
	Window plan.Window `json:"window,omitzero"`
}

// Consenting gives the amendments with the consent that blockers of that code ask for.
func (a Amendments) Consenting(code core.Code, objects ...core.Ref) Amendments {
	consents := map[core.Code][]core.Ref{}
	maps.Copy(consents, a.Consents)
	consents[code] = slices.Concat(consents[code], objects)
	a.Consents = consents
	return a
}

func (a Amendments) amend(request plan.Request) plan.Request {
	for code, objects := range core.Sorted(a.Consents) {
		request = withConsent(request, core.Consents[code], objects)
	}
	request.SkipBlocked = a.SkipBlocked
	if a.Rollout.Given {
		request.Rollouts = nil
	}
	if a.Rollout.Value != nil {
		request.Rollouts = []core.Wish[plan.Rollout]{core.Want(*a.Rollout.Value, core.Origin{})}
	}
	return request
}

func withConsent(request plan.Request, consent core.Key, objects []core.Ref) plan.Request {
	request = request.Clone()
	named := map[string]bool{}
	for _, object := range objects {
		named[object.Name] = true
	}
	// An express "false" would conflict. Without it, another object of the same name still has no consent.
	isRefusal := func(s plan.Setting) bool { return s.Field.Is(consent) && !s.Value.IsTrue() }
	for i, block := range request.Blocks {
		if named[block.Name] && !block.IsFleet() {
			request.Blocks[i].Settings = slices.DeleteFunc(block.Settings, isRefusal)
		}
	}
	for _, object := range objects {
		block := plan.Block{Kind: object.Kind, Name: object.Name, Chosen: &object.ID}
		block.Set(core.Field{Key: consent}, value.Bool(true))
		request.Blocks = append(request.Blocks, block)
	}
	return request
}

func (a Amendments) undoConsent() kind.Consent {
	_, stopping := a.Consents[core.CodeNeedsStop]
	_, starting := a.Consents[core.CodeNeedsStart]
	return kind.Consent{Stopping: stopping, Starting: starting, Deleting: a.UndoDeletes}
}

// CanSkip reports whether a plan is blocked by nothing but objects that it could go without.
func CanSkip(plan *plan.Plan) bool {
	blocksWholePlan := func(f core.Finding) bool { return f.Severity == core.Blocker && f.Object.Kind == "" }
	return plan.Blocked() && !slices.ContainsFunc(plan.Findings, blocksWholePlan)
}

// LeavesParts reports whether an undo leaves disks or snapshots that UndoDeletes would take away.
func LeavesParts(plan *plan.Plan) bool {
	return slices.ContainsFunc(plan.Findings, func(f core.Finding) bool { return f.Code == core.CodePartStays })
}

// CanPace reports whether a rollout would make a difference to a plan. An undo keeps the pace of its run.
func CanPace(plan *plan.Plan) bool {
	guests := 0
	for _, change := range plan.Changes {
		if change.Object.Kind.RunsGuests() {
			guests++
		}
	}
	return guests > 1 && plan.Undoes == ""
}
