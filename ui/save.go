package ui

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/spec"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/internal/privatefile"
)

func (p *previewScreen) askToSave(m *model) tea.Cmd {
	proposal := p.proposal
	source := *p.source
	return m.ask(&prompt{
		above: "The ending says what to save: .json a plan file, .md Markdown, .hcl a spec of what was asked for.",
		label: "Save as: ",
		submit: func(path string) tea.Cmd {
			return m.save(m.pathOf(path), false, func(ending string) ([]byte, error) {
				return render(proposal, &source, ending)
			})
		},
	})
}

// AppendingTo gives an app.Observer.KeepPasswords that adds them to a file which only its owner can read.
func AppendingTo(path string) func(app.Passwords) error {
	return func(p app.Passwords) error { return privatefile.Append(path, []byte(spec.PasswordsHeader), p.Rows()) }
}

// pathOf gives the path that has been typed.
func (m *model) pathOf(typed string) string {
	path := strings.TrimSpace(typed)
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(m.Getenv("HOME"), rest)
	}
	return path
}

func (m *model) save(path string, replaces bool, content func(ending string) ([]byte, error)) tea.Cmd {
	return background(func() update {
		data, err := content(strings.ToLower(filepath.Ext(path)))
		if _, absent := os.Lstat(path); err == nil && absent == nil && !replaces {
			return func() tea.Cmd {
				return m.confirm(path+" exists. Replace it?", func() tea.Cmd { return m.save(path, true, content) })
			}
		}
		if err == nil {
			err = privatefile.Write(path, data)
		}
		return func() tea.Cmd {
			if err != nil {
				return m.say(core.Bad, "Not saved: "+err.Error()+".")
			}
			return m.say(core.Good, "Saved as "+path+".")
		}
	})
}

func render(proposal *app.Proposal, source *Source, ending string) ([]byte, error) {
	switch ending {
	case ".md":
		return []byte(preview.Of(proposal.Plan).Markdown(factsOf(proposal.Plan, source))), nil
	case ".hcl":
		return proposal.Spec()
	case ".json":
		return proposal.PlanFile()
	}
	return nil, errors.New("the name must end in .json, .md or .hcl")
}

func factsOf(plan *plan.Plan, source *Source) []preview.Fact {
	if source.facts != nil && !source.SkipStale {
		return source.facts
	}
	return preview.PlanFacts(plan, "")
}
