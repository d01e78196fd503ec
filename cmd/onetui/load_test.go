package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
	"oneplan/web"
)

const (
	loadUsers, loadTerminals = 20, 2
	vmsPerTerminal           = 3
	allowedCalls             = 4
	loadCloud                = "loaded"
)

// load is people at a dashboard and at terminals, who share one history. Each has VMs of their own.
type load struct {
	*onetest.Fixture
	t     *testing.T
	dir   string
	until time.Time
	// wentAway and cameBack bound the outage of oned.
	wentAway, cameBack time.Time
	// lines has one for each terminal, and last the dashboard's.
	lines []*onetest.Line

	mu sync.Mutex
	// told holds how each run ended, as its user was told.
	told map[core.RunID]string
}

// TestLoad is make load. By default it is brief, and against the simulator.
// It is not parallel, because it counts goroutines.
func TestLoad(t *testing.T) {
	onetest.IsSweep(t)
	length, err := time.ParseDuration(cmp.Or(os.Getenv("ONEPLAN_TEST_LOAD"), "8s"))
	server, noServer := onetest.Named()
	if err := cmp.Or(err, noServer); err != nil {
		t.Fatal(err)
	}
	if server.URL == "" {
		server = simulated(sim.Releases[0])(t)
	}
	l := &load{
		Fixture: onetest.NewFixture(t, server, onetest.NewPrefix()),
		t:       t,
		dir:     t.TempDir(),
		told:    map[core.RunID]string{},
	}
	for range loadTerminals + 1 {
		l.lines = append(l.lines, onetest.StartLine(t, onetest.StartProxy(t, server.URL)))
	}
	history := store.At(filepath.Join(l.dir, "history.db"))
	t.Cleanup(func() { _ = history.Close() })
	if err := history.Open(t.Context()); err != nil {
		t.Fatal(err)
	}
	var log onetest.Log
	front := l.serveDashboard(history, &log)
	people := l.gather(front.URL)
	goroutines, sockets := l.idle(front)

	l.until = time.Now().Add(length)
	var all sync.WaitGroup
	for _, person := range people {
		all.Go(person)
	}
	time.Sleep(length / 3)
	l.wentAway = time.Now()
	l.restartOned(length / 8)
	l.cameBack = time.Now()
	all.Wait()

	l.checkHistory(history)
	if text := log.String(); strings.Contains(text, "locked") || strings.Contains(text, `"panic"`) {
		t.Errorf("the dashboard's log:\n%s", text)
	}
	for i, line := range l.lines {
		most := line.MostCalls()
		if most > allowedCalls || most == 0 {
			t.Errorf("program %d had %d calls at once", i, most)
		}
		t.Logf("program %d: at most %d calls at once, and %d found oned gone", i, most, line.Unanswered.Load())
	}
	err = onetest.Eventually(30*time.Second, func() error {
		if nowGoroutines, nowSockets := l.idle(front); nowGoroutines > goroutines || nowSockets > sockets {
			return fmt.Errorf("%d goroutines and %d sockets, after %d and %d", nowGoroutines, nowSockets, goroutines,
				sockets)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func (l *load) serveDashboard(history *store.Store, log *onetest.Log) *webtest.Server {
	client, err := one.New(one.Settings{
		BootDelay: onetest.NoBootDelay,
		Endpoint:  l.lines[loadTerminals].URL,
		Cloud:     loadCloud,
	})
	if err != nil {
		l.t.Fatal(err)
	}
	return webtest.Serve(l.t, client, web.Options{
		App:   app.New(history),
		Cloud: loadCloud,
		Log:   slog.New(slog.NewJSONHandler(log, nil)),
	})
}

// gather gives each person's work.
func (l *load) gather(url string) (people []func()) {
	for i := range loadUsers {
		name := fmt.Sprint("user", i)
		vm := l.AddVMs(onetest.VM{Name: name, State: "hold"})[0]
		l.Must("one.vm.chown", vm, l.Must("one.user.allocate", l.Prefix+name, "password", "", []int{l.Group}), -1)
		person := webtest.NewPerson(l.t, url).SignIn(l.Prefix + name + ":password")
		people = append(people, func() { l.click(person, vm) })
	}
	l.AddNetwork("second", "198.51.100.10", "100")
	for i := range loadTerminals {
		for n := range vmsPerTerminal {
			l.AddVMs(onetest.VM{Name: fmt.Sprintf("terminal%d-%d", i, n), State: "running"})
		}
		people = append(people, func() { l.typeIn(i) })
	}
	l.write("auth", l.Session)
	return people
}

func (l *load) write(name, text string) {
	if err := os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o600); err != nil {
		l.t.Error(err)
	}
}

// idle counts what is left once the test's own connections have closed.
// Those of the dashboard to oned are not among them.
func (l *load) idle(front *webtest.Server) (goroutines, sockets int) {
	front.Front.CloseClientConnections()
	onetest.HTTP.CloseIdleConnections()
	time.Sleep(200 * time.Millisecond)
	open, _ := filepath.Glob("/proc/self/fd/*") // the pattern is sound
	for _, path := range open {
		if target, _ := os.Readlink(path); strings.HasPrefix(target, "socket:") {
			sockets++
		}
	}
	return runtime.NumGoroutine(), sockets
}

// restartOned runs ONEPLAN_TEST_RESTART or, without that, has oned hang up for a while. Some call must find it gone.
func (l *load) restartOned(outage time.Duration) {
	if command := os.Getenv("ONEPLAN_TEST_RESTART"); command != "" {
		if output, err := exec.CommandContext(l.t.Context(), "sh", "-c", command).CombinedOutput(); err != nil {
			l.t.Errorf("%v\n%s", err, output)
		}
	} else {
		for _, line := range l.lines {
			line.Unplugged.Store(true)
			defer line.Unplugged.Store(false)
		}
		time.Sleep(outage)
	}
	if err := onetest.Eventually(10*time.Second, func() error {
		if !slices.ContainsFunc(l.lines, func(line *onetest.Line) bool { return line.Unanswered.Load() > 0 }) {
			return errors.New("oned never went away")
		}
		return nil
	}); err != nil {
		l.t.Error(err)
	}
}

var runEnd = regexp.MustCompile(`(?i)run ([0-9a-f]{12}) (succeeded|failed|partial|cancelled|interrupted)`)

// hear notes the end of a run, if the text tells of one, and reports whether it has succeeded.
func (l *load) hear(text string) bool {
	if strings.Contains(text, "database is locked") {
		l.t.Error(text)
	}
	end := runEnd.FindStringSubmatch(text)
	if end == nil {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.told[core.RunID(end[1])] = end[2]
	return end[2] == string(history.RunSucceeded)
}

// click browses, and sets a tag to the next number, until the time is up and the last try has succeeded.
func (l *load) click(person *webtest.Person, vm int) {
	succeeded := false
	n := 0
	for ; l.goesOn(succeeded); n++ {
		for _, path := range []string{"/", "/vms", "/history", "/plans", "/networks", "/search?q=user"} {
			if page := person.Get(path); page.Status != http.StatusOK {
				l.t.Errorf("%s: %d %s", path, page.Status, page.Text())
			}
		}
		person.Post("/vms/edit/tags", "rows", fmt.Sprint(vm), "key", "N", "value", fmt.Sprint(n))
		page := person.Post("/staged/plan").Arrives()
		succeeded = false
		if strings.Contains(page.Text(), "Apply plan") {
			page = page.Apply().Arrives()
			if strings.HasPrefix(page.Path, "/runs/") {
				succeeded = l.hear(page.Ends("(succeeded|failed)").Text())
			}
		}
		if page.Status == http.StatusInternalServerError {
			l.t.Error(page.Text())
		}
	}
	if got := l.Values("vm", vm)["USER_TEMPLATE/N"]; !succeeded || got != fmt.Sprint(n-1) {
		l.t.Errorf("VM %d has %q after %d tries", vm, got, n)
	}
}

func (l *load) goesOn(succeeded bool) bool {
	return time.Now().Before(l.until) || !succeeded && time.Since(l.until) < onetest.Patience
}

// typeIn applies a new context key to its VMs again and again, each time with another change to their parts.
// One that a killed oned has left between states is recovered.
func (l *load) typeIn(terminal int) {
	const recoverAsSuccess = 1
	succeeded := false
	name := fmt.Sprintf("%sterminal%d-", l.Prefix, terminal)
	vms := l.IDs("vm", func(found string) bool { return strings.HasPrefix(found, name) })
	parts := []string{
		fmt.Sprintf("nic { network = %q }", l.Prefix+"second"),
		fmt.Sprintf("nic {\nnetwork = %q\ndelete = true\n}", l.Prefix+"second"),
		`snapshot "load" {}`,
		`snapshot "load" { delete = true }`,
		"schedule {\naction = \"reboot\"\nat = \"2037-01-01 00:00\"\n}",
		"schedule {\naction = \"reboot\"\ndelete = true\n}",
	}
	for n := 0; l.goesOn(succeeded); n++ {
		l.write(name+".hcl", fmt.Sprintf(
			"vms \"own\" {\nmatch = { name = \"%s*\" }\ncontext = { N = %d }\ntimeout = \"15s\"\n%s\n}",
			name, n, parts[n%len(parts)]))
		command := exec.CommandContext(l.t.Context(), "onetui", "apply", "--auto-approve", "--allow-delete",
			name+".hcl")
		command.Dir = l.dir
		command.Env = []string{
			"HOME=" + l.dir, "ONE_XMLRPC=" + l.lines[terminal].URL, "ONE_AUTH=auth", "ONEPLAN_DB=history.db",
			"ONEPLAN_CLOUD=" + loadCloud, "GORACE=atexit_sleep_ms=0",
		}
		output, err := command.CombinedOutput()
		succeeded = l.hear(string(output))
		if succeeded != (err == nil) || strings.Contains(string(output), "DATA RACE") {
			l.t.Errorf("%v\n%s", err, output)
		}
		for _, vm := range vms {
			if !succeeded {
				_, _ = l.Call("one.vm.recover", vm, recoverAsSuccess) // refused unless it is stuck
			}
		}
	}
	if !succeeded {
		l.t.Errorf("terminal %d did not get going again", terminal)
	}
}

// checkHistory requires the runs that people were told of, as they were told, and no other.
func (l *load) checkHistory(past *store.Store) {
	runs, err := past.Runs(l.t.Context(), history.RunFilter{})
	if err != nil || len(runs) != len(l.told) || len(runs) < loadUsers+loadTerminals {
		l.t.Errorf("the history has %d runs, and people were told of %d: %v", len(runs), len(l.told), err)
	}
	ends := map[history.RunStatus]int{}
	for _, run := range runs {
		ends[run.Status]++
		if !run.Succeeded() {
			l.explain(run)
		}
		if string(run.Status) != l.told[run.ID] {
			l.t.Errorf("run %s is %s, and was told as %q", run.ID, run.Status, l.told[run.ID])
		}
	}
	l.t.Logf("runs: %v", ends)
}

// explain tells why a run has not succeeded. Only the outage may be the cause.
func (l *load) explain(run *history.Run) {
	tell := l.t.Logf
	if run.Finished.Before(l.wentAway) || run.BegunBy().At.After(l.cameBack) {
		tell = l.t.Errorf
	}
	all := func(core.Ref) bool { return true }
	tell("oned was away from %s to %s.\n%s", l.wentAway.Format(time.TimeOnly), l.cameBack.Format(time.TimeOnly),
		preview.Report(run, all, preview.Unpainted))
}
