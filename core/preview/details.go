package preview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
)

// Group is a heading with what stands under it in an object's details. Facts may have several lines.
type Group struct {
	Heading string
	Facts   []Fact
}

// Details gives all that is shown of an object, with its secrets masked.
func Details(ref core.Ref, object core.Object, cloud *core.Snapshot) []Group {
	masker := cloud.Masker(ref, object)
	texts := func(section core.Section, attrs core.Attrs, skip ...string) Group {
		group := Group{Heading: SectionTitle(section)}
		for _, key := range slices.Sorted(maps.Keys(attrs)) {
			field := core.Field{Section: section, Key: core.Key(key)}
			if attrs[key] != "" && !slices.Contains(skip, key) || object.Value(field).IsSealed() {
				group.Facts = append(group.Facts, Fact{Safe(key), SafeLines(masker.Stored(field).String())})
			}
		}
		return group
	}
	var groups []Group
	switch o := object.(type) {
	case *core.VM:
		groups = append(vmGroups(o, cloud, masker), texts(core.SectionContext, o.Section(core.SectionContext)), texts(core.SectionTags, o.Tags, "ERROR", "SCHED_MESSAGE"))
		for _, section := range core.HardwareSections {
			groups = append(groups, texts(section, o.Section(section)))
		}
	case *core.Host:
		groups = []Group{hostGroup(o), texts(core.SectionTags, o.Tags, "ERROR", "IM_MAD", "VM_MAD", "RESERVED_CPU", "RESERVED_MEM")}
	case *core.Cluster:
		groups = []Group{clusterGroup(o, cloud), texts(core.SectionTags, o.Tags, "RESERVED_CPU", "RESERVED_MEM")}
	case *core.Quotas:
		limits := Group{Heading: "Limits"}
		for _, field := range cloud.LimitFields(o) {
			if usage := cloud.Usage(ref.Kind, o, field); usage.Used != 0 || usage.Limit >= 0 || len(field.Of) == 0 {
				limits.Facts = append(limits.Facts, Fact{Safe(field.String()), UsageText(o, field, usage)})
			}
		}
		groups = []Group{limits}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Facts) == 0 })
}

// SectionTitle gives a section's name as a heading.
func SectionTitle(section core.Section) string {
	title := map[core.Section]string{core.SectionOS: "OS", core.SectionCPUModel: "CPU model"}[section]
	return cmp.Or(title, strings.ToUpper(string(section[:1]))+string(section[1:]))
}

// SafeLines is Safe for a text that may have several lines.
func SafeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.ReplaceAll(line, "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// UsageText gives a limit with its usage, as in "3 of default (10)".
func UsageText(quotas *core.Quotas, field core.Field, usage core.Usage) string {
	text := show(core.Edit{Field: field, Default: usage.Limit.Value()}, quotas.Value(field))
	if quotas.AreDefaults {
		return text
	}
	return field.Unit().Show(core.Plain(core.Number(usage.Used))) + " of " + text
}

func vmGroups(vm *core.VM, cloud *core.Snapshot, masker *core.Masker) []Group {
	var lock string
	if vm.Lock.Level != core.Unlocked {
		holder := "user " + vm.Lock.Owner.String()
		if user, readStatus := cloud.UserQuotas.Get(vm.Lock.Owner); readStatus == core.Seen {
			holder = user.Name
		} else if vm.Lock.Owner == vm.Owner.ID {
			holder = vm.Owner.Name
		} else if vm.Lock.Owner == core.AdminID {
			holder = "oneadmin"
		}
		lock = fmt.Sprintf("level %s, by %s", vm.Lock.Level, holder)
	}
	hot := func(declared bool, ceiling string) string {
		if !declared || vm.Template[ceiling] == "" {
			return ""
		}
		return ", live up to " + core.Field{Key: core.Key(strings.ToLower(strings.TrimSuffix(ceiling, "_MAX")))}.Unit().Show(vm.Template.Value(ceiling))
	}
	sizes := []Fact{
		{"cpu", vm.CPU.Value().Reveal()}, {"vcpu", fmt.Sprint(max(vm.VCPU, 1)) + hot(vm.HotCPU, "VCPU_MAX")}, {"memory", vm.Memory.String() + hot(vm.HotMemory, "MEMORY_MAX")},
	}
	for _, disk := range vm.Vectors["DISK"] {
		sizes = append(sizes, Fact{Safe("disk " + disk["DISK_ID"]), core.UnitMB.Show(disk.Value("SIZE")) + ", " + cmp.Or(disk["IMAGE"], "volatile")})
	}
	var addresses []Fact
	for _, nic := range slices.Concat(vm.Vectors["NIC"], vm.Vectors["NIC_ALIAS"]) {
		addresses = append(addresses, Fact{Safe(cmp.Or(nic["NETWORK"], "nic "+nic["NIC_ID"])), strings.Join(append(core.AddressesOf(nic), nic["MAC"]), "  ")})
	}
	return []Group{
		{"State", given(
			Fact{"state", fmt.Sprintf("%s (%s)", vm.State, vm.ServerState)}, Fact{"owner", vm.Owner.Name + ", group " + vm.Group.Name},
			Fact{"host", vm.Host()}, Fact{"lock", cmp.Or(lock, "none")}, Fact{"last error", masker.Scrub(vm.Error)}, Fact{"scheduler", vm.Refusal.Reason},
		)},
		{"Sizes", given(sizes...)}, {"Addresses", given(addresses...)},
	}
}

func reservations(settings core.Settings) (facts []Fact) {
	for _, key := range []core.Key{core.KeyReservedCPU, core.KeyReservedMemory} {
		if field := (core.Field{Key: key}); !settings.Value(field).IsAbsent() {
			facts = append(facts, Fact{string(key), field.Unit().Show(settings.Value(field))})
		}
	}
	return facts
}

func hostGroup(host *core.Host) Group {
	load := func(unit core.Unit, c core.Capacity) string {
		return unit.Show(core.Plain(core.Number(c.Used))) + " of " + unit.Show(core.Plain(core.Number(c.Max))) + " allotted"
	}
	return Group{"Host", given(append([]Fact{
		{"status", strings.TrimSuffix(string(host.Setting)+", "+host.Monitor.State, ", ")}, {"last error", host.Monitor.Error}, {"cluster", host.Cluster.Name},
		{"drivers", host.IMDriver + " (monitor), " + host.VMDriver + " (VMs)"}, {"VMs", fmt.Sprint(len(host.VMs))},
		{"cpu", load(core.UnitHundredths, host.CPU)}, {"memory", load(core.UnitKB, host.Memory)},
	}, reservations(host.Settings)...)...)}
}

func clusterGroup(cluster *core.Cluster, cloud *core.Snapshot) Group {
	var hosts []string
	for _, host := range cloud.Hosts.All() {
		if host.Cluster.ID == cluster.ID {
			hosts = append(hosts, host.Name)
		}
	}
	members := func(section core.Section, kind core.Kind) Fact {
		var names []string
		for _, id := range cluster.Members[section] {
			names = append(names, cloud.RefTo(kind, id).Name)
		}
		return Fact{string(section), cmp.Or(strings.Join(names, ", "), "none")}
	}
	return Group{"Cluster", given(append([]Fact{
		{"hosts", cmp.Or(strings.Join(hosts, ", "), "none")}, members(core.SectionDatastores, core.KindDatastore), members(core.SectionNetworks, core.KindNetwork),
	}, reservations(cluster.Settings)...)...)}
}
