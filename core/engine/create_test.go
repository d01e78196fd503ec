package engine_test

import (
	"errors"
	"testing"

	"oneplan/core"
	"oneplan/core/engine"
)

func TestCreationsOfOneNameExcludeEachOther(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	r.AddTemplate("blank")
	const spec = "vm \"xnew\" {\ntemplate = \"xblank\"\npending = true\n}"
	first, second := r.plan(spec), r.plan(spec)
	var lost error
	run, err := r.engine.Apply(t.Context(), r.cloud, engine.Propose(first), engine.Options{Listen: unheard, Begun: func(core.RunID) {
		_, lost = r.apply(second, unheard)
	}})
	if _, held := errors.AsType[*core.HeldError](lost); err != nil || !run.Succeeded() || !held {
		t.Fatalf("the first: %v; the second: %v", err, lost)
	}
	if _, err := r.apply(second, unheard); err == nil || r.wrote() != "instantiate" {
		t.Errorf("afterwards: %v", err)
	}
}

func TestTheEngineDeletesOnlyIfItMay(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	if _, err := r.apply(r.plan("vm \"xweb\" {\nid = 0\ndelete = true\n}"), unheard); !errors.Is(err, engine.ErrDeletes) || r.wrote() != "" {
		t.Errorf("got %v", err)
	}
}
