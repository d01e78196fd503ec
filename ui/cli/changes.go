package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/preview"
	"oneplan/core/value"
)

const whenHelp = "a length such as 24h or 7d, a date, or last"

func (a *App) observeCommand() *cobra.Command {
	var prune string
	cmd := &cobra.Command{
		Use: "observe", Short: "Record in the history how the cloud is now", Args: cobra.NoArgs,
		Long: "Records how the cloud is, without secrets, monitoring figures or usage. Only what differs from the\n" +
			"last observation is stored. The exit status is 3 if a kind could not be read.",
		RunE: a.withService(func(ctx context.Context, service app.Service, _ []string) error {
			before, err := history.ParseSince(cmp.Or(prune, "last"), time.Now())
			if err != nil {
				return err
			}
			observed, err := service.Observe(ctx)
			if err != nil {
				return err
			}
			fmt.Fprintln(a.Stdout, preview.Safe(fmt.Sprintf("Observed %s of %s as %s; %d had to be stored.",
				core.Count(observed.Objects, "object"), observed.Cloud, observed.By.User, observed.Differing)))
			if prune != "" {
				count, err := service.PruneObservations(ctx, before)
				if err != nil {
					return err
				}
				fmt.Fprintf(a.Stdout, "Deleted %s.\n", core.Count(count, "older observation"))
			}
			for _, failure := range observed.Failures {
				a.warn(failure)
				err = exitSkipped
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&prune, "prune", "", "then delete the observations from before `WHEN`, such as 90d")
	return cmd
}

type changesFlags struct {
	runFlags
	consentFlags
	since, object, outPath     string
	detailed, reverts, outside bool
}

func (a *App) changesCommand() *cobra.Command {
	var flags changesFlags
	var until string
	cmd := &cobra.Command{
		Use: "changes [KIND [NAME...]]", Short: "Show what has changed in the cloud, and whether a run did it",
		Long: "Compares the cloud with the observation nearest before --since; onetui observe makes those.\n" +
			namesHelp + "--revert plans the way back for these changes, shows it, asks, and does it.",
		Example: "  onetui changes --since 24h\n  onetui changes vm 'web-*' --since 2027-01-31 --outside\n" +
			"  onetui changes vm web-1 --since last --revert",
		ValidArgsFunction: a.completeKindAndNames,
		RunE: a.withService(func(ctx context.Context, service app.Service, args []string) error {
			filter, err := flags.filter(args, until)
			if err := cmp.Or(err, flags.check(), checkOutPath(flags.outPath)); err != nil {
				return err
			}
			changes, err := service.Changes(ctx, filter)
			if err != nil {
				return err
			}
			if flags.reverts {
				return a.revert(ctx, service, changes, flags)
			}
			return a.showChanges(changes, flags)
		}),
	}
	set := cmd.Flags()
	set.StringVar(&flags.since, "since", browse.DefaultSince, "from `WHEN`: "+whenHelp)
	set.StringVar(&until, "until", "", "up to the observation nearest before `WHEN`, in place of now")
	set.StringVar(&flags.object, "object", "", "only `KIND/NAME`, as in vm/web-1")
	set.BoolVar(&flags.outside, "outside", false, "only what no run has done")
	set.BoolVar(&flags.detailed, "detailed-exitcode", false, "exit with 2 if anything has changed")
	set.BoolVar(&flags.reverts, "revert", false, "plan the way back")
	cmd.MarkFlagsMutuallyExclusive("revert", "until")
	a.addApplyFlags(cmd, &flags.runFlags)
	flags.addLabelsTo(cmd)
	flags.addAllowDeleteTo(cmd)
	flags.addTo(cmd, "may shut a guest down and start it again for the way back", "may wake a VM for the way back")
	addOutTo(cmd, &flags.outPath)
	a.addEach(cmd)
	a.addSkipBlocked(cmd)
	return cmd
}

func (f changesFlags) filter(args []string, until string) (filter app.ChangeFilter, err error) {
	filter.OnlyOutside = f.outside
	if filter.Since, err = history.ParseSince(f.since, time.Now()); err != nil {
		return filter, err
	}
	if until != "" {
		if filter.Until, err = history.ParseSince(until, time.Now()); err != nil || filter.Until.Before(filter.Since) {
			return filter, cmp.Or(err, errors.New("--until is before --since"))
		}
	}
	if f.object != "" {
		args = append(strings.SplitN(f.object, "/", 2), args...)
	}
	if len(args) == 0 {
		return filter, nil
	}
	if len(args) > 1 {
		filter.Names = args[1:]
	}
	_, err = kindCalled(args[0])
	filter.Kind = core.Kind(args[0])
	return filter, err
}

func (a *App) showChanges(changes *app.Changes, flags changesFlags) (err error) {
	if flags.asJSON {
		err = writeJSON(a.Stdout, changesDocumentOf(changes))
	} else {
		_, err = io.WriteString(a.Stdout, a.changesText(changes))
	}
	switch {
	case err == nil && flags.detailed && len(changes.Differences) > 0:
		return exitChanges
	case err == nil && !changes.IsWhole:
		return exitSkipped
	}
	return err
}

func (a *App) changesText(changes *app.Changes) string {
	paint := a.painter(a.Stdout)
	shown := preview.OfDifferences(changes.Differences)
	if !a.each {
		shown = shown.Grouped()
	}
	var text strings.Builder
	text.WriteString(preview.FactsText(preview.PeriodFacts(changes.Since, changes.Until), paint) + "\n")
	for _, entry := range shown.Entries {
		text.WriteString(entry.Text(paint) + "\n")
	}
	for _, note := range changes.Notes {
		text.WriteString(paint(core.Careful, preview.Safe(note)) + "\n")
	}
	text.WriteString(paint(core.Faint, preview.SecretsUnseen) + "\n")
	return text.String() + paint(core.Strong, preview.DifferencesSummary(changes.Differences)) + "\n"
}

func (a *App) revert(ctx context.Context, service app.Service, changes *app.Changes, flags changesFlags) error {
	for _, note := range changes.Notes {
		a.warn(note)
	}
	source := app.FromDifferences(changes.Differences, flags.AllowDelete)
	source.Amendments.SkipBlocked = a.skipBlocked
	source.Amendments.Window = a.window
	for _, code := range flags.given() {
		source.Amendments = source.Amendments.Consenting(code)
	}
	proposal, err := service.Propose(ctx, source, a.tellOfWaiting)
	if err != nil {
		return err
	}
	nameConsentFlags(proposal.Plan)
	if flags.outPath != "" {
		return a.showPlan(ctx, service, proposal, nil,
			planFlags{asJSON: flags.asJSON, outPath: flags.outPath, run: flags.runFlags})
	}
	return a.carryOut(ctx, service, proposal, flags.runFlags)
}

// changesDocument is what changes --json prints.
type changesDocument struct {
	Since   history.Actor        `json:"since"`
	Until   *history.Actor       `json:"until,omitempty"`
	Changes []differenceDocument `json:"changes"`
	Notes   []string             `json:"notes"`
}

type differenceDocument struct {
	Object    core.Ref        `json:"object"`
	Outcome   history.Outcome `json:"change"`
	IsOutside bool            `json:"outside"`
	Run       core.RunID      `json:"run,omitempty"`
	IsGuess   bool            `json:"guessed,omitempty"`
	User      string          `json:"user,omitempty"`
	// It was made after the observation at After, and before that at Seen, if there is one.
	After  time.Time      `json:"after"`
	Seen   time.Time      `json:"seen,omitzero"`
	Fields []editDocument `json:"fields"`
}

type editDocument struct {
	Field  string      `json:"field"`
	Before value.Value `json:"before"`
	After  value.Value `json:"after"`
}

func changesDocumentOf(changes *app.Changes) changesDocument {
	document := changesDocument{
		Since:   changes.Since.By,
		Changes: []differenceDocument{},
		Notes:   append(slices.Clone(changes.Notes), preview.SecretsUnseen),
	}
	if changes.Until != nil {
		document.Until = &changes.Until.By
	}
	for _, d := range changes.Differences {
		fields := []editDocument{}
		for _, edit := range d.Edits {
			fields = append(fields, editDocument{edit.Field.String(), edit.Before, edit.After})
		}
		document.Changes = append(document.Changes, differenceDocument{
			d.Object, d.Outcome, d.Cause.Run == "", d.Cause.Run, d.Cause.IsGuess, d.Cause.User, d.After, d.Seen, fields,
		})
	}
	return document
}
