package onetest

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"oneplan/one/sim"
)

// Disposable gives the real server in ONEPLAN_TEST_XMLRPC, or skips the test. The admin's credentials
// are in the file ONEPLAN_TEST_AUTH, or else those of a fresh installation. The user's own are never read.
func Disposable(t *testing.T) Server {
	t.Helper()
	server := Server{URL: os.Getenv("ONEPLAN_TEST_XMLRPC"), Session: sim.AdminSession}
	if server.URL == "" {
		t.Skip("ONEPLAN_TEST_XMLRPC names no disposable server")
	}
	if path := os.Getenv("ONEPLAN_TEST_AUTH"); path != "" {
		session, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		server.Session = strings.TrimSpace(string(session))
	}
	return server
}

// NewPrefix gives a start for names that no other test has.
func NewPrefix() string { return "t" + strings.ToLower(rand.Text()[:6]) + "-" }
