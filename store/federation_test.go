package store

import (
	"errors"
	"testing"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/value"
)

// inZone gives a run that changes the object with id 3, from a zone that has a cloud name of its own.
func inZone(id string, zone core.ID, kind core.Kind, value value.Value) *history.Run {
	run := newRun(id, "ann", value)
	run.Federation = "the federation"
	run.Plan.Cloud = "cloud " + zone.String()
	run.Plan.Zone = zone
	run.Plan.Changes[0].Object.Kind = kind
	run.Plan.Changes[0].Object.Zone = zone
	return run
}

func TestAUserIsClaimedInEveryZoneAndAVMInItsOwn(t *testing.T) {
	for kind, isShared := range map[core.Kind]bool{model.KindUser: true, model.KindGroup: true, model.KindVM: false} {
		s := open(t, newPath(t))
		first := inZone("r1", 0, kind, value.Plain("x"))
		must(t, s.Claim(t.Context(), first))
		must(t, s.Begin(t.Context(), first))
		err := s.Claim(t.Context(), inZone("r2", 100, kind, value.Plain("y")))
		if _, isHeld := errors.AsType[*history.HeldError](err); isHeld != isShared {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
