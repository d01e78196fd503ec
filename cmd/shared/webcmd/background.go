package webcmd

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"oneplan/core/value"
	"oneplan/internal/panics"
	"oneplan/one"
)

// repeat does a job at once, and again after each pause. A failure is logged under the words that are given.
func repeat(ctx context.Context, pause time.Duration, log *slog.Logger, failure string, job func() error) {
	for ctx.Err() == nil {
		if err := panics.Catch(job); err != nil && ctx.Err() == nil {
			log.Warn(failure, "error", err.Error())
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// readCredentials reads the observer's file anew for each use, so that a token in it can be replaced.
func readCredentials(path string) (value.Value, error) {
	settings, err := one.LoadSettings(func(name string) string {
		if name == "ONE_AUTH" {
			return path
		}
		return ""
	})
	if err != nil {
		return value.Value{}, errors.New("--observer must name a file with one line, user:password or user:token")
	}
	return settings.Session, nil
}
