package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	imageDatastore = iota
	systemDatastore
	fileDatastore
	backupDatastore
)

type datastore struct {
	resource
	kind int
}

func (ds *datastore) writeDetails(d *document) {
	d.fields("TYPE", ds.kind, "STATE", 0, "TOTAL_MB", 4096000, "FREE_MB", 4096000, "USED_MB", 0)
}

func (s *Server) addDatastore(name string, kind int, t template, cluster int) *datastore {
	owner := ownedBy(s.users.items[0])
	if kind == imageDatastore {
		t.set("CLONE_TARGET", "SYSTEM")
		t.set("LN_TARGET", "NONE")
	}
	return s.datastores.add(name, &datastore{
		resource{ownership: owner, template: t, clusters: set{cluster: true}},
		kind,
	})
}

func (s *Server) datastoreAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	home, noCluster := s.clusters.get(max(c.int(1), 0))
	err = cmp.Or(c.mustBeAdmin("CREATE", "DATASTORE", -1), err, noCluster, s.datastores.checkNewName(r.name))
	if err != nil {
		return nil, err
	}
	kind := map[string]int{
		"SYSTEM_DS": systemDatastore,
		"FILE_DS":   fileDatastore,
		"BACKUP_DS": backupDatastore,
	}[r.template.text("TYPE")]
	if driver := r.template.text("TM_MAD"); driver == "local" || driver == "ssh" {
		r.template.set("SHARED", "NO")
	}
	return s.addDatastore(r.name, kind, r.template, home.id).id, nil
}

// systemDatastoreOf gives the lowest system datastore in a cluster.
func (s *Server) systemDatastoreOf(cluster int) (id int, found bool) {
	for _, ds := range s.datastores.newestFirst() {
		if ds.kind == systemDatastore && ds.clusters[cluster] {
			id = ds.id
			found = true
		}
	}
	return id, found
}

type image struct {
	resource
	datastore int
	users     map[*vm]bool
	disabled  bool
}

var imageKinds = []string{"OS", "CDROM", "DATABLOCK", "KERNEL", "RAMDISK", "CONTEXT", "BACKUP"}

func (i *image) isPersistent() bool { return strings.EqualFold(i.template.text("PERSISTENT"), "yes") }

func (i *image) kind() string { return strings.ToUpper(cmp.Or(i.template.text("TYPE"), "OS")) }

func (i *image) source() string {
	return fmt.Sprintf("/var/lib/one/datastores/%d/image-%d", i.datastore, i.id)
}

func (s *Server) imageEnable(c *call) (any, error) {
	found, err := imageKind.find(s, c, c.int(0), manage)
	if err != nil {
		return nil, err
	}
	found.disabled = !c.bool(1)
	return found.id, nil
}

func (i *image) runningVMs() (count int) {
	for v := range i.users {
		count += bit(v.state != done && v.state != "")
	}
	return count
}

func (i *image) writeDetails(d *document) {
	const ready = 1
	const disabled = 3
	const usedPersistent = 8
	state := ready
	if i.disabled {
		state = disabled
	} else if i.runningVMs() > 0 {
		state = usedPersistent
	}
	d.fields("TYPE", slices.Index(imageKinds, i.kind()), "PERSISTENT",
		bit(i.isPersistent()))
	d.fields("STATE", state, "SIZE", whole(i.template.number("SIZE")), "DATASTORE_ID", i.datastore, "RUNNING_VMS",
		i.runningVMs())
	d.cdata("SOURCE", i.source())
}

func (s *Server) imageAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	ds, noDatastore := s.datastores.get(c.int(1))
	err = cmp.Or(err, noDatastore)
	if err != nil {
		return nil, err
	}
	stored := charge{"DATASTORE", strconv.Itoa(ds.id), amounts{"IMAGES": 1, "SIZE": float32(r.template.number("SIZE"))}}
	if err := s.acquire(r.ownership, -1, stored); err != nil {
		return nil, c.overQuota(err)
	}
	return s.images.add(r.name, &image{resource: r, datastore: ds.id, users: map[*vm]bool{}}).id, nil
}
