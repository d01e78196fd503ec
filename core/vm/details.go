package vm

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/account"
	"oneplan/core/kind"
	"oneplan/core/model"
)

func details(l kind.Listed) []kind.FactGroup {
	return []kind.FactGroup{
		{Heading: "State", Facts: stateFacts(l)},
		{Heading: "Sizes", Facts: sizeFacts(vmOf(l))},
		{Heading: "Addresses", Facts: addressFacts(l)},
		{Heading: "Snapshots", Facts: snapshotFacts(vmOf(l))},
		{Heading: "Scheduled actions", Facts: scheduleFacts(l)},
	}
}

func stateFacts(l kind.Listed) []kind.Fact {
	vm := vmOf(l)
	lock := "none"
	if vm.Lock.Level != model.Unlocked {
		lock = fmt.Sprintf("level %s, by %s", vm.Lock.Level,
			account.LockHolder(kind.NewReader(l.Cloud), vm.Owner, vm.Lock))
	}
	var group string
	if member, isMember := membershipOf(l.Cloud, vm); isMember {
		group = fmt.Sprintf("%s, as %s", member.Of[0].Name, member.Key)
	}
	return []kind.Fact{
		{Label: "state", Text: fmt.Sprintf("%s (%s)", vm.State, vm.ServerState)},
		{Label: "owner", Text: vm.Owner.Name + ", group " + vm.Group.Name},
		{Label: "permissions", Text: vm.Permissions},
		{Label: "host", Text: vm.Host()},
		{Label: "VM group", Text: group},
		{Label: "lock", Text: lock},
		{Label: "last backup", Text: vm.LastBackup},
		{Label: "last error", Text: l.Masker().Scrub(vm.Error)},
		{Label: "scheduler", Text: vm.Refusal.Reason},
	}
}

func sizeFacts(vm *model.VM) []kind.Fact {
	live := func(isDeclared bool, ceiling string, unit core.Unit) string {
		if !isDeclared || vm.Template[ceiling] == "" {
			return ""
		}
		return ", live up to " + unit.Show(vm.Template.Value(ceiling))
	}
	facts := []kind.Fact{
		{Label: "cpu", Text: vm.CPU.Value().Reveal()},
		{Label: "vcpu", Text: strconv.Itoa(max(vm.VCPU, 1)) + live(vm.HotCPU, "VCPU_MAX", core.UnitWord)},
		{Label: "memory", Text: vm.Memory.String() + live(vm.HotMemory, "MEMORY_MAX", core.UnitMB)},
	}
	for _, disk := range vm.Vectors["DISK"] {
		text := core.UnitMB.Show(disk.Value("SIZE")) + ", " + cmp.Or(disk["IMAGE"], "volatile")
		if disk["TARGET"] != "" {
			text += ", as " + disk["TARGET"]
		}
		facts = append(facts, kind.Fact{Label: "disk " + disk["DISK_ID"], Text: text})
	}
	return facts
}

func addressFacts(l kind.Listed) (facts []kind.Fact) {
	for _, nic := range vmOf(l).Devices(model.SectionNIC, model.SectionAlias) {
		text := strings.Join(append(model.AddressesOf(nic.Attrs), nic.Text(model.KeyMAC)), "  ")
		if names := groupNames(l.Cloud, nic); names != "" {
			text += "\nsecurity groups: " + names
		}
		facts = append(facts, kind.Fact{
			Label: strings.TrimSpace(nic.Field().String() + " " + nic.Text(model.KeyNetwork)),
			Text:  text,
		})
	}
	return facts
}

func groupNames(cloud *core.Snapshot, nic model.Device) string {
	var names []string
	for _, id := range nic.SecurityGroups() {
		names = append(names, cloud.Pool(model.KindSecurityGroup).NameOf(id))
	}
	return strings.Join(names, ", ")
}

func snapshotFacts(vm *model.VM) (facts []kind.Fact) {
	for _, snapshot := range vm.Snapshots {
		facts = append(facts, kind.Fact{Label: snapshot.String(), Text: snapshot.Value(model.KeyTaken).Reveal()})
	}
	return facts
}

func scheduleFacts(l kind.Listed) (facts []kind.Fact) {
	vm := vmOf(l)
	if len(vm.Schedules) < vm.ScheduleCount {
		return []kind.Fact{{Label: "count", Text: strconv.Itoa(vm.ScheduleCount)}}
	}
	for _, schedule := range vm.Schedules {
		text := "next at " + schedule.Time.Format(dateAndClock+" MST")
		if schedule.IsDone {
			text = "done"
		}
		if schedule.Failure != "" {
			text = "it fails: " + l.Masker().Scrub(schedule.Failure)
		}
		facts = append(facts, kind.Fact{Label: string(schedule.Key()), Text: text})
	}
	return facts
}
