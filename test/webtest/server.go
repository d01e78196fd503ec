package webtest

import (
	"cmp"
	"context"
	"log/slog"
	"net/http/httptest"

	"oneplan/cmd/shared/setup"
	"oneplan/internal/sealing"
	"oneplan/one"
	"oneplan/test/onetest"
	"oneplan/web"
)

// Server is a dashboard with its API, served on loopback within the test's process.
type Server struct {
	*web.Server
	URL   string
	Front *httptest.Server
}

// Serve fills in what the options lack with the zones of a client, a new key and no log. It stops when the test ends.
func Serve(t onetest.Cleaner, client *one.Client, options web.Options) *Server {
	var err error
	if options.Key == nil {
		if options.Key, err = sealing.New(); err != nil {
			t.Fatal(err)
		}
	}
	if options.As == nil {
		options.As = setup.Connectors(client)
	}
	options.Cloud = cmp.Or(options.Cloud, client.Endpoint())
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	dashboard, err := web.New(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(dashboard)
	server := &Server{dashboard, front.URL, front}
	t.Cleanup(server.Stop)
	return server
}

// Stop ends the server as a SIGTERM does.
func (s *Server) Stop() {
	s.Close()
	s.Front.CloseClientConnections()
	s.Front.Close()
}
