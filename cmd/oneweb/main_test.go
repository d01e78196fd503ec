package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"oneplan/one/sim"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"oneweb": main}) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(t *testing.T, endpoint string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "oneweb", args...)
	cmd.Env = append(os.Environ(), "ONE_XMLRPC="+endpoint, "ONEPLAN_CLOUD=",
		"ONEPLAN_DB="+filepath.Join(t.TempDir(), "history.db"), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// serve gives the address that the program prints, and a way to stop it that gives its log.
func serve(t *testing.T, endpoint string, args ...string) (url string, terminate func() string) {
	t.Helper()
	var log bytes.Buffer
	cmd := command(t, endpoint, append(args, "--listen", "127.0.0.1:0")...)
	cmd.Stderr = &log
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return line[strings.LastIndex(line, " ")+1 : len(line)-1], func() string {
		must(t, cmd.Process.Signal(syscall.SIGTERM))
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &log)
		}
		return log.String()
	}
}

func TestSIGTERMBringsStoppedVMsBackFirst(t *testing.T) {
	t.Parallel()
	f := onetest.NewFixture(t, onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond}),
		"x")
	vm := f.AddVMs(onetest.VM{Name: "web", State: "running"})[0]
	f.Must("sim.driver", "shutdown", "success", 3)
	url, terminate := serve(t, f.URL)
	person := webtest.NewPerson(t, url).SignIn(f.UserSession())
	run := person.Upload("a.hcl", "vm \"xweb\" {\n memory = 256\n allow_stopping_for_update = true\n}").Apply()
	person.Await(run.Path, "SHUTDOWN_POWEROFF")
	log := terminate()
	if f.State(vm) != "running" || !strings.Contains(log, "run suspended") ||
		strings.Contains(log, "ann-password") {
		t.Errorf("the VM is %s\n%s", f.State(vm), log)
	}
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("the log has %q", line)
		}
	}
}

func TestTheDemoOverTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewUnstartedServer(nil)
	dir := t.TempDir()
	lender.StartTLS()
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	must(t, os.WriteFile(dir+"/key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	must(t, os.WriteFile(dir+"/cert",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	url, terminate := serve(t, "", "--demo", "--tls-cert", dir+"/cert", "--tls-key", dir+"/key", "--watch",
		"../../examples/watched", "--require-review")
	defer terminate()
	person := webtest.NewPerson(t, url)
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	person.Client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	person.SignIn("auditor:auditor").Get("/").Shows("Waiting for review more-memory.hcl", "host kvm4 failed")
	person.Get("/drift").Shows("2 to change")
	person.Post("/drift/plan").Shows("needs the approval")
}

func TestUnsafeOrWrongSettingsAreRefused(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"--listen :0":              "in clear",
		"--listen 0.0.0.0:0":       "in clear",
		"--listen 192.0.2.1:0":     "in clear",
		"--tls-cert a":             "go together",
		"--tls-cert a --tls-key b": "no such file",
		"--watch nowhere":          "no such file",
		"--idle-timeout 0":         "more than 0",
	} {
		out, err := command(t, "", append(strings.Fields(args), "--demo")...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v, %s", args, err, out)
		}
	}
}
