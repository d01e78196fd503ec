package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"oneplan/api"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/planfile"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one/sim"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
)

// guarded is a server with one policy, and a VM for one try at a write.
type guarded struct {
	*onetest.Fixture
	t        *testing.T
	proxy    *onetest.Proxy
	dir, url string
	client   *api.Client
	person   *webtest.Person

	// vm is the VM's name, and run and saved are what has been prepared for it.
	vm    string
	id    int
	run   core.RunID
	saved *history.SavedPlan
}

// way is one way to a write. prepare is called while the policy allows everything.
type way struct {
	prepare                func(*guarded)
	command, service, page func(*guarded) string
}

var ways = map[string]way{
	"spec": {
		command: func(g *guarded) string { return g.onetui("apply", "spec.hcl") },
		service: func(g *guarded) string { return g.start(g.tagging()) },
		page:    func(g *guarded) string { return g.confirm(g.person.Upload("a.hcl", g.read("spec.hcl"))) },
	},
	"set or form": {
		command: func(g *guarded) string { return g.onetui("set", "vm", g.vm, "tags.A=1") },
		page: func(g *guarded) string {
			g.person.Post("/vms/edit/tags", "rows", strconv.Itoa(g.id), "key", "A", "value", "1")
			return g.confirm(g.person.Post("/staged/plan"))
		},
	},
	"do": {command: func(g *guarded) string { return g.onetui("do", "restart", g.vm) }},
	"plan file": {
		prepare: func(g *guarded) {
			file, err := g.propose(g.tagging()).PlanFile()
			g.check(err)
			g.write("plan.json", string(file))
		},
		command: func(g *guarded) string { return g.onetui("apply", "plan.json") },
		service: func(g *guarded) string {
			older, _, err := planfile.Decode([]byte(g.read("plan.json")))
			g.check(err)
			return g.start(app.Source{Older: older})
		},
		page: func(g *guarded) string { return g.confirm(g.person.Upload("plan.json", g.read("plan.json"))) },
	},
	"plan that one admin has approved": {
		prepare: func(g *guarded) {
			var err error
			g.saved, err = g.client.Submit(g.t.Context(), g.propose(g.tagging()), app.Submission{})
			g.check(err)
			auditor := g.connect("xauditor:password")
			g.check(auditor.Decide(g.t.Context(), g.saved.ID, g.saved.Digest, history.Approved, ""))
		},
		command: func(g *guarded) string { return g.onetui("apply", string(g.saved.ID)) },
		service: func(g *guarded) string { return g.apply(g.client.Recheck(g.t.Context(), g.saved)) },
		page:    func(g *guarded) string { return g.confirm(g.person.Get("/plans/" + string(g.saved.ID))) },
	},
	"undo": {
		prepare: func(g *guarded) { g.start(g.tagging()) },
		command: func(g *guarded) string { return g.onetui("undo", string(g.run)) },
		service: func(g *guarded) string { return g.start(app.Source{Undo: g.run}) },
		page:    func(g *guarded) string { return g.confirm(g.person.Post("/runs/" + string(g.run) + "/undo")) },
	},
	"resume": {
		prepare: func(g *guarded) {
			g.proxy.Spoil("update", onetest.Echo)
			g.start(g.tagging())
		},
		command: func(g *guarded) string { return g.onetui("resume", string(g.run)) },
		service: func(g *guarded) string { return g.start(app.Source{Resume: g.run}) },
		page:    func(g *guarded) string { return g.confirm(g.person.Post("/runs/" + string(g.run) + "/resume")) },
	},
	"destroy": {
		prepare: func(g *guarded) {
			g.vm += "-new"
			g.start(g.sourceOf(fmt.Sprintf("vm %q {\ncreate = true\ncpu = 1\nmemory = 128\npending = true\n}", g.vm)))
		},
		command: func(g *guarded) string { return g.onetui("destroy", "--allow-delete", string(g.run)) },
		service: func(g *guarded) string { return g.start(app.Source{Destroy: []core.RunID{g.run}}) },
		page:    func(g *guarded) string { return g.confirm(g.person.Post("/runs/" + string(g.run) + "/destroy")) },
	},
	"revert": {
		prepare: func(g *guarded) {
			_, err := g.client.Observe(g.t.Context())
			g.check(err)
			g.Must("one.vm.update", g.id, "THEIRS=1", 1)
		},
		command: func(g *guarded) string { return g.onetui("changes", "vm", g.vm, "--since", "last", "--revert") },
		service: func(g *guarded) string {
			changes, err := g.client.Changes(g.t.Context(), app.ChangeFilter{Since: time.Now(), Names: []string{g.vm}})
			g.check(err)
			return g.start(app.FromDifferences(changes.Differences, false))
		},
		page: func(g *guarded) string {
			key := regexp.MustCompile(`name="change" value="([^"]*)"`).
				FindStringSubmatch(g.person.Get("/changes?since=last").Shows(g.vm).Body)[1]
			return g.confirm(g.person.Post("/changes/revert", "since", "last", "change", key))
		},
	},
}

const allowing = `policy "rule" { warn = "It is allowed." }`

// The policy that allows shows that each try is one that would write.
func TestNoWayToAWriteGetsRoundAPolicy(t *testing.T) {
	t.Parallel()
	for refusal, policy := range map[string]string{
		"":                                 allowing,
		"the policy rule denies it":        "policy \"rule\" {\nkind = \"vm\"\ndeny = \"No.\"\n}",
		"approvals? by the group oneadmin": "policy \"rule\" {\nkind = \"vm\"\napprovals = 2\n}",
	} {
		t.Run(refusal, func(t *testing.T) {
			t.Parallel()
			g := newGuarded(t)
			for name, w := range ways {
				for through, try := range map[string]func(*guarded) string{
					"a command": w.command, "the API": w.service, "a page": w.page,
				} {
					if try == nil {
						continue
					}
					told, wrote := g.attempt(w.prepare, policy, try)
					if wrote != (refusal == "") || !regexp.MustCompile(refusal).MatchString(told) {
						t.Errorf("%s through %s: wrote is %t, and it said: %.1500s", name, through, wrote, told)
					}
				}
			}
		})
	}
}

func newGuarded(t *testing.T) *guarded {
	server := onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
	g := &guarded{Fixture: onetest.NewFixture(t, server, "x"), t: t, dir: t.TempDir()}
	g.proxy = onetest.StartProxy(t, server.URL)
	g.Must("one.user.allocate", "xauditor", "password", "", []int{1, 0})
	g.check(os.Mkdir(filepath.Join(g.dir, "policies"), 0o700))
	g.write("policies/rule.hcl", allowing)
	g.write("auth", sim.AdminSession)
	env := []string{"HOME=" + g.dir, "ONE_XMLRPC=" + g.proxy.URL, "ONEPLAN_BOOT_DELAY=0s"}
	g.url = startOneweb(t, g.dir, env, "--policy", "policies").url
	g.client = g.connect(sim.AdminSession)
	return g
}

// attempt gives what a try was told, and whether it has written to a VM.
func (g *guarded) attempt(prepare func(*guarded), policy string, try func(*guarded) string) (string, bool) {
	name := fmt.Sprint("vm", time.Now().UnixNano())
	g.id = g.AddVMs(onetest.VM{Name: name, State: "running"})[0]
	g.vm = g.Prefix + name
	g.person = webtest.NewPerson(g.t, g.url).SignIn(sim.AdminSession)
	g.write("spec.hcl", fmt.Sprintf("vm %q { tags = { A = 1 } }", g.vm))
	g.write("policies/rule.hcl", allowing)
	if prepare != nil {
		prepare(g)
	}
	g.write("policies/rule.hcl", policy)
	g.proxy.TakeWrites()
	told := try(g)
	return told, slices.ContainsFunc(g.proxy.TakeWrites(), func(w onetest.Write) bool { return w.Kind == "vm" })
}

func (g *guarded) check(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *guarded) write(name, text string) {
	g.check(os.WriteFile(filepath.Join(g.dir, name), []byte(text), 0o600))
}

func (g *guarded) read(name string) string {
	data, err := os.ReadFile(filepath.Join(g.dir, name))
	g.check(err)
	return string(data)
}

func (g *guarded) connect(credentials string) *api.Client {
	client, err := api.Connect(g.t.Context(), api.Settings{Address: g.url, Credentials: value.Secret(credentials)})
	g.check(err)
	return client
}

func (g *guarded) onetui(args ...string) string {
	command := exec.CommandContext(g.t.Context(), "onetui", append(args, "--auto-approve", "--server", g.url)...)
	command.Dir = g.dir
	command.Env = []string{"HOME=" + g.dir, "ONE_AUTH=auth", "GORACE=atexit_sleep_ms=0"}
	told, _ := command.CombinedOutput() // the writes tell how it went
	return string(told)
}

func (g *guarded) sourceOf(text string) app.Source {
	request, faults := spec.Load([]spec.File{{Name: "a.hcl", Data: []byte(text)}}, spec.Access{})
	return app.Source{Request: &request, Faults: faults}
}

func (g *guarded) tagging() app.Source { return g.sourceOf(g.read("spec.hcl")) }

func (g *guarded) propose(source app.Source) *app.Proposal {
	proposal, err := g.client.Propose(g.t.Context(), source, nil)
	g.check(err)
	return proposal
}

func (g *guarded) start(source app.Source) string { return g.apply(g.propose(source), nil) }

// apply asks for the run, whatever the preview says.
func (g *guarded) apply(proposal *app.Proposal, err error) string {
	g.check(err)
	run, err := g.client.Apply(g.t.Context(), proposal, app.Confirmation{AllowDelete: true}, app.Observer{})
	if run != nil {
		g.run = run.ID
	}
	return fmt.Sprint(err)
}

// confirm posts the confirmation, whether or not the page offers it.
func (g *guarded) confirm(plan webtest.Page) string {
	answer := plan.Apply("deletes", g.vm)
	if strings.HasPrefix(answer.Path, "/runs/") && !strings.Contains(answer.Path, "/resume") {
		answer.Ends("succeeded")
	}
	return plan.Text() + answer.Text()
}
