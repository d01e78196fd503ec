// Package engine runs the steps of a plan, reads each back and journals it. It knows no kind of object.
package engine

import (
	"context"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// Cloud is one zone, as one caller sees it, and the way to objects of other zones.
type Cloud interface {
	Site(ctx context.Context) (core.Site, error)
	// Observe reads what is needed into the snapshot.
	Observe(ctx context.Context, needs core.Needs, into *core.Snapshot) error
	// Read gives an object as it is now. What takes calls of its own to tell is there only if it is among the fields.
	Read(ctx context.Context, ref core.Ref, fields ...core.Field) (core.Object, error)
	// List hands over every object of a numerous kind that the caller sees, a page at a time and perhaps from
	// several goroutines.
	List(ctx context.Context, kind core.Kind, page func([]core.Object)) error
	// ReadMany reads objects of a numerous kind at once. It decrypts nothing, and may lack any of them.
	// Unlike Read, it gives each one's state and host as of one moment, so a run follows them by this.
	ReadMany(ctx context.Context, kind core.Kind, ids []core.ID) ([]core.Object, error)
	// Write sends a step at most once, and gives the object's id. See core.ErrReplyLost.
	Write(ctx context.Context, target core.Ref, step plan.Step) (core.ID, error)
}

// Journal is where runs are written down. What it has accepted survives a crash.
type Journal interface {
	// Claim makes the run alive and the only one to have its plan's objects, until Release or the
	// death of the process. It fails with a history.PlanUsedError or a history.HeldError.
	Claim(ctx context.Context, run *history.Run) error
	// ClaimObjects is for a run that was claimed while it was waiting, and so has not taken its objects yet.
	ClaimObjects(ctx context.Context, run *history.Run) error
	// Reclaim takes over a run whose attempt is in a server's queue. That has kept its objects.
	Reclaim(ctx context.Context, run core.RunID) error
	Release(ctx context.Context, run core.RunID) error
	// Begin records the last attempt of a claimed run, new or resumed. The calls below add to that attempt.
	Begin(ctx context.Context, run *history.Run) error
	Record(ctx context.Context, run core.RunID, result history.StepResult) error
	RecordCancel(ctx context.Context, run core.RunID, by history.Actor) error
	RecordWait(ctx context.Context, run core.RunID, status history.RunStatus, why core.Message) error
	// Signals gives those that people have given to that attempt, oldest first.
	Signals(ctx context.Context, run core.RunID) ([]history.Signal, error)
	Finish(ctx context.Context, run *history.Run) error
	SecretFields(ctx context.Context, cloud string, zone core.ID) (core.SecretFields, error)
}

// Listener hears of progress. Calls to it never overlap.
type Listener func(history.Event)

// Engine runs jobs. It is safe for concurrent use.
type Engine struct {
	journal Journal
	// Grace is how long a write may show no effect: actions are queued, and an HA follower lags.
	Grace time.Duration
	// Prober is nil in a program that may connect to no guest.
	Prober  Prober
	drivers driverQueue
}

// New gives an engine that writes its runs into the journal.
func New(journal Journal) *Engine { return &Engine{journal: journal, Grace: 10 * time.Second} }
