package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"oneplan/api"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
	"oneplan/web"
)

// annsWork gives ann a finished run, a waiting one, a submitted plan and a proposal. Each has a secret, and a value
// that only she may see. It gives a proper input for each operation, which is about those where it can be.
func (r *rig) annsWork() (inputs map[string]string) {
	ctx := r.t.Context()
	r.Must("one.vm.update", r.vm, `API_TOKEN="marker-secret-tag"`, 1)
	_, err := r.as(admin).Observe(ctx)
	r.check(err)
	client := r.as(ann)
	change := func(key string) *app.Proposal {
		const block = `vm "xweb" { context = { %s = "only-for-ann", HIDDEN_%[1]s = env("PW") } }`
		return r.propose(client, fmt.Sprintf(block, key))
	}
	run, err := client.Apply(ctx, change("A"), app.Confirmation{}, app.Observer{})
	r.check(err)
	waiting, err := client.Start(ctx, change("B"), app.Confirmation{Window: plan.Window{At: time.Now().Add(time.Hour)}})
	r.check(err)
	saved, err := client.Submit(ctx, change("C"), app.Submission{Title: core.Quote("only-for-ann")})
	r.check(err)
	file, err := change("D").PlanFile()
	r.check(err)
	r.proxy.TakeWrites()

	proposal := fmt.Sprintf(`{"proposal": %q}`, change("E").ID)
	object := fmt.Sprintf(`{"kind": "vm", "id": %d}`, r.vm)
	objects := fmt.Sprintf(`"kind": "vm", "ids": [%d]`, r.vm)
	field, err := json.Marshal(core.Field{Section: core.SectionContext, Key: "ROLE"})
	r.check(err)
	return map[string]string{
		"backup":  "",
		"changes": `{"since": "2020-01-01T00:00:00Z"}`,
		"decide": fmt.Sprintf(`{"plan": %q, "digest": %q, "decision": "withdrawn"}`, saved.ID,
			saved.Digest),
		"check": fmt.Sprintf(`{"policies": [{"name": "a.hcl", "text": %q}]}`,
			"policy \"all\" {\nkind = \"vm\"\nwarn = jsonencode(after)\n}"),
		"dismiss-task":       `{"task": "observer"}`,
		"estimate":           proposal,
		"export":             `{"kinds": ["vm", "user"]}`,
		"find":               `{"kind": "vm", "names": ["*"]}`,
		"list":               `{"kinds": ["vm", "user"]}`,
		"load":               object,
		"login":              "",
		"look":               "{" + objects + "}",
		"mark-secret":        fmt.Sprintf(`{%s, "field": %s}`, objects, field),
		"may-apply":          proposal,
		"observe":            "",
		"outputs":            proposal,
		"problems":           "",
		"progress":           fmt.Sprintf(`{"run": %q}`, run.ID),
		"propose":            fmt.Sprintf(`{"undo": %q}`, run.ID),
		"prune-observations": `{"before": "2020-01-01T00:00:00Z"}`,
		"prune-runs":         `{"before": "2020-01-01T00:00:00Z"}`,
		"prunings":           "",
		"recheck":            fmt.Sprintf(`{"plan": %q}`, saved.ID),
		"referred":           `{"kind": "vm"}`,
		"renewal-of-run":     fmt.Sprintf(`{"run": %q}`, run.ID),
		"room-forecast":      proposal,
		"runs":               "{}",
		"save-filter":        `{"list": "vms", "name": "a", "filter": "b"}`,
		"save-plan":          proposal,
		"save-upload":        fmt.Sprintf(`{"plan_file": %s}`, file),
		"saved-filters":      "",
		"saved-plans":        `{"with_steps": true}`,
		"signal":             fmt.Sprintf(`{"run": %q, "signal": "cancel"}`, waiting),
		"site":               "",
		"start":              proposal,
		"submit":             proposal,
		"timeline":           object,
		"unmanaged":          strings.Replace(proposal, "}", `, "kinds": ["vm"]}`, 1),
		"uses":               object,
		"whole":              object,
	}
}

// each calls every operation with its input.
func (r *rig) each(
	credentials string, inputs map[string]string, judge func(operation string, status int, reply string),
) {
	r.t.Helper()
	for _, operation := range r.operations() {
		input, isKnown := inputs[operation]
		if !isKnown {
			r.t.Fatalf("the test has no input for %s", operation)
		}
		status, reply := r.post(credentials, operation, input)
		judge(operation, status, reply)
	}
}

func TestAStrangerGetsNothing(t *testing.T) {
	r := newRig(t)
	inputs := r.annsWork()
	for _, credentials := range []string{"", "xann:", "xann:guess", "xann:oneplan-token.guess"} {
		r.each(credentials, inputs, func(operation string, status int, reply string) {
			if status != http.StatusUnauthorized && status != http.StatusTooManyRequests {
				t.Errorf("%s as %q: %d %s", operation, credentials, status, reply)
			}
		})
	}
	r.wroteNothing()
	// The dashboard gives no further tries.
	webtest.NewPerson(t, r.server.URL).Post("/login", "username", "xann", "password", "ann-password").
		Is(http.StatusTooManyRequests)
}

func TestAnotherUserSeesAndChangesNothingOfAnn(t *testing.T) {
	r := newRig(t)
	inputs := r.annsWork()
	aboutNothingOfHers := strings.Fields(`changes check export list login look observe problems prune-observations
prunings referred runs save-filter saved-filters saved-plans site`)
	r.each(bob, inputs, func(operation string, status int, reply string) {
		isRefused := status >= http.StatusBadRequest && status < http.StatusInternalServerError
		if strings.Contains(reply, "only-for-ann") || isRefused == slices.Contains(aboutNothingOfHers, operation) {
			t.Errorf("%s: %d %s", operation, status, reply)
		}
	})
	r.wroteNothing()
	open, err := app.OpenPlans(t.Context(), r.as(ann))
	runs, unread := r.as(ann).Runs(t.Context(), history.RunFilter{})
	if err != nil || unread != nil || len(open) != 1 || len(runs) != 2 || runs[0].Status != history.RunWaiting {
		t.Errorf("she has the plans %v and the runs %v: %v, %v", open, runs, err, unread)
	}
}

func TestNoSecretOrTokenIsInAReplyTheLogOrTheHistory(t *testing.T) {
	for _, credentials := range []string{ann, admin} {
		t.Run(credentials[:4], func(t *testing.T) {
			r := newRig(t)
			inputs := r.annsWork()
			token, err := r.Text("LOGIN_TOKEN/TOKEN", "one.user.info", r.User)
			if err != nil || token == onetest.Absent {
				t.Fatal("the waiting run has no token: ", err)
			}
			search := func(place, text string) {
				for _, marker := range []string{"marker-secret", "ann-password", token, "AGE-SECRET-KEY"} {
					if strings.Contains(text, marker) {
						t.Errorf("%s has %s", place, marker)
					}
				}
			}
			succeeded := 0
			r.each(credentials, inputs, func(operation string, status int, reply string) {
				search("the reply to "+operation, reply)
				if status == http.StatusOK {
					succeeded++
				}
			})
			if succeeded < 28 {
				t.Errorf("only %d operations have succeeded", succeeded)
			}
			search("the log", r.log.String())
			files, err := filepath.Glob(r.history + "*")
			r.check(err)
			for _, file := range files {
				data, _ := os.ReadFile(file) // a lock may be gone
				search(file, string(data))
			}
		})
	}
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	r := newRig(t)
	takesPlans := []string{"propose", "save-upload", "start"}
	for _, operation := range r.operations() {
		limit := 2 << 20
		if slices.Contains(takesPlans, operation) {
			limit = planfile.MaxSize
		}
		inputs := map[string]int{
			`{"misspelt": 1}`:            http.StatusBadRequest,
			`{} {}`:                      http.StatusBadRequest,
			strings.Repeat("[", 100_000): http.StatusBadRequest,
			strings.Repeat(" ", limit+1): http.StatusRequestEntityTooLarge,
		}
		for input, want := range inputs {
			if status, reply := r.post(admin, operation, input); status != want {
				t.Errorf("%s with %.20q: %d %.200s", operation, input, status, reply)
			}
		}
		if status, _ := r.post(admin, operation, "{}", "Content-Type",
			"text/plain"); status != http.StatusUnsupportedMediaType {
			t.Errorf("%s takes a form: %d", operation, status)
		}
	}
	r.wroteNothing()
}

// Each key of each input is left out, made null, and given another value. None may make the server panic.
func TestNoDamagedInputIsAnInternalError(t *testing.T) {
	onetest.IsSweep(t)
	r := newRig(t)
	inputs := r.annsWork()
	request := r.propose(r.as(ann), `
vms "all" {
  match = { name = "x*" }
  memory = 256
  tags = { A = 1 }
  nic { network = "xlan" }
  rollout { canary = 1 }
}`).Storable()
	source, err := json.Marshal(app.Source{Request: request.Request, Former: request})
	r.check(err)
	inputs["propose"] = string(source)
	for operation, input := range core.Sorted(inputs) {
		var whole any
		if json.Unmarshal([]byte(input), &whole) != nil || operation == "progress" {
			continue
		}
		damageEach(whole, func() {
			damaged, err := json.Marshal(whole)
			r.check(err)
			if status, reply := r.post(ann, operation, string(damaged)); status >= http.StatusInternalServerError {
				t.Errorf("%s with %s: %d %s", operation, damaged, status, reply)
			}
		})
	}
}

// damageEach changes one part of a decoded JSON value at a time, and calls try meanwhile.
func damageEach(whole any, try func()) {
	replace := func(part any, put func(any)) {
		for _, other := range []any{nil, "", "unknown", -1, []any{nil}, []any{map[string]any{}}, map[string]any{}} {
			put(other)
			try()
		}
		put(part)
		damageEach(part, try)
	}
	switch whole := whole.(type) {
	case map[string]any:
		for key, part := range core.Sorted(whole) {
			replace(part, func(other any) { whole[key] = other })
		}
	case []any:
		for i, part := range whole {
			replace(part, func(other any) { whole[i] = other })
		}
	}
}

func TestTheAPIIsNoWayRoundASecondFactor(t *testing.T) {
	const key = "JBSWY3DPEHPK3PXP"
	r := newRig(t)
	inputs := r.annsWork()
	r.Must("one.user.update", r.User, "SUNSTONE=[TWO_FACTOR_AUTH_SECRET="+key+"]", 1)
	r.Must("one.user.login", "xann", "her-own-token", 600, -1)
	// A list is answered from memory for some seconds. The site is not.
	r.post(ann, "site", "")
	for _, credentials := range []string{ann, "xann:her-own-token"} {
		r.each(credentials, inputs, func(operation string, status int, reply string) {
			if status != http.StatusUnauthorized || !strings.Contains(reply, "second factor") {
				t.Errorf("%s: %d %s", operation, status, reply)
			}
		})
	}
	if _, err := api.LogIn(t.Context(), r.settings(ann), "000000", ""); err == nil {
		t.Error("a wrong code is taken")
	}
	code, err := totp.GenerateCode(key, time.Now())
	r.check(err)
	login, err := api.LogIn(t.Context(), r.settings(ann), code, "")
	r.check(err)
	if _, err := api.LogIn(t.Context(), r.settings(ann), code, ""); err == nil {
		t.Error("a code is taken twice")
	}
	r.each("xann:"+login.Token, inputs, func(operation string, status int, reply string) {
		if strings.Contains(reply, key) || status == http.StatusUnauthorized && operation != "login" {
			t.Errorf("%s: %d %s", operation, status, reply)
		}
	})
	if status, _ := r.post("xbob:"+login.Token, "site", ""); status != http.StatusUnauthorized {
		t.Errorf("another user signs in with it: %d", status)
	}
}

func TestAReadOnlyServerRunsAndReviewsNothing(t *testing.T) {
	r := newRig(t, func(options *web.Options) { options.ReadOnly = true })
	proposal := r.propose(r.as(admin), `vm "xweb" { tags = { A = 1 } }`)
	for _, operation := range []string{"start", "submit"} {
		if status, _ := r.post(admin, operation,
			fmt.Sprintf(`{"proposal": %q}`, proposal.ID)); status != http.StatusForbidden {
			t.Errorf("%s: %d", operation, status)
		}
	}
	r.wroteNothing()
}

func TestAServerThatRequiresReviewStartsNothingWithout(t *testing.T) {
	r := newRig(t, func(options *web.Options) { options.App.RequiresReview = true })
	proposal := r.propose(r.as(admin), `vm "xweb" { tags = { A = 1 } }`)
	for _, extra := range []string{"", `, "when_approved": true`} {
		if status, _ := r.post(admin, "start",
			fmt.Sprintf(`{"proposal": %q%s}`, proposal.ID, extra)); status != http.StatusForbidden {
			t.Errorf("%q: %d", extra, status)
		}
	}
	r.wroteNothing()
}
