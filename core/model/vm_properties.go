package model

import (
	"oneplan/core"
	"oneplan/core/value"
)

// The properties of a VM that selectors and filters test, beside those that every kind has.
const (
	PropertyOwner   = "owner"
	PropertyGroup   = "group"
	PropertyHost    = "host"
	PropertyCluster = "cluster"
	PropertyState   = "state"
	PropertyLabel   = "label"
)

// Property gives the VM's values for any property but its cluster, which only the hosts can tell.
// It looks at no more than the VM's identity, owner, group, state, host and tags.
func (vm *VM) Property(property core.Property) (values []string) {
	switch property.Name {
	case core.PropertyID:
		return []string{vm.ID.String()}
	case core.PropertyName:
		return []string{value.Composed(vm.Name)}
	case PropertyOwner:
		return []string{vm.Owner.Name}
	case PropertyGroup:
		return []string{vm.Group.Name}
	case PropertyHost:
		return []string{vm.Host()}
	case PropertyState:
		return []string{string(vm.State), string(vm.Resting)}
	case PropertyLabel:
		for _, label := range LabelsIn(vm.Tags[string(KeyLabels)]) {
			values = append(values, string(LabelKey(label)))
		}
	case core.PropertyTag:
		if text, has := vm.Tags[string(property.Key)]; has {
			return []string{value.Composed(value.AsStored(text))}
		}
	}
	return values
}

// PropertiesIn gives all the VM's properties. It is in the cluster of its host, if it has one now.
func (vm *VM) PropertiesIn(cloud *core.Snapshot) core.Properties {
	return func(property core.Property) []string {
		if property.Name != PropertyCluster {
			return vm.Property(property)
		}
		if vm.Host() == "" {
			return nil
		}
		if host, status := Hosts.Get(cloud, vm.Placement.Host); status == core.Seen {
			return []string{host.Cluster.Name}
		}
		return []string{cloud.Pool(KindCluster).NameOf(vm.Placement.Cluster)}
	}
}
