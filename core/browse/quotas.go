package browse

import (
	"context"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/preview"
)

func vmLimit(key core.Key) core.Field { return core.Field{Section: core.FamilyVM, Key: key} }

var quotaColumns = []Column{
	{Heading: "NAME"}, {Heading: "KIND"},
	{Heading: "VMS", Field: vmLimit(core.KeyVMs)}, {Heading: "CPU", Field: vmLimit(core.KeyCPU)}, {Heading: "MEMORY", Field: vmLimit(core.KeyMemory)},
	{Heading: "RUNNING", Expendable: 2, Field: vmLimit(core.KeyRunningVMs)}, {Heading: "DISK", Expendable: 3, Field: vmLimit(core.KeySystemDiskSize)},
	{Heading: "FULLEST", Expendable: 1},
}

// Quotas lists users, groups and the defaults for each. The term usage is "near" for those close to a limit, or at it.
var Quotas = &View{
	Name: "Quotas", Example: "kind:group usage:near", Read: readQuotas, Columns: quotaColumns,
	Facets: []string{"kind", "usage"}, moreTerms: []string{"usage"},
}

func readQuotas(ctx context.Context, e *engine.Engine, from engine.Cloud, page func([]*Row)) error {
	cloud, err := e.Browse(ctx, from,
		core.KindUserQuotas, core.KindGroupQuotas, core.KindDefaultUserQuotas, core.KindDefaultGroupQuotas, core.KindCluster,
		core.KindDatastore, core.KindNetwork, core.KindImage)
	if err != nil {
		return err
	}
	var rows []*Row
	for kind, defaults := range core.DefaultsOf {
		rows = append(rows, quotaRow(cloud, defaults, cloud.Defaults[defaults]))
		for _, owner := range cloud.Owners(kind).All() {
			// The server keeps no quotas for oneadmin.
			if owner.ID != core.AdminID {
				rows = append(rows, quotaRow(cloud, kind, owner))
			}
		}
	}
	page(rows)
	return nil
}

func quotaRow(cloud *core.Snapshot, kind core.Kind, quotas *core.Quotas) *Row {
	name := plainCell(quotas.Name)
	if quotas.AreDefaults {
		name = textCell("(default)", preview.Faint)
		name.rank = 1
	}
	cells := []Cell{name, plainCell(strings.TrimPrefix(strings.TrimSuffix(string(kind), "_quotas"), "default_"))}
	for _, c := range quotaColumns[len(cells) : len(quotaColumns)-1] {
		cells = append(cells, usageCell(c.Field, cloud.Usage(kind, quotas, c.Field), quotas.AreDefaults))
	}
	var fullest Cell
	for _, field := range cloud.LimitFields(quotas) {
		if share := cloud.Usage(kind, quotas, field).Share(); share > fullest.rank {
			fullest = barCell(fmt.Sprintf("%.0f%% %s", 100*share, strings.TrimPrefix(field.String(), "vm.")), share)
			fullest.HasBar = false
		}
	}
	r := objectRow(cloud, kind, quotas, append(cells, fullest)...)
	if fullest.rank >= nearlyFull {
		r.more["usage"] = []string{"near"}
	}
	return r
}

// usageCell has a bar only where there is a limit.
func usageCell(field core.Field, usage core.Usage, isDefault bool) Cell {
	used, limit := brief(field.Unit(), usage.Used), brief(field.Unit(), float64(usage.Limit))
	switch {
	case isDefault && usage.Limit < 0:
		return textCell("-", preview.Faint)
	case isDefault:
		return plainCell(limit)
	case usage.Limit < 0:
		return textCell(used, preview.Faint)
	}
	return barCell(used+"/"+limit, usage.Share())
}

// brief gives an amount in few characters, rounded.
func brief(unit core.Unit, n float64) string {
	suffix := ""
	switch unit {
	case core.UnitHundredths:
		n /= 100
	case core.UnitKB:
		return brief(core.UnitMB, n/1024)
	case core.UnitMB:
		for _, suffix = range []string{"M", "G", "T"} {
			if n < 1000 || suffix == "T" {
				break
			}
			n /= 1024
		}
	default:
	}
	if n == 0 {
		return "0"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") + suffix
}
