package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"oneplan/test/onetest"
)

// spareNetwork gives the id of a network that no VM of the cloud is on.
func (b *bench) spareNetwork() int {
	f := onetest.Bare(b, b.Server)
	if ids := f.IDs("vn", func(name string) bool { return name == "spare" }); len(ids) > 0 {
		return ids[0]
	}
	id := f.Must("one.vn.allocate", "NAME=spare\nVN_MAD=dummy\nBRIDGE=br1\nAR=[TYPE=IP4,IP=\"198.19.240.1\",SIZE=1000]",
		-1)
	f.Await("STATE", "1", "one.vn.info", id)
	return id
}

func (b *bench) measureAttaches(size int) {
	const secondNIC = 1
	ids := b.vms(active)
	nic := fmt.Sprintf("NIC=[NETWORK_ID=%d]", b.spareNetwork())
	thenDetach := func(job func() cost) func() cost {
		return func() cost {
			defer b.callEach(ids, func(id int) (string, error) { return b.Call("one.vm.detachnic", id, secondNIC) },
				isRunning)
			return job()
		}
	}
	args := append([]string{"set", "vm", "--auto-approve", "nic.network=spare"},
		strings.Fields(strings.Trim(fmt.Sprint(ids), "[]"))...)
	b.compare(fmt.Sprint("attach a NIC to ", len(ids)), size,
		thenDetach(func() cost {
			return b.run("history.db", fmt.Sprint("succeeded: ", len(ids), " changed"), args...)
		}),
		thenDetach(func() cost {
			return b.callEach(ids, func(id int) (string, error) { return b.Call("one.vm.attachnic", id, nic) },
				isRunning)
		}))
}

// measureCreations has the scheduler place the new VMs, and waits until they run.
func (b *bench) measureCreations(size int) {
	const forcedDelete = 3
	const onHold = false
	f := onetest.Bare(b, b.Server)
	template := f.Must("one.template.allocate",
		fmt.Sprintf("NAME=blank-%d\nCPU=0.01\nMEMORY=16\nNIC=[NETWORK_ID=%d]\nCONTEXT=[NETWORK=YES]", time.Now().Unix(),
			b.spareNetwork()))
	defer f.Must("one.template.delete", template)
	old := b.vms(active)
	thenDelete := func(job func() cost) func() cost {
		return func() cost {
			took := job()
			created := slices.DeleteFunc(b.vms(active), func(id int) bool { return slices.Contains(old, id) })
			b.callEach(created, func(id int) (string, error) { return b.Call("one.vm.recover", id, forcedDelete) },
				isDone)
			return took
		}
	}
	args := []string{"set", "vm", "--auto-approve", fmt.Sprint("template=", template)}
	for n := range runningVMs {
		args = append(args, fmt.Sprint("new-", n))
	}
	b.compare(fmt.Sprint("create ", runningVMs), size,
		thenDelete(func() cost {
			return b.run("history.db", fmt.Sprint("succeeded: ", runningVMs, " added"), args...)
		}),
		thenDelete(func() cost {
			ids := make([]int, runningVMs)
			return timed(func() {
				eachAtOnce(runningVMs, func(n int) error {
					id, err := b.Call("one.template.instantiate", template, fmt.Sprint("new-", n), onHold)
					ids[n], _ = strconv.Atoi(id)
					return err
				})
				b.awaitAll(ids, isRunning)
			})
		}))
}
