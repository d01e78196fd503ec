// Package engine owns every run: it observes, plans, applies and keeps the journal. Front ends hold
// no rules; they build intents, show plans and call this.
package engine

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"time"

	"oneplan/core"
)

// Cloud is one zone, as one caller sees it, and the way to objects of other zones. Every engine call takes the caller's.
type Cloud interface {
	Site(ctx context.Context) (core.Site, error)
	// Observe reads what is needed into the snapshot.
	Observe(ctx context.Context, needs core.Needs, into *core.Snapshot) error
	// ListVMs hands over every VM that the caller sees, a page at a time and perhaps from several goroutines.
	ListVMs(ctx context.Context, page func([]*core.VM)) error
	// Read gives an object as it is now. What takes calls of its own to tell is there only if it is among the fields.
	Read(ctx context.Context, ref core.Ref, fields ...core.Field) (core.Object, error)
	// ReadVMs reads many VMs at once. It decrypts nothing, and may lack any of them. Unlike
	// Read, it gives each VM's state and host as of one moment, so a run follows VMs by this.
	ReadVMs(ctx context.Context, ids []core.ID) ([]*core.VM, error)
	// Write sends a step at most once, and gives the object's id. See core.ErrReplyLost.
	Write(ctx context.Context, target core.Ref, step core.Step) (core.ID, error)
}

// Connector gives the cloud of a zone or, for core.NoID, that of the configured endpoint.
type Connector func(ctx context.Context, zone core.ID) (Cloud, error)

// Store is the history. What it has accepted survives a crash.
type Store interface {
	// Claim makes the run alive and the only one to have its plan's objects, until Release or the
	// death of the process. It fails with a core.PlanUsedError or a core.HeldError.
	Claim(ctx context.Context, run *core.Run) error
	Release(ctx context.Context, run core.RunID) error
	// Begin records that a claimed run, new or resumed, has been set going by its last actor.
	Begin(ctx context.Context, run *core.Run) error
	Record(ctx context.Context, run core.RunID, result core.StepResult) error
	Finish(ctx context.Context, run *core.Run) error
	SecretFields(ctx context.Context, cloud string, zone core.ID) (core.SecretFields, error)
	// Runs gives the selected runs, newest first.
	Runs(ctx context.Context, filter core.RunFilter) ([]*core.Run, error)

	// SavePlan keeps a saved plan, unless there is one with its id.
	SavePlan(ctx context.Context, saved *core.SavedPlan) error
	AddReview(ctx context.Context, plan core.PlanID, review core.Review) error
	// SavedPlans gives the selected saved plans, newest first.
	SavedPlans(ctx context.Context, filter core.SavedPlanFilter) ([]*core.SavedPlan, error)
}

// Listener hears of progress. Calls to it never overlap.
type Listener func(core.Event)

// Engine plans and applies. It is safe for concurrent use.
type Engine struct {
	store Store
	// Grace is how long a write may show no effect: actions are queued, and an HA follower lags.
	Grace   time.Duration
	Reviews Reviews

	drivers driverQueue
}

// New gives an engine that keeps its history in store.
func New(store Store) *Engine { return &Engine{store: store, Grace: 10 * time.Second} }

func randomID(bytes int) string {
	id := make([]byte, bytes)
	rand.Read(id)
	return hex.EncodeToString(id)
}

const (
	longestPause = time.Second
	firstPause   = longestPause / 128
)

// poll calls done, at once and then ever more slowly, until it is true, time is up or ctx ends. Each pause
// ends at a multiple of its length, so that all who are waiting look in the same round. Only a call that began
// after the deadline is the last: the process may have been paused during an earlier one.
func poll(ctx context.Context, deadline time.Time, done func() bool) bool {
	began := time.Now()
	for pause := firstPause; ; pause = slower(pause, time.Since(began)) {
		isLast := !time.Now().Before(deadline)
		if done() {
			return true
		}
		next := time.Now().Truncate(pause).Add(pause)
		if next.After(deadline) {
			next = deadline
		}
		if isLast || !sleepUntil(ctx, next) {
			return false
		}
	}
}

// sleepUntil is false if ctx ends first.
func sleepUntil(ctx context.Context, end time.Time) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Until(end)):
		return true
	}
}

// slower keeps a pause to about a quarter of the time that has been waited.
func slower(pause, waited time.Duration) time.Duration {
	if waited > 4*pause {
		return min(2*pause, longestPause)
	}
	return pause
}
