package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// withResult is onVM for a call that gives something else than the VM's id.
func withResult(handle func(*Server, *call, *vm) (int, error)) func(*Server, *call) (any, error) {
	return func(s *Server, c *call) (any, error) {
		v, err := s.findVM(c, c.int(0), manage)
		if err != nil {
			return nil, err
		}
		return handle(s, c, v)
	}
}

func now() string { return strconv.FormatInt(time.Now().Unix(), 10) }

func (v *vm) dropSnapshot(snapshot vector) {
	v.template.removeVectors("SNAPSHOT", func(other vector) bool {
		return other["SNAPSHOT_ID"] == snapshot["SNAPSHOT_ID"]
	})
}

func (s *Server) vmSnapshotCreate(c *call, v *vm) (int, error) {
	if v.state != running {
		return 0, wrongState(v, "create a new snapshot")
	}
	id := nextID(v.template.vectors("SNAPSHOT"), "SNAPSHOT_ID")
	snapshot := vector{"SNAPSHOT_ID": strconv.Itoa(id), "NAME": c.text(1), "TIME": now()}
	v.template.add("SNAPSHOT", attribute{vector: snapshot})
	s.pass(v, running, stage{
		state:     "HOTPLUG_SNAPSHOT",
		action:    "snapshot_create",
		onFailure: running,
		undo:      func() { v.dropSnapshot(snapshot) },
	})
	return id, nil
}

// findSnapshot also gives what a call about it returns, which differs between releases.
func (s *Server) findSnapshot(c *call, v *vm, states ...vmState) (snapshot vector, result int, err error) {
	snapshot = v.template.vectorWith("SNAPSHOT", "SNAPSHOT_ID", strconv.Itoa(c.int(1)))
	switch {
	case v.mustBeIn(states...) != nil:
		err = wrongState(v, "use the snapshot")
	case snapshot == nil:
		err = refuse(codeAction, "Snapshot %d of VM %d does not exist.", c.int(1), v.id)
	case !s.seven:
		return snapshot, -1, nil
	}
	return snapshot, v.id, err
}

// vmSnapshotRevert leaves no trace.
func (s *Server) vmSnapshotRevert(c *call, v *vm) (int, error) {
	_, result, err := s.findSnapshot(c, v, running)
	if err == nil {
		s.pass(v, running, stage{state: "HOTPLUG_SNAPSHOT", action: "snapshot_revert", onFailure: running})
	}
	return result, err
}

func (s *Server) vmSnapshotDelete(c *call, v *vm) (int, error) {
	snapshot, result, err := s.findSnapshot(c, v, running, poweroff)
	switch {
	case err != nil:
	case v.state == running:
		s.pass(v, running, stage{
			state:     "HOTPLUG_SNAPSHOT",
			action:    "snapshot_delete",
			onFailure: running,
			finish:    func() { v.dropSnapshot(snapshot) },
		})
	default:
		snapshot["ACTIVE"] = "YES"
		s.after(s.latency, func() {
			v.dropSnapshot(snapshot)
			v.hasStaleLCM = v.state == poweroff
		})
	}
	return result, err
}

// diskSnapshots are those of one disk, oldest first. Each builds on the one that the disk was at.
type diskSnapshots struct {
	next int
	all  []vector
}

func (d *diskSnapshots) activate(snapshot vector) {
	for _, other := range d.all {
		delete(other, "ACTIVE")
		if other["ID"] == snapshot["ID"] {
			other["ACTIVE"] = "YES"
		}
	}
}

func (d *diskSnapshots) where(key, text string) (found []vector) {
	for _, snapshot := range d.all {
		if snapshot[key] == text {
			found = append(found, snapshot)
		}
	}
	return found
}

func writeDiskSnapshots(d *document, v *vm) {
	for _, disk := range slices.Sorted(maps.Keys(v.diskSnapshots)) {
		own := v.diskSnapshots[disk]
		d.element("SNAPSHOTS", func() {
			d.fields("ALLOW_ORPHANS", "NO", "DISK_ID", disk, "NEXT_SNAPSHOT", own.next)
			for _, snapshot := range own.all {
				children := set{}
				for _, child := range own.where("PARENT", snapshot["ID"]) {
					children[int(child.number("ID"))] = true
				}
				shown := maps.Clone(snapshot)
				shown["CHILDREN"] = children.String()
				d.vector("SNAPSHOT", shown)
			}
		})
	}
}

// diskForSnapshots gives the disk of a call, if the VM is in one of the states.
func diskForSnapshots(c *call, v *vm, states ...vmState) (vector, error) {
	disk, err := diskWithID(v, c.int(1))
	if err == nil && (v.mustBeIn(states...) != nil || v.hasStaleLCM) {
		err = wrongState(v, "use the snapshots of a disk")
	}
	return disk, err
}

// resizeSnapshots gives the charge for one more snapshot of a disk or, with a sign of -1, for one less.
func resizeSnapshots(disk vector, sign float64) charge {
	before := systemRoom(disk)
	disk["DISK_SNAPSHOT_TOTAL_SIZE"] = whole(disk.number("DISK_SNAPSHOT_TOTAL_SIZE") + sign*disk.number("SIZE"))
	return vmCharge(amounts{"SYSTEM_DISK_SIZE": systemRoom(disk) - before})
}

func (s *Server) vmDiskSnapshotCreate(c *call, v *vm) (int, error) {
	disk, err := diskForSnapshots(c, v, running, poweroff, suspended)
	if err != nil {
		return 0, err
	}
	if disk["IMAGE_ID"] == "" {
		return 0, refuse(codeAction, "Cannot make snapshots on volatile disks")
	}
	if err := s.acquire(v.ownership, s.clusterOf(v), resizeSnapshots(disk, 1)); err != nil {
		resizeSnapshots(disk, -1)
		return 0, c.overQuota(err)
	}
	own := cmp.Or(v.diskSnapshots[c.int(1)], &diskSnapshots{})
	v.diskSnapshots[c.int(1)] = own
	snapshot := vector{"ID": strconv.Itoa(own.next), "NAME": c.text(2), "DATE": now(), "PARENT": "-1"}
	for _, active := range own.where("ACTIVE", "YES") {
		snapshot["PARENT"] = active["ID"]
	}
	own.next++
	own.all = append(own.all, snapshot)
	work := stage{state: "DISK_SNAPSHOT", action: "disk_snapshot_create"}
	work.finish = func() { own.activate(snapshot) }
	work.undo = func() { s.dropDiskSnapshot(v, disk, snapshot) }
	s.hotplug(v, work, "DISK_SNAPSHOT_"+v.state)
	return own.next - 1, nil
}

func (s *Server) dropDiskSnapshot(v *vm, disk, snapshot vector) {
	own := v.diskSnapshots[int(disk.number("DISK_ID"))]
	own.all = slices.DeleteFunc(own.all, func(other vector) bool { return other["ID"] == snapshot["ID"] })
	for _, child := range own.where("PARENT", snapshot["ID"]) {
		child["PARENT"] = snapshot["PARENT"]
	}
	if snapshot.isYes("ACTIVE") {
		own.activate(vector{"ID": snapshot["PARENT"]})
	}
	s.book(v.ownership, 1, resizeSnapshots(disk, -1))
}

func findDiskSnapshot(c *call, v *vm, states ...vmState) (disk, snapshot vector, err error) {
	disk, err = diskForSnapshots(c, v, states...)
	found := cmp.Or(v.diskSnapshots[c.int(1)], &diskSnapshots{}).where("ID", strconv.Itoa(c.int(2)))
	if err != nil || found == nil {
		return nil, nil, cmp.Or(err, refuse(codeAction, "Snapshot does not exist"))
	}
	return disk, found[0], nil
}

func (s *Server) vmDiskSnapshotDelete(c *call, v *vm) error {
	disk, snapshot, err := findDiskSnapshot(c, v, running, poweroff, suspended)
	if err == nil {
		work := stage{state: "DISK_SNAPSHOT_DELETE", finish: func() { s.dropDiskSnapshot(v, disk, snapshot) }}
		s.hotplug(v, work, "DISK_SNAPSHOT_DELETE_"+v.state)
	}
	return err
}

func (s *Server) vmDiskSnapshotRevert(c *call, v *vm) error {
	_, snapshot, err := findDiskSnapshot(c, v, poweroff)
	if err == nil {
		s.hotplug(v, stage{finish: func() { v.diskSnapshots[c.int(1)].activate(snapshot) }},
			"DISK_SNAPSHOT_REVERT_POWEROFF")
	}
	return err
}

// vmBackup adds an image when it is done.
func (s *Server) vmBackup(c *call, v *vm) error {
	ds, err := s.datastores.get(c.int(1))
	switch {
	case err != nil:
		return err
	case v.backupConfig["BACKUP_JOB_ID"] != "":
		return errors.New("Unable to start an individual backup for the Virtual Machine, it is part of Backup Job")
	case ds.kind != backupDatastore:
		return refuse(codeAction, "Datastore needs to be of type BACKUP")
	case v.mustBeIn(running, poweroff) != nil:
		return wrongState(v, "create a new backup")
	}
	addImage := func() {
		// An increment goes into the image of its chain, whatever datastore was asked for.
		if v.backupConfig["INCREMENTAL_BACKUP_ID"] != "" {
			v.backupConfig["LAST_INCREMENT_ID"] = fmt.Sprint(v.backupConfig.number("LAST_INCREMENT_ID") + 1)
			return
		}
		backup := s.images.add(fmt.Sprint(v.id, " ", now()), &image{
			resource:  resource{ownership: v.ownership, template: template{}},
			datastore: ds,
			kind:      "BACKUP",
			state:     imageReady,
			users:     map[*vm]bool{v: true},
		})
		s.book(backup.ownership, 1, backup.charges()...)
		ds.images[backup.id] = true
		v.backups[backup.id] = true
		if strings.EqualFold(v.backupConfig["MODE"], "increment") {
			v.backupConfig["INCREMENTAL_BACKUP_ID"] = strconv.Itoa(backup.id)
			v.backupConfig["LAST_INCREMENT_ID"] = "0"
		}
	}
	s.hotplug(v, stage{state: "BACKUP", action: "backup", finish: addImage}, "BACKUP_POWEROFF")
	return nil
}
