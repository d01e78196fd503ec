package quota

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// list has users, groups and the defaults for each. The term usage is "near" for those close to a limit, or at it.
var list = &kind.List{
	Name:    "Quotas",
	Noun:    "quota",
	Place:   2,
	Example: "kind:group usage:near",
	Reads:   []core.Kind{model.KindCluster, model.KindDatastore, model.KindNetwork, model.KindImage},
	Facets:  []string{"kind", "usage"},
	Columns: []kind.Column{
		{Heading: "NAME", Cell: nameCell},
		{Heading: "KIND", Cell: kindCell},
		limitColumn("VMS", model.KeyVMs, 0),
		limitColumn("CPU", model.KeyCPU, 0),
		limitColumn("MEMORY", model.KeyMemory, 0),
		limitColumn("RUNNING", model.KeyRunningVMs, 2),
		limitColumn("DISK", model.KeySystemDiskSize, 3),
		{Heading: "FULLEST", Expendable: 1, Cell: fullestCell},
	},
	Terms:      []string{"usage"},
	Properties: properties,
	// The server keeps no quotas for oneadmin.
	Hides: func(l kind.Listed) bool { return l.Ref.ID == core.AdminID },
	Forms: []kind.EditForm{{
		Name:    "limits",
		Key:     "e",
		Heading: "Limits",
		Stages:  "limits",
		Entries: limitEntries,
		Advice:  "A limit is a number, a size such as 8GB, unlimited or default.",
	}},
	// The form for a new user or group asks for these.
	Creation: kind.CreationForm{
		Attributes: strings.Fields("vm.vms vm.cpu vm.memory vm.running_vms vm.system_disk_size"),
	},
	Gauges:  ownGauges,
	Details: details,
}

func nameCell(l kind.Listed) kind.Cell {
	if l.Ref.Kind.IsSingle() {
		return kind.Cell{Text: "(default)", Tone: core.Faint, Rank: 1}
	}
	return kind.Cell{Text: l.Ref.Name}
}

func kindCell(l kind.Listed) kind.Cell {
	return kind.Cell{Text: strings.TrimPrefix(strings.TrimSuffix(string(l.Ref.Kind), "_quotas"), "default_")}
}

func usageOf(l kind.Listed, field core.Field) model.Usage {
	return model.UsageOf(l.Cloud, l.Ref.Kind, l.Object.(*model.Quotas), field)
}

func limitColumn(heading string, key core.Key, expendable int) kind.Column {
	field := core.Field{Section: model.FamilyVM, Key: key}
	cell := func(l kind.Listed) kind.Cell { return usageCell(l, field) }
	return kind.Column{Heading: heading, Expendable: expendable, Field: field, Cell: cell}
}

// usageCell has a bar only where there is a limit.
func usageCell(l kind.Listed, field core.Field) kind.Cell {
	usage := usageOf(l, field)
	used := kind.Brief(model.LimitUnit(field.Key), usage.Used)
	limit := kind.Brief(model.LimitUnit(field.Key), float64(usage.Limit))
	switch isDefault := l.Ref.Kind.IsSingle(); {
	case isDefault && usage.Limit < 0:
		return kind.Cell{Text: "-", Tone: core.Faint}
	case isDefault:
		return kind.Cell{Text: limit}
	case usage.Limit < 0:
		return kind.Cell{Text: used, Tone: core.Faint}
	}
	return kind.BarCell(used+"/"+limit, usage.Share())
}

func fullestCell(l kind.Listed) (fullest kind.Cell) {
	for _, field := range model.LimitFields(l.Cloud, l.Object.(*model.Quotas)) {
		if share := usageOf(l, field).Share(); share > fullest.Rank {
			fullest = kind.BarCell(fmt.Sprintf("%.0f%% %s", 100*share, strings.TrimPrefix(field.String(), "vm.")),
				share)
			fullest.HasBar = false
		}
	}
	return fullest
}

func properties(l kind.Listed) core.Properties {
	return func(property core.Property) []string {
		if property.Name == "usage" && fullestCell(l).Rank >= kind.NearlyFull {
			return []string{"near"}
		}
		return nil
	}
}

// usageText gives a limit with its usage, as in "3 of default (10)".
func usageText(l kind.Listed, field core.Field) string {
	unit := model.LimitUnit(field.Key)
	usage := usageOf(l, field)
	text := unit.Show(l.Object.Value(field))
	if text == model.DefaultLimit.String() {
		text += " (" + unit.Show(usage.Limit.Value()) + ")"
	}
	if l.Ref.Kind.IsSingle() {
		return text
	}
	return unit.ShowNumber(usage.Used) + " of " + text
}

// limitEntries offers the limits that the first owner has, and those on every other object that can have some.
func limitEntries(owners []kind.Listed) (entries []kind.FormEntry) {
	first := owners[0]
	quotas := first.Object.(*model.Quotas)
	fields := model.LimitFields(first.Cloud, quotas)
	for _, family := range []model.Family{model.FamilyDatastore, model.FamilyNetwork, model.FamilyImage} {
		for _, item := range first.Cloud.Pool(model.LimitedBy[family]).All() {
			of := []core.ID{item.Identity().ID}
			if _, isListed := quotas.Entry(family, of); !isListed {
				fields = append(fields, model.EntryFields(first.Cloud, family, of)...)
			}
		}
	}
	for _, field := range append(fields, freeClusterFields(first.Cloud, quotas)...) {
		entry := kind.FormEntry{Field: field}
		if len(owners) == 1 {
			entry.Now = usageText(first, field)
			entry.Usage = usageCell(first, field)
		}
		entries = append(entries, entry)
	}
	return entries
}

// freeClusterFields gives the limits for each cluster that is in none of an owner's entries.
// With a single cluster, those would only repeat the others.
func freeClusterFields(cloud *core.Snapshot, quotas *model.Quotas) (fields []core.Field) {
	clusters := model.Clusters.All(cloud)
	if len(clusters) < 2 || !cloud.Site.Version.AtLeast(model.ClusterQuotasSince) {
		return nil
	}
	for _, cluster := range clusters {
		hasIt := func(entry model.QuotaEntry) bool {
			return entry.Family == model.FamilyVM && slices.Contains(entry.Of, cluster.ID)
		}
		if !slices.ContainsFunc(quotas.Entries, hasIt) {
			fields = append(fields, model.EntryFields(cloud, model.FamilyVM, []core.ID{cluster.ID})...)
		}
	}
	return fields
}

func details(l kind.Listed) []kind.FactGroup {
	limits := kind.FactGroup{Heading: "Limits"}
	for _, field := range model.LimitFields(l.Cloud, l.Object.(*model.Quotas)) {
		if usage := usageOf(l, field); usage.Used != 0 || usage.Limit >= 0 || len(field.Of) == 0 {
			fact := kind.Fact{Label: field.String(), Text: usageText(l, field), Usage: usageCell(l, field)}
			limits.Facts = append(limits.Facts, fact)
		}
	}
	return []kind.FactGroup{limits}
}

// ownGauges gives the limits that are in force for the caller.
func ownGauges(l kind.Listed) []kind.Fact {
	caller := l.Cloud.Site.Caller
	isOwn := l.Ref.Kind == model.KindUserQuotas && l.Ref.ID == caller.ID ||
		l.Ref.Kind == model.KindGroupQuotas && l.Ref.ID == caller.PrimaryGroup.ID
	if !isOwn {
		return nil
	}
	return details(l)[0].Facts
}
