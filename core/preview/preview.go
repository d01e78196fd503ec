// Package preview turns plans and runs into what people read. Every front end shows these rows:
// they are derived from the steps that run, hold no secret, and hold no control character.
package preview

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
)

// Action is what a plan does to an object.
type Action string

// The actions. ActionNone is for an object that has only findings.
const (
	ActionAdd    Action = "add"
	ActionChange Action = "change"
	ActionDelete Action = "delete"
	ActionNone   Action = "none"
)

// Preview is a whole plan, object by object.
type Preview struct {
	Entries []Entry
	Totals  Totals
	// Pace tells of the rollouts, and of the waits between VMs.
	Pace []string
	// Idle says why a plan without changes has none.
	Idle string
}

// Entry is one object, or a group of like ones.
type Entry struct {
	Object core.Ref
	// Members are those of a group; Object is then the first.
	Members []core.Ref
	Action  Action
	Title   string
	Cost    string
	Rows    []Row
	Steps   []string
	Route   []Stop
	// Turn is its part in the order of fleets, and in a rollout.
	Turn     string
	Findings []core.Finding
}

// Blocked reports whether the object has a blocker.
func (e Entry) Blocked() bool {
	return slices.ContainsFunc(e.Findings, func(f core.Finding) bool { return f.Severity == core.Blocker })
}

// BlockedFirst moves the entries with a blocker to the front, where a screen shows them.
func BlockedFirst(entries []Entry) {
	rank := func(e Entry) int { return map[bool]int{false: 1}[e.Blocked()] }
	slices.SortStableFunc(entries, func(a, b Entry) int { return rank(a) - rank(b) })
}

// Of gives a plan's preview.
func Of(plan *core.Plan) Preview {
	preview := Preview{Totals: TotalsOf(plan), Idle: "The cloud matches the spec."}
	if plan.Undoes != "" || plan.LeavesOut() {
		preview.Idle = "Nothing is left to send."
	}
	index := map[core.Ref]int{}
	var turns map[int]string
	preview.Pace, turns = paceOf(plan)
	preview.Pace = append(preview.Pace, bootDelaysOf(plan)...)
	for i, change := range plan.Changes {
		index[change.Object] = i
		preview.Entries = append(preview.Entries, EntryOf(change))
		preview.Entries[i].Turn = turns[i]
	}
	for _, finding := range plan.Findings {
		at, known := index[finding.Object]
		if !known {
			at, index[finding.Object] = len(preview.Entries), len(preview.Entries)
			preview.Entries = append(preview.Entries, Entry{Object: finding.Object, Action: ActionNone, Title: title(finding.Object, "")})
		}
		preview.Entries[at].Findings = append(preview.Entries[at].Findings, safeFinding(finding))
	}
	return preview
}

// EntryOf gives one change's entry, without findings.
func EntryOf(change core.Change) Entry {
	entry := Entry{Object: change.Object, Action: ActionChange, Title: title(change.Object, change.Detail)}
	if change.Creates() {
		entry.Action = ActionAdd
	} else if change.Deletes() {
		entry.Action, entry.Rows = ActionDelete, lossesOf(change)
	}
	var effects []string
	for _, effect := range change.Cost() {
		effects = append(effects, string(effect))
	}
	entry.Cost = strings.Join(effects, ", ")
	for _, edit := range change.Net() {
		switch row := rowOf(edit, change.Creates()); {
		case edit.Field.Is(core.KeyName), change.Deletes() && edit.Field.Section == "":
		case edit.Field.Is(core.KeyState):
			entry.Rows = slices.Insert(entry.Rows, 0, row)
		default:
			entry.Rows = append(entry.Rows, row)
		}
	}
	// For other objects the order of the calls has no consequence that the rows do not show.
	if change.Object.Kind == core.KindVM {
		for i, step := range change.Steps {
			name := StepName(step)
			if step.When == core.OnTimeout && i > 0 {
				name += " if not off after " + change.Steps[i-1].Timeout.String()
			}
			entry.Steps = append(entry.Steps, name)
		}
		entry.Route = routeOf(change, entry.Steps)
	}
	return entry
}

func title(object core.Ref, detail string) string {
	if object.Kind == "" {
		return "the plan"
	}
	var details []string
	if object.ID != core.NoID {
		details = append(details, object.ID.String())
	}
	if detail != "" {
		details = append(details, detail)
	}
	if len(details) == 0 {
		return Safe(object.String())
	}
	return Safe(fmt.Sprintf("%s (%s)", object, strings.Join(details, ", ")))
}

// StepName tells a step from the others of its change.
func StepName(step core.Step) string {
	switch step.Op {
	case core.OpMigrate:
		return map[bool]string{true: "migrate live", false: "migrate"}[step.ExpectedState() == core.Running]
	case core.OpGrowDisk, core.OpAddMember, core.OpRemoveMember:
		field := step.Sets[0].Field
		return Safe(string(step.Op) + map[core.Section]string{core.SectionGroups: " group", core.SectionAdminOf: " admin of"}[field.Section] + " " + field.Of[0].Name)
	case core.OpWaitForGuest:
		return waitName(*step.Guest)
	case core.OpSetQuota:
		field := step.Sets[0].Field
		field.Key = ""
		return Safe(string(step.Op) + " " + field.String())
	default:
		return Safe(string(step.Op))
	}
}

func waitName(wait core.GuestWait) string {
	switch {
	case !wait.Ready:
		return "wait " + wait.Delay.String()
	case wait.Delay > 0:
		return "wait for READY and " + wait.Delay.String()
	}
	return "wait for READY"
}

func safeFinding(f core.Finding) core.Finding {
	f.Message, f.Remedy, f.Origin.Source = Safe(f.Message), Safe(f.Remedy), Safe(f.Origin.Source)
	f.Code, f.Severity = core.Code(Safe(string(f.Code))), core.Severity(Safe(string(f.Severity)))
	return f
}
