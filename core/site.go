package core

import (
	"fmt"
	"slices"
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
	PrimaryGroup ID
	Groups       []ID
}

// IsAdmin reports whether the caller may see and do everything.
func (c Caller) IsAdmin() bool { return c.ID == AdminID || slices.Contains(c.Groups, AdminID) }

// Driver is a hypervisor driver of the server.
type Driver struct {
	LiveResize bool
}

// Site is one zone of a cloud: who is asking, and the server's settings that plans depend on.
type Site struct {
	// Cloud names the cloud that plans and runs belong to.
	Cloud    string
	Endpoint string
	Zone     ID
	Version  Version
	Caller   Caller

	// Encrypted and Restricted hold template paths, as "KEY" or "SECTION/KEY".
	Encrypted  map[Kind][]string
	Restricted []string
	// ExtraLimits are the limits of VM quota entries beyond the stock ones.
	ExtraLimits      []Key
	Drivers          map[string]Driver
	AllowsETHUpdates bool
	HasOneGate       bool
}

// Encrypts reports whether the server stores that field of such objects encrypted.
func (s *Site) Encrypts(kind Kind, f Field) bool {
	return slices.Contains(s.Encrypted[kind], templatePath(f))
}

// Restricts reports whether that field of a VM is closed to the caller.
func (s *Site) Restricts(f Field) bool {
	return !s.Caller.IsAdmin() && slices.Contains(s.Restricted, templatePath(f))
}

func templatePath(f Field) string {
	if f.Section == SectionTags || f.Section == "" {
		return f.Key.ServerName()
	}
	return f.Section.ServerName() + "/" + f.Key.ServerName()
}
