package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
)

var planIDForm = regexp.MustCompile(`^[0-9a-f]{6,32}$`)

// isPlanID is false for a file or a folder that has such a name.
func isPlanID(word string) bool {
	_, err := os.Stat(word)
	return err != nil && planIDForm.MatchString(word)
}

// addComment also takes --comment, which is what the dashboard calls it.
func addComment(cmd *cobra.Command, comment *string, help string) {
	cmd.Flags().StringVar(comment, "message", "", help)
	cmd.Flags().StringVar(comment, "comment", "", "the same as --message")
}

// savedPlanDocument is what plans --json prints for each plan.
type savedPlanDocument struct {
	ID      core.PlanID          `json:"id"`
	Status  history.ReviewStatus `json:"status"`
	Title   string               `json:"title"`
	Author  string               `json:"author"`
	Saved   time.Time            `json:"saved"`
	Digest  string               `json:"digest"`
	Totals  *plan.Totals         `json:"totals,omitempty"`
	Reviews []reviewDocument     `json:"reviews"`
	Run     core.RunID           `json:"run,omitempty"`
	Link    string               `json:"link,omitempty"`
	// StillNeeds are the approvals that it lacks.
	StillNeeds []history.Need `json:"still_needs,omitempty"`
}

type reviewDocument struct {
	Decision history.Decision `json:"decision"`
	User     string           `json:"user"`
	At       time.Time        `json:"at"`
	Comment  string           `json:"comment,omitempty"`
}

func savedPlanDocumentsOf(plans []*history.SavedPlan) []savedPlanDocument {
	documents := make([]savedPlanDocument, len(plans))
	for i, p := range plans {
		documents[i] = savedPlanDocument{
			ID:         p.ID,
			Status:     p.ReviewStatus(),
			Title:      p.Title.String(),
			Author:     p.Author.Name,
			Saved:      p.Saved,
			Digest:     p.Digest,
			Totals:     p.Totals,
			Run:        p.Run,
			Link:       p.Link,
			StillNeeds: p.Lacking(),
			Reviews:    reviewDocumentsOf(p.Reviews),
		}
	}
	return documents
}

func reviewDocumentsOf(reviews []history.Review) (documents []reviewDocument) {
	for _, r := range reviews {
		documents = append(documents, reviewDocument{r.Decision, r.By.Name, r.At, r.Comment})
	}
	return documents
}

func (a *App) plansCommand() *cobra.Command {
	var asJSON bool
	var onlyWaiting bool
	filter := history.SavedPlanFilter{Submitted: true, MarksStale: true}
	cmd := &cobra.Command{
		Use:   "plans [ID]",
		Short: "List the plans that have been put up for review, or show one",
		Long: "Lists the plans that have been submitted, newest first. An admin sees all of them. Others see their\n" +
			"own, and those for which a policy asks their group's approval.",
		Args: cobra.MaximumNArgs(1),
		RunE: a.withService(func(ctx context.Context, service app.Service, args []string) error {
			if len(args) == 1 {
				saved, err := app.FindPlan(ctx, service, args[0])
				if err != nil {
					return err
				}
				if asJSON {
					return writeJSON(a.Stdout, savedPlanDocumentsOf([]*history.SavedPlan{saved}))
				}
				return a.showSaved(a.Stdout, saved)
			}
			filter.Open = onlyWaiting
			plans, err := service.SavedPlans(ctx, filter)
			if onlyWaiting {
				plans = slices.DeleteFunc(plans, func(p *history.SavedPlan) bool {
					return p.ReviewStatus() != history.PlanWaiting
				})
			}
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(a.Stdout, savedPlanDocumentsOf(plans))
			case len(plans) == 0:
				_, err = fmt.Fprintln(a.Stdout, "No plans. onetui plan --submit puts one up for review.")
				return err
			}
			rows := make([]*browse.Row, len(plans))
			for i, saved := range plans {
				rows[i] = browse.PlanRow(saved)
			}
			return writeTable(a.Stdout, textsOf(browse.Plans, rows))
		}),
	}
	a.addEach(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array, each with id")
	cmd.Flags().BoolVar(&onlyWaiting, "waiting", false, "only those that wait for a review")
	return cmd
}

func (a *App) showSaved(out io.Writer, saved *history.SavedPlan) error {
	paint := a.painter(out)
	_, err := io.WriteString(out,
		preview.FactsText(preview.SavedFacts(saved), paint)+"\n"+a.previewOf(saved.Plan).Text(paint))
	return err
}

// decisionCommand gives the command for a decision. An approval shows the plan and asks.
func (a *App) decisionCommand(name, short string, decision history.Decision) *cobra.Command {
	var comment string

	var approved bool
	cmd := &cobra.Command{
		Use:   name + " ID",
		Short: short,
		Args:  exactlyOne("a plan's id, as onetui plans lists it"),
		RunE: a.withService(func(ctx context.Context, service app.Service, args []string) error {
			saved, err := app.FindPlan(ctx, service, args[0])
			if err == nil && decision == history.Approved {
				err = a.confirmApproval(ctx, service, saved, approved)
			}
			if err != nil {
				return err
			}
			if err := service.Decide(ctx, saved.ID, saved.Digest, decision, comment); err != nil {
				return err
			}
			if saved, err = app.SavedPlan(ctx, service, saved.ID); err != nil {
				return err
			}
			if decision == history.Approved && !saved.IsApproved() {
				_, err = fmt.Fprintf(a.Stdout, "You have approved plan %s. It still needs %s.\n",
					preview.ShortID(saved.ID), preview.Safe(history.NeedsText(saved.Lacking())))
				return err
			}
			_, err = fmt.Fprintf(a.Stdout, "Plan %s is %s.\n", preview.ShortID(saved.ID), decision)
			if decision == history.Approved && saved.Outcome.Status.Allows(history.MoveStart) && saved.Run != "" {
				fmt.Fprintf(a.Stdout, "Its run has ended, so nothing starts by itself. Use onetui resume %s.\n",
					saved.Run)
			}
			return err
		}),
	}
	addComment(cmd, &comment, "a `TEXT` for the others; a rejection needs one")
	cmd.Flags().BoolVar(&approved, "auto-approve", false, "do not ask")
	a.addEach(cmd)
	return cmd
}

func (a *App) confirmApproval(
	ctx context.Context, service app.Service, saved *history.SavedPlan, asksNothing bool,
) error {
	site, err := service.Site(ctx)
	if err := cmp.Or(err, app.MayDecide(site.Caller, saved, history.Approved)); err != nil {
		return err
	}
	if err := a.showSaved(a.Stdout, saved); err != nil {
		return err
	}

	// A plan that has run is approved only so that its run can be resumed.
	if saved.Run == "" {
		if _, err := service.Recheck(ctx, saved); err != nil {
			return fmt.Errorf("%w\nThe plan was not approved", err)
		}
	}
	if app.LeavesSecretsOpen(saved) {
		a.warn("an approval does not cover the values that show as (secret): whoever applies the plan chooses them.")
	}
	switch _, isTerminal := descriptor(a.Stdin); {
	case asksNothing:
	case !isTerminal:
		return errors.New("there is no terminal to ask at, so the plan was not approved; pass --auto-approve")
	case !a.confirm(ctx, "Approve this plan for "+preview.Safe(saved.Cloud)+"?"):
		fmt.Fprintln(a.Stderr, "Not approved.")
		return exitFailure
	}
	return nil
}

func (a *App) applySaved(ctx context.Context, backend Backend, id string, flags runFlags) error {
	service, err := backend.service(ctx)
	if err := cmp.Or(err, a.refuseVariables()); err != nil {
		return err
	}
	saved, err := app.FindPlan(ctx, service, strings.ToLower(id))
	if err != nil {
		return err
	}
	proposal, err := service.Recheck(ctx, saved)
	if _, isStale := errors.AsType[*app.StaleError](err); isStale && flags.SkipStale && saved.Plan.Undoes == "" {
		proposal, err = service.Propose(ctx, app.Source{Older: saved.Plan, SkipStale: true}, a.tellOfWaiting)
	}
	if err != nil {
		return withAdvice(err)
	}
	out := a.humanOutput(flags)
	fmt.Fprintln(out, preview.FactsText(preview.SavedFacts(saved), a.painter(out)))
	return a.carryOut(ctx, service, proposal, flags)
}
