package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/planfile"
	"oneplan/store"
)

const pastRuns = 100

// measureHistory compares two histories of as many runs: of ten VMs each, and of all. The short one stands in the
// place of the bare calls.
func (b *bench) measureHistory(size int) {
	past := func(name, pattern string) func() string {
		return sync.OnceValue(func() string {
			b.write(name+".hcl", fmt.Sprintf("vms \"all\" {\nmatch = { name = %q }\ntags = { A = 1 }\n}", pattern))
			b.run("history.db", " to change", "plan", name+".hcl", "--out", name+".json")
			return b.pastOf(name)
		})
	}
	short := past("short", "vm-0000?")
	long := past("long", "*")
	for _, job := range []struct {
		name, want string
		args       []string
	}{
		{"history", "succeeded", []string{"history"}},
		{"history --object", "succeeded", []string{"history", "--object", "vm/vm-00007"}},
		{"plan one VM", "1 to change", []string{"plan", "one.hcl"}},
	} {
		b.compare(fmt.Sprintf("%s, %d steps beside 1000", job.name, pastRuns*size), size,
			func() cost { return b.run(long(), job.want, job.args...) },
			func() cost { return b.run(short(), job.want, job.args...) })
	}
	b.compare("history last", size, func() cost { return b.run(long(), "succeeded", "history", "last") }, nil)
}

// pastOf makes a history in which the plan of that name has run again and again, and gives its path.
// No call goes to the cloud.
func (b *bench) pastOf(name string) string {
	const atOnce = 5000
	ctx := context.Background()
	path := filepath.Join(b.dir, name+".db")
	past := store.At(path)
	plan, digest, err := planfile.Decode(must(os.ReadFile(filepath.Join(b.dir, name+".json"))))
	check(err)
	for n := range pastRuns {
		now := time.Now()
		plan.ID = core.PlanID(fmt.Sprint("plan", n))
		run := &history.Run{
			ID:       core.RunID(fmt.Sprintf("%012x", n)),
			Plan:     plan,
			Digest:   digest,
			Status:   history.RunSucceeded,
			Finished: now,
			Attempts: []history.Attempt{{By: history.Actor{User: "oneadmin", At: now}}},
		}
		check(past.Begin(ctx, run))
		for _, status := range []history.StepStatus{history.StepStarted, history.StepSucceeded} {
			var records errgroup.Group
			records.SetLimit(atOnce)
			for _, change := range plan.Changes {
				result := history.StepResult{Step: change.Last(), Status: status, Started: now}
				records.Go(func() error { return past.Record(ctx, run.ID, result) })
			}
			check(records.Wait())
		}
		check(past.Finish(ctx, run))
	}
	check(past.Close())
	return path
}
