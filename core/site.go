package core

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"oneplan/core/secret"
	"oneplan/core/value"
)

// Version is a release of OpenNebula: major, minor and patch.
type Version [3]int

// AtLeast reports whether v is that release or a later one.
func (v Version) AtLeast(other Version) bool { return slices.Compare(v[:], other[:]) >= 0 }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }

// AdminID is the id of the oneadmin user and of the oneadmin group.
const AdminID ID = 0

// Caller is the user on whose behalf the cloud is read and written.
type Caller struct {
	Named
	// PrimaryGroup has no name if a token has chosen it.
	PrimaryGroup Named `json:"primary_group,omitzero"`
	Groups       []ID  `json:"groups,omitzero"`
	// GroupNames are those of Groups.
	GroupNames []string `json:"group_names,omitzero"`
	// Expires is when the caller's login token ends. It is zero for a password, and for a token that never does.
	Expires time.Time `json:"expires,omitzero"`
	// SecondFactor is the key of the one-time codes that Sunstone asks of this user. It is absent if there is none.
	SecondFactor value.Value `json:"second_factor,omitzero"`
	// NewPermissions are those that the server gives to what the caller creates.
	NewPermissions string `json:"new_permissions,omitzero"`
}

// IsAdmin reports whether the caller may see and do everything.
func (c Caller) IsAdmin() bool { return c.ID == AdminID || slices.Contains(c.Groups, AdminID) }

// Driver is a hypervisor driver of the server.
type Driver struct {
	LiveResize bool `json:"live_resize,omitzero"`
	// KeepsSnapshots says that a VM's system snapshots outlast a stop and a migration.
	KeepsSnapshots bool `json:"keeps_snapshots,omitzero"`
	// Threads is how many actions it works on at once in the whole zone; 0 stands for any number.
	Threads int `json:"threads,omitzero"`
	// OnePerHost says that it works on one action at a time on each host.
	OnePerHost bool `json:"one_per_host,omitzero"`
}

// AuthDriver is a way in which the server lets users sign in.
type AuthDriver struct {
	NeedsPassword bool `json:"needs_password,omitzero"`
	// ManagesGroups says that the driver sets a user's groups at each login, and ManagesAdmins whose admin the user is.
	ManagesGroups bool `json:"manages_groups,omitzero"`
	ManagesAdmins bool `json:"manages_admins,omitzero"`
}

// Zone is a zone of the cloud. It is reachable if the operator has given its endpoint.
type Zone struct {
	Named
	Reachable bool `json:"reachable,omitzero"`
}

// TimeZoneVariable is the environment variable that gives Site.TimeZone.
const TimeZoneVariable = "ONEPLAN_SERVER_TIME_ZONE"

// Site is one zone of a cloud: who is asking, and the server's settings that plans depend on.
type Site struct {
	// Cloud names the cloud that plans and runs belong to.
	Cloud    string `json:"cloud,omitzero"`
	Endpoint string `json:"endpoint,omitzero"`
	// Federation is the same in all zones of one cloud, whatever they are called here.
	Federation string `json:"federation,omitzero"`
	Zone       ID     `json:"zone"`
	// Zones lists all of them, this one too.
	Zones   []Zone  `json:"zones,omitzero"`
	Version Version `json:"version,omitzero"`
	Caller  Caller  `json:"caller,omitzero"`
	// Executor is set if the caller is one of a server's operators, who plan and apply with that user's rights.
	Executor *Caller `json:"executor,omitzero"`
	// IsHA says that the zone has several servers, of which the endpoint may be a follower.
	IsHA bool `json:"is_ha,omitzero"`

	// Encrypted and Restricted hold template paths, as "KEY" or "SECTION/KEY".
	Encrypted  map[Kind][]string `json:"encrypted,omitzero"`
	Restricted map[Kind][]string `json:"restricted,omitzero"`
	// ExtraLimits are the limits of VM quota entries beyond the stock ones.
	ExtraLimits []Key                 `json:"extra_limits,omitzero"`
	Drivers     map[string]Driver     `json:"drivers,omitzero"`
	AuthDrivers map[string]AuthDriver `json:"auth_drivers,omitzero"`
	// StorageDrivers lists those that datastores can have, under DS_MAD and TM_MAD.
	StorageDrivers map[string][]string `json:"storage_drivers,omitzero"`
	// DatastoreDrivers holds what each DS_MAD requires.
	DatastoreDrivers map[string]DatastoreDriver `json:"datastore_drivers,omitzero"`
	AllowsETHUpdates bool                       `json:"allows_eth_updates,omitzero"`
	// MACPrefix starts the hardware addresses that the server derives from IPv4 ones. It is empty if it derives none.
	MACPrefix  string `json:"mac_prefix,omitzero"`
	HasOneGate bool   `json:"has_one_gate,omitzero"`
	// NamesIgnoreCase says that the database takes names for the same if they differ only in case or accents.
	NamesIgnoreCase bool `json:"names_ignore_case,omitzero"`
	// LastTime is the latest that the database can store for a scheduled action. It is zero if there is no limit.
	LastTime time.Time `json:"last_time,omitzero"`
	// TimeZone is that of the front end's clock, by which the server counts the days of a scheduled action.
	// It is nil unless the operator has given it.
	TimeZone *time.Location `json:"-"`
	// VMLog is the path of a VM's log on the front end, with %d for its id.
	VMLog string `json:"vm_log,omitzero"`

	// IsMasked says that the objects have come from a server which has put value.Masked in the place of each secret.
	IsMasked bool `json:"-"`
	// SecretKeys and BootDelay are the operator's settings, not the server's.
	SecretKeys secret.Keys `json:"secret_keys,omitzero"`
	// BootDelay is how long a guest that reports nothing is given to boot.
	BootDelay time.Duration `json:"boot_delay,omitzero"`
}

// Actor gives the user as whom the cloud is read and written: the caller or, for an operator, the executor.
func (s *Site) Actor() Caller { return *cmp.Or(s.Executor, &s.Caller) }

// RefTo refers to an object of this zone.
func (s *Site) RefTo(kind Kind, named Named) Ref {
	return Ref{Zone: s.Zone, Kind: kind, ID: named.ID, Name: named.Name}
}

// ZoneName gives the name of a zone, or else its id.
func (s *Site) ZoneName(id ID) string {
	for _, zone := range s.Zones {
		if zone.ID == id {
			return zone.Name
		}
	}
	return id.String()
}

// ZoneLabel is how a front end calls this zone: by its name, if it has to be told from others.
func (s *Site) ZoneLabel() string {
	if len(s.Zones) > 1 {
		return s.ZoneName(s.Zone)
	}
	return s.Zone.String()
}

// ReachableZones lists those between which a front end can switch.
func (s *Site) ReachableZones() []Zone {
	return slices.DeleteFunc(slices.Clone(s.Zones), func(zone Zone) bool { return !zone.Reachable })
}

// Encrypts reports whether the server stores that field of such objects encrypted.
func (s *Site) Encrypts(kind Kind, f Field) bool {
	// Every text of every object comes here, so the path is put together only where its end fits.
	key := f.Key.ServerName()
	if f.Section == SectionOther {
		return slices.Contains(s.Encrypted[kind], templatePath(f))
	}
	return slices.ContainsFunc(s.Encrypted[kind], func(path string) bool {
		return strings.HasSuffix(path, key) && path == templatePath(f)
	})
}

// Restricts reports whether that field of such objects is closed to the caller.
func (s *Site) Restricts(kind Kind, f Field) bool {
	path := templatePath(f)
	section, _, _ := strings.Cut(path, "/")
	isClosed := slices.Contains(s.Restricted[kind], path) ||
		f.Section == SectionOther && slices.Contains(s.Restricted[kind], section)
	return isClosed && !s.Caller.IsAdmin()
}

func templatePath(f Field) string {
	if f.Section == SectionOther {
		key, _ := ParseSectionKey(f.Key)
		return strings.TrimSuffix(key.Name+"/"+key.Key, "/")
	}
	if f.Section == SectionTags || f.Section == SectionExtra || f.Section == "" {
		return f.Key.ServerName()
	}
	return f.Section.ServerName() + "/" + f.Key.ServerName()
}

// DatastoreDriver is what the server requires of the datastores that have one driver.
type DatastoreDriver struct {
	// RequiredKeys must be in a datastore's template.
	RequiredKeys []string `json:"required_keys,omitzero"`
	// PersistentOnly says that all its images must be persistent.
	PersistentOnly bool `json:"persistent_only,omitzero"`
}
