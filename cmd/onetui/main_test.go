package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"oneplan/cmd/shared/webcmd"
	"oneplan/core"
	"oneplan/one/sim"
	"oneplan/test/onetest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"onetui": onetuiForScenarios,
		"oneweb": webcmd.Main,
	})
}

func simulated(release string) func(onetest.Cleaner) onetest.Server {
	return func(t onetest.Cleaner) onetest.Server {
		return onetest.StartSim(t, sim.Options{Release: release, Latency: 4 * time.Millisecond})
	}
}

// TestScenarios runs, on each simulated release, the scenarios that a real server runs too.
func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, release := range sim.Releases {
		t.Run(release, func(t *testing.T) {
			if release != sim.Releases[0] {
				onetest.IsSweep(t)
			}
			t.Parallel()
			runScripts(t, "testdata/anywhere", release, asAdmin, simulated(release))
		})
	}
	for _, as := range []role{asUser, asAdminThroughServer, asUserThroughServer, asAdminWithPostgres} {
		t.Run(string(as), func(t *testing.T) {
			onetest.IsSweep(t)
			t.Parallel()
			runScripts(t, "testdata/anywhere", sim.Releases[0], as, simulated(sim.Releases[0]))
			if !as.isUser() {
				runScripts(t, "testdata/simulated", sim.Releases[0], as, simulated(sim.Releases[0]))
			}
		})
	}
}

// TestSimulatedScenarios runs those that need a simulated fault, or change the whole server.
func TestSimulatedScenarios(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/simulated", sim.Releases[0], asAdmin, simulated(sim.Releases[0]))
}

// TestServerScenarios runs those that start, kill and stop a server of their own.
func TestServerScenarios(t *testing.T) {
	t.Parallel()
	runScripts(t, serverDir, sim.Releases[0], asAdmin, simulated(sim.Releases[0]))
}

const serverDir = "testdata/server"

// releasedDir has the scenarios for what releases have stored. Their samples hold names, so the prefix is fixed.
const releasedDir = "testdata/released"

func TestWhatReleasesHaveStored(t *testing.T) {
	onetest.IsSweep(t)
	t.Parallel()
	runScripts(t, releasedDir, sim.Releases[0], asAdmin, simulated(sim.Releases[0]))
}

// TestAcceptance is make accept.
func TestAcceptance(t *testing.T) {
	server := onetest.Disposable(t)
	release, err := server.Call("one.system.version")
	if err != nil {
		t.Fatal(err)
	}
	for _, as := range []role{asAdmin, asUser, asAdminThroughServer, asUserThroughServer} {
		t.Run(string(as), func(t *testing.T) {
			runScripts(t, "testdata/anywhere", release, as, func(onetest.Cleaner) onetest.Server { return server })
			if as == asAdmin {
				runScripts(t, serverDir, release, as, func(onetest.Cleaner) onetest.Server { return server })
			}
		})
	}
}

// role is who runs onetui. The fixture is always the admin's work.
type role string

const (
	asAdmin role = "admin"
	asUser  role = "user"

	asAdminThroughServer role = "admin-through-server"
	asUserThroughServer  role = "user-through-server"
	asAdminWithPostgres  role = "admin-with-postgres"
)

func (r role) isUser() bool { return r == asUser || r == asUserThroughServer }

func (r role) usesServer() bool { return r == asAdminThroughServer || r == asUserThroughServer }

// scriptT lets the fixture clean up, and fail, within a script.
type scriptT struct{ env *testscript.Env }

func (s scriptT) Cleanup(f func())  { s.env.Defer(f) }
func (s scriptT) Fatal(args ...any) { s.env.T().Fatal(args...) }

func runScripts(t *testing.T, dir, release string, as role, serve func(onetest.Cleaner) onetest.Server) {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	var postgres *onetest.Postgres
	if as == asAdminWithPostgres {
		postgres = onetest.StartPostgres(t)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: commands, RequireExplicitExec: true, RequireUniqueNames: true,
		Condition: func(name string) (bool, error) {
			if name == string(asUser) {
				return as.isUser(), nil
			}
			if name == "postgres" {
				return postgres != nil, nil
			}
			if name == "server" {
				return as.usesServer(), nil
			}
			if name == "real" {
				return strings.HasPrefix(t.Name(), "TestAcceptance"), nil
			}
			var running, from core.Version
			if _, err := fmt.Sscanf(name, "from%d.%d", &from[0], &from[1]); err != nil {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := fmt.Sscanf(release, "%d.%d", &running[0], &running[1])
			return running.AtLeast(from), err
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			prefix := onetest.NewPrefix()
			if dir == releasedDir {
				prefix = "x-"
			}
			err := setUp(env, serve(scriptT{env}), prefix)
			if postgres != nil {
				env.Setenv("ONEPLAN_DB", postgres.NewDatabase(scriptT{env}))
			}
			if as.usesServer() {
				env.Setenv(ownServerVariable, "yes")
			}
			if as.isUser() {
				env.Setenv("ONE_AUTH", env.Getenv("ANN_AUTH"))
			}
			return err
		},
	})
}

func setUp(env *testscript.Env, server onetest.Server, prefix string) error {
	w := &world{
		Fixture:    onetest.NewFixture(scriptT{env}, server, prefix),
		proxy:      onetest.StartProxy(scriptT{env}, cmp.Or(server.Follower, server.URL)),
		remembered: map[string]map[string]string{},
		cleaner:    scriptT{env},
		isReal:     server.AddZone == nil,
	}
	w.AwaitFollower()
	env.Values[worldKey{}] = w
	variables := map[string]string{
		"P": prefix, "NODE": strconv.Itoa(w.Host), "LAN": strconv.Itoa(w.Network), "STORE": strconv.Itoa(w.Datastore),
		"HOME_CLUSTER": strconv.Itoa(w.Cluster), "ANN": strconv.Itoa(w.User), "TEAM": strconv.Itoa(w.Group),
		"ONE_XMLRPC": w.proxy.URL,
		"ONE_AUTH":   filepath.Join(env.WorkDir, ".admin"),
		"ANN_AUTH":   filepath.Join(env.WorkDir, ".ann"),
		"ONEPLAN_DB": filepath.Join(env.WorkDir, "state", "history.db"), "GORACE": "atexit_sleep_ms=0",
		// No guest boots here. The scenarios that are about the delay set their own.
		"ONEPLAN_BOOT_DELAY": "0s",
		// A scenario that kills a terminal is about that terminal's own run.
		"NO_SERVER": ownServerVariable + "=",
	}
	if w.Master != "" {
		variables["ONEPLAN_ZONES"] = w.Master
	}
	if w.proxy.Certificate != nil {
		variables["ONE_CERT_DIR"] = filepath.Join(env.WorkDir, ".certs")
		err := cmp.Or(os.Mkdir(variables["ONE_CERT_DIR"], 0o700),
			os.WriteFile(filepath.Join(variables["ONE_CERT_DIR"], "proxy.pem"), w.proxy.Certificate, 0o600))
		if err != nil {
			return err
		}
	}
	var placeholders []string
	for name, value := range variables {
		env.Setenv(name, value)
		placeholders = append(placeholders, "${"+name+"}", value)
	}
	// The scenario's files can use these variables too.
	return cmp.Or(
		filepath.WalkDir(env.WorkDir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			return cmp.Or(err, os.WriteFile(path, []byte(strings.NewReplacer(placeholders...).Replace(string(text))),
				0o600))
		}),
		os.WriteFile(variables["ONE_AUTH"], []byte(server.Session+"\n"), 0o600),
		os.WriteFile(variables["ANN_AUTH"], []byte(w.UserSession()+"\n"), 0o600),
	)
}
