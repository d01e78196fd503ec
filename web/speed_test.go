package web

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/model"
	"oneplan/core/value"
	"oneplan/store"
)

// largeCloud lists 10,000 VMs, and does nothing else.
type largeCloud struct{ app.Cloud }

func (largeCloud) Site(context.Context) (core.Site, error) { return core.Site{Cloud: "large"}, nil }

func (largeCloud) Observe(context.Context, core.Needs, *core.Snapshot) error { return nil }

func (largeCloud) List(_ context.Context, _ core.Kind, page func([]core.Object)) error {
	vms := make([]core.Object, 10_000)
	for i := range vms {
		vms[i] = &model.VM{
			Named:     core.Named{ID: core.ID(i), Name: fmt.Sprint("web-", i*7919%len(vms))},
			Ownership: model.Ownership{Owner: core.Named{Name: fmt.Sprint("user", i%400)}},
			State:     core.DesiredStates()[i%5],
			CPU:       1,
			Memory:    value.MB(512 << (i % 4)),
			Placement: model.Placement{HostName: fmt.Sprint("kvm", i%200)},
			Tags:      value.Attrs{"TEAM": fmt.Sprint("team", i%30), "API_KEY": "s3cret"},
			Vectors: map[string][]value.Attrs{
				"NIC":     {{"IP": fmt.Sprintf("10.0.%d.%d", i/256, i%256)}},
				"CONTEXT": {{"PASSWORD": "s3cret"}},
			},
		}
	}
	page(vms)
	return nil
}

func largeServer(t testing.TB) *Server {
	server, err := New(t.Context(), Options{
		ReadOnly: true,
		App:      app.New(store.At(t.TempDir() + "/none.db")), Log: slog.New(slog.DiscardHandler),
		As: func(value.Value) app.Connector {
			return func(context.Context, core.ID) (app.Cloud, error) { return largeCloud{}, nil }
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return server
}

// visitor gives a way to make requests in a new session.
func visitor(t testing.TB, s *Server) func(method, address string) {
	cookie := s.cookie(&http.Request{}, s.beginSession(value.Secret(rand.Text()), largeCloud{}, core.Site{}).token)
	return func(method, address string) {
		request := httptest.NewRequestWithContext(t.Context(), method, "http://localhost"+address, nil)
		reply := httptest.NewRecorder()
		request.AddCookie(cookie)
		s.ServeHTTP(reply, request)
		if reply.Code >= http.StatusBadRequest ||
			method == http.MethodGet && !strings.Contains(reply.Body.String(), ">web-") {
			t.Fatalf("%s: %d\n%s", address, reply.Code, reply.Body)
		}
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestCachedRowsAreBoundedAndHoldNoSecret(t *testing.T) {
	s := largeServer(t)
	before := liveBytes()
	s.rows.budget = 64 << 20
	for range 4 {
		visitor(t, s)(http.MethodGet, "/vms")
	}
	if grown := liveBytes() - before; grown > s.rows.budget {
		t.Errorf("the cache takes %d MB", grown>>20)
	}
	var kept []*browse.Row
	for _, slot := range s.rows.slots {
		if slot.latest != nil {
			kept = append(kept, slot.latest.rows[0])
		}
	}
	if len(kept) != 2 {
		t.Errorf("%d lists are kept", len(kept))
	}
	for _, row := range kept {
		all := fmt.Sprintf("%+v", *row)
		if row.Object != nil || strings.Contains(all, "s3cret") || !strings.Contains(all, "team=team") {
			t.Error(all)
		}
	}
}

// BenchmarkList answers one request, with 10,000 VMs that have been read.
func BenchmarkList(b *testing.B) {
	for _, test := range []struct{ name, before, method, address string }{
		{"first page", "", http.MethodGet, "/vms"},
		{"page 150", "", http.MethodGet, "/vms?page=150"},
		{"search and filters", "", http.MethodGet, "/vms?q=web-1+tag:team+owner:user1,user2,user3&state=poweroff"},
		{"sort", "", http.MethodGet, "/vms?sort=-memory"},
		{"select all", "", http.MethodPost, "/vms/select?do=all"},
		{"page with all selected", "/vms/select?do=all", http.MethodGet, "/vms?page=150"},
	} {
		b.Run(test.name, func(b *testing.B) {
			ask := visitor(b, largeServer(b))
			ask(http.MethodGet, "/vms")
			if test.before != "" {
				ask(http.MethodPost, test.before)
			}
			for b.Loop() {
				ask(test.method, test.address)
			}
		})
	}
}
