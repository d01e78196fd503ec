package web

import (
	"errors"
	"net/http"

	"oneplan/core"
	"oneplan/internal/specworker"
	"oneplan/web/templates"
)

// watching guards the drift page, which reads the server's own files.
func watching(h handler) handler {
	return func(v *visit) error {
		switch {
		case v.server.Watch == nil:
			return refusal{http.StatusNotFound, "no folder is watched; start the dashboard with --watch DIR"}
		case !v.site.Caller.IsAdmin():
			return refusal{http.StatusForbidden, "only admins see the drift page"}
		}
		return h(v)
	}
}

func (s *Server) watched(func(string) string) (core.Intents, []core.Finding, error) {
	files, access, err := s.Watch()
	if err != nil {
		return core.Intents{}, nil, err
	}
	return specworker.Load(s.ctx, files, access, specworker.ForOperator)
}

// drift files nothing and waits for nothing: a VM that is between states shows as such.
func (v *visit) drift() error {
	if err := v.requireOned(); err != nil {
		return err
	}
	var plan *core.Plan
	intents, faults, err := v.server.watched(nil)
	if len(faults) > 0 {
		err = specFaults(faults)
	} else if err == nil {
		plan, err = v.server.Engine.Plan(v.ctx, v.cloud, intents, nil)
		v.noteContact(err)
	}
	switch {
	case errors.Is(err, core.ErrUnauthenticated):
		return err
	case err != nil:
		return v.render(http.StatusOK, templates.Drift(v.frame(), templates.Changes{}, problemOf(err)))
	}
	return v.render(http.StatusOK, templates.Drift(v.frame(), v.changesOf(plan), nil))
}

func (v *visit) planDrift() error {
	return v.plan(origin{title: "The watched specs", back: "/drift", intents: v.server.watched})
}
