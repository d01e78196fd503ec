package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/preview"
	"oneplan/core/secret"
	"oneplan/specfiles"
)

func isPlanFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

func (a *App) readPlan(path string) (*plan.Plan, []preview.Fact, error) {
	data, err := specfiles.ReadPath(a.Stdin, path)
	if err != nil {
		return nil, nil, err
	}
	plan, digest, err := planfile.Decode(data, secret.ParseKeys(a.Getenv(secret.KeysVariable))...)
	if err != nil && strings.EqualFold(filepath.Ext(path), ".hcl") {
		return nil, nil, fmt.Errorf("%s is a spec, not a plan file; onetui plan previews it", path)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return plan, preview.PlanFacts(plan, digest), nil
}

func (a *App) showCommand() *cobra.Command {
	var chosen format
	cmd := &cobra.Command{
		Use:   "show FILE.json",
		Short: "Show a plan file; this needs no cloud and no credentials",
		Args:  exactlyOne("a plan file"),
		RunE: func(_ *cobra.Command, args []string) error {
			plan, facts, err := a.readPlan(args[0])
			if err != nil {
				return err
			}
			shown := a.previewOf(plan)
			paint := a.painter(a.Stdout)
			switch chosen.name {
			case formatJSON:
				return writeJSON(a.Stdout, planDocumentOf(plan))
			case formatHTML:
				return shown.HTML(a.Stdout, facts)
			case formatMarkdown:
				_, err = io.WriteString(a.Stdout, shown.Markdown(facts))
			default:
				_, err = io.WriteString(a.Stdout, preview.FactsText(facts, paint)+"\n"+shown.Text(paint))
			}
			return err
		},
	}
	a.addEach(cmd)
	chosen.addTo(cmd, formatText, formatMarkdown, formatHTML, formatJSON)
	return cmd
}
