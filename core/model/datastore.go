package model

import (
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// DatastoreType is what a datastore holds, in the words of spec files.
type DatastoreType string

// The types.
const (
	HoldsImages  DatastoreType = "image"
	HoldsVMs     DatastoreType = "system"
	HoldsFiles   DatastoreType = "file"
	HoldsBackups DatastoreType = "backup"
)

// DatastoreTypes are in the order of the server's numbers.
var DatastoreTypes = []DatastoreType{HoldsImages, HoldsVMs, HoldsFiles, HoldsBackups}

// The fields of a datastore, beside KeyType and KeyEnabled.
const (
	KeyDSDriver core.Key = "ds_driver"
	KeyTMDriver core.Key = "tm_driver"
)

// Datastore holds images, or the disks of running VMs.
type Datastore struct {
	Resource
	Type             DatastoreType
	Enabled          bool
	Clusters, Images []core.ID
	// Room is in MB. It is 0 until the datastore has been monitored.
	Room Capacity
}

// IsLocal reports whether each host has a copy of its own, with room of its own.
func (d *Datastore) IsLocal() bool { return strings.EqualFold(d.Tags["SHARED"], "no") }

// Value implements core.Object.
func (d *Datastore) Value(f core.Field) value.Value {
	switch {
	case f.Is(KeyType):
		return value.Plain(string(d.Type))
	case f.Is(KeyEnabled):
		return value.Bool(d.Enabled)
	case f.Section == SectionClusters:
		return membership(d.Clusters, f.Of[0].StandIn().ID)
	}
	return d.Resource.Value(f)
}

// FieldsIn implements core.Object.
func (d *Datastore) FieldsIn(section core.Section) []core.Field {
	if section == SectionClusters {
		return memberFields(section, d.Clusters)
	}
	return d.Settings.FieldsIn(section)
}

// Status implements core.Object. The server puts no image into a datastore whose room it does not know yet.
func (d *Datastore) Status() core.Status {
	if d.Room.Total == 0 && d.Type != HoldsVMs {
		return core.Status{Phase: core.Queued, State: "NOT_MONITORED"}
	}
	return core.Status{}
}
