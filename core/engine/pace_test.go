package engine_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// herd is a cloud of running VMs on one host, in which every action takes a minute.
type herd struct {
	engine.Cloud
	began   time.Time
	refuses []core.ID
	driver  core.Driver
	last    *history.Run
	// done, if it is set, tells whether the work on a VM has ended. Otherwise that takes a minute.
	done func(core.ID) bool

	mu sync.Mutex
	// first is when each VM got its first write, and sent when it got its latest.
	first, sent map[core.ID]time.Time
	steps       map[core.ID]plan.Step
	order       []core.ID
	reads       int
}

func (h *herd) Site(context.Context) (core.Site, error) {
	return core.Site{Drivers: map[string]core.Driver{"kvm": h.driver}}, nil
}

func (h *herd) Observe(_ context.Context, needs core.Needs, into *core.Snapshot) error {
	for read := range needs.Reads {
		into.Made[read] = true
		into.Filling(read.Kind).Unlisted = core.Absent
	}
	into.Filling(model.KindHost).Put(&model.Host{
		Named:    core.Named{ID: 1, Name: "to"},
		VMDriver: "kvm",
		Setting:  model.Enabled,
		CPU:      model.Capacity{Total: 1},
	})
	into.Filling(model.KindCluster).Put(&model.Cluster{
		Members: map[core.Section][]core.ID{model.SectionDatastores: {0}},
	})
	return nil
}

func (h *herd) vm(id core.ID) *model.VM {
	vm := &model.VM{
		Named:     core.Named{ID: id},
		State:     model.Running,
		Placement: model.Placement{HostName: "from", Driver: "kvm"},
	}
	switch sent, was := h.sent[id]; {
	case was && h.done != nil && !h.done(id), was && h.done == nil && time.Since(sent) < time.Minute:
		vm.State = model.Transient
	case was && h.steps[id].Op == model.OpMigrate:
		vm.Placement.HostName = "to"
	case was && h.steps[id].Op == model.OpPoweroff:
		vm.State = model.Poweroff
	}
	return vm
}

func (h *herd) ReadMany(_ context.Context, _ core.Kind, ids []core.ID) (vms []core.Object, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reads++
	for _, id := range ids {
		vms = append(vms, h.vm(id))
	}
	return vms, nil
}

func (h *herd) Write(_ context.Context, target core.Ref, step plan.Step) (core.ID, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slices.Contains(h.refuses, target.ID) {
		return target.ID, core.ErrForbidden
	}
	h.first[target.ID] = cmp.Or(h.first[target.ID], time.Now())
	h.sent[target.ID] = time.Now()
	h.steps[target.ID] = step
	h.order = append(h.order, target.ID)
	return target.ID, nil
}

// run applies the plan, and gives the minute in which each VM got its first write, or "-".
func (h *herd) run(t *testing.T, p *plan.Plan) string {
	t.Helper()
	h.began = time.Now()
	h.sent = map[core.ID]time.Time{}
	h.steps = map[core.ID]plan.Step{}
	h.first = map[core.ID]time.Time{}
	var err error
	h.last, err = engine.New(forgetful{}).Run(t.Context(), h, engine.NewJob(p), engine.Options{Listen: unheard})
	if err != nil {
		t.Fatal(err)
	}
	minutes := slices.Repeat([]string{"-"}, len(p.Changes))
	for id, sent := range h.first {
		minutes[id] = fmt.Sprint(int(sent.Sub(h.began).Minutes()))
	}
	return strings.Join(minutes, " ")
}

func planOf(count int, step plan.Step) *plan.Plan {
	p := &plan.Plan{}
	step.When = plan.OnSuccess
	step.Await = plan.AwaitSettled
	step.Timeout = value.Duration(time.Hour)
	for i := range count {
		step.ID = core.StepID(i + 1)
		p.Changes = append(p.Changes, plan.Change{
			Object: core.Ref{Kind: model.KindVM, ID: core.ID(i)},
			Steps:  []plan.Step{step},
		})
	}
	return p
}

var poweroff = plan.Step{
	Op: model.OpPoweroff,
	Sets: []plan.Edit{
		{Field: core.Field{Key: core.KeyState}, Before: model.Running.Value(), After: model.Poweroff.Value()},
	},
}

func TestRollouts(t *testing.T) {
	for _, test := range []struct {
		rollout *plan.Rollout
		refuses []core.ID
		want    string
	}{
		{nil, []core.ID{0}, "- 0 0 0 0 0 0"},
		{&plan.Rollout{Canary: 1}, nil, "0 1 1 1 1 1 1"},
		{&plan.Rollout{Canary: 1, Batch: 4, Pause: value.Duration(2 * time.Minute)}, nil, "0 3 3 3 3 6 6"},
		{&plan.Rollout{Canary: 2, Batch: 2, MaxFailures: 5}, []core.ID{1}, "0 - - - - - -"},
		{&plan.Rollout{Batch: 2}, []core.ID{2}, "0 0 - 1 - - -"},
		{&plan.Rollout{Batch: 2, MaxFailures: 1}, []core.ID{0, 4}, "- 0 1 1 - 2 -"},
	} {
		synctest.Test(t, func(t *testing.T) {
			plan := planOf(7, poweroff)
			plan.Rollout = test.rollout
			if got := (&herd{refuses: test.refuses}).run(t, plan); got != test.want {
				t.Errorf("%+v: got %s, want %s", test.rollout, got, test.want)
			}
		})
	}
}

func TestAFleetGoesAfterAnotherOrNotAtAll(t *testing.T) {
	for want, refuses := range map[string][]core.ID{"0 1 2 2 0": nil, "0 - - - 0": {1}} {
		synctest.Test(t, func(t *testing.T) {
			p := planOf(5, poweroff)
			p.Fleets = []plan.Fleet{
				{Name: "apps", Rollout: &plan.Rollout{Batch: 1}},
				{Name: "empty"},
				{Name: "dbs", After: []string{"apps", "empty"}},
			}
			for i, name := range []string{"apps", "apps", "dbs", "dbs"} {
				p.Changes[i].Fleets = []string{name}
			}
			if got := (&herd{refuses: refuses}).run(t, p); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

var migration = plan.Step{
	Op: model.OpMigrate,
	Sets: []plan.Edit{
		{
			Field:  core.Field{Key: model.KeyHost},
			Before: value.Plain("from"),
			After:  value.Plain("to"),
			Names:  &core.Ref{Kind: model.KindHost, ID: 1, Name: "to"},
		},
	},
}

func TestTwoVMsLeaveAHostAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := strings.Fields((&herd{}).run(t, planOf(5, migration)))
		slices.Sort(got)
		if strings.Join(got, " ") != "0 0 1 1 2" {
			t.Errorf("got %v", got)
		}
	})
}

func TestWaitingForManyCostsAboutAsMuchAsForOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		one := &herd{}
		many := &herd{}
		one.run(t, planOf(1, poweroff))
		many.run(t, planOf(50, poweroff))
		if many.reads > one.reads+10 {
			t.Errorf("%d reads for one VM, and %d for fifty", one.reads, many.reads)
		}
	})
}
