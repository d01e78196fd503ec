package onetest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/antchfx/xmlquery"
)

// states gives the server's STATE and LCM_STATE for each word, and the action that leads there from running.
var states = map[string]struct{ numbers, action string }{
	"pending":    {"1/0", ""},
	"hold":       {"2/0", ""},
	"running":    {"3/3", ""},
	"stopped":    {"4/0", "stop"},
	"suspended":  {"5/0", "suspend"},
	"poweroff":   {"8/0", "poweroff"},
	"undeployed": {"9/0", "undeploy"},
	"done":       {"6/0", "terminate"},
}

// VM says how to make a test VM. Template lines replace the usual ones of the same name.
type VM struct {
	Name, State string
	Template    []string
}

// AddVMs gives ann the VMs, each in its state, and returns their ids. A pending one fits no host.
func (f *Fixture) AddVMs(vms ...VM) []int {
	ids := make([]int, len(vms))
	for i, vm := range vms {
		ids[i] = f.Must("one.vm.allocate", f.template(vm), vm.State != "pending")
		f.Must("one.vm.chown", ids[i], f.User, f.Group)
		if vm.State != "hold" && vm.State != "pending" {
			f.Must("one.vm.deploy", ids[i], f.Host, false, f.Datastore, "")
		}
	}
	for i, vm := range vms {
		if action := states[vm.State].action; action != "" {
			f.AwaitState(ids[i], "running")
			f.Must("one.vm.action", action, ids[i])
		}
	}
	for i, vm := range vms {
		f.AwaitState(ids[i], vm.State)
	}
	return ids
}

// AddTemplate gives the admin a template for VMs like those of AddVMs, and returns its id. Anyone may use it.
func (f *Fixture) AddTemplate(name string, lines ...string) int {
	return f.share("template", f.Must("one.template.allocate", f.template(VM{Name: name, Template: lines})))
}

// share lets everyone use an object, and gives its id.
func (f *Fixture) share(kind string, id int) int {
	f.Must("one."+kind+".chmod", id, 1, 1, 0, 0, 0, 0, 1, 0, 0)
	return id
}

// AddImageStore gives the fixture's cluster a datastore for disks or for files, and returns its id.
func (f *Fixture) AddImageStore(name string, forFiles bool) int {
	kind := "IMAGE_DS"
	if forFiles {
		kind = "FILE_DS"
	}
	id := f.Must("one.datastore.allocate",
		fmt.Sprintf("NAME=%q\nTYPE=%s\nDS_MAD=dummy\nTM_MAD=dummy", f.Prefix+name, kind), f.Cluster)
	f.Await("TOTAL_MB[.!='0']/../ID", strconv.Itoa(id), "one.datastore.info", id)
	return id
}

// AddImage gives the admin an image that is ready, and returns its id. Anyone may use it.
func (f *Fixture) AddImage(name string, datastore int, lines ...string) int {
	id := f.Must("one.image.allocate", fmt.Sprintf("NAME=%q\n%s", f.Prefix+name, strings.Join(lines, "\n")), datastore)
	f.Await("STATE", "1", "one.image.info", id)
	return f.share("image", id)
}

func (f *Fixture) template(vm VM) string {
	host := f.Host
	if vm.State == "pending" {
		host = 999_999
	}
	lines := map[string]string{}
	for _, line := range append([]string{
		fmt.Sprintf("NAME=%q", f.Prefix+vm.Name),
		"CPU=0.1",
		"VCPU=1",
		"MEMORY=128",
		"DISK=[TYPE=fs,SIZE=100,FORMAT=raw]",
		fmt.Sprintf("NIC=[NETWORK_ID=%d]", f.Network), "OS=[ARCH=x86_64]", "CONTEXT=[NETWORK=YES,ROLE=web]",
		fmt.Sprintf(`SCHED_REQUIREMENTS="ID=%d"`, host),
	}, vm.Template...) {
		name, value, _ := strings.Cut(line, "=")
		lines[name] = line
		if value == "" {
			delete(lines, name)
		}
	}
	return strings.Join(slices.Sorted(maps.Values(lines)), "\n")
}

// State gives a VM's state as a word or, if it is between states, as the server's numbers.
func (f *Fixture) State(id int) string {
	root, err := f.Read("one.vm.info", id)
	if err != nil {
		f.t.Fatal(err)
	}
	numbers := root.SelectElement("STATE").InnerText() + "/" + root.SelectElement("LCM_STATE").InnerText()
	for word, state := range states {
		if state.numbers == numbers {
			return word
		}
	}
	return numbers
}

// AwaitState waits until State gives that.
func (f *Fixture) AwaitState(id int, want string) {
	err := Eventually(Patience, func() error {
		if got := f.State(id); got != want {
			return fmt.Errorf("VM %d is %s, want %s", id, got, want)
		}
		return nil
	})
	if err != nil {
		f.t.Fatal(err)
	}
}

// Values gives every value in an object's templates by its path, decrypted.
func (f *Fixture) Values(kind string, id int) map[string]string {
	root, err := f.Read("one."+kind+".info", id, true)
	if err != nil {
		f.t.Fatal(err)
	}
	values := map[string]string{}
	for _, leaf := range xmlquery.Find(root, "(TEMPLATE|USER_TEMPLATE)//*[not(*)]") {
		path := leaf.Data
		for above := leaf.Parent; above != root; above = above.Parent {
			path = above.Data + "/" + path
		}
		values[path] += leaf.InnerText()
	}
	return values
}

// Differences lists the paths at which two sets of values differ.
func Differences(before, after map[string]string) []string {
	var paths []string
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		old, had := before[path]
		current, has := after[path]
		if old != current || had != has {
			paths = append(paths, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// NoBootDelay is for the clients of tests in which no guest takes time to boot.
var NoBootDelay = new(time.Duration)
