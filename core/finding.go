package core

import (
	"cmp"
	"slices"
)

// Severity says what a finding means for its plan.
type Severity string

// A plan with a blocker sends no write at all.
const (
	Blocker Severity = "blocker"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Code is a finding's stable name. docs/findings.md explains each.
type Code string

// Faults in what was asked for.
const (
	CodeInvalidSpec   Code = "invalid-spec"
	CodeNotSupported  Code = "not-supported"
	CodeConflict      Code = "conflict"
	CodeNotFound      Code = "not-found"
	CodeAmbiguousName Code = "ambiguous-name"
	CodeInvalidValue  Code = "invalid-value"
	CodeInvalidKey    Code = "invalid-key"
	CodeUnknownLimit  Code = "unknown-limit"
	CodeNotRead       Code = "not-read"
	CodeSmallSize     Code = "small-size"
)

// IsAboutInput reports whether the code marks a fault that stands whatever else the spec says.
func (c Code) IsAboutInput() bool {
	return slices.Contains([]Code{
		CodeConflict, CodeNotFound, CodeAmbiguousName, CodeInvalidValue, CodeInvalidKey, CodeUnknownLimit,
		CodeNameTaken,
	}, c)
}

// IsAboutState reports whether the code marks an obstacle that lies in how a VM stands now, and may pass.
func (c Code) IsAboutState() bool {
	return slices.Contains([]Code{CodeLocked, CodeVMFailed, CodeVMBusy, CodeNoRoute}, c)
}

// QuotesValues reports whether such a finding's message can hold what the cloud has in a field.
func (c Code) QuotesValues() bool { return c == CodeChangedSince || c == CodeLeftOut }

// Findings about the cloud.
const (
	CodeNotVisible       Code = "not-visible"
	CodeNotPermitted     Code = "not-permitted"
	CodeServerTooOld     Code = "server-too-old"
	CodeServerOwned      Code = "server-owned"
	CodeUnchecked        Code = "unchecked"
	CodeLocked           Code = "locked"
	CodeVMFailed         Code = "vm-failed"
	CodeVMBusy           Code = "vm-busy"
	CodeNoRoute          Code = "no-route"
	CodeNeedsStop        Code = "needs-stop"
	CodeNeedsStart       Code = "needs-start"
	CodeHardStop         Code = "hard-stop"
	CodeDiskShrink       Code = "disk-shrink"
	CodeNoContext        Code = "no-context"
	CodeNetworkContext   Code = "network-context"
	CodeWouldErase       Code = "would-erase"
	CodeSideEffect       Code = "side-effect"
	CodeTakesEffect      Code = "takes-effect"
	CodeSecretUnreadable Code = "secret-unreadable"
	CodeQuotaExceeded    Code = "quota-exceeded"
	CodeQuotaBelowUsage  Code = "quota-below-usage"
	CodeQuotaExempt      Code = "quota-exempt"
	CodeQuotaOverlap     Code = "quota-overlap"
	CodeHostFull         Code = "host-full"
	CodeNoHost           Code = "no-host"
	CodeHostInUse        Code = "host-in-use"
	CodeClusterLacks     Code = "cluster-lacks"
	CodeNoDestination    Code = "no-destination"
	CodeCorruptsUsage    Code = "corrupts-usage"
	CodeSchedulerDecides Code = "scheduler-decides"
	CodeNoMatch          Code = "no-match"
	CodeLeftOff          Code = "left-off"
	CodeKeyRemains       Code = "key-remains"
	CodeNeedsNewVM       Code = "needs-new-vm"
	CodeNotEmpty         Code = "not-empty"
	CodeLocksOut         Code = "locks-out"
	CodeZoneUnreachable  Code = "zone-unreachable"
	CodeHostUnmonitored  Code = "host-unmonitored"
	CodeRerunsScript     Code = "reruns-script"
	CodeManaged          Code = "managed"
	CodeLosesData        Code = "loses-data"
	CodeTokenExpires     Code = "token-expires"
	CodeTemplateRefused  Code = "template-refused"
	CodeNetworkFull      Code = "network-full"
	CodeInputNotAllowed  Code = "input-not-allowed"
	CodeDeviceRefused    Code = "device-refused"
	CodeBootDisk         Code = "boot-disk"
	CodeLosesSnapshots   Code = "loses-snapshots"
	CodePastTime         Code = "past-time"
	CodeOverlap          Code = "overlap"
	CodeInUse            Code = "in-use"
	CodeCrashesServer    Code = "crashes-server"
	CodeFixedValue       Code = "fixed-value"
	CodeReachesVMs       Code = "reaches-vms"
	CodeMissesVMs        Code = "misses-vms"
	CodeSharedGrant      Code = "shared-grant"
	CodeDatastoreFull    Code = "datastore-full"
	CodeNewPasswords     Code = "new-passwords"
	CodeCannotCheck      Code = "cannot-check"
	CodeDuration         Code = "duration"
	CodeWillNotFit       Code = "will-not-fit"
	CodeWindowEnded      Code = "window-ended"
	CodeNameTaken        Code = "name-taken"
	CodeLatest           Code = "latest"
)

// Findings of policies.
const (
	CodePolicy      Code = "policy"
	CodePolicyNeeds Code = "policy-needs"
	CodePolicyFails Code = "policy-fails"
)

// Findings about an operator's plan.
const (
	CodeAdminOnly      Code = "admin-only"
	CodeOperatorSecret Code = "operator-secret"
)

// Findings about other runs.
const (
	CodeHeld          Code = "held"
	CodeUnfinishedRun Code = "unfinished-run"
	CodeLeftOut       Code = "left-out"
	CodeChangedSince  Code = "changed-since"
	CodeIrreversible  Code = "irreversible"
	CodePartStays     Code = "part-stays"
	CodeOtherObjects  Code = "other-objects"
	CodeOtherRuns     Code = "other-runs"
	CodeUnmanaged     Code = "unmanaged"
	CodeUnproven      Code = "unproven"
)

// Finding is something that a user should know before confirming.
type Finding struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	// Object is zero for a fault in a spec that belongs to no object.
	Object  Ref     `json:"object,omitzero"`
	Origin  Origin  `json:"origin,omitzero"`
	Message Message `json:"message"`
	Remedy  Message `json:"remedy,omitzero"`
}

// InOrderOfPlace sorts findings by file and line.
func InOrderOfPlace(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Origin.Source, b.Origin.Source), cmp.Compare(a.Origin.Line, b.Origin.Line))
	})
	return findings
}

// LeftOut holds the blockers of the objects that a plan is to go without. The zero LeftOut holds none.
type LeftOut map[string][]Finding

// Has reports whether the object is left out.
func (l LeftOut) Has(object Ref) bool { return len(l) > 0 && l[object.Key()] != nil }

// Add takes in the blockers that belong to an object, and reports whether there were any.
func (l LeftOut) Add(findings []Finding) (added bool) {
	for _, f := range findings {
		if f.Severity == Blocker && f.Object.Kind != "" {
			l[f.Object.Key()] = append(l[f.Object.Key()], f)
			added = true
		}
	}
	return added
}
