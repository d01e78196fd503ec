package onetest

import (
	"bytes"
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
)

// Line is one program's way to a server. It counts the calls at once, and can be cut or tampered with.
type Line struct {
	URL string
	// Unplugged makes the server hang up. Rewrite, if set, alters its replies.
	Unplugged atomic.Bool
	Rewrite   atomic.Pointer[strings.Replacer]
	// Unanswered counts the calls that found the server gone.
	Unanswered atomic.Int64

	mu          sync.Mutex
	calls, most int
}

// StartLine serves a line until the test ends.
func StartLine(t Cleaner, to http.Handler) *Line {
	l := &Line{}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.Unplugged.Load() {
			l.Unanswered.Add(1)
			panic(http.ErrAbortHandler)
		}
		// The reply is held back until the call is no longer counted.
		reply := l.pass(to, r)
		if reply.Code == http.StatusBadGateway {
			l.Unanswered.Add(1)
		}
		w.WriteHeader(reply.Code)
		_, _ = cmp.Or(l.Rewrite.Load(), strings.NewReplacer()).WriteString(w, reply.Body.String())
	}))
	t.Cleanup(web.Close)
	l.URL = web.URL + "/RPC2"
	return l
}

func (l *Line) pass(to http.Handler, r *http.Request) *httptest.ResponseRecorder {
	l.count(1)
	defer l.count(-1)
	reply := httptest.NewRecorder()
	to.ServeHTTP(reply, r)
	return reply
}

func (l *Line) count(more int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls += more
	l.most = max(l.most, l.calls)
}

// MostCalls gives how many it has had at once.
func (l *Line) MostCalls() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.most
}

// Log is a buffer that a program can write while a test reads it.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
