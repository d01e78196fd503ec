package sim

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

const (
	imageDatastore = iota
	systemDatastore
	fileDatastore
	backupDatastore
)

// datastoreRoom is in MB.
const datastoreRoom = 4096000

type datastore struct {
	resource
	kind                   int
	isDisabled, isMeasured bool
	images                 set
}

var datastoreKind = resourceKind[*datastore]{
	element:         "DATASTORE",
	aclBit:          aclDatastore,
	hasOneNamespace: true,
	table:           func(s *Server) *table[*datastore] { return &s.datastores },
}

func (ds *datastore) writeDetails(d *document) {
	room := datastoreRoom * bit(ds.isMeasured)
	d.fields("TYPE", ds.kind, "STATE", bit(ds.isDisabled), "TOTAL_MB", room, "FREE_MB", room, "USED_MB", 0)
	d.cdata("DS_MAD", cmp.Or(ds.template.text("DS_MAD"), "-"))
	d.cdata("TM_MAD", cmp.Or(ds.template.text("TM_MAD"), "-"))
	d.ids("IMAGES", ds.images)
}

func (s *Server) addDatastore(r resource, kind int) *datastore {
	if kind == imageDatastore {
		r.template.set("CLONE_TARGET", "SYSTEM")
		r.template.set("LN_TARGET", "NONE")
	}
	// Whatever the umask, the group may use a new datastore.
	r.bits[3] = true
	return s.datastores.add(r.name, &datastore{resource: r, kind: kind, images: set{}})
}

// addStockDatastores gives a zone those of a fresh installation.
func (s *Server) addStockDatastores() {
	for _, kind := range []int{systemDatastore, imageDatastore, fileDatastore} {
		r := resource{ownership: ownedBy(s.users.items[0]), template: template{}, clusters: set{0: true}}
		r.name = []string{"default", "system", "files"}[kind]
		r.template.set("TM_MAD", "dummy")
		if kind != systemDatastore {
			r.template.set("DS_MAD", "dummy")
		}
		s.addDatastore(r, kind).isMeasured = true
	}
}

func (s *Server) datastoreAllocate(c *call) (any, error) {
	r, err := s.newResource(c)
	home, noCluster := s.clusters.get(max(c.int(1), 0))
	kind := map[string]int{
		"SYSTEM_DS": systemDatastore, "FILE_DS": fileDatastore, "BACKUP_DS": backupDatastore,
	}[r.template.text("TYPE")]
	err = cmp.Or(c.mustBeAdmin("CREATE", "DATASTORE", -1), err, noCluster, s.datastores.checkNewName(r.name),
		s.checkStorageDriver(r.template, "DS_MAD", kind != systemDatastore),
		s.checkStorageDriver(r.template, "TM_MAD", kind != backupDatastore))
	if err != nil {
		return nil, err
	}
	if driver := r.template.text("TM_MAD"); driver == "local" || driver == "ssh" {
		r.template.set("SHARED", "NO")
	}
	if r.template.text("SAFE_DIRS")+r.template.text("RESTRICTED_DIRS") == "" {
		r.template.set("SAFE_DIRS", "/var/tmp")
		r.template.set("RESTRICTED_DIRS", "/")
	}
	if kind == imageDatastore || kind == systemDatastore {
		r.template.set("DISK_TYPE", cmp.Or(r.template.text("DISK_TYPE"), "FILE"))
	}
	r.clusters = set{home.id: true}
	ds := s.addDatastore(r, kind)
	s.after(s.latency, func() { ds.isMeasured = true })
	return ds.id, nil
}

func (s *Server) checkStorageDriver(t template, key string, isNeeded bool) error {
	switch driver := t.text(key); {
	case !isNeeded:
	case driver == "":
		return fmt.Errorf("No %s in template.", key)
	case s.config.vectorWith(key+"_CONF", "NAME", driver) == nil:
		return fmt.Errorf("%s named %q is not defined in oned.conf", key, driver)
	default:
		settings := s.config.vectorWith(key+"_CONF", "NAME", driver)
		for required := range strings.SplitSeq(settings["REQUIRED_ATTRS"], ",") {
			if required != "" && t.text(required) == "" {
				return fmt.Errorf("Datastore template is missing the %q attribute or it's empty.", required)
			}
		}
	}
	return nil
}

// datastoreUpdate also notes the type that a datastore has got by default.
func (s *Server) datastoreUpdate(c *call, ds *datastore) error {
	err := datastoreKind.update(s, c, ds)
	if err == nil && ds.kind == imageDatastore {
		ds.template.set("TYPE", "IMAGE_DS")
	}
	return err
}

func (s *Server) datastoreEnable(c *call, ds *datastore) error {
	if ds.kind != systemDatastore {
		return errors.New("Only SYSTEM_DS can be disabled or enabled")
	}
	ds.isDisabled = !c.bool(1)
	return nil
}

// datastoreDelete does not look for VMs that run there.
func (s *Server) datastoreDelete(c *call, ds *datastore) error {
	if len(ds.images) > 0 {
		return refuse(codeAction, "Cannot delete datastore. Datastore %d is not empty.", ds.id)
	}
	return datastoreKind.delete(s, c, ds)
}

// systemDatastoreOf gives the lowest system datastore in a cluster that takes new VMs.
func (s *Server) systemDatastoreOf(cluster int) (id int, found bool) {
	for _, ds := range s.datastores.newestFirst() {
		if ds.kind == systemDatastore && ds.clusters[cluster] && !ds.isDisabled {
			id = ds.id
			found = true
		}
	}
	return id, found
}
