package web_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"oneplan/cmd/shared/setup"
	"oneplan/core/app"
	"oneplan/internal/sealing"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
	"oneplan/web"
)

// The people of a dashboard. The VMs are ann's.
const (
	admin   = sim.AdminSession
	auditor = "xauditor:auditor-password"
	ann     = "xann:ann-password"
	bob     = "xbob:bob-password"
)

// dashboard serves a simulated cloud with the VMs xdb (0, off), xweb1 (1) and xweb2 (2).
type dashboard struct {
	*onetest.Fixture
	t       *testing.T
	proxy   *onetest.Proxy
	client  *one.Client
	history string
	server  *webtest.Server
	key     app.Key
	url     string
	log     onetest.Log
	line    *onetest.Line
}

func requireReview(o *web.Options) { o.App.RequiresReview = true }

func newDashboard(t *testing.T, adjust ...func(*web.Options)) *dashboard {
	t.Helper()
	t.Parallel()
	server := onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
	d := &dashboard{
		Fixture: onetest.NewFixture(t, server, "x"),
		t:       t,
		proxy:   onetest.StartProxy(t, server.URL),
		history: filepath.Join(t.TempDir(), "history.db"),
	}
	d.AddVMs(onetest.VM{Name: "db", State: "poweroff"}, onetest.VM{Name: "web1", State: "running"},
		onetest.VM{Name: "web2", State: "running"})
	d.Must("one.user.allocate", "xbob", "bob-password", "", []int{1})
	d.Must("one.user.allocate", "xauditor", "auditor-password", "", []int{1, 0})
	d.line = onetest.StartLine(t, d.proxy)
	var err error
	d.client, err = one.New(one.Settings{BootDelay: onetest.NoBootDelay, Endpoint: d.line.URL})
	d.check(err)
	d.key, err = sealing.New()
	d.check(err)
	d.start(adjust...)
	return d
}

// start serves the dashboard, as a new process would if there has been one.
func (d *dashboard) start(adjust ...func(*web.Options)) {
	options := web.Options{
		App: setup.NewApp(d.newStore()),
		Log: slog.New(slog.NewJSONHandler(&d.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Key: d.key,
	}
	options.App.From = "the test"
	for _, change := range adjust {
		change(&options)
	}
	d.server = webtest.Serve(d.t, d.client, options)
	d.url = d.server.URL
}

func (d *dashboard) newStore() *store.Store {
	history := store.At(d.history)
	d.t.Cleanup(func() { _ = history.Close() })
	return history
}

func (d *dashboard) check(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *dashboard) stranger() *webtest.Person { return webtest.NewPerson(d.t, d.url) }

func (d *dashboard) as(credentials string) *webtest.Person {
	d.t.Helper()
	return d.stranger().SignIn(credentials)
}

// wrote checks the writes since it was last called, without regard to their order.
func (d *dashboard) wrote(want string) {
	d.t.Helper()
	var ops []string
	for _, write := range d.proxy.TakeWrites() {
		ops = append(ops, fmt.Sprint(write.Op, ":", write.ID))
	}
	slices.Sort(ops)
	if strings.Join(ops, " ") != want {
		d.t.Fatalf("wrote %v, want %q", ops, want)
	}
}

func (d *dashboard) holds(vm int, path, want string) {
	d.t.Helper()
	if got := d.Values("vm", vm)[path]; got != want {
		d.t.Errorf("vm %d %s is %q, want %q", vm, path, got, want)
	}
}

const (
	tagWeb1    = `vm "xweb1" { tags = { A = 1 } }`
	resizeWeb1 = "vm \"xweb1\" {\n memory = 256\n allow_stopping_for_update = true\n}\n"
)
