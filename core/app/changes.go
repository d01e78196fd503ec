package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/internal/panics"
)

// ErrNotObserved says that there is nothing to compare the cloud with.
var ErrNotObserved = errors.New("this history has no observation of the cloud yet; onetui observe makes one")

// ChangeFilter says which changes are wanted.
type ChangeFilter struct {
	// The observations nearest before Since and Until are compared. Without Until, the cloud is read now.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Kind and Names narrow the objects, unless they are empty. A name may be an id or a pattern.
	Kind  core.Kind `json:"kind,omitzero"`
	Names []string  `json:"names,omitzero"`
	// OnlyOutside leaves out what runs have done.
	OnlyOutside bool `json:"only_outside,omitzero"`
}

// Changes are how a zone differs between two moments.
type Changes struct {
	// Since and Until are the observations that were compared. Until is nil for the cloud as it is now.
	Since *history.Observation `json:"since,omitzero"`
	Until *history.Observation `json:"until,omitzero"`
	// Differences are newest first. Those of one time are in the order of the kinds, and then of the names.
	Differences []history.Difference `json:"differences,omitzero"`
	// Notes say in sentences what could not be compared. IsWhole is false if a read has failed.
	Notes   []string `json:"notes,omitzero"`
	IsWhole bool     `json:"is_whole,omitzero"`

	cloud *core.Snapshot
}

// comparing is the making of one Changes.
type comparing struct {
	*survey
	*Changes
	filter ChangeFilter
	series history.Series
	// isBorrowed says that a user is shown what the admins have observed.
	isBorrowed bool
	// viewer is set if isBorrowed. hasClosed says that some values are kept from that user.
	viewer    *viewer
	hasClosed bool
	// now gives the states of the cloud as it is. It reads them when it is first called.
	now func() (map[core.Kind]history.States, error)
}

// Changes gives what has become of the objects that the caller may see now, and who has done that.
func (s Session) Changes(ctx context.Context, filter ChangeFilter) (*Changes, error) {
	defs := observedKinds()
	if filter.Kind != "" {
		defs = []*kind.Def{kinds.Of(filter.Kind)}
	}
	s = s.observing()
	c := &comparing{Changes: &Changes{}, filter: filter}
	var err error
	if c.series, c.isBorrowed, err = s.observedSeries(ctx); err != nil {
		return nil, err
	}
	if c.survey, err = s.survey(ctx, defs); err != nil {
		return nil, err
	}
	c.cloud = c.snapshot
	c.now = sync.OnceValues(func() (map[core.Kind]history.States, error) { return c.allStates(ctx, defs) })
	if c.isBorrowed {
		if c.viewer, err = s.viewerSince(ctx, &c.cloud.Site, c.series, filter.Since); err != nil {
			return nil, err
		}
	}
	var found []course
	for _, def := range defs {
		own, err := c.compareKind(ctx, def)
		if err != nil {
			return nil, err
		}
		found = append(found, own...)
	}
	c.IsWhole = c.failures() == nil
	c.Notes = append(c.Notes, c.failures()...)
	if c.Since == nil {
		return nil, cmp.Or(c.unread[filter.Kind], ErrNotObserved)
	}
	if c.Since.By.At.After(filter.Since) {
		c.Notes = append(c.Notes, "No observation is that old, so this starts at the first.")
	}
	if c.hasClosed {
		c.Notes = append(c.Notes, "Values from a time when an object may have been closed to you are left out.")
	}
	return c.Changes, cmp.Or(ctx.Err(), c.attribute(ctx, found))
}

// observedSeries gives the caller's own or, if that is empty, that of the admins.
func (s Session) observedSeries(ctx context.Context) (_ history.Series, isBorrowed bool, _ error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return history.Series{}, false, err
	}
	own := history.SeriesOf(&site)
	observed, err := s.seriesThatSee(ctx, &site)
	if len(observed) == 0 {
		return own, false, cmp.Or(err, ErrNotObserved)
	}
	return observed[0], observed[0] != own, nil
}

// compareKind gives the course of each object that differs, by name.
func (c *comparing) compareKind(ctx context.Context, def *kind.Def) ([]course, error) {
	first, last, err := c.observationsOf(ctx, def)
	if first == nil || err != nil {
		return nil, err
	}
	before, after, err := c.statesOf(ctx, def, first, last)
	if err != nil || after == nil {
		return nil, err
	}
	revisions, err := c.store.RevisionsAfter(ctx, def.Kind, first, last)
	if err != nil {
		return nil, err
	}
	var found []course
	for _, id := range core.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))) {
		if before[id] == after[id] || c.isBorrowed && after[id] == "" {
			continue
		}
		own := course{c.cloud, c.cloud.Site.RefTo(def.Kind, core.Named{ID: id}),
			[]history.Revision{{State: before[id]}}}
		own.revisions = append(own.revisions, revisions[id]...)
		if c.filter.Until.IsZero() {
			own = own.endingNow(after[id], last.By.At)
		}
		if own, err = c.withFirstState(ctx, c.series, own); err != nil {
			return nil, err
		}
		state, _ := cmp.Or(after[id], before[id]).Decode() // a damaged state is reported when it is compared
		own.object.Name = cmp.Or(state, &history.ObjectState{}).Name
		if c.filter.Names == nil || IsAmong(own.object, c.filter.Names) {
			found = append(found, own)
		}
	}
	slices.SortStableFunc(found, func(a, b course) int { return cmp.Compare(a.object.Name, b.object.Name) })
	if c.Until != nil && !c.cloud.Site.Caller.IsAdmin() {
		found, err = c.visibleAmong(ctx, def, found)
	}
	for i, own := range found {
		found[i] = c.viewer.openPart(own)
		c.hasClosed = c.hasClosed || len(found[i].revisions) < len(own.revisions)
	}
	return found, err
}

// observationsOf gives the first and the last observation of a kind that the filter takes in, or nil.
func (c *comparing) observationsOf(ctx context.Context, def *kind.Def) (first, last *history.Observation, err error) {
	first, err = c.store.ObservationNear(ctx, c.series, def.Kind, c.filter.Since)
	if first == nil {
		if c.unread[def.Kind] == nil {
			c.Notes = append(c.Notes, fmt.Sprintf("No observation has read the kind %s.", def.Kind))
		}
		return nil, nil, err
	}
	if c.Since == nil || first.Number < c.Since.Number {
		c.Since = first
	}
	last, err = c.store.ObservationNear(ctx, c.series, def.Kind, cmp.Or(c.filter.Until, c.cloud.Now))
	if err == nil && !c.filter.Until.IsZero() && (c.Until == nil || last.Number > c.Until.Number) {
		c.Until = last
	}
	return first, last, err
}

// statesOf gives no after if the kind cannot be compared.
func (c *comparing) statesOf(
	ctx context.Context, def *kind.Def, first, last *history.Observation,
) (before, after history.States, err error) {
	if !c.filter.Until.IsZero() {
		before, beforeErr := c.store.States(ctx, def.Kind, first, last)
		after, afterErr := c.store.States(ctx, def.Kind, last, first)
		return before, after, cmp.Or(beforeErr, afterErr)
	}
	// The history is read while the server answers.
	stored, _ := panics.NewGroup(ctx, 1)
	stored.Go(func() (err error) {
		before, err = c.store.States(ctx, def.Kind, first, nil)
		return err
	})
	now, err := c.now()
	after = now[def.Kind]
	if err := cmp.Or(stored.Wait(), err); err != nil || after == nil || c.isBorrowed || c.cloud.Site.Caller.IsAdmin() {
		return before, after, err
	}
	return before, after, c.keepHidden(ctx, def, before, after)
}

// visibleAmong keeps the objects that the caller may read now, and those that they have seen deleted themselves.
func (c *comparing) visibleAmong(ctx context.Context, def *kind.Def, found []course) ([]course, error) {
	items := make([]kind.Listed, len(found))
	for i, own := range found {
		items[i] = kind.Listed{Def: def, Ref: own.object, Cloud: c.cloud}
	}
	items, err := c.readEach(ctx, items)
	isVisible := map[core.ID]bool{}
	for _, item := range items {
		isVisible[item.Ref.ID] = true
	}
	return slices.DeleteFunc(found, func(own course) bool {
		return !isVisible[own.object.ID] && own.revisions[len(own.revisions)-1].State != ""
	}), err
}

func (c *comparing) attribute(ctx context.Context, found []course) error {
	if len(found) == 0 {
		return nil
	}
	runs, err := c.store.Runs(ctx, history.RunFilter{Cloud: c.series.Cloud, ActiveSince: c.Since.By.At})
	all := writesOf(runs, c.series.Zone)
	for _, own := range found {
		differences, damaged := own.net(all)
		err = cmp.Or(err, damaged)
		for _, difference := range differences {
			if !c.filter.OnlyOutside || difference.Cause.Run == "" {
				c.Differences = append(c.Differences, difference)
			}
		}
	}
	slices.SortStableFunc(c.Differences, func(a, b history.Difference) int {
		return cmp.Or(b.Seen, c.cloud.Now).Compare(cmp.Or(a.Seen, c.cloud.Now))
	})
	return cmp.Or(err, c.nameDeleters(ctx))
}

// nameDeleters asks the server who has deleted an object from outside, where it keeps that.
func (c *comparing) nameDeleters(ctx context.Context) error {
	group, ctx := panics.NewGroup(ctx, DefaultParallelism)
	for i, d := range c.Differences {
		if d.Outcome != history.Deleted || d.Cause.Run != "" || !d.Object.Kind.RunsGuests() {
			continue
		}
		group.Go(func() error {
			object, err := c.Cloud.Read(ctx, d.Object)
			if errors.Is(err, core.ErrAbsent) || errors.Is(err, core.ErrForbidden) {
				return nil
			}
			if remains, isKept := object.(history.Remains); isKept && err == nil {
				c.Differences[i].Cause.User = remains.DeletedBy(c.cloud, d.Edits)
			}
			return err
		})
	}
	return group.Wait()
}
