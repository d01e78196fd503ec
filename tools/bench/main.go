// Command bench measures onetui beside the bare calls for the same jobs.
// It is make bench; docs/speed.md has the method.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"text/tabwriter"

	"oneplan/one/sim"
	"oneplan/test/onetest"
)

// bench is one run of the benchmark. It ends the program at the first error.
type bench struct {
	onetest.Server
	onetui, dir string
	rounds      int
	only        *regexp.Regexp
	table       *tabwriter.Writer
	// smaller holds what each job took in the last cloud in which it ran.
	smaller map[string]sized
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == measureFlag {
		runMeasured(os.Args[2:])
		return
	}
	b := &bench{smaller: map[string]sized{}, table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	onetui := flag.String("onetui", "bin/onetui", "the program to measure")
	largest := flag.Int("vms", 10_000, "the size of the largest cloud")
	students := flag.Int("students", 3000, "the size of the largest class")
	flag.IntVar(&b.rounds, "rounds", 5, "how often each job runs; the median is shown")
	only := flag.String("only", "",
		"run only the jobs whose names match this; some need the files of those before them")
	flag.Parse()
	b.only = must(regexp.Compile(*only))
	b.onetui = must(filepath.Abs(*onetui))
	b.dir = must(os.MkdirTemp("", "oneplan-bench-"))
	defer func() { check(os.RemoveAll(b.dir)) }()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	b.Server = must(onetest.Named())
	what := "oned"
	if b.URL == "" {
		b.URL = b.simulate(ctx)
		b.Session = sim.AdminSession
		what = "the simulator, as"
	}
	b.write("auth", b.Session)
	fmt.Printf("Against %s %s, on %d cores. Medians of %d.\n\n", what, must(b.Call("one.system.version")),
		runtime.NumCPU(), b.rounds)
	fmt.Fprintln(b.table, "job\tVMs\tonetui\tbare calls\tratio\tpeak memory\tgrowth: count, time, memory")
	b.measureShapes()
	b.measureClass(*students/10, false)
	b.measureClass(*students, true)
	for _, size := range []int{*largest / 100, *largest / 10, *largest} {
		if size == 0 {
			continue
		}
		if had := b.growTo(size); had > size && size < *largest {
			log.Printf("The cloud has more than %d VMs already, so that size is left out.", size)
		} else {
			b.measureAll(max(had, size), size > *largest/100, size == *largest)
		}
	}
	check(b.table.Flush())
}

// simulate serves the simulator from a process of its own, as a real server would be.
func (b *bench) simulate(ctx context.Context) string {
	command := exec.CommandContext(ctx, b.onetui, "sim", "--listen", "127.0.0.1:0")
	out := must(command.StdoutPipe())
	check(command.Start())
	return regexp.MustCompile(`http://\S+`).FindString(must(bufio.NewReader(out).ReadString('\n')))
}

func (b *bench) write(name, text string) {
	check(os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o600))
}
