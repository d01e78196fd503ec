package onetest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Patience is how long a server may take to get somewhere.
const Patience = 2 * time.Minute

// Fixture is a test's own corner of a server: a cluster "home" with a host "node", a system
// datastore "store" and a network "lan", and a group "team" with its user "ann". Every name has
// Prefix before it, and nothing without the prefix is touched.
type Fixture struct {
	Server
	Prefix string
	t      Cleaner

	Cluster, Host, Datastore, Network, Group, User int
	// Master is set if the server is a federation's slave. It is the zone that has the accounts, as NAME=ENDPOINT.
	Master string
}

// NewFixture creates the objects, and deletes all that has the prefix when the test ends.
func NewFixture(t Cleaner, server Server, prefix string) *Fixture {
	f := &Fixture{Server: server, Prefix: prefix, t: t}
	t.Cleanup(f.remove)
	f.Cluster = f.Must("one.cluster.allocate", prefix+"home")
	f.Datastore = f.Must("one.datastore.allocate", fmt.Sprintf("NAME=%q\nTYPE=SYSTEM_DS\nTM_MAD=dummy", prefix+"store"),
		f.Cluster)
	f.Host = f.Must("one.host.allocate", prefix+"node", "dummy", "dummy", f.Cluster)
	f.Network = f.AddNetwork("lan", "192.0.2.10", "100")
	f.Group = f.Must("one.group.allocate", prefix+"team")
	f.joinFederation()
	const usersGroup = 1 // which may create VMs
	f.User = f.Must("one.user.allocate", prefix+"ann", "ann-password", "", []int{f.Group, usersGroup})
	f.Await("STATE", "2", "one.host.info", f.Host)

	f.Await("TOTAL_MB[.!='0']/../TYPE", "1", "one.datastore.info", f.Datastore)
	return f
}

// AddNetwork gives the fixture's cluster a network that is ready, and returns its id. Anyone may use it.
func (f *Fixture) AddNetwork(name, first, size string) int {
	const form = "NAME=%q\nVN_MAD=dummy\nBRIDGE=br0\nDNS=\"192.0.2.1\"\nAR=[TYPE=IP4,IP=%q,SIZE=%s]"
	id := f.Must("one.vn.allocate", fmt.Sprintf(form, f.Prefix+name, first, size), f.Cluster)
	f.Await("STATE", "1", "one.vn.info", id)
	return f.share("vn", id)
}

// Bare gives a fixture that has no objects and no prefix, and deletes nothing.
func Bare(t Cleaner, server Server) *Fixture { return &Fixture{Server: server, t: t} }

// UserSession gives ann's credentials.
func (f *Fixture) UserSession() string { return f.Prefix + "ann:ann-password" }

// Must makes a call that has to succeed, and gives the id that it returns.
func (f *Fixture) Must(method string, args ...any) int {
	result, err := f.Call(method, args...)
	if err != nil {
		f.t.Fatal(err)
	}
	f.AwaitOwnCopy(method)
	id, _ := strconv.Atoi(result)
	return id
}

// Absent is what Text gives for a path that leads nowhere.
const Absent = "(absent)"

// Text gives the text at an XPath in a call's result.
func (s Server) Text(path, method string, args ...any) (string, error) {
	root, err := s.Read(method, args...)
	if err != nil {
		return "", err
	}
	if node := root.SelectElement(path); node != nil {
		return node.InnerText(), nil
	}
	return Absent, nil
}

// Await waits until an XPath in a call's result has that text.
func (f *Fixture) Await(path, want, method string, args ...any) {
	err := Eventually(Patience, func() error {
		got, err := f.Text(path, method, args...)
		if err == nil && got != want {
			err = fmt.Errorf("%s %v: %s is %q, want %q", method, args, path, got, want)
		}
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
}

// AwaitFollower waits until the follower, if there is one, has all that the leader has by now.
func (f *Fixture) AwaitFollower() {
	if f.Follower == "" {
		return
	}
	// A document is nothing that the product reads, so no scenario sees it come and go.
	const unusedType = 9999
	mark := NewPrefix()
	id := f.Must("one.document.allocate", "NAME="+mark, unusedType)
	Bare(f.t, Server{URL: f.Follower, Session: f.Session}).Await("NAME", mark, "one.document.info", id)
	f.Must("one.document.delete", id)
}

// pools gives each kind's listing, in an order in which the objects can be deleted.
var pools = []struct {
	kind string
	args []any
}{
	{"backupjob", []any{-2, -1, -1}},
	{"vm", []any{-2, -1, -1, -1}}, {"vmgroup", []any{-2, -1, -1}}, {"template", []any{-2, -1, -1}},
	{"host", nil}, {"vn", []any{-2, -1, -1}}, {"secgroup", []any{-2, -1, -1}}, {"image", []any{-2, -1, -1}},
	{"vdc", nil}, {"datastore", nil}, {"cluster", nil}, {"user", nil}, {"group", nil},
}

// IDs lists the objects of a kind whose names pass the test.
func (f *Fixture) IDs(kind string, test func(name string) bool) (ids []int) {
	for _, pool := range pools {
		if pool.kind != kind {
			continue
		}
		root, err := f.Read("one."+kind+"pool.info", pool.args...)
		if err != nil {
			f.t.Fatal(err)
		}
		for _, name := range root.SelectElements("*/NAME") {
			id, err := strconv.Atoi(name.Parent.SelectElement("ID").InnerText())
			if err == nil && test(name.InnerText()) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// ID finds the first of the fixture's objects of that kind and name.
func (f *Fixture) ID(kind, name string) int {
	ids := f.IDs(kind, func(found string) bool { return found == f.Prefix+name })
	if len(ids) == 0 {
		f.t.Fatal("there is no ", kind, " ", f.Prefix+name)
	}
	return ids[0]
}

func (f *Fixture) remove() {
	const forcedDelete = 3
	for _, pool := range pools {
		// What is newer can depend on what is older, as a reservation does on its network.
		ids := f.IDs(pool.kind, func(name string) bool { return strings.HasPrefix(name, f.Prefix) })
		slices.Sort(ids)
		for _, id := range slices.Backward(ids) {
			if pool.kind == "vm" {
				f.Must("one.vm.unlock", id)
				f.Must("one.vm.recover", id, forcedDelete)
				continue
			}
			f.letGo(pool.kind, id)
			// The VMs take a moment to go.
			err := Eventually(Patience/4, func() error { _, err := f.Call("one."+pool.kind+".delete", id); return err })
			if err != nil {
				f.t.Fatal(err)
			}
		}
	}
}

// letGo lifts an object's lock, and releases the addresses that a network has on hold.
func (f *Fixture) letGo(kind string, id int) {
	if slices.Contains([]string{"backupjob", "vmgroup", "template", "vn", "image"}, kind) {
		f.Must("one."+kind+".unlock", id)
	}
	if kind != "vn" {
		return
	}
	network, err := f.Read("one.vn.info", id)
	if err != nil {
		f.t.Fatal(err)
	}
	for _, mac := range network.SelectElements("AR_POOL/AR/LEASES/LEASE[VM='-1']/MAC") {
		f.Must("one.vn.release", id, "LEASES=[MAC="+mac.InnerText()+"]")
	}
}
