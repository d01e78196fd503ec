package ui_test

import (
	"path/filepath"
	"strings"
	"testing"

	"oneplan/ui"
)

func TestANICIsStagedInAForm(t *testing.T) {
	o := newOperator(t)
	o.AddNetwork("wan", "203.0.113.10", "10")
	o.sitDown().do("/web1<enter>n", "NICs of vm xweb1")
	o.do("<right><right><enter>", "1 staged")
	o.do("p", "network xwan")
	o.applies("succeeded")
	o.Fixture.Await("TEMPLATE/NIC[2]/IP", "203.0.113.10", "one.vm.info", o.ID("vm", "web1"))
}

func TestNewPasswordsGoToAFileAndWhatWasCreatedIsDestroyed(t *testing.T) {
	o := newOperator(t)
	file := filepath.Join(t.TempDir(), "new.csv")
	text := `user "xnew" { password = generated() }` + "\n" + `output "id" { value = user.xnew.id }`
	o.options.Review = ui.Specs("a.hcl", o.request(text))
	o.sitDown().do("", "1 to add")
	o.do("ayes<enter>", "This makes 1 password")
	o.do(file+"<enter>", "1 added", `Outputs\s+id +\d`)
	_, password, _ := strings.Cut(o.read(file), "xnew,")
	if _, err := o.As("xnew:"+strings.TrimSpace(password)).Call("one.user.info", -1); err != nil {
		t.Error(err)
	}
	o.do("D", "1 to delete")
	o.do("ayes<enter>xnew<enter>", "1 deleted")
}
