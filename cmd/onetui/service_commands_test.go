package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"oneplan/test/onetest"
)

// These commands of the scenarios stand in for the guests' services and for a chat.

// serves answers HTTP for VMs, at their own addresses, which must be loopback ones.
func serves(ts *testscript.TestScript, w *world, args []string) {
	port := "0"
	for _, name := range names(args[0]) {
		id := w.ID("vm", name)
		address, err := w.Text("TEMPLATE/NIC/IP", "one.vm.info", id)
		ts.Check(err)
		expect(ts, address+" is a loopback address", net.ParseIP(address).IsLoopback(), true)
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(address, port))
		ts.Check(err)
		_, port, _ = net.SplitHostPort(listener.Addr().String())
		service := &httptest.Server{Listener: listener, Config: &http.Server{
			Handler: serviceOf(w, id), ReadHeaderTimeout: time.Minute,
		}}
		service.Start()
		ts.Defer(service.Close)
	}
	ts.Setenv("PORT", port)
}

// serviceOf is healthy unless the VM's context has SICK=yes. With SICK=mostly, it is for one request in four.
func serviceOf(w *world, vm int) http.HandlerFunc {
	var requests atomic.Int32
	return func(out http.ResponseWriter, request *http.Request) {
		sick, err := w.Text("TEMPLATE/CONTEXT/SICK", "one.vm.info", vm)
		switch {
		case request.URL.Path == "/moved":
			http.Redirect(out, request, "/health", http.StatusFound)
		case request.URL.Path != "/health":
			http.NotFound(out, request)
		case err != nil || sick == "yes" || sick == "mostly" && requests.Add(1)%4 != 0:
			http.Error(out, "words of the guest", http.StatusServiceUnavailable)
		}
	}
}

// chat receives notices, and adds the text of each to a file. With a second argument, it fails for the first post.
func chat(ts *testscript.TestScript, _ *world, args []string) {
	file, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	var hasFailed atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		if len(args) > 1 && !hasFailed.Swap(true) {
			out.WriteHeader(http.StatusInternalServerError)
			return
		}
		var notice struct{ Text string }
		if json.NewDecoder(request.Body).Decode(&notice) != nil ||
			request.Header.Get("Content-Type") != "application/json" {
			out.WriteHeader(http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(file, notice.Text+"\n")
	}))
	ts.Defer(func() {
		receiver.Close()
		_ = file.Close()
	})
	ts.Setenv("CHAT", receiver.URL+"/hooks/t0ken")
}

// soon runs onetui again and again, until its output matches.
func soon(ts *testscript.TestScript, _ *world, args []string) {
	wanted := regexp.MustCompile("(?m)" + args[0])
	for began := time.Now(); time.Since(began) < onetest.Patience; time.Sleep(50 * time.Millisecond) {
		// It may fail until the other process has got far enough.
		if ts.Exec("onetui", args[1:]...) == nil && wanted.MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("onetui %s has never printed %s", strings.Join(args[1:], " "), args[0])
}

// found sets a variable to the first group of a pattern in the last output.
func found(ts *testscript.TestScript, _ *world, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output has no %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// killed runs onetui, and kills it at a write, which is spoiled.
func killed(ts *testscript.TestScript, w *world, args []string) {
	process := exec.CommandContext(context.Background(), "onetui", args[2:]...)
	process.Dir = ts.MkAbs(".")
	for name := range strings.FieldsSeq(
		"HOME ONE_XMLRPC ONE_AUTH ONE_CERT_DIR ONEPLAN_DB ONEPLAN_BOOT_DELAY ONEPLAN_ZONES") {
		process.Env = append(process.Env, name+"="+ts.Getenv(name))
	}
	var output strings.Builder
	process.Stdout = &output
	process.Stderr = &output

	err := runUntilFault(process, w.proxy, func() { w.proxy.Spoil(args[0], onetest.Fault(args[1])) })
	ts.Logf("%s", output.String())
	expect(ts, "its end", fmt.Sprint(err), "signal: killed")
}

// runUntilFault runs a process, and kills it when the proxy has come to the write that spoil names.
func runUntilFault(process *exec.Cmd, proxy *onetest.Proxy, spoil func()) error {
	reached := make(chan struct{})
	dead := make(chan struct{})
	defer close(dead)
	proxy.OnFault = sync.OnceFunc(func() {
		close(reached)
		<-dead
	})
	spoil()
	if err := process.Start(); err != nil {
		return err
	}
	go func() {
		select {
		case <-reached:
			_ = process.Process.Kill()
		case <-dead:
		}
	}()
	return process.Wait()
}
