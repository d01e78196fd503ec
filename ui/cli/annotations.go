package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
)

// These are the escapes of a workflow command's message, and of its properties.
var (
	inMessage  = strings.NewReplacer("%", "%25")
	inProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

var annotationLevels = map[core.Severity]string{core.Blocker: "error", core.Warning: "warning"}

// annotate has GitHub Actions show blockers and warnings at their lines. Elsewhere it prints nothing.
func (a *App) annotate(findings []core.Finding) {
	// GitHub shows no more of each level.
	const most = 10
	if a.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	count := map[core.Severity]int{}
	for _, finding := range findings {
		f := preview.FindingOf(finding)
		count[f.Severity]++
		if annotationLevels[f.Severity] == "" || count[f.Severity] > most {
			continue
		}
		properties := "title=" + inProperty.Replace(string(f.Code))
		if f.Origin.Line > 0 {
			properties = fmt.Sprintf("file=%s,line=%d,%s", inProperty.Replace(a.inRepository(f.Origin.Source)),
				f.Origin.Line, properties)
		}
		message := strings.TrimSpace(f.Message + " " + f.Remedy)
		if f.Object.Kind != "" {
			message = preview.Safe(f.Object.String()) + ": " + message
		}
		fmt.Fprintf(a.Stderr, "::%s %s::%s\n", annotationLevels[f.Severity], properties, inMessage.Replace(message))
	}
}

// inRepository gives a path from the root of the checkout, wherever the command runs.
func (a *App) inRepository(path string) string {
	absolute, err := filepath.Abs(path)
	relative, isApart := filepath.Rel(a.Getenv("GITHUB_WORKSPACE"), absolute)
	if err != nil || isApart != nil || !filepath.IsLocal(relative) {
		return filepath.Clean(path)
	}
	return relative
}
