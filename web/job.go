package web

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
	"oneplan/internal/panics"
	"oneplan/web/templates"
)

// jobsKept is how many jobs a session has; one more ends the oldest.
const jobsKept = 4

// job is work that may take longer than a request should: planning waits for VMs that are between states.
type job struct {
	id, title, back string
	cancel          context.CancelFunc
	waiting         atomic.Pointer[string]

	// next and err may be read once done is closed.
	done chan struct{}
	next string
	err  error
}

// work gives the page to go to when it has succeeded.
type work func(ctx context.Context, listen app.Listener) (next string, err error)

// start goes straight to the result if that comes soon, and else to a page that waits for it.
func (v *visit) start(title, back string, do work) error {
	const patience = 2 * time.Second
	ctx, cancel := context.WithCancel(v.server.ctx)
	j := &job{id: rand.Text()[:10], title: title, back: back, cancel: cancel, done: make(chan struct{})}
	v.session.with(func(state *state) {
		state.jobs = append(state.jobs, j)
		if len(state.jobs) > jobsKept {
			state.jobs[0].cancel()
			state.jobs = slices.Delete(state.jobs, 0, 1)
		}
	})
	go func() {
		defer close(j.done)
		defer cancel()
		j.err = panics.Catch(func() (err error) {
			j.next, err = do(ctx, func(event history.Event) { j.waiting.Store(new(preview.Waiting(event))) })
			return err
		})
	}()
	select {
	case <-j.done:
		if j.err == nil {
			return v.redirect(j.next)
		}
	case <-time.After(patience):
	}
	return v.redirect("/wait/" + j.id)
}

// findJob gives the job of the address, and whether it is done.
func (v *visit) findJob() (found *job, isDone bool) {
	v.session.with(func(state *state) {
		if at := slices.IndexFunc(state.jobs, func(j *job) bool { return j.id == chi.URLParam(v.r, "job") }); at >= 0 {
			found = state.jobs[at]
		}
	})
	if found == nil {
		return nil, false
	}
	select {
	case <-found.done:
		return found, true
	default:
		return found, false
	}
}

func (v *visit) jobPage() error {
	j, isDone := v.findJob()
	switch {
	case j == nil:
		return core.ErrAbsent
	case !isDone:
		return v.render(http.StatusOK, templates.Waiting(v.frame(), j.title, j.waiting.Load(), j.back))
	case j.err == nil:
		return v.redirect(j.next)
	case isPoll(v.r):
		return v.redirect(v.r.URL.Path)
	case errors.Is(j.err, core.ErrUnauthenticated):
		return j.err
	}
	if missing, asks := errors.AsType[*missingSecrets](j.err); asks {
		page := templates.QuestionsPage{
			Title:     j.title,
			Back:      j.back,
			Questions: missing.All,
			Answers:   missing.origin.Secrets,
		}
		if missing.faults != nil {
			page.Problem = problemOf(missing.faults)
		}
		return v.render(http.StatusOK, templates.Questions(v.frame(), page))
	}
	v.noteContact(j.err)
	return v.render(http.StatusOK, templates.Stopped(v.frame(), j.title, problemOf(j.err), j.back))
}

// problemOf tells why there is no plan, or why one cannot run.
func problemOf(err error) *templates.Problem {
	problem := &templates.Problem{Text: sentence(err.Error())}
	if stale, isStale := errors.AsType[*app.StaleError](err); isStale {
		problem.Text = "This plan is stale: the cloud has changed since it was made."
		problem.Drifts = stale.Drifts
	}
	if held, isHeld := errors.AsType[*history.HeldError](err); isHeld {
		problem.Holder = held.Run
	}
	if faults, are := errors.AsType[app.SpecErrors](err); are {
		problem.Faults = faults
	}
	return problem
}
