package app_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/test/onetest"
)

// mortal is a history and a cloud that stop working together, as they do for a process that dies.
type mortal struct {
	app.Store
	app.Cloud
	dead bool
}

var errDead = errors.New("dead")

func (m *mortal) Record(ctx context.Context, run core.RunID, result history.StepResult) error {
	if m.dead {
		return errDead
	}
	return m.Store.Record(ctx, run, result)
}

func (m *mortal) Write(ctx context.Context, target core.Ref, step plan.Step) (core.ID, error) {
	if m.dead {
		return 0, errDead
	}
	return m.Cloud.Write(ctx, target, step)
}

// dieAfter runs a proposal until a step of that kind has succeeded.
func (r *rig) dieAfter(last plan.Op, proposal *app.Proposal) core.RunID {
	m := &mortal{Store: r.history, Cloud: r.cloud}
	run, err := app.Session{App: app.New(m), Cloud: m}.Apply(context.Background(), proposal,
		app.Confirmation{Parallelism: 1}, app.Observer{Listen: func(event history.Event) {
			m.dead = m.dead || event.Step.Op == last && event.Result != nil &&
				event.Result.Status == history.StepSucceeded
		}})
	if !errors.Is(err, errDead) {
		r.t.Fatal("it did not die: ", err)
	}
	r.wrote()
	return run.ID
}

func (r *rig) resuming(id core.RunID) *app.Proposal { return r.proposeFrom(app.Source{Resume: id}) }

func (r *rig) undoing(id core.RunID) *app.Proposal { return r.proposeFrom(app.Source{Undo: id}) }

// outcome runs a proposal, and tells its status and its writes.
func (r *rig) outcome(proposal *app.Proposal) string {
	run, err := r.session().Apply(context.Background(), proposal, app.Confirmation{}, app.Observer{})
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(run.Status, " ", r.wrote()))
}

func TestRunsThatDie(t *testing.T) {
	const bothOff = "vm \"xweb\" { desired_state = \"poweroff\" }\nvm \"xdb\" { desired_state = \"poweroff\" }"
	restart := func(r *rig) *app.Proposal { return r.propose(resizeWeb) }
	for name, test := range map[string]struct {
		story func(r *rig, web int) string
		want  string
	}{
		"a resume that takes a route anew": {func(r *rig, _ int) string {
			r.proxy.Spoil("resize", onetest.Echo)
			failed, _ := r.apply(r.plan(resizeWeb), unheard)
			r.dieAfter(model.OpResize, r.resuming(failed.ID))
			return r.outcome(r.resuming(failed.ID))
		}, "succeeded resume"},
		"an undo, which is then asked for again": {func(r *rig, _ int) string {
			run, _ := r.apply(r.plan(resizeWeb), unheard)
			r.dieAfter(model.OpPoweroff, r.undoing(run.ID))
			return r.outcome(r.undoing(run.ID))
		}, "succeeded resize resume"},
		"the VM is renamed": {func(r *rig, web int) string {
			id := r.dieAfter(model.OpPoweroff, restart(r))
			r.Must("one.vm.rename", web, "xother")
			return r.outcome(r.resuming(id))
		}, "partial resume"},
		"later runs start and stop the VM": {func(r *rig, _ int) string {
			id := r.dieAfter(model.OpResize, restart(r))
			r.outcome(r.propose(`vm "xweb" { desired_state = "running" }`))
			r.outcome(r.propose(`vm "xweb" { desired_state = "poweroff" }`))
			return r.outcome(r.resuming(id))
		}, "partial"},
		"an undo overtakes a resume": {func(r *rig, _ int) string {
			id := r.dieAfter(model.OpPoweroff, r.propose(bothOff))
			resume := r.resuming(id)
			r.outcome(r.undoing(id))
			return r.outcome(resume)
		}, "resumed or undone meanwhile, so nothing was written"},
		"a resume overtakes an undo": {func(r *rig, _ int) string {
			id := r.dieAfter(model.OpPoweroff, r.propose(bothOff))
			undo := r.undoing(id)
			r.outcome(r.resuming(id))
			return r.outcome(undo)
		}, "resumed or undone meanwhile, so nothing was written"},
		"a pending VM is left on hold": {func(r *rig, _ int) string {
			r.AddVMs(onetest.VM{Name: "waiting", State: "pending"})
			return r.outcome(r.undoing(r.dieAfter(model.OpResize, r.propose(`vm "xwaiting" { memory = 256 }`))))
		}, "succeeded resize release"},
	} {
		t.Run(name, func(t *testing.T) {
			r, web, _ := withWeb(t, newHistory(t))
			if got := test.story(r, web); !strings.HasSuffix(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
