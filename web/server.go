// Package web is the dashboard. Every call to the cloud runs as the user who has signed in, and a
// form only ever stages: the cloud changes when a saved plan is confirmed by its digest.
package web

import (
	"cmp"
	"context"
	"embed"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"oneplan/api"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/web/templates"
)

//go:embed static
var static embed.FS

// DefaultIdleTimeout is how long a session lasts without a click.
const DefaultIdleTimeout = time.Hour

// Options are what the dashboard works with.
type Options struct {
	App *app.App
	// As gives the zones for "user:password". All that it gives for one zone must share one limit on calls.
	As func(credentials value.Value) app.Connector
	// Key seals what queued runs need, and the tokens that the API issues.
	Key app.Key
	// Cloud is the name of the cloud in the history, and on the sign-in page.
	Cloud string
	Log   *slog.Logger
	// TLS and BehindProxy say that browsers come by https. With neither, only loopback names are served.
	TLS, BehindProxy bool
	ReadOnly         bool
	// DemoLogins, if set, marks a simulated cloud and says how to sign in to it.
	DemoLogins  string
	IdleTimeout time.Duration
	// Watch, if set, reads the specs for the drift page.
	Watch func() ([]spec.File, spec.Access, error)
}

// Server is the dashboard's handler, with the sessions and runs that outlast a request.
type Server struct {
	Options
	http.Handler
	// ctx bounds the work that goes on in the background, but for runs.
	ctx  context.Context
	stop context.CancelFunc

	stopping atomic.Bool
	sessions sessions
	door     *api.Door
	api      *api.Server
	rows     *rowCache
	sets     rowSets
	forms    keptForms

	// parsing lets one upload be read at a time, which bounds the memory that they take.
	parsing chan struct{}
	outages outages
}

// New gives a server that is ready to serve. Unless it is read-only, it goes on with the runs in the history's queue.
func New(ctx context.Context, options Options) (*Server, error) {
	options.IdleTimeout = cmp.Or(options.IdleTimeout, DefaultIdleTimeout)
	if !options.ReadOnly {
		queue := app.QueueOptions{Cloud: options.Cloud, As: options.As, Key: options.Key, Log: options.Log}
		if err := options.App.OpenQueue(ctx, queue); err != nil {
			return nil, err
		}
	}
	options.As = options.App.WithOperators(options.As)
	s := &Server{Options: options, door: api.NewDoor(options.App), parsing: make(chan struct{}, 1)}
	s.rows = newRowCache(cacheBudget, options.App.Queue.LastChange)
	s.api = api.New(api.Options{
		App:      options.App,
		As:       options.As,
		Door:     s.door,
		Key:      options.Key,
		ReadOnly: options.ReadOnly,
		SignedIn: logUser,
		Changed:  func() { s.rows.outdate() },
	})
	s.outages.of = map[core.ID]*templates.Outage{}
	s.ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.Handler = s.routes()
	return s, nil
}

// Close starts no more runs, and returns when those that are going have finished the changes that they had begun.
// The next server goes on with them. Pages are served meanwhile.
func (s *Server) Close() {
	s.stopping.Store(true)
	s.App.Queue.Close()
	s.stop()
}

func (s *Server) isStopping() bool { return s.stopping.Load() }

func (s *Server) routes() *chi.Mux {
	r := chi.NewRouter()
	r.Use(s.guards()...)
	r.Handle(api.Prefix+"*", s.api)
	r.Get("/healthz", s.health)
	r.Get("/static/*", http.FileServerFS(static).ServeHTTP)
	r.Get("/login", s.open(maxLogin, (*visit).loginPage))
	r.Post("/login", s.open(maxLogin, (*visit).signIn))

	get := func(path string, h handler) { r.Get(path, s.signedIn(maxForm, h)) }
	post := func(path string, h handler) { r.Post(path, s.signedIn(maxForm, h)) }
	r.NotFound(s.signedIn(maxForm, func(*visit) error { return core.ErrAbsent }))
	post("/logout", (*visit).signOut)
	post("/zone", (*visit).switchZone)
	get("/", (*visit).overview)
	for _, view := range browse.Views {
		on := func(h func(*visit, *browse.View) error) handler { return func(v *visit) error { return h(v, view) } }
		path := templates.ListPath(view)
		get(path, on((*visit).list))
		post(path+"/select", on((*visit).selectRows))
		post(path+"/filters", on((*visit).saveFilter))
		if view.CanCreate() {
			get(path+"/new", on((*visit).create))
			post(path+"/new", on((*visit).create))
		}
		get(path+"/{key}", on((*visit).details))
		get(path+"/edit/{editor}", on((*visit).edit))
		post(path+"/edit/{editor}", on((*visit).edit))
	}
	get("/search", (*visit).search)
	get("/export/{kind}.{format}", (*visit).export)
	get("/staged", (*visit).stagedPage)
	get("/staged/text", (*visit).stagedText)
	post("/staged/drop", (*visit).dropStaged)
	post("/staged/plan", (*visit).planStaged)
	get("/wait/{job}", (*visit).jobPage)
	post("/wait/{job}", (*visit).supplySecrets)

	get("/plans", (*visit).plans)
	r.Post("/plans", s.signedIn(maxUpload, (*visit).upload))
	get("/plans/{plan}", onSavedPlan((*visit).planPage))
	get("/plans/{plan}/download/{format}", onSavedPlan((*visit).download))
	// A form with an error leaves the browser at its address.
	get("/plans/{plan}/{form}", onSavedPlan((*visit).planPage))
	post("/plans/{plan}/renew", onSavedPlan((*visit).renew))
	post("/plans/{plan}/apply/passwords", onSavedPlan((*visit).planPasswords))
	post("/plans/{plan}/review", changing(onSavedPlan((*visit).decide)))
	post("/plans/{plan}/apply", changing(onSavedPlan((*visit).apply)))

	get("/problems", (*visit).problems)
	post("/problems/stage", (*visit).stageRemedy)
	get("/changes", (*visit).changes)
	post("/changes/revert", (*visit).planReversal)

	get("/history", (*visit).history)
	get("/runs/{run}", onRun((*visit).runPage))
	post("/runs/{run}/cancel", onRun((*visit).cancelRun))
	post("/runs/{run}/pause", changing(onRun(signalling(history.SignalPause))))
	post("/runs/{run}/continue", changing(onRun(signalling(history.SignalContinue))))
	post("/runs/{run}/dismiss", changing(onRun(signalling(history.SignalDismiss))))
	post("/runs/{run}/undo", onRun((*visit).planUndo))
	post("/runs/{run}/destroy", onRun((*visit).planDestruction))
	post("/runs/{run}/renew", onRun((*visit).renewRun))
	post("/runs/{run}/resume", onRun((*visit).planResume))
	get("/runs/{run}/resume", onResume((*visit).resumePage))
	post("/runs/{run}/resume/apply", changing(onResume((*visit).resume)))
	post("/runs/{run}/resume/apply/passwords", onResume((*visit).resumePasswords))
	post("/runs/{run}/resume/submit", changing(onResume((*visit).submitRun)))

	get("/drift", watching((*visit).drift))
	post("/drift/plan", watching((*visit).planDrift))
	return r
}

// health does not depend on oned: a dashboard that shows its outage is working.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	if s.isStopping() {
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	}
	http.Error(w, "ok", http.StatusOK)
}
