package web_test

import (
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"oneplan/api"
	"oneplan/core/spec"
	"oneplan/test/webtest"
	"oneplan/web"
)

func watchNothing(o *web.Options) {
	o.Watch = func() ([]spec.File, spec.Access, error) { return nil, spec.Access{}, nil }
}

// eachRoute fills in the admin's own plan and run, which it makes, and hands over a way to ask for each route.
func (d *dashboard) eachRoute(try func(pattern string, ask func(*webtest.Person) webtest.Page)) {
	owner := d.as(admin)
	run := owner.Upload("a.hcl", tagWeb1).Apply().Ends("succeeded")
	plan := owner.Upload("b.hcl", `vm "xweb2" { tags = { A = 1 } }`)
	d.wrote("update:1")
	fill := strings.NewReplacer("{plan}", path.Base(plan.Path), "{run}", path.Base(run.Path), "{key}", "1", "{editor}",
		"tags", "{format}", "json", "{job}", "a", "{kind}", "vm", "{form}", "review", "*", "icon.svg")
	routes := 0
	d.check(chi.Walk(d.server.Handler.(chi.Routes),
		func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			if strings.HasPrefix(pattern, api.Prefix) {
				// The API has a test of its own for each operation.
				return nil
			}
			routes++
			try(method+" "+pattern, func(p *webtest.Person) webtest.Page {
				if method == http.MethodGet {
					return p.Get(fill.Replace(pattern))
				}
				return p.Post(fill.Replace(pattern), "digest", plan.Digest(), "decision", "rejected", "comment", "no",
					"username", "oneadmin", "password", "oneadmin")
			})
			return nil
		}))
	if routes < 40 {
		d.t.Errorf("only %d routes", routes)
	}
	d.wrote("")
	owner.Get(plan.Path).Shows("draft")
}

func TestEveryRouteNeedsASession(t *testing.T) {
	d := newDashboard(t, watchNothing)
	d.eachRoute(func(route string, ask func(*webtest.Person) webtest.Page) {
		isOpen := strings.HasSuffix(route, "/login") || route == "GET /healthz" || route == "GET /static/*"
		if page := ask(d.stranger()).Is(http.StatusOK); !isOpen && !strings.HasPrefix(page.Path, "/login") {
			t.Errorf("%s leads to %s", route, page.Path)
		}
	})
}

func TestOthersPlansAndRunsAreForAdminsOnly(t *testing.T) {
	d := newDashboard(t, watchNothing)
	// The VMs are hers, but the plan and the run are not.
	outsider := d.as(ann)
	d.eachRoute(func(route string, ask func(*webtest.Person) webtest.Page) {
		switch {
		case strings.Contains(route, "{plan}"), strings.Contains(route, "{run}"):
			ask(outsider).Is(http.StatusNotFound)
		case strings.Contains(route, "/drift"):
			ask(outsider).Is(http.StatusForbidden)
		case strings.HasPrefix(route, "GET"):
			ask(outsider).Lacks(`href="/runs/`, `href="/plans/`)
		}
	})
	own := outsider.Upload("own.hcl", `vm "xdb" { tags = { A = 1 } }`)
	run := d.as(auditor).Get(own.Path).Apply().Ends("succeeded")
	outsider.Get(run.Path).Shows("by xauditor")
	d.as(bob).Get(run.Path).Is(http.StatusNotFound)
	d.as(auditor).Get("/plans").Shows("own.hcl", "a.hcl", "b.hcl")
}

func TestNoOtherSiteCanPost(t *testing.T) {
	d := newDashboard(t, watchNothing)
	victim := d.as(admin)
	d.eachRoute(func(route string, ask func(*webtest.Person) webtest.Page) {
		for name, value := range map[string]string{
			"Sec-Fetch-Site": "same-site",
			"Origin":         "https://elsewhere.example",
		} {
			victim.Header = (http.Header{name: {value}})
			if strings.HasPrefix(route, "POST") {
				ask(victim).Is(http.StatusForbidden).Shows("cross-origin")
			}
		}
	})
	victim.Header = http.Header{"Host": {"rebound.example"}}
	victim.Get("/login").Is(http.StatusMisdirectedRequest)
}

func TestEachSeesWhatOnedShowsThem(t *testing.T) {
	d := newDashboard(t)
	d.as(admin).Get("/vms").Shows("xweb1")
	d.as(ann).Get("/vms").Shows("xweb1")
	outsider := d.as(bob)
	outsider.Get("/vms").Shows("none that you may see").Lacks("xweb1")
	outsider.Get("/").Lacks("xweb1", "xnode", "xann")
	outsider.Get("/vms/1").Is(http.StatusNotFound)
	outsider.Post("/vms/edit/state", "rows", "1", "state", "poweroff").Is(http.StatusNotFound)
	// A plan file gives nobody its maker's rights.
	maker := d.as(admin)
	file := maker.Get(maker.Upload("a.hcl", tagWeb1).Path + "/download/json").Body
	outsider.Upload("a.json", file).Shows("Not authorized", "Nothing was written")
	d.as(ann).Upload("a.json", file).Shows("here already, from another user")
	outsider.Get("/export/vm.hcl").Is(http.StatusOK).Lacks("xweb1")
	d.wrote("")
}

func TestSigningInAndOut(t *testing.T) {
	d := newDashboard(t)
	token, err := d.As(ann).Call("one.user.login", "xann", "", 600, -1)
	d.check(err)
	person := d.stranger()
	if page := person.Get("/vms?q=web"); page.Path != "/login?next=%2Fvms%3Fq%3Dweb" {
		t.Errorf("got %s", page.Path)
	}
	for next, want := range map[string]string{
		"/vms?q=web":                "/vms?q=web",
		"//elsewhere.example":       "/",
		`/\elsewhere.example`:       "/",
		"https://elsewhere.example": "/",
	} {
		if page := person.Post("/login", "username", "xann", "password", token, "next", next); page.Path != want {
			t.Errorf("%s leads to %s", next, page.Path)
		}
	}
	thief := d.stranger()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, d.url, nil)
	thief.Header.Set("Cookie", person.Client.Jar.Cookies(request.URL)[0].String())
	thief.Get("/staged").Shows("Sign out")
	person.Post("/logout").Shows("Sign in to")
	thief.Get("/staged").Shows("Sign in to")
	if strings.Contains(d.log.String(), token) {
		t.Error("the token is in the log")
	}
}

func TestCookiesAndHeaders(t *testing.T) {
	d := newDashboard(t, func(o *web.Options) { o.BehindProxy = true })
	person := d.stranger()
	person.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	header := person.Post("/login", "username", "oneadmin", "password", "oneadmin").Header
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	d.check(err)
	if !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode ||
		!strings.HasPrefix(cookie.Name, "__Host-") {
		t.Errorf("got %v", cookie)
	}
	policy := header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") ||
		header.Get("Cache-Control") != "no-store" {
		t.Errorf("got %v", header)
	}
}

func TestGuessingIsLimited(t *testing.T) {
	d := newDashboard(t, func(o *web.Options) { o.BehindProxy = true })
	from := func(address string) *webtest.Person {
		person := d.stranger()
		person.Header.Set("X-Forwarded-For", address)
		return person
	}
	var guesses sync.WaitGroup
	for range 20 {
		guesses.Go(func() {
			from("198.51.100.7, 192.0.2.1").Post("/login", "username", "oneadmin", "password", "guess").Lacks("guess")
		})
	}
	guesses.Wait()
	if tried := strings.Count(d.log.String(), "sign-in refused"); tried < 5 || tried > 6 {
		t.Errorf("%d guesses reached oned", tried)
	}
	// Only the proxy's own entry counts.
	from("198.51.100.8, 192.0.2.1").Post("/login", "username", "oneadmin", "password", "oneadmin").
		Is(http.StatusTooManyRequests)
	from("192.0.2.2").Post("/login", "username", "oneadmin", "password", "oneadmin").Is(http.StatusOK)
}

func TestAnIdleSessionEndsThoughItsPageKeepsPolling(t *testing.T) {
	d := newDashboard(t, func(o *web.Options) { o.IdleTimeout = 2 * time.Second })
	person := d.as(admin)
	person.Header.Set("HX-Trigger", "poll")
	person.Await("/history", "Sign in to")
}

func TestRightsThatAreTakenAwayAreGone(t *testing.T) {
	d := newDashboard(t, requireReview)
	author := d.as(ann)
	reviewer := d.as(auditor)
	plan := author.Upload("a.hcl", tagWeb1).Decide("submitted", "")
	seen := reviewer.Get(plan.Path).Shows("Approve")
	d.Must("one.user.delgroup", d.ID("user", "auditor"), 0)
	seen.Decide("approved", "").Is(http.StatusNotFound)
	d.Must("one.user.enable", d.User, false)
	plan.Decide("rejected", "never mind").Shows("Sign in to")
	author.Get("/history").Shows("Sign in to")
}

func TestReadOnlyAppliesAndReviewsNothing(t *testing.T) {
	d := newDashboard(t, func(o *web.Options) { o.ReadOnly = true })
	plan := d.as(admin).Upload("a.hcl", tagWeb1).Shows("1 to change", "This dashboard is read-only").
		Lacks("Apply plan", "Submit for review")
	plan.Apply().Is(http.StatusForbidden)
	plan.Decide("submitted", "").Is(http.StatusForbidden)
	d.wrote("")
}

func TestLargeRequestsAreRefused(t *testing.T) {
	d := newDashboard(t)
	d.stranger().Post("/login", "username", strings.Repeat("a", 20<<10)).Is(http.StatusRequestEntityTooLarge)
	person := d.as(admin)
	person.Post("/vms/edit/tags", "rows", "1", "key", "A", "value", strings.Repeat("a", 2<<20)).
		Is(http.StatusRequestEntityTooLarge).Shows("2 MB")
	person.Upload("a.hcl", strings.Repeat("a", 16<<20)).Is(http.StatusRequestEntityTooLarge).Shows("16 MB")
}

func TestAllUsersShareOneLimitOnCalls(t *testing.T) {
	d := newDashboard(t)
	var visits sync.WaitGroup
	for _, credentials := range []string{admin, auditor, ann, admin, auditor, ann} {
		person := d.as(credentials)
		visits.Go(func() { person.Await("/", "3 VMs") })
	}
	visits.Wait()
	if d.line.MostCalls() > 4 {
		t.Errorf("%d calls at once", d.line.MostCalls())
	}
}
