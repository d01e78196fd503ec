package app

import (
	"context"
	"errors"
	"slices"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

// Why a stored plan cannot be made anew. Its steps say what was to change then, not what was wanted.
var (
	ErrNoRequest = errors.New("this plan is of release 0.1, which did not keep what was asked for; plan again from " +
		"its spec, or stage it again")
	errWithheld = errors.New("this plan selects by a secret, which is not stored; plan again from its spec")
)

// Renewal gives the source of a new plan for what a stored plan was asked for. It keeps the plan's objects and its
// window. A window that has ended blocks the new plan until another is given.
func Renewal(p *plan.Plan) (Source, error) {
	request := p.Request
	switch {
	case p.Undoes != "":
		return Source{Undo: p.Undoes, Former: p, Amendments: Amendments{Window: p.Window}}, nil
	case request == nil:
		return Source{}, ErrNoRequest
	case slices.ContainsFunc(request.Blocks, isWithheld):
		return Source{}, errWithheld
	}
	amendments := Amendments{SkipBlocked: request.SkipBlocked, Window: p.Window}
	return Source{Request: request, Former: p, Amendments: amendments}, nil
}

// RenewalOfRun is Renewal for the plan of a run.
func (s Session) RenewalOfRun(ctx context.Context, id core.RunID) (Source, error) {
	run, err := RunOf(ctx, s, id)
	if err != nil {
		return Source{}, err
	}
	request, err := s.store.Request(ctx, run.Plan.ID)
	if err != nil {
		return Source{}, err
	}
	plan := run.Plan.Copy()
	plan.Request = request
	plan.Window = run.LastAttempt().Window
	return Renewal(plan)
}

func isWithheld(block plan.Block) bool {
	for _, selector := range []*core.Selector{block.Match, block.Except} {
		if selector != nil && slices.ContainsFunc(selector.Terms, func(term core.Term) bool { return term.Withheld }) {
			return true
		}
	}
	return false
}

// unsealed gives a stored request its secrets back.
func unsealed(request plan.Request, answer func(Question) string) (plan.Request, []core.Finding, error) {
	isSealed := func(setting plan.Setting) bool { return setting.Value.IsSealed() }
	if !slices.ContainsFunc(request.Blocks,
		func(b plan.Block) bool { return slices.ContainsFunc(b.Settings, isSealed) }) {
		return request, nil, nil
	}
	request = request.Clone()
	var faults []core.Finding
	for _, block := range request.Blocks {
		object := core.Ref{Kind: block.Kind, ID: core.NoID, Name: block.Name}
		if block.Chosen != nil {
			object.ID = *block.Chosen
		}
		for i, setting := range block.Settings {
			var texts []string
			for _, secret := range engine.MissingIn(object, setting.Field, setting.Value) {
				if secret.IsGenerated {
					continue
				}
				question := questionFor(secret)
				if secret.Env == "" {
					// Blocks can have the same name.
					question.Key += " at " + block.OriginOf(setting).String()
				}
				texts = append(texts, answer(question))
			}
			if texts == nil || slices.Contains(texts, "") {
				continue
			}
			value, err := engine.Unseal(setting.Field, setting.Value, texts)
			if err != nil {
				faults = append(faults, kind.SpecErrorf("%v.", err).Finding(core.CodeInvalidValue,
					block.OriginOf(setting)))
			}
			block.Settings[i].Value = value
		}
	}
	return request, faults, nil
}
