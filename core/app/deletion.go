package app

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
)

// Why a plan that deletes is not applied.
var (
	ErrDeletes     = errors.New("the plan deletes, and that has not been allowed")
	ErrWrongAnswer = errors.New("that is not what was asked for, so nothing was written")
)

// Challenge is what a person has to type before a plan deletes anything.
// The zero Challenge is that of a plan that does not.
type Challenge struct {
	// Question holds no control character.
	Question string
	answer   string
}

// ChallengeOf asks for the name of the one object that is deleted, or for the count of several.
func ChallengeOf(plan *core.Plan) Challenge {
	deleted := plan.Deleted()
	switch len(deleted) {
	case 0:
		return Challenge{}
	case 1:
		name := preview.Safe(deleted[0].Name)
		return Challenge{fmt.Sprintf("Type %s to delete this %s for good", name, deleted[0].Kind.Noun()), name}
	}
	noun := deleted[0].Kind.Noun()
	if slices.ContainsFunc(deleted, func(object core.Ref) bool { return object.Kind != deleted[0].Kind }) {
		noun = "object"
	}
	count := len(deleted)
	return Challenge{
		fmt.Sprintf("Type %d to delete these %s for good", count, core.Count(count, noun)),
		strconv.Itoa(count),
	}
}

// CheckDeletions refuses a proposal that deletes without the confirmation's consent.
func (p *Proposal) CheckDeletions(c Confirmation) error {
	challenge := ChallengeOf(p.Plan)
	asTyped := func(text string) string { return core.Composed(strings.TrimSpace(text)) }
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
