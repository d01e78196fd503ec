package model

import (
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// SectionClusters is the set of the clusters that a network, a datastore or a VDC has.
const SectionClusters core.Section = "clusters"

// Resource is what networks, images, templates, datastores and VM groups have in common.
type Resource struct {
	core.Named
	Ownership
	Settings
	Lock Lock
}

// Value gives the name, the ownership, the lock or a tag.
func (r *Resource) Value(f core.Field) value.Value {
	if value, isOwnership := r.Ownership.Value(f); isOwnership {
		return value
	}
	switch {
	case f.Is(core.KeyName):
		return value.Optional(r.Name)
	case f.Is(core.KeyLock):
		return value.Optional(string(r.Lock.Level))
	}
	return r.Settings.Value(f)
}

// Locked gives the lock of any type that embeds a Resource.
func (r *Resource) Locked() Lock { return r.Lock }

// After gives the resource as a change leaves it.
func (r *Resource) After(change plan.Change) Resource {
	after := *r
	after.Named = change.Object.StandIn()
	after.Tags = value.Attrs{}
	maps.Copy(after.Tags, r.Tags)
	after.Sections = cloneVectors(r.Sections)
	for _, edit := range change.Net() {
		text := edit.After.Reveal()
		switch field := edit.Field; {
		case field.Is(core.KeyName):
			after.Name = text
		case field.Is(core.KeyOwner):
			after.Owner = edit.Names.StandIn()
		case field.Is(KeyGroup):
			after.Group = edit.Names.StandIn()
		case field.Is(KeyPermissions):
			after.Permissions = text
		case field.Is(core.KeyLock):
			after.Lock.Level = LockLevel(text)
		case field.Section == core.SectionTags:
			after.Tags[string(field.Key)] = text
		case field.Section == core.SectionOther:
			after.Sections.Edit(edit)
		case r.Kind.ServerKey(field).Name != "":
			key := r.Kind.ServerKey(field)
			after.Tags[key.Name] = key.Text(edit.After)
		}
	}
	return after
}

// MembersAfter gives the ids that a set has after a change. New objects go by their stand-ins.
func MembersAfter(now []core.ID, section core.Section, change plan.Change) []core.ID {
	after := slices.Clone(now)
	for _, edit := range change.Net() {
		if edit.Field.Section != section {
			continue
		}
		member := edit.Field.Of[0].StandIn().ID
		after = slices.DeleteFunc(after, func(id core.ID) bool { return id == member })
		if !edit.After.IsAbsent() {
			after = append(after, member)
		}
	}
	return after
}

// Spread says how far the server has come with sending an object's values to the VMs that use it.
type Spread struct {
	// VMs use it. The server is still sending to some of them, and has failed to for others.
	VMs, Updating, Failed []core.ID
}

// Progress gives the status of the sending. Only this tells whether the VMs have the values: their own records show
// them anyway.
func (s Spread) Progress() core.Status {
	switch {
	case len(s.Updating) > 0:
		return core.Status{Phase: core.Busy, State: "UPDATING_VMS"}
	case len(s.Failed) > 0:
		return core.Status{Phase: core.Broken, State: "ERROR_VMS (" + SomeIDs(s.Failed) + ")"}
	}
	return core.Status{}
}

// recordOf gives those of a section's values that are not empty, under keys in lower case.
func recordOf(attrs value.Attrs) value.Record {
	record := value.Record{}
	for key, text := range attrs {
		if text != "" {
			record[core.Key(strings.ToLower(key))] = text
		}
	}
	return record
}

// AttrsOf gives a record with the keys that the server has.
func AttrsOf(record value.Record) value.Attrs {
	attrs := value.Attrs{}
	for key, text := range record {
		attrs[key.ServerName()] = text
	}
	return attrs
}
