package engine_test

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// scripted is a cloud of one VM, whose state is a function of the time since the first write.
type scripted struct {
	engine.Cloud
	at      func(elapsed time.Duration) (model.VM, error)
	written time.Time
	// failures are what the first writes give, without being carried out.
	failures []error
	writes   int
	isHA     bool
}

func (s *scripted) Site(context.Context) (core.Site, error) { return core.Site{IsHA: s.isHA}, nil }

func (s *scripted) ReadMany(context.Context, core.Kind, []core.ID) ([]core.Object, error) {
	var elapsed time.Duration
	if !s.written.IsZero() {
		elapsed = time.Since(s.written) + 1
	}
	vm, err := s.at(elapsed)
	return []core.Object{&vm}, err
}

func (s *scripted) Write(context.Context, core.Ref, plan.Step) (core.ID, error) {
	s.writes++
	if s.writes <= len(s.failures) {
		return 0, s.failures[s.writes-1]
	}
	s.written = time.Now()
	return 0, nil
}

func unheard(history.Event) {}

type forgetful struct{ app.Store }

func (forgetful) SecretFields(context.Context, string, core.ID) (core.SecretFields, error) {
	return nil, nil
}
func (forgetful) Claim(context.Context, *history.Run) error                    { return nil }
func (forgetful) Release(context.Context, core.RunID) error                    { return nil }
func (forgetful) Begin(context.Context, *history.Run) error                    { return nil }
func (forgetful) Record(context.Context, core.RunID, history.StepResult) error { return nil }
func (forgetful) Finish(context.Context, *history.Run) error                   { return nil }

// passing takes a VM from one state through another to a third, which it reaches after that long.
func passing(from, through, to core.PowerState, after time.Duration) func(time.Duration) (model.VM, error) {
	return func(elapsed time.Duration) (model.VM, error) {
		switch {
		case elapsed == 0:
			return model.VM{State: from}, nil
		case elapsed >= after:
			return model.VM{State: to}, nil
		case through == "":
			return model.VM{}, core.ErrUnavailable
		}
		vm := model.VM{State: through, ServerState: strings.ToUpper(string(through))}
		if through == model.Pending {
			vm.Refusal = core.Refusal{Reason: "no turn", Time: elapsed.Truncate(time.Minute).String(), Vague: true}
		}
		return vm, nil
	}
}

// TestWhatTakesMinutes runs on a simulated clock.
func TestWhatTakesMinutes(t *testing.T) {
	for name, test := range map[string]struct {
		op                plan.Op
		from, through, to core.PowerState
		after, timeout    time.Duration
		want              string
	}{
		"a prompt shutdown": {
			model.OpPoweroff, model.Running, model.Transient, model.Poweroff, time.Minute, 0, "succeeded||",
		},
		"a forced shutdown": {
			model.OpPoweroff, model.Running, model.Transient, model.Poweroff, 182 * time.Second, 0,
			"host cuts the power, and this one probably did|",
		},
		"a queued action": {
			model.OpPoweroff, model.Running, model.Running, model.Poweroff, 8 * time.Second, 0, "succeeded||",
		},
		"a dropped action": {
			model.OpPoweroff, model.Running, model.Running, model.Poweroff, time.Hour, 0, "did not shut down",
		},
		"a restart of oned": {
			model.OpPoweroff, model.Running, "", model.Poweroff, 5 * time.Minute, time.Second, "succeeded||",
		},
		"an oned that is gone": {
			model.OpPoweroff, model.Running, "", model.Poweroff, time.Hour, 0,
			"unknown||sent, but the cloud has become unavailable",
		},
		"a stuck boot": {
			model.OpResume, model.Poweroff, model.Transient, model.Running, time.Hour, 0,
			"after 10m; if it stays so, as after a restart of oned, use onetui do recover",
		},
		"a stuck shutdown": {
			model.OpPoweroff, model.Running, model.Transient, model.Poweroff, time.Hour, 0, "use onetui do recover",
		},
		"a turn in the queue": {
			model.OpResume, model.Undeployed, model.Pending, model.Running, time.Minute, 0, "succeeded||",
		},
		"a long queue": {
			model.OpResume, model.Undeployed, model.Pending, model.Running, 5 * time.Minute, 0, "succeeded||",
		},
		"no turn in time": {
			model.OpResume, model.Undeployed, model.Pending, model.Running, time.Hour, 0, "The scheduler says: no turn",
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			cloud := &scripted{at: passing(test.from, test.through, test.to, test.after)}
			r := cloud.run(t, test.op, test.from, test.to, cmp.Or(test.timeout, 10*time.Minute))
			if !strings.Contains(string(r.Status)+"|"+r.Warning.String()+"|"+r.Message.String(), test.want) {
				t.Errorf("%s: got %+v, want %q", name, r, test.want)
			}
		})
	}
}

func (s *scripted) run(t *testing.T, op plan.Op, from, to core.PowerState, timeout time.Duration) history.StepResult {
	t.Helper()
	return s.runEdit(t, op, plan.Edit{Field: core.Field{Key: core.KeyState}, Before: from.Value(), After: to.Value()},
		timeout)
}

func (s *scripted) runEdit(t *testing.T, op plan.Op, edit plan.Edit, timeout time.Duration) history.StepResult {
	t.Helper()
	plan := &plan.Plan{Changes: []plan.Change{{Object: core.Ref{Kind: model.KindVM}, Steps: []plan.Step{{
		ID:      1,
		Op:      op,
		When:    plan.OnSuccess,
		Await:   plan.AwaitSettled,
		Timeout: value.Duration(timeout),
		Sets:    []plan.Edit{edit},
	}}}}}
	run, err := engine.New(forgetful{}).Run(t.Context(), s, engine.NewJob(plan), engine.Options{Listen: unheard})
	if err != nil {
		t.Fatal(err)
	}
	return run.Results[1]
}

func TestAWriteIsSentAgainOnlyIfItWasNotCarriedOut(t *testing.T) {
	for name, test := range map[string]struct {
		failures []error
		writes   int
		want     history.StepStatus
	}{
		"oned is down": {[]error{core.ErrUnavailable, core.ErrUnavailable}, 3, history.StepSucceeded},
		"lost once":    {[]error{core.ErrReplyLost}, 2, history.StepSucceeded},
		"lost twice":   {[]error{core.ErrReplyLost, core.ErrReplyLost}, 2, history.StepUnknown},
		"refused":      {[]error{core.ErrForbidden}, 1, history.StepFailed},
	} {
		synctest.Test(t, func(t *testing.T) {
			cloud := &scripted{at: passing(model.Poweroff, model.Transient, model.Running, 0), failures: test.failures}
			got := cloud.run(t, model.OpResume, model.Poweroff, model.Running, time.Second)
			if got.Status != test.want || cloud.writes != test.writes {
				t.Errorf("%s: %d writes, %+v", name, cloud.writes, got)
			}
		})
	}
}

// A pass that is under way when a plan corrects a pending VM still judges the VM as it was.
func TestTheSchedulersFirstWordOnAVMThatWasPendingIsNoVerdict(t *testing.T) {
	for placed, want := range map[time.Duration]history.StepStatus{
		30 * time.Second: history.StepSucceeded,
		time.Hour:        history.StepFailed,
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			cloud := &scripted{at: func(time.Duration) (model.VM, error) {
				elapsed := time.Since(began)
				if elapsed >= placed {
					return model.VM{State: model.Running}, nil
				}
				pass := (elapsed + 29*time.Second).Truncate(30 * time.Second)
				return model.VM{State: model.Pending, Refusal: core.Refusal{Reason: "no host", Time: pass.String()}},
					nil
			}}
			got := cloud.run(t, plan.OpWait, model.Pending, model.Running, 10*time.Minute)
			if got.Status != want || time.Since(began) > time.Minute {
				t.Errorf("placed after %s: %+v after %s", placed, got, time.Since(began))
			}
		})
	}
}

// oned stores the values and then begins the hotplug. A follower can stand between the two until the leader's next
// heartbeat.
func TestOnHAStoredValuesAreNotYetASuccess(t *testing.T) {
	for name, test := range map[string]struct {
		complaint string
		timeout   time.Duration
		want      history.StepStatus
	}{
		"the hotplug fails":   {"no such device", time.Minute, history.StepFailed},
		"it is never seen":    {"", time.Minute, history.StepSucceeded},
		"the time is up soon": {"", 100 * time.Millisecond, history.StepSucceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			cloud := &scripted{isHA: true, at: func(elapsed time.Duration) (model.VM, error) {
				vm := model.VM{State: model.Running, Vectors: map[string][]value.Attrs{"CONTEXT": {{"ROLE": "web"}}}}
				if elapsed > 0 {
					vm.Vectors["CONTEXT"][0]["ROLE"] = "api"
				}
				if elapsed > 500*time.Millisecond {
					vm.Error = test.complaint
				}
				return vm, nil
			}}
			edit := plan.Edit{
				Field:  core.Field{Section: core.SectionContext, Key: "ROLE"},
				Before: value.Plain("web"),
				After:  value.Plain("api"),
			}
			if got := cloud.runEdit(t, model.OpUpdateContext, edit, test.timeout); got.Status != test.want {
				t.Errorf("%s: %+v", name, got)
			}
		})
	}
}
