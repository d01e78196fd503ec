package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

func (s *Server) attachDisks(v *vm) error {
	for i, disk := range v.template.vectors("DISK") {
		if err := s.takeDisk(v, disk, i); err != nil {
			return fmt.Errorf("DISK %d: %w", i, err)
		}
	}
	return nil
}

// takeDisk gives a disk its id, its target and its image.
func (s *Server) takeDisk(v *vm, disk vector, id int) error {
	disk["DISK_ID"] = strconv.Itoa(id)
	for letter := 'a'; disk["TARGET"] == ""; letter++ {
		target := cmp.Or(disk["DEV_PREFIX"], "vd") + string(letter)
		if v.template.vectorWith("DISK", "TARGET", target) == nil {
			disk["TARGET"] = target
		}
	}
	if !s.describeDisk(disk) {
		return errors.New("the image does not exist")
	}
	if disk["IMAGE_ID"] == "" {
		if disk.number("SIZE") <= 0 {
			return errors.New("SIZE attribute must be a positive integer value.")
		}
		return nil
	}
	source := s.images.items[int(disk.number("IMAGE_ID"))]
	switch {
	case source.state == imageDisabled, source.state == imageError:
		return fmt.Errorf("Cannot acquire image %d, it is in state: DISABLED or ERROR", source.id)
	case int(disk.number("SIZE")) < source.size:
		return fmt.Errorf("SIZE of %sMB is less than the image [%d] size.", disk["SIZE"], source.id)
	case disk.isYes("PERSISTENT") && len(source.vms()) > 0:
		return fmt.Errorf("Cannot acquire image %d, it is persistent and already in use", source.id)
	}
	source.users[v] = true
	return nil
}

// describeDisk is false for a disk whose image does not exist.
func (s *Server) describeDisk(disk vector) bool {
	source, found := s.images.named(disk["IMAGE"])
	if disk["IMAGE_ID"] != "" {
		source, found = s.images.items[int(disk.number("IMAGE_ID"))]
	}
	if found {
		disk["IMAGE"] = source.name
		disk["IMAGE_ID"] = strconv.Itoa(source.id)
		disk["DATASTORE_ID"] = strconv.Itoa(source.datastore.id)
		disk["SIZE"] = cmp.Or(disk["SIZE"], strconv.Itoa(source.size))
		disk["CLONE"] = "YES"
		disk["CLONE_TARGET"] = "SYSTEM"
		disk["TYPE"] = "FILE"
		if source.isPersistent {
			disk["PERSISTENT"] = "YES"
			disk["CLONE"] = "NO"
		}
	}
	return found || disk["IMAGE_ID"]+disk["IMAGE"] == ""
}

// systemRoom is what a disk takes of the system datastore. A persistent one stays where its image is.
func systemRoom(disk vector) float32 {
	if disk.isYes("PERSISTENT") {
		return 0
	}
	return float32(disk.number("SIZE") + disk.number("DISK_SNAPSHOT_TOTAL_SIZE"))
}

func imageCharges(disk vector) []charge {
	if disk["IMAGE_ID"] == "" {
		return nil
	}
	return []charge{{"IMAGE", disk["IMAGE_ID"], amounts{"RVMS": 1}}}
}

func diskCharges(disk vector) []charge {
	return append(imageCharges(disk), vmCharge(amounts{"SYSTEM_DISK_SIZE": systemRoom(disk)}))
}

func (s *Server) releaseImage(v *vm, disk vector) {
	hasItToo := func(other vector) bool {
		return other["IMAGE_ID"] == disk["IMAGE_ID"] && other["DISK_ID"] != disk["DISK_ID"]
	}
	if disk["IMAGE_ID"] != "" && !slices.ContainsFunc(v.template.vectors("DISK"), hasItToo) {
		delete(s.images.items[int(disk.number("IMAGE_ID"))].users, v)
	}
}

// dropDisk takes a disk off, with its snapshots.
func (s *Server) dropDisk(v *vm, disk vector) {
	s.book(v.ownership, -1, diskCharges(disk)...)
	s.releaseImage(v, disk)
	delete(v.diskSnapshots, int(disk.number("DISK_ID")))
	v.template.removeVectors("DISK", func(other vector) bool { return other["DISK_ID"] == disk["DISK_ID"] })
}

func (s *Server) vmAttach(c *call, v *vm) error {
	sent, err := s.parse(c.text(1))
	disk := sent.vector("DISK")
	present := append(v.template.vectors("DISK"), v.template.vectors("CONTEXT")...)
	switch {
	case err != nil || disk == nil:
		return cmp.Or(err, errParse)
	case v.mustBeIn(running, poweroff) != nil:
		return wrongState(v, "attach a new disk")
	case disk["TARGET"] != "" &&
		slices.ContainsFunc(present, func(other vector) bool { return other["TARGET"] == disk["TARGET"] }):
		return refuse(codeAction, "Target %s is already in use.", disk["TARGET"])
	}
	if err := s.takeDisk(v, disk, nextID(present, "DISK_ID")); err != nil {
		return asActionRefusal(err)
	}
	if err := s.acquire(v.ownership, s.clusterOf(v), diskCharges(disk)...); err != nil {
		s.releaseImage(v, disk)
		return c.overQuota(err)
	}
	v.template.add("DISK", attribute{vector: disk})
	s.hotplug(v, stage{state: "HOTPLUG", action: "attach_disk", undo: func() { s.dropDisk(v, disk) }},
		"HOTPLUG_PROLOG_POWEROFF")
	return nil
}

func diskWithID(v *vm, id int) (vector, error) {
	if disk := v.template.vectorWith("DISK", "DISK_ID", strconv.Itoa(id)); disk != nil {
		return disk, nil
	}
	return nil, refuse(codeAction, "VM disk does not exist")
}

// vmDetach takes any disk, also the one that a running guest has booted from.
func (s *Server) vmDetach(c *call, v *vm) error {
	disk, err := diskWithID(v, c.int(1))
	switch {
	case err != nil:
		return err
	case v.mustBeIn(running, poweroff) != nil:
		return wrongState(v, "detach a disk")
	}
	s.hotplug(v, stage{state: "HOTPLUG", action: "detach_disk", finish: func() { s.dropDisk(v, disk) }},
		"HOTPLUG_EPILOG_POWEROFF")
	return nil
}
