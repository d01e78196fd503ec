package histories

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/plan"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/store"
	"oneplan/test/onetest"
)

// fault is what happens to one write of a run.
type fault string

const (
	killBefore fault = "killed before the write arrives"
	killAfter  fault = "killed after the write"
	loseCall   fault = "the call is lost"
	loseReply  fault = "the reply is lost"
)

var errKilled = errors.New("the process is dead")

// process is one start of the program, for one user and one history file. Once it has been killed, it reaches
// neither the server nor the history.
type process struct {
	app.Service
	ctx   context.Context
	end   func()
	cloud *faultyCloud
}

func (h *drawnHistory) start(credentials, file string) *process {
	client, err := one.New(one.Settings{
		BootDelay: onetest.NoBootDelay,
		Endpoint:  h.URL,
		Session:   value.Secret(credentials),
	})
	if err != nil {
		h.t.Fatal(err)
	}
	p := &process{ctx: h.t.Context(), cloud: &faultyCloud{Cloud: client, mishap: &mishap{}}}
	if h.usesServer {
		h.serve(p, client, value.Secret(credentials), file)
		return p
	}
	program, end := h.open(file)
	p.Service = app.Session{App: program, Cloud: p.cloud}
	p.end = end
	p.cloud.kill = end
	return p
}

func (h *drawnHistory) open(file string) (_ *app.App, end func()) {
	history := store.At(file)
	program := app.New(history)
	program.Engine.Grace = h.grace
	return program, func() { _ = history.Close() }
}

// faultyCloud spoils one write.
type faultyCloud struct {
	app.Cloud
	*mishap
}

// mishap is shared by all the clients of one process.
type mishap struct {
	kill func()

	mu    sync.RWMutex
	fault fault
	// spared counts the writes that pass before the fault.
	spared           int
	hasFired, isDead bool
}

// Write lets one write through at a time, so that none is under way when the process dies.
func (c *faultyCloud) Write(ctx context.Context, target core.Ref, step plan.Step) (id core.ID, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spared--
	switch {
	case c.isDead:
		return target.ID, errKilled
	case c.fault == "" || c.spared != -1:
		return c.Cloud.Write(ctx, target, step)
	case c.fault == killAfter || c.fault == loseReply:
		_, _ = c.Cloud.Write(ctx, target, step) // nobody hears the answer
	}
	c.hasFired = true
	if c.fault == loseCall || c.fault == loseReply {
		return target.ID, fmt.Errorf("%w: %s", core.ErrReplyLost, c.fault)
	}
	c.isDead = true
	c.kill()
	return target.ID, errKilled
}

// Grace of a simulator can be short, because it shows each write at once.
const (
	simulatedGrace = 150 * time.Millisecond
	realGrace      = 2 * time.Second
)
