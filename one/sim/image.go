package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// imageState is that of an image which no VM has.
type imageState int

const (
	imageReady    imageState = 1
	imageUsed     imageState = 2
	imageDisabled imageState = 3
	imageLocked   imageState = 4
	imageError    imageState = 5
	// imageUsedPersistent is imageUsed for a persistent one.
	imageUsedPersistent imageState = 8
)

// sizeOfPath is the size in MB of any file that an image is made from.
const sizeOfPath = 1024

type image struct {
	resource
	datastore          *datastore
	kind, path, format string
	fileSystem         string
	size               int
	isPersistent       bool
	state              imageState
	// users also has VMs that are gone, or whose creation has failed.
	users map[*vm]bool
}

var imageKind = resourceKind[*image]{
	element: "IMAGE", aclBit: aclImage, table: func(s *Server) *table[*image] { return &s.images },
}

var imageKinds = []string{"OS", "CDROM", "DATABLOCK", "KERNEL", "RAMDISK", "CONTEXT", "BACKUP", "FILESYSTEM"}

func isFile(kind string) bool { return kind == "KERNEL" || kind == "RAMDISK" || kind == "CONTEXT" }

func (i *image) source() string {
	return fmt.Sprintf("/var/lib/one/datastores/%d/image-%d", i.datastore.id, i.id)
}

func (i *image) vms() set {
	vms := set{}
	for v := range i.users {
		if v.state != done && v.state != "" {
			vms[v.id] = true
		}
	}
	return vms
}

func (i *image) charges() []charge {
	return []charge{{"DATASTORE", strconv.Itoa(i.datastore.id), amounts{"IMAGES": 1, "SIZE": float32(i.size)}}}
}

func (i *image) writeDetails(d *document) {
	vms := i.vms()
	state := i.state
	if i.isUsed() && i.isPersistent {
		state = imageUsedPersistent
	} else if i.isUsed() {
		state = imageUsed
	}
	d.fields("TYPE", slices.Index(imageKinds, i.kind), "PERSISTENT", bit(i.isPersistent), "STATE", state)
	d.fields("SIZE", i.size, "DATASTORE_ID", i.datastore.id, "DATASTORE", i.datastore.name, "RUNNING_VMS", len(vms))
	d.cdata("SOURCE", i.source())
	d.cdata("PATH", i.path)
	d.cdata("FORMAT", i.format)
	d.cdata("FS", i.fileSystem)
	d.ids("VMS", vms)
	d.element("SNAPSHOTS", func() {
		for _, snapshot := range i.snapshots() {
			d.vector("SNAPSHOT", snapshot)
		}
	})
}

// isUsed reports whether a VM has the image as a disk. A backup only lists the VM that it was made of.
func (i *image) isUsed() bool { return len(i.vms()) > 0 && i.kind != "BACKUP" }

// snapshots gives those that terminated VMs have left in a persistent image.
func (i *image) snapshots() (all []vector) {
	for v := range i.users {
		disk := v.template.vectorWith("DISK", "IMAGE_ID", strconv.Itoa(i.id))
		own := v.diskSnapshots[int(disk.number("DISK_ID"))]
		if own != nil && v.state == done && disk.isYes("PERSISTENT") {
			all = append(all, own.all...)
		}
	}
	return all
}

func (s *Server) imageAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	ds, noDatastore := datastoreKind.find(s, c, c.int(1), use)
	if err := cmp.Or(err, noDatastore); err != nil {
		return nil, err
	}
	take := func(key string) string {
		defer delete(r.template, key)
		return r.template.text(key)
	}
	fresh := &image{
		resource:     r,
		datastore:    ds,
		kind:         strings.ToUpper(cmp.Or(take("TYPE"), "OS")),
		path:         take("PATH"),
		format:       cmp.Or(take("FORMAT"), "raw"),
		fileSystem:   take("FS"),
		size:         int(leadingNumber(take("SIZE"))),
		isPersistent: strings.EqualFold(take("PERSISTENT"), "yes"),
	}
	if isFile(fresh.kind) || fresh.kind == "CDROM" {
		fresh.isPersistent = false
		delete(r.template, "DEV_PREFIX")
	}
	delete(r.template, "DRIVER")
	if driver := ds.template.text("DRIVER"); driver != "" && fresh.path == "" {
		fresh.format = driver
		r.template.set("DRIVER", driver)
	}
	switch {
	case fresh.path != "":
		fresh.size = sizeOfPath
	case fresh.size <= 0 || fresh.kind != "OS" && fresh.kind != "DATABLOCK":
		return nil, errors.New("Cannot parse image SIZE: Either PATH or SIZE is required")
	}
	if !ds.isMeasured && !c.bool(2) {
		return nil, refuse(codeAction, "Not enough space in datastore")
	}
	return s.addImage(c, fresh, fresh.path != "")
}

// addImage stores a new image. One whose data is copied is locked until that is done.
func (s *Server) addImage(c *call, fresh *image, isCopied bool) (any, error) {
	err := imageKind.checkFree(s, fresh.name, fresh.uid)
	if fresh.datastore.kind == systemDatastore || isFile(fresh.kind) != (fresh.datastore.kind == fileDatastore) {
		err = errors.New("The datastore does not take such images.")
	}
	if err != nil {
		return nil, refuse(codeAllocate, "Error allocating a new image. %s", err)
	}
	if err := s.acquire(fresh.ownership, -1, fresh.charges()...); err != nil {
		return nil, c.overQuota(err)
	}
	fresh.users = map[*vm]bool{}
	fresh.state = imageReady
	fresh.datastore.images[s.images.add(fresh.name, fresh).id] = true
	if isCopied {
		s.copyInto(fresh)
	}
	return fresh.id, nil
}

func (s *Server) copyInto(fresh *image) {
	outcome := s.scripts[scriptKey{"copy_image", -1}]
	fresh.state = imageLocked
	s.after(s.latency+outcome.takes, func() {
		fresh.state = imageReady
		if outcome.fails {
			fresh.state = imageError
			fresh.template.set("ERROR", stamp("Error copying image in the datastore: no such file"))
		}
	})
}

// copyFor gives the caller's copy of an image.
func (i *image) copyFor(c *call, name string) *image {
	copied := *i
	copied.resource = resource{
		identity:  identity{name: name},
		ownership: ownedBy(c.caller),
		template:  i.template.clone(),
	}
	return &copied
}

func (s *Server) imageClone(c *call) (any, error) {
	source, err := imageKind.find(s, c, c.int(0), use)
	if err != nil {
		return nil, err
	}
	if source.state != imageReady || source.isPersistent && source.isUsed() || len(source.snapshots()) > 0 {
		return nil, refuse(codeAllocate, "Error allocating a new image. Cannot clone image in this state")
	}
	copied := source.copyFor(c, c.text(1))
	copied.path = source.source()
	if id := param(c, 2, -1); id != -1 {
		if copied.datastore, err = datastoreKind.find(s, c, id, use); err != nil {
			return nil, err
		}
	}
	return s.addImage(c, copied, true)
}

func (s *Server) vmDiskSaveAs(c *call) (any, error) {
	v, err := s.findVM(c, c.int(0), manage)
	if err != nil {
		return nil, err
	}
	disk, err := diskWithID(v, c.int(1))
	if err != nil || disk["IMAGE_ID"] == "" {
		return nil, errors.New("Cannot use DISK. DISK does not have a valid IMAGE_ID.")
	}
	if v.mustBeIn(running, poweroff, suspended, stopped, undeployed) != nil {
		return nil, wrongState(v, "save a disk")
	}
	saved := s.images.items[int(disk.number("IMAGE_ID"))].copyFor(c, c.text(2))
	saved.path = ""
	saved.size = int(disk.number("SIZE"))
	saved.isPersistent = false
	saved.template.set("SAVED_VM_ID", strconv.Itoa(v.id))
	saved.template.set("SAVED_DISK_ID", disk["DISK_ID"])
	saved.template.set("SAVED_IMAGE_ID", disk["IMAGE_ID"])
	return s.addImage(c, saved, true)
}

func (i *image) mustBeUnused() error {
	if i.isUsed() {
		return errors.New("Image cannot be in state USED.")
	}
	return nil
}

// imageEnable clears an error without any check.
func (s *Server) imageEnable(c *call, i *image) error {
	if err := i.mustBeUnused(); err != nil {
		return err
	}
	i.state = imageDisabled
	if c.bool(1) {
		i.state = imageReady
	}
	return nil
}

func (s *Server) imagePersistent(c *call, i *image) error {
	if err := i.mustBeUnused(); err != nil {
		return err
	}
	if isFile(i.kind) || !c.bool(1) && len(i.snapshots()) > 0 {
		return refuse(codeAction, "Could not change the persistence of the image.")
	}
	i.isPersistent = c.bool(1)
	return nil
}

// imageChangeType also changes an image that is in use.
func (s *Server) imageChangeType(c *call, i *image) error {
	if isFile(c.text(1)) != isFile(i.kind) || !slices.Contains(imageKinds, c.text(1)) {
		return refuse(codeAction, "Cannot change image type to an incompatible type for the current datastore.")
	}
	i.kind = c.text(1)
	return nil
}

func (s *Server) imageDelete(c *call, i *image) error {
	if i.isUsed() {
		return refuse(codeAction, "Cannot delete image. There are %d VMs using it.", len(i.vms()))
	}
	for v := range i.users {
		delete(v.backups, i.id)
	}
	delete(i.datastore.images, i.id)
	return imageKind.delete(s, c, i)
}
