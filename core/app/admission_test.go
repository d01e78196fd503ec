package app

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/plan"
)

var (
	noon     = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	author   = core.Caller{Named: core.Named{ID: 5, Name: "ann"}}
	reviewer = core.Caller{Named: core.Named{ID: core.AdminID, Name: "oneadmin"}, Groups: []core.ID{core.AdminID}}
)

// hours gives a window in hours from noon. 0 leaves that end open.
func hours(from, to time.Duration) (window plan.Window) {
	if from != 0 {
		window.At = noon.Add(from * time.Hour)
	}
	if to != 0 {
		window.Until = noon.Add(to * time.Hour)
	}
	return window
}

func reviewed(decisions ...history.Decision) *history.SavedPlan {
	saved := &history.SavedPlan{Author: author.Named, Digest: "same"}
	for _, decision := range decisions {
		by := reviewer.Named
		if decision == history.Submitted {
			by = author.Named
		}
		review := history.Review{Decision: decision, By: by, Digest: saved.Digest, Groups: []string{history.Admins}}
		saved.Reviews = append(saved.Reviews, review)
	}
	return saved
}

func TestTheWindowOfEachAttempt(t *testing.T) {
	after := func(window plan.Window) *history.Run {
		return &history.Run{Attempts: []history.Attempt{{Window: window}}}
	}
	approved := reviewed(history.Submitted, history.Approved)
	none := plan.Window{}
	past := hours(-3, -1)
	now := plan.Window{At: noon}
	for name, c := range map[string]struct {
		admission
		asked, want plan.Window
		refusal     string
	}{
		"the plan's own":      {admission: admission{planned: hours(1, 3)}, want: hours(1, 3)},
		"narrowed":            {admission: admission{planned: hours(1, 4)}, asked: hours(2, 3), want: hours(2, 3)},
		"widened":             {admission: admission{planned: hours(1, 3)}, asked: hours(0, 4), refusal: "new plan"},
		"ended":               {admission: admission{planned: hours(-3, -1)}, refusal: "window ended"},
		"a resume keeps it":   {admission: admission{resumed: after(hours(2, 3))}, want: hours(2, 3)},
		"and keeps its end":   {admission: admission{resumed: after(hours(-1, 3))}, want: hours(0, 3)},
		"unless that is past": {admission: admission{resumed: after(hours(-3, -1))}, want: none},
		"or a start is given": {admission: admission{resumed: after(hours(2, 3))}, asked: now, want: now},
		"an end before it": {
			admission: admission{resumed: after(hours(2, 3))}, asked: hours(0, 1), refusal: "new start",
		},
		"a VM is off": {
			admission: admission{resumed: after(hours(2, 3)), bringsBack: true}, refusal: "still off",
		},
		"the token ends first": {
			admission: admission{planned: hours(2, 3), caller: core.Caller{Expires: noon}}, refusal: "token",
		},
		"the author is held to the approval": {
			admission: admission{planned: hours(2, 3), resumed: after(hours(2, 3)), saved: approved, caller: author},
			asked:     now, refusal: "new plan",
		},
		"also when that has ended": {
			admission: admission{planned: past, resumed: after(past), saved: approved, caller: author},
			refusal:   "only an admin other than",
		},
		"but may bring a VM back": {
			admission: admission{
				planned: past, resumed: after(past), saved: approved, caller: author, bringsBack: true,
			},
			want: hours(-3, -1),
		},
		"a reviewer keeps it too": {
			admission: admission{planned: hours(2, 3), resumed: after(hours(2, 3)), saved: approved, caller: reviewer},
			want:      hours(2, 3),
		},
		"and may give another": {
			admission: admission{planned: hours(2, 3), resumed: after(hours(2, 3)), saved: approved, caller: reviewer},
			asked:     now, want: now,
		},
	} {
		c.now = noon
		got, err := c.window(c.asked)
		if c.refusal == "" && (err != nil || got != c.want) || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %v, %v; want %v, %q", name, got, err, c.want, c.refusal)
		}
	}
}

func TestWhatReviewsLetRun(t *testing.T) {
	cancelled := func(by core.Caller, hasWritten bool) *history.SavedPlan {
		saved := reviewed(history.Submitted, history.Approved)
		saved.Outcome = history.RunOutcome{CancelledBy: &history.Actor{User: by.Name, UserID: by.ID},
			HasWritten: hasWritten}
		return saved
	}
	other := reviewed(history.Submitted, history.Approved)
	other.Digest = "other"
	for name, c := range map[string]struct {
		saved *history.SavedPlan
		// Each is whether the plan may run: where a review is a choice, and where it is required.
		byChoice, whereRequired bool
	}{
		"not saved":                 {nil, true, false},
		"a draft":                   {reviewed(), true, false},
		"submitted":                 {reviewed(history.Submitted), false, false},
		"approved":                  {reviewed(history.Submitted, history.Approved), true, true},
		"approved with other steps": {other, true, false},
		"rejected":                  {reviewed(history.Submitted, history.Rejected), false, false},
		"rejected after its approval": {reviewed(history.Submitted, history.Approved, history.Rejected), false,
			false},
		"withdrawn": {reviewed(history.Submitted, history.Approved, history.Withdrawn), false,
			false},
		"replaced": {reviewed(history.Submitted, history.Approved, history.Replaced), false,
			false},
		"cancelled by its author":          {cancelled(author, false), true, true},
		"cancelled by a reviewer":          {cancelled(reviewer, false), false, false},
		"cancelled by one after its write": {cancelled(reviewer, true), true, true},
	} {
		for isRequired, want := range map[bool]bool{false: c.byChoice, true: c.whereRequired} {
			a := admission{caller: author, saved: c.saved, digest: func() (string, error) { return "same", nil }}
			if isRequired {
				a.needs = []history.Need{history.AdminApproval}
			}
			if err := a.checkApproval(); (err == nil) != want {
				t.Errorf("%s, with a review required: %t: got %v", name, isRequired, err)
			}
		}
	}
}

func TestABasisHoldsUntilAnotherGoesAhead(t *testing.T) {
	run := func(attempts int, undos ...core.RunID) *history.Run {
		r := &history.Run{ID: "run", Attempts: make([]history.Attempt, attempts)}
		for _, id := range undos {
			r.Undos = append(r.Undos, history.UndoRun{Run: id, Attempts: 1})
		}
		return r
	}
	undo := &history.Run{ID: "undo"}
	for name, c := range map[string]struct {
		now, own *history.Run
		want     bool
	}{
		"nothing has happened":       {run(1), nil, true},
		"another has resumed":        {run(2), nil, false},
		"another has undone":         {run(1, "other"), nil, false},
		"its own undo has waited":    {run(1, "undo"), undo, true},
		"and another has too":        {run(1, "undo", "other"), undo, false},
		"its own resume has waited":  {run(2), run(2), true},
		"and an undo came meanwhile": {run(2, "other"), run(2), false},
	} {
		if got := basisOf(run(1)).holds(c.now, c.own); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
