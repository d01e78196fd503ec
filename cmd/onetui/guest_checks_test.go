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

	night := strings.NewReplacer("@", c.Prefix, "batch      = 1", "batch = 5", `on_failure = "undo"`, "", "90s", "3m")
	c.write("spec.hcl", night.Replace(fmt.Sprintf(patchNight, `SICK = "yes"`)))
	if output, _ := c.try("apply", "--auto-approve", "spec.hcl"); !strings.Contains(output, "the status is 404") {
		t.Error("the run has not failed for the bad change")
	}
	var booted []string
	for g, boot := range boots {
		if c.seen(g, "boot") != boot {
			booted = append(booted, g.name)
		} else if _, err := g.ask(t.Context(), "health"); err != nil {
			t.Error(err)
		}
	}
	if len(booted) != 1 {
		t.Errorf("%v have booted again, and only the canary should have", booted)
	}
	if sick := c.stored(off, "TEMPLATE/CONTEXT/SICK"); sick == "yes" {
		t.Errorf("%s has got the bad change", off.name)
	}
}
