package web_test

import (
	"net/http"
	"strconv"
	"testing"
)

func TestSecurityGroupsHaveAListAndForms(t *testing.T) {
	d := newDashboard(t)
	id := d.Must("one.secgroup.allocate", "NAME=xfront\nRULE=[PROTOCOL=TCP,RULE_TYPE=INBOUND,RANGE=80]")
	row := strconv.Itoa(id)
	person := d.as(admin)
	person.Get("/security-groups?q=front").Shows("xfront oneadmin oneadmin 600 1 0", "1 of 2")
	person.Get("/security-groups/" + row).Shows("protocol=tcp rule_type=inbound range=80")
	person.Post("/security-groups/edit/rules", "rows", row, "rule", "protocol=tcp").
		Is(http.StatusUnprocessableEntity).Shows("lacks its protocol or its rule_type")
	person.Post("/security-groups/edit/rules", "rows", row, "rule",
		"protocol=tcp rule_type=inbound range=22\r\nprotocol=all rule_type=outbound\r\n")
	person.Post("/security-groups/edit/access", "rows", row, "owner", "xann", "permissions", "640")
	person.Post("/staged/plan").Shows("range=80 .*range=22").Apply().Ends("succeeded")
	d.wrote("chmod:100 chown:100 update:100")
	d.Await("TEMPLATE/RULE[PROTOCOL='TCP']/RANGE", "22", "one.secgroup.info", id)
}

func TestASecretInARuleIsNotShown(t *testing.T) {
	d := newDashboard(t)
	id := strconv.Itoa(d.Must("one.secgroup.allocate", "NAME=xfront\nDB_PASSWORD=s3cret-tag\n"+
		`RULE=[PROTOCOL=TCP,RULE_TYPE=INBOUND,API_TOKEN=s3cret-rule,NOTE="use s3cret-tag"]`))
	person := d.as(admin)
	person.Get("/security-groups/" + id).Shows("api_token=.secret. note=.secret.").Lacks("s3cret")
	person.Get("/security-groups/edit/rules?row=" + id).Shows("Rules").Lacks("s3cret")
}
