package model

import "oneplan/core/plan"

// A VM's power actions, named as the server names them.
var (
	OpPoweroff      = plan.DefineOp("poweroff", plan.OpTraits{AsksGuestToStop: true})
	OpPoweroffHard  = plan.DefineOp("poweroff-hard", plan.OpTraits{CutsPower: true})
	OpUndeploy      = plan.DefineOp("undeploy", plan.OpTraits{AsksGuestToStop: true})
	OpUndeployHard  = plan.DefineOp("undeploy-hard", plan.OpTraits{CutsPower: true})
	OpSuspend       = plan.DefineOp("suspend", plan.OpTraits{})
	OpStop          = plan.DefineOp("stop", plan.OpTraits{})
	OpResume        = plan.DefineOp("resume", plan.OpTraits{})
	OpHold          = plan.DefineOp("hold", plan.OpTraits{EndsQueuing: true})
	OpRelease       = plan.DefineOp("release", plan.OpTraits{})
	OpTerminate     = plan.DefineOp("terminate", plan.OpTraits{AsksGuestToStop: true, Deletes: true})
	OpTerminateHard = plan.DefineOp("terminate-hard", plan.OpTraits{CutsPower: true, Deletes: true})
)

// What a VM can lose beside its data.
var (
	losesNIC  = plan.DefineEffect("loses an address", "lose an address", plan.TakesAway)
	losesDisk = plan.DefineEffect("loses a disk", "lose a disk", plan.TakesAway)
)

// The other operations on VMs and their parts.
var (
	OpMigrate        = plan.DefineOp("migrate", plan.OpTraits{Migrates: true})
	OpResize         = plan.DefineOp("resize", plan.OpTraits{IsQuick: true})
	OpGrowDisk       = plan.DefineOp("grow disk", plan.OpTraits{})
	OpUpdateHardware = plan.DefineOp("update hardware", plan.OpTraits{})
	OpUpdateContext  = plan.DefineOp("update context", plan.OpTraits{IsQuick: true})
	OpUpdateTags     = plan.DefineOp("update tags", plan.OpTraits{})
	OpAttachNIC      = plan.DefineOp("attach NIC", plan.OpTraits{IsQuick: true})
	OpDetachNIC      = plan.DefineOp("detach NIC", plan.OpTraits{Effect: losesNIC, IsQuick: true})
	OpUpdateNIC      = plan.DefineOp("update NIC", plan.OpTraits{IsQuick: true})
	OpAttachDisk     = plan.DefineOp("attach disk", plan.OpTraits{})
	// OpDetachDisk is for a disk whose data stays in its image, and OpDeleteDisk for any other.
	OpDetachDisk     = plan.DefineOp("detach disk", plan.OpTraits{Effect: losesDisk})
	OpDeleteDisk     = plan.DefineOp("delete disk", plan.OpTraits{Effect: plan.LosesData})
	OpSetBootOrder   = plan.DefineOp("set boot order", plan.OpTraits{IsQuick: true})
	OpTakeSnapshot   = plan.DefineOp("take snapshot", plan.OpTraits{MakesUnmarkedPart: true})
	OpDeleteSnapshot = plan.DefineOp("delete snapshot", plan.OpTraits{Effect: plan.LosesData})
	OpRevert         = plan.DefineOp("revert", plan.OpTraits{Effect: plan.LosesData, InterruptsGuest: true})
	// OpScheduleLoss is OpSchedule for an action that will lose data.
	OpSchedule     = plan.DefineOp("schedule", plan.OpTraits{})
	OpScheduleLoss = plan.DefineOp("schedule a deletion", plan.OpTraits{Effect: plan.WillLoseData})
	OpUnschedule   = plan.DefineOp("unschedule", plan.OpTraits{})
	// OpKeepFewerBackups is OpUpdateBackups for settings under which the next backup deletes older ones.
	OpUpdateBackups    = plan.DefineOp("update backup settings", plan.OpTraits{})
	OpKeepFewerBackups = plan.DefineOp("keep fewer backups", plan.OpTraits{Effect: plan.WillLoseData})
	OpBackUp           = plan.DefineOp("back up", plan.OpTraits{IsUnproven: true, AlsoMakes: vmOfBackup})
	OpRecover          = plan.DefineOp("recover", plan.OpTraits{Effect: plan.IsRecovered, Recovers: true})
	OpRecreate         = plan.DefineOp("recreate", plan.OpTraits{Effect: plan.LosesData, Recovers: true})
	OpForceDelete      = plan.DefineOp("delete by force", plan.OpTraits{Deletes: true, Recovers: true})
)

// The operations of the other kinds, which only store values.
const (
	OpSetQuota        plan.Op = "set quota"
	OpAllowCreating   plan.Op = "allow creating"
	OpSetVLANRules    plan.Op = "set VLAN rules"
	OpSetPrimaryGroup plan.Op = "set primary group"
	OpMove            plan.Op = "move"
	OpSetPassword     plan.Op = "set password"
	OpResendRules     plan.Op = "send the rules again"
	OpResendSettings  plan.Op = "send the settings again"
	OpReserve         plan.Op = "reserve"
	OpSetType         plan.Op = "set type"
	OpSetPersistence  plan.Op = "set persistence"
	OpGrantAll        plan.Op = "grant all"
)
