package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/preview"
	"oneplan/internal/clouds"
	"oneplan/internal/privatefile"
)

// upkeepFlags are those of history that look after it.
type upkeepFlags struct{ backup, prune, copyTo string }

func (f *upkeepFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.backup, "backup", "", "write the whole history to a new SQLite `FILE`, while runs go on")
	cmd.Flags().StringVar(&f.prune, "prune", "",
		"for admins: remove the runs and plans from before `WHEN`, such as 365d, that nothing needs any more")
	cmd.Flags().StringVar(&f.copyTo, "copy-to", "",
		"copy the whole history into an empty one at this `PLACE`: a path, or a postgres:// address")
	for _, filter := range []string{"since", "user", "object", "limit", "json", "format"} {
		cmd.MarkFlagsMutuallyExclusive("prune", filter)
		cmd.MarkFlagsMutuallyExclusive("backup", filter)
		cmd.MarkFlagsMutuallyExclusive("copy-to", filter)
	}
}

// keepUp makes the backup and the copy first, so that nothing is pruned if one of those fails.
func (a *App) keepUp(ctx context.Context, backend Backend, flags upkeepFlags, args []string) (err error) {
	if len(args) > 0 {
		return errors.New("--backup, --prune and --copy-to are for the whole history, so they take no run")
	}
	if flags.backup != "" {
		err = a.backUp(ctx, backend, flags.backup)
	}
	if flags.copyTo != "" && err == nil {
		err = a.copyHistory(ctx, backend, flags.copyTo)
	}
	if flags.prune != "" && err == nil {
		err = a.prune(ctx, backend, flags.prune)
	}
	return err
}

func (a *App) backUp(ctx context.Context, backend Backend, path string) error {
	// It could be the history itself, or the only good backup.
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; a backup needs a new file", path)
	}
	service, err := backend.history(ctx)
	if err != nil {
		return err
	}
	if err := privatefile.Stream(path, func(to io.Writer) error { return service.Backup(ctx, to) }); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.Stdout, "The backup is %s. It does not hold the server's key.\n", preview.Safe(path))
	return err
}

func (a *App) copyHistory(ctx context.Context, backend Backend, place string) error {
	if backend.CopyHistory == nil {
		return errors.New("--copy-to reads the history itself; run it on the server's machine, without --server")
	}
	if err := backend.CopyHistory(ctx, place); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.Stdout, "The history is copied to %s. The copy's queue is held.\n",
		preview.Safe(clouds.WithoutPassword(place)))
	return err
}

func (a *App) prune(ctx context.Context, backend Backend, when string) error {
	before, err := history.ParseSince(when, time.Now())
	if err != nil {
		return err
	}
	service, err := backend.service(ctx)
	if err != nil {
		return err
	}
	record, err := service.PruneRuns(ctx, before)
	if err == nil {
		_, err = fmt.Fprintln(a.Stdout, preview.PruningText(record))
	}
	return err
}

// tellOfPrunings says that a list of runs is not whole. That goes to standard error, so that programs can read the
// list.
func (a *App) tellOfPrunings(ctx context.Context, service app.Service) {
	prunings, err := service.Prunings(ctx)
	if err != nil {
		a.warn(err.Error() + ".")
	}
	for _, record := range prunings {
		fmt.Fprintln(a.Stderr, preview.PruningText(record))
	}
}
