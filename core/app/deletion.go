package app

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/core/value"
)

// Why a plan that deletes is not applied.
var (
	ErrDeletes     = errors.New("the plan deletes or loses data, and that has not been allowed")
	ErrWrongAnswer = errors.New("that is not what was asked for, so nothing was written")
)

// Challenge is what a person has to type before a plan deletes anything.
// The zero Challenge is that of a plan that does not.
type Challenge struct {
	// Question holds no control character.
	Question string
	answer   string
}

// ChallengeOf asks for the name of the one object that is deleted or loses data, or for the count of several.
func ChallengeOf(p *plan.Plan) Challenge {
	losses := p.Losses()
	if len(losses) == 0 {
		return Challenge{}
	}
	first := losses[0].Object
	answer := preview.Safe(first.Name)
	objects := "this " + first.Kind.Noun()
	if len(losses) > 1 {
		noun := first.Kind.Noun()
		if slices.ContainsFunc(losses, func(change plan.Change) bool { return change.Object.Kind != first.Kind }) {
			noun = "object"
		}
		answer = strconv.Itoa(len(losses))
		objects = "these " + core.Count(len(losses), noun)
	}
	if slices.ContainsFunc(losses, func(change plan.Change) bool { return !change.Deletes() }) {
		return Challenge{fmt.Sprintf("Type %s to let %s lose data for good", answer, objects), answer}
	}
	return Challenge{fmt.Sprintf("Type %s to delete %s for good", answer, objects), answer}
}

// CheckDeletions refuses a proposal that deletes without the confirmation's consent.
func (p *Proposal) CheckDeletions(c Confirmation) error {
	challenge := ChallengeOf(p.Plan)
	asTyped := func(text string) string { return value.Composed(strings.TrimSpace(text)) }
	switch {
	case challenge == Challenge{}, c.AllowDelete:
		return nil
	case c.Answer == nil:
		return ErrDeletes
	case asTyped(*c.Answer) != asTyped(challenge.answer):
		return ErrWrongAnswer
	}
	return nil
}
