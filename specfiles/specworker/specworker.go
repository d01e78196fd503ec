// Package specworker reads specs in a process of its own, whose memory and time the kernel limits. A few lines of HCL
// can ask for any amount of either, and a Go program cannot stop or survive that within itself.
//
// The worker is the running program, started again under another name.
// It reads no file and no variable: it asks its parent.
package specworker

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/policy"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// Limits bound the reading of one set of specs.
type Limits struct {
	// Memory is in bytes.
	Memory uint64
	// Time is processor time. TimePerMB is added to it for each MB of the specs.
	Time, TimePerMB time.Duration
	// Blocks counts blocks and rows.
	Blocks int
}

// The limits for an operator's own files, and for what anyone who can sign in may upload.
var (
	ForOperator = Limits{Memory: 2 << 30, Time: 3 * time.Second, TimePerMB: 4 * time.Second, Blocks: 200_000}
	ForUpload   = Limits{Memory: 512 << 20, Time: 3 * time.Second, TimePerMB: 4 * time.Second, Blocks: 50_000}
)

// job is the parent's first message.
type job struct {
	Files      []spec.File
	Memory     uint64
	Time       time.Duration
	Blocks     int
	ChecksOnly bool
	WorkDir    string
	// With Policies, it answers the Questions and reads no Files.
	Policies  []policy.File
	Questions []policy.Question
}

// report is a message of the worker: a question or, with Done, its result.
type report struct {
	// A question has an Env, a Path or a Variable.
	Env, Dir, Path string
	Variable       *spec.Variable
	// IsModule says that the Path is that of a folder.
	IsModule bool

	Done    bool
	Request plan.Request
	Faults  []core.Finding
	Reply   policy.Reply
}

// answer is the parent's message in reply to a question.
type answer struct {
	Data  []byte
	Error string
	// Files are those of a module.
	Files []spec.File
	// IsGiven is for a Variable.
	IsGiven bool
}

func (a answer) err() error {
	if a.Error == "" {
		return nil
	}
	return errors.New(a.Error)
}

// Load is spec.Load within the limits. Specs that pass one have that as their fault.
// The error is that of ctx, or says that the worker could not be run.
func Load(
	ctx context.Context, files []spec.File, access spec.Access, limits Limits,
) (plan.Request, []core.Finding, error) {
	size := 0
	for _, file := range files {
		size += len(file.Data)
	}
	work := job{Files: files, ChecksOnly: access.ChecksOnly, WorkDir: access.WorkDir}
	result, err := run(ctx, func() (job, int) { return work, size }, access, limits)
	return result.Request, result.Faults, err
}

// AskPolicies is spec.AskPolicies within the limits for an upload. It starts the worker before it calls questions, so
// that the two overlap.
func AskPolicies(ctx context.Context, files []policy.File, questions func() []policy.Question) (policy.Reply, error) {
	prepare := func() (work job, size int) {
		for _, file := range files {
			size += len(file.Text)
		}
		work.Policies = files
		work.Questions = questions()
		for _, question := range work.Questions {
			size += len(question.Values)
		}
		return work, size
	}
	result, err := run(ctx, prepare, spec.Access{}, ForUpload)
	result.Reply.Faults = append(result.Reply.Faults, result.Faults...)
	return result.Reply, err
}

// run starts a worker, and has it do the job that prepare gives with its size in bytes.
func run(ctx context.Context, prepare func() (job, int), access spec.Access, limits Limits) (report, error) {
	// This path holds even after an upgrade has replaced the program's file.
	worker := exec.CommandContext(ctx, "/proc/self/exe")
	worker.Args = []string{workerName}
	// Each thread and each arena of the C library takes address space, which counts against the limit.
	worker.Env = []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1", "GOTRACEBACK=single", "GORACE=atexit_sleep_ms=0"}
	// In a group of its own, a Ctrl-C reaches it only by way of ctx.
	worker.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var complaints bytes.Buffer
	worker.Stderr = &complaints
	toWorker, noInput := worker.StdinPipe()
	fromWorker, noOutput := worker.StdoutPipe()
	if err := errors.Join(noInput, noOutput, worker.Start()); err != nil {
		return report{}, fmt.Errorf("cannot start the process that reads specs: %w", err)
	}

	work, size := prepare()
	work.Memory = limits.Memory
	work.Time = limits.Time + limits.TimePerMB*time.Duration(size)/(1<<20)
	work.Blocks = limits.Blocks
	result, err := serve(work, access, toWorker, fromWorker)
	// Killing a worker that has ended already leaves its status as it is.
	_ = worker.Process.Kill()
	ended := worker.Wait()
	switch {
	case ctx.Err() != nil:
		return report{}, ctx.Err()
	case err == nil:
		return result, nil
	}
	cause := limitPassed(work, worker, complaints.String())
	if cause == "" {
		first, _, _ := strings.Cut(complaints.String(), "\n")
		return report{}, fmt.Errorf("the process that reads specs has failed (%w): %.200s",
			errors.Join(err, ended), first)
	}
	fault := kind.SpecErrorf("%s", cause).
		Fix("Look for an expression that makes a huge text, list or number. Split a large spec into several plans.")
	return report{Faults: []core.Finding{fault.Finding(core.CodeInvalidSpec, originOf(work.Files))}}, nil
}

// serve gives the worker its job, and answers its questions until it has the result.
func serve(work job, access spec.Access, toWorker io.Writer, fromWorker io.Reader) (report, error) {
	encoder := gob.NewEncoder(toWorker)
	decoder := gob.NewDecoder(fromWorker)
	err := encoder.Encode(work)
	for err == nil {
		var asked report
		if err := decoder.Decode(&asked); err != nil || asked.Done {
			return asked, err
		}
		err = encoder.Encode(answerTo(asked, access))
	}
	return report{}, err
}

func answerTo(asked report, access spec.Access) answer {
	switch {
	case asked.Variable != nil && access.Variable == nil:
		return answer{}
	case asked.Variable != nil:
		text, isGiven := access.Variable(*asked.Variable)
		return answer{Data: []byte(text), IsGiven: isGiven}
	case asked.Dir == "":
		return answer{Data: []byte(access.Getenv(asked.Env))}
	}
	var reply answer
	var err error
	if asked.IsModule {
		reply.Files, err = access.ReadModule(asked.Dir, asked.Path)
	} else {
		reply.Data, err = access.ReadFile(asked.Dir, asked.Path)
	}
	if err != nil {
		return answer{Error: err.Error()}
	}
	return reply
}

// limitPassed says which limit has ended the worker, or "" if none has.
func limitPassed(work job, worker *exec.Cmd, complaints string) string {
	used := worker.ProcessState.UserTime() + worker.ProcessState.SystemTime()
	switch {
	case outOfMemory.MatchString(complaints):
		return fmt.Sprintf("reading the specs needs more than %s of memory.", value.MB(work.Memory>>20))
	case used > work.Time*9/10:
		return fmt.Sprintf("reading the specs needs more than %s of processor time.",
			value.Duration(work.Time.Round(time.Second)))
	}
	return ""
}

func originOf(files []spec.File) core.Origin {
	if len(files) == 1 {
		return core.Origin{Source: files[0].Name}
	}
	return core.Origin{Source: "the specs"}
}
