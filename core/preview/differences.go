package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
)

// SecretsUnseen is what every list of changes must say.
const SecretsUnseen = "A new value of a secret cannot be seen, because no secret is stored."

var actionsOfOutcomes = map[history.Outcome]Action{
	history.Added: ActionAdd, history.Changed: ActionChange, history.Deleted: ActionDelete,
}

// CauseText says who has made a change.
func CauseText(cause history.Cause) string {
	switch {
	case cause.IsGuess:
		return Safe(fmt.Sprintf("probably along with run %s of %s", cause.Run, cause.User))
	case cause.Run != "":
		return Safe(fmt.Sprintf("run %s of %s", cause.Run, cause.User))
	case cause.User != "":
		return Safe("outside, by " + cause.User)
	}
	return "outside"
}

// EntryOfDifference gives a change that has been made in the form of one that is planned. Its cause stands where the
// cost would.
func EntryOfDifference(d history.Difference) Entry {
	edits := d.Edits
	if d.Outcome == history.Deleted {
		// What it had is shown as a new object's values are.
		edits = slices.Clone(edits)
		for i, edit := range edits {
			edits[i] = plan.Edit{Field: edit.Field, After: edit.Before}
		}
	}
	rows := rowsOf(kinds.Of(d.Object.Kind), edits, d.Outcome != history.Changed)
	for i := range rows {
		// Nobody knows that of a change which has only been observed.
		rows[i].Remark = strings.TrimSuffix(strings.TrimSuffix(rows[i].Remark, maskedPartChanges), "; ")
	}
	return Entry{
		Object: d.Object,
		Action: actionsOfOutcomes[d.Outcome],
		Title:  title(d.Object, d.Owner),
		Cost:   CauseText(d.Cause),
		When:   PeriodText(d.After, d.Seen),
		Rows:   rows,
	}
}

// PeriodText says between which two observations a change was made, as in "between 11:00 and 11:15".
// seen is zero if no observation has seen the change yet. A day is named unless it is today.
func PeriodText(after, seen time.Time) string {
	clock := "15:04"
	if after.Truncate(time.Minute).Equal(seen.Truncate(time.Minute)) {
		clock = time.TimeOnly
	}
	text := func(at, beside time.Time) string {
		if at.Local().Format(time.DateOnly) == beside.Local().Format(time.DateOnly) {
			return at.Local().Format(clock)
		}
		return at.Local().Format(time.DateOnly + " " + clock)
	}
	if seen.IsZero() {
		return "since " + text(after, time.Now())
	}
	return "between " + text(after, time.Now()) + " and " + text(seen, after)
}

// OfDifferences gives the entries of changes that have been made.
func OfDifferences(differences []history.Difference) (p Preview) {
	for _, difference := range differences {
		p.Entries = append(p.Entries, EntryOfDifference(difference))
	}
	return p
}

// DifferenceInBrief names the fields that have changed.
func DifferenceInBrief(d history.Difference) string {
	if d.Outcome != history.Changed {
		return string(d.Outcome)
	}
	var parts []string
	for _, row := range EntryOfDifference(d).Rows {
		parts = append(parts, rowInBrief(row))
	}
	return strings.Join(parts, "; ")
}

func rowInBrief(row Row) string {
	return row.Field + " " + cmp.Or(strings.TrimPrefix(row.Before+" -> "+row.After, " -> "), "changed")
}

// DifferencesSummary counts objects, as in "1 added, 2 changed, 0 deleted; 2 of these changes were made outside."
func DifferencesSummary(differences []history.Difference) string {
	if len(differences) == 0 {
		return "Nothing has changed."
	}
	counts := map[history.Outcome]int{}
	outcomes := map[core.Read]history.Outcome{}
	outside := map[core.Read]bool{}
	for _, d := range differences {
		object := core.Read{Kind: d.Object.Kind, ID: d.Object.ID}
		if outcomes[object] == "" || d.Outcome != history.Changed {
			outcomes[object] = d.Outcome
		}
		if d.Cause.Run == "" {
			outside[object] = true
		}
	}
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return fmt.Sprintf("%d added, %d changed, %d deleted. Changed outside: %s.",
		counts[history.Added], counts[history.Changed], counts[history.Deleted], core.Count(len(outside), "object"))
}

// PeriodFacts say which observations have been compared. until is nil for the cloud as it is now.
func PeriodFacts(since, until *history.Observation) []Fact {
	text := func(o *history.Observation) string {
		return o.By.At.Local().Format(timeLayout) + " as observed by " + o.By.User
	}
	end := "now"
	if until != nil {
		end = text(until)
	}
	return given(Fact{"Cloud", fmt.Sprintf("%s, zone %d", since.Cloud, since.Zone)}, Fact{"Since", text(since)},
		Fact{"Until", end})
}

// Event is one line of an object's timeline.
type Event struct {
	// At is zero for a change that no observation has seen yet.
	At time.Time
	// After is set for a change from outside, which was made between then and At.
	After time.Time
	// Run is empty for a change from outside, and for a run that the reader may not see.
	Run     core.RunID
	Heading string
	Lines   []string
}

// When gives its time.
func (e Event) When() string {
	if !e.After.IsZero() {
		return PeriodText(e.After, e.At)
	}
	return e.At.Local().Format("2006-01-02 15:04")
}

// Timeline tells what runs and others have done to one object, newest first.
func Timeline(
	object core.Ref, runs []*history.Run, deeds []history.Deed, outside []history.Difference,
) (events []Event) {
	add := func(event Event, entry Entry) {
		for _, row := range entry.Rows {
			event.Lines = append(event.Lines, rowInBrief(row))
		}
		events = append(events, event)
	}
	for _, run := range runs {
		if change, isChanged := run.ChangeOf(object); isChanged {
			by := run.BegunBy()
			heading := fmt.Sprintf("%s, by %s, run %s", cmp.Or(run.Outcome(change).Status, notReached), by.User, run.ID)
			add(Event{At: by.At, Run: run.ID, Heading: Safe(heading)}, EntryOf(change))
		}
	}
	for _, deed := range deeds {
		lines := []string{Safe(strings.Join(kind.Strings(deed.Ops), ", "))}
		events = append(events, Event{At: deed.By.At, Heading: Safe("a run of " + deed.By.User), Lines: lines})
	}
	for _, d := range outside {
		entry := EntryOfDifference(d)
		if d.Outcome == history.Added {
			entry.Rows = nil
		}
		add(Event{At: d.Seen, After: d.After, Heading: string(d.Outcome) + " " + CauseText(d.Cause)}, entry)
	}
	now := time.Now()
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Or(b.At, now).Compare(cmp.Or(a.At, now)) })
	return events
}
