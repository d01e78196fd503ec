package preview

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
)

// Text from users or the cloud goes into Markdown only as code, where it can link, mention and format nothing.

var backticks = regexp.MustCompile("`+")

// fenceFor gives at least so many backticks, and more than the text has in a row.
func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// cell is code within a table. A backslash before a bar would undo that bar's escape,
// so bars are swapped for a look-alike.
func cell(text string) string { return code(strings.ReplaceAll(text, "|", "¦")) }

func codeBlock(text string) string {
	fence := fenceFor(text, 3)
	return fence + "diff\n" + text + fence + "\n"
}

const planTitle = "OpenNebula plan"

func markdownHead(title, summary string, facts []Fact) *strings.Builder {
	var text strings.Builder
	fmt.Fprintf(&text, "## %s\n\n**%s**\n\n", title, summary)
	for _, fact := range facts {
		fmt.Fprintf(&text, "- %s: %s\n", fact.Label, code(fact.Text))
	}
	return &text
}

// Markdown gives the preview for a merge request or a ticket. It names every member of a group.
func (p Preview) Markdown(facts []Fact) string {
	text := markdownHead(planTitle, p.Summary(Unpainted), facts)
	if len(p.Entries) == 0 {
		return text.String()
	}
	for _, line := range p.Pace {
		text.WriteString("- " + code(line) + "\n")
	}
	text.WriteString("\n| Object | Action | Guest | Warnings |\n|---|---|---|---|\n")
	var blocks []string
	for _, entry := range p.Entries {
		var warnings []string
		for _, finding := range entry.Findings {
			if finding.Severity != core.Note {
				warnings = append(warnings, cell(string(finding.Code)))
			}
		}
		fmt.Fprintf(text, "| %s | %s | %s | %s |\n", cell(entry.Title), entry.Action, entry.Cost,
			strings.Join(warnings, ", "))
		blocks = append(blocks, strings.Replace(entry.Text(Unpainted), entry.Names(false), entry.Names(true), 1))
	}
	return text.String() + "\n" + codeBlock(strings.Join(blocks, "\n"))
}

// ReportMarkdown gives a run's report for a ticket.
func ReportMarkdown(run *history.Run, about func(core.Ref) bool) string {
	text := markdownHead("Run "+code(Safe(string(run.ID))), fmt.Sprintf("%s: %s.", run.Status, Tally(run)),
		RunFacts(run))
	if len(run.Plan.Changes) > 0 {
		text.WriteString("\n| Object | Outcome |\n|---|---|\n")
	}
	for _, change := range run.Plan.Changes {
		if about(run.Resolve(change.Object)) {
			fmt.Fprintf(text, "| %s | %s |\n", cell(title(change.Object, change.Owner)),
				cmp.Or(run.Outcome(change).Status, notReached))
		}
	}
	if details := causesText(run, about, Unpainted) + objectsOf(run, about, Unpainted); details != "" {
		text.WriteString("\n" + codeBlock(details))
	}
	return text.String()
}
