package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"oneplan/core/planfile"
	"oneplan/store"
	"oneplan/test/onetest"
)

type worldKey struct{}

// world is what a scenario's commands share.
type world struct {
	*onetest.Fixture
	proxy   *onetest.Proxy
	cleaner onetest.Cleaner
	// oneweb is the server that the scenario has started last.
	oneweb *oneweb
	// isReal is false for the simulator.
	isReal bool
	// imageStore is the datastore of the last store command.
	imageStore int
	// writes are those of the last run of onetui.
	writes     []onetest.Write
	reads      int
	remembered map[string]map[string]string
}

// commands are described in testdata/README.md.
var commands = map[string]func(*testscript.TestScript, bool, []string){
	"vm": command(addVMs), "call": command(call), "spoil": command(spoil), "spec": command(writeSpec),
	"apply": command(apply), "blocked": command(blocked), "fails": command(fails), "exits": command(exits),
	"sent":           command(sent),
	"set":            command(set),
	"denied":         command(denied),
	"network":        command(addNetwork),
	"writes":         command(writes),
	"state":          command(state),
	"await":          command(await),
	"see":            command(see),
	"remember":       command(remember),
	"changed":        command(changed),
	"edit":           command(edit),
	"take-id":        command(takeID),
	"fill":           command(fill),
	"reads":          command(reads),
	"template":       command(addTemplate),
	"zone":           command(addZone),
	"id":             command(findID),
	"gone":           command(gone),
	"expand":         command(expand),
	"store":          command(addStore),
	"image":          command(addImage),
	"refused":        command(refused),
	"unusable":       command(unusable),
	"serves":         command(serves),
	"chat":           command(chat),
	"killed":         command(killed),
	"soon":           command(soon),
	"server":         command(serverCommand),
	"one-time-code":  command(oneTimeCode),
	"tokens":         command(tokens),
	"found":          command(found),
	"github":         command(githubJob),
	"gitlab":         command(gitlabJob),
	"user":           command(addUser),
	"may-create-vms": command(mayCreateVMs), "restore": command(restore), "signs-in": command(signsIn),
}

func command(run func(*testscript.TestScript, *world, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts, ts.Value(worldKey{}).(*world), args)
	}
}

func expect[T comparable](ts *testscript.TestScript, what string, got, want T) {
	if got != want {
		ts.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

// names spells out "a,b" and "web1..20".
func names(list string) (all []string) {
	for name := range strings.SplitSeq(list, ",") {
		stem, last, isRange := strings.Cut(name, "1..")
		count, _ := strconv.Atoi(last)
		for i := range count {
			all = append(all, fmt.Sprint(stem, i+1))
		}
		if !isRange {
			all = append(all, name)
		}
	}
	return all
}

func addVMs(ts *testscript.TestScript, w *world, args []string) {
	var vms []onetest.VM
	for _, name := range names(args[0]) {
		vms = append(vms, onetest.VM{Name: name, State: args[1], Template: args[2:]})
	}
	for i, id := range w.AddVMs(vms...) {
		ts.Setenv(vms[i].Name, strconv.Itoa(id))
	}
}

func addTemplate(ts *testscript.TestScript, w *world, args []string) {
	ts.Setenv(args[0], strconv.Itoa(w.AddTemplate(args[0], args[1:]...)))
}

func restore(ts *testscript.TestScript, _ *world, args []string) {
	ts.Check(onetest.RestoreHistory(args[0], ts.Getenv("ONEPLAN_DB")))
}

func addStore(_ *testscript.TestScript, w *world, args []string) {
	w.imageStore = w.AddImageStore(args[0], args[0] == "files")
}

func addImage(ts *testscript.TestScript, w *world, args []string) {
	ts.Setenv(args[0], strconv.Itoa(w.AddImage(args[0], w.imageStore, args[1:]...)))
}

func mayCreateVMs(ts *testscript.TestScript, w *world, args []string) {
	const aGroup = 0x200000000
	const allVMs = "1400000000"
	const create = "8"
	const allZones = "400000000"
	group, err := strconv.Atoi(args[0])
	ts.Check(err)
	w.Must("one.acl.addrule", strconv.FormatInt(aGroup+int64(group), 16), allVMs, create, allZones)
}

// unusable requires that a VM from a template is blocked for a cause, and that a real server would refuse it.
func unusable(ts *testscript.TestScript, w *world, args []string) {
	writeSpec(ts, w, []string{"vm", "new", "template = " + args[0], "pending = true"})
	w.onetui(ts, 1, applying(nil)...)
	expect(ts, "writes", len(w.writes), 0)
	if !regexp.MustCompile(`blocker [\w-]+: .*` + args[1]).MatchString(ts.ReadFile("stdout")) {
		ts.Fatalf("no blocker says %q", args[1])
	}
	if w.isReal {
		refused(ts, w, []string{"one.template.instantiate", args[0], w.Prefix + "new", "true", ""})
	}
}

// signsIn requires that the last password which a file has for each user is that user's, and is not in the history.
func signsIn(ts *testscript.TestScript, w *world, args []string) {
	passwords := map[string]string{}
	for line := range strings.FieldsSeq(ts.ReadFile(args[0])) {
		user, password, _ := strings.Cut(line, ",")
		passwords[user] = password
	}
	for _, name := range names(args[1]) {
		password := passwords[w.Prefix+name]
		_, err := w.As(w.Prefix+name+":"+password).Call("one.user.info", -1)
		ts.Check(err)
		if history := ts.Getenv("ONEPLAN_DB"); !store.IsPostgres(history) {
			expect(ts, "in the history", strings.Contains(ts.ReadFile(history), password), false)
		}
	}
}

func addZone(ts *testscript.TestScript, w *world, args []string) {
	ts.Setenv(args[0], w.AddZone(args[0]).URL)
}

func findID(ts *testscript.TestScript, w *world, args []string) {
	for _, name := range names(args[1]) {
		ts.Setenv(name, strconv.Itoa(w.ID(args[0], name)))
	}
}

func gone(ts *testscript.TestScript, w *world, args []string) {
	for _, name := range names(args[1]) {
		expect(ts, "those called "+name, len(w.IDs(args[0], func(found string) bool { return found == w.Prefix+name })),
			0)
	}
}

func expand(ts *testscript.TestScript, _ *world, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

func fill(ts *testscript.TestScript, w *world, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	for i := range count {
		w.Must("one.vm.allocate", fmt.Sprintf("NAME=%s%d\nCPU=1\nMEMORY=1\n%s", args[0], i, args[2]), true)
	}
}

func reads(ts *testscript.TestScript, w *world, args []string) {
	most, err := strconv.Atoi(args[0])
	ts.Check(err)
	if w.reads > most {
		ts.Fatalf("%d reads", w.reads)
	}
}

func call(ts *testscript.TestScript, w *world, args []string) {
	result, err := tryCall(ts, w, args)
	ts.Check(err)
	ts.Setenv("RESULT", result)
}

func refused(ts *testscript.TestScript, w *world, args []string) {
	_, err := tryCall(ts, w, args)
	if err == nil {
		ts.Fatalf("the server has accepted %v", args)
	}
	ts.Logf("%v", err)
}

func tryCall(ts *testscript.TestScript, w *world, args []string) (string, error) {
	server := w.Server
	switch option := args[0]; {
	case option == "-ann":
		server = server.As(w.UserSession())
		args = args[1:]
	case option == "-as":
		server = server.As(args[1])
		args = args[2:]
	case strings.HasPrefix(option, "-"):
		server.URL = ts.Getenv(option[1:])
		args = args[1:]
	}
	var params []any
	for _, arg := range args[1:] {
		if n, err := strconv.Atoi(arg); err == nil {
			params = append(params, n)
		} else if seconds, err := strconv.ParseFloat(arg, 64); err == nil && args[0] == "sim.driver" {
			params = append(params, seconds)
		} else if arg == "true" || arg == "false" {
			params = append(params, arg == "true")
		} else {
			params = append(params, strings.ReplaceAll(arg, `\n`, "\n"))
		}
	}
	defer w.AwaitOwnCopy(args[0])
	return server.Call(args[0], params...)
}

func spoil(_ *testscript.TestScript, w *world, args []string) {
	w.proxy.Spoil(args[0], onetest.Fault(args[1]))
}

func writeSpec(ts *testscript.TestScript, w *world, args []string) {
	var text strings.Builder
	for _, name := range names(args[1]) {
		fmt.Fprintf(&text, "%s %q {\n%s\n}\n", args[0], w.Prefix+name, strings.Join(args[2:], "\n"))
	}
	ts.Check(os.WriteFile(ts.MkAbs("spec.hcl"), []byte(text.String()), 0o600))
}

func edit(ts *testscript.TestScript, _ *world, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	expect(ts, "found", found, true)
	if args[2] != "-cut" {
		before += strings.ReplaceAll(args[2], `\n`, "\n") + after
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before), 0o600))
}

// onetui runs the program, and leaves its output for stdout and stderr to match.
func (w *world) onetui(ts *testscript.TestScript, wantStatus int, args ...string) {
	w.AwaitFollower()
	w.onetuiAtOnce(ts, wantStatus, args...)
}

func (w *world) onetuiAtOnce(ts *testscript.TestScript, wantStatus int, args ...string) {
	w.proxy.TakeWrites()
	w.proxy.TakeReads()
	err := ts.Exec("onetui", args...)
	status := 0
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		status = exit.ExitCode()
		err = nil
	}
	ts.Check(err)
	w.writes = w.proxy.TakeWrites()
	w.reads = w.proxy.TakeReads()
	expect(ts, "exit status", status, wantStatus)
}

func applying(paths []string) []string {
	if len(paths) == 0 {
		paths = []string{"spec.hcl"}
	}
	return append([]string{"apply", "--auto-approve"}, paths...)
}

func apply(ts *testscript.TestScript, w *world, paths []string) {
	w.onetui(ts, 0, applying(paths)...)
	stdout := ts.ReadFile("stdout")
	stderr := ts.ReadFile("stderr")
	written := w.writes
	w.onetuiAtOnce(ts, 0, append([]string{"plan", "--detailed-exitcode"},
		slices.DeleteFunc(applying(paths)[2:], func(arg string) bool { return arg == "--allow-delete" })...)...)
	expect(ts, "writes of the second plan", len(w.writes), 0)
	w.writes = written
	fmt.Fprint(ts.Stdout(), stdout)
	fmt.Fprint(ts.Stderr(), stderr)
}

// set is apply for a change without a file.
func set(ts *testscript.TestScript, w *world, args []string) {
	line := append([]string{"set", args[0], "--auto-approve"}, args[1:]...)
	w.onetui(ts, 0, line...)
	stdout := ts.ReadFile("stdout")
	written := w.writes
	w.onetuiAtOnce(ts, 0, line...)
	expect(ts, "writes of the second run", len(w.writes), 0)
	w.writes = written
	fmt.Fprint(ts.Stdout(), stdout)
}

func addNetwork(ts *testscript.TestScript, w *world, args []string) {
	ts.Setenv(args[0], strconv.Itoa(w.AddNetwork(args[0], args[1], args[2])))
}

func blocked(ts *testscript.TestScript, w *world, args []string) {
	denied(ts, w, append(args[:1:1], applying(args[1:])...))
}

func denied(ts *testscript.TestScript, w *world, args []string) {
	w.onetui(ts, 1, append(args[1:], "--auto-approve")...)
	expect(ts, "writes", len(w.writes), 0)
	if !strings.Contains(ts.ReadFile("stdout"), "blocker "+args[0]+":") {
		ts.Fatalf("no blocker %s", args[0])
	}
}

func fails(ts *testscript.TestScript, w *world, paths []string) {
	w.onetui(ts, 1, applying(paths)...)
	if len(w.writes) == 0 {
		ts.Fatalf("it failed before any write")
	}
}

func exits(ts *testscript.TestScript, w *world, args []string) {
	status, err := strconv.Atoi(args[0])
	ts.Check(err)
	w.onetui(ts, status, args[1:]...)
}

func sent(ts *testscript.TestScript, w *world, args []string) {
	for _, name := range names(args[0]) {
		var ops []string
		id := w.ID("vm", name)
		for _, write := range w.writes {
			if write.Kind == "vm" && write.ID == id {
				ops = append(ops, write.Op)
			}
		}
		expect(ts, "sent to "+name, strings.Join(ops, " "), strings.Join(args[1:], " "))
	}
}

func writes(ts *testscript.TestScript, w *world, args []string) {
	if count, err := strconv.Atoi(args[0]); err == nil {
		expect(ts, "writes", len(w.writes), count)
		return
	}
	var all []string
	for _, write := range w.writes {
		all = append(all, write.Kind+"."+write.Op)
	}
	expect(ts, "writes", strings.Join(all, " "), strings.Join(args, " "))
}

func state(ts *testscript.TestScript, w *world, args []string) {
	for _, name := range names(args[0]) {
		expect(ts, "state of "+name, w.State(w.ID("vm", name)), args[1])
	}
}

func await(_ *testscript.TestScript, w *world, args []string) {
	if len(args) == 2 {
		w.AwaitState(w.ID("vm", args[0]), args[1])
		return
	}
	w.Await(args[2], args[3], "one."+args[0]+".info", w.ID(args[0], args[1]))
}

func see(ts *testscript.TestScript, w *world, args []string) {
	for _, name := range names(args[1]) {
		got, err := w.Text(args[2], "one."+args[0]+".info", w.ID(args[0], name), true)
		ts.Check(err)
		expect(ts, name+" "+args[2], strings.ReplaceAll(got, "\n", `\n`), args[3])
	}
}

func remember(_ *testscript.TestScript, w *world, args []string) {
	w.remembered[args[0]+args[1]] = w.Values(args[0], w.ID(args[0], args[1]))
}

func changed(ts *testscript.TestScript, w *world, args []string) {
	paths := onetest.Differences(w.remembered[args[0]+args[1]], w.Values(args[0], w.ID(args[0], args[1])))
	expect(ts, "changed", strings.Join(paths, " "), strings.Join(slices.Sorted(slices.Values(args[2:])), " "))
}

// addUser makes a user in the groups of some ids, sets $NAME to the id, and writes the credentials to the file NAME.
func addUser(ts *testscript.TestScript, w *world, args []string) {
	var groups []int
	for _, arg := range args[1:] {
		id, err := strconv.Atoi(arg)
		ts.Check(err)
		groups = append(groups, id)
	}
	name := w.Prefix + args[0]
	ts.Setenv(args[0], strconv.Itoa(w.Must("one.user.allocate", name, "own-password", "", groups)))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(name+":own-password\n"), 0o600))
}

func takeID(ts *testscript.TestScript, _ *world, args []string) {
	own, _, err := planfile.Decode([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	other, _, err := planfile.Decode([]byte(ts.ReadFile(args[1])))
	ts.Check(err)
	own = own.Copy()
	own.ID = other.ID
	forged, err := planfile.Encode(own)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), forged, 0o600))
}
