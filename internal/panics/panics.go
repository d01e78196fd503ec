// Package panics turns a panic into an error, so that a fault in one run or request does not end all the others.
package panics

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// ErrInternal is what a panic becomes. Its cause and its stack go to the default logger.
var ErrInternal = errors.New("oneplan has met a fault of its own; its log has the details")

// Catch calls do, and gives ErrInternal if that panics.
func Catch(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = ErrInternal
			slog.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		}
	}()
	return do()
}

// Await is Catch for work that cannot be cancelled. It returns as soon as ctx ends, and leaves the work going.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		done <- Catch(func() (err error) {
			result, err = work()
			return err
		})
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Group is an errgroup whose goroutines catch their panics.
type Group struct{ *errgroup.Group }

// NewGroup gives a group that runs at most limit goroutines at once, and a context that ends at its first error.
func NewGroup(ctx context.Context, limit int) (Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	return Group{group}, ctx
}

// Go calls do in a goroutine of the group.
func (g Group) Go(do func() error) {
	g.Group.Go(func() error { return Catch(do) })
}
