package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/web"
)

func TestMetricsCountAndNameNoObject(t *testing.T) {
	d := newDashboard(t, func(o *web.Options) {
		o.Watch = func() ([]spec.File, spec.Access, error) {
			return []spec.File{{Name: "a.hcl", Data: []byte(`vm "xweb2" { tags = { A = 1, B = 2 } }`)}},
				spec.Access{}, nil
		}
	})
	scrape := func(observer value.Value, wanted ...string) {
		t.Helper()
		reply := httptest.NewRecorder()
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil)
		d.server.Metrics(func() (value.Value, error) { return observer, nil }).ServeHTTP(reply, request)
		for _, line := range wanted {
			if text := reply.Body.String(); !strings.Contains(text, "\noneplan_"+line) ||
				strings.Contains(text, "xweb") {
				t.Errorf("no %s, or a name, in\n%s", line, text)
			}
		}
	}
	scrape(value.Value{}, `runs{status="succeeded"} 0`, "last_observation_age_seconds +Inf",
		`problems{code="unfinished-run"} 0`)

	person := d.as(admin)
	person.Upload("a.hcl", tagWeb1).Apply().Ends("succeeded")
	person.Await(person.Upload("a.hcl", resizeWeb1).Apply("at", "1h").Path, "waits for its window")
	d.Must("sim.state", 2, "UNKNOWN")
	d.check(d.server.Observe(t.Context(), value.Secret(admin)))
	scrape(value.Secret(admin), `runs{status="succeeded"} 1`, `runs{status="waiting"} 1`,
		`queue_runs{state="served"} 1`,
		"drift_places 2", `problems{code="failed"} 1`)
}
