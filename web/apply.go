package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

// refusedPlan is a plan that was confirmed, with the reason why nothing was written.
type refusedPlan struct {
	plan core.PlanID
	why  error
}

// takeRefusal gives, once, the reason why a plan did not run.
func (v *visit) takeRefusal(plan core.PlanID) (why error) {
	v.session.with(func(state *state) {
		if state.refused.plan == plan {
			why = state.refused.why
			state.refused = refusedPlan{}
		}
	})
	return why
}

var errWrongDigest = refusal{
	http.StatusConflict,
	"the confirmation does not name this plan's digest, so nothing was written; read the plan again",
}

// confirmationForm gives the form that sets a proposal going.
func (v *visit) confirmationForm(proposal *app.Proposal, digest string, heldBack error) templates.Confirmation {
	form := templates.Confirmation{
		Cloud:         v.site.Cloud,
		Digest:        digest,
		Challenge:     app.ChallengeOf(proposal.Plan),
		Secrets:       proposal.Questions().All,
		Passwords:     len(proposal.Plan.GeneratedFor()),
		PasswordsFile: v.passwordsFileName(proposal),
	}
	if proposal.Resumes != nil || proposal.Plan.Window.IsZero() {
		form.Window = browse.WindowForm(plan.Window{})
	}
	if errors.Is(heldBack, app.ErrReadOnly) {
		form.HeldBack = "This dashboard is read-only."
	} else if heldBack != nil {
		form.HeldBack = sentence(heldBack.Error())
	}
	return form
}

// answers gives what the form holds. It never looks at the server's environment.
func (v *visit) answers(questions app.Questions) app.Answers {
	answers := app.Answers{}
	for i, question := range questions.All {
		answers[question.Key] = v.value(templates.SecretName(i))
	}
	return answers
}

func (v *visit) apply(saved *history.SavedPlan) error {
	if v.value("digest") != saved.Digest {
		return errWrongDigest
	}
	if saved.Run != "" {
		return v.redirect(templates.RunPath(saved.Run))
	}
	var staged *spec.Draft
	if o := v.originOf(saved); o != nil {
		staged = o.staged
	}
	err := v.run(app.ProposalOf(saved), templates.PlanPath(saved.ID), staged)
	if errors.Is(err, app.ErrWrongAnswer) || errors.Is(err, errDownloadFirst) {
		page := templates.PlanPage{Confirm: templates.Confirmation{Problem: sentence(err.Error())}}
		return v.showPlan(http.StatusUnprocessableEntity, saved, page)
	}
	return err
}

// run sets a run going as the form confirms it, and goes to its page. A second click meets the first one's run.
func (v *visit) run(proposal *app.Proposal, back string, staged *spec.Draft) error {
	window, err := plan.ParseWindow(v.value("at"), v.value("until"), time.Now())
	if err != nil {
		return refusal{http.StatusUnprocessableEntity, err.Error() + "; nothing was written"}
	}
	if _, err := v.app.MayApply(v.ctx, proposal, window); err != nil {
		return err
	}
	confirmation := app.Confirmation{
		Window:  window,
		Answer:  new(v.value(templates.ChallengeName)),
		Secrets: v.answers(proposal.Questions()),
	}
	labels := browse.RunForm(v.value("name"), v.value("message"))
	confirmation.Name, confirmation.Message = labels.Run()
	if err := app.CheckName(confirmation.Name); err != nil {
		return refusal{http.StatusUnprocessableEntity, err.Error() + "; nothing was written"}
	}
	confirmation.Passwords = v.passwordsOf(proposal)
	if confirmation.Passwords == nil && proposal.Plan.GeneratedFor() != nil {
		return errDownloadFirst
	}
	if err := proposal.CheckDeletions(confirmation); err != nil {
		return err
	}
	return v.start("Checking the plan", back, func(ctx context.Context, _ app.Listener) (string, error) {
		// The run begins even if the session ends meanwhile.
		id, err := v.app.Start(context.WithoutCancel(ctx), proposal, confirmation)
		if err == nil {
			v.dropPasswords(proposal)
			v.dropPlanned(staged)
		}
		if used, wasUsed := errors.AsType[*history.PlanUsedError](err); wasUsed {
			return templates.RunPath(used.Run), nil
		}
		_, isStale := errors.AsType[*app.StaleError](err)
		_, isHeld := errors.AsType[*history.HeldError](err)
		if (isStale || isHeld) && proposal.Resumes == nil {
			v.session.with(func(state *state) { state.refused = refusedPlan{proposal.Plan.ID, err} })
			return back, nil
		}
		return templates.RunPath(id), err
	})
}

// dropPlanned takes what went into a plan out of the session's draft, so that it does not slip into the next.
func (v *visit) dropPlanned(staged *spec.Draft) {
	if staged == nil {
		return
	}
	v.session.with(func(state *state) {
		browse.DropPlanned(&state.draft, staged)
		clear(state.selected)
	})
}
