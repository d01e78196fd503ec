package web

import (
	"context"
	"errors"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

const (
	// cacheBudget is the most bytes that the rows of all sessions may take.
	cacheBudget = 256 << 20
	// quickRead is a reading so short that a page waits for it, and does not show the one before.
	quickRead = 50 * time.Millisecond
)

// listing is one reading of a view. Its rows are stripped, and must not be changed once done is closed.
type listing struct {
	began time.Time
	done  chan struct{}

	rows   []*browse.Row
	census app.Census
	size   int
	took   time.Duration
	err    error
}

func (l *listing) isRead() bool { return !l.began.IsZero() }

// slot holds one view for all sessions that have the same credentials. What those may see is oned's to say, and a login
// token can be for fewer groups than its user has, so no others share it.
type slot struct {
	latest, coming *listing
	used           time.Time
}

type slotKey struct {
	credentials value.Value
	zone        core.ID
	view        *browse.View
}

// rowCache keeps the lists that were used last.
type rowCache struct {
	mu     sync.Mutex
	budget int
	slots  map[slotKey]*slot
	// changed is when the dashboard last knew of a change to each view. That for nil is of all views.
	changed map[*browse.View]time.Time
	// lastRunChange gives the time at which a run last began, waited or ended.
	lastRunChange func() time.Time
}

func newRowCache(budget int, lastRunChange func() time.Time) *rowCache {
	return &rowCache{
		budget:        budget,
		slots:         map[slotKey]*slot{},
		changed:       map[*browse.View]time.Time{},
		lastRunChange: lastRunChange,
	}
}

func (c *rowCache) forget(credentials value.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.slots {
		if key.credentials == credentials {
			delete(c.slots, key)
		}
	}
}

// outdate has some views read anew for everyone or, without any, all of them.
func (c *rowCache) outdate(views ...*browse.View) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if views == nil {
		views = []*browse.View{nil}
	}
	for _, view := range views {
		c.changed[view] = time.Now()
	}
}

// predatesChange needs the lock.
func (c *rowCache) predatesChange(view *browse.View, l *listing) bool {
	return l.began.Before(c.changed[nil]) || l.began.Before(c.changed[view]) || l.began.Before(c.lastRunChange())
}

// reading gives a view's rows page by page.
type reading func(page func([]*browse.Row)) (app.Census, error)

// isOutdated reports whether a listing began before the last change that the dashboard knows of.
func (c *rowCache) isOutdated(view *browse.View, l *listing) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.predatesChange(view, l)
}

// get gives the latest listing, if there is one, and the one that is being read, if that is old.
func (c *rowCache) get(key slotKey, read reading) (latest, coming *listing) {
	const shortestPause = 3 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.slots[key] == nil {
		c.slots[key] = &slot{}
	}
	s := c.slots[key]
	s.used = time.Now()
	// A large cloud is left in peace for most of the time.
	isFresh := s.latest != nil && !c.predatesChange(key.view, s.latest) &&
		time.Since(s.latest.began) < max(shortestPause, 6*s.latest.took)
	if !isFresh && (s.coming == nil || c.predatesChange(key.view, s.coming)) {
		s.coming = &listing{began: time.Now(), done: make(chan struct{})}
		go c.fill(key.view, s, s.coming, read)
	}
	return s.latest, s.coming
}

func (c *rowCache) fill(view *browse.View, s *slot, l *listing, read reading) {
	defer close(l.done)
	var pages sync.Mutex
	l.err = panics.Catch(func() (err error) {
		l.census, err = read(func(page []*browse.Row) {
			pages.Lock()
			defer pages.Unlock()
			for _, row := range page {
				l.size += row.Strip()
				l.rows = append(l.rows, row)
			}
		})
		view.Order.Sort(l.rows)
		return err
	})
	l.took = time.Since(l.began)

	c.mu.Lock()
	defer c.mu.Unlock()
	if s.coming != l {
		// A newer reading has taken its place.
		return
	}
	s.coming = nil
	if l.err == nil {
		s.latest = l
	}
	for size, oldest := c.measure(); size > c.budget; size, oldest = c.measure() {
		oldest.latest = nil
	}
}

// measure gives the size of all listings, and the slot of the one that has been unused for longest.
func (c *rowCache) measure() (size int, oldest *slot) {
	for _, s := range c.slots {
		if s.latest == nil {
			continue
		}
		size += s.latest.size
		if oldest == nil || s.used.Before(oldest.used) {
			oldest = s
		}
	}
	return size, oldest
}

// startReading is rowCache.get for the visitor.
func (v *visit) startReading(view *browse.View) (latest, coming *listing) {
	s := v.server
	service := v.app
	zone := v.site.Zone
	return s.rows.get(slotKey{v.session.credentials, zone, view}, func(page func([]*browse.Row)) (app.Census, error) {
		census, err := view.Read(s.ctx, service, page)
		// Some views read only the history, and so tell nothing of the server unless they fail.
		if err != nil || view.Kinds != nil || view == browse.Problems {
			s.outages.note(zone, err)
		}
		return census, err
	})
}

// listing gives a view's rows, and whether newer ones are on their way. While oned is down it gives the last
// ones, or a listing that has never been read.
func (v *visit) listing(view *browse.View) (_ *listing, isOld bool, _ error) {
	return v.listingBy(v.ctx, view)
}

// briefWait is how long a page of several lists waits for them before it shows what is there.
const briefWait = 200 * time.Millisecond

// listings gives the rows of several views as far as they are known within a moment. Those that are not are empty, and
// have no time.
func (v *visit) listings(views ...*browse.View) (all map[*browse.View]*listing, isOld bool, _ error) {
	return v.listingsWithin(briefWait, views)
}

func (v *visit) listingsWithin(
	wait time.Duration, views []*browse.View,
) (all map[*browse.View]*listing, isOld bool, _ error) {
	for _, view := range views {
		v.startReading(view)
	}
	brief, stop := context.WithTimeout(v.ctx, wait)
	defer stop()
	all = map[*browse.View]*listing{}
	for _, view := range views {
		own, isOwnOld, err := v.listingBy(brief, view)
		if err != nil {
			return nil, false, err
		}
		all[view] = own
		isOld = isOld || isOwnOld
	}
	return all, isOld, nil
}

// listingBy is listing with a wait that ends with ctx.
func (v *visit) listingBy(ctx context.Context, view *browse.View) (_ *listing, isOld bool, _ error) {
	const longestWait = 2 * time.Second
	latest, coming := v.startReading(view)
	var patience <-chan time.Time
	switch isDown := v.outage() != nil; {
	case coming == nil:
		return latest, false, nil
	case latest != nil && (isDown || latest.took > quickRead && !v.server.rows.isOutdated(view, latest)):
		return latest, true, nil
	case isDown:
		patience = time.After(quickRead)
	case latest != nil:
		patience = time.After(longestWait)
	}
	select {
	case <-coming.done:
		if !errors.Is(coming.err, core.ErrUnavailable) {
			return coming, false, coming.err
		}
	case <-patience:
	case <-ctx.Done():
		if err := v.ctx.Err(); err != nil {
			return nil, false, err
		}
	}
	if latest == nil {
		latest = &listing{}
	}
	return latest, true, nil
}
