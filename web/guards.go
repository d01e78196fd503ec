package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"oneplan/api"

	"github.com/go-chi/chi/v5/middleware"
)

// The limits on a request.
const (
	maxLogin  = 16 << 10
	maxForm   = 2 << 20
	maxUpload = 16 << 20
	// requestTimeout ends a request. Planning and runs go on outside of one.
	requestTimeout = 2 * time.Minute
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (s *Server) overHTTPS() bool { return s.TLS || s.BehindProxy }

func (s *Server) guards() []func(http.Handler) http.Handler {
	clientAddress := middleware.ClientIPFromRemoteAddr
	if s.BehindProxy {
		clientAddress = middleware.ClientIPFromXFFTrustedProxies(1)
	}
	return []func(http.Handler) http.Handler{
		clientAddress, s.logged, s.hardened, http.NewCrossOriginProtection().Handler, middleware.GetHead,
	}
}

func (s *Server) hardened(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if strings.HasPrefix(r.URL.Path, "/static/") {
			header.Set("Cache-Control", "max-age=300")
		}
		// Another name is a site that has pointed its own at this machine, or a proxy that has not been declared.
		if !s.overHTTPS() && !isLoopbackName(r.Host) {
			http.Error(w, "This dashboard answers only as localhost. Behind a proxy, start it with --behind-proxy.",
				http.StatusMisdirectedRequest)
			return
		}
		if strings.HasPrefix(r.URL.Path, api.Prefix) {
			// The API has limits of its own.
			next.ServeHTTP(w, r)
			return
		}
		if r.Method == http.MethodPost {
			// A page may have changed what terminals list.
			defer s.api.Outdate()
		}
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func isLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

type userKey struct{}

// logUser names the user of a request in its line of the log.
func logUser(r *http.Request, user string) { *r.Context().Value(userKey{}).(*string) = user }

// logged leaves out the query and the body, where anything may have been typed.
func (s *Server) logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var user string
		began := time.Now()
		counted := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		next.ServeHTTP(counted, r.WithContext(context.WithValue(r.Context(), userKey{}, &user)))
		level := slog.LevelInfo
		isQuiet := isPoll(r) || api.IsPoll(r) && counted.Status() == http.StatusOK
		if isQuiet || r.URL.Path == "/healthz" || strings.HasPrefix(r.URL.Path, "/static/") {
			level = slog.LevelDebug
		}
		s.Log.Log(r.Context(), level, "request", "method", r.Method, "path", r.URL.Path, "status", counted.Status(),
			"ms", time.Since(began).Milliseconds(), "user", user, "address", middleware.GetClientIP(r.Context()))
	})
}

// isPoll tells a page that keeps itself up to date from a person's click.
func isPoll(r *http.Request) bool { return r.Header.Get("HX-Trigger") == "poll" }
