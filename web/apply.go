package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/engine"
	"oneplan/core/planfile"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/web/templates"
)

const longestMessage = 500

var errWrongDigest = refusal{http.StatusConflict, "the confirmation does not name this plan's digest, so nothing was written; read the plan again"}

var errChallenge = refusal{http.StatusUnprocessableEntity, "That is not what was asked for, so nothing was written."}

// secretsToAsk lists each secret once, however many objects get it.
func secretsToAsk(proposal *engine.Proposal) (secrets []engine.MissingSecret) {
	listed := map[string]bool{}
	return slices.DeleteFunc(proposal.MissingSecrets(), func(secret engine.MissingSecret) bool {
		again := listed[secret.Key()]
		listed[secret.Key()] = true
		return again
	})
}

// likeness is the same for the secrets that are probably one: those of one key on several objects.
func likeness(secret engine.MissingSecret) string { return secret.Env + " " + secret.Name() }

func (v *visit) confirmation(proposal *engine.Proposal, digest string, heldBack error) templates.Confirmation {
	confirmation := templates.Confirmation{Digest: digest, Challenge: preview.ChallengeOf(proposal.Plan)}
	if v.server.ReadOnly {
		confirmation.HeldBack = "This dashboard is read-only."
	} else if heldBack != nil {
		confirmation.HeldBack = sentence(heldBack.Error())
	}
	asked := map[string]bool{}
	for i, secret := range secretsToAsk(proposal) {
		list := map[bool]*[]templates.Question{false: &confirmation.Secrets, true: &confirmation.LikeSecrets}[asked[likeness(secret)]]
		*list, asked[likeness(secret)] = append(*list, templates.Question{Name: templates.SecretName(i), Text: preview.Safe(secret.Question())}), true
	}
	return confirmation
}

// withSecrets fills in what the form holds. It never looks at the server's environment.
func withSecrets(proposal *engine.Proposal, typed func(name string) string) (*engine.Proposal, error) {
	answers, firsts := map[string]string{}, map[string]string{}
	for i, secret := range secretsToAsk(proposal) {
		answers[secret.Key()] = cmp.Or(typed(templates.SecretName(i)), firsts[likeness(secret)])
		firsts[likeness(secret)] = cmp.Or(firsts[likeness(secret)], answers[secret.Key()])
	}
	return proposal.WithSecrets(func(secret engine.MissingSecret) (string, error) { return answers[secret.Key()], nil })
}

func (v *visit) apply(saved *core.SavedPlan) error {
	if v.value("digest") != saved.Digest {
		return errWrongDigest
	}
	if saved.Run != "" {
		return v.redirect(templates.RunPath(saved.Run))
	}
	if err := v.server.Engine.MayApply(saved); err != nil {
		return err
	}
	if !preview.ChallengeOf(saved.Plan).IsMet(v.value(templates.ChallengeName)) {
		return v.showPlan(http.StatusUnprocessableEntity, saved, templates.PlanPage{Confirm: templates.Confirmation{Problem: errChallenge.text}})
	}
	var staged *spec.Draft
	if o := v.originOf(saved); o != nil {
		staged = o.staged
	}
	return v.run(saved.ID, templates.PlanPath(saved.ID), staged, func(ctx context.Context) (*engine.Proposal, error) {
		return v.server.Engine.Offer(ctx, v.cloud, saved)
	})
}

// run sets a run going, once its challenge has been met, and goes to its page. A second click meets the first one's run.
func (v *visit) run(plan core.PlanID, back string, staged *spec.Draft, propose func(context.Context) (*engine.Proposal, error)) error {
	s, form := v.server, v.r.PostForm
	live, err := s.runs.start(plan, func(ctx context.Context, options engine.Options) error {
		proposal, err := propose(ctx)
		if err == nil {
			proposal, err = withSecrets(proposal, v.value)
		}
		if err != nil {
			return err
		}
		options.AllowDelete = true
		options.From, options.Message = s.From, fmt.Sprintf("%.*s", longestMessage, form.Get("message"))
		begun := options.Begun
		options.Begun = func(id core.RunID) {
			s.Log.Info("run begun", "user", v.site.Caller.Name, "run", id, "plan", plan)
			v.session.with(func(state *state) {
				if staged != nil {
					browse.DropPlanned(&state.draft, staged)
					clear(state.selected)
				}
			})
			begun(id)
		}
		run, err := s.Engine.Apply(ctx, v.cloud, proposal, options)
		if s.rows.outdate(); run != nil {
			s.Log.Info("run ended", "user", v.site.Caller.Name, "run", run.ID, "status", run.Status, "error", err)
		}
		return err
	})
	if err != nil {
		return err
	}
	return v.start("Checking the plan", back, func(ctx context.Context, _ engine.Listener) (string, error) {
		id, err := live.awaitBeginning(ctx)
		if used, wasUsed := errors.AsType[*core.PlanUsedError](err); wasUsed {
			id, err = used.Run, nil
		}
		return templates.RunPath(id), err
	})
}

func (v *visit) planResume(run *core.Run) error {
	return v.start("The rest of run "+string(run.ID), templates.RunPath(run.ID), func(ctx context.Context, listen engine.Listener) (string, error) {
		proposal, err := v.server.Engine.Resume(ctx, v.cloud, run, listen)
		if err != nil {
			return "", err
		}
		return v.offerResume(proposal), nil
	})
}

// offerResume keeps a resume for its page. It is no new plan, so it is not saved.
func (v *visit) offerResume(proposal *engine.Proposal) (page string) {
	v.session.with(func(state *state) {
		state.resumes = append([]*engine.Proposal{proposal}, state.resumes[:min(len(state.resumes), jobsKept-1)]...)
	})
	return templates.RunPath(proposal.Resumes().ID) + "/resume"
}

// onResume goes to the run's page unless the session has the rest of that run as it stands.
func onResume(h func(v *visit, run *core.Run, proposal *engine.Proposal, digest string) error) handler {
	return onRun(func(v *visit, run *core.Run) error {
		var proposal *engine.Proposal
		v.session.with(func(state *state) {
			if at := slices.IndexFunc(state.resumes, func(p *engine.Proposal) bool { return p.Resumes().ID == run.ID }); at >= 0 {
				proposal = state.resumes[at]
			}
		})
		if proposal == nil || len(proposal.Resumes().Actors) != len(run.Actors) {
			return v.redirect(templates.RunPath(run.ID))
		}
		digest, err := planfile.Digest(proposal.Plan)
		if err != nil {
			return err
		}
		return h(v, run, proposal, digest)
	})
}

func (v *visit) resumePage(run *core.Run, proposal *engine.Proposal, digest string) error {
	heldBack := v.server.Engine.CheckApproval(v.ctx, proposal)
	_, needsReview := errors.AsType[engine.ReviewError](heldBack)
	return v.render(http.StatusOK, templates.Resume(v.frame(), run, v.changesOf(proposal.Plan), v.confirmation(proposal, digest, heldBack), needsReview))
}

func (v *visit) resume(run *core.Run, proposal *engine.Proposal, digest string) error {
	if v.value("digest") != digest {
		return errWrongDigest
	}
	if err := v.server.Engine.CheckApproval(v.ctx, proposal); err != nil {
		return err
	}
	if !preview.ChallengeOf(proposal.Plan).IsMet(v.value(templates.ChallengeName)) {
		return errChallenge
	}
	return v.run(run.Plan.ID, templates.RunPath(run.ID), nil, func(context.Context) (*engine.Proposal, error) { return proposal, nil })
}

// submitRun puts the plan of a run that began without an approval up for one.
func (v *visit) submitRun(run *core.Run, proposal *engine.Proposal, _ string) error {
	saved, err := v.server.Engine.SavePlan(v.ctx, v.cloud, proposal, cmp.Or(run.Name, "The plan of run "+string(run.ID)))
	if err == nil && !saved.Has(core.Submitted) {
		err = v.server.Engine.Decide(v.ctx, v.cloud, saved.ID, saved.Digest, core.Submitted, "To resume run "+string(run.ID)+".")
	}
	if err != nil {
		return err
	}
	return v.redirect(templates.PlanPath(saved.ID))
}
