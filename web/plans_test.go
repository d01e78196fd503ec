package web_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"oneplan/core/app"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one/sim"
	"oneplan/ui/cli"
	"oneplan/web"
)

// terminal runs a command of onetui on the same cloud and history. Its PATH is a secret.
func (d *dashboard) terminal(wantStatus int, stdin string, args ...string) string {
	d.t.Helper()
	var out, complaints bytes.Buffer
	app := cli.App{
		Stdin:    strings.NewReader(stdin),
		Stdout:   &out,
		Stderr:   &complaints,
		From:     "a terminal",
		Releases: sim.Releases,
		Getenv:   func(name string) string { return map[string]string{"PATH": "s3cret-of-the-terminal"}[name] },
		Open: func(context.Context, cli.Target) (cli.Backend, error) {
			session := app.Session{App: app.New(d.newStore()), Cloud: d.client.As(value.Secret(admin))}
			return cli.Backend{
				Local:   session.App,
				Connect: func(context.Context, bool) (app.Service, error) { return session, nil },
				Close:   func() error { return nil },
			}, nil
		},
	}
	if status := app.Run(d.t.Context(), args); status != wantStatus {
		d.t.Fatalf("%v: status %d\n%s%s", args, status, &out, &complaints)
	}
	return out.String() + complaints.String()
}

func (d *dashboard) runsInTerminal() (runs []struct{ ID, Status, User, From string }) {
	d.check(json.Unmarshal([]byte(d.terminal(0, "", "history", "--json")), &runs))
	return runs
}

func (d *dashboard) planInTerminal(spec string) (file, text string) {
	file = filepath.Join(d.t.TempDir(), "plan.json")
	d.terminal(0, spec, "plan", "--out", file, "-")
	data, err := os.ReadFile(file)
	d.check(err)
	return file, string(data)
}

func TestAPlanGoesBetweenTerminalAndBrowser(t *testing.T) {
	d := newDashboard(t)
	person := d.as(auditor)
	file, text := d.planInTerminal(resizeWeb1)
	plan := person.Upload("plan.json", text).Shows("1 VM restarts")
	if !strings.Contains(text, plan.Digest()) || person.Get(plan.Path+"/download/json").Body != text {
		t.Errorf("the browser has another plan than\n%s", text)
	}
	inBrowser := plan.Apply("message", "from the browser").Ends("succeeded")
	refusal := d.terminal(1, "", "apply", "--auto-approve", file)
	if !strings.Contains(refusal, "already been applied") {
		t.Error(refusal)
	}

	person.Post("/vms/edit/state", "rows", "2", "state", "poweroff")
	plan = person.Post("/staged/plan")
	d.check(os.WriteFile(file, []byte(person.Get(plan.Path+"/download/json").Body), 0o600))
	d.terminal(0, "", "apply", "--auto-approve", file)
	inTerminal := plan.Apply().Ends("succeeded").Shows("from a terminal")
	d.wrote("poweroff:1 poweroff:2 resize:1 resume:1")

	runs := d.runsInTerminal()
	if len(runs) != 2 || runs[0].ID != path.Base(inTerminal.Path) || runs[1].ID != path.Base(inBrowser.Path) ||
		runs[1].User != "xauditor" {
		t.Errorf("the terminal has %v", runs)
	}
	person.Get("/history").
		Shows("succeeded ~ vm xweb2 oneadmin a terminal .* succeeded ~ vm xweb1 xauditor from the browser")
	today := time.Now().Format(time.DateOnly)
	for query, want := range map[string]int{
		"person=xauditor":             2,
		"person=oneadmin":             1,
		"person=nobody":               0,
		"object=xweb2":                1,
		"object=vm/1":                 1,
		"object=vm+xweb1":             1,
		"object=host/xweb1":           0,
		"show=unfinished":             0,
		"from=2001-01-01&to=" + today: 2,
		"to=2001-01-01":               0,
		"from=2999-01-01":             0,
		"from=yesterday":              0,
		"person=%27+OR+1%3D1":         0,
	} {
		if got := strings.Count(person.Get("/history?"+query).Is(http.StatusOK).Body, `href="/runs/`); got != want {
			t.Errorf("%s: %d runs, want %d", query, got, want)
		}
	}
}

func TestAnUploadCannotReadTheServersEnvironmentOrFiles(t *testing.T) {
	d := newDashboard(t)
	person := d.as(ann)
	_, text := d.planInTerminal(`vm "xweb1" { context = { A = env("PATH") } }`)
	plan := person.Upload("plan.json", text).Shows(`Value of \$PATH`)
	plan.Apply().Shows("secret for context.A is empty")
	d.wrote("")
	plan.Apply("secret-0", "s3cret-typed").Ends("succeeded").Lacks("s3cret")
	d.holds(1, "TEMPLATE/CONTEXT/A", "s3cret-typed")

	question := person.Upload("a.hcl", `vm "xweb2" { context = { A = env("PATH"), B = file("in/b.txt") } }`, "b.txt",
		"mine").Shows("PATH.*needs secrets")
	person.Post(question.Path, "secret-0", "s3cret-again").Shows(`"mine"`).Lacks("s3cret", "Value of").Apply().
		Ends("succeeded")
	d.holds(2, "TEMPLATE/CONTEXT/A", "s3cret-again")

	for _, path := range []string{"plans_test.go", "/etc/passwd", "../go.mod", "~/.one/one_auth"} {
		person.Upload("a.hcl", `vm "xdb" { tags = { A = file("`+path+`") } }`).
			Shows("a.hcl:1", "is not among the uploaded files")
	}
	person.Upload("a.hcl", `vm "xdb" { tags = { A = file("a/k"), B = file("b/k") } }`, "k", "one").
		Shows("would both be the uploaded k")
	person.Upload("a.hcl", `vm "xdb" { tags = { A = format("%999999999s", "") } }`).
		Shows("needs more than 512 MB of memory")
	person.Upload("plan.json", text[:len(text)/2]).Shows("It is cut short")
	person.Upload("notes.txt", "").Is(http.StatusUnprocessableEntity)
}

func TestASecretIsOnNoPageAndInNoFile(t *testing.T) {
	d := newDashboard(t)
	d.Must("one.vm.updateconf", 1, `CONTEXT=[PASSWORD=s3cret-old]`, 1)
	d.Must("one.vm.update", 1, `API_KEY=s3cret-tag`, 1)
	person := d.as(admin)
	person.Post("/vms/edit/context", "rows", "1", "key", "password", "value", "s3cret$x").
		Is(http.StatusUnprocessableEntity).Lacks("s3cret")
	person.Post("/vms/edit/context", "rows", "1", "key", "PASSWORD").Shows("Type the new secret")
	person.Post("/vms/edit/context?row=1", "rows", "1", "key", "PASSWORD", "value", "s3cret-new")
	person.Post("/vms/edit/context?row=1", "rows", "1", "key", "DSN", "secret", "s3cret-dsn")
	person.Post("/vms/edit/context?row=1", "rows", "1", "key", "PEM_BASE64", "value", "s3cret\r\nlines", "hide", "on")
	plan := person.Post("/staged/plan")
	look := func(paths ...string) {
		for _, path := range paths {
			person.Get(path).Is(http.StatusOK).Lacks("s3cret-", "czNjcmV0")
		}
	}
	look("/staged", "/vms", "/vms/1", "/vms/edit/context?row=1&key=PASSWORD", "/vms/edit/tags?row=1&key=API_KEY",
		plan.Path,
		plan.Path+"/download/json", plan.Path+"/download/md", plan.Path+"/download/html")
	person.Get("/vms?q=tag:api_key=s3").Shows("Nothing matches")
	d.as(auditor).Get(plan.Path).Shows("Secret for context.DSN")
	look(plan.Apply("message", "now s3cret-new").Ends("succeeded").Path, "/history", "/vms/1",
		"/vms/edit/context?row=1&key=DSN")
	d.holds(1, "TEMPLATE/CONTEXT/PEM_BASE64", "czNjcmV0CmxpbmVz")

	kept := d.log.String()
	for _, ending := range []string{"", "-wal"} {
		data, err := os.ReadFile(d.history + ending)
		d.check(err)
		kept += string(data)
	}
	if strings.Contains(kept, "s3cret") || !strings.Contains(kept, `"msg":"run ended"`) {
		t.Error("a secret is in the log or the history, or the run is not in the log")
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	d := newDashboard(t, requireReview)
	// oned refuses such a name, but nothing here relies on that.
	d.line.Rewrite.Store(strings.NewReplacer("xweb1", "x&amp;lt;i&amp;gt;\u202e"))
	d.Must("one.vm.update", 1, `A="`+markup+`"`+"\n"+`ERROR="</textarea>`+markup+`"`, 1)
	d.Must("one.host.update", d.Host, `A="`+markup+`"`, 1)
	person := d.as(admin)
	person.Post("/vms/select", "row", "1", "row", "2")
	person.Post("/vms/edit/tags", "rows", "1", "key", markup, "value", "</textarea>"+markup).Lacks("<img src=x")
	person.Post("/vms/edit/sizes", "rows", "1", "memory", `">`+markup).Lacks("<img src=x")
	person.Post("/vms/edit/tags", "rows", "1", "key", "A", "value", markup+"!")
	plan := person.Post("/staged/plan")
	look := func(paths ...string) {
		for _, path := range paths {
			person.Get(path).Is(http.StatusOK).Lacks("<img src=x", "<i>", "\u202e").Shows(`<img src=x|x<i>\\u202e`)
		}
	}
	look("/vms", "/vms/1", "/hosts/0", "/vms/edit/state", "/vms/edit/tags?row=1&key=ERROR", "/staged", plan.Path,
		plan.Path+"/download/html", `/vms?owner=<img+src=x>&q="><i>`)
	d.as(auditor).Get(plan.Decide("submitted", markup).Path).Decide("approved", markup)
	person.Upload(markup+".hcl", markup).Lacks("<img src=x")
	look(plan.Apply("message", markup).Ends("succeeded").Path, plan.Path, "/plans", "/history", "/")
	download := person.Get(plan.Path + "/download/md")
	if !strings.HasPrefix(download.Header.Get("Content-Disposition"), "attachment") ||
		!strings.Contains(download.Body, "`vm x<i>") {
		t.Errorf("%v\n%s", download.Header, download.Body)
	}
}

func TestConsentIsGivenInPlace(t *testing.T) {
	d := newDashboard(t)
	person := d.as(ann)
	person.Post("/vms/edit/sizes", "rows", "1,2", "memory", "256")
	blocked := person.Post("/staged/plan").Shows("2 blockers", "Allow stopping it").Lacks("Apply plan")
	blocked.Apply().Shows("The plan is blocked")
	person.Get(blocked.Path + "/download/json").Is(http.StatusConflict)
	d.as(admin).Post(blocked.Path+"/renew", "consent", "all").Shows("2 VMs restart")
	half := person.Post(blocked.Path+"/renew", "consent", "vm/1").Shows("1 blocker.* vm xweb2 .* blocked .* vm xweb1")
	d.wrote("")
	person.Post(half.Path+"/renew", "consent", "all").
		Shows("2 VMs restart", "running poweroff poweroff resize resume running").Apply().Ends("succeeded")
	d.wrote("poweroff:1 poweroff:2 resize:1 resize:2 resume:1 resume:2")
	person.Get("/staged").Shows("Nothing is staged")
}

func TestManyClicksApplyOnce(t *testing.T) {
	d := newDashboard(t)
	plan := d.as(admin).Upload("a.hcl", resizeWeb1)
	runs := make([]string, 4)
	var clicks sync.WaitGroup
	for i := range runs {
		clicks.Go(func() { runs[i] = plan.Apply().Ends("succeeded").Path })
	}
	clicks.Wait()
	if strings.Count(strings.Join(runs, " "), runs[0]) != len(runs) {
		t.Errorf("got %v", runs)
	}
	d.wrote("poweroff:1 resize:1 resume:1")
}

func TestARunOutlastsItsSessionAndCanBeCancelled(t *testing.T) {
	d := newDashboard(t)
	d.Must("sim.driver", "shutdown", "success", 3)
	author := d.as(ann)
	other := d.as(admin)
	run := author.Upload("a.hcl", resizeWeb1).Apply()
	author.Post("/logout")
	other.Await(run.Path, "poweroff under way SHUTDOWN_POWEROFF")
	other.Post(run.Path + "/cancel").Shows("Cancelling").Ends("cancelled")
	d.wrote("poweroff:1 resume:1")
}

func TestPlanningWaitsOutsideTheRequest(t *testing.T) {
	d := newDashboard(t)
	d.Must("sim.driver", "shutdown", "success", 3)
	person := d.as(admin)
	d.Must("one.vm.action", "poweroff", 1)
	person.Upload("a.hcl", `vm "xweb1" { desired_state = "running" }`).Shows("poweroff → becomes running")
	if !strings.Contains(d.log.String(), `"path":"/wait/`) {
		t.Error("the request itself has waited")
	}
}

func TestDriftBecomesAPlan(t *testing.T) {
	var mu sync.Mutex
	watched := tagWeb1
	d := newDashboard(t, func(o *web.Options) {
		o.Watch = func() ([]spec.File, spec.Access, error) {
			mu.Lock()
			defer mu.Unlock()
			return []spec.File{{Name: "watched.hcl", Data: []byte(watched)}}, spec.Access{}, nil
		}
	})
	person := d.as(auditor)
	person.Get("/drift").Shows("tags.A", "Make this a plan")
	person.Get("/plans").Shows("There are none")
	person.Post("/drift/plan").Apply().Ends("succeeded")
	person.Get("/drift").Shows("No changes").Lacks("Make this a plan")
	mu.Lock()
	watched = `vm "xweb1" { memroy = 1 }`
	mu.Unlock()
	person.Get("/drift").Shows(`watched.hcl:1.*Did you mean "memory"`)
}

func TestQuotasGoUpAndDownAsCSV(t *testing.T) {
	d := newDashboard(t)
	person := d.as(admin)
	person.Upload("a.csv", "user;cpu\nxann;x\nnobody;1\n").
		Shows("a.csv:2 cpu cannot be", `a.csv:3 .*there is no user "nobody"`)
	person.Upload("a.csv", "user;cpu\nxann;2,5\n").Apply().Ends("succeeded")
	table := person.Get("/export/user_quotas.csv").Shows("xann,default,2.5,")
	person.Upload("b.csv", table.Body).Shows("No changes")
	person.Upload("vm.hcl", person.Get("/export/vm.hcl").Shows("xweb2").Body).Shows("No changes")
}

func TestAnotherSessionsNewPlanKeepsTimesOrderAndPace(t *testing.T) {
	d := newDashboard(t)
	plan := d.as(ann).Upload("a.hcl", `
		vms "first" {
		  match          = { name = "xweb2" }
		  desired_state  = "poweroff"
		  shutdown       = "graceful-then-hard"
		  shutdown_grace = "30m"
		  timeout        = "45m"
		}
		vms "last" {
		  match = { name = ["xweb1", "xdb"] }
		  after = ["first"]
		  tags  = { A = 1 }
		  rollout { batch = 1 }
		}`)
	other := d.as(admin)
	renewed := other.Post(plan.Path+"/renew").
		Shows("not off after 30m", "in last, after first", "Rollout of last: 2 batches")
	other.Get(renewed.Path + "/download/json").Shows(`"timeout": "45m"`)
	other.Post(renewed.Path+"/renew", "batch", "0").Is(http.StatusUnprocessableEntity).
		Shows("Give a whole number from 1")
}

func TestASecretIsNeverLostOrShownByASlip(t *testing.T) {
	d := newDashboard(t)
	person := d.as(ann)
	page := person.Post("/vms/edit/context", "rows", "1,2", "key", "bad key", "secret", "s3cret")
	if !strings.Contains(page.Body, `name="hide" checked`) {
		t.Error("the form would stage an empty value next")
	}
	person.Post("/vms/edit/context?row=1", "rows", "1,2", "key", "DSN", "secret", "s3cret")
	plan := person.Post("/staged/plan").Decide("submitted", "it is s3cret").Shows(`it is \(secret\)`)
	other := d.as(admin)
	other.Get(plan.Path).Shows("does not cover the values").Decide("approved", "").
		Shows("1 more object with such a key").Apply("secret-0", "again").Ends("succeeded")
	d.holds(2, "TEMPLATE/CONTEXT/DSN", "again")
}
