package ui_test

import (
	"testing"

	"oneplan/cmd/shared/setup"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/test/onetest"
	"oneplan/ui"
)

func TestADeletionNeedsTheTypedName(t *testing.T) {
	o := newOperator(t)
	o.AddTemplate("blank")
	o.options.Review = ui.Specs("spec",
		o.request("vm \"xdb\" {\nid = 0\ndelete = true\n}\nvm \"xnew\" {\ntemplate = \"xblank\"\npending = true\n}"))
	o.sitDown().do("", "1 to add, 0 to change, 1 to delete", "loses +disk: volatile, 100 MB")
	o.do("ayes<enter>", "Type xdb to delete this VM for good")
	o.do("yes<enter>", "Not applied")
	o.wrote("")
	o.do("ayes<enter>xdb<enter>", "succeeded: 1 added, 1 deleted")
	o.wrote("instantiate:0 terminate:0")
}

func TestAnotherZoneHasItsOwnVMsAndNothingStaged(t *testing.T) {
	o := newOperator(t)
	south := onetest.NewFixture(t, o.AddZone("south"), "s")
	far := south.AddVMs(onetest.VM{Name: "far", State: "poweroff"})[0]
	o.AddZone("west")
	client, err := one.New(one.Settings{
		BootDelay: onetest.NoBootDelay,
		Endpoint:  o.proxy.URL,
		Session:   value.Secret(o.Session),
		Zones:     map[string]string{"south": south.URL},
	})
	o.check(err)
	o.session.Cloud = client
	o.session.Connect = setup.Connector(client)
	o.sitDown().do("s<enter>", "zone OpenNebula", "1 staged")
	o.do("Zjj<enter>", "--zone-endpoint west=URL")
	o.do("k<enter>", "1 staged change will be dropped")
	o.do("y", "zone south", "sfar", "0 staged")
	o.do("s<enter>p", "vm sfar")
	o.applies("succeeded")
	o.wrote("")
	if south.State(far) != "running" {
		t.Error("it has not been started")
	}
	o.do("Z<enter>", "zone OpenNebula", "xdb +poweroff")
}
