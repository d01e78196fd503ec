package web

import (
	"errors"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/browse"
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

	rows []*browse.Row
	size int
	took time.Duration
	err  error
}

// slot holds one view for one session: what a user may see is oned's to say, so no two share.
type slot struct {
	latest, coming *listing
	used           time.Time
}

type slotKey struct {
	session *session
	zone    core.ID
	view    *browse.View
}

// rowCache keeps the lists that were used last.
type rowCache struct {
	mu     sync.Mutex
	budget int
	slots  map[slotKey]*slot
	// changed is when a run last ended.
	changed time.Time
}

func newRowCache(budget int) *rowCache { return &rowCache{budget: budget, slots: map[slotKey]*slot{}} }

func (c *rowCache) forget(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.slots {
		if key.session == s {
			delete(c.slots, key)
		}
	}
}

func (c *rowCache) outdate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed = time.Now()
}

// get gives the latest listing, if there is one, and the one that is being read, if that is old.
func (c *rowCache) get(key slotKey, read func(page func([]*browse.Row)) error) (latest, coming *listing) {
	const shortestPause = 3 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.slots[key] == nil {
		c.slots[key] = &slot{}
	}
	s := c.slots[key]
	s.used = time.Now()
	// A large cloud is left in peace for most of the time.
	isFresh := s.latest != nil && s.latest.began.After(c.changed) &&
		time.Since(s.latest.began) < max(shortestPause, 6*s.latest.took)
	if !isFresh && s.coming == nil {
		s.coming = &listing{began: time.Now(), done: make(chan struct{})}
		go c.fill(key.view, s, s.coming, read)
	}
	return s.latest, s.coming
}

func (c *rowCache) fill(view *browse.View, s *slot, l *listing, read func(page func([]*browse.Row)) error) {
	defer close(l.done)
	var pages sync.Mutex
	l.err = panics.Catch(func() error {
		err := read(func(page []*browse.Row) {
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
	session := v.app
	zone := v.site.Zone
	return s.rows.get(slotKey{v.session, zone, view}, func(page func([]*browse.Row)) error {
		err := view.Read(s.ctx, session, page)
		s.outages.note(zone, err)
		return err
	})
}

// listing gives a view's rows, and whether newer ones are on their way. While oned is down it gives the last
// ones, or a listing that has never been read.
func (v *visit) listing(view *browse.View) (_ *listing, isOld bool, _ error) {
	const longestWait = 2 * time.Second
	latest, coming := v.startReading(view)
	var patience <-chan time.Time
	switch isDown := v.outage() != nil; {
	case coming == nil:
		return latest, false, nil
	case latest != nil && (latest.took > quickRead || isDown):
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
	case <-v.ctx.Done():
		return nil, false, v.ctx.Err()
	}
	if latest == nil {
		latest = &listing{}
	}
	return latest, true, nil
}
