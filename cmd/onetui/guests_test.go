package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"oneplan/test/onetest"
)

// These tests are make accept-guests. They assert what real guests see.

const privateKey = "-----BEGIN PRIVATE KEY-----\nMIIfirst+line/of=the\"key'\n  MIIsecond\\line\n-----END PRIVATE " +
	"KEY-----"

func TestGuestsAreResizedOneAtATime(t *testing.T) {
	for name, context := range map[string]string{"reporting": `REPORT_READY = "YES"`, "silent": `REPORT_READY = "NO"`} {
		t.Run(name, func(t *testing.T) { resizeOneAtATime(t, newGuestCloud(t, 3, context)) })
	}
}

func resizeOneAtATime(t *testing.T, c *guestCloud) {
	t.Helper()
	const moreMB = 128
	ctx, cancel := context.WithTimeout(t.Context(), 3*bootPatience)
	defer cancel()
	var watchers errgroup.Group
	silences := make([]silence, len(c.guests))
	before := make([]int, len(c.guests))
	for i, g := range c.guests {
		before[i] = c.memoryOf(g)
		boot := c.seen(g, "boot")
		watchers.Go(func() (err error) {
			silences[i], err = g.watchReboot(ctx, boot)
			return err
		})
	}
	var given int
	if _, err := fmt.Sscan(c.stored(c.guests[0], "TEMPLATE/MEMORY"), &given); err != nil {
		t.Fatal(err)
	}
	c.apply(fmt.Sprintf("vms \"all\" {\n match = { name = \"@*\" }\n memory = %d\n allow_stopping_for_update = true\n}",
		given+moreMB))
	if err := watchers.Wait(); err != nil {
		t.Fatal(err)
	}

	slices.SortFunc(silences, func(a, b silence) int { return a.from.Compare(b.from) })
	for i, quiet := range silences {
		t.Logf("%s did not answer from %s to %s", quiet.guest, quiet.from.Format(time.StampMilli),
			quiet.to.Format(time.StampMilli))
		if i > 0 && quiet.from.Before(silences[i-1].to) {
			t.Errorf("%s and %s were down together", silences[i-1].guest, quiet.guest)
		}
	}
	for i, g := range c.guests {
		after := c.memoryOf(g)
		t.Logf("%s saw %d MB, and now sees %d MB", g.name, before[i], after)
		// The kernel keeps a part for itself.
		if gain := after - before[i]; gain < moreMB*9/10 || gain > moreMB {
			t.Errorf("%s has gained %d MB, want about %d", g.name, gain, moreMB)
		}
	}
}

// awaitSeen waits until a fact of the guest's holds a text or, with wanted false, no longer does.
func (c *guestCloud) awaitSeen(g guest, fact, text string, wanted bool) {
	c.t.Helper()
	err := onetest.Eventually(time.Minute, func() error {
		if seen := c.seen(g, fact); strings.Contains(seen, text) != wanted {
			return fmt.Errorf("%s is %q; want %q in it: %t", fact, seen, text, wanted)
		}
		return nil
	})
	if err != nil {
		c.t.Fatal(err)
	}
}

func TestGuestsSeeTheirDevicesAndGoBackToASnapshot(t *testing.T) {
	const sectorsOfDisk = "49152\n"
	c := newGuestCloud(t, 1, "")
	g := c.guests[0]
	boot := c.seen(g, "boot")
	c.awaitSeen(g, "cgi-bin/disks", sectorsOfDisk, false)
	c.onetui("set", "vm", g.name, "--auto-approve", "disk.target=vdb", "disk.size=24", "disk.volatile_format=qcow2",
		"nic.network="+c.stored(g, "TEMPLATE/NIC/NETWORK"), "nic.name=second", "nic.model=virtio")
	mac := c.stored(g, "TEMPLATE/NIC[NAME='second']/MAC")
	c.awaitSeen(g, "cgi-bin/disks", sectorsOfDisk, true)
	c.awaitSeen(g, "cgi-bin/nics", mac, true)

	c.onetui("set", "vm", g.name, "--auto-approve", "snapshot.name=before")
	c.seen(g, "cgi-bin/write")
	c.awaitSeen(g, "cgi-bin/written", "later\nlater\n", true)
	c.onetui("do", "revert", g.name, "--snapshot", "before", "--auto-approve", "--allow-delete")
	c.awaitSeen(g, "cgi-bin/written", "later", false)

	c.onetui("set", "vm", g.name, "--auto-approve", "--allow-delete", "snapshot[before].delete=true",
		"disk[vdb].delete=true", "nic.name=second", "nic.delete=true")
	c.awaitSeen(g, "cgi-bin/disks", sectorsOfDisk, false)
	c.awaitSeen(g, "cgi-bin/nics", mac, false)
	if c.seen(g, "boot") != boot {
		t.Error("the guest has booted again")
	}

	c.onetui("do", "restart", g.name, "--auto-approve")
	if c.seen(g, "boot") == boot {
		t.Error("the restart was no new boot")
	}
}

func TestGuestsGetTheirContextIntact(t *testing.T) {
	c := newGuestCloud(t, 1, "")
	want := map[string]string{
		"QUOTES":        "say \"hi\", it's `here` <a&b> C:\\dir\\x é",
		"LINES_OF_TEXT": "first\n  second\n\n\"fourth\"",
		"TLS_KEY":       privateKey,
	}
	output := c.apply(
		fmt.Sprintf("vm \"@guest1\" {\n context = { QUOTES = %q, LINES_OF_TEXT = %q, TLS_KEY = env(\"TLS_KEY\") }\n}",
			want["QUOTES"], want["LINES_OF_TEXT"]))
	if strings.Contains(output, "MIIfirst") {
		t.Error("the secret was shown")
	}
	for key, text := range want {
		err := onetest.Eventually(time.Minute, func() error {
			if got := c.seen(c.guests[0], key); got != text {
				return fmt.Errorf("the guest has %s = %q, want %q", key, got, text)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestGuestsLiveThroughADrainAndItsUndo(t *testing.T) {
	c := newGuestCloud(t, 3, "")
	boots := map[guest]string{}
	hosts := map[guest]string{}
	drained := c.hostOf(c.guests[0])
	// All three go to one host, so that the drain has to queue them.
	c.apply(fmt.Sprintf("vms \"all\" {\n match = { name = \"@*\" }\n host = %q\n}", drained))
	for _, g := range c.guests {
		boots[g] = c.seen(g, "boot")
		hosts[g] = c.hostOf(g)
	}
	t.Cleanup(func() { c.Must("one.host.status", c.hostID(drained), 0) })

	c.apply(fmt.Sprintf("host %q { drain = true }", drained))
	for _, g := range c.guests {
		if c.hostOf(g) == drained || c.seen(g, "boot") != boots[g] {
			t.Errorf("after the drain, %s is on %s or has booted again", g.name, drained)
		}
	}
	c.onetui("undo", "last", "--auto-approve")
	for _, g := range c.guests {
		if c.hostOf(g) != hosts[g] || c.seen(g, "boot") != boots[g] {
			t.Errorf("after the undo, %s is not on %s or has booted again", g.name, hosts[g])
		}
	}
}

// patchNight restarts the guests with a new context, under a check of their service.
const patchNight = `
vms "all" {
  match   = { name = "@*" }
  context = { %s }
  restart_on_change = true
  wait_for {
    http    = { port = 8080, path = "/health" }
    timeout = "90s"
  }
  rollout {
    canary     = 1
    batch      = 1
    on_failure = "undo"
  }
}`

func TestGuestsKeepTheirServiceUpAndABadCanaryIsTakenBack(t *testing.T) {
	c := newGuestCloud(t, 3, "")
	boots := map[guest]string{}
	for _, g := range c.guests {
		boots[g] = c.seen(g, "boot")
	}
	stop := c.watchService()
	c.apply(fmt.Sprintf(patchNight, "RELEASE = 2"))
	for _, g := range c.guests {
		boot := c.seen(g, "boot")
		if boot == boots[g] {
			t.Errorf("%s has not booted again", g.name)
		}
		boots[g] = boot
	}

	c.write("spec.hcl", strings.ReplaceAll(fmt.Sprintf(patchNight, `SICK = "yes"`), "@", c.Prefix))
	if output, err := c.try("apply", "--auto-approve", "spec.hcl"); err == nil ||
		!strings.Contains(output, "has taken it back") {
		t.Errorf("the bad change was not taken back: %v", err)
	}
	for i, g := range c.guests {
		if _, err := g.ask(t.Context(), "health"); err != nil {
			t.Error(err)
		}
		if hasBooted := c.seen(g, "boot") != boots[g]; hasBooted != (i == 0) {
			t.Errorf("%s has booted again: %t", g.name, hasBooted)
		}
	}
	rounds, fewest := stop()
	t.Logf("in %d rounds of asking, at least %d guests were healthy", rounds, fewest)
	if fewest == 0 {
		t.Error("there was a moment with no healthy guest")
	}
}
