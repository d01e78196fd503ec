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
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/internal/panics"
)

// ErrNotObserved says that there is nothing to compare the cloud with.
var ErrNotObserved = errors.New("this history has no observation of the cloud yet; onetui observe makes one")

// ChangeFilter says which changes are wanted.
type ChangeFilter struct {
	// The observations nearest before Since and Until are compared. Without Until, the cloud is read now.
	Since, Until time.Time
	// Kind and Names narrow the objects, unless they are empty. A name may be an id or a pattern.
	Kind  core.Kind
	Names []string
	// OnlyOutside leaves out what runs have done.
	OnlyOutside bool
}

// Changes are how a zone differs between two moments.
type Changes struct {
	// Since and Until are the observations that were compared. Until is nil for the cloud as it is now.
	Since, Until *core.Observation
	// Differences are in the order of the kinds, and then of the names.
	Differences []core.Difference
	// Notes say in sentences what could not be compared. IsWhole is false if a read has failed.
	Notes   []string
	IsWhole bool

	cloud *core.Snapshot
}

// comparing is the making of one Changes.
type comparing struct {
	*survey
	*Changes
	filter ChangeFilter
	series core.Series
	// isBorrowed says that a user is shown what the admins have observed.
	isBorrowed bool
	// now gives the states of the cloud as it is. It reads them when it is first called.
	now func() (map[core.Kind]core.States, error)
}

// Changes gives what has become of the objects that the caller may see now, and who has done that.
func (s Session) Changes(ctx context.Context, filter ChangeFilter) (*Changes, error) {
	defs := observedKinds()
	if filter.Kind != "" {
		defs = []*kind.Def{kinds.Of(filter.Kind)}
	}
	c := &comparing{Changes: &Changes{}, filter: filter}
	var err error
	if c.series, c.isBorrowed, err = s.observedSeries(ctx); err != nil {
		return nil, err
	}
	if c.survey, err = s.survey(ctx, defs); err != nil {
		return nil, err
	}
	c.cloud = c.snapshot
	c.now = sync.OnceValues(func() (map[core.Kind]core.States, error) { return c.allStates(ctx, defs) })
	var found []kind.Comparison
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
	return c.Changes, cmp.Or(ctx.Err(), c.attribute(ctx, found))
}

// observedSeries gives the caller's own or, if that is empty, that of the admins.
func (s Session) observedSeries(ctx context.Context) (_ core.Series, isBorrowed bool, _ error) {
	site, err := s.Cloud.Site(ctx)
	if err != nil {
		return core.Series{}, false, err
	}
	own := core.SeriesOf(&site)
	admins := core.Series{Cloud: own.Cloud, Zone: own.Zone, Viewer: core.NoID}
	for _, series := range []core.Series{own, admins} {
		if last, err := s.store.ObservationNear(ctx, series, "", time.Now()); last != nil || err != nil {
			return series, series != own, err
		}
	}
	return own, false, ErrNotObserved
}

func (c *comparing) compareKind(ctx context.Context, def *kind.Def) ([]kind.Comparison, error) {
	before, after, err := c.statesOf(ctx, def)
	if err != nil || after == nil {
		return nil, err
	}
	var found []kind.Comparison
	for _, id := range core.Distinct(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))) {
		if before[id] == after[id] || c.isBorrowed && after[id] == "" {
			continue
		}
		object := c.cloud.Site.RefTo(def.Kind, core.Named{ID: id})
		comparison, differs, err := compare(c.cloud, object, before[id], after[id])
		if err != nil {
			return nil, err
		}
		if differs && (c.filter.Names == nil || IsAmong(comparison.Object, c.filter.Names)) {
			found = append(found, comparison)
		}
	}
	slices.SortStableFunc(found, func(a, b kind.Comparison) int { return cmp.Compare(a.Object.Name, b.Object.Name) })
	if c.Until != nil && !c.cloud.Site.Caller.IsAdmin() {
		return c.visibleAmong(ctx, def, found)
	}
	return found, nil
}

func compare(cloud *core.Snapshot, object core.Ref, before, after core.EncodedState) (kind.Comparison, bool, error) {
	was, wasErr := before.Decode()
	is, isErr := after.Decode()
	if err := cmp.Or(wasErr, isErr); err != nil {
		err = fmt.Errorf("an observation of %s %s is damaged: %w", object.Kind, object.ID, err)
		return kind.Comparison{}, false, err
	}
	def := kinds.Of(object.Kind)
	comparison, differs := def.Compare(object, was, is, cloud.WrittenSecrets)
	for i, edit := range comparison.Edits {
		comparison.Edits[i] = def.WithNames(edit, cloud)
	}
	return comparison, differs, nil
}

// statesOf gives no after if the kind cannot be compared.
func (c *comparing) statesOf(ctx context.Context, def *kind.Def) (before, after core.States, err error) {
	first, err := c.store.ObservationNear(ctx, c.series, def.Kind, c.filter.Since)
	if first == nil {
		if c.unread[def.Kind] == nil {
			c.Notes = append(c.Notes, fmt.Sprintf("No observation has read the kind %s.", def.Kind))
		}
		return nil, nil, err
	}
	if c.Since == nil || first.Number < c.Since.Number {
		c.Since = first
	}
	if !c.filter.Until.IsZero() {
		return c.storedStatesOf(ctx, def, first)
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

func (c *comparing) storedStatesOf(
	ctx context.Context, def *kind.Def, first *core.Observation,
) (before, after core.States, err error) {
	last, err := c.store.ObservationNear(ctx, c.series, def.Kind, c.filter.Until)
	if err != nil {
		return nil, nil, err
	}
	if c.Until == nil || last.Number > c.Until.Number {
		c.Until = last
	}
	before, beforeErr := c.store.States(ctx, def.Kind, first, last)
	after, afterErr := c.store.States(ctx, def.Kind, last, first)
	return before, after, cmp.Or(beforeErr, afterErr)
}

// visibleAmong keeps the objects that the caller may read now, and those that they have seen deleted themselves.
func (c *comparing) visibleAmong(
	ctx context.Context, def *kind.Def, found []kind.Comparison,
) ([]kind.Comparison, error) {
	items := make([]kind.Listed, len(found))
	for i, comparison := range found {
		items[i] = kind.Listed{Def: def, Ref: comparison.Object}
	}
	items, err := c.readEach(ctx, items)
	isVisible := map[core.ID]bool{}
	for _, item := range items {
		isVisible[item.Ref.ID] = true
	}
	return slices.DeleteFunc(found, func(comparison kind.Comparison) bool {
		return !isVisible[comparison.Object.ID] && comparison.Outcome != core.Deleted
	}), err
}

func (c *comparing) attribute(ctx context.Context, found []kind.Comparison) error {
	if len(found) == 0 {
		return nil
	}
	runs, err := c.store.Runs(ctx, core.RunFilter{Cloud: c.series.Cloud, ActiveSince: c.Since.By.At})
	var until time.Time
	if c.Until != nil {
		until = c.Until.By.At.Add(longestObservation)
	}
	writes := writesOf(runs, c.series.Zone, c.Since.By.At, until)
	for _, comparison := range found {
		for _, difference := range writes.explain(comparison) {
			if !c.filter.OnlyOutside || difference.Cause.Run == "" {
				c.Differences = append(c.Differences, difference)
			}
		}
	}
	return err
}

// Reversal gives the source of the plan that takes some of the differences back. They must be those to the cloud
// as it is now. With mayDelete it also deletes what has been added. Its VMs get the consents.
func (c *Changes) Reversal(differences []core.Difference, mayDelete bool, consents ...core.Code) Source {
	var request core.Request
	byObject := func(d core.Difference) (core.Ref, bool) { return d.Object, true }
	for object, own := range core.Grouped(differences, byObject) {
		reversal := kind.Reversal{Def: kinds.Of(object.Kind), Cloud: c.cloud, MayDelete: mayDelete}
		reversal.Reverse(own)
		request.Warnings = append(request.Warnings, reversal.Warnings...)
		if len(reversal.Block.Settings) == 0 {
			continue
		}
		for _, code := range consents {
			if object.Kind.RunsGuests() {
				reversal.Block.Set(core.Field{Key: core.Consents[code]}, core.Bool(true))
			}
		}
		request.Blocks = append(request.Blocks, reversal.Block)
	}
	return FromRequest(request)
}
