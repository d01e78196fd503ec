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
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

func (a *App) historyCommand() *cobra.Command {
	var chosen format
	var asJSON bool
	var object, since, user string
	var limit int
	var upkeep upkeepFlags
	cmd := &cobra.Command{
		Use:   "history [RUN]",
		Short: "List the runs, or show one",
		Args:  cobra.MaximumNArgs(1),
		Long: "Lists the runs, newest first, or reports on one with all its values and steps.\n" +
			strings.TrimSpace(runHelp),
		RunE: a.withBackend(func(ctx context.Context, backend Backend, args []string) (err error) {
			if upkeep != (upkeepFlags{}) {
				return a.keepUp(ctx, backend, upkeep, args)
			}
			of, name, _ := strings.Cut(object, "/")
			filter := history.RunFilter{Kind: core.Kind(of), Object: name, User: user, Limit: max(limit, 0)}
			if since != "" {
				if filter.Since, err = history.ParseSince(since, time.Now()); err != nil {
					return err
				}
			}
			if object != "" && kinds.Of(filter.Kind) == nil {
				return errors.New("--object takes KIND/NAME, as in vm/web-1; KIND is " +
					core.List(kinds.All.Names(), "or"))
			}
			isList := len(args) == 0 && name == "" && chosen.name == formatText
			filter.Excerpts = !asJSON && chosen.name == formatText && len(args) == 0
			service, err := backend.history(ctx)
			if err != nil {
				return err
			}
			runs := make([]*history.Run, 1)
			if len(args) == 1 {
				runs[0], err = app.FindRun(ctx, service, args[0], filter)
			} else {
				runs, err = service.History(ctx, filter)
			}
			if len(args) == 0 && err == nil {
				defer a.tellOfPrunings(ctx, service)
			}
			var others string
			if name != "" && len(args) == 0 && backend.Local == nil && chosen.name == formatText && !asJSON &&
				err == nil {
				others, err = runsOfOthers(ctx, service, kinds.Of(filter.Kind), name)
				defer fmt.Fprint(a.Stdout, others)
			}
			switch {
			case err != nil:
				return err
			case asJSON || chosen.name == formatJSON:
				return writeJSON(a.Stdout, runDocumentsOf(runs))
			case chosen.name == formatCSV:
				_, err = a.Stdout.Write(spec.Table(auditRows(runs, filter)))
				return err
			case len(runs) == 0 && others == "":
				_, err = fmt.Fprintln(a.Stdout, "No runs.")
				return err
			case isList:
				defer a.warnOfMissed(runs)
				return a.listRuns(runs)
			}
			return a.reportRuns(runs, filter, chosen.name)
		}),
	}
	chosen.addTo(cmd, formatText, formatMarkdown, formatJSON, formatCSV)
	cmd.Flags().StringVar(&since, "since", "", "only the runs that began after `WHEN`: a length such as 7d, or a date")
	cmd.Flags().StringVar(&user, "user", "", "only the runs that the user of this `NAME` planned, began or resumed")
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json: an array of runs")
	cmd.Flags().StringVar(&object, "object", "", "only what was done to `KIND/NAME`, as in vm/web-1, or KIND/ID")
	cmd.Flags().IntVar(&limit, "limit", 0, "only the newest `N` runs")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	upkeep.addTo(cmd)
	return cmd
}

// runsOfOthers tells the owner of an object what has been done to it by runs that a server does not show them.
func runsOfOthers(ctx context.Context, service app.Service, def *kind.Def, name string) (string, error) {
	// An object that is gone, or that has namesakes, has no owner to tell.
	found, _ := service.Find(ctx, def, []string{name})
	if len(found) != 1 || found[0].ID == core.NoID {
		return "", nil
	}
	timeline, err := service.Timeline(ctx, kind.Listed{Def: def, Ref: found[0]})
	var text strings.Builder
	for _, event := range preview.Timeline(found[0], nil, timeline.Deeds, nil) {
		fmt.Fprintf(&text, "%s  %s: %s\n", event.When(), event.Heading, strings.Join(event.Lines, " "))
	}
	return text.String(), err
}

func (a *App) reportRuns(runs []*history.Run, filter history.RunFilter, formatName string) error {

	reports := make([]string, len(runs))
	for i, run := range runs {
		if formatName == formatMarkdown {
			reports[i] = preview.ReportMarkdown(run, filter.Covers)
		} else {
			reports[i] = preview.Report(run, filter.Covers, a.painter(a.Stdout))
		}
	}
	_, err := io.WriteString(a.Stdout, strings.Join(reports, "\n"))
	return err
}

func (a *App) warnOfMissed(runs []*history.Run) {
	for _, run := range runs {
		if run.IsNewlyMissed() {
			a.warn(fmt.Sprintf("run %s was MISSED: %s. onetui resume %[1]s runs it.", run.ID,
				preview.WhyOf(*run.LastAttempt())))
		}
	}
}

func (a *App) listRuns(runs []*history.Run) error {
	type column struct {
		heading string
		of      func(*history.Run) string
	}
	columns := []column{
		{"RUN", func(r *history.Run) string { return string(r.ID) }},
		{"NAME", func(r *history.Run) string { return r.Name }},
		{"STARTED", func(r *history.Run) string { return r.BegunBy().At.Local().Format(time.DateTime) }},
		{"CLOUD", func(r *history.Run) string { return r.Plan.Cloud }},
		{"USER", func(r *history.Run) string { return r.BegunBy().User }},
		{"STATUS", func(r *history.Run) string { return preview.OutcomeText(r.Result()) }},
		{"OBJECTS", func(r *history.Run) string { return preview.PlanInBrief(r.Plan) }},
		{"MESSAGE", func(r *history.Run) string { return fmt.Sprintf("%.60s", r.Message) }},
	}
	// A column that is empty, or a cloud that is always the same, says nothing.
	columns = slices.DeleteFunc(columns, func(c column) bool {
		usual := map[string]string{"CLOUD": runs[0].Plan.Cloud}[c.heading]
		return !slices.ContainsFunc(runs, func(r *history.Run) bool { return c.of(r) != usual })
	})
	lines := make([][]string, len(runs)+1)
	for _, c := range columns {
		lines[0] = append(lines[0], c.heading)
		for i, run := range runs {
			lines[i+1] = append(lines[i+1], preview.Safe(c.of(run)))
		}
	}
	return writeTable(a.Stdout, lines)
}

// auditRows gives the headings, and then a row for each run.
func auditRows(runs []*history.Run, filter history.RunFilter) [][]string {
	rows := [][]string{
		strings.Fields(`run name started finished cloud user from approved_by resumed_by status result objects undoes
			message`),
	}
	moment := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return at.UTC().Format(time.RFC3339)
	}
	for _, run := range runs {
		var resumers, objects []string
		for _, attempt := range run.Attempts[1:] {
			resumers = append(resumers, attempt.By.User)
		}
		for _, change := range run.Plan.Changes {
			if filter.Covers(run.Resolve(change.Object)) {
				objects = append(objects, change.Object.String())
			}
		}
		by := run.BegunBy()
		rows = append(rows, []string{
			string(run.ID), run.Name, moment(by.At), moment(run.Finished), run.Plan.Cloud, by.User, by.From,
			approverOf(run), strings.Join(resumers, ", "), preview.OutcomeText(run.Result()), preview.Tally(run),
			strings.Join(objects, ", "), string(run.Plan.Undoes), run.Message,
		})
	}
	return rows
}

// approverOf gives "" for a run whose plan nobody has approved, or whose approval was taken back.
func approverOf(run *history.Run) string {
	rejects := func(review history.Review) bool { return review.Decision == history.Rejected }
	if slices.ContainsFunc(run.Reviews, rejects) {
		return ""
	}
	return cmp.Or(run.Approval(), &history.Review{}).By.Name
}
