package web

import (
	"net/http"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

var errDownloadFirst = refusal{
	http.StatusConflict, "download the new passwords first, because they cannot be had later; nothing was written",
}

// downloadedPasswords are made for one attempt at one plan. They live in the session only.
type downloadedPasswords struct {
	plan      core.PlanID
	passwords app.Passwords
}

// passwordsOf gives those that the user has downloaded for a proposal, or nil.
func (v *visit) passwordsOf(proposal *app.Proposal) (passwords app.Passwords) {
	v.session.with(func(state *state) {
		if state.passwords.plan == proposal.Plan.ID {
			passwords = state.passwords.passwords
		}
	})
	return passwords
}

func (v *visit) dropPasswords(proposal *app.Proposal) {
	v.session.with(func(state *state) {
		if state.passwords.plan == proposal.Plan.ID {
			state.passwords = downloadedPasswords{}
		}
	})
}

func (v *visit) planPasswords(saved *core.SavedPlan) error {
	if saved.Run != "" {
		return refusal{http.StatusGone, "this plan has been applied, and its passwords were not kept"}
	}
	return v.downloadPasswords(app.ProposalOf(saved), saved.Digest)
}

// downloadPasswords gives the same file until the run begins, so that a second click does not outdate the first.
func (v *visit) downloadPasswords(proposal *app.Proposal, digest string) error {
	if err := v.app.MayApply(v.ctx, proposal); err != nil {
		return err
	}
	var passwords app.Passwords
	v.session.with(func(state *state) {
		if state.passwords.plan != proposal.Plan.ID {
			state.passwords = downloadedPasswords{proposal.Plan.ID, proposal.NewPasswords()}
		}
		passwords = state.passwords.passwords
	})
	name := "passwords-" + templates.ShortDigest(digest) + ".csv"
	return v.attach(name, "text/csv", append([]byte(spec.PasswordsHeader), passwords.Rows()...))
}
