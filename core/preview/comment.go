package preview

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

// The limits of a comment, in bytes. GitHub takes 65,536 characters, and GitLab more.
const (
	longestComment = 60_000
	longestEntry   = 4_000
	longestFact    = 1_000
	mostFacts      = 10
)

// Comment gives a plan for a merge request, within the size of one comment. What is blocked comes first, and then
// what is deleted or interrupted. submitted may be nil. With hasFaults, the plan holds only a spec's errors.
func Comment(p *plan.Plan, submitted *history.SavedPlan, hasFaults bool) string {
	if hasFaults {
		summary := fmt.Sprintf("The spec has %s, so there is no plan.", core.Count(len(p.Findings), "error"))
		var faults []string
		for _, fault := range p.Findings {
			faults = append(faults, faultText(fault, Unpainted))
		}
		return asManyAsFit(markdownHead(planTitle, summary, nil).String(), faults, "error", "onetui validate")
	}
	shown := Of(p).Grouped()
	whole := "onetui plan"
	facts := []Fact{{"Cloud", p.Cloud}}
	if submitted != nil {
		whole = "onetui plans " + ShortID(submitted.ID)
		facts = append(facts, Fact{"Plan", ShortID(submitted.ID)},
			Fact{"Still needs", history.NeedsText(submitted.Lacking())},
			Fact{"To approve", "onetui approve " + ShortID(submitted.ID)})
	}
	for _, line := range shown.Pace[:min(len(shown.Pace), mostFacts)] {
		facts = append(facts, Fact{"Pace", line})
	}
	facts = given(facts...)
	for i, fact := range facts {
		facts[i].Text = shortened(fact.Text, longestFact)
	}
	slices.SortStableFunc(shown.Entries, func(a, b Entry) int { return a.urgency() - b.urgency() })
	var entries []string
	for _, entry := range shown.Entries {
		entries = append(entries, entry.Text(Unpainted))
	}
	return asManyAsFit(markdownHead(planTitle, shown.Summary(Unpainted), facts).String(), entries, "item", whole)
}

// FailureComment stands in the place of a Comment where no plan could be made.
func FailureComment(cause error) string {
	text := shortened(SafeLines(cause.Error()), longestEntry) + "\n"
	return markdownHead(planTitle, "No plan could be made.", nil).String() + codeBlock(text)
}

// urgency is least for what a reviewer must not miss.
func (e Entry) urgency() int {
	return slices.Index([]bool{e.Blocked(), e.Object.Kind == "", e.Action == ActionDelete, e.Cost != "", true}, true)
}

// asManyAsFit puts texts below a head, and names the command that shows them all if some are left out or cut.
func asManyAsFit(head string, texts []string, noun, command string) string {
	const roomForEnd = 200
	if len(texts) == 0 {
		return head
	}
	var shown []string
	size := len(head) + roomForEnd
	fence := 0
	isCut := false
	for _, text := range texts {
		short := shortened(strings.TrimSuffix(text, "\n"), longestEntry) + "\n"
		size += len(short) + 1
		fence = max(fence, len(fenceFor(short, 0)))
		if size+2*fence > longestComment {
			break
		}
		isCut = isCut || short != text
		shown = append(shown, short)
	}
	comment := head + "\n" + codeBlock(strings.Join(shown, "\n"))
	if left := len(texts) - len(shown); left > 0 {
		return fmt.Sprintf("%s\n**This comment has no room for %s.** %s shows all.\n", comment,
			core.Count(left, "more "+noun), code(command))
	}
	if isCut {
		return fmt.Sprintf("%s\n**Long texts are cut here.** %s shows all.\n", comment, code(command))
	}
	return comment
}

func shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + " …"
}
