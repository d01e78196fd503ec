package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"oneplan/test/onetest"
)

// classExample is relative to the checkout, where the benchmark runs.
const classExample = "examples/class/class.hcl"

// writeClass gives the example that many students, whose VMs stay on hold: the scheduler's pace is not measured here.
func (b *bench) writeClass(students int) {
	example := string(must(os.ReadFile(classExample)))
	b.write("class.hcl", strings.Replace(example, "template = var.course", "template = var.course\npending = true", 1))
	rows := []string{"login,email"}
	for n := range students {
		rows = append(rows, fmt.Sprintf("s%d,s%d@example.org", n, n))
	}
	b.write("students.csv", strings.Join(rows, "\n"))
}

func (b *bench) measureClass(students int, applies bool) {
	b.writeClass(students)
	values := []string{"class.hcl", "--var", "subnet=100.64.0.0/16", "--var", "course=class"}
	objects := 2*students + 5
	b.compare("plan a class", students, func() cost {
		return b.run("history.db", fmt.Sprint(objects, " to add"), append([]string{"plan"}, values...)...)
	}, nil)
	if !applies {
		return
	}
	apply := func() cost {
		defer b.run("history.db", fmt.Sprint(objects, " deleted"), "destroy", "last", "--auto-approve",
			"--allow-delete")
		args := append([]string{"apply", "--auto-approve", "--secrets-out", "passwords.csv"}, values...)
		return b.run("history.db", fmt.Sprint("succeeded: ", objects, " added"), args...)
	}
	b.compare("apply a class", students, apply, func() cost { return b.bareClass(students) })
}

// bareClass makes the same objects with the fewest calls, and deletes them afterwards.
func (b *bench) bareClass(students int) cost {
	const forcedDelete = 3

	const merge = 1

	const onHold = true

	const defaultDatastore = 1
	f := onetest.Bare(b, b.Server)
	users := make([]int, students)
	vms := make([]int, students)
	var group, rules, network, image, template int
	took := timed(func() {
		group = f.Must("one.group.allocate", "bare")
		rules = f.Must("one.secgroup.allocate", "NAME=bare\nRULE=[PROTOCOL=TCP,RULE_TYPE=INBOUND,RANGE=22]")
		network = f.Must("one.vn.allocate", fmt.Sprintf(
			"NAME=bare\nVN_MAD=fw\nSECURITY_GROUPS=%d\nAR=[TYPE=IP4,IP=\"100.64.0.10\",SIZE=%d]", rules, students), -1)
		image = f.Must("one.image.allocate", "NAME=bare\nTYPE=DATABLOCK\nSIZE=128", defaultDatastore)
		template = f.Must("one.template.allocate", fmt.Sprintf("NAME=bare\nCPU=0.1\nMEMORY=128\nDISK=[IMAGE_ID=%d]\n"+
			"NIC=[NETWORK_ID=%d]\nCONTEXT=[NETWORK=YES,SSH_PUBLIC_KEY=\"$USER[SSH_PUBLIC_KEY]\"]", image, network))
		f.Await("STATE", "1", "one.vn.info", network)
		f.Await("STATE", "1", "one.image.info", image)
		eachAtOnce(students, func(n int) error {
			name := "bare-" + strconv.Itoa(n)
			users[n] = f.Must("one.user.allocate", name, "a-password", "core", []int{group})
			f.Must("one.user.update", users[n], `EMAIL="s@example.org"`, merge)
			f.Must("one.user.quota", users[n], "VM=[VMS=2,MEMORY=2048]")
			vms[n] = f.Must("one.template.instantiate", template, name, onHold)
			_, err := b.Call("one.vm.chown", vms[n], users[n], group)
			return err
		})
	})
	b.callEach(vms, func(id int) (string, error) { return b.Call("one.vm.recover", id, forcedDelete) }, isDone)
	eachAtOnce(students, func(n int) error {
		_, err := b.Call("one.user.delete", users[n])
		return err
	})
	f.Must("one.template.delete", template)
	f.Must("one.image.delete", image)
	f.Must("one.vn.delete", network)
	f.Must("one.secgroup.delete", rules)
	f.Must("one.group.delete", group)
	return took
}
