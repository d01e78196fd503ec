package app

import (
	"crypto/rand"
	"errors"
	"fmt"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/spec"
)

// ErrNowhereForPasswords refuses a run that would make passwords which nobody then knows.
var ErrNowhereForPasswords = errors.New("the plan makes passwords, and there is nowhere to put them")

// Passwords holds generated passwords by the names of their users.
type Passwords map[string]string

// NewPasswords makes one for each user whom the proposal creates with generated().
func (p *Proposal) NewPasswords() Passwords {
	passwords := Passwords{}
	for _, user := range p.Plan.GeneratedFor() {
		passwords[user.Name] = rand.Text()
	}
	return passwords
}

// Rows gives the lines of a CSV file that starts with spec.PasswordsHeader.
func (p Passwords) Rows() []byte {
	var rows [][]string
	for user, password := range core.Sorted(p) {
		rows = append(rows, []string{user, password})
	}
	return spec.Table(rows)
}

// keep hands over the passwords of the users that a plan is about to create.
func (o Observer) keep(all Passwords, plan *plan.Plan) error {
	used := Passwords{}
	for _, user := range plan.GeneratedFor() {
		used[user.Name] = all[user.Name]
	}
	if o.KeepPasswords == nil || len(used) == 0 {
		return nil
	}
	if err := o.KeepPasswords(used); err != nil {
		return fmt.Errorf("the new passwords cannot be saved, so nothing was written: %w", err)
	}
	return nil
}
