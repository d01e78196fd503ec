package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
)

func TestASecondFactorIsAskedFor(t *testing.T) {
	const key = "JBSWY3DPEHPK3PXP"
	d := newDashboard(t)
	d.Must("one.user.update", d.User, "SUNSTONE=[TWO_FACTOR_AUTH_SECRET="+key+"]", 1)
	code, err := totp.GenerateCode(key, time.Now())
	d.check(err)
	oldCode, err := totp.GenerateCode(key, time.Now().Add(-time.Hour))
	d.check(err)
	name, password, _ := strings.Cut(ann, ":")
	for _, try := range []struct {
		code, want string
		status     int
	}{
		{"", "has a second factor", http.StatusUnauthorized},
		{oldCode, "code is wrong", http.StatusUnauthorized},
		{code[:3] + " " + code[3:], "Sign out", http.StatusOK},
		{code, "or has been used", http.StatusUnauthorized},
	} {
		d.stranger().Post("/login", "username", name, "password", password, "code", try.code, "next", "/staged").
			Is(try.status).Shows(try.want).Lacks(key)
	}
}

func TestAPastedSecretKeepsItsLines(t *testing.T) {
	d := newDashboard(t)
	person := d.as(ann)
	question := person.Upload("a.hcl", `vm "xweb1" { context = { TLS = env("TLS") } }`)
	if !strings.Contains(question.Body, "<textarea") {
		t.Error("the field takes only one line")
	}
	person.Post(question.Path, "secret-0", "one\r\n two\r\n").Apply().Ends("succeeded")
	d.holds(1, "TEMPLATE/CONTEXT/TLS", "one\n two")
}

func TestASecretThatTheServerWouldChangeIsBlocked(t *testing.T) {
	d := newDashboard(t)
	person := d.as(ann)
	question := person.Upload("a.hcl", `vm "xweb1" { context = { DB_PASSWORD = env("X") } }`)
	person.Post(question.Path, "secret-0", "Big$Name#1").Shows("invalid-value", "DB_PASSWORD_BASE64").Lacks("Big")
}
