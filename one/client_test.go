package one

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/value"
)

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func answer(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// hang holds a call until its client gives up.
func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// failingFirst serves the failure twice, and then success.
func failingFirst(t *testing.T, failure http.HandlerFunc) (*Client, *atomic.Int32) {
	t.Helper()
	var calls atomic.Int32
	return connect(t, Settings{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) <= 2 {
			failure(w, r)
			return
		}
		fmt.Fprint(w, envelope(true, "done", 0))
	})}), &calls
}

func TestWhatIsRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		failure       http.HandlerFunc
		reads, writes int32
		writeErr      error
	}{
		"hang-up":   {hangUp, 3, 1, core.ErrReplyLost},
		"gateway":   {status(http.StatusGatewayTimeout), 3, 1, core.ErrReplyLost},
		"no leader": {answer(envelope(false, "[one.x] Cannot process request, no leader found", 8192)), 3, 3, nil},
		"leader silent": {
			answer(envelope(false, "[one.x] libcurl failed to execute the HTTP POST", 8192)),
			1,
			1,
			core.ErrReplyLost,
		},
		"forbidden": {answer(envelope(false, "[one.x] Not authorized", 512)), 1, 1, core.ErrForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, calls := failingFirst(t, test.failure)
			_, err := client.read(t.Context(), "one.x")
			equal(t, "reads", calls.Load(), test.reads)
			equal(t, "read succeeded", err == nil, test.reads == 3)

			client, calls = failingFirst(t, test.failure)
			_, err = client.write(t.Context(), "one.x")
			equal(t, "writes", calls.Load(), test.writes)
			if !errors.Is(err, test.writeErr) {
				t.Errorf("write: got %v, want %v", err, test.writeErr)
			}
		})
	}
}

func TestAtMostFourCallsAtOnce(t *testing.T) {
	arrived := make(chan struct{}, 20)
	leave := make(chan struct{})
	client := connect(t, Settings{Endpoint: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived <- struct{}{}
		<-leave
		fmt.Fprint(w, envelope(true, "done", 0))
	})})
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if _, err := client.read(t.Context(), "one.x"); err != nil {
				t.Error(err)
			}
		})
		<-arrived
	}
	ctx, stop := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer stop()
	_, err := client.write(ctx, "one.x")
	equal(t, "further calls at the server", len(arrived), 0)
	equal(t, "the waiting write ends unsent", errors.Is(err, context.DeadlineExceeded), true)
	close(leave)
	callers.Wait()
}

func TestCancelEndsACall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := connect(t, Settings{Timeout: time.Hour, Endpoint: serve(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})})
	if _, err := client.Site(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestABadCloudGetsOneClearLine(t *testing.T) {
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the credentials followed a redirect") })
	for want, endpoint := range map[string]string{
		"connection refused":          strings.Replace(closed.URL, "//", "//proxy:s3cret@", 1),
		"did not answer within 500ms": serve(t, hang),
		"it answered HTTP 404":        serve(t, status(http.StatusNotFound)),
		"it answered HTTP 307": serve(t,
			http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP),
		"is not one of oned's":          serve(t, answer("<html>\n<body>s3cret</body></html>")),
		"it gave no version":            serve(t, answer(envelope(true, "s3cret", 0))),
		"runs OpenNebula 6.8.0":         serve(t, answer(envelope(true, "6.8.0", 0))),
		"is not well-formed":            serve(t, answer(envelope(true, "7.4.0", 0))),
		`refused the credentials of "a`: serve(t, answer(envelope(false, "User couldn't be authenticated", 256))),
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			_, err := connect(t, Settings{
				Endpoint: endpoint,
				Session:  value.Secret("ann:s3cret"),
				Timeout:  500 * time.Millisecond,
			}).Site(t.Context())
			got := fmt.Sprint(err)
			if !strings.Contains(got, want) || strings.Contains(got, "\n") || strings.Contains(got, "s3cret") {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAParseErrorDoesNotEchoValues(t *testing.T) {
	client := connect(t, Settings{
		Endpoint: serve(t,
			answer(envelope(false, "[one.vm.updateconf] Error parsing: A=$(@^_^@PASSWORD=s3cret. syntax error", 8192))),
	})
	_, err := client.write(t.Context(), "one.vm.updateconf")
	equal(t, "error", fmt.Sprint(err), "the server could not parse a value")
}

func TestHTTPSTrustsOnlyWhatItIsGiven(t *testing.T) {
	server := httptest.NewUnstartedServer(answer(envelope(true, "7.4.0", 0)))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := connect(t, Settings{Endpoint: server.URL}).version(t.Context())
	if !strings.Contains(fmt.Sprint(err), "ONE_CERT_DIR") {
		t.Errorf("without the certificate: got %v", err)
	}

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "any-name"),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	settings, err := LoadSettings(environment{"ONE_XMLRPC": server.URL, "ONE_CERT_DIR": dir}.get,
		folderWith(t, "one_auth", "a:b"))
	if err != nil {
		t.Fatal(err)
	}
	version, err := connect(t, settings).version(t.Context())
	equal(t, "with it", fmt.Sprint(version, err), "7.4.0 <nil>")
}

func TestAnAbandonedCallKeepsItsSlotWhileOnedWorksOnIt(t *testing.T) {
	arrived := make(chan struct{}, 1)
	answer := make(chan struct{})
	client := connect(t, Settings{MaxCalls: 1, Endpoint: serve(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived <- struct{}{}
		<-answer
		_, _ = w.Write([]byte(envelope(true, "7.4.0", 0)))
	})})
	ctx, abandon := context.WithCancel(t.Context())
	go func() {
		<-arrived
		abandon()
	}()
	_, err := client.read(ctx, "one.system.version")
	equal(t, "the caller is let go", errors.Is(err, context.Canceled), true)
	isFree := client.slots.TryAcquire(1)
	close(answer)
	if isFree {
		t.Fatal("the slot was given back early")
	}
	version, err := client.read(t.Context(), "one.system.version")
	equal(t, "error", err, nil)
	equal(t, "the next call", string(version), "7.4.0")
}
