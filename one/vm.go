package one

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
)

var lockLevels = map[string]model.LockLevel{
	"1": model.LockUse,
	"2": model.LockManage,
	"3": model.LockAdmin,
	"4": model.LockUse,
}

func init() {
	kinds[model.KindVM] = calls{
		name:  "vm",
		write: writeVM,
		list: func(ctx context.Context, z zone) (all []core.Identified, err error) {
			var mu sync.Mutex
			err = z.eachVM(ctx, false, func(vm core.Identified) {
				mu.Lock()
				defer mu.Unlock()
				all = append(all, vm)
			})
			return all, err
		},
		read: func(ctx context.Context, z zone, id core.ID, fields []core.Field) (core.Identified, error) {
			vm, err := z.readVM(ctx, z.site, id)
			if err != nil {
				return nil, err
			}
			return vm, z.followRules(ctx, vm, fields)
		},
	}
}

// readVMsInBatches gives those of the VMs that the caller can see.
func (z zone) readVMsInBatches(ctx context.Context, ids []core.ID) ([]*model.VM, error) {
	cloud := core.NewSnapshot(*z.site)
	needs := core.NewNeeds()
	for _, id := range ids {
		needs.BatchReads[core.Read{Kind: model.KindVM, ID: id}] = true
	}
	err := z.Observe(ctx, needs, cloud)
	return model.VMs.All(cloud), err
}

// refsToVMs refers to each of the VMs. One that the caller cannot see is called by its id.
func (z zone) refsToVMs(ctx context.Context, ids []core.ID) (refs []core.Ref, err error) {
	vms, err := z.readVMsInBatches(ctx, ids)
	names := map[core.ID]string{}
	for _, vm := range vms {
		names[vm.ID] = vm.Name
	}
	for _, id := range core.Distinct(ids) {
		refs = append(refs, z.site.RefTo(model.KindVM, core.Named{ID: id, Name: cmp.Or(names[id], "#"+id.String())}))
	}
	return refs, err
}

// readVM reads one VM, decrypted if the caller is an admin.
func (c *Client) readVM(ctx context.Context, site *core.Site, id core.ID) (*model.VM, error) {
	vm, err := object(ctx, c, c.decodeWholeVM, "one.vm.info", int(id), site.Caller.IsAdmin())
	if err == nil && !site.Caller.IsAdmin() {
		sealVM(site, vm)
	}
	return vm, err
}

// skim decodes what a search tests. Without selectors, that is only the name.
func skim(n *node, selectors []*core.Selector, tags []core.Key) *model.VM {
	vm := &model.VM{Named: n.named()}
	if len(selectors) == 0 {
		return vm
	}
	vm.Owner.Name = n.text("UNAME")
	vm.Group.Name = n.text("GNAME")
	decodeState(vm, n)
	vm.Tags = value.Attrs{}
	for _, key := range tags {
		if tag := n.at("USER_TEMPLATE", string(key)); tag != nil {
			vm.Tags[string(key)] = tag.text()
		}
	}
	return vm
}

func decodeVM(n *node) *model.VM {
	tags := n.at("USER_TEMPLATE")
	settings := tags.settings()
	vm := &model.VM{
		Named:       n.named(),
		Ownership:   n.ownership(),
		Lock:        n.lock(),
		Error:       decodeComplaint(tags.text("ERROR")),
		Refusal:     decodeRefusal(tags.text("SCHED_MESSAGE")),
		HotCPU:      tags.yes("HOT_RESIZE", "CPU_HOT_ADD_ENABLED"),
		HotMemory:   tags.yes("HOT_RESIZE", "MEMORY_HOT_ADD_ENABLED"),
		Tags:        settings.Tags,
		TagShapes:   settings.Shapes,
		TagSections: settings.Sections,
	}
	if inputs := tags.at("USER_INPUTS"); inputs != nil {
		vm.Inputs = model.ParseInputs(inputs.attrs())
	}
	decodeState(vm, n)
	decodeMachine(vm, n.at("TEMPLATE"))
	decodeSnapshots(vm, n)
	decodeSchedules(vm, n)
	decodeBackups(vm, n.at("BACKUPS"))
	return vm
}

func decodeMachine(vm *model.VM, template *node) {
	vm.CPU = value.CPU(template.number("CPU"))
	vm.VCPU = int(template.number("VCPU"))
	vm.Memory = value.MB(template.number("MEMORY"))
	vm.Template = value.Attrs{}
	vm.Vectors = map[string][]value.Attrs{}
	for child := range template.children("") {
		switch name := child.key(); {
		case child.first == nil:
			vm.Template[name] = child.text()
		case name == "SECURITY_GROUP_RULE": // copies of all rules of all its groups, which nothing here reads
		case name == "VNET_UPDATE": // the server's own note of a network's change that the guest has yet to get
		default:
			vm.Vectors[name] = append(vm.Vectors[name], child.attrs())
		}
	}
}

var (
	// The verb varies by release. From 7.2, oned follows "Cannot dispatch VM" at once with the details,
	// which overwrite it.
	refusalForm = regexp.MustCompile(`(?s)^(.*?): ((?:Cannot \w+ VM|\[(?:HOST|DS|VNET)\]).*)`)
	// A host that has had its share of one pass is given as a reason too, unless the message is cut short.
	vagueRefusal = regexp.MustCompile(`to any Host|Dispatch limit|Unmonitored|see more details`)
)

// decodeComplaint drops what a busy scheduler leaves on a VM that it has placed in two passes:
// the first has done the job.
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
		Time:   match[1],
		Reason: strings.Join(strings.Fields(match[2]), " "),
		// Requirements that the scheduler cannot read are a clear reason, also where the message is cut short.
		Vague:  vagueRefusal.MatchString(match[2]) && !strings.Contains(match[2], "Error in SCHED_"),
		InLine: strings.Contains(match[2], "Dispatch limit"),
	}
}

// sealVM blanks the ciphertext in a VM that was read without decryption.
func sealVM(site *core.Site, vm *model.VM) {
	paths := site.Encrypted[model.KindVM]
	vm.Sealed = slices.Concat(seal(site, vm.Section), vm.Vectors.Seal(paths), vm.TagSections.Seal(paths))
}

// seal blanks the ciphertext in the sections of a VM or a template, and gives the fields that had some.
func seal(site *core.Site, sectionOf func(core.Section) value.Attrs) (sealed []core.Field) {
	for _, path := range site.Encrypted[model.KindVM] {
		field := core.Field{Section: core.SectionTags, Key: core.Key(path)}
		if section, key, nested := strings.Cut(path, "/"); nested {
			field = core.Field{Section: core.Section(strings.ToLower(section)), Key: core.Key(key)}
		}
		if attrs := sectionOf(field.Section); attrs[string(field.Key)] != "" {
			attrs[string(field.Key)] = ""
			sealed = append(sealed, field)
		}
	}
	return sealed
}
