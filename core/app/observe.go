package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
)

// Memory is the part of the history that holds observations.
type Memory interface {
	// AddObservation stores what differs from the observation before, and counts those objects.
	AddObservation(ctx context.Context, o *history.Observation, seen map[core.Kind]history.States) (differing int,
		err error)
	// ObservationNear gives the last up to a time that has read a kind, or else the first that has, or nil.
	ObservationNear(ctx context.Context, series history.Series, kind core.Kind, at time.Time) (*history.Observation,
		error)
	// States gives how an observation has found objects. With another, it may lack those that were the same then.
	States(ctx context.Context, kind core.Kind, o, other *history.Observation) (history.States, error)
	// Revisions gives the latest states of an object, newest first.
	Revisions(ctx context.Context, series history.Series, object core.Ref, limit int) ([]history.Revision, error)
	// AddFirstStates records how new objects are at the end of their run, and FirstState gives that of one.
	AddFirstStates(ctx context.Context, series history.Series, kind core.Kind, states history.States) error
	FirstState(ctx context.Context, series history.Series, object core.Ref) (history.Revision, error)
	// Prune deletes the observations before one, and counts them.
	Prune(ctx context.Context, kept *history.Observation) (int, error)
	// ReplaceDrift remembers the places at which a zone differs from its specs, and gives those that are new.
	ReplaceDrift(ctx context.Context, series history.Series, places []string) ([]string, error)
	ForgetDrift(ctx context.Context, series history.Series, places []string) error
	// RevisionsAfter gives, oldest first, the states of a kind's objects that came after one
	// observation, up to another.
	RevisionsAfter(ctx context.Context, kind core.Kind, first,
		last *history.Observation) (map[core.ID][]history.Revision,
		error)
}

// Observed is what an observation has found.
type Observed struct {
	history.Observation
	// Objects counts all that it has seen, and Differing those that it had to store anew.
	Objects   int `json:"objects,omitzero"`
	Differing int `json:"differing,omitzero"`
	// Failures say in sentences what it could not read, though the caller may.
	Failures []string `json:"failures,omitzero"`
}

// Observe records how the zone is now.
func (s Session) Observe(ctx context.Context) (Observed, error) {
	var found Observed
	s = s.observing()
	asker, err := s.Cloud.Site(ctx)
	if err != nil {
		return found, err
	}
	v, err := s.survey(ctx, observedKinds())
	if err != nil {
		return found, err
	}
	site := &v.snapshot.Site
	found.Series = history.SeriesOf(site)
	found.By = history.ActorOf(asker.Caller, s.from())
	found.By.At = v.snapshot.Now
	seen, err := v.allStates(ctx, observedKinds())
	if err != nil {
		return found, err
	}
	for _, def := range observedKinds() {
		states := seen[def.Kind]
		if states == nil {
			delete(seen, def.Kind)
			continue
		}
		found.Objects += len(states)
		if site.Caller.IsAdmin() {
			continue
		}
		before, _, err := s.statesNear(ctx, found.Series, def, found.By.At)
		if err := cmp.Or(err, v.keepHidden(ctx, def, before, states)); err != nil {
			return found, err
		}
	}
	if err := cmp.Or(ctx.Err(), s.rememberClonedSecrets(ctx, v.snapshot)); err != nil {
		return found, err
	}
	found.Unread = slices.Sorted(maps.Keys(v.unread))
	found.Failures = v.failures()
	found.Differing, err = s.store.AddObservation(ctx, &found.Observation, seen)
	return found, err
}

// statesNear gives the states of a kind at the observation that is nearest before a time. That may be nil.
func (a *App) statesNear(
	ctx context.Context, series history.Series, def *kind.Def, at time.Time,
) (history.States, *history.Observation, error) {
	observation, err := a.store.ObservationNear(ctx, series, def.Kind, at)
	if observation == nil {
		return nil, nil, err
	}
	states, err := a.store.States(ctx, def.Kind, observation, nil)
	return states, observation, err
}

// PruneObservations deletes those of the caller's observations that no question about the time since a moment needs.
func (s Session) PruneObservations(ctx context.Context, before time.Time) (int, error) {
	if s.ReadOnly && s.HidesOthers {
		return 0, ErrReadOnly
	}
	if s.isOperator() {
		return 0, fmt.Errorf("%w: only an admin can prune the observations that operators see", core.ErrForbidden)
	}
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return 0, err
	}
	var oldest *history.Observation
	for _, def := range observedKinds() {
		needed, err := s.store.ObservationNear(ctx, history.SeriesOf(&site), def.Kind, before)
		if err != nil {
			return 0, err
		}
		if needed != nil && (oldest == nil || needed.Number < oldest.Number) {
			oldest = needed
		}
	}
	if oldest == nil {
		return 0, nil
	}
	return s.store.Prune(ctx, oldest)
}

// rememberClonedSecrets stores the secrets that reading has found in clones. Their originals may lose them later.
func (s Session) rememberClonedSecrets(ctx context.Context, snapshot *core.Snapshot) error {
	site := &snapshot.Site
	stored, err := s.store.SecretFields(ctx, site.Cloud, site.Zone)
	places := slices.DeleteFunc(slices.Collect(maps.Keys(snapshot.WrittenSecrets)), func(place core.Place) bool {
		return stored[place]
	})
	if err != nil || len(places) == 0 {
		return err
	}
	return s.store.MarkSecret(ctx, site.Cloud, site.Zone, places)
}
