package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// measureFlag makes this program a small parent for one command. Linux counts a parent's memory into a child's peak.
const measureFlag = "--measure"

// cost is what a job took. The bare calls have no peak.
type cost struct {
	time   time.Duration
	peakKB int64
}

type sized struct {
	cost
	size int
}

// runMeasured runs a command with its output in the file that comes first, and prints its cost.
func runMeasured(args []string) {
	command := exec.Command(args[1], args[2:]...)
	command.Stdout = must(os.Create(args[0]))
	command.Stderr = os.Stderr
	var err error
	took := timed(func() { err = command.Run() })
	const foundSomething = 2
	if command.ProcessState.ExitCode() != foundSomething {
		check(err)
	}
	fmt.Println(int64(took.time), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

func timed(work func()) cost {
	began := time.Now()
	work()
	return cost{time: time.Since(began)}
}

// run runs onetui, which has to succeed and to print want. Its output stays in the file "out".
func (b *bench) run(history, want string, args ...string) (took cost) {
	var complaints bytes.Buffer
	command := exec.Command(must(os.Executable()), append([]string{measureFlag, "out", b.onetui}, args...)...)
	command.Dir = b.dir
	command.Stderr = &complaints
	command.Env = []string{"HOME=" + b.dir, "ONE_AUTH=auth", "ONE_XMLRPC=" + b.URL, "ONEPLAN_DB=" + history}
	figures, err := command.Output()
	if out := must(os.ReadFile(filepath.Join(b.dir, "out"))); err != nil || !bytes.Contains(out, []byte(want)) {
		log.Panicf("onetui %v did not print %q: %v\n%.2000s\n%.2000s", args, want, err, out[max(len(out)-2000, 0):],
			&complaints)
	}
	must(fmt.Sscan(string(figures), &took.time, &took.peakKB))
	return took
}

// job gives a run with the usual history.
func (b *bench) job(want string, args ...string) func() cost {
	return func() cost { return b.run("history.db", want, args...) }
}

// keepOutput makes that of the last run a file.
func (b *bench) keepOutput(name string) {
	check(os.Rename(filepath.Join(b.dir, "out"), filepath.Join(b.dir, name)))
}

// compare runs a job and its bare calls in turn, and adds a row. bare may be nil.
func (b *bench) compare(name string, size int, job, bare func() cost) {
	if !b.only.MatchString(name) {
		return
	}
	log.Printf("%s, with %d VMs", name, size)
	var jobs, bares []cost
	for range b.rounds {
		if bare != nil {
			bares = append(bares, bare())
		}
		jobs = append(jobs, job())
	}
	own := median(jobs)
	beside := "\t"
	growth := ""
	if bare != nil {
		beside = fmt.Sprintf("%.3f s\t%.2f", median(bares).time.Seconds(),
			own.time.Seconds()/median(bares).time.Seconds())
	}
	if before, ran := b.smaller[name]; ran {
		growth = fmt.Sprintf("x%d, x%.1f, x%.1f", size/before.size, own.time.Seconds()/before.time.Seconds(),
			float64(own.peakKB)/float64(max(before.peakKB, 1)))
	}
	b.smaller[name] = sized{own, size}
	fmt.Fprintf(b.table, "%s\t%d\t%.3f s\t%s\t%d MiB\t%s\n", name, size, own.time.Seconds(), beside, own.peakKB>>10,
		growth)
}

// median has the highest peak of all.
func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	return cost{
		costs[len(costs)/2].time,
		slices.MaxFunc(costs, func(a, b cost) int { return cmp.Compare(a.peakKB, b.peakKB) }).peakKB,
	}
}
