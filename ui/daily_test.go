package ui_test

import (
	"strings"
	"testing"
)

func TestTheFirstScreenShowsTheCloudAtAGlance(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("/xweb1<enter>ta", "> key")
	o.do("A<tab>1<enter><esc>p", "a apply")
	o.do("S", "Comment")
	o.do("please<enter>", "ubmitted")
	o.do("<esc><esc>0", "4 VMs +3 running +1 poweroff", `xhome cpu +█*░+ 0.4/8`, "xweb1.* waiting for review")
}

func TestEveryNameOnAPageLeadsOn(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("/xweb1<enter><enter>", "^ vm xweb1", "CPU +[▁-█]{10}", "Memory +[▁-█]{10}")
	o.do("<tab><enter>", "^ user xann", `VMs +list 4: xdb, xweb1`)
	o.do("<esc><tab><tab><enter>", "^ host xnode", `cpu +█*░+ 0.4 CPU of 8`, `VMs +list 4`)
	o.do("<tab><tab><enter>", `host:"xnode"`, "xweb3")
	o.do("<esc>", "^ host xnode")
}

func TestOneSearchFindsEveryKindAndASavedFilter(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("/state:poweroff<enter>F", "Name of this filter")
	o.do("asleep<enter>", "Saved")
	o.do("<esc>:xlan", `network +xlan`)
	o.do("<enter>", "^ network xlan")
	o.do("<esc>:192.0.2.12", `vm +xweb\d`)
	o.Close()

	o.sitDown().do(":asleep", "filter +asleep")
	o.do("<enter>", `1 of 1 +/state:poweroff`)
}

func TestAVMIsCreatedFromATemplateWithItsInputs(t *testing.T) {
	o := newOperator(t)
	o.Must("one.template.allocate", `NAME=xpostgres CPU=0.1 MEMORY=64 CONTEXT=[DB_PASSWORD="$DB_PASSWORD"]
USER_INPUTS=[DB_PASSWORD="M|password|Password of the owner"]`)
	o.sitDown().do("+", "New VM", "nic.network")
	o.do("xnew<tab>xpost", "Pick template")
	o.do("<enter>", "tags.DB_PASSWORD", "by default 64 MB")
	o.do("<tab><tab><tab><tab>xl<enter><enter>", "Nothing was staged", `> tags.DB_PASSWORD`)
	o.do("n0t-shown<enter>", "Staged the creation of vm xnew")
	o.do("xv", `onetui set vm xnew template=xpostgres nic.*network=xlan`, `env\("DB_PASSWORD"\)`)
	o.do("<esc><esc>p", `\+ vm xnew`, "a apply")
	o.do("Nfirst<tab>for the shop<enter>")
	o.applies("succeeded")
	o.vm["new"] = o.ID("vm", "new")
	o.holds("new", "TEMPLATE/NIC/NETWORK", "xlan")
	o.holds("new", "TEMPLATE/CONTEXT/DB_PASSWORD", "n0t-shown")
	o.do("<esc>5", "for the shop")
	o.do("<enter>", "Name +first")
	o.neverShowed("n0t-shown")
}

func TestAGroupIsCreatedAndDeleted(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do(":groups<enter>", "users")
	o.do("+", "New group")
	o.do("<enter>", "Fill this in")
	o.do("users<enter>", "the group users exists already")
	o.do("<ctrl+u>xlab<enter>", "Staged the creation")
	o.do("p")
	o.applies("succeeded")
	o.do("<esc>/xlab<enter>", "1 of 1")
	o.do("D", "Deletion")
	o.do("<enter>p", "- group xlab")
	o.do("c", "a apply")
	o.do("a", "xlab")
}

func TestAPreviewShowsTheRoomOnHosts(t *testing.T) {
	o := newOperator(t).sitDown()
	o.do("/xdb<enter>e<tab><tab>4GB<enter>p", "a apply")
	o.do("H", `memory +[█░]+ 512M/16G +→ █+░+ 4.4G/16G`)
}

func TestALongNameLeavesTheOtherColumnsInView(t *testing.T) {
	o := newOperator(t)
	o.Must("one.vm.rename", o.vm["db"], "x"+strings.Repeat("long-", 24))
	o.sitDown().do("", `xlong-.*… +poweroff +xann`)
}
