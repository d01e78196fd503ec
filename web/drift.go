package web

import (
	"errors"
	"net/http"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/specfiles/specworker"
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
		case v.site.Zone != v.session.home:
			// The same names mean other objects in another zone.
			return v.render(http.StatusOK, templates.DriftElsewhere(v.frame(), v.session.home))
		}
		return h(v)
	}
}

func (s *Server) watched(func(app.Question) string) (plan.Request, []core.Finding, error) {
	files, access, err := s.Watch()
	if err != nil {
		return plan.Request{}, nil, err
	}
	return specworker.Load(s.ctx, files, access, specworker.ForOperator)
}

// drift saves nothing and waits for nothing: a VM that is between states shows as such.
func (v *visit) drift() error {
	if err := v.requireOned(); err != nil {
		return err
	}
	proposal, err := origin{load: v.server.watched}.propose(v.ctx, v.app, nil)
	v.noteContact(err)
	switch {
	case errors.Is(err, core.ErrUnauthenticated):
		return err
	case err != nil:
		return v.render(http.StatusOK, templates.Drift(v.frame(), templates.Changes{}, problemOf(err)))
	}
	return v.render(http.StatusOK, templates.Drift(v.frame(), v.changesOf(proposal.Plan), nil))
}

func (v *visit) planDrift() error {
	return v.plan(origin{load: v.server.watched, title: msgWatchedSpecs.With(), back: "/drift"})
}

var msgWatchedSpecs = core.DefineMessage("web.watched-specs", "The watched specs")
