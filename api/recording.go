package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kind"
)

var runs = define(route{name: "runs", doc: "Lists runs, newest first: for an admin all, and for others their own."},
	func(ctx context.Context, c *call, filter history.RunFilter) ([]*history.Run, error) {
		return c.Runs(ctx, filter)
	})

// Runs implements app.Service.
func (c *Client) Runs(ctx context.Context, filter history.RunFilter) ([]*history.Run, error) {
	return runs.call(ctx, c, filter)
}

// History implements app.Service. A server shows no more than Runs.
func (c *Client) History(ctx context.Context, filter history.RunFilter) ([]*history.Run, error) {
	return c.Runs(ctx, filter)
}

var observe = define(route{name: "observe", doc: "Records how the cloud is now.", writes: true},
	func(ctx context.Context, c *call, _ nothing) (app.Observed, error) { return c.Observe(ctx) })

// Observe implements app.Service.
func (c *Client) Observe(ctx context.Context) (app.Observed, error) {
	return observe.call(ctx, c, nothing{})
}

type pruneInput struct {
	Before time.Time `json:"before"`
}

var pruneObservations = define(route{
	name:   "prune-observations",
	doc:    "Removes the caller's observations from before a time, and counts them.",
	writes: true,
}, func(ctx context.Context, c *call, in pruneInput) (int, error) {
	return c.PruneObservations(ctx, in.Before)
})

// PruneObservations implements app.Service.
func (c *Client) PruneObservations(ctx context.Context, before time.Time) (int, error) {
	return pruneObservations.call(ctx, c, pruneInput{before})
}

var pruneRuns = define(route{name: "prune-runs", doc: "Removes old runs and plans. It is for admins.", writes: true},
	func(ctx context.Context, c *call, in pruneInput) (history.Pruning, error) {
		return c.PruneRuns(ctx, in.Before)
	})

// PruneRuns implements app.Service.
func (c *Client) PruneRuns(ctx context.Context, before time.Time) (history.Pruning, error) {
	if err := c.mayWrite(); err != nil {
		return history.Pruning{}, err
	}
	return pruneRuns.call(ctx, c, pruneInput{before})
}

var prunings = define(route{name: "prunings", doc: "Tells admins who has pruned the history, and when."},
	func(ctx context.Context, c *call, _ nothing) ([]history.Pruning, error) { return c.Prunings(ctx) })

// Prunings implements app.Service.
func (c *Client) Prunings(ctx context.Context) ([]history.Pruning, error) {
	return prunings.call(ctx, c, nothing{})
}

// backUp has a file for its reply; see sendBackup.
var backUp = define[nothing, nothing](
	route{name: "backup", doc: "Gives the whole history as an SQLite file. It is for admins.", writes: true}, nil)

// fileWriter names the type of a reply only once there is a file.
type fileWriter struct {
	w        http.ResponseWriter
	hasBegun bool
}

func (f *fileWriter) Write(data []byte) (int, error) {
	f.hasBegun = true
	f.w.Header().Set("Content-Type", fileType)
	return f.w.Write(data)
}

func (c *call) sendBackup(ctx context.Context) error {
	file := &fileWriter{w: c.w}
	err := c.Backup(ctx, file)
	if err != nil && file.hasBegun {
		// The caller must not take a part for the whole.
		panic(http.ErrAbortHandler)
	}
	return err
}

// Backup implements app.Service.
func (c *Client) Backup(ctx context.Context, to io.Writer) error {
	body, err := c.post(ctx, backUp.route, nothing{})
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(to, body)
	return err
}

type taskInput struct {
	Task core.Task `json:"task"`
}

var dismissTask = define(route{name: "dismiss-task", doc: "Takes a failing task off the list of problems.",
	writes: true},
	func(ctx context.Context, c *call, in taskInput) (nothing, error) {
		return nothing{}, c.DismissTask(ctx, in.Task)
	})

// DismissTask implements app.Service.
func (c *Client) DismissTask(ctx context.Context, task core.Task) error {
	return dismissTask.write(ctx, c, taskInput{task})
}

type markInput struct {
	OfObjects
	Field core.Field `json:"field"`
}

var markSecret = define(route{name: "mark-secret", doc: "Has a text of some objects masked from now on.", writes: true},
	onKind(func(ctx context.Context, c *call, def *kind.Def, in markInput) (nothing, error) {
		if !in.Field.HoldsText() || len(in.IDs) > mostLooked {
			return nothing{}, app.InputError(fmt.Sprintf("one call marks a text of up to %d objects", mostLooked))
		}
		items, err := c.Look(ctx, def, in.IDs)
		if err != nil {
			return nothing{}, err
		}
		return nothing{}, c.MarkSecret(ctx, items, in.Field)
	}))

// MarkSecret implements app.Service. The objects must be of one kind.
func (c *Client) MarkSecret(ctx context.Context, objects []kind.Listed, field core.Field) error {
	for items := range slices.Chunk(objects, mostLooked) {
		in := markInput{OfObjects{OfKind: OfKind{items[0].Ref.Kind}}, field}
		for _, item := range items {
			in.IDs = append(in.IDs, item.Ref.ID)
		}
		if err := markSecret.write(ctx, c, in); err != nil {
			return err
		}
	}
	return nil
}

var savedFilters = define(route{name: "saved-filters", doc: "Lists the filters that the caller has given names."},
	func(ctx context.Context, c *call, _ nothing) ([]history.SavedFilter, error) {
		return c.SavedFilters(ctx)
	})

// SavedFilters implements app.Service.
func (c *Client) SavedFilters(ctx context.Context) ([]history.SavedFilter, error) {
	return savedFilters.call(ctx, c, nothing{})
}

var saveFilter = define(route{name: "save-filter", doc: "Keeps a filter under a name. An empty one removes the name."},
	func(ctx context.Context, c *call, saved history.SavedFilter) (nothing, error) {
		return nothing{}, c.SaveFilter(ctx, saved)
	})

// SaveFilter implements app.Service.
func (c *Client) SaveFilter(ctx context.Context, saved history.SavedFilter) error {
	_, err := saveFilter.call(ctx, c, saved)
	return err
}
