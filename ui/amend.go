package ui

import (
	"cmp"
	"slices"

	"oneplan/core/app"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
)

// amendments binds the keys that lead from a preview to another plan. A plan file is what it is.
func (p *previewScreen) amendments(m *model) (all []binding) {
	plan := p.proposal.Plan
	source := p.source
	if !source.CanAmend() || p.proposal.Resumes != nil {
		return nil
	}
	if len(p.consents) > 0 {
		all = append(all,
			bind("c", "consent", "allow what the blocker of this VM or group asks for", func() tea.Cmd {
				return p.consent(m, false)
			}),
			bind("C", "for all", "allow that for every VM", func() tea.Cmd { return p.consent(m, true) }),
		)
	}
	if app.CanSkip(plan) || source.Amendments.SkipBlocked {
		all = append(all, bind("b", hintIf(plan.Blocked(), "skip blocked"),
			"plan without the blocked objects, or with them again", func() tea.Cmd {
				source.Amendments.SkipBlocked = !source.Amendments.SkipBlocked
				return p.replan(m)
			}))
	}
	if source.Undo != "" && (source.Amendments.UndoDeletes || app.LeavesParts(plan)) {
		all = append(all, bind("D", "delete too", "also delete the disks and snapshots that the run has made, or not",
			func() tea.Cmd {
				source.Amendments.UndoDeletes = !source.Amendments.UndoDeletes
				return p.replan(m)
			}))
	}
	if app.CanPace(plan) {
		all = append(all, bind("r", "rollout", "pace the VMs: canaries, batches, a pause and a limit on failures",
			func() tea.Cmd {
				f := newForm(m, browse.RolloutForm(plan.Rollout))
				f.done = func() tea.Cmd {
					rollout := f.Rollout()
					if !rollout.Given {
						return m.say(core.Bad, "Correct the value first.")
					}
					source.Amendments.Rollout = rollout
					m.pop()
					return p.replan(m)
				}
				return m.push(f)
			}))
	}
	return all
}

// askForWindow makes the window a part of a new plan. For any other, it is for the run alone.
func (p *previewScreen) askForWindow(m *model) tea.Cmd {
	f := newForm(m, browse.WindowForm(cmp.Or(p.source.window, p.source.Amendments.Window)))
	f.done = func() tea.Cmd {
		window := f.Window()
		if !window.Given {
			return m.say(core.Bad, "Correct the time first.")
		}
		m.pop()
		if !p.source.CanAmend() || p.proposal.Resumes != nil {
			p.source.window = window.Value
			return nil
		}
		p.source.Amendments.Window = window.Value
		return p.replan(m)
	}
	return m.push(f)
}

func (p *previewScreen) askForName(m *model) tea.Cmd {
	f := newForm(m, browse.RunForm(p.source.name, p.source.message))
	f.done = func() tea.Cmd {
		if f.HasProblem() {
			return m.say(core.Bad, "Correct the name first.")
		}
		p.source.name, p.source.message = f.Run()
		return m.pop()
	}
	return m.push(f)
}

// consent lifts the blockers of the entry under the cursor, or of all.
func (p *previewScreen) consent(m *model, forAll bool) tea.Cmd {
	current := map[core.Ref]bool{}
	given := false
	for _, object := range p.shown.Entries[p.cursor.block].Objects() {
		current[object] = true
	}
	for code, vms := range p.consents {
		vms = slices.DeleteFunc(slices.Clone(vms), func(vm core.Ref) bool { return !forAll && !current[vm] })
		if len(vms) > 0 {
			given = true
			p.source.allow(m, code, vms)
		}
	}
	if !given {
		return m.say(core.Faint, "This object needs no consent. Move to one that does, or press C for all.")
	}
	return p.replan(m)
}
