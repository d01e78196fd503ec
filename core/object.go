package core

import (
	"slices"

	"oneplan/core/value"
)

// Object is something in the cloud, as far as running a step needs to know it.
type Object interface {
	Identified
	// Value gives what the field holds now, in the form that the planner writes into Edits.
	Value(Field) value.Value
	// FieldsIn lists the fields that the object has in a section: its keys, its members, or those of its parts.
	// The references in them need no more than a kind and an id.
	FieldsIn(Section) []Field
	Status() Status
}

// HasParts is an object with parts whose keys are free, such as disks or rules.
type HasParts interface{ PartAttrs() []value.Attrs }

// HasEmptyTexts is an object with so many keys without a text that it pays to leave those out.
type HasEmptyTexts interface{ FilledFieldsIn(Section) []Field }

// HasSecretKeys is an object that itself says of some keys that they hold secrets.
type HasSecretKeys interface{ IsSecretKey(Key) bool }

// HasPassword is an object whose password cannot be read, and can perhaps be compared.
type HasPassword interface {
	// AcceptsPassword is false only if the object is known to have another password.
	AcceptsPassword(value.Value) bool
}

// Referrer is an object that has the ids of the objects which some of its fields name.
type Referrer interface {
	// NamedIn is false for any other field.
	NamedIn(Field) (Named, bool)
}

// InGroups is a user. One who is disabled counts as a member of no group.
type InGroups interface{ GroupIDs() []ID }

// Partial is an object of which a list leaves something out.
type Partial interface {
	// Lacks reports whether it takes a read of its own to tell a field.
	Lacks(Field) bool
}

// Lacks reports whether it takes a read of its own to tell one of the fields.
func Lacks(object Object, fields ...Field) bool {
	partial, isPartial := object.(Partial)
	return isPartial && slices.ContainsFunc(fields, partial.Lacks)
}

// Exists is false for nil, and for a guest that has been terminated, which the server still shows.
func Exists(object Object) bool { return object != nil && !object.Status().Power.IsGone() }

// OwnerOf gives the name of an object's owner, if objects of its kind have one.
func OwnerOf(object Object) string { return object.Value(Field{Key: KeyOwner}).Reveal() }

// OnlyUses reports whether an object has an owner, and is for the caller to use but not to change.
func OnlyUses(caller Caller, object Object) bool {
	owned, hasOwner := object.(interface{ IsOnlyUsedBy(Caller) bool })
	return hasOwner && owned.IsOnlyUsedBy(caller)
}

// Phase says whether an object is at rest.
type Phase uint8

// The phases.
const (
	Settled Phase = iota
	Busy          // the server is working on it
	Queued        // it waits for the scheduler or the monitor, perhaps for ever
	Broken        // it needs an operator
)

// Status is how an object is doing, apart from its values.
type Status struct {
	Phase Phase
	State string // the server's word for it
	// Error is the server's last complaint, with its time. It is never cleared, so only a change counts.
	Error string
	// Starts counts attempts to start, which is all that a failed boot may leave behind.
	Starts  int
	Refusal Refusal

	// These are for an object that runs a guest. Host is where that has its place now, and Driver the hypervisor's.
	Power        PowerState
	Host, Driver string
	// Work says what the server is doing with a guest that is Busy.
	Work GuestWork
	// IsSealed says that the object has encrypted values which were not decrypted.
	IsSealed bool
}

// GuestWork is a sort of work that the server does on a guest.
type GuestWork uint8

// The sorts of work that a run tells apart.
const (
	OtherWork  GuestWork = iota
	Booting              // the hypervisor's driver starts the guest
	CleaningUp           // the guest is down, and its disks are put away
	Copying              // its disks or its memory are copied, which can rightly last for hours
)

// Advice says what to do about a guest that has been busy for too long.
func (s Status) Advice() Message {
	if s.Work == Copying {
		return msgLetItFinish.With()
	}
	return msgRecoverIfStuck.With()
}

// Complaint gives the Error, or says that there is none.
func (s Status) Complaint() Message {
	if s.Error == "" {
		return msgNoReason.With()
	}
	return Quote(s.Error)
}

// Refusal is the scheduler's reason for leaving a VM pending. Each of its passes renews the Time.
type Refusal struct {
	Reason, Time string
	// Vague marks a reason that is also given to a VM which merely has to wait its turn.
	Vague bool
	// InLine marks a reason that says just that.
	InLine bool
}

var (
	msgNoReason       = DefineMessage("core.no-reason", "the server gave no reason.")
	msgLetItFinish    = DefineMessage("core.let-it-finish", "this can take long for a large VM, so let it finish")
	msgRecoverIfStuck = DefineMessage("core.recover-if-stuck",
		"if it stays so, as after a restart of oned, use onetui do recover")
)
