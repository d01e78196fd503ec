// Package preview turns plans and runs into what people read. Every front end shows these rows:
// they are derived from the steps that run, hold no secret, and hold no control character.
package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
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
	Turn string
	// When says in which time a change that has been made was made.
	When     string
	Findings []Finding
}

// Finding is a core.Finding in words.
type Finding struct {
	Code            core.Code
	Severity        core.Severity
	Object          core.Ref
	Origin          core.Origin
	Message, Remedy string
	// whole is Message with all the names of each list.
	whole string
}

// Blocked reports whether the object has a blocker.
func (e Entry) Blocked() bool {
	return slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Severity == core.Blocker })
}

// BlockedFirst moves the entries with a blocker to the front, where a screen shows them.
func BlockedFirst(entries []Entry) {
	rank := func(e Entry) int {
		if e.Blocked() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return rank(a) - rank(b) })
}

// Of gives a plan's preview.
func Of(plan *plan.Plan) Preview {
	preview := Preview{Totals: Totals{plan.Totals()}, Idle: "The cloud matches the spec."}
	stays := func(finding core.Finding) bool { return finding.Code == core.CodeIrreversible }
	switch {
	case plan.Undoes != "" || plan.LeavesOut() || slices.ContainsFunc(plan.Findings, stays):
		preview.Idle = "Nothing is left to send."
	case slices.ContainsFunc(plan.Findings, func(f core.Finding) bool { return f.Code == core.CodeUnmanaged }):
		preview.Idle = "The cloud has objects that the specs do not name."
	case len(plan.Destroys) > 0:
		preview.Idle = "Nothing is left to delete."
	}
	index := map[core.Ref]int{}
	var turns map[int]string
	preview.Pace, turns = paceOf(plan)
	preview.Pace = slices.Concat(preview.Pace, bootDelaysOf(plan), timesOf(plan))
	for i, change := range plan.Changes {
		index[change.Object] = i
		preview.Entries = append(preview.Entries, EntryOf(change))
		preview.Entries[i].Turn = turns[i]
	}
	for _, finding := range plan.Findings {
		at, known := index[finding.Object]
		if !known {
			at = len(preview.Entries)
			index[finding.Object] = len(preview.Entries)
			preview.Entries = append(preview.Entries, Entry{
				Object: finding.Object,
				Action: ActionNone,
				Title:  title(finding.Object, ""),
			})
		}
		preview.Entries[at].Findings = append(preview.Entries[at].Findings, FindingOf(finding))
	}
	for _, later := range plan.Then {
		for _, entry := range Of(later).Entries {
			entry.Turn = Safe("in the maintenance of " + later.Maintains)
			preview.Entries = append(preview.Entries, entry)
		}
	}
	return preview
}

// EntryOf gives one change's entry, without findings.
func EntryOf(change plan.Change) Entry {
	def := kinds.Of(change.Object.Kind)
	entry := Entry{Object: change.Object, Action: ActionChange, Title: title(change.Object, change.Owner)}
	if change.Creates() {
		entry.Action = ActionAdd
	} else if change.Deletes() {
		entry.Action = ActionDelete
		for _, loss := range def.Deletion.Loses(change) {
			entry.Rows = append(entry.Rows, Row{Field: "loses", After: Safe(loss)})
		}
	}
	var effects []string
	for _, effect := range change.Cost() {
		effects = append(effects, string(effect))
	}
	entry.Cost = strings.Join(effects, ", ")
	edits := slices.DeleteFunc(change.Net(), func(edit plan.Edit) bool {
		return edit.Field.Is(core.KeyName) && change.Creates() || change.Deletes() && edit.Field.Section == ""
	})
	entry.Rows = append(entry.Rows, rowsOf(def, edits, change.Creates())...)
	// For other objects the order of the calls has no consequence that the rows do not show.
	if change.Object.Kind.RunsGuests() {
		for i, step := range change.Steps {
			name := StepName(change.Object, step)
			if step.When == plan.OnTimeout && i > 0 {
				name += " if not off after " + change.Steps[i-1].Timeout.String()
			}
			entry.Steps = append(entry.Steps, name)
		}
		entry.Route = routeOf(change, entry.Steps)
	}
	return entry
}

// rowsOf has the state first, and one row for each part that comes or goes.
func rowsOf(def *kind.Def, edits []plan.Edit, isNew bool) (rows []Row) {
	var wholeParts []core.Field
	for _, edit := range edits {
		switch {
		case edit.Field.IsIn(wholeParts...):
		case edit.Field.IsPart():
			wholeParts = append(wholeParts, edit.Field)
			rows = append(rows, partRow(def, edit, edits, isNew))
		case edit.Field.Is(core.KeyState):
			rows = slices.Insert(rows, 0, rowOf(def, edit, isNew))
		default:
			rows = append(rows, rowOf(def, edit, isNew))
		}
	}
	return rows
}

func title(object core.Ref, owner string) string {
	if object.Kind == "" {
		return "the plan"
	}
	var details []string
	if object.ID != core.NoID {
		details = append(details, object.ID.String())
	}
	if owner != "" {
		details = append(details, "owner "+owner)
	}
	if len(details) == 0 {
		return Safe(object.String())
	}
	return Safe(fmt.Sprintf("%s (%s)", object, strings.Join(details, ", ")))
}

// StepName tells a step from the others of its change.
func StepName(object core.Ref, step plan.Step) string {
	switch {
	case step.Op == plan.OpWaitForGuest:
		return waitName(*step.Guest)
	case step.Op == plan.OpCheckGuest:
		return Safe("check " + core.List(step.Guest.Names(), "and"))
	case step.Op.Traits().Migrates && step.IsLive():
		return "migrate live"
	case len(step.Sets) == 0:
		return Safe(string(step.Op))
	}
	field := step.Sets[0].Field
	line := kinds.Of(object.Kind).Field(field)
	var entry string
	switch line.Type.(type) {
	case kind.Members:
		entry = line.Label + " " + field.Of[0].Name
	case kind.Keyed, kind.Entries:
		entry = line.Label
		if step.Op != plan.OpUpdateList {
			entry += " " + string(field.Key)
		}
	case kind.Part:
		entry = core.Field{Section: field.Section, Of: field.Of}.String()
		if len(field.Part().Of) > 0 {
			entry = partName(kinds.Of(object.Kind), step)
		}
	}
	return Safe(strings.TrimSpace(string(step.Op) + " " + strings.TrimSpace(entry)))
}

// partName tells which part a step is about: by its name if it has one, or else by its id.
func partName(def *kind.Def, step plan.Step) string {
	field := step.Sets[0].Field
	part := field.Part()
	own := part.Of[len(part.Of)-1]
	if len(field.Of) > len(part.Of) {
		return fmt.Sprintf("%s %s of %s %s", def.Inner(field).Label, field.Of[len(part.Of)].Name, own.Kind.Noun(),
			own.Name)
	}
	name := own.Name
	for _, edit := range step.Sets {
		if edit.Field.Key == core.KeyName {
			name = cmp.Or(edit.After, edit.Before).String()
		}
	}
	if len(part.Of) > 1 {
		name += " of " + part.Of[0].Kind.Noun() + " " + part.Of[0].Name
	}
	return name
}

func waitName(wait plan.GuestWait) string {
	var things []string
	if wait.Ready {
		things = append(things, "READY")
	}
	things = append(things, wait.Names()...)
	if things == nil {
		return "wait " + wait.Delay.String()
	}
	if wait.Delay > 0 {
		things = append(things, wait.Delay.String())
	}
	name := "wait for " + core.List(things, "and")
	if wait.StableFor > 0 {
		name += " (stable for " + wait.StableFor.String() + ")"
	}
	return Safe(name)
}

// WithWholeLists gives the preview in which no finding shortens a list of names.
func (p Preview) WithWholeLists() Preview {
	for _, entry := range p.Entries {
		for i := range entry.Findings {
			entry.Findings[i].Message = entry.Findings[i].whole
		}
	}
	return p
}

// FindingOf gives a finding in words.
func FindingOf(f core.Finding) Finding {
	return Finding{
		Code:     core.Code(Safe(string(f.Code))),
		Severity: core.Severity(Safe(string(f.Severity))),
		Object:   f.Object,
		Origin:   core.Origin{Source: Safe(f.Origin.Source), Line: f.Origin.Line, Instance: Safe(f.Origin.Instance)},
		Message:  Safe(f.Message.String()),
		Remedy:   Safe(RemedyOf(f)),
		whole:    Safe(f.Message.Whole()),
	}
}
