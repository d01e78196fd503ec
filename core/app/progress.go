package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// Mark says how far a follower has come. The zero Mark is before the first event.
type Mark struct {
	// Place is in the journal, and Seen stands for all that is not.
	Place int64  `json:"place"`
	Seen  string `json:"seen"`
}

// LastMark is after every result, so Progress gives at once how a run stands.
var LastMark = Mark{Place: math.MaxInt64}

// Progress is what has happened to the last attempt of a run since a Mark.
type Progress struct {
	Mark Mark `json:"mark"`
	// Results are in the order in which they were recorded.
	Results []history.StepResult `json:"results"`
	// States holds the state in which each step is waiting, if the run is in this server.
	States map[core.StepID]string `json:"states,omitzero"`
	Wait   history.Wait           `json:"wait"`
	// Next is the run that has followed this one by itself. IsOver says that it has ended, and that none follows.
	Next   core.RunID `json:"next,omitzero"`
	IsOver bool       `json:"is_over"`
	// Problem is why the runs that were to follow have not.
	Problem string `json:"problem,omitzero"`
}

// Progress waits until a run has something new, and gives that. After a while it gives the same mark again.
// It follows a run of any process that shares the history.
func (s Session) Progress(ctx context.Context, id core.RunID, after Mark) (Progress, error) {
	const patience = 20 * time.Second
	const pause = 250 * time.Millisecond
	for began := time.Now(); ; {
		news := s.Queue.nextNews()
		progress, err := s.progressNow(ctx, id, after.Place)
		if err != nil || progress.Mark != after || time.Since(began) > patience {
			return progress, err
		}
		select {
		case <-ctx.Done():
			return progress, ctx.Err()
		case <-news:
		case <-time.After(pause):
		}
	}
}

// progressNow reads the journal last, so that it has every result of a run that has ended.
func (s Session) progressNow(ctx context.Context, id core.RunID, place int64) (progress Progress, _ error) {
	run, err := oneRun(ctx, s, history.RunFilter{ID: id, Excerpts: true})
	if err != nil {
		return progress, err
	}
	progress.Wait = history.Wait{Run: id, Status: run.Status, Why: run.LastAttempt().Why}
	entry, err := s.entryOf(ctx, run)
	if err != nil {
		return progress, err
	}
	switch next := slices.Index(entry.Runs, id) + 1; {
	case run.Status.IsLive():
		progress.States = s.Queue.statesOf(entry.ID)
	case next < len(entry.Runs):
		progress.Next = entry.Runs[next]
	default:
		progress.IsOver = entry.ID == "" || entry.HasEnded
		progress.Problem = entry.Problem
	}
	seen := sha256.Sum256(fmt.Append(nil, progress))
	progress.Mark.Seen = hex.EncodeToString(seen[:8])
	progress.Results, progress.Mark.Place, err = s.store.ResultsAfter(ctx, id, place)
	return progress, err
}

// entryOf gives the entry of the queue that has, or has had, a run's last attempt. It is empty if there is none.
func (a *App) entryOf(ctx context.Context, run *history.Run) (*history.QueueEntry, error) {
	if run.LastAttempt().Queue == "" {
		return &history.QueueEntry{}, nil
	}
	entry, err := a.store.Entry(ctx, run.LastAttempt().Queue)
	return cmp.Or(entry, &history.QueueEntry{}), err
}
