package onetest

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Postgres is a PostgreSQL server that only a test uses. It listens on a socket in a folder of its own.
type Postgres struct{ folder, programs string }

// StartPostgres serves one until the test ends. If PostgreSQL is not installed it skips the test or, with
// ONEPLAN_TEST_NEEDS_POSTGRES, fails it.
func StartPostgres(t *testing.T) *Postgres {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is well formed
	if onPath, err := exec.LookPath("initdb"); err == nil && found == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 && os.Getenv("ONEPLAN_TEST_NEEDS_POSTGRES") != "" {
		t.Fatal("PostgreSQL is not installed")
	}
	if len(found) == 0 {
		t.Skip("PostgreSQL is not installed")
	}
	// The path of a socket must be short, and the server may be another user.
	folder, err := os.MkdirTemp("", "pg")
	if err := cmp.Or(err, os.Chmod(folder, 0o777)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	p := &Postgres{folder, filepath.Dir(found[len(found)-1])}
	data := filepath.Join(folder, "data")
	p.must(t, "initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C", data)
	p.must(t, "pg_ctl", "start", "--wait", "--pgdata", data, "--log", filepath.Join(folder, "log"), "--options",
		"-F -c listen_addresses= -c max_connections=400 -k "+folder)
	t.Cleanup(func() { p.must(t, "pg_ctl", "stop", "--mode=immediate", "--pgdata", data) })
	return p
}

// NewDatabase gives the address of an empty one.
func (p *Postgres) NewDatabase(t Cleaner) string {
	name := strings.ToLower(rand.Text()[:10])
	p.must(t, "createdb", "--host", p.folder, "--username=test", name)
	return "postgres://test@/" + name + "?host=" + p.folder
}

func (p *Postgres) must(t Cleaner, program string, args ...string) {
	command := exec.CommandContext(context.Background(), filepath.Join(p.programs, program), args...)
	command.Dir = p.folder
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		const nobody = 65534
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatal(program, ": ", err, "\n", string(output))
	}
}
