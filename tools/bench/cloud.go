package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"oneplan/test/onetest"
)

const (
	runningVMs    = 200
	vmsPerNetwork = 250
	teams         = 50
	callsAtOnce   = 4

	vmTemplate = `NAME="vm-%05d"
CPU=0.01
VCPU=1
MEMORY=16
OS=[ARCH="x86_64",MACHINE="q35",BOOT="disk0"]
GRAPHICS=[TYPE="VNC",LISTEN="127.0.0.1"]
DISK=[TYPE="fs",SIZE=10,FORMAT="raw"]
NIC=[NETWORK_ID=%d]
CONTEXT=[NETWORK="YES",SET_HOSTNAME="$NAME",ROLE="web",SSH_PUBLIC_KEY="ssh-ed25519 %s ops"]
TEAM="team-%d"`
)

// Fatal and Cleanup let the fixture's helpers be used. The cloud stays, for the next run.
func (*bench) Fatal(args ...any) { log.Panic(args...) }
func (*bench) Cleanup(func())    {}

var vmID = regexp.MustCompile(`<VM><ID>(\d+)</ID>`)

// vms lists the ids of those in a state, in order; -1 stands for all.
func (b *bench) vms(state int) (ids []int) {
	for _, match := range vmID.FindAllStringSubmatch(must(b.Call("one.vmpool.info", -2, -1, -1, state)), -1) {
		ids = append(ids, must(strconv.Atoi(match[1])))
	}
	slices.Sort(ids)
	return ids
}

// growTo adds VMs until there are so many, and gives how many there were. The first ones run; the others stay on hold.
func (b *bench) growTo(size int) (had int) {
	f := onetest.Bare(b, b.Server)
	had = len(b.vms(-1))
	if had == 0 {
		f.Must("one.datastore.update", 0, `TM_MAD="dummy"`, 1)
		host := f.Must("one.host.allocate", "fill", "dummy", "dummy", -1)
		f.Must("one.host.update", host, "RESERVED_CPU=-100000\nRESERVED_MEM=-999999999", 1)
		f.Await("STATE", "2", "one.host.info", host)
	}
	var network int
	for n := had; n < size; n++ {
		if n == had || n%vmsPerNetwork == 0 {
			log.Printf("Making VM %d of %d", n, size)
			subnet := n / vmsPerNetwork
			network = f.Must("one.vn.allocate",
				fmt.Sprintf("NAME=fill-%d\nVN_MAD=dummy\nBRIDGE=br0\nAR=[TYPE=IP4,IP=\"198.%d.%d.1\",SIZE=%d]", n,
					18+subnet/256, subnet%256, vmsPerNetwork), -1)
			f.Await("STATE", "1", "one.vn.info", network)
		}
		id := f.Must("one.vm.allocate", fmt.Sprintf(vmTemplate, n, network, strings.Repeat("A", 68), n%teams), true)
		if n < runningVMs {
			f.Must("one.vm.deploy", id, f.ID("host", "fill"), false, -1, "")
			f.AwaitState(id, "running")
		}
	}
	return had
}

// download makes a call and decodes nothing.
func (b *bench) download(method string, args ...any) cost {
	return timed(func() { check(b.Send(io.Discard, method, args...)) })
}

// downloadInRanges is the least that the pool can take. No client can do it so: it needs the ids beforehand.
func (b *bench) downloadInRanges() cost {
	const vmsPerRange = 500
	ranges := slices.Collect(slices.Chunk(b.vms(-1), vmsPerRange))
	return timed(func() {
		eachAtOnce(len(ranges), func(n int) error {
			ids := ranges[n]
			return b.Send(io.Discard, "one.vmpool.infoextended", -2, ids[0], ids[len(ids)-1], -1)
		})
	})
}

// callEach makes one call for each VM, four at once, and waits until all VMs show each of the texts.
func (b *bench) callEach(ids []int, call func(id int) (string, error), texts ...string) cost {
	return timed(func() {
		eachAtOnce(len(ids), func(n int) error {
			_, err := call(ids[n])
			return err
		})
		b.awaitAll(ids, texts...)
	})
}

func eachAtOnce(count int, call func(n int) error) {
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	for n := range count {
		calls.Go(func() error { return call(n) })
	}
	check(calls.Wait())
}

func (b *bench) awaitAll(ids []int, texts ...string) {
	list := strings.Trim(strings.ReplaceAll(fmt.Sprint(ids), " ", ","), "[]")
	check(onetest.Eventually(10*time.Minute, func() error {
		pool, err := b.Call("one.vmpool.infoset", list, true)
		if err == nil && slices.ContainsFunc(texts, func(text string) bool {
			return strings.Count(pool, text) != len(ids)
		}) {
			err = errors.New("the VMs have not settled")
		}
		return err
	}))
}
