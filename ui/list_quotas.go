package ui

import (
	"context"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/preview"
)

func vmLimit(key core.Key) core.Field { return core.Field{Section: core.FamilyVM, Key: key} }

var quotaColumns = []column{
	{heading: "NAME"}, {heading: "KIND"},
	{heading: "VMS", field: vmLimit(core.KeyVMs)}, {heading: "CPU", field: vmLimit(core.KeyCPU)}, {heading: "MEMORY", field: vmLimit(core.KeyMemory)},
	{heading: "RUNNING", expendable: 2, field: vmLimit(core.KeyRunningVMs)}, {heading: "DISK", expendable: 3, field: vmLimit(core.KeySystemDiskSize)},
	{heading: "FULLEST", expendable: 1},
}

func quotaList() *list {
	return &list{
		name: "Quotas", example: "kind:group", read: readQuotas, table: table{columns: quotaColumns},
		actions: func(m *model, l *list) []binding {
			return []binding{bind("e", "limits", "stage limits", l.onTargets(m.openLimits))}
		},
	}
}

func readQuotas(ctx context.Context, o Options, page func([]*row)) error {
	cloud, err := o.Engine.Browse(ctx, o.Cloud,
		core.KindUserQuotas, core.KindGroupQuotas, core.KindDefaultUserQuotas, core.KindDefaultGroupQuotas, core.KindCluster,
		core.KindDatastore, core.KindNetwork, core.KindImage)
	if err != nil {
		return err
	}
	var rows []*row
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

func quotaRow(cloud *core.Snapshot, kind core.Kind, quotas *core.Quotas) *row {
	name := plainCell(quotas.Name)
	if quotas.AreDefaults {
		name = textCell("(default)", preview.Faint)
		name.rank = 1
	}
	cells := []cell{name, plainCell(strings.TrimPrefix(strings.TrimSuffix(string(kind), "_quotas"), "default_"))}
	for _, c := range quotaColumns[len(cells) : len(quotaColumns)-1] {
		cells = append(cells, usageCell(c.field, cloud.Usage(kind, quotas, c.field), quotas.AreDefaults))
	}
	var fullest cell
	for _, field := range cloud.LimitFields(quotas) {
		if share := cloud.Usage(kind, quotas, field).Share(); share > fullest.rank {
			fullest = textCell(fmt.Sprintf("%.0f%% %s", 100*share, strings.TrimPrefix(field.String(), "vm.")), toneOfShare(share))
			fullest.rank = share
		}
	}
	return objectRow(cloud, kind, quotas, append(cells, fullest)...)
}

// usageCell has a bar only where there is a limit.
func usageCell(field core.Field, usage core.Usage, isDefault bool) cell {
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
