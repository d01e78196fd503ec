package sim

import "time"

type lock struct {
	level, owner int
	since        int64
}

// refuses reports whether a call that needs a right is refused. A nil lock refuses none.
func (l *lock) refuses(needs right) bool {
	const adminOnly = 3
	return l != nil && needs != use && (l.level < adminOnly || needs == administer)
}

// relocked gives the lock that a lock or unlock call leaves. An unlock call has no level.
func relocked(c *call, now *lock) (*lock, error) {
	level, known := map[int]int{1: 1, 2: 2, 3: 3, 4: 1}[c.int(1)]
	unlocks := len(c.params) == 1
	switch {
	case !known && !unlocks:
		return now, refuse(codeAction, "Wrong lock level specified")
	case now != nil && now.owner != c.caller.id && !c.caller.isAdmin():
		return now, refuse(codeAction, "Cannot unlock: Lock is owned by another user")
	case unlocks:
		return nil, nil
	case now != nil && c.bool(2):
		return now, refuse(codeAction, "Error trying to lock the resource.")
	}
	return &lock{level, c.caller.id, time.Now().Unix()}, nil
}
