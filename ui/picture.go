package ui

import (
	"fmt"
	"math"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/preview"
)

// bar draws a share, in which any use at all shows and only all of it is full.
func bar(share float64, width int) string {
	filled := int(math.Round(min(max(share, 0), 1) * float64(width)))
	if share > 0 && share < 1 {
		filled = min(max(filled, 1), width-1)
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}

// gauge draws a cell with its bar.
func gauge(paint preview.Painter, cell kind.Cell, width int) string {
	return paint(cell.Tone, bar(cell.Rank, width)+" "+cell.Text)
}

func sparkline(chart browse.Chart, width int) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	var line []rune
	for _, height := range chart.Columns(width) {
		line = append(line, levels[min(int(height*float64(len(levels))), len(levels)-1)])
	}
	return string(line)
}

// ProgressLine draws how far a run has come, with the time that it has taken and the time that it still takes.
func ProgressLine(paint preview.Painter, run *history.Run, elapsed time.Duration, width int) string {
	done, steps := preview.Progress(run)
	tone := core.Good
	if !run.Status.IsLive() {
		tone = preview.RunTone(run.Status)
	}
	share := 1.0
	if steps > 0 {
		share = float64(done) / float64(steps)
	}
	filled := paint(tone, bar(share, min(max(width/3, 10), 50)))
	return strings.TrimSpace(fmt.Sprintf("%s  %d of %s  %s  %s", filled, done,
		core.Count(steps, "step"), preview.Elapsed(elapsed), preview.TimeLeft(run, app.DefaultParallelism)))
}

// batchLines draws a run's batches on one axis of time.
func batchLines(paint preview.Painter, batches []preview.Batch, width int) (lines []string) {
	const labelWidth = 16
	axis := min(max(width-labelWidth-28, 10), 60)
	for _, batch := range batches {
		from := min(int(batch.From*float64(axis)), axis-1)
		to := int(math.Ceil(batch.To * float64(axis)))
		if batch.To > 0 {
			to = max(to, from+1)
		}
		track := paint(core.Faint, strings.Repeat("·", from)) + paint(batch.Tone, strings.Repeat("█", to-from)) +
			paint(core.Faint, strings.Repeat("·", axis-to))
		lines = append(lines, " "+fit(batch.Label, labelWidth)+" "+track+"  "+paint(batch.Tone, batch.Text))
	}
	return lines
}

// roomLines draws what is allotted on each host before a plan and after it.
func roomLines(paint preview.Painter, forecast app.RoomForecast) (lines []string) {
	const nameWidth = 20
	for _, room := range forecast.Hosts {
		name := preview.Safe(room.Host.Name)
		for i, before := range room.Before {
			after := room.After[i]
			lines = append(lines, fmt.Sprintf("  %s %s %s → %s", fit(name, nameWidth), fit(string(before.Size), 6),
				fit(gauge(paint, before.Cell(), 8), 21), gauge(paint, after.Cell(), 8)))
			name = ""
		}
	}
	if lines != nil && forecast.Unplaced > 0 {
		lines = append(lines, paint(core.Faint, "  The scheduler places "+core.Count(forecast.Unplaced, "more VM")+"."))
	}
	return lines
}
