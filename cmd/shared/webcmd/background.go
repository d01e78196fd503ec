package webcmd

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"oneplan/core/value"
	"oneplan/internal/panics"
	"oneplan/one"
	"oneplan/web"
)

// repeat does a job at once, and again after each pause. A failure is logged under the words that are given.
func repeat(ctx context.Context, pause time.Duration, log *slog.Logger, failure string, job func() error) {
	for ctx.Err() == nil {
		if err := panics.Catch(job); err != nil && ctx.Err() == nil {
			log.Warn(failure, "error", err.Error())
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// readCredentials reads the file of a flag anew for each use, so that a token in it can be replaced.
func readCredentials(flag, path string) (value.Value, error) {
	credentials, err := one.LoadCredentials(func(string) string { return path })
	if err != nil {
		return credentials, fmt.Errorf("--%s must name a file with one line, user:password or user:token", flag)
	}
	return credentials, nil
}

// listenForMetrics gives nil for no address.
func listenForMetrics(ctx context.Context, address string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics-listen: %w", err)
	}
	return listener, nil
}

// serveMetrics answers until stop is called. observer is the path of that user's credentials, or empty.
func serveMetrics(listener net.Listener, server *web.Server, observer string) (stop func()) {
	if listener == nil {
		return func() {}
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", server.Metrics(func() (value.Value, error) {
		if observer == "" {
			return value.Value{}, nil
		}
		return readCredentials("observer", observer)
	}))
	metrics := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = metrics.Serve(listener) }() // it ends with Close
	return func() { _ = metrics.Close() }
}
