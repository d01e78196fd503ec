package histories

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"oneplan/api"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/web"
)

// serve has a process work through a server. It is the server that is killed, and another then takes its place.
func (h *drawnHistory) serve(p *process, client *one.Client, credentials value.Value, file string) {
	var current atomic.Pointer[web.Server]
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server := current.Load()
		if server == nil {
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	}))
	var servers []*web.Server
	var closeHistory func()
	start := func(own *mishap) {
		var program *app.App
		program, closeHistory = h.open(file)
		as := func(credentials value.Value) app.Connector {
			return func(context.Context, core.ID) (app.Cloud, error) {
				return &faultyCloud{Cloud: client.As(credentials), mishap: own}, nil
			}
		}
		options := web.Options{App: program, As: as, Cloud: client.Endpoint(), Key: h.key,
			Log: slog.New(slog.DiscardHandler)}
		server, err := web.New(p.ctx, options)
		if err != nil {
			h.t.Error(err)
			return
		}
		servers = append(servers, server)
		current.Store(server)
	}
	start(p.cloud.mishap)
	p.cloud.kill = func() {
		current.Store(nil)
		front.CloseClientConnections()
		closeHistory()
		start(&mishap{})
	}
	p.end = func() {
		front.Close()
		// The lock orders this after a kill.
		p.cloud.mu.Lock()
		started := servers
		p.cloud.mu.Unlock()
		for _, server := range started {
			server.Close()
		}
		closeHistory()
	}
	var err error
	if p.Service, err = api.Connect(p.ctx, api.Settings{Address: front.URL, Credentials: credentials}); err != nil {
		h.t.Fatal(err)
	}
}
