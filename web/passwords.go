package web

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/spec"
)

var errDownloadFirst = refusal{
	http.StatusConflict,
	"download the new passwords on this page first: those from another sign-in do not count, and they cannot be " +
		"had later; nothing was written",
}

// passwordsFile is the one download for an attempt at a plan. It lives in the session only.
type passwordsFile struct {
	// name differs from that of every other download, so that the page can say which file counts.
	name string
	// passwords is nil until it has been downloaded.
	passwords app.Passwords
}

func (s *state) passwordsFileFor(plan core.PlanID) *passwordsFile {
	if s.passwords == nil {
		s.passwords = map[core.PlanID]*passwordsFile{}
	}
	if s.passwords[plan] == nil {
		name := fmt.Sprintf("passwords-%.8s-%.6s.csv", plan, strings.ToLower(rand.Text()))
		s.passwords[plan] = &passwordsFile{name: name}
	}
	return s.passwords[plan]
}

// passwordsFileName is empty for a proposal that makes no password.
func (v *visit) passwordsFileName(proposal *app.Proposal) (name string) {
	if proposal.Plan.GeneratedFor() != nil {
		v.session.with(func(state *state) { name = state.passwordsFileFor(proposal.Plan.ID).name })
	}
	return name
}

// passwordsOf gives those that the user has downloaded for a proposal, or nil.
func (v *visit) passwordsOf(proposal *app.Proposal) (passwords app.Passwords) {
	v.session.with(func(state *state) {
		if file := state.passwords[proposal.Plan.ID]; file != nil {
			passwords = file.passwords
		}
	})
	return passwords
}

func (v *visit) dropPasswords(proposal *app.Proposal) {
	v.session.with(func(state *state) { delete(state.passwords, proposal.Plan.ID) })
}

func (v *visit) planPasswords(saved *history.SavedPlan) error {
	if saved.Run != "" {
		return refusal{http.StatusGone, "this plan has been applied, and its passwords were not kept"}
	}
	return v.downloadPasswords(app.ProposalOf(saved))
}

func (v *visit) resumePasswords(proposal *app.Proposal, _ string) error {
	return v.downloadPasswords(proposal)
}

// downloadPasswords gives the same file until the run begins, so that a second click does not outdate the first.
func (v *visit) downloadPasswords(proposal *app.Proposal) error {
	if _, err := v.app.MayApply(v.ctx, proposal, plan.Window{}); err != nil {
		return err
	}
	var file passwordsFile
	v.session.with(func(state *state) {
		own := state.passwordsFileFor(proposal.Plan.ID)
		if own.passwords == nil {
			own.passwords = proposal.NewPasswords()
		}
		file = *own
	})
	return v.attach(file.name, "text/csv", append([]byte(spec.PasswordsHeader), file.passwords.Rows()...))
}
