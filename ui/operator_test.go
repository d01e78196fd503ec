package ui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
	"oneplan/test/tuitest"
	"oneplan/ui"
)

// operator sits at the UI of a simulated cloud, with the VMs xdb (off), xweb1, xweb2 and xweb3.
type operator struct {
	*tuitest.Terminal
	*onetest.Fixture
	t       *testing.T
	proxy   *onetest.Proxy
	options ui.Options
	// session is the service of the next UI, unless the options have one.
	session app.Session
	// env is read by the running UI.
	env  sync.Map
	vm   map[string]int
	line *onetest.Line
}

func newOperator(t *testing.T) *operator {
	t.Helper()
	t.Parallel()
	server := onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
	o := &operator{
		Fixture: onetest.NewFixture(t, server, "x"),
		t:       t,
		proxy:   onetest.StartProxy(t, server.URL),
		vm:      map[string]int{},
	}
	vms := []onetest.VM{
		{Name: "db", State: "poweroff"},
		{Name: "web1", State: "running"},
		{Name: "web2", State: "running"},
		{Name: "web3", State: "running"},
	}
	for i, id := range o.AddVMs(vms...) {
		o.vm[vms[i].Name] = id
	}
	o.line = onetest.StartLine(t, o.proxy)
	cloud, err := one.New(one.Settings{
		BootDelay: onetest.NoBootDelay,
		Endpoint:  o.line.URL,
		Session:   value.Secret(server.Session),
	})
	o.check(err)
	history := store.At(filepath.Join(t.TempDir(), "history.db"))
	t.Cleanup(func() { _ = history.Close() })
	o.options = ui.Options{

		Refresh: 100 * time.Millisecond,
		Getenv:  o.getenv,
	}
	o.session = app.Session{App: app.New(history), Cloud: cloud}
	o.session.From = "test"
	return o
}

func (o *operator) getenv(name string) string {
	value, _ := o.env.LoadOrStore(name, "")
	return value.(string)
}

func (o *operator) check(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// sitDown opens the UI on the smallest screen that it promises to work on.
func (o *operator) sitDown() *operator {
	o.t.Helper()
	var err error
	options := o.options
	if options.Service == nil {
		options.Service = o.session
	}
	o.Terminal, err = tuitest.Start(options, 80, 24)
	o.check(err)
	o.t.Cleanup(o.Close)
	if o.options.Review == nil {
		o.do("1", "xweb3", `^ 1 of \d+ *$`)
	}
	return o
}

// do types keys, and waits for the screen to match each pattern.
func (o *operator) do(keys string, patterns ...string) {
	o.t.Helper()
	o.check(o.Type(keys))
	for _, pattern := range patterns {
		o.check(o.Terminal.Await(pattern))
	}
}

// applies confirms the preview that is on the screen, after checking that nothing has been written before.
func (o *operator) applies(outcome string) {
	o.t.Helper()
	o.do("", "a apply")
	o.do("a", "Type yes to apply")
	o.wrote("")
	o.do("yes<enter>", `^ Run \w+ `+outcome)
}

// wrote checks the writes since it was last called, without regard to their order.
func (o *operator) wrote(want string) {
	o.t.Helper()
	var ops []string
	for _, write := range o.proxy.TakeWrites() {
		ops = append(ops, fmt.Sprint(write.Op, ":", write.ID))
	}
	slices.Sort(ops)
	if strings.Join(ops, " ") != want {
		o.t.Fatalf("wrote %v, want %q", ops, want)
	}
}

func (o *operator) holds(vm, path, want string) {
	o.t.Helper()
	if got := o.Values("vm", o.vm[vm])[path]; got != want {
		o.t.Errorf("%s %s is %q, want %q", vm, path, got, want)
	}
}

func (o *operator) neverShowed(text string) {
	o.t.Helper()
	const around = 200
	written := o.Written()
	if at := strings.Index(written, text); at >= 0 {
		o.t.Errorf("%q reached the terminal, in %q", text, written[max(at-around, 0):min(at+around, len(written))])
	}
}

func (o *operator) read(path string) string {
	o.t.Helper()
	data, err := os.ReadFile(path)
	o.check(err)
	return string(data)
}
