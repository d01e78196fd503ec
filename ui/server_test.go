package ui_test

import (
	"testing"

	"oneplan/api"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/test/webtest"
	"oneplan/ui"
	"oneplan/web"
)

// throughServer has the next UI work through a server that has the operator's history.
func (o *operator) throughServer() *operator {
	o.t.Helper()
	server := webtest.Serve(o.t, o.session.Cloud.(*one.Client), web.Options{App: o.session.App})
	client, err := api.Connect(o.t.Context(), api.Settings{Address: server.URL, Credentials: value.Secret(o.Session)})
	o.check(err)
	o.options.Service = client
	return o
}

func TestAChangeIsStagedAppliedAndUndoneThroughAServer(t *testing.T) {
	o := newOperator(t).throughServer()
	o.sitDown().do("/web1<enter><enter>", "Addresses")
	o.do("<esc>s", "poweroff")
	o.do("<esc>/<ctrl+u>db<enter>s<enter>p", "1 VM boots")
	o.do("ayes<enter>", `^ Run \w+ succeeded`)
	o.do("u", "Preview of the undo", "1 to change")
	o.do("ayes<enter>", `^ Run \w+ succeeded`)
	o.AwaitState(o.vm["db"], "poweroff")
}

func TestQuittingLeavesARunToTheServer(t *testing.T) {
	o := newOperator(t).throughServer()
	o.options.Review = ui.Specs("a.hcl", o.request(`vm "xweb1" { tags = { A = 1 } }`))
	o.sitDown().do("", "1 to change")
	o.do("W", "nothing is begun after this")
	o.do("1h<enter>", "Window: from")
	o.do("ayes<enter>", `so\s+you\s+can\s+quit`)
	o.Close()
	run, err := app.FindRun(t.Context(), o.options.Service, app.LastRun, history.RunFilter{})
	o.check(err)
	if attempt := run.LastAttempt(); run.Status != history.RunWaiting || len(attempt.Signals) > 0 {
		t.Errorf("the run does not wait on: %+v", attempt)
	}
}
