package ui_test

import "testing"

func TestSecurityGroupsHaveAListAndForms(t *testing.T) {
	o := newOperator(t)
	id := o.Must("one.secgroup.allocate", "NAME=xfront\nRULE=[PROTOCOL=TCP,RULE_TYPE=INBOUND,RANGE=80]")
	o.sitDown().do(":sec<enter>", `xfront +oneadmin`)
	o.do("j<enter>", "protocol=tcp rule_type=inbound range=80")
	o.do("<esc>e", "Rules of security_group xfront")
	o.do("<bs><bs>22<ctrl+j>protocol=all rule_type=outbound<enter>", "1 staged")
	o.do("o<tab><tab><tab>640<enter>", "2 staged")
	o.do("p", "- protocol=tcp rule_type=inbound range=80", `\+ protocol=all`, "600 (→|->) 640")
	o.applies("succeeded")
	o.wrote("chmod:100 update:100")
	o.Fixture.Await("TEMPLATE/RULE[PROTOCOL='TCP']/RANGE", "22", "one.secgroup.info", id)
}
