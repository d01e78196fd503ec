package sim

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

// Endpoint gives the XML-RPC address of a server that listens there.
func Endpoint(listener net.Listener) string { return "http://" + listener.Addr().String() + "/RPC2" }

// Serve answers calls until ctx ends, and then closes the listener and the server.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer s.Close()
	web := &http.Server{Handler: s, ReadHeaderTimeout: 15 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
