package engine_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
)

// scripted is a cloud of one VM, whose state is a function of the time since the first write.
type scripted struct {
	engine.Cloud
	at      func(elapsed time.Duration) (core.VM, error)
	written time.Time
}

func (*scripted) Site(context.Context) (core.Site, error) { return core.Site{}, nil }

func (s *scripted) Read(context.Context, core.Ref) (core.Object, error) {
	var elapsed time.Duration
	if !s.written.IsZero() {
		elapsed = time.Since(s.written) + 1
	}
	vm, err := s.at(elapsed)
	return &vm, err
}

func (s *scripted) Write(context.Context, core.Ref, core.Step) (core.ID, error) {
	s.written = time.Now()
	return 0, nil
}

type forgetful struct{ engine.Store }

func (forgetful) Begin(context.Context, *core.Run) error                    { return nil }
func (forgetful) Record(context.Context, core.RunID, core.StepResult) error { return nil }
func (forgetful) Finish(context.Context, *core.Run) error                   { return nil }

// passing takes a VM from one state through another to a third, which it reaches after that long.
func passing(from, through, to core.VMState, after time.Duration) func(time.Duration) (core.VM, error) {
	return func(elapsed time.Duration) (core.VM, error) {
		switch {
		case elapsed == 0:
			return core.VM{State: from}, nil
		case elapsed >= after:
			return core.VM{State: to}, nil
		case through == "":
			return core.VM{}, core.ErrUnavailable
		}
		vm := core.VM{State: through, ServerState: strings.ToUpper(string(through))}
		if through == core.Pending {
			vm.Refusal = core.Refusal{Reason: "no turn", Time: elapsed.Truncate(time.Minute).String(), Vague: true}
		}
		return vm, nil
	}
}

// TestWhatTakesMinutes runs on a simulated clock.
func TestWhatTakesMinutes(t *testing.T) {
	for name, test := range map[string]struct {
		op                core.Op
		from, through, to core.VMState
		after             time.Duration
		want              string
	}{
		"a prompt shutdown":     {core.OpPoweroff, core.Running, core.Transient, core.Poweroff, time.Minute, "succeeded||"},
		"a forced shutdown":     {core.OpPoweroff, core.Running, core.Transient, core.Poweroff, 181 * time.Second, "host cuts the power, and this one probably did|"},
		"a queued action":       {core.OpPoweroff, core.Running, core.Running, core.Poweroff, 8 * time.Second, "succeeded||"},
		"a dropped action":      {core.OpPoweroff, core.Running, core.Running, core.Poweroff, time.Hour, "did not shut down"},
		"a restart of oned":     {core.OpPoweroff, core.Running, "", core.Poweroff, time.Minute, "succeeded||"},
		"an oned that is gone":  {core.OpPoweroff, core.Running, "", core.Poweroff, time.Hour, "unknown||sent, but could not be read back"},
		"a stuck boot":          {core.OpResume, core.Poweroff, core.Transient, core.Running, time.Hour, "after 10m; if it stays so, see onevm recover"},
		"a turn in the queue":   {core.OpResume, core.Undeployed, core.Pending, core.Running, time.Minute, "succeeded||"},
		"no turn in two passes": {core.OpResume, core.Undeployed, core.Pending, core.Running, 2 * time.Minute, "The scheduler says: no turn"},
	} {
		synctest.Test(t, func(t *testing.T) {
			plan := &core.Plan{Changes: []core.Change{{Steps: []core.Step{{
				ID: 1, Op: test.op, When: core.OnSuccess, Await: core.AwaitSettled, Timeout: 10 * time.Minute,
				Sets: []core.Edit{{Field: core.Field{Key: core.KeyState}, Before: test.from.Value(), After: test.to.Value()}},
			}}}}}
			cloud := &scripted{at: passing(test.from, test.through, test.to, test.after)}
			run, err := engine.New(forgetful{}).Apply(t.Context(), cloud, plan, engine.Options{Listen: unheard})
			if err != nil {
				t.Fatal(err)
			}
			if r := run.Results[1]; !strings.Contains(string(r.Status)+"|"+r.Warning+"|"+r.Message, test.want) {
				t.Errorf("%s: got %+v, want %q", name, r, test.want)
			}
		})
	}
}
