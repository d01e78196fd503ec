package ui

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/planfile"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/internal/privatefile"
)

func (p *previewScreen) askToSave(m *model) tea.Cmd {
	proposal, source := p.proposal, *p.source
	return m.ask(&prompt{
		above: "The ending says what to save: .json a plan file, .md Markdown, .hcl a spec of just these changes.", label: "Save as: ",
		submit: func(path string) tea.Cmd {
			if rest, inHome := strings.CutPrefix(strings.TrimSpace(path), "~/"); inHome {
				path = filepath.Join(m.Getenv("HOME"), rest)
			}
			return m.save(strings.TrimSpace(path), false, func(ending string) ([]byte, error) { return render(proposal, &source, ending) })
		},
	})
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
				return m.say(preview.Bad, "Not saved: "+err.Error()+".")
			}
			return m.say(preview.Good, "Saved as "+path+".")
		}
	})
}

func render(proposal *engine.Proposal, source *Source, ending string) ([]byte, error) {
	switch plan := proposal.Plan; {
	case ending == ".md":
		return []byte(preview.Of(plan).Markdown(factsOf(plan, source))), nil
	case ending == ".hcl" && source.staged != nil:
		draft := source.staged.Clone()
		draft.PutRollout(plan.Rollout)
		return draft.HCL(), nil
	case ending == ".hcl" && plan.Blocked():
		return nil, errors.New("a spec of a blocked plan would lack what is blocked")
	case ending == ".hcl":
		return spec.DraftOf(plan).HCL(), nil
	case ending != ".json":
		return nil, errors.New("the name must end in .json, .md or .hcl")
	case plan.Blocked():
		return nil, errors.New("a blocked plan cannot be a plan file")
	case proposal.IsPart():
		return nil, errors.New("a part of a plan cannot be a plan file")
	case source.fromFile != nil:
		return planfile.Encode(source.fromFile)
	}
	return planfile.Encode(proposal.Plan)
}

func factsOf(plan *core.Plan, source *Source) []preview.Fact {
	if source.facts != nil && !source.skipsStale {
		return source.facts
	}
	return preview.PlanFacts(plan, "")
}
