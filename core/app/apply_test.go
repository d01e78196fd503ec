package app_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/engine"
	"oneplan/core/history"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/internal/panics"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
)

// rig is an app with a corner of a cloud, and a record of the writes to it.
type rig struct {
	*onetest.Fixture
	t       onetest.Cleaner
	proxy   *onetest.Proxy
	cloud   app.Cloud
	history app.Store
	app     *app.App
}

func newHistory(t *testing.T) *store.Store {
	t.Helper()
	history := store.At(filepath.Join(t.TempDir(), "history.db"))
	t.Cleanup(func() { _ = history.Close() })
	return history
}

func newRig(t onetest.Cleaner, server onetest.Server, prefix string, history app.Store) *rig {
	r := &rig{
		Fixture: onetest.NewFixture(t, server, prefix),
		t:       t,
		proxy:   onetest.StartProxy(t, server.URL),
		history: history,
		app:     app.New(history),
	}
	cloud, err := one.New(one.Settings{
		BootDelay: onetest.NoBootDelay,
		Endpoint:  r.proxy.URL,
		Session:   value.Secret(server.Session),
	})
	r.cloud = cloud
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// withWeb gives a simulated cloud with the running VMs "xweb" and "xdb".
func withWeb(t *testing.T, history app.Store) (r *rig, web, db int) {
	t.Helper()
	t.Parallel()
	r = newRig(t, onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond}), "x", history)
	ids := r.AddVMs(onetest.VM{Name: "web", State: "running"}, onetest.VM{Name: "db", State: "running"})
	return r, ids[0], ids[1]
}

func unheard(history.Event) {}

func (r *rig) session() app.Session { return app.Session{App: r.app, Cloud: r.cloud} }

func (r *rig) propose(text string) *app.Proposal { return r.proposeFrom(r.sourceOf(text)) }

func (r *rig) sourceOf(text string) app.Source {
	request, faults := spec.Load([]spec.File{{Name: "spec.hcl", Data: []byte(text)}}, spec.Access{})
	if len(faults) > 0 {
		r.t.Fatal(faults)
	}
	return app.FromRequest(request)
}

func (r *rig) proposeFrom(source app.Source) *app.Proposal {
	proposal, err := r.session().Propose(context.Background(), source, unheard)
	if err != nil {
		r.t.Fatal(err)
	}
	return proposal
}

func (r *rig) plan(text string) *plan.Plan { return r.propose(text).Storable() }

// asItIs offers a plan without comparing it with the cloud first.
func asItIs(plan *plan.Plan) *app.Proposal { return app.ProposalOf(&history.SavedPlan{Plan: plan}) }

func (r *rig) throughFile(plan *plan.Plan) *plan.Plan {
	data, err := planfile.Encode(plan)
	if err == nil {
		plan, _, err = planfile.Decode(data)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return plan
}

func (r *rig) apply(plan *plan.Plan, listen app.Listener) (*history.Run, error) {
	return r.session().Apply(context.Background(), asItIs(plan), app.Confirmation{}, app.Observer{Listen: listen})
}

func (r *rig) wrote() string {
	var ops []string
	for _, write := range r.proxy.TakeWrites() {
		ops = append(ops, write.Op)
	}
	return strings.Join(ops, " ")
}

const resizeWeb = "vm \"xweb\" {\n memory = 256\n allow_stopping_for_update = true\n}\n"

func TestAStalePlanWritesNothing(t *testing.T) {
	for want, meddle := range map[string]func(r *rig, web, db int){
		`vm xdb: tags.A: expected (none), found "theirs"`: func(r *rig, _, db int) {
			r.Must("one.vm.update", db, "A=theirs", 1)
		},
		`vm xdb: tags.SECRET: expected (none), found (secret)`: func(r *rig, _, db int) {
			r.Must("one.vm.update", db, "SECRET=theirs", 1)
		},
		`vm xweb: name: expected "xweb", found "xother"`: func(r *rig, web, _ int) {
			r.Must("one.vm.rename", web, "xother")
		},
		`vm xdb: it no longer exists`: func(r *rig, _, db int) {
			r.Must("one.vm.recover", db, 3)
		},

		`vm xweb: group xteam has a vm.running_memory limit of 300 MB, ` +
			`and this would need 384 MB`: func(r *rig, _, _ int) {
			r.Must("one.group.quota", r.Group, "VM=[RUNNING_MEMORY=300]")
		},
		`vm xweb: locked: expected (none), found manage`: func(r *rig, web, _ int) {
			r.Must("one.vm.lock", web, 2)
		},
		`cluster xnew: an object has this name by now`: func(r *rig, _, _ int) {
			r.Must("one.cluster.allocate", "xnew")
		},
		`user_quotas xann: vm.vms: expected default, found 3`: func(r *rig, _, _ int) {
			r.Must("one.user.quota", r.User, "VM=[VMS=3]")
		},
		`vm xweb: state: expected running, found suspended`: func(r *rig, web, _ int) {
			r.Must("one.vm.action", "suspend", web)
			r.AwaitState(web, "suspended")
		},
	} {
		t.Run(want, func(t *testing.T) {
			r, web, db := withWeb(t, newHistory(t))
			plan := r.plan(resizeWeb + "vm \"xdb\" { tags = { A = 1, SECRET = 2 } }\ncluster \"xnew\" {}\n" +
				"user_quotas \"xann\" {\n vm { vms = 9 }\n}")
			meddle(r, web, db)
			run, err := r.apply(plan, unheard)
			_, stale := errors.AsType[*engine.StaleError](err)
			if !stale || !strings.Contains(err.Error(), "\n  "+want) || run != nil || r.wrote() != "" {
				t.Errorf("got %v, %v", run, err)
			}
		})
	}
}

func TestAnUnrelatedEditIsNeitherStaleNorOverwritten(t *testing.T) {
	r, web, _ := withWeb(t, newHistory(t))
	plan := r.plan("vm \"xweb\" { context = { ROLE = null } }\nuser_quotas \"xann\" {\n vm { vms = 9 }\n}")
	r.Must("one.vm.updateconf", web, "CONTEXT=[THEIRS=1]", 1)
	r.Must("one.user.quota", r.User, "VM=[CPU=7]")
	if run, err := r.apply(plan, unheard); err != nil || !run.Succeeded() {
		t.Fatal(run, err)
	}
	r.Await("TEMPLATE/CONTEXT/THEIRS", "1", "one.vm.info", web)
	r.Await("VM_QUOTA/VM/CPU", "7", "one.user.info", r.User)
	if _, err := r.apply(r.plan(`vm "xweb" {}`), unheard); err == nil {
		t.Error("an empty plan had a run")
	}
}

func TestAVMThatChangesMidRunIsStillStartedAgain(t *testing.T) {
	r, web, _ := withWeb(t, newHistory(t))
	run, err := r.apply(r.plan(resizeWeb), func(event history.Event) {
		if event.Step.Op == model.OpPoweroff && event.Result != nil && event.Result.Status == history.StepSucceeded {
			r.Must("one.vm.resize", web, "MEMORY=512", true)
		}
	})
	if err != nil || run.Status != history.RunFailed ||
		!strings.Contains(run.Results[2].Message.String(), "memory: expected 128 MB, found 512 MB") {
		t.Fatal(run, err)
	}
	if got := r.wrote(); got != "poweroff resume" || r.State(web) != "running" {
		t.Errorf("wrote %q", got)
	}
}

func TestAnObjectIsCheckedAgainBeforeItsFirstStep(t *testing.T) {
	for skipStale, want := range map[bool]history.RunStatus{false: history.RunFailed, true: history.RunPartial} {
		t.Run(string(want), func(t *testing.T) {
			r, _, db := withWeb(t, newHistory(t))
			p := r.plan(resizeWeb +
				"vm \"xdb\" {\n os = { machine = \"q35\" }\n allow_stopping_for_update = true\n}")
			run, err := r.session().Apply(t.Context(), asItIs(p), app.Confirmation{SkipStale: skipStale},
				app.Observer{Listen: func(event history.Event) {
					if event.Step.Op == model.OpResize {
						r.Must("one.vm.updateconf", db, "OS=[MACHINE=pc]", 1)
					}
				}})
			if got := r.wrote(); err != nil || run.Status != want || got != "poweroff resize resume" {
				t.Errorf("wrote %q: %+v, %v", got, run, err)
			}
		})
	}
}

func TestAPlanRunsOnceAndOnItsOwnCloud(t *testing.T) {
	r, web, _ := withWeb(t, newHistory(t))
	plan := r.plan(`vm "xweb" { tags = { A = 1 } }`)
	foreign := *plan
	foreign.Zone++
	if _, err := r.apply(&foreign, unheard); !strings.Contains(fmt.Sprint(err), "another cloud or zone: zone 1") {
		t.Errorf("in another zone: %v", err)
	}
	if _, err := r.apply(plan, unheard); err != nil {
		t.Fatal(err)
	}
	r.Must("one.vm.update", web, "A=[]", 1)
	_, err := r.apply(plan, unheard)
	if !strings.Contains(fmt.Sprint(err), "already been applied") || r.wrote() != "update" {
		t.Errorf("a second time: %v", err)
	}
}

// fullDisk takes so many journal entries and no more.
type fullDisk struct {
	app.Store
	room int
}

func (d *fullDisk) Record(ctx context.Context, run core.RunID, result history.StepResult) error {
	d.room--
	if d.room < 0 {
		return errors.New("disk full")
	}
	return d.Store.Record(ctx, run, result)
}

func TestNothingIsSentUnjournalledButTheStartAfterAStop(t *testing.T) {
	for room, want := range []string{"", "poweroff resume", "poweroff resume", "poweroff resize resume"} {
		t.Run(fmt.Sprint(room), func(t *testing.T) {
			r, web, _ := withWeb(t, &fullDisk{newHistory(t), room})
			_, err := r.apply(r.plan(resizeWeb), unheard)
			if got := r.wrote(); got != want || !strings.HasSuffix(fmt.Sprint(err), "disk full") ||
				r.State(web) != "running" {
				t.Errorf("wrote %q, want %q; %v", got, want, err)
			}
		})
	}
}

// echoing refuses every write, and repeats the value as the server does.
type echoing struct{ app.Cloud }

func (echoing) Write(_ context.Context, _ core.Ref, step plan.Step) (core.ID, error) {
	return 0, errors.New("cannot take " + step.Sets[0].After.Reveal() + " for old-s3cret")
}

func TestTheServersErrorsAreScrubbed(t *testing.T) {
	r, web, _ := withWeb(t, newHistory(t))
	r.Must("one.vm.update", web, `DB_TOKEN="old-s3cret"`, 1)
	// Through a file, so that the plan knows neither value.
	proposal := asItIs(r.throughFile(r.plan(`vm "xweb" { tags = { DB_TOKEN = "x" } }`)))
	secrets := app.Answers{proposal.Questions().All[0].Key: "new-s3cret"}
	r.cloud = echoing{r.cloud}
	run, err := r.session().Apply(t.Context(), proposal, app.Confirmation{Secrets: secrets}, app.Observer{})
	if err != nil || run.Results[1].Message.String() != "the server refused: cannot take (secret) for (secret)" {
		t.Errorf("got %+v, %v", run, err)
	}
}

// complaining has the driver report an error with each write, as a failed context swap does.
type complaining struct {
	app.Cloud
	rig *rig
}

func (c complaining) Write(ctx context.Context, target core.Ref, step plan.Step) (core.ID, error) {
	c.rig.Must("one.vm.update", int(target.ID), `ERROR="UPDATECONF: no drive"`, 1)
	return c.Cloud.Write(ctx, target, step)
}

func TestOnlyANewErrorFailsAStep(t *testing.T) {
	r, _, _ := withWeb(t, newHistory(t))
	r.cloud = complaining{r.cloud, r}
	run, err := r.apply(r.plan(`vm "xweb" { context = { A = 1 } }`), unheard)
	if err != nil || run.Succeeded() || !strings.Contains(run.Results[1].Message.String(),
		"stored, but may not be in effect. The server says: UPDATECONF: no drive") {
		t.Errorf("with a new error: %+v, %v", run, err)
	}
	run, err = r.apply(r.plan(`vm "xweb" { context = { A = 2 } }`), unheard)
	if err != nil || !run.Succeeded() {
		t.Errorf("with the old one: %+v, %v", run, err)
	}
}

func TestAMigrationIsNotDoneBeforeItHasBegun(t *testing.T) {
	t.Parallel()
	r := newRig(t, onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: 400 * time.Millisecond}), "x",
		newHistory(t))
	r.Await("STATE", "2", "one.host.info", r.Must("one.host.allocate", "xspare", "dummy", "dummy", r.Cluster))
	r.AddVMs(onetest.VM{Name: "web", State: "running", Template: []string{"SCHED_REQUIREMENTS="}})
	r.Must("sim.driver", "migrate", "failure", 0)
	run, err := r.apply(r.plan(`vm "xweb" { host = "xspare" }`), unheard)
	if err != nil || run.Status != history.RunFailed {
		t.Errorf("a migration that fails gave %+v, %v", run, err)
	}
}

// panicking is a cloud whose resize has a fault.
type panicking struct{ app.Cloud }

func (p panicking) Write(ctx context.Context, target core.Ref, step plan.Step) (core.ID, error) {
	if step.Op == model.OpResize {
		panic("a fault")
	}
	return p.Cloud.Write(ctx, target, step)
}

func TestAPanicFailsItsStepAndTheVMIsStartedAgain(t *testing.T) {
	r, web, _ := withWeb(t, newHistory(t))
	plan := r.plan(resizeWeb)
	r.cloud = panicking{r.cloud}
	run, err := r.apply(plan, unheard)
	if err != nil || run.Succeeded() || !strings.Contains(run.Results[2].Message.String(), panics.ErrInternal.Error()) {
		t.Fatal(run, err)
	}
	if got := r.wrote(); got != "poweroff resume" || r.State(web) != "running" {
		t.Errorf("wrote %s; the VM is %s", got, r.State(web))
	}
}
