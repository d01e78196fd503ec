package one

import (
	"context"
	"slices"

	"oneplan/core"
	"oneplan/core/model"
)

// Load gives what the monitoring has kept of a VM or a host.
func (c *Client) Load(ctx context.Context, ref core.Ref) (load core.Load, err error) {
	cpu := []string{"CPU"}
	memory := []string{"MEMORY"}
	if ref.Kind == model.KindHost {
		cpu = []string{"CAPACITY", "USED_CPU"}
		memory = []string{"CAPACITY", "USED_MEMORY"}
	}
	// A record has only what one probe has reported.
	add := func(samples []core.Sample, record *node, path []string) []core.Sample {
		if record.text(path...) == "" || record.number(path...) < 0 {
			return samples
		}
		return append(samples, core.Sample{At: record.time("TIMESTAMP"), Amount: record.number(path...)})
	}
	err = c.each(ctx, func(record *node) {
		load.CPU = add(load.CPU, record, cpu)
		load.Memory = add(load.Memory, record, memory)
	}, "one."+kinds[ref.Kind].name+".monitoring", int(ref.ID))
	byTime := func(a, b core.Sample) int { return a.At.Compare(b.At) }
	slices.SortFunc(load.CPU, byTime)
	slices.SortFunc(load.Memory, byTime)
	return load, err
}
