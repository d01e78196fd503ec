package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"oneplan/test/onetest"
)

// guestScript is the guests' start script. It serves what the guest itself sees, one file for each fact.
const guestScript = `#!/bin/sh
mkdir -p /tmp/seen
cd /tmp/seen
cat /proc/sys/kernel/random/boot_id > boot
awk '/^MemTotal/ { printf "%d", $2 / 1024 }' /proc/meminfo > memory
printf %s "$QUOTES" > QUOTES
printf %s "$LINES_OF_TEXT" > LINES_OF_TEXT
printf %s "$TLS_KEY" > TLS_KEY
if [ "$SICK" = yes ]; then rm -f health; else echo well > health; fi
mkdir -p cgi-bin
cgi() { printf '#!/bin/sh\necho\n%s\n' "$2" > cgi-bin/$1; chmod +x cgi-bin/$1; }
cgi disks 'cat /sys/block/vd*/size'
cgi nics 'cat /sys/class/net/*/address'
cgi write 'echo later > /tmp/seen/file; echo later | dd of=/dev/vdb conv=fsync 2>&-'
cgi written 'cat /tmp/seen/file 2>&-; echo 3 > /proc/sys/vm/drop_caches; head -c 6 /dev/vdb | tr -d "\000"'
busybox httpd -p 8080 -h /tmp/seen || true
`

// bootPatience is for a guest that is emulated on a busy machine.
const bootPatience = 5 * time.Minute

// guestCloud is a disposable cloud with hypervisors, and the guests that a test has made there.
type guestCloud struct {
	*onetest.Fixture
	t      *testing.T
	dir    string
	guests []guest
}

type guest struct {
	name    string
	id      int
	address string
}

// newGuestCloud creates running guests with onetui. context is more of their context, in HCL.
func newGuestCloud(t *testing.T, count int, context string) *guestCloud {
	t.Helper()
	server := onetest.Disposable(t)
	template := os.Getenv("ONEPLAN_TEST_GUEST_TEMPLATE")
	if template == "" {
		t.Skip("ONEPLAN_TEST_GUEST_TEMPLATE names no template")
	}
	c := &guestCloud{Fixture: onetest.Bare(t, server), t: t, dir: t.TempDir()}
	c.Prefix = onetest.NewPrefix()
	c.write("auth", server.Session)
	t.Cleanup(c.removeGuests)

	var spec strings.Builder
	script := base64.StdEncoding.EncodeToString([]byte(guestScript))
	for i := range count {
		name := fmt.Sprint(c.Prefix, "guest", i+1)
		c.guests = append(c.guests, guest{name: name})
		fmt.Fprintf(&spec, "vm %q {\n template = %q\n context = { START_SCRIPT_BASE64 = %q, %s }\n}\n", name, template,
			script, context)
	}
	c.apply(spec.String())
	for i := range c.guests {
		g := &c.guests[i]
		g.id = c.ID("vm", strings.TrimPrefix(g.name, c.Prefix))
		g.address = net.JoinHostPort(c.stored(*g, "TEMPLATE/NIC/IP"), "8080")
		c.seen(*g, "boot")
	}
	return c
}

func (c *guestCloud) removeGuests() {
	for _, id := range c.IDs("vm", func(name string) bool { return strings.HasPrefix(name, c.Prefix) }) {
		c.Must("one.vm.action", "terminate-hard", id)
		c.Await("STATE", "6", "one.vm.info", id)
	}
}

func (c *guestCloud) write(name, text string) {
	c.t.Helper()
	if err := os.WriteFile(filepath.Join(c.dir, name), []byte(text), 0o600); err != nil {
		c.t.Fatal(err)
	}
}

// onetui runs the command with its default settings, and requires it to succeed.
func (c *guestCloud) onetui(args ...string) string {
	c.t.Helper()
	output, err := c.try(args...)
	if err != nil {
		c.t.Fatal(err)
	}
	return output
}

func (c *guestCloud) try(args ...string) (string, error) {
	c.t.Helper()
	command := exec.CommandContext(c.t.Context(), "onetui", args...)
	command.Dir = c.dir
	command.Env = []string{
		"HOME=" + c.dir, "ONE_XMLRPC=" + c.URL, "ONE_AUTH=auth", "ONEPLAN_DB=history.db", "TLS_KEY=" + privateKey,
	}
	output, err := command.CombinedOutput()
	c.t.Logf("onetui %s\n%s", strings.Join(args, " "), output)
	return string(output), err
}

// apply applies a spec in which @ stands for the start of the guests' names. The next plan must be empty.
func (c *guestCloud) apply(spec string) string {
	c.t.Helper()
	c.write("spec.hcl", strings.ReplaceAll(spec, "@", c.Prefix))
	output := c.onetui("apply", "--auto-approve", "spec.hcl")
	c.onetui("plan", "--detailed-exitcode", "spec.hcl")
	return output
}

// stored gives what the server has at an XPath of a guest's VM.
func (c *guestCloud) stored(g guest, path string) string {
	c.t.Helper()
	text, err := c.Text(path, "one.vm.info", g.id)
	if err != nil {
		c.t.Fatal(err)
	}
	return text
}

func (c *guestCloud) hostOf(g guest) string {
	c.t.Helper()
	return c.stored(g, "HISTORY_RECORDS/HISTORY[last()]/HOSTNAME")
}

// seen gives a fact of the guest's, as soon as it answers.
func (c *guestCloud) seen(g guest, fact string) string {
	c.t.Helper()
	var text string
	err := onetest.Eventually(bootPatience, func() (err error) {
		text, err = g.ask(c.t.Context(), fact)
		return err
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return text
}

func (c *guestCloud) memoryOf(g guest) int {
	c.t.Helper()
	mb, err := strconv.Atoi(c.seen(g, "memory"))
	if err != nil {
		c.t.Fatal(err)
	}
	return mb
}

var guestClient = &http.Client{Timeout: 2 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

func (g guest) ask(ctx context.Context, fact string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+g.address+"/"+fact, nil)
	if err != nil {
		return "", err
	}
	response, err := guestClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", g.name, fact, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// silence is the time between the last answer of one boot of a guest and the first answer of the next.
type silence struct {
	guest    string
	from, to time.Time
}

// watchReboot asks a guest for its boot id until that changes, and gives the silence in between.
func (g guest) watchReboot(ctx context.Context, boot string) (silence, error) {
	quiet := silence{guest: g.name, from: time.Now()}
	for ctx.Err() == nil {
		switch now, err := g.ask(ctx, "boot"); {
		case err != nil:
		case now == boot:
			quiet.from = time.Now()
		default:
			quiet.to = time.Now()
			return quiet, nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	return quiet, fmt.Errorf("%s has not booted again: %w", g.name, ctx.Err())
}

func (c *guestCloud) hostID(name string) int {
	return c.IDs("host", func(other string) bool { return other == name })[0]
}

// watchService asks all guests for their health, round after round. stop gives the fewest that were healthy in one.
func (c *guestCloud) watchService() (stop func() (rounds, fewest int)) {
	ctx, cancel := context.WithCancel(c.t.Context())
	counts := make(chan []int, 1)
	go func() {
		var all []int
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			healthy := 0
			for _, g := range c.guests {
				if _, err := g.ask(c.t.Context(), "health"); err == nil {
					healthy++
				}
			}
			all = append(all, healthy)
		}
		counts <- all
	}()
	return func() (int, int) {
		cancel()
		all := <-counts
		return len(all), slices.Min(all)
	}
}
