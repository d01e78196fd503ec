package app

import (
	"context"
	"slices"
	"sync"

	"oneplan/internal/panics"
)

// policiesAhead are the policies for one proposal. They are read while the cloud is.
type policiesAhead func() (*judging, error)

func (s Session) readPoliciesAhead(ctx context.Context) policiesAhead {
	read := sync.OnceValues(func() (j *judging, _ error) {
		err := panics.Catch(func() error {
			j = s.readPolicies(ctx, s.OwnPolicies)
			return nil
		})
		return j, err
	})
	// Whoever needs the policies gets the error.
	go func() { _, _ = read() }()
	return read
}

// judging gives one that has not been asked yet.
func (read policiesAhead) judging() (*judging, error) {
	j, err := read()
	if err != nil {
		return nil, err
	}
	fresh := *j
	fresh.verdict.Findings = slices.Clone(j.verdict.Findings)
	return &fresh, nil
}
