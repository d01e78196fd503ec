package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/rogpeppe/go-internal/testscript"

	"oneplan/internal/clouds"
	"oneplan/test/onetest"
)

// oneweb is a server in a process of its own, which a test can kill or freeze.
type oneweb struct {
	*exec.Cmd
	url string
	log *onetest.Log
}

// startOneweb returns once the server listens. Its environment must name the cloud and the history.
func startOneweb(t onetest.Cleaner, dir string, env []string, args ...string) *oneweb {
	if !slices.Contains(args, "--listen") {
		args = append(args, "--listen", "127.0.0.1:0")
	}
	server := &oneweb{Cmd: exec.CommandContext(context.Background(), "oneweb", args...), log: &onetest.Log{}}
	server.Dir = dir
	server.Env = slices.Concat(env, []string{"GORACE=atexit_sleep_ms=0"})
	server.Stderr = server.log
	out, err := server.StdoutPipe()
	if err := cmp.Or(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		_ = server.Wait() // the log tells why it has ended
		t.Fatal("oneweb has not started: ", server.log)
	}
	server.url = strings.TrimSpace(line[strings.LastIndex(line, " "):])
	return server
}

// kill does nothing to a server that has ended.
func (s *oneweb) kill() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

// serverCommand is that of the scenarios: "server start [FLAG...]", "server kill" and "server stop". A server that is
// started again has the address of the one before. Its log is added to the file oneweb.log when it ends.
func serverCommand(ts *testscript.TestScript, w *world, args []string) {
	switch args[0] {
	case "start":
		var env []string
		for name := range strings.FieldsSeq("HOME ONE_XMLRPC ONE_CERT_DIR ONEPLAN_BOOT_DELAY ONEPLAN_ZONES " +
			"ONEPLAN_NOTIFY") {
			env = append(env, name+"="+ts.Getenv(name))
		}
		env = append(env, "ONEPLAN_DB="+cmp.Or(ts.Getenv("SERVER_DB"), ts.Getenv("ONEPLAN_DB")))
		if w.oneweb != nil {
			args = append(args, "--listen", strings.TrimPrefix(w.oneweb.url, "http://"))
		}
		w.oneweb = startOneweb(w.cleaner, ts.MkAbs("."), env, args[1:]...)
		ts.Setenv(clouds.ServerVariable, w.oneweb.url)
		return
	case "kill":
		w.oneweb.kill()
	case "stop":
		ts.Check(w.oneweb.Process.Signal(syscall.SIGTERM))
		ts.Check(w.oneweb.Wait())
	default:
		ts.Fatalf("server takes start, kill or stop")
	}
	earlier, _ := os.ReadFile(ts.MkAbs("oneweb.log")) // the first server makes it
	ts.Check(os.WriteFile(ts.MkAbs("oneweb.log"), append(earlier, w.oneweb.log.String()...), 0o600))
}

// tokensOf gives the login tokens of a user.
func tokensOf(server onetest.Server, user int) (tokens []string, _ error) {
	root, err := server.Read("one.user.info", user)
	if err != nil {
		return nil, err
	}
	for _, token := range root.SelectElements("LOGIN_TOKEN/TOKEN") {
		tokens = append(tokens, token.InnerText())
	}
	return tokens, nil
}

func awaitTokens(server onetest.Server, user, count int) (tokens []string, _ error) {
	err := onetest.Eventually(onetest.Patience/4, func() (err error) {
		if tokens, err = tokensOf(server, user); err == nil && len(tokens) != count {
			return fmt.Errorf("user %d has %d tokens, want %d", user, len(tokens), count)
		}
		return err
	})
	return tokens, err
}

// tokens waits until ann has so many login tokens, and sets $TOKEN to the last.
func tokens(ts *testscript.TestScript, w *world, args []string) {
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	all, err := awaitTokens(w.Server, w.User, count)
	ts.Check(err)
	if count > 0 {
		ts.Setenv("TOKEN", all[count-1])
	}
}

// oneTimeCode writes the present code for a second factor's key to the file "code".
func oneTimeCode(ts *testscript.TestScript, _ *world, args []string) {
	code, err := totp.GenerateCode(args[0], time.Now())
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("code"), []byte(code+"\n"), 0o600))
}
