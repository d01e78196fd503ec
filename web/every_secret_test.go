package web_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/value"
	"oneplan/test/webtest"
	"oneplan/web"
)

// secretWord is in every secret of this test, and in nothing else.
const secretWord = "s3cr3t"

// secretForms are context keys, each with another form of secret.
var secretForms = map[string]string{
	"PASSWORD":  secretWord + "-encrypted",
	"API_TOKEN": secretWord + "-by-its-key",
	"DSN":       "postgres://app:" + secretWord + "-in-address@db/x",
	"HOOK":      "https://example.org/h?token=" + secretWord + "-in-query",
	"START_SCRIPT": "#!/bin/sh\nexport DB_PASS=" + secretWord + "-in-script\nmysqladmin -p" + secretWord +
		"-in-option ping",
	"START_SCRIPT_BASE64": base64.StdEncoding.EncodeToString([]byte("export DB_PASS=" + secretWord + "-in-base64\n")),
	"CACHE":               "redis-cli -h db -a " + secretWord + "-for-redis ping",
	"PROBE":               "mysql '-p" + secretWord + "-quoted' -e x",
	"FEED":                "https://example.org/h?a=1&key=" + secretWord + "-as-key",
	"COPY":                "this has " + secretWord + "-by-its-key in it",
}

var base64Text = regexp.MustCompile(`[A-Za-z0-9+/]{16,}={0,2}`)

func requireNoSecret(t *testing.T, where, text string) {
	t.Helper()
	for _, encoded := range base64Text.FindAllString(text, -1) {
		decoded, _ := base64.StdEncoding.DecodeString(encoded) // what is decoded before an error is given too
		text += string(decoded)
	}
	if at := strings.Index(text, secretWord); at >= 0 {
		t.Errorf("%s has a secret: %q", where, text[max(at-60, 0):min(at+30, len(text))])
	}
}

func TestNoFormOfSecretReachesAnyOutput(t *testing.T) {
	var notices []string
	d := newDashboard(t, func(o *web.Options) {
		o.App.Notify = func(n app.Notice) { notices = slices.Concat(notices, n.Drift, n.Outside) }
	})
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))
	person := d.as(admin)
	look := func(paths ...string) {
		for _, path := range paths {
			requireNoSecret(t, path, person.Get(path).Is(http.StatusOK).Body)
		}
	}

	// They are staged for one VM, come in a spec for another, and are written from outside into the third.
	var inSpec, fromOutside []string
	for key, value := range core.Sorted(secretForms) {
		inSpec = append(inSpec, fmt.Sprintf("%s = %q", key, value))
		fromOutside = append(fromOutside, key+`="`+value+`"`)
		if key != "START_SCRIPT_BASE64" {
			person.Post("/vms/edit/context", "rows", "1", "key", key, "value", value).Is(http.StatusOK)
		}
	}
	look("/staged", "/staged/text", "/vms", "/vms/1", "/vms/edit/context?row=1")
	d.Must("one.vm.updateconf", 0, "CONTEXT=["+strings.Join(fromOutside, ",")+"]", 1)
	spec := fmt.Sprintf(`vm "xweb2" {
		context = { %s }
		wait_for {
			exec       = "mysqladmin -p%s-in-check ping"
			stable_for = "0s"
		}
	}`, strings.Join(inSpec, ", "), secretWord)

	for _, plan := range []webtest.Page{person.Post("/staged/plan"), person.Upload("a.hcl", spec)} {
		look(plan.Path, plan.Path+"/download/json", plan.Path+"/download/md", plan.Path+"/download/html")
		look(plan.Apply().Ends("succeeded").Path)
	}
	d.holds(1, "TEMPLATE/CONTEXT/DSN", secretForms["DSN"])
	d.holds(2, "TEMPLATE/CONTEXT/START_SCRIPT_BASE64", secretForms["START_SCRIPT_BASE64"])
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))
	look("/", "/vms/0", "/vms/1", "/vms/2", "/history", "/plans", "/changes", "/problems", "/export/vm.hcl",
		"/vms/edit/context?row=0", "/vms/edit/settings-all?row=0")

	probed := strings.Replace(spec, "stable_for",
		`http = { port = 80, path = "/h?token=`+secretWord+`-in-path" }`+"\nstable_for", 1)
	probed = strings.Replace(probed, "context = {", "context = { MORE = 1,", 1)
	// The plan is blocked, because no guest can be reached from here. It is shown all the same.
	requireNoSecret(t, "plan", d.terminal(1, probed, "plan", "-")+d.terminal(1, probed, "plan", "--json", "-"))
	for _, command := range []string{
		"history --json", "history --format csv", "history last",
		"history --format markdown", "history --object vm/xweb2", "export", "export --exact", "list vm --json",
		"changes --since 1h", "changes --since 1h --json",
	} {
		requireNoSecret(t, command, d.terminal(0, "", strings.Fields(command)...))
	}

	requireNoSecret(t, "undo", d.terminal(1, "", "undo", "last", "--auto-approve"))
	requireNoSecret(t, "a notice", strings.Join(notices, "\n"))
	requireNoSecret(t, "the log", d.log.String())
	files, _ := filepath.Glob(d.history + "*") // the pattern is sound
	for _, file := range files {
		stored, err := os.ReadFile(file)
		d.check(err)
		requireNoSecret(t, filepath.Base(file), string(stored))
	}
}

func TestACellThatIsAPasswordIsASecretEverywhere(t *testing.T) {
	d := newDashboard(t)
	upload := func(more string) webtest.Page {
		return d.as(admin).Upload("a.hcl", `
			locals { row = csvdecode(file("people.csv"))[0] }
			user "xnew" { password = local.row.word }
			`+more, "people.csv", "login,word\nxnew,"+secretWord+"-in&a-cell\n")
	}
	for _, value := range []string{"local.row", "base64encode(local.row.word)", "jsonencode(local.row)",
		"upper(local.row.word)"} {
		page := upload(`output "all" { value = ` + value + ` }`).Shows("also use as a secret").Lacks("Apply plan")
		requireNoSecret(t, value, page.Body)
	}
	page := upload(`vm "xweb1" { tags = { HELLO = "sign in with ${local.row.word}" } }`)
	requireNoSecret(t, "a tag", page.Shows("tags.HELLO").Body)
	page.Apply().Ends("succeeded")
	d.holds(1, "USER_TEMPLATE/HELLO", "sign in with "+secretWord+"-in&a-cell")
}
