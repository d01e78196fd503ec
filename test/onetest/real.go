package onetest

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"

	"oneplan/one/sim"
)

// Named gives the real server in ONEPLAN_TEST_XMLRPC; its URL is empty if there is none. The admin's credentials
// are in the file ONEPLAN_TEST_AUTH, or else those of a fresh installation. The user's own are never read.
func Named() (Server, error) {
	server := Server{
		URL:      os.Getenv("ONEPLAN_TEST_XMLRPC"),
		Follower: os.Getenv("ONEPLAN_TEST_FOLLOWER"),
		Session:  sim.AdminSession,
	}
	path := os.Getenv("ONEPLAN_TEST_AUTH")
	if server.URL == "" || path == "" {
		return server, nil
	}
	session, err := os.ReadFile(path)
	server.Session = strings.TrimSpace(string(session))
	return server, err
}

// Disposable is Named for a test, which it skips if there is no such server.
func Disposable(t *testing.T) Server {
	t.Helper()
	server, err := Named()
	if err != nil {
		t.Fatal(err)
	}
	if server.URL == "" {
		t.Skip("ONEPLAN_TEST_XMLRPC names no disposable server")
	}
	return server
}

// NewPrefix gives a start for names that no other test has.
func NewPrefix() string { return "t" + strings.ToLower(rand.Text()[:6]) + "-" }

// IsSweep marks a test that is slow because it goes through many variations or many objects.
// make test leaves it to make sweep.
func IsSweep(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("make sweep runs this")
	}
}
