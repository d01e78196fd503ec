package vm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// snapshotChanges are what a plan does about a VM's snapshots.
type snapshotChanges struct{ takes, deletes, reverts []plannedCall }

// snapshotEdits compares the snapshots of the VM and of its disks with what is wanted.
func snapshotEdits(t *target) (changes snapshotChanges) {
	if wish := t.Want.Get(model.KeyRevert); wish.Given {
		changes.reverts = revertCalls(t, wish)
	}
	isComplete := t.IsComplete(model.SectionSnapshot)
	if !t.Want.HasAny(model.SectionSnapshot) && !isComplete {
		return changes
	}
	compare := func(place int, block kind.PartWishes, _ core.Key) kind.Fit {
		wanted := snapshotIn(block)
		return kind.SameIf(t.vm.Snapshots[place].Disk == wanted.Disk && isMeant(t.vm.Snapshots[place], wanted.Named))
	}
	matcher := kind.Matcher{Parts: len(t.vm.Snapshots), Keys: snapshotKeys, Compare: compare, MayShare: true}
	matches, unlisted := matcher.Match(t.Want.Parts(model.SectionSnapshot))

	taken := map[core.ID]core.ID{}
	for _, block := range matches {
		wanted := snapshotIn(block.PartWishes)
		switch found := kind.At(t.vm.Snapshots, block.Places); {
		case block.Deletes() && len(found) > 1:
			t.Block(block.Origin, msgSeveralSnapshots.With(len(found), wanted.Name, describeSnapshots(found)).
				Fix(msgGiveSnapshotID.With()))
		case block.Deletes() && len(found) == 1:
			changes.deletes = append(changes.deletes, deleteSnapshot(t, found[0], block.Origin))
		case block.Deletes():
			warnIfOfOtherDisk(t, wanted, block.Origin)
		case len(found) > 0:
		case wanted.ID != core.NoID || wanted.Name == "":
			t.Block(block.Origin, msgNoSuchSnapshot.With(block.Part.Of[0].Name, describeSnapshots(t.vm.Snapshots)))
		case cannotTake(t, wanted) != nil:
			t.Block(block.Origin, cannotTake(t, wanted))
		default:
			wanted.ID = t.vm.NextSnapshot(wanted.Disk) + taken[wanted.Disk]
			taken[wanted.Disk]++
			changes.takes = append(changes.takes, takeSnapshot(t, wanted))
		}
	}
	for _, snapshot := range kind.At(t.vm.Snapshots, unlisted) {
		// No block could mean a snapshot without a name.
		if isComplete && snapshot.Name != "" {
			changes.deletes = append(changes.deletes, deleteSnapshot(t, snapshot, t.Origin))
		}
	}
	return changes
}

var snapshotKeys = []core.Key{core.KeyName, keyDisk}

// snapshotIn gives the snapshot that a block describes. Without a disk, it is of the whole VM.
func snapshotIn(block kind.PartWishes) model.VMSnapshot {
	wanted := model.VMSnapshot{Named: core.Named{ID: block.ID(), Name: block.Text(core.KeyName)}, Disk: core.NoID}
	if disk := block.Text(keyDisk); disk != "" {
		wanted.Disk = core.ID(whole(disk))
	}
	return wanted
}

// deletions gives those that come before the other edits, and those that must come after them: once a snapshot of the
// whole VM has been deleted while it is off, the server refuses much else; see model.VM.HasStaleState.
func (d draft) deletions() (early, late []plannedCall) {
	for _, deletion := range d.snapshots.deletes {
		switch {
		// A driver that keeps no snapshots through a stop deletes them only while the VM runs.
		case deletion.edits[0].Field.Section != model.SectionSnapshot, !d.keepsSnapshots():
			early = append(early, deletion)
		case d.vm.State == model.Running && len(d.snapshots.reverts) == 0:
			deletion.states = []core.PowerState{model.Running}
			early = append(early, deletion)
		default:
			late = append(late, deletion)
		}
	}
	return early, late
}

// isMeant reports whether a snapshot has the id and the name, as far as those are given.
func isMeant(snapshot model.VMSnapshot, named core.Named) bool {
	return (named.ID == core.NoID || named.ID == snapshot.ID) &&
		(named.Name == "" || named.Name == value.Composed(snapshot.Name))
}

func warnIfOfOtherDisk(t *target, wanted model.VMSnapshot, origin core.Origin) {
	at := slices.IndexFunc(t.vm.Snapshots, func(s model.VMSnapshot) bool { return s.Name == wanted.Name })
	if at >= 0 && wanted.Disk == core.NoID && t.vm.Snapshots[at].Disk != core.NoID {
		t.Warn(origin, msgSnapshotIsOfDisk.With(t.vm.Snapshots[at], t.vm.Snapshots[at].Disk))
	}
}

// statesFor gives the states in which the server takes such a snapshot.
func statesFor(snapshot model.VMSnapshot) []core.PowerState {
	if snapshot.Disk == core.NoID {
		return []core.PowerState{model.Running}
	}
	return []core.PowerState{model.Running, model.Poweroff, model.Suspended}
}

// reliesOnDisk gives the conditions of a step that is about a snapshot of a disk.
func reliesOnDisk(t *target, snapshot model.VMSnapshot) []plan.Condition {
	if snapshot.Disk == core.NoID || t.isNew {
		return nil
	}
	return conditionsOn(t.vm.Device(model.DeviceField(model.SectionDisk, snapshot.Disk)))
}

func takeSnapshot(t *target, snapshot model.VMSnapshot) plannedCall {
	next := core.Field{Key: model.KeyNextSnapshot}
	if snapshot.Disk != core.NoID {
		next = model.DeviceField(model.SectionDisk, snapshot.Disk).With(next.Key)
	}
	field := snapshot.Field()
	return plannedCall{
		op: model.OpTakeSnapshot,
		edits: []plan.Edit{
			{Field: field, After: value.Member},
			{Field: field.With(core.KeyName), After: value.Plain(snapshot.Name)},
		},
		states: statesFor(snapshot),
		expects: append(reliesOnDisk(t, snapshot), plan.Condition{
			Field: next,
			Value: value.Plain(snapshot.ID.String()),
		}),
	}
}

func cannotTake(t *target, snapshot model.VMSnapshot) *core.FindingText {
	disk := t.vm.Disk(snapshot.Disk)

	switch {
	// The drivers put the name into a shell's command.
	case !snapshotName.MatchString(snapshot.Name):
		return msgBadSnapshotName.With()
	case t.vm.HasIncrementalBackups:
		return msgIncrementalBackups.With()
	case snapshot.Disk == core.NoID:
		return cannotTakeWhole(t)
	case disk == nil:
		return msgNoSuchDisk.With(snapshot.Disk, describeDevices(t.vm.Devices(model.SectionDisk)))
	case disk["IMAGE_ID"] == "" && disk["IMAGE"] == "", disk.IsYes("READONLY"),
		strings.HasSuffix(disk["TYPE"], "CDROM"):
		return msgDiskTakesNoSnapshot.With(snapshot.Disk)
	case !takesSnapshots(disk):
		return msgStorageTakesNoSnapshot.With(snapshot.Disk, disk["TM_MAD"])
	}
	return nil
}

var snapshotName = regexp.MustCompile(`^[\pL\pN][\pL\pN _.:+@=-]{0,127}$`)

// cannotTakeWhole foresees libvirt's refusal: it keeps such a snapshot within the disks, which only qcow2 can.
func cannotTakeWhole(t *target) *core.FindingText {
	if t.isContainer() {
		return msgContainerTakesNoSnapshot.With()
	}
	if driver := t.vm.Placement.Driver; driver != "kvm" && driver != "qemu" {
		return nil
	}
	for _, disk := range t.vm.Devices(model.SectionDisk) {
		if strings.EqualFold(disk.Attrs["DRIVER"], "raw") && !disk.IsYes("READONLY") {
			return msgRawDisk.With(disk.ID())
		}
	}
	return nil
}

func deleteSnapshot(t *target, snapshot model.VMSnapshot, origin core.Origin) plannedCall {
	if isNeededByOthers(t, snapshot) {
		t.Block(origin, msgSnapshotIsNeeded.With(snapshot))
	}

	var edits []plan.Edit
	for _, key := range []core.Key{"", core.KeyName, model.KeyTaken} {
		if value := snapshot.Value(key); !value.IsAbsent() {
			edits = append(edits, plan.Edit{Field: snapshot.Field().With(key), Before: value})
		}
	}
	states := statesFor(snapshot)
	if snapshot.Disk == core.NoID && t.keepsSnapshots() {
		states = pluggable
	}
	return plannedCall{op: model.OpDeleteSnapshot, edits: edits, states: states}
}

// isNeededByOthers reports whether the disk's datastore refuses to delete a snapshot, for what builds on it.
func isNeededByOthers(t *target, snapshot model.VMSnapshot) bool {
	all := t.vm.SnapshotsOf(snapshot.Disk)
	// A snapshot is a fork if the disk, or more than one other, goes on from it.
	isFork := func(s model.VMSnapshot) bool { return len(s.Children) > 1 || len(s.Children) == 1 && s.IsActive }
	switch t.vm.DiskSnapshots[snapshot.Disk].Orphans {
	case "MIXED":
		return snapshot.IsActive || len(snapshot.Children) > 0
	case "NO", "LINEAR":
		isBesideFork := slices.ContainsFunc(all, func(s model.VMSnapshot) bool {
			return slices.Contains(snapshot.Children, s.ID) && isFork(s) ||
				s.ID == snapshot.Parent && len(s.Children) > 1
		})
		isOfImage := snapshot.ID == 0 && t.vm.Disk(snapshot.Disk).IsYes("PERSISTENT")
		return isOfImage || isFork(snapshot) || len(snapshot.Children) > 0 && isBesideFork
	}
	return false
}

func revertCalls(t *target, wish core.Wish[value.Value]) []plannedCall {
	named := kind.NameOrIDIn(wish.Value.Reveal())
	wanted := core.Named{ID: named.ID, Name: named.Name}
	if named.Name != "" {
		wanted.ID = core.NoID
	}
	disk := kind.AsNumber[core.ID](t.Want.Get(keyRevertDisk))
	found := slices.DeleteFunc(slices.Clone(t.vm.Snapshots), func(s model.VMSnapshot) bool {
		return !isMeant(s, wanted) || disk.Given && disk.Value != s.Disk
	})
	// Without a disk, a snapshot of the whole VM is meant if there is one.
	isOfDisk := func(s model.VMSnapshot) bool { return s.Disk != core.NoID }
	if ofWhole := slices.DeleteFunc(slices.Clone(found), isOfDisk); len(ofWhole) > 0 {
		found = ofWhole
	}
	switch len(found) {
	case 0:
		t.Block(wish.Origin, msgNoSuchSnapshot.With(wish.Value, describeSnapshots(t.vm.Snapshots)))
	case 1:
		return []plannedCall{revertTo(t, found[0])}
	default:
		t.Block(wish.Origin, msgSeveralSnapshots.With(len(found), wish.Value, describeSnapshots(found)).
			Fix(msgGiveIDOrDisk.With()))
	}
	return nil
}

func revertTo(t *target, snapshot model.VMSnapshot) plannedCall {
	taken := snapshot.Value(model.KeyTaken)
	edit := kind.WordEdit(model.KeyRevert, "", snapshot.String())
	edit.Remark = msgAllSinceIsLost.With(taken)
	revert := plannedCall{op: model.OpRevert, edits: []plan.Edit{edit}, states: statesFor(snapshot),
		await: plan.AwaitRest}
	for _, key := range []core.Key{core.KeyName, model.KeyTaken} {
		revert.expects = append(revert.expects, plan.Condition{
			Field: snapshot.Field().With(key),
			Value: snapshot.Value(key),
		})
	}
	if snapshot.Disk == core.NoID {
		t.Note(msgRevertLeavesRecord.With())
	} else {
		revert.states = []core.PowerState{model.Poweroff}
		revert.whyOff = msgDiskRevertNeedsOff.With()
		revert.isAskedFor = true
	}
	return revert
}

// takeSnapshotsFirst adds the steps of the snapshots that can be taken as the VM is. It gives those that wait for the
// VM to get to its last state, which they can if no edit comes before that.
func takeSnapshotsFirst(d draft) (later []plannedCall) {
	for _, take := range d.snapshots.takes {
		end := d.want.State.Or(d.vm.State)
		switch {
		case !d.isNew && slices.Contains(take.states, d.vm.State):
			addCall(d, take, d.vm.State, nil)
		case slices.Contains(take.states, end) && (d.isNew || !d.hasEdits()):
			take.states = []core.PowerState{end}
			later = append(later, take)
		case take.edits[0].Field.Section == model.SectionSnapshot:
			d.Block(d.Origin, msgSnapshotNeedsRunning.With(take.edits[1].After, d.vm.State))
		default:
			d.Block(d.Origin, msgSnapshotNeedsHost.With(take.edits[1].After, d.vm.State))
		}
	}
	return later
}

func (t *target) keepsSnapshots() bool {
	driver, isKnown := t.Site.Drivers[t.vm.Placement.Driver]
	return driver.KeepsSnapshots || !isKnown
}

// refusedWhileStale are steps that a VM with a stale state takes only once it has been started.
var refusedWhileStale = []plan.Op{model.OpAttachNIC, model.OpDetachNIC, model.OpGrowDisk}

// checkDiskSteps blocks the work that a stale state makes the server refuse, unless an earlier step clears that.
func checkDiskSteps(t *target) {
	for _, step := range t.Steps {
		reverted, isRevert := model.RevertedTo(step)
		switch {
		case !t.vm.HasStaleState, step.IsMove():
			return
		case isRevert && reverted.Disk != core.NoID, step.Sets[0].Field.Section == model.SectionDiskSnapshot,
			slices.Contains(refusedWhileStale, step.Op):
			t.Block(t.Origin, msgStaleState.With())
			return
		}
	}
}

// checkDiscards tells of a step upon which the VM's driver drops all snapshots of the whole VM.
func checkDiscards(t *target) {
	at := slices.IndexFunc(t.Steps, func(step plan.Step) bool {
		from, to, _ := step.Transition()
		return step.Op == model.OpMigrate || from == model.Running && to != model.Done
	})
	if at < 0 || t.keepsSnapshots() {
		return
	}
	cause := msgByStepOnDriver.With(t.Steps[at].Op, t.vm.Placement.Driver)
	isOfWhole := func(step plan.Step) bool {
		return step.Op == model.OpTakeSnapshot && step.Sets[0].Field.Section == model.SectionSnapshot
	}
	if slices.ContainsFunc(t.Steps[:at], isOfWhole) {
		t.Block(t.Origin, msgNewSnapshotDiscarded.With(cause))
	}
	t.warnOfLostSnapshots(t.vm.SnapshotsOf(core.NoID), cause)
}

func (t *target) warnOfLostSnapshots(lost []model.VMSnapshot, cause core.Message) {
	if len(lost) > 0 {
		t.Warn(t.Origin, msgDiscardsSnapshots.With(cause, describeSnapshots(lost)))
	}
}

func describeSnapshots(snapshots []model.VMSnapshot) string {
	var texts []string
	for _, snapshot := range snapshots {
		texts = append(texts, fmt.Sprintf("%s (id %s)", snapshot, snapshot.ID))
	}
	return cmp.Or(core.Some(texts), "none")
}

var (
	msgSeveralSnapshots = core.DefineFinding(core.CodeAmbiguousName, "vm.several-snapshots",
		"%s snapshots fit %q: %s.", "")
	msgGiveSnapshotID = core.DefineMessage("vm.give-snapshot-id", "Say which, with id.")
	msgGiveIDOrDisk   = core.DefineMessage("vm.give-id-or-disk",
		"Give its disk, or # and its id in place of the name.")
	msgNoSuchSnapshot = core.DefineFinding(core.CodeNotFound, "vm.no-such-snapshot", "the VM has no snapshot %q.",
		"Its snapshots: %s.")
	msgSnapshotIsOfDisk = core.DefineFinding(core.CodeNoMatch, "vm.snapshot-is-of-disk",
		"the snapshot %s stays: the block is about one of the whole VM.", "To delete it, give disk = %s.")
	msgBadSnapshotName = core.DefineFinding(core.CodeInvalidValue, "vm.bad-snapshot-name",
		"a snapshot cannot have this name.",
		"Use up to 128 letters, digits, blanks and _.:+@=-, and start with a letter or a digit.")
	msgIncrementalBackups = core.DefineFinding(core.CodeDeviceRefused, "vm.incremental-backups",
		"the server takes no snapshot of a VM that has incremental backups.",
		"Make a backup in its place, with onetui do backup.")
	msgDiskTakesNoSnapshot = core.DefineFinding(core.CodeDeviceRefused, "vm.disk-takes-no-snapshot",
		"disk %s has no image or is read-only, and the server takes no snapshot of such a disk.",
		"Choose another disk, or take one of the whole VM.")
	msgStaleState = core.DefineFinding(core.CodeNoRoute, "vm.refuses-disk-snapshots",
		"a snapshot was deleted while the VM was off. The server now refuses to attach or detach its NICs, to grow "+
			"its disks, and all work on their snapshots.",
		"Start the VM once, in a plan of its own.")
	msgRawDisk = core.DefineFinding(core.CodeDeviceRefused, "vm.raw-disk",
		"disk %s is raw, and KVM takes a snapshot of a whole VM only if all its disks are qcow2.",
		"Take one of each disk, as in disk = 0.")
	msgSnapshotIsNeeded = core.DefineFinding(core.CodeDeviceRefused, "vm.snapshot-is-needed",
		"the datastore cannot delete the snapshot %s, because the disk or other snapshots build on it.",
		"Delete the later snapshots first, in a plan of their own.")
	msgAllSinceIsLost     = core.DefineMessage("vm.all-since-is-lost", "all since %s is lost")
	msgRevertLeavesRecord = core.DefineFinding(core.CodeSideEffect, "vm.revert-leaves-record", "the guest goes "+
		"back, and the server's record of it does not: sizes and devices that were changed since still show.", "")
	msgDiskRevertNeedsOff = core.DefineMessage("vm.disk-revert-needs-off",
		"a disk is reverted only while the VM is off")
	msgSnapshotNeedsRunning = core.DefineFinding(core.CodeNoRoute, "vm.snapshot-needs-running",
		"the snapshot %q comes before all other edits and needs the guest running, and the VM is %s.",
		"Take one of a disk, as in disk = 0, or start the VM in a plan of its own.")
	msgSnapshotNeedsHost = core.DefineFinding(core.CodeNoRoute, "vm.snapshot-needs-host",
		"the snapshot %q comes before all other edits and needs the disk on a host, and the VM is %s.",
		"Start the VM in a plan of its own.")
	msgByStepOnDriver       = core.DefineMessage("vm.by-step-on-driver", "the step %q, with the driver %s,")
	msgNewSnapshotDiscarded = core.DefineFinding(core.CodeLosesSnapshots, "vm.new-snapshot-discarded",
		"%s would discard the snapshot that this plan takes.", "Take one of a disk, as in disk = 0.")
	msgDiscardsSnapshots = core.DefineFinding(core.CodeLosesSnapshots, "vm.discards-snapshots",
		"%s discards the snapshots %s.", "")
)
