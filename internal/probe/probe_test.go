package probe_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"syscall"
	"testing"

	"oneplan/internal/probe"
)

func TestOnlyAddressesWithinTheNetworksAreReached(t *testing.T) {
	lab := probe.Networks{netip.MustParsePrefix("192.0.2.0/24")}
	for address, want := range map[string][2]bool{
		"192.0.2.7":        {true, true},
		"::ffff:192.0.2.7": {true, true},
		"198.51.100.7":     {false, true},
		"2001:db8::7":      {false, true},
		"169.254.0.7":      {false, false},
		"fe80::7":          {false, false},
		"0.0.0.0":          {false, false},
		"224.0.0.1":        {false, false},
	} {
		parsed := netip.MustParseAddr(address)
		if got := [2]bool{lab.Reaches(parsed), probe.Anywhere.Reaches(parsed)}; got != want {
			t.Errorf("%s: got %v, want %v", address, got, want)
		}
	}
}

func TestNothingOfAReplyIsKeptButItsStatus(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case "/moved":
			http.Redirect(out, request, "/well", http.StatusFound)
		case "/garbage":
			connection, _, _ := http.NewResponseController(out).Hijack()
			_, _ = io.WriteString(connection, "a secret\r\n\r\n")
			_ = connection.Close()
		}
	}))
	to := netip.MustParseAddrPort(server.Listener.Addr().String())
	for path, want := range map[string]string{
		"": "<nil>", "/well": "<nil>", "/moved": "the status is 302", "/garbage": "the answer is not HTTP",
	} {
		if got := fmt.Sprint(probe.Anywhere.Probe(t.Context(), to, path)); got != want {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
	server.Close()
	if err := probe.Anywhere.Probe(t.Context(), to, ""); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("a closed port: %v", err)
	}
}
