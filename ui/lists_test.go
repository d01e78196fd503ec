package ui_test

import (
	"regexp"
	"strings"
	"testing"

	"oneplan/test/onetest"
)

func TestARefreshLeavesTheCursorOnItsRow(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("jj", `^> +2 +xweb2`)
	o.AddVMs(onetest.VM{Name: "aaa", State: "hold"})
	o.do("", `xaaa +hold`, `^> +2 +xweb2`, "4 of 5")
}

func TestSortingAndFiltering(t *testing.T) {
	o := newOperator(t)
	o.AddVMs(onetest.VM{
		Name:     "web10",
		State:    "running",
		Template: []string{"MEMORY=2048", "TEAM=Blue", "API_KEY=s3cret", `LABELS="a,gpu"`},
	})
	o.sitDown().do("", `xweb3 .*\n.* xweb10 `)
	o.do("<<<<-", `MEMORY↓.*\n.* xweb10 `)
	for filter, want := range map[string]string{
		"state:poweroff owner:xann": "of 1 ",
		"state:run":                 "of 4 ",
		"state:poweroff,running":    "of 5 ",
		"name:xweb1":                "of 1 ",
		"WEB1":                      "of 2 ",
		"!state:running":            "of 1 ",
		"tag:team=blue":             "of 1 ",
		"label:gpu":                 "of 1 ",
		"tag:api_key=s3":            "of 0 ",
		"ip:192.0.2.1":              "of 5 ",
		"*web?":                     "of 3 ",
		"name:xweb1*":               "of 2 ",
		`name:"xweb1"`:              "of 1 ",
		"cluster:xhome":             "of 5 ",
		"cluster:default":           "of 0 ",
		"sate:x":                    `no term "sate"`,
	} {
		o.do("/"+filter+"<enter>", "/"+regexp.QuoteMeta(filter)+" hides", want)
	}
}

func TestALostConnectionKeepsDataAndStagedChanges(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("s<enter>", "1 staged")
	o.line.Unplugged.Store(true)
	o.do("", "No connection since", `xdb +poweroff → running`)
	o.do("p", "Nothing was written: cannot reach")
	o.line.Unplugged.Store(false)
	o.do("n", "1 VM boots", `Preview of what is staged *\n Plan`)
	o.applies("succeeded")
}

func TestNoEscapeSequenceFromTheCloudReachesTheTerminal(t *testing.T) {
	// XML carries no ESC, but it does carry the one-character forms of CSI and OSC.
	const hostile = "\u009b2J\u009d0;x\u009c\u202e"
	o := newOperator(t)
	o.Must("one.vm.rename", o.vm["db"], "xdb\u009b2J\u202e")
	o.Must("one.vm.update", o.vm["db"], `A="`+hostile+`"`+"\n"+`ERROR="`+hostile+`"`, 1)
	o.Must("one.host.update", o.Host, `A="`+hostile+`"`, 1)
	const shown = `\\u009b2J`
	o.sitDown().do("", shown)
	for _, step := range [][2]string{
		{"<enter>", "last error +" + shown},
		{"s", "State of vm xdb" + shown},
		{"<esc>t", "A +" + shown},
		{"<enter>", "clear it with backspace"},
		{"<bs>x<enter>x", "Staged changes"}, {"p", `"` + shown}, {"", "a apply"}, {"ayes<enter>", "✓ vm xdb" + shown},
		{"5", "succeeded +~ vm xdb" + shown}, {"<enter>", "tags.A"}, {"3", "xnode"}, {"<enter>", "A +" + shown},
	} {
		o.do(step[0], step[1])
	}
	for _, char := range []string{"\u009b", "\u009d", "\u009c", "\u202e"} {
		o.neverShowed(char)
	}
}

func TestWithoutColourAndAtAnySize(t *testing.T) {
	o := newOperator(t)
	o.env.Store("NO_COLOR", "yes")
	o.sitDown()
	for _, step := range [][2]string{
		{"", "xweb3"},
		{"s", "shutdown"},
		{"<enter>e", "disk"},
		{"<esc>c", "ROLE"},
		{"a", "value"},
		{"<esc>p", "1 VM boots"},
		{"?", "Help"},
	} {
		o.do(step[0], step[1])
		for _, size := range [][2]int{{1, 1}, {20, 5}, {160, 50}, {80, 24}} {
			o.Resize(size[0], size[1])
		}
		o.do("", step[1], `zone 0  oneadmin  7\.4\.0`)
	}
	colour := regexp.MustCompile("\x1b\\[([0-9]+;)*(3[0-8]|9[0-7])(;[0-9]+)*m").FindString(o.Written())
	if colour != "" {
		t.Errorf("got the colour %q", colour)
	}
}

func TestTheManualHasEveryKeyOfTheHelp(t *testing.T) {
	o := newOperator(t).sitDown()
	manual := o.read("../docs/tui.md")
	keysIn := regexp.MustCompile(`(?m)^    (\S+(?:, \S+)*)  +\S`)
	o.Resize(120, 70)
	for _, step := range [][2]string{
		{"", "xweb3"},
		{"s", "State of"},
		{"<enter>je<tab><tab>256<enter>c", "Context of"},
		{"x", "Staged changes"},
		{"p", "Blocked"},
		{"2", "xann"},
		{"3", "xnode"},
		{"5", "STARTED"},
	} {
		o.do(step[0], step[1])
		o.do("?", "Everywhere(?s:.*)this help")
		listed := keysIn.FindAllStringSubmatch(o.Screen(), -1)
		for _, line := range listed {
			for key := range strings.SplitSeq(line[1], ", ") {
				if !strings.Contains(manual, "`"+key+"`") {
					t.Errorf("docs/tui.md lacks %s", key)
				}
			}
		}
		if len(listed) < 10 {
			t.Errorf("the help lists only %v", listed)
		}
		o.do("<esc>", step[1])
	}
}
func TestWhatARunLeftOutCanBePlannedAnew(t *testing.T) {
	o := newOperator(t)
	o.Must("one.vm.lock", o.vm["web1"], 2)
	o.sitDown().do("j<space><space>ta", "value")
	o.do("A<tab>b<enter>", "staged")
	o.do("<esc>p", "Blocked")
	o.do("b", "left out")
	o.applies("partial")
	o.wrote("update:2")
	o.Must("one.vm.unlock", o.vm["web1"])
	o.do("r", "still to do")
	o.do("<ctrl+r>", "1 to change")
	o.applies("succeeded")
	o.wrote("update:1")
}
