package web

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/value"
)

// Observe records, as one user, each zone that can be reached. Where notices are wanted, it gives one of new drift
// from the watched specs or, without those, of what has been changed from outside.
func (s *Server) Observe(ctx context.Context, credentials value.Value) error {
	err := s.observe(ctx, credentials)
	return errors.Join(err, s.RecordTask(ctx, core.TaskObserver, err))
}

// RecordTask makes the failure of a task a problem, until the task succeeds.
func (s *Server) RecordTask(ctx context.Context, task core.Task, failure error) error {
	if ctx.Err() != nil {
		return nil
	}
	defer s.rows.outdate(browse.Problems)
	return s.App.RecordTask(ctx, s.Cloud, task, failure)
}

// CheckWatched reads the watched specs, so that an error in them is a problem even if nobody opens the drift page.
func (s *Server) CheckWatched(ctx context.Context) error {
	_, faults, err := s.watched(nil)
	if err == nil && len(faults) > 0 {
		err = fmt.Errorf("%w, the first at %s; the drift page shows them", app.SpecErrors(faults), faults[0].Origin)
	}
	return s.RecordTask(ctx, core.TaskWatchedFolder, err)
}

func (s *Server) observe(ctx context.Context, credentials value.Value) error {
	home, site, err := s.connect(ctx, credentials, core.NoID)
	if err != nil {
		return err
	}
	failures := []error{s.observeZone(ctx, home)}
	for _, zone := range site.ReachableZones() {
		if zone.ID == site.Zone {
			continue
		}
		cloud, _, err := s.connect(ctx, credentials, zone.ID)
		if err == nil {
			err = s.observeZone(ctx, cloud)
		}
		failures = append(failures, err)
	}
	if s.Watch != nil {
		err := app.Session{App: s.App, Cloud: home}.NotifyOfDrift(ctx, s.watched)
		// CheckWatched tells of errors in the specs.
		if _, isOfSpecs := errors.AsType[app.SpecErrors](err); !isOfSpecs {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (s *Server) observeZone(ctx context.Context, cloud app.Cloud) error {
	session := app.Session{App: s.App, Cloud: cloud}
	observed, err := session.Observe(ctx)
	if err != nil {
		return err
	}
	s.Log.Info("observed", "zone", observed.Zone, "objects", observed.Objects, "stored", observed.Differing,
		"failures", observed.Failures)
	if len(observed.Failures) > 0 {
		err = errors.New(strings.Join(observed.Failures, " "))
	}
	if s.App.Notify == nil || s.Watch != nil {
		return err
	}
	return errors.Join(err, session.NotifyOfOutsiders(ctx, observed))
}
