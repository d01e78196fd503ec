package planner

import "oneplan/core"

func wishBack[T ~string](u *undoJob, edit core.Edit) core.Wish[T] {
	return core.Want(T(edit.Before.Reveal()), u.origin)
}

// settingsBack takes the edits of tags and reservations, and gives the others.
func (u *undoJob) settingsBack(object core.Object) (settings core.CapacitySettings, others []core.Edit) {
	settings.Tags = core.AttrWishes{}
	for _, edit := range u.revertible(object) {
		switch wish := core.Want(edit.Before, u.origin); {
		case edit.Field.Section == core.SectionTags:
			settings.Tags[edit.Field.Key] = wish
		case edit.Field.Is(core.KeyReservedCPU):
			settings.ReservedCPU = wish
		case edit.Field.Is(core.KeyReservedMemory):
			settings.ReservedMemory = wish
		default:
			others = append(others, edit)
		}
	}
	return settings, others
}

func (u *undoJob) hostIntent(host *core.Host) core.HostIntent {
	settings, others := u.settingsBack(host)
	intent := core.HostIntent{Existence: u.existence(), CapacitySettings: settings}
	words := map[core.Key]*core.Wish[string]{core.KeyIMDriver: &intent.IMDriver, core.KeyVMDriver: &intent.VMDriver, core.KeyCluster: &intent.Cluster}
	for _, edit := range others {
		if edit.Field.Is(core.KeyStatus) {
			intent.Status = wishBack[core.HostStatus](u, edit)
		} else {
			*words[edit.Field.Key] = wishBack[string](u, edit)
		}
	}
	return intent
}

func (u *undoJob) clusterIntent(cluster *core.Cluster) core.ClusterIntent {
	settings, others := u.settingsBack(cluster)
	intent := core.ClusterIntent{Existence: u.existence(), CapacitySettings: settings}
	for _, edit := range others {
		set := map[core.Section]*core.SetIntent{core.SectionDatastores: &intent.Datastores, core.SectionNetworks: &intent.Networks}[edit.Field.Section]
		setBack(set, edit, u.namesOrIDsOf(edit.Field)...)
	}
	return intent
}

func setBack(set *core.SetIntent, edit core.Edit, members ...core.NameOrID) {
	if edit.Before.IsAbsent() {
		set.Remove = append(set.Remove, members...)
	} else {
		set.Add = append(set.Add, members...)
	}
}

// userIntent also gives the blocks of the groups whose admin she is to be again, or no longer.
func (u *undoJob) userIntent(user *core.User) (intent core.UserIntent, roles []core.GroupIntent) {
	settings, others := u.settingsBack(user)
	intent = core.UserIntent{Existence: u.existence(), Tags: settings.Tags}
	for _, edit := range others {
		switch field := edit.Field; {
		case field.Is(core.KeyEnabled):
			intent.Enabled = core.Want(edit.Before.Equal(core.Bool(true)), u.origin)
		case field.Is(core.KeyPrimaryGroup):
			intent.PrimaryGroup = wishBack[string](u, edit)
		case field.Section == core.SectionGroups:
			setBack(&intent.Groups, edit, u.namesOrIDsOf(field)...)
		default:
			// A block would create a group that is gone.
			if group, ok := u.mentioned(core.KindGroup, u.namesOrIDsOf(field)[0], nil); ok {
				role := core.GroupIntent{Existence: core.Existence{Name: group.Name, Origin: u.origin}}
				setBack(&role.Admins, edit, core.NameOrID{Name: user.Name, Origin: u.origin})
				roles = append(roles, role)
			}
		}
	}
	return intent, roles
}

func (u *undoJob) quotaIntent(quotas *core.Quotas) core.QuotaIntent {
	intent := core.QuotaIntent{Kind: u.ref.Kind, Owner: quotas.Name, Origin: u.origin}
	if u.ref.ZoneName != "" {
		intent.Zones = []core.NameOrID{{ID: u.ref.Zone, Origin: u.origin}}
	}
	for _, edit := range u.revertible(quotas) {
		intent.Entries = append(intent.Entries, core.QuotaEntryIntent{
			Family: edit.Field.Section, Of: u.namesOrIDsOf(edit.Field), Origin: u.origin,
			Limits: map[core.Key]core.Wish[core.Limit]{edit.Field.Key: core.Want(limitOf(edit.Before), u.origin)},
		})
	}
	return intent
}

func (u *undoJob) namesOrIDsOf(field core.Field) (namesOrIDs []core.NameOrID) {
	for _, id := range field.IDs() {
		namesOrIDs = append(namesOrIDs, core.NameOrID{ID: id, Origin: u.origin})
	}
	return namesOrIDs
}
