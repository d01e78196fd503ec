package plan

import "oneplan/core"

// Op is a kind of write. It is stored as it is, so a released one keeps its text for good.
type Op string

// OpTraits say how the steps of an operation behave. The engine and the previews go by these, and not by its name.
type OpTraits struct {
	// SendsNothing marks a wait or a check.
	SendsNothing bool
	// Deletes says that the object's existence ends.
	Deletes bool
	// Recovers marks an operation for an object that has failed or is stuck, and so waits for no rest.
	Recovers bool
	// Effect is what it does to a guest, whatever the other steps are.
	Effect Effect
	// InterruptsGuest says that the guest is interrupted although its power state stays.
	InterruptsGuest bool
	// CutsPower and AsksGuestToStop tell the two ways of stopping a guest.
	CutsPower, AsksGuestToStop bool
	// Migrates says that the guest goes to another host.
	Migrates bool
	// IsQuick says that the hypervisor's driver takes only a moment.
	IsQuick bool
	// EndsQueuing says that the object is to leave the scheduler's queue, so that being in it is no progress.
	EndsQueuing bool
	// IsUnproven says that nothing shows afterwards whether a step has arrived, so that it is never sent twice.
	IsUnproven bool
	// MakesUnmarkedPart says that the part which it adds can carry no mark.
	MakesUnmarkedPart bool
	// AlsoMakes is for an operation along with which the server adds or deletes other objects. Given such an object,
	// it tells which one the step was for.
	AlsoMakes func(other core.Ref) (core.Read, bool)
}

var opTraits = map[Op]OpTraits{}

// DefineOp declares an operation. It is for package-level variables.
func DefineOp(op Op, traits OpTraits) Op {
	opTraits[op] = traits
	return op
}

// Traits gives the operation's. Those of one that only stores values are all zero.
func (o Op) Traits() OpTraits { return opTraits[o] }

// MakerOf gives the object and the operation along with which the server adds or deletes an object, if it does.
func MakerOf(object core.Ref) (core.Read, Op, bool) {
	for op, traits := range opTraits {
		if traits.AlsoMakes == nil {
			continue
		}
		if maker, isMade := traits.AlsoMakes(object); isMade {
			return maker, op, true
		}
	}
	return core.Read{}, "", false
}

// LosesData reports whether such a step needs the consent that a deletion does, though its object stays.
func (o Op) LosesData() bool {
	return o.Traits().Effect == LosesData || o.Traits().Effect == WillLoseData
}

// Recovers reports whether such a step is for an object that has failed or is stuck.
func (o Op) Recovers() bool { return o.Traits().Recovers }

// Writes reports whether such a step sends anything.
func (o Op) Writes() bool { return !o.Traits().SendsNothing }

// The operations that any kind can have. Those of one kind are declared with its objects, in package model.
var (
	OpCreate         = DefineOp("create", OpTraits{})
	OpDelete         = DefineOp("delete", OpTraits{Deletes: true})
	OpCheckEmpty     = DefineOp("check that it is empty", OpTraits{SendsNothing: true})
	OpUpdate         = DefineOp("update", OpTraits{})
	OpUpdateList     = DefineOp("update the list of", OpTraits{})
	OpAddMember      = DefineOp("add", OpTraits{IsQuick: true})
	OpRemoveMember   = DefineOp("remove", OpTraits{IsQuick: true})
	OpRename         = DefineOp("rename", OpTraits{})
	OpHandOver       = DefineOp("hand over", OpTraits{})
	OpSetPermissions = DefineOp("set permissions", OpTraits{})
	OpSetStatus      = DefineOp("set status", OpTraits{})
	OpLock           = DefineOp("lock", OpTraits{})
	OpUnlock         = DefineOp("unlock", OpTraits{})
)

// The operations by which a run follows any guest.
var (
	OpWait         = DefineOp("wait for the scheduler", OpTraits{SendsNothing: true})
	OpClearReady   = DefineOp("clear READY", OpTraits{})
	OpWaitForGuest = DefineOp("wait for the guest", OpTraits{SendsNothing: true})
	OpCheckGuest   = DefineOp("check the guest", OpTraits{SendsNothing: true})
)
