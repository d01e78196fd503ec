package specworker

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"oneplan/core/spec"
)

// workerName is the name under which the program is a worker.
const workerName = "oneplan-spec-worker"

// outOfMemory matches what Go's runtime, or the race detector's, says when the kernel gives it no more.
// Some parts of the runtime do not check for that, and end with a segmentation fault.
var outOfMemory = regexp.MustCompile(`(?i)out of memory|cannot allocate|failed to allocate|pthread_create failed|` +
	`stack overflow|address space collisions|^SIGSEGV`)

// Any program that can call Load can be its worker too, before the rest of it starts.
func init() {
	if os.Args[0] != workerName {
		return
	}
	if err := work(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// work ends with an error if the parent has gone.
func work() error {
	encoder := gob.NewEncoder(os.Stdout)
	decoder := gob.NewDecoder(bufio.NewReader(os.Stdin))
	var given job
	if err := decoder.Decode(&given); err != nil {
		return err
	}
	if err := limitSelf(given); err != nil {
		return err
	}
	if given.Policies != nil {
		reply := spec.AskPolicies(given.Policies, given.Questions, given.Blocks)
		return encoder.Encode(report{Done: true, Reply: reply})
	}
	ask := func(question report) (reply answer) {
		// Without a parent, the result cannot be sent either.
		if err := errors.Join(encoder.Encode(question), decoder.Decode(&reply)); err != nil {
			reply.Error = err.Error()
		}
		return reply
	}
	request, faults := spec.Load(given.Files, spec.Access{
		MaxBlocks:  given.Blocks,
		ChecksOnly: given.ChecksOnly,
		ReadFile: func(dir, path string) ([]byte, error) {
			reply := ask(report{Dir: dir, Path: path})
			return reply.Data, reply.err()
		},
		ReadModule: func(dir, path string) ([]spec.File, error) {
			reply := ask(report{Dir: dir, Path: path, IsModule: true})
			return reply.Files, reply.err()
		},
		WorkDir: given.WorkDir,
		Getenv:  func(name string) string { return string(ask(report{Env: name}).Data) },
		Variable: func(variable spec.Variable) (string, bool) {
			reply := ask(report{Variable: &variable})
			return string(reply.Data), reply.IsGiven
		},
	})
	return encoder.Encode(report{Done: true, Request: request, Faults: faults})
}

const questionsGCPercent = 800

// limitSelf has the kernel refuse memory beyond the limit, and kill the process when its time is used up.
func limitSelf(given job) error {
	held, err := addressSpace()
	if err != nil {
		return err
	}
	// The collector works harder before the limit is reached, so that only live data counts.
	debug.SetMemoryLimit(int64(given.Memory) * 3 / 4)
	if given.Questions != nil {
		// Answers make much garbage and keep little.
		debug.SetGCPercent(questionsGCPercent)
	}
	limits := map[int]uint64{
		// RLIMIT_DATA would miss one huge allocation, because Go maps it over space that it has reserved.
		syscall.RLIMIT_AS:  held + given.Memory,
		syscall.RLIMIT_CPU: uint64(math.Ceil(given.Time.Seconds())),
		// A core file would hold the specs' secrets.
		syscall.RLIMIT_CORE: 0,
	}
	for resource, most := range limits {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(resource, &limit); err != nil {
			return err
		}
		most = min(most, limit.Cur)
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}); err != nil {
			return err
		}
	}
	return nil
}

// addressSpace gives how many bytes the process has mapped already.
func addressSpace() (uint64, error) {
	figures, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	pages, err := strconv.ParseUint(strings.Fields(string(figures))[0], 10, 64)
	return pages * uint64(os.Getpagesize()), err
}
