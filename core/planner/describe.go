package planner

import (
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
)

// Describe gives the values of an object that a spec can ask for: no secret, and nothing that the server generates.
func Describe(ref core.Ref, object core.Object, cloud *core.Snapshot) (values []core.Condition) {
	masker := cloud.Masker(ref, object)
	add := func(fields ...core.Field) {
		for _, field := range fields {
			value := masker.Stored(field)
			if text := value.Reveal(); !value.IsAbsent() && !value.IsSecret() && !strings.HasPrefix(text, core.SectionMark) && !strings.HasPrefix(text, core.RepeatedMark) {
				values = append(values, core.Condition{Field: field, Value: value})
			}
		}
	}
	plain := func(keys ...core.Key) {
		for _, key := range keys {
			add(core.Field{Key: key})
		}
	}
	texts := func(section core.Section, attrs core.Attrs, isServers func(core.Key) bool) {
		for key := range sorted(attrs) {
			if keyForm.MatchString(key) && !isServers(core.Key(key)) {
				add(core.Field{Section: section, Key: core.Key(key)})
			}
		}
	}
	members := func(section core.Section, ids []core.ID) {
		for _, id := range ids {
			add(core.Field{Section: section, Of: []core.Ref{cloud.RefTo(core.MemberKinds[section], id)}})
		}
	}
	in := func(reserved map[core.Key]string) func(core.Key) bool {
		return func(key core.Key) bool { return reserved[key] != "" }
	}
	switch o := object.(type) {
	case *core.VM:
		if slices.Contains(core.DesiredStates, o.State) {
			plain(core.KeyState)
		}
		plain(core.KeyCPU, core.KeyVCPU, core.KeyMemory)
		add(machineFields(o)...)
		texts(core.SectionContext, o.Section(core.SectionContext), isGeneratedContext)
		texts(core.SectionTags, o.Tags, func(key core.Key) bool { return reservedVMTags[key] != "" || key == core.ReadyField.Key })
	case *core.Host:
		plain(core.KeyCluster, core.KeyStatus, core.KeyIMDriver, core.KeyVMDriver, core.KeyReservedCPU, core.KeyReservedMemory)
		texts(core.SectionTags, o.Tags, func(key core.Key) bool { return reservedHostTags[key] != "" || strings.HasPrefix(string(key), "KVM_") })
	case *core.Cluster:
		plain(core.KeyName, core.KeyReservedCPU, core.KeyReservedMemory)
		texts(core.SectionTags, o.Tags, in(reservationTags))
		for section, ids := range sorted(o.Members) {
			members(section, ids)
		}
	case *core.User:
		plain(core.KeyPrimaryGroup, core.KeyEnabled)
		texts(core.SectionTags, o.Tags, in(reservedUserTags))
		members(core.SectionGroups, slices.DeleteFunc(slices.Clone(o.Groups), func(id core.ID) bool { return id == o.PrimaryGroup.ID }))
	case *core.Group:
		plain(core.KeyName)
		texts(core.SectionTags, o.Tags, in(nil))
		members(core.SectionAdmins, o.Admins)
	case *core.Quotas:
		add(limitFields(o, cloud)...)
	}
	return values
}

func isGeneratedContext(key core.Key) bool {
	return generatedKey.MatchString(string(key)) || networkKey.MatchString(string(key)) || slices.Contains([]core.Key{"FILES_DS", "ONEGATE_ENDPOINT", "VMID"}, key)
}

func machineFields(vm *core.VM) (fields []core.Field) {
	for _, disk := range vm.Vectors["DISK"] {
		if id, err := strconv.Atoi(disk["DISK_ID"]); err == nil {
			fields = append(fields, core.Field{Section: core.SectionDisk, Of: []core.Ref{{Kind: core.KindDisk, ID: core.ID(id), Name: disk["DISK_ID"]}}, Key: core.KeySize})
		}
	}
	for _, section := range core.HardwareSections {
		for key := range sorted(core.HardwareKeys[section]) {
			if key != "uuid" {
				fields = append(fields, core.Field{Section: section, Key: key})
			}
		}
	}
	return fields
}

// limitFields has the stock limits on all of an owner's VMs, and the others that are set. Entries without any come and go with usage.
func limitFields(quotas *core.Quotas, cloud *core.Snapshot) []core.Field {
	return slices.DeleteFunc(cloud.LimitFields(quotas), func(f core.Field) bool {
		isStock := f.Section == core.FamilyVM && len(f.Of) == 0 && slices.Contains(core.StockLimits[core.FamilyVM], f.Key)
		return !isStock && quotas.Limit(f) == quotas.Unset(f)
	})
}
