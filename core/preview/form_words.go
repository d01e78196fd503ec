package preview

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
)

// specTalk matches a sentence that says what to write in a spec file.
var specTalk = regexp.MustCompile(`\bblocks?\b|\bspec\b| = |\benv\(|\(\.\.\.\)|\{\}|^Remove (it|one|delete|that)\b`)

// ForForm gives a remedy for people who have filled in a form: without what only the writer of a spec can do.
func ForForm(remedy string) string {
	sentences := strings.SplitAfter(strings.ReplaceAll(remedy, ", in quotes", ""), ". ")
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(sentences, specTalk.MatchString), ""))
}

// RemedyOf gives a finding's remedy in the words of the place that it comes from.
func RemedyOf(finding core.Finding) string {
	if finding.Origin.Source == plan.StagedSource {
		return ForForm(finding.Remedy.String())
	}
	return finding.Remedy.String()
}
