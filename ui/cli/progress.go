package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/ui"
)

const (
	redrawEvery  = 100 * time.Millisecond
	mostLiveRows = 10
)

// progress prints a line for each finished step. On a terminal the steps under way stand below
// those and are redrawn; elsewhere they get lines of their own.
type progress struct {
	out   io.Writer
	paint preview.Painter
	live  bool
	stop  func()

	mu     sync.Mutex
	active map[core.StepID]*activeStep
	// run has the results so far.
	run       *history.Run
	began     time.Time
	drawnRows int
	finished  strings.Builder
}

type activeStep struct {
	label, state string
	since        time.Time
}

func (a *App) startProgress(ctx context.Context, out io.Writer, plan *plan.Plan, rules app.Rules) *progress {
	p := &progress{
		out:    out,
		paint:  a.painter(out),
		live:   a.takesEscapes(out),
		active: map[core.StepID]*activeStep{},
		run:    &history.Run{Plan: plan, Status: history.RunRunning, Results: map[core.StepID]history.StepResult{}},
		began:  time.Now(),
	}
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	p.stop = func() {
		close(stopping)
		<-stopped
	}
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(redrawEvery)
		cancelled := ctx.Done()
		defer ticker.Stop()
		for {
			select {
			case <-cancelled:
				cancelled = nil
				if rules.HasQueue && history.IsEndOfProgram(ctx) {
					continue
				}
				p.say(p.paint(core.Careful, "Cancelling: nothing new starts, and stopped VMs are brought back. "+
					"Interrupt again to leave at once."))
			case <-ticker.C:
				p.draw(p.live)
			case <-stopping:
				p.draw(false)
				return
			}
		}
	}()
	return p
}

func (p *progress) say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished.WriteString(line + "\n")
}

// hear only takes note, so that a slow or stopped terminal holds no run back.
func (p *progress) hear(event history.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	object := p.paint(core.Strong, preview.Safe(event.Object.String())) + ": "
	id := event.Step.ID
	if event.Result != nil && event.Result.Status != history.StepStarted {
		delete(p.active, id)
		p.run.Results[id] = *event.Result
		status := event.Result.Status
		isNews := status != history.StepUnneeded && status != history.StepLeftOut || !event.Result.Message.IsZero()
		if isNews && !preview.IsHeldBack(*event.Result) {
			p.finished.WriteString(object + preview.StepLine(event.Object, event.Step, *event.Result, p.paint) + "\n")
		}
		return
	}
	if p.active[id] == nil {
		p.active[id] = &activeStep{label: object + preview.StepName(event.Object, event.Step), since: time.Now()}
	}
	p.active[id].state = preview.Safe(event.State)
	if !p.live && (event.State != "" || event.Step.Await != plan.AwaitStored) {
		p.finished.WriteString(strings.TrimSpace(p.active[id].label+"... "+p.active[id].state) + "\n")
	}
}

func (p *progress) draw(withActive bool) {
	var screen string
	if p.drawnRows > 0 {
		screen = "\r" + ansi.CursorUp(p.drawnRows) + ansi.EraseScreenBelow
	}
	p.mu.Lock()
	screen += p.finished.String()
	p.finished.Reset()
	var rows []string
	if withActive {
		rows = p.activeRows()
	}
	p.mu.Unlock()
	for _, row := range rows {
		screen += row + "\n"
	}
	p.drawnRows = len(rows)
	fmt.Fprint(p.out, screen)
}

// activeRows fit the terminal, so that each takes exactly one line.
func (p *progress) activeRows() []string {
	fd, _ := descriptor(p.out)
	width, height, err := term.GetSize(fd)
	if err != nil || width == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(p.active))
	var rows []string
	for _, id := range ids[:min(len(ids), mostLiveRows, max(height-2, 0))] {
		step := p.active[id]
		rows = append(rows, step.label+"... "+p.paint(core.Careful, step.state)+
			p.paint(core.Faint, " "+preview.Elapsed(time.Since(step.since))))
	}
	rows = append(rows, ui.ProgressLine(p.paint, p.run, time.Since(p.began), width))
	for i, row := range rows {
		rows[i] = ansi.Truncate(row, width-1, "…")
	}
	return rows
}
