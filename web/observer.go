package web

import (
	"context"
	"errors"

	"oneplan/core"
	"oneplan/core/app"
)

// Observe records, as one user, each zone that can be reached. Where notices are wanted, it gives one of new drift
// from the watched specs or, without those, of what has been changed from outside.
func (s *Server) Observe(ctx context.Context, credentials core.Value) error {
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
	if s.App.Notify != nil && s.Watch != nil {
		failures = append(failures, app.Session{App: s.App, Cloud: home}.NotifyOfDrift(ctx, s.watched))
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
	if s.App.Notify == nil || s.Watch != nil {
		return nil
	}
	return session.NotifyOfOutsiders(ctx, observed)
}
