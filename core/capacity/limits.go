package capacity

import (
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
)

// Owner is the quotas of a user or a group, or the defaults for either.
type Owner struct {
	Kind core.Kind
	*model.Quotas
}

// Holders are whose quotas a VM counts against, by the kind of those. New ones are stand-ins.
type Holders map[core.Kind]core.Named

// HoldersOf gives a VM's.
func HoldersOf(vm *model.VM) Holders {
	return Holders{model.KindUserQuotas: vm.Owner, model.KindGroupQuotas: vm.Group}
}

// Limits tells what the quotas allow, and what counts against them.
type Limits struct {
	p          *kind.Planning
	vmsByOwner map[core.Read][]*model.VM
}

// LimitsOf gives the limits of a planning.
func LimitsOf(p *kind.Planning) *Limits {
	return kind.Shared(p, func(p *kind.Planning) *Limits { return &Limits{p: p} })
}

func (l *Limits) planned(owner Owner) *kind.Planned {
	return l.p.Planned(l.p.Site.RefTo(owner.Kind, owner.Named))
}

// DefaultsFor gives the defaults that stand behind an owner's limits. They must have been read.
func (l *Limits) DefaultsFor(owner Owner) Owner {
	return Owner{model.DefaultsOf[owner.Kind], model.Defaults(l.p.Cloud, owner.Kind)}
}

// Limit gives a limit, and the step after which it is so, or 0.
func (l *Limits) Limit(owner Owner, field core.Field) (model.Limit, core.StepID) {
	planned := l.planned(owner)
	if limit := planned.Value(field); limit.Given {
		return model.LimitOf(limit.Value), planned.Last
	}
	return owner.Limit(field), 0
}

// Binding gives the quotas of a VM's holders, as far as they bind and can be seen.
func (l *Limits) Binding(holders Holders) (owners []Owner) {
	for ownerKind, holder := range core.Sorted(holders) {
		if holder.ID == core.AdminID {
			continue
		}
		quotas := &model.Quotas{Named: holder}
		status := core.Seen
		if holder.ID >= 0 {
			quotas, status = kind.Get(l.p.Reader, model.QuotasOf(ownerKind), holder.ID)
		}
		if l.p.HasAll(model.DefaultsOf[ownerKind]) && status == core.Seen {
			owners = append(owners, Owner{ownerKind, quotas})
		}
	}
	return owners
}

// ClusterEntries lists the cluster entries that an owner has, or is given by the plan or by further edits.
func (l *Limits) ClusterEntries(owner Owner, further ...plan.Edit) (entries []core.Field) {
	add := func(clusters []core.Ref) {
		entry := core.Field{Section: model.FamilyVM, Of: clusters}
		if !slices.ContainsFunc(entries, func(other core.Field) bool { return other.Address() == entry.Address() }) {
			entries = append(entries, entry)
		}
	}
	for _, edit := range slices.Concat(l.planned(owner).Edits, further) {
		if edit.Field.Section == model.FamilyVM && len(edit.Field.Of) > 0 {
			add(edit.Field.Of)
		}
	}
	for _, entry := range owner.Entries {
		if entry.Family != model.FamilyVM || len(entry.Of) == 0 {
			continue
		}
		l.p.HasAll(model.KindCluster) // for their names
		var clusters []core.Ref
		for _, id := range entry.Of {
			clusters = append(clusters, l.p.Cloud.RefTo(model.KindCluster, id))
		}
		add(clusters)
	}
	return entries
}

// Counts reports whether a cluster entry counts a VM.
func (l *Limits) Counts(entry core.Field, vm *model.VM) bool {
	return slices.ContainsFunc(entry.Of, func(cluster core.Ref) bool { return PlatformOf(l.p).IsIn(vm, cluster) })
}

// EntriesOnArrival gives an owner's cluster entries that count a VM once it is in that cluster, and do not now.
func (l *Limits) EntriesOnArrival(owner Owner, vm *model.VM, cluster core.Ref) []core.Field {
	return slices.DeleteFunc(l.ClusterEntries(owner), func(entry core.Field) bool {
		return !slices.Contains(entry.Of, cluster) || l.Counts(entry, vm)
	})
}

// Used gives what counts against a limit before the plan. The server counts for a cluster entry only once it
// exists, so a new one's usage is summed from the owner's VMs.
func (l *Limits) Used(owner Owner, field core.Field) (used float64) {
	_, exists := owner.Entry(field.Section, field.IDs())
	if exists || field.Section != model.FamilyVM || len(field.Of) == 0 {
		return owner.Used(field)
	}
	property := core.Property{Name: model.PropertyOwner}
	if owner.Kind == model.KindGroupQuotas {
		property.Name = model.PropertyGroup
	}
	if !l.p.HasSelected(model.KindVM, &core.Selector{
		Terms: []core.Term{{Property: property, Values: []string{owner.Name}}},
	}) {
		return 0
	}
	for _, vm := range l.vmsOf(owner) {
		if l.Counts(field, vm) {
			used += Footprint(l.p.Site, vm)[field.Key]
		}
	}
	return used
}

func (l *Limits) vmsOf(owner Owner) []*model.VM {
	if l.vmsByOwner == nil {
		l.vmsByOwner = map[core.Read][]*model.VM{}
		for _, vm := range model.VMs.All(l.p.Cloud) {
			for holderKind, holder := range HoldersOf(vm) {
				key := core.Read{Kind: holderKind, ID: holder.ID}
				l.vmsByOwner[key] = append(l.vmsByOwner[key], vm)
			}
		}
	}
	return l.vmsByOwner[core.Read{Kind: owner.Kind, ID: owner.ID}]
}
