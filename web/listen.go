package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Address is where the dashboard listens, and the files for https if it does that itself.
type Address struct {
	Listen, CertFile, KeyFile string
}

// Open listens, unless passwords would then cross a network in clear.
func (a Address) Open(ctx context.Context, behindProxy bool) (_ net.Listener, url string, _ error) {
	address, err := net.ResolveTCPAddr("tcp", a.Listen)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("--listen: %w", err)
	case (a.CertFile == "") != (a.KeyFile == ""):
		return nil, "", errors.New("--tls-cert and --tls-key go together")
	case !address.IP.IsLoopback() && a.CertFile == "" && !behindProxy:
		return nil, "", fmt.Errorf("on %s, passwords would cross the network in clear: give --tls-cert and "+
			"--tls-key, or --behind-proxy if a proxy does the TLS", a.Listen)
	}
	var certificate tls.Certificate
	if a.CertFile != "" {
		certificate, err = tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address.String())
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	case a.CertFile == "":
		return listener, "http://" + listener.Addr().String(), nil
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), "https://" +
		listener.Addr().String(), nil
}

// Serve answers until ctx ends, and then until the runs have finished the changes that they had begun.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const lastAnswers = 3 * time.Second
	server := &http.Server{
		Handler:           s,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      requestTimeout + 30*time.Second,
		IdleTimeout:       requestTimeout,
	}
	var err error
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	s.Log.Info("stopping: runs finish the changes that they have begun, and go on when a server is back")
	s.Close()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastAnswers)
	defer cancel()
	if server.Shutdown(grace) != nil {
		err = errors.Join(err, server.Close())
	}
	return err
}
