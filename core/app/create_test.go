package app_test

import (
	"errors"
	"testing"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
)

func TestCreationsOfOneNameExcludeEachOther(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	r.AddTemplate("blank")
	const spec = "vm \"xnew\" {\ntemplate = \"xblank\"\npending = true\n}"
	first := r.plan(spec)
	second := r.plan(spec)
	var lost error
	run, err := r.session().Apply(t.Context(), asItIs(first), app.Confirmation{}, app.Observer{Begun: func(core.RunID) {
		_, lost = r.apply(second, unheard)
	}})
	if _, held := errors.AsType[*history.HeldError](lost); err != nil || !run.Succeeded() || !held {
		t.Fatalf("the first: %v; the second: %v", err, lost)
	}
	if _, err := r.apply(second, unheard); err == nil || r.wrote() != "instantiate" {
		t.Errorf("afterwards: %v", err)
	}
}

func TestADeletionNeedsItsOwnConsent(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	proposal := r.propose("vms \"both\" {\nmatch = { id = [0, 1] }\ndelete = true\n}")
	if got := app.ChallengeOf(proposal.Plan).Question; got != "Type 2 to delete these 2 VMs for good" {
		t.Errorf("got %q", got)
	}
	for want, answer := range map[error]*string{app.ErrDeletes: nil, app.ErrWrongAnswer: new("yes")} {
		_, err := r.session().Apply(t.Context(), proposal, app.Confirmation{Answer: answer}, app.Observer{})
		if !errors.Is(err, want) || r.wrote() != "" {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	run, err := r.session().Apply(t.Context(), proposal, app.Confirmation{Answer: new(" 2 ")}, app.Observer{})
	if err != nil || !run.Succeeded() {
		t.Errorf("with the right answer: %+v, %v", run, err)
	}
}

func TestAReadOnlySessionWritesNothing(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	session := r.session()
	session.ReadOnly = true
	_, err := session.Apply(t.Context(), r.propose(resizeWeb), app.Confirmation{}, app.Observer{})
	if !errors.Is(err, app.ErrReadOnly) || r.wrote() != "" {
		t.Errorf("got %v", err)
	}
}
