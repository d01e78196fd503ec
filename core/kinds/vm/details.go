package vm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func details(l kind.Listed) []kind.FactGroup {
	return []kind.FactGroup{
		{Heading: "State", Facts: stateFacts(l)},
		{Heading: "Last failure", Facts: failureFacts(l)},
		{Heading: "Sizes", Facts: sizeFacts(vmOf(l))},
		{Heading: "Disks", Facts: diskFacts(l)},
		{Heading: "Addresses", Facts: addressFacts(l)},
		{Heading: "Options of disks and NICs", Facts: keyFacts(l)},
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
	var group kind.Fact
	if member, isMember := membershipOf(l.Cloud, vm); isMember {
		group = l.Names("VM group", model.KindVMGroup, member.Of[0].ID)
		group.Text += ", as " + string(member.Key)
	}
	owners := slices.Concat(l.LinkTo(model.KindUser, vm.Owner), l.LinkTo(model.KindGroup, vm.Group))
	return []kind.Fact{
		{Label: "state", Text: fmt.Sprintf("%s (%s)", vm.State, vm.ServerState)},
		{Label: "owner", Text: vm.Owner.Name + ", group " + vm.Group.Name, Links: owners},
		{Label: "permissions", Text: permissionsText(vm.Permissions)},
		l.Fact(l.Def.Line(string(model.KeyHost))),
		{Label: "created", Text: plan.Moment(vm.Created)},
		group,
		{Label: "lock", Text: lock},
		{Label: "last backup", Text: vm.LastBackup},
	}
}

// permissionsText gives the digits with their meaning, as in "640: owner use, manage; group use".
func permissionsText(digits string) string {
	var told []string
	for i, digit := range digits {
		var rights []string
		for bit, right := range []string{"use", "manage", "admin"} {
			if (digit-'0')&(4>>bit) != 0 {
				rights = append(rights, right)
			}
		}
		if rights != nil {
			told = append(told, []string{"owner", "group", "others"}[i]+" "+strings.Join(rights, ", "))
		}
	}
	return strings.TrimSuffix(digits+": "+strings.Join(told, "; "), ": ")
}

func failureFacts(l kind.Listed) []kind.Fact {
	return []kind.Fact{
		{Label: "last error", Text: l.Masker().Scrub(vmOf(l).Error)},
		{Label: "scheduler", Text: vmOf(l).Refusal.Reason},
	}
}

func sizeFacts(vm *model.VM) []kind.Fact {
	live := func(isDeclared bool, ceiling string, unit value.Unit) string {
		if !isDeclared || vm.Template[ceiling] == "" {
			return ""
		}
		return ", live up to " + unit.Show(vm.Template.Value(ceiling))
	}
	return []kind.Fact{
		{Label: "cpu", Text: vm.CPU.Value().Reveal()},
		{Label: "vcpu", Text: strconv.Itoa(max(vm.VCPU, 1)) + live(vm.HotCPU, "VCPU_MAX", value.UnitWord)},
		{Label: "memory", Text: vm.Memory.String() + live(vm.HotMemory, "MEMORY_MAX", value.UnitMB)},
	}
}

func diskFacts(l kind.Listed) (facts []kind.Fact) {
	for _, disk := range vmOf(l).Devices(model.SectionDisk) {
		image := sourceNamed(l.Cloud, disk)
		image.Name = cmp.Or(image.Name, "volatile")
		text := value.UnitMB.Show(disk.Value("SIZE")) + ", " + image.Name
		if target := disk.Text(model.KeyTarget); target != "" {
			text += ", as " + target
		}
		links := l.LinkTo(model.KindImage, image)
		facts = append(facts, kind.Fact{Label: "disk " + disk.ID().String(), Text: text, Links: links})
	}
	return facts
}

func addressFacts(l kind.Listed) (facts []kind.Fact) {
	for _, nic := range vmOf(l).Devices(model.SectionNIC, model.SectionAlias) {
		network := sourceNamed(l.Cloud, nic)
		words := slices.Concat([]string{network.Name}, model.AddressesOf(nic.Attrs), []string{nic.Text(model.KeyMAC)})
		fact := kind.Fact{
			Label: nic.Field().String(),
			Text:  strings.TrimSpace(strings.Join(words, " ")),
			Links: l.LinkTo(model.KindNetwork, network),
		}
		if groups := groupsOf(l, nic); groups.Text != "" {
			fact.Text += "\nsecurity groups: " + groups.Text
			fact.Links = append(fact.Links, groups.Links...)
		}
		facts = append(facts, fact)
	}
	return facts
}

func groupsOf(l kind.Listed, nic model.Device) kind.Fact {
	return l.Names("security groups", model.KindSecurityGroup, nic.SecurityGroups()...)
}

func snapshotFacts(vm *model.VM) (facts []kind.Fact) {
	for _, snapshot := range vm.Snapshots {
		facts = append(facts, kind.Fact{Label: snapshot.String(), Text: snapshot.Value(model.KeyTaken).Reveal()})
	}
	return facts
}

func scheduleFacts(l kind.Listed) []kind.Fact {
	vm := vmOf(l)
	if len(vm.Schedules) < vm.ScheduleCount {
		return []kind.Fact{{Label: "count", Text: strconv.Itoa(vm.ScheduleCount)}}
	}
	return ScheduleFacts(l, vm.Schedules)
}

// ScheduleFacts tells how each of an object's scheduled actions stands.
func ScheduleFacts(l kind.Listed, schedules []model.Schedule) (facts []kind.Fact) {
	for _, schedule := range schedules {
		text := "next at " + schedule.Time.Format(dateAndClock+" MST")
		if schedule.RunsLeft > 0 {
			text += ", with " + core.Count(schedule.RunsLeft, "run") + " left"
		}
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
