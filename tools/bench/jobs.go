package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	isRunning = "<LCM_STATE>3</LCM_STATE>"
	isOff     = "<STATE>8</STATE>"
	isDone    = "<STATE>6</STATE>"
	active    = 3
)

func (b *bench) measureAll(size int, isLarge, isLargest bool) {
	job := b.job
	pool := func() cost { return b.download("one.vmpool.infoextended", -2, -1, -1, -1) }
	first := b.vms(-1)[0]
	b.write("one.hcl", fmt.Sprintf("vm \"vm-00000\" {\nid = %d\ntags = { A = 1 }\n}", first))
	b.compare("plan one VM by id", size, job("1 to change", "plan", "one.hcl"), func() cost {
		return b.download("one.vm.info", first)
	})
	b.measureOtherCommands(size)
	b.measureScreens(size)
	if !isLarge {
		return
	}
	b.write("team.hcl", "vms \"team\" {\nmatch = { tags = { TEAM = \"team-7\" } }\ntags = { A = 1 }\n}")
	b.compare("plan by tag", size, job(fmt.Sprint(size/teams, " to change"), "plan", "team.hcl"), pool)
	b.overSlowLine("plan by tag", size, job(" to change", "plan", "team.hcl"))
	b.compare("download in ranges of known ids", size, b.downloadInRanges, pool)
	b.compare("export", size, job(fmt.Sprintf(`vm "vm-%05d"`, size-1), "export", "vm"), pool)
	if b.only.MatchString("export") {
		b.keepOutput("export.hcl")
	}
	b.compare("list", size, job(fmt.Sprintf("vm-%05d", size-1), "list", "vm"), pool)
	b.measureObservations(size, pool)
	// Beyond that, the export and the plan file are larger than a file may be.
	const mostInOneFile = 75_000
	if size <= mostInOneFile {
		b.measureFiles(size, pool)
	}
	if isLargest {
		b.measureServer(size)
		b.measureHistory(size)
		b.measureWrites(size)
		b.measureAttaches(size)
		b.measureCreations(size)
	}
}

func (b *bench) measureFiles(size int, pool func() cost) {
	b.compare("plan the export", size, b.job("No changes", "plan", "export.hcl"), pool)
	b.overSlowLine("plan the export", size, b.job("No changes", "plan", "export.hcl"))
	b.write("all.hcl", "vms \"all\" {\nmatch = { name = \"*\" }\ntags = { A = 1 }\n}")
	all := fmt.Sprint(size, " to change")
	b.compare("write a plan file for all", size, b.job(all, "plan", "all.hcl", "--out", "all.json"), pool)
	b.writePolicies()
	b.compare("plan for all under 20 policies, beside the same without", size,
		b.job(all, "plan", "all.hcl", "--policy", "policies"), b.job(all, "plan", "all.hcl"))
	b.compare("show that file", size, b.job(all, "show", "all.json"), nil)
}

// measureObservations is of a cloud that has been observed before, and has not changed since.
func (b *bench) measureObservations(size int, pool func() cost) {
	history := sync.OnceValue(func() string {
		name := fmt.Sprint("observed", size, ".db")
		b.run(name, "Observed", "observe")
		return name
	})
	b.compare("observe", size, func() cost { return b.run(history(), "; 0 had to be stored", "observe") }, pool)
	b.compare("changes", size, func() cost { return b.run(history(), "Nothing has changed", "changes") }, pool)
}

func (b *bench) measureWrites(size int) {
	ids := b.vms(active)
	round := 0
	act := func(action, until string) cost {
		return b.callEach(ids, func(id int) (string, error) { return b.Call("one.vm.action", action, id) }, until)
	}
	apply := func(wish string) cost {
		b.write("fleet.hcl", fmt.Sprintf("vms \"fleet\" {\nmatch = { id = %s }\n%s\n}",
			strings.ReplaceAll(fmt.Sprint(ids), " ", ", "), wish))
		return b.run("history.db", fmt.Sprint("succeeded: ", len(ids), " changed"), "apply", "--auto-approve",
			"fleet.hcl")
	}
	thenResume := func(job func() cost) func() cost {
		return func() cost {
			defer act("resume", isRunning)
			return job()
		}
	}
	b.compare(fmt.Sprint("power off ", len(ids)), size,
		thenResume(func() cost { return apply(`desired_state = "poweroff"`) }),
		thenResume(func() cost { return act("poweroff", isOff) }))
	fresh := func() string {
		round++
		return fmt.Sprintf("r%d-%d", time.Now().Unix(), round)
	}
	b.compare(fmt.Sprint("change a context key on ", len(ids)), size,
		func() cost { return apply(fmt.Sprintf("context = { ROLE = %q }", fresh())) }, func() cost {
			const merge = 1
			role := fresh()
			return b.callEach(ids, func(id int) (string, error) {
				return b.Call("one.vm.updateconf", id, fmt.Sprintf("CONTEXT=[ROLE=%q]", role), merge)
			}, role, isRunning)
		})
}

// writePolicies writes 20 that are asked about each VM, and read different parts of it.
func (b *bench) writePolicies() {
	conditions := []string{
		`after != null && after.memory > %d * 1024 * 1024`,
		`try(before.tags.ENV, "") == "prod-%d" && (change.interrupts || change.loses_data)`,
		`after != null && try(after.tags.TEAM, "") == "closed-%d"`,
		`after != null && anytrue([for disk in after.disk : coalesce(disk.size, 0) > %d * 1024 * 1024])`,
		`startswith(change.name, "reserved-%d-")`,
	}
	var text strings.Builder
	for n := range 20 {
		when := fmt.Sprintf(conditions[n%len(conditions)], n+1)
		fmt.Fprintf(&text, "policy \"p%d\" {\nkind = \"vm\"\nwhen = %s\ndeny = \"No.\"\n}\n", n, when)
	}
	check(os.MkdirAll(filepath.Join(b.dir, "policies"), 0o700))
	b.write("policies/all.hcl", text.String())
}
