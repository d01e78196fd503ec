package main

import (
	"fmt"
	"strings"
	"testing"
)

// These tests are part of make accept-guests. They need the QEMU guest agent and systemd in the guest.

func TestGuestsRunExactlyTheWordsOfACheck(t *testing.T) {
	c := newGuestCloud(t, 1, "")
	for i, check := range []struct {
		command  string
		isPassed bool
	}{
		{`sh -c "systemctl is-active qemu-guest-agent"`, true},
		{`sh -c "systemctl is-active nginx"`, false},
		{`test "a  b" = "a  b"`, true},
		{`test "a  b" = "a b"`, false},
		{`test -z ""`, true},
		{`sh -c "echo one two | grep -qx \"one two\""`, true},
		{`sh -c "echo one two | grep -qx \"one\""`, false},
		{`test "$HOME" = \$HOME`, true},
	} {
		output, err := c.try("set", "vm", c.guests[0].name, "--auto-approve", fmt.Sprint("context.TRY=", i),
			"wait_for.exec="+check.command, "wait_for.stable_for=0s", "wait_for.timeout=2m")
		hasFailed := strings.Contains(output, "the command exits with")
		if check.isPassed && err != nil || !check.isPassed && (err == nil || !hasFailed) {
			t.Errorf("%s: want it to pass: %t; got %v", check.command, check.isPassed, err)
		}
	}
}

func TestGuestsOfAPatchNightStopAfterOneThatRuns(t *testing.T) {
	c := newGuestCloud(t, 3, "")
	off := c.guests[0]
	c.apply(fmt.Sprintf("vm %q { desired_state = \"poweroff\" }", off.name))
	boots := map[guest]string{}
	for _, g := range c.guests[1:] {
		boots[g] = c.seen(g, "boot")
	}

	night := strings.NewReplacer("@", c.Prefix, "batch      = 1", "batch = 5", `on_failure = "undo"`, "")
	c.write("spec.hcl", night.Replace(fmt.Sprintf(patchNight, `SICK = "yes"`)))
	if _, err := c.try("apply", "--auto-approve", "spec.hcl"); err == nil {
		t.Error("the bad change has succeeded")
	}
	for i, g := range c.guests[1:] {
		if hasBooted := c.seen(g, "boot") != boots[g]; hasBooted != (i == 0) {
			t.Errorf("%s has booted again: %t", g.name, hasBooted)
		}
	}
	if _, err := c.guests[2].ask(t.Context(), "health"); err != nil {
		t.Error(err)
	}
	if sick := c.stored(off, "TEMPLATE/CONTEXT/SICK"); sick == "yes" {
		t.Errorf("%s has got the bad change", off.name)
	}
}
