package app_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"oneplan/test/onetest"
)

func pick[T any](t *rapid.T, options ...T) T { return rapid.SampledFrom(options).Draw(t, "") }

// chance is true about one time in n.
func chance(t *rapid.T, n int) bool { return rapid.Uint64().Draw(t, "")%uint64(n) == uint64(n-1) }

var states = []string{"running", "poweroff", "suspended", "stopped", "undeployed", "hold"}

var limitValues = map[string][]string{
	"CPU":              {"0.3", "1"},
	"MEMORY":           {"384", "1024"},
	"RUNNING_VMS":      {"1", "2"},
	"RUNNING_MEMORY":   {"256", "512"},
	"SYSTEM_DISK_SIZE": {"300", "400"},
}

func drawCloud(t *rapid.T, r *rig) map[string]int {
	var wanted []onetest.VM
	for i := range pick(t, 1, 2, 3) {
		wanted = append(wanted, onetest.VM{Name: fmt.Sprint("vm", i), State: pick(t, states...), Template: []string{
			"TEAM=blue", "FEATURES=[ACPI=YES]", `CONTEXT=[NETWORK=YES,ROLE=web,ZED=last,PASSWORD=pw,KEPT="a\$b"]`,
			pick(t, "MEMORY_MAX=", "MEMORY_MAX=256"), pick(t, "HOT_RESIZE=", "HOT_RESIZE=[MEMORY_HOT_ADD_ENABLED=YES]"),
			pick(t, "GRAPHICS=", "GRAPHICS=[TYPE=VNC,LISTEN=127.0.0.1]"), pick(t, "VIDEO=", "VIDEO=[TYPE=virtio]"),
		}})
	}
	vms := map[string]int{}
	for i, id := range r.AddVMs(wanted...) {
		vms[wanted[i].Name] = id
		if chance(t, 20) {
			r.Must("one.vm.lock", id, pick(t, 1, 2, 3))
		}
	}
	for kind, id := range []int{r.User, r.Group} {
		if limit := pick(t, limits...); chance(t, 2) {
			r.Must([]string{"one.user.quota", "one.group.quota"}[kind], id,
				fmt.Sprintf("VM=[%s=%s]", limit, pick(t, limitValues[limit]...)))
		}
	}
	return vms
}

// wish is how a spec writes a value, and how the server must then hold it.
type wish struct{ written, stored string }

func plainly(texts ...string) (wishes []wish) {
	for _, text := range texts {
		wishes = append(wishes, wish{fmt.Sprintf("%q", text), text})
	}
	return wishes
}

// specWriter draws a spec, and notes each value that it names.
type specWriter struct {
	t     *rapid.T
	text  strings.Builder
	named map[string]string
}

func (w *specWriter) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

func (w *specWriter) maybe(format, path string, options ...wish) {
	if chance(w.t, 3) {
		option := pick(w.t, options...)
		w.line(format, option.written)
		w.named[path] = option.stored
	}
}

var removed = wish{"null", onetest.Absent}

func (w *specWriter) texts(section, path string, keys ...string) {
	options := append(plainly("web", "api", "", `"quoted", X="1"`, `a\b <c>&`, "two\nlines", "é"), removed, removed,
		wish{`" padded\n"`, "padded"})
	if chance(w.t, 15) {
		options = plainly("costs 5$", `last\`, "$UNKNOWN", "]]>")
	}
	w.line("%s = {", section)
	for _, key := range keys {
		w.maybe(key+" = %s", path+key, options...)
	}
	w.line("}")
}

func drawSpec(t *rapid.T, r *rig, vms map[string]int) (text string, named map[string]string) {
	w := &specWriter{t: t, named: map[string]string{}}
	for i := range len(vms) {
		name := fmt.Sprint("vm", i)
		at := name + ":TEMPLATE/"
		w.line("vm %q {", r.Prefix+name)
		w.maybe("desired_state = %s", name+":state", plainly(states...)...)
		w.line("allow_stopping_for_update = %t\nallow_starting_for_update = %t", !chance(t, 8), !chance(t, 8))
		w.line("restart_on_change = %t\nshutdown = %q", chance(t, 4), pick(t, "graceful", "hard", "graceful-then-hard"))
		w.maybe("memory = %s", at+"MEMORY", append(plainly("64", "128", "512"), wish{`"0.25GB"`, "256"})...)
		w.maybe("cpu = %s", at+"CPU", wish{"0.10", "0.1"}, wish{"0.25", "0.25"})
		w.maybe("disk {\nid = 0\nsize = %s\n}", at+"DISK/SIZE", plainly("100", "200")...)
		w.maybe("os = { machine = %s }", at+"OS/MACHINE", append(plainly("q35"), removed)...)
		w.maybe("features = { acpi = %s }", at+"FEATURES/ACPI", wish{"true", "YES"}, wish{`"no"`, "NO"}, removed)
		w.texts("context", at+"CONTEXT/", "ROLE", "ZED", "NEW")
		w.texts("tags", name+":USER_TEMPLATE/", "TEAM", "NEW")
		w.line("}")
	}
	for _, owner := range [][2]string{{"user", "ann"}, {"group", "team"}} {
		limit := pick(t, limits...)
		w.line("%s_quotas %q {", owner[0], r.Prefix+owner[1])
		w.maybe("vm { "+strings.ToLower(limit)+" = %s }", owner[0]+":"+limit,
			append(plainly(limitValues[limit]...), wish{`"unlimited"`, "-2"}, wish{`"default"`, "-1"})...)
		w.line("}")
	}
	w.line("host %q {", r.Prefix+"node")
	w.maybe("reserved_memory = %s", "node:TEMPLATE/RESERVED_MEM", wish{`"1GB"`, "1048576"}, wish{`"10%"`, "10%"},
		wish{"null", ""})
	w.texts("tags", "node:TEMPLATE/", "RACK")
	w.line("}")
	return w.text.String(), w.named
}
