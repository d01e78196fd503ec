package browse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/value"
)

// Chart is one resource's use over time.
type Chart struct {
	Label string
	// Summary gives the latest use and the highest in words. Top is the amount at the chart's upper edge.
	Summary, Top string
	From, To     time.Time
	Points       []Point
}

// Point has its place in time and its height, each from 0 to 1.
type Point struct{ X, Y float64 }

// readCharts gives none for an object that the monitoring has too little of, or that is closed to the caller.
func readCharts(ctx context.Context, service app.Service, row *Row) (charts []Chart, _ error) {
	if row.Def.List.Capacity == nil {
		return nil, nil
	}
	load, err := service.LoadOf(ctx, row.Ref)
	if errors.Is(err, core.ErrForbidden) {
		return nil, nil
	}
	cpu, memory := row.Def.List.Capacity(row.Listed)
	if len(load.CPU) > 1 {
		charts = append(charts, chartOf("CPU", value.UnitHundredths, load.CPU, cpu))
	}
	if len(load.Memory) > 1 {
		charts = append(charts, chartOf("Memory", value.UnitKB, load.Memory, memory))
	}
	return charts, err
}

func chartOf(label string, unit value.Unit, samples []core.Sample, capacity float64) Chart {
	latest := samples[len(samples)-1]
	peak := slices.MaxFunc(samples, func(a, b core.Sample) int { return cmp.Compare(a.Amount, b.Amount) })
	top := max(capacity, peak.Amount, 1)
	chart := Chart{
		Label: label,
		Summary: fmt.Sprintf("%s of %s, at most %s", kind.Brief(unit, latest.Amount), kind.Brief(unit, capacity),
			kind.Brief(unit, peak.Amount)),
		Top:  kind.Brief(unit, top),
		From: samples[0].At,
		To:   latest.At,
	}
	length := max(chart.To.Sub(chart.From), time.Second).Seconds()
	for _, sample := range samples {
		chart.Points = append(chart.Points, Point{sample.At.Sub(chart.From).Seconds() / length, sample.Amount / top})
	}
	return chart
}

// Columns cuts the chart's time into so many parts, and gives the highest point of each. A part without a point has
// the height of the one before.
func (c Chart) Columns(count int) []float64 {
	heights := make([]float64, count)
	isMeasured := make([]bool, count)
	for _, point := range c.Points {
		at := min(int(point.X*float64(count)), count-1)
		heights[at] = max(heights[at], point.Y)
		isMeasured[at] = true
	}
	for i := 1; i < count; i++ {
		if !isMeasured[i] {
			heights[i] = heights[i-1]
		}
	}
	return heights
}
