package ui_test

import (
	"testing"

	"oneplan/core/value"
	"oneplan/one"
	"oneplan/ui"
)

func TestAPlanIsSubmittedApprovedAndRunInItsWindow(t *testing.T) {
	o := newOperator(t)
	author := o.session
	o.options.Review = ui.Specs("a.hcl", o.request(`vm "xweb1" { tags = { A = 1 } }`))
	o.sitDown().do("", "1 to change")
	o.do("W", "nothing is begun after this")
	o.do("1h<tab>2h<enter>", "Window: from")
	o.do("SIt is urgent.<enter>", "Submitted as")
	o.Close()

	o.Must("one.user.allocate", "xauditor", "pw", "", []int{0})
	auditor, err := one.New(one.Settings{Endpoint: o.line.URL, Session: value.Secret("xauditor:pw")})
	o.check(err)
	o.session.Cloud = auditor
	o.sitDown().do(":plans<enter>", "waiting for review")
	o.do("<enter>", "It is urgent", "A approve")
	o.do("Ayes<enter>", "You have approved the plan")
	o.Close()

	o.session = author
	o.sitDown().do(":plans<enter>", "approved")
	o.do("<enter>", "Window: from")
	o.do("ayes<enter>", "waits for its window")
	o.do("c", "Cancel the run")
	o.do("y", `^ Run \w+ cancelled`)
	o.wrote("")
}

func TestARunWaitsForItsWindowAndForAPerson(t *testing.T) {
	o := newOperator(t)
	o.options.Review = ui.Specs("a.hcl", o.request(`
vms "web" {
  match = { name = "xweb*" }
  tags  = { A = 1 }
}
rollout {
  canary         = 1
  confirm_canary = true
}`))
	o.sitDown().do("", "3 to change")
	o.do("W", "when it starts")
	o.do("2s<tab>1h<enter>", "Window: from")
	o.do("ayes<enter>", "the canary has been changed")
	o.wrote("update:1")
	o.do("Cy", `^ Run \w+ succeeded`)
	o.wrote("update:2 update:3")
}
