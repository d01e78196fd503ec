package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/plan"
)

// migrationsPerHost is how many VMs leave one host at a time: they share its network.
const migrationsPerHost = 2

// quickAhead is how many quick actions may wait in the driver, so that it never has to wait for the next.
const quickAhead = 16

// While a driver ends its actions within briskAction, briskAhead more may wait in it. Otherwise it would stand idle
// for as long as it works, until the run has seen each end. No guest shuts down as fast as that.
const (
	briskAction = 300 * time.Millisecond
	briskAhead  = 8
)

// isQuick reports whether a step takes the driver only a moment, and has no guest's time to keep.
func isQuick(step plan.Step) bool {
	return step.Op.Traits().IsQuick
}

// limit is something that only so many actions can use at once.
type limit struct {
	name string
	most int
	// isOfDriver says that the driver itself keeps to it, and holds back what is sent beyond it.
	isOfDriver bool
}

// usesDriver reports whether a step goes straight to the hypervisor driver of the VM's host.
func usesDriver(step plan.Step) bool {
	from, to, _ := step.Transition()
	return step.IsLive() || from.Runs() || from.HoldsHost() && to.Runs()
}

// driverLimits gives the limits of the hypervisor driver that a VM's host has.
func driverLimits(site *core.Site, place core.Status) (limits []limit) {
	driver := site.Drivers[place.Driver]
	name := fmt.Sprint(site.Cloud, " ", site.Zone, " ", place.Driver)
	if driver.Threads > 0 {
		limits = append(limits, limit{name, driver.Threads, true})
	}
	if driver.OnePerHost {
		limits = append(limits, limit{name + " on " + place.Host, 1, true})
	}
	return limits
}

// limitsOf gives the limits that a step counts against.
func limitsOf(site *core.Site, step plan.Step, place core.Status) (limits []limit) {
	if usesDriver(step) {
		limits = driverLimits(site, place)
	}
	if step.Op.Traits().Migrates {
		limits = append(limits, limit{
			name: fmt.Sprint(site.Cloud, " ", site.Zone, " leaving ", place.Host),
			most: migrationsPerHost,
		})
	}
	return limits
}

// driverQueue holds actions back until the hypervisor driver can begin them. The server shows a VM as shutting
// down while the request still waits in the driver, so time that passed there would count against the guest.
// All runs of an engine share one. The zero driverQueue is empty and usable.
type driverQueue struct {
	mu   sync.Mutex
	used map[limit]int
	// slow counts those of the used that are not quick.
	slow  map[limit]int
	ended map[limit]int
	// isBrisk says that the last action that was not quick has ended within briskAction.
	isBrisk map[limit]bool
	lastEnd map[limit]time.Time
	waiting []*turn
}

// turn is one action's place in the queue. A nil turn is that of an action without limits.
type turn struct {
	queue         *driverQueue
	limits        []limit
	urgent, quick bool
	// begun is closed when the action may be sent.
	begun chan struct{}
	began time.Time
	over  bool
	// mayWait is what hasWaited has found last.
	mayWait bool
}

// join queues an action. An urgent one goes ahead of those that are not.
func (q *driverQueue) join(limits []limit, urgent, quick bool) *turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &turn{queue: q, limits: limits, urgent: urgent, quick: quick, begun: make(chan struct{})}
	at := len(q.waiting)
	for urgent && at > 0 && !q.waiting[at-1].urgent {
		at--
	}
	q.waiting = slices.Insert(q.waiting, at, t)
	q.admit()
	return t
}

// occupy counts an action that the server has sent by itself.
func (q *driverQueue) occupy(limits []limit) *turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &turn{queue: q, limits: limits, begun: make(chan struct{})}
	q.begin(t)
	return t
}

func (q *driverQueue) begin(t *turn) {
	if q.used == nil {
		q.used = map[limit]int{}
		q.slow = map[limit]int{}
		q.ended = map[limit]int{}
		q.isBrisk = map[limit]bool{}
		q.lastEnd = map[limit]time.Time{}
	}
	t.began = time.Now()
	for _, l := range t.limits {
		q.used[l]++
		if !t.quick {
			q.slow[l]++
		}
	}
	close(t.begun)
}

func (q *driverQueue) admit() {
	// A quick action waits in the driver only behind other quick ones, and never ahead of one that is waiting here.
	awaited := map[limit]bool{}
	q.waiting = slices.DeleteFunc(q.waiting, func(t *turn) bool {
		fits := !slices.ContainsFunc(t.limits, func(l limit) bool {
			if t.quick && q.slow[l] == 0 && !awaited[l] {
				return q.used[l] >= l.most+quickAhead
			}
			if q.isBrisk[l] && l.isOfDriver {
				return q.used[l] >= l.most+briskAhead
			}
			return q.used[l] >= l.most
		})
		if fits {
			q.begin(t)
		}
		for _, l := range t.limits {
			awaited[l] = awaited[l] || !fits && !t.quick
		}
		return fits
	})
}

func (t *turn) hasBegun() bool {
	select {
	case <-t.begun:
		return true
	default:
		return false
	}
}

// await reports whether the turn came before ctx ended.
func (t *turn) await(ctx context.Context) bool {
	select {
	case <-t.begun:
		return true
	case <-ctx.Done():
		return false
	}
}

// end makes room for the next action. It may be called more than once.
func (t *turn) end() {
	if t == nil {
		return
	}
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.over {
		return
	}
	t.over = true
	if !t.hasBegun() {
		q.waiting = slices.DeleteFunc(q.waiting, func(other *turn) bool { return other == t })
		return
	}
	for _, l := range t.limits {
		q.used[l]--
		if !t.quick {
			q.slow[l]--
			q.isBrisk[l] = time.Since(t.began) < briskAction
		}
		q.ended[l]++
		q.lastEnd[l] = time.Now()
	}
	q.admit()
}

// hasWaited reports whether the action may have been waiting in the driver since this was last asked. Nothing tells
// in which order the driver has got them, so that holds for all while it has more than it works on, and goes on.
func (t *turn) hasWaited() bool {
	if t == nil {
		return false
	}
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	before := t.mayWait
	t.mayWait = slices.ContainsFunc(t.limits, func(l limit) bool {
		return q.slow[l] > 0 && q.used[l] > l.most && time.Since(q.lastEnd[l]) < longestShutdown
	})
	return before || t.mayWait
}

// progress grows whenever an action ends that this one may have had to wait for in the driver.
func (t *turn) progress() (ended int) {
	if t == nil {
		return 0
	}
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	for _, l := range t.limits {
		if t.queue.used[l] >= l.most {
			ended += t.queue.ended[l]
		}
	}
	return ended
}
