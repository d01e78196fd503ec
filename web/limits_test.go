package web_test

import (
	"context"
	"strings"
	"testing"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/web"
)

func TestAnUploadCanUseTheWholeLanguageWithinLimits(t *testing.T) {
	d := newDashboard(t)
	person := d.as(ann)
	person.Upload("a.hcl", strings.Repeat("vm \"a\" { cpu = 1 }\n", 750_000)).Shows("more than 50,?000")
	person.Upload("a.hcl",
		`vm "xweb1" { tags = { for key in ["A", "B"] : key => format("%3s", replace(key, "B", "bee")) } }`).
		Apply().Ends("succeeded")
	d.holds(1, "USER_TEMPLATE/B", "bee")
}

// faultyStore is a history with a fault in it.
type faultyStore struct{ app.Store }

func (faultyStore) Begin(context.Context, *history.Run) error { panic("a fault") }

func TestAPanicInARunDoesNotEndTheDashboard(t *testing.T) {
	d := newDashboard(t)
	d.start(func(options *web.Options) { options.App = app.New(faultyStore{d.newStore()}) })
	person := d.as(ann)
	person.Upload("a.hcl", tagWeb1).Apply().Shows("a fault of its own")
	person.Get("/vms").Shows("xweb1")
	d.wrote("")
}
