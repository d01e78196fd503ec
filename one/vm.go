package one

import (
	"context"
	"regexp"
	"strings"

	"oneplan/core"
)

var lockLevels = map[string]core.LockLevel{"1": core.LockUse, "2": core.LockManage, "3": core.LockAdmin, "4": core.LockUse}

// readVM reads one VM, decrypted if the caller is an admin.
func (c *Client) readVM(ctx context.Context, site *core.Site, id core.ID) (*core.VM, error) {
	vm, err := object(ctx, c, decodeVM, "one.vm.info", int(id), site.Caller.IsAdmin())
	if err == nil && !site.Caller.IsAdmin() {
		sealVM(site, vm)
	}
	return vm, err
}

// glanceAt decodes what a search tests.
func glanceAt(n *node, tags []core.Key) *core.VM {
	vm := &core.VM{Named: n.named(), Owner: core.Named{Name: n.text("UNAME")}, Group: core.Named{Name: n.text("GNAME")}}
	if len(tags) == 0 {
		return vm
	}
	decodeState(vm, n)
	vm.Tags = core.Attrs{}
	for _, key := range tags {
		if tag := n.at("USER_TEMPLATE", string(key)); tag != nil {
			vm.Tags[string(key)] = tag.text()
		}
	}
	return vm
}

func decodeVM(n *node) *core.VM {
	tags := n.at("USER_TEMPLATE")
	vm := &core.VM{
		Named:        n.named(),
		Owner:        n.owner(),
		Group:        core.Named{ID: n.id("GID"), Name: n.text("GNAME")},
		OwnerManages: n.text("PERMISSIONS", "OWNER_M") == "1",
		GroupManages: n.text("PERMISSIONS", "GROUP_M") == "1",
		OthersManage: n.text("PERMISSIONS", "OTHER_M") == "1",
		Lock:         core.Lock{Level: n.lockLevel(), Owner: n.id("LOCK", "OWNER")},
		Error:        decodeComplaint(tags.text("ERROR")),
		Refusal:      decodeRefusal(tags.text("SCHED_MESSAGE")),
		HotCPU:       tags.yes("HOT_RESIZE", "CPU_HOT_ADD_ENABLED"),
		HotMemory:    tags.yes("HOT_RESIZE", "MEMORY_HOT_ADD_ENABLED"),
		Tags:         tags.attrs(),
	}
	if inputs := tags.at("USER_INPUTS"); inputs != nil {
		vm.Inputs = core.ParseInputs(inputs.attrs())
	}
	decodeState(vm, n)
	decodeMachine(vm, n.at("TEMPLATE"))
	for _, snapshot := range vm.Vectors["SNAPSHOT"] {
		vm.Snapshots = append(vm.Snapshots, snapshot["NAME"])
	}
	for disk := range n.children("SNAPSHOTS") {
		for snapshot := range disk.children("SNAPSHOT") {
			vm.Snapshots = append(vm.Snapshots, snapshot.text("NAME")+" of disk "+disk.text("DISK_ID"))
		}
	}
	return vm
}

func decodeMachine(vm *core.VM, template *node) {
	vm.CPU, vm.VCPU, vm.Memory = core.CPU(template.number("CPU")), int(template.number("VCPU")), core.MB(template.number("MEMORY"))
	vm.Template, vm.Vectors = core.Attrs{}, map[string][]core.Attrs{}
	for child := range template.children("") {
		if name := string(child.name); child.first == nil {
			vm.Template[name] = child.text()
		} else {
			vm.Vectors[name] = append(vm.Vectors[name], child.attrs())
		}
	}
}

var (
	// The verb varies by release. From 7.2, oned follows "Cannot dispatch VM" at once with the details, which overwrite it.
	refusalForm = regexp.MustCompile(`(?s)^(.*?): ((?:Cannot \w+ VM|\[(?:HOST|DS|VNET)\]).*)`)
	// A host that has had its share of one pass is given as a reason too, unless the message is cut short.
	vagueRefusal = regexp.MustCompile(`to any Host|Dispatch limit|Unmonitored|see more details`)
)

// decodeComplaint drops what a busy scheduler leaves on a VM that it has placed in two passes: the first has done the job.
func decodeComplaint(message string) string {
	if strings.Contains(message, "Deploy action is not available for state") {
		return ""
	}
	return withoutEcho(message)
}

func decodeRefusal(message string) core.Refusal {
	match := refusalForm.FindStringSubmatch(message)
	if match == nil {
		return core.Refusal{}
	}
	return core.Refusal{
		Time: match[1], Reason: strings.Join(strings.Fields(match[2]), " "),
		Vague: vagueRefusal.MatchString(match[2]), InLine: strings.Contains(match[2], "Dispatch limit"),
	}
}

// sealVM blanks the ciphertext in a VM that was read without decryption.
func sealVM(site *core.Site, vm *core.VM) {
	for _, path := range site.Encrypted[core.KindVM] {
		field := core.Field{Section: core.SectionTags, Key: core.Key(path)}
		if section, key, nested := strings.Cut(path, "/"); nested {
			field = core.Field{Section: core.Section(strings.ToLower(section)), Key: core.Key(key)}
		}
		if attrs := vm.Section(field.Section); attrs[string(field.Key)] != "" {
			attrs[string(field.Key)] = ""
			vm.Sealed = append(vm.Sealed, field)
		}
	}
}
