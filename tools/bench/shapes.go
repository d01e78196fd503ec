package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"time"

	"oneplan/core/kinds"
	"oneplan/test/onetest"
)

// shape is a cloud that is large in another way than by the count of its VMs.
type shape struct {
	name, kind string
	count      int
	add        func(f *onetest.Fixture, name string)
	// pool is the call that lists the objects, with its arguments.
	pool []any
}

var shapes = []shape{
	{"VMs with 64 KB of context", "vm", 300, func(f *onetest.Fixture, name string) {
		script := strings.Repeat("apt-get install -y nginx && systemctl enable --now nginx; echo a=b\n", 980)
		f.Must("one.vm.allocate", "NAME="+name+` CPU=1 MEMORY=1 CONTEXT=[START_SCRIPT="`+script+`"]`, true)
	}, []any{"one.vmpool.infoextended", -2, -1, -1, -1}},
	{"users", "user", 2000, func(f *onetest.Fixture, name string) {
		f.Must("one.user.allocate", name, "password", "", []int{f.Group})
	}, []any{"one.userpool.info"}},
	{"networks", "network", 500, func(f *onetest.Fixture, name string) {
		f.Must("one.vn.allocate", "NAME="+name+"\nVN_MAD=dummy\nBRIDGE=br0\nAR=[TYPE=ETHER,SIZE=100]", -1)
	}, []any{"one.vnpool.info", -2, -1, -1}},
}

// cleaner runs what a fixture leaves to be done at its end.
type cleaner struct {
	*bench
	calls []func()
}

func (c *cleaner) Cleanup(plannedCall func()) { c.calls = append(c.calls, plannedCall) }

// measureShapes deletes its objects afterwards.
func (b *bench) measureShapes() {
	if !b.only.MatchString("shapes") {
		return
	}
	for _, shape := range shapes {
		what := fmt.Sprint(", ", shape.count, " ", shape.name)
		end := &cleaner{bench: b}
		f := onetest.NewFixture(end, b.Server, "shape-")
		for n := range shape.count {
			shape.add(f, fmt.Sprint(f.Prefix, n))
		}
		pool := func() cost { return b.download(shape.pool[0].(string), shape.pool[1:]...) }
		b.compare("shapes: list"+what, 0, b.job("shape-0", "list", shape.kind), pool)
		b.compare("shapes: export"+what, 0, b.job("shape-0", "export", shape.kind), pool)
		b.keepOutput("shape.hcl")
		b.compare("shapes: plan that"+what, 0, b.job("No changes", "plan", "shape.hcl"), pool)
		b.compare("shapes: observe"+what, 0, b.job("Observed", "observe"), pool)
		b.overSlowLine("shapes: plan that"+what, 0, b.job("No changes", "plan", "shape.hcl"))
		for _, plannedCall := range slices.Backward(end.calls) {
			plannedCall()
		}
	}
}

// measureOtherCommands times those that have no bare calls to compare with.
func (b *bench) measureOtherCommands(size int) {
	for _, name := range kinds.All.Names() {
		b.compare("other: list "+string(name), size, b.job("", "list", string(name)), nil)
	}
	b.compare("other: export all kinds", size, b.job("vm-00000", "export"), nil)
	b.compare("other: problems", size, b.job("", "problems"), nil)
	b.compare("other: validate", size, b.job("", "validate", "one.hcl"), nil)
	b.compare("other: plans", size, b.job("", "plans"), nil)
	b.compare("other: clouds", size, b.job("", "clouds"), nil)
	b.write("same.hcl", `vm "vm-00000" { tags = { TEAM = "team-0" } }`)
	b.compare("other: drift", size, b.job("", "drift", "same.hcl"), nil)
	b.compare("other: set one tag, and undo it", size, func() cost {
		set := b.run("history.db", "1 changed", "set", "vm", "--auto-approve", "vm-00000", "tags.B=1")
		set.time += b.run("history.db", "1 changed", "undo", "--auto-approve", "last").time
		return set
	}, nil)
}

// overSlowLine runs a job with 20 ms added to each call, as over a VPN. The same job without that stands in the place
// of the bare calls.
func (b *bench) overSlowLine(name string, size int, job func() cost) {
	const latency = 20 * time.Millisecond
	direct := b.URL
	server := must(url.Parse(direct))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: server.Scheme, Host: server.Host})
	line := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		proxy.ServeHTTP(w, r)
	}))
	defer line.Close()
	b.compare(name+", 20 ms a call beside none", size, func() cost {
		b.URL = line.URL + server.Path
		defer func() { b.URL = direct }()
		return job()
	}, job)
}
