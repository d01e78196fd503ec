package histories

import (
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"oneplan/one/sim"
	"oneplan/test/onetest"
)

var (
	firstSeed = flag.Uint64("histories.seed", 1, "the seed of the first history")
	count     = flag.Uint64("histories.count", 0, "how many histories are drawn on the simulator")
	length    = flag.Duration("histories.for", time.Minute, "how long histories are drawn on a real server")
)

const movesPerHistory = 25

// tally adds up what has happened in several histories.
type tally struct {
	mu   sync.Mutex
	seen map[string]int
}

func (all *tally) add(h *drawnHistory) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for what, count := range h.seen {
		all.seen[what] += count
	}
}

func TestHistoriesOnTheSimulator(t *testing.T) { drawOnTheSimulator(t, false) }

func TestHistoriesThroughAServer(t *testing.T) {
	onetest.IsSweep(t)
	drawOnTheSimulator(t, true)
}

func drawOnTheSimulator(t *testing.T, usesServer bool) {
	histories := *count
	if histories == 0 {
		histories = 34
	}
	all := &tally{seen: map[string]int{}}
	t.Cleanup(func() {
		t.Log(all.seen)
		for _, what := range []string{
			"applied spec", "applied set", "applied edit form", "applied creation form", "fault", "outside", "resume",
			"undo", "destroy",
		} {
			if all.seen[what] == 0 && *count == 0 && !t.Failed() {
				t.Errorf("no history has had a case of %q", what)
			}
		}
	})
	for seed := *firstSeed; seed < *firstSeed+histories; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			release := sim.Releases[seed%uint64(len(sim.Releases))]
			server := onetest.StartSim(t, sim.Options{Release: release, Latency: time.Millisecond})
			h := newHistory(t, server, seed, simulatedGrace)
			h.usesServer = usesServer
			h.live(movesPerHistory)
			all.add(h)
		})
	}
}

// The histories go one after the other, because the judge sees all that happens on the server.
// Every second one goes through a oneweb.
func TestHistoriesOnARealServer(t *testing.T) {
	server := onetest.Disposable(t)
	all := &tally{seen: map[string]int{}}
	seed := *firstSeed
	for end := time.Now().Add(*length); time.Now().Before(end); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Cleanup(func() { resetDefaultQuotas(t, server) })
			h := newHistory(t, server, seed, realGrace)
			h.usesServer = seed%2 == 0
			h.live(movesPerHistory)
			all.add(h)
		})
	}
	fmt.Printf("%d histories: %v\n", seed-*firstSeed, all.seen)
}

func resetDefaultQuotas(t *testing.T, server onetest.Server) {
	for _, method := range []string{"one.userquota.update", "one.groupquota.update"} {
		if _, err := server.Call(method, ""); err != nil {
			t.Error(err)
		}
	}
}
