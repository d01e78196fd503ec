package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/history"
)

// Batch is some changes of a run that go together, as a timeline shows them.
type Batch struct {
	Label string
	// Text says how far it has come.
	Text string
	Tone core.Tone
	// From and To say when it was at work, 0 being the start of the run's first step and 1 the end of its last.
	// They are both 0 if it has not begun.
	From, To float64

	began, ended time.Time
}

// Batches gives those of a run's rollouts and, as one more, all other changes. A run of one batch has no timeline,
// so that gives none.
func Batches(run *history.Run, now time.Time) (batches []Batch) {
	isPaced := map[int]bool{}
	for _, schedule := range run.Plan.Schedules() {
		number := 0
		for n, members := range schedule.Batches {
			label := "canary"
			if !schedule.AreCanaries[n] {
				number++
				label = fmt.Sprint("batch ", number)
			}
			batches = append(batches, batchOf(run, strings.TrimSpace(schedule.Fleet+" "+label), members, now))
			for _, i := range members {
				isPaced[i] = true
			}
		}
	}
	var others []int
	for i, change := range run.Plan.Changes {
		switch {
		case isPaced[i]:
		case change.Restarts():
			// Without a rollout, these go one at a time.
			batches = append(batches, batchOf(run, change.Object.Name, []int{i}, now))
		default:
			others = append(others, i)
		}
	}
	if others != nil {
		batches = append(batches, batchOf(run, "the rest", others, now))
	}
	if len(batches) == 1 {
		return nil
	}
	placeInTime(batches)
	return batches
}

func batchOf(run *history.Run, label string, members []int, now time.Time) Batch {
	batch := Batch{Label: Safe(label), Tone: core.Careful}
	done := 0
	failed := 0
	for _, i := range members {
		change := run.Plan.Changes[i]
		switch status := run.Outcome(change).Status; {
		case status.IsGood():
			done++
		case status.IsBad():
			failed++
		}
		for _, step := range change.Steps {
			batch.cover(run.Results[step.ID], now)
		}
	}
	batch.Text = fmt.Sprintf("%d of %d done", done, len(members))
	switch {
	case failed > 0:
		batch.Text += fmt.Sprintf(", %d failed", failed)
		batch.Tone = core.Bad
	case done == len(members):
		batch.Tone = core.Good
	case batch.began.IsZero():
		batch.Tone = core.Faint
	}
	return batch
}

// cover widens the batch's time by that of one of its steps.
func (b *Batch) cover(result history.StepResult, now time.Time) {
	if result.Started.IsZero() {
		return
	}
	if b.began.IsZero() || result.Started.Before(b.began) {
		b.began = result.Started
	}
	if ended := cmp.Or(result.Finished, now); ended.After(b.ended) {
		b.ended = ended
	}
}

func placeInTime(batches []Batch) {
	var whole Batch
	for _, batch := range batches {
		whole.cover(history.StepResult{Started: batch.began, Finished: batch.ended}, batch.ended)
	}
	length := max(whole.ended.Sub(whole.began), time.Microsecond).Seconds()
	for i, batch := range batches {
		if !batch.began.IsZero() {
			batches[i].From = batch.began.Sub(whole.began).Seconds() / length
			batches[i].To = batch.ended.Sub(whole.began).Seconds() / length
		}
	}
}

// AroundNow gives at most so many batches: the first that has not succeeded, and those beside it.
func AroundNow(batches []Batch, most int) []Batch {
	current := slices.IndexFunc(batches, func(batch Batch) bool { return batch.Tone != core.Good })
	if current < 0 {
		current = len(batches)
	}
	first := max(min(current-most/2, len(batches)-most), 0)
	return batches[first:min(first+most, len(batches))]
}

// TimeLeft says how long a run that is at work still takes, or gives "" while that is unknown.
func TimeLeft(run *history.Run, parallelism int) string {
	left, isKnown := run.TimeLeft(parallelism)
	if !isKnown || run.Status != history.RunRunning {
		return ""
	}
	return "about " + max(left.Round(time.Second), time.Second).String() + " left"
}
