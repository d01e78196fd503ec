package plan

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// Checks tell whether the service in a guest is healthy. Those that are zero are not made.
type Checks struct {
	// TCP and HTTP are ports of the VM's own address. Path is what is asked for on the second.
	TCP  int         `json:"tcp,omitempty"`
	HTTP int         `json:"http,omitempty"`
	Path value.Value `json:"path,omitzero"`
	// Exec is a command that the guest's agent runs.
	Exec value.Value `json:"exec,omitzero"`
}

// HasSecrets reports whether the path or the command holds one.
func (c Checks) HasSecrets() bool { return c.Path.IsSecret() || c.Exec.IsSecret() }

// EachText visits the values that can hold a secret.
func (c *Checks) EachText(visit func(core.Field, *value.Value)) {
	visit(core.HTTPCheck, &c.Path)
	visit(core.ExecCheck, &c.Exec)
}

// AllChecks gives those of the change's steps and of its wait_for block.
func (c Change) AllChecks() (all []*Checks) {
	if c.WaitFor != nil {
		all = append(all, &c.WaitFor.Checks)
	}
	for _, step := range c.Steps {
		if step.Guest != nil {
			all = append(all, &step.Guest.Checks)
		}
	}
	return all
}

var pathForm = regexp.MustCompile(`^/[!-"$-~]{0,1000}$`)

// IsHTTPPath reports whether an http check can ask for that path.
func IsHTTPPath(text string) bool { return pathForm.MatchString(text) }

// Connects reports whether a check opens a connection to the guest.
func (c Checks) Connects() bool { return c.TCP != 0 || c.HTTP != 0 }

// Names gives each check in a few words.
func (c Checks) Names() (names []string) {
	if c.TCP != 0 {
		names = append(names, fmt.Sprint("tcp ", c.TCP))
	}
	if c.HTTP != 0 {
		names = append(names, fmt.Sprintf("http %d%s", c.HTTP, c.Path))
	}
	if !c.Exec.IsAbsent() {
		names = append(names, "exec "+value.UnitText.Show(c.Exec))
	}
	return names
}

// LeasesField holds the addresses that the server has leased to a guest, with blanks between them.
var LeasesField = core.Field{Key: "leases"}

// LeasesOf gives those addresses, in the order of the NICs.
func LeasesOf(guest core.Object) (addresses []netip.Addr) {
	for text := range strings.FieldsSeq(guest.Value(LeasesField).Reveal()) {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// The fields that tell of the last command that a guest's agent was given. Its output is never read.
var (
	ExecCommand = core.Field{Section: SectionExec, Key: "COMMAND"}
	ExecStatus  = core.Field{Section: SectionExec, Key: "STATUS"}
	ExecCode    = core.Field{Section: SectionExec, Key: "RETURN_CODE"}
)

// SectionExec holds those fields.
const SectionExec core.Section = "qemu_ga_exec"

// The calls of an exec check. No plan has them as steps.
const (
	OpExec       Op = "run a command"
	OpCancelExec Op = "cancel the command"
)

// ChecksGuest reports whether a step of the change checks the guest's health.
func (c Change) ChecksGuest(by func(Checks) bool) bool {
	return c.LastIndex(func(step Step) bool { return step.Guest != nil && by(step.Guest.Checks) }) >= 0
}
