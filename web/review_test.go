package web_test

import (
	"errors"
	"net/http"
	"path"
	"strings"
	"testing"

	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/plan"
	"oneplan/core/planfile"
	"oneplan/core/value"
	"oneplan/test/webtest"
)

func approve(plan webtest.Page, reviewer *webtest.Person) {
	reviewer.Get(plan.Decide("submitted", "").Path).Decide("approved", "").Shows("approved")
}

func TestNothingIsAppliedWithoutAnotherAdminsApproval(t *testing.T) {
	d := newDashboard(t, requireReview)
	author := d.as(admin)
	reviewer := d.as(auditor)
	plan := author.Upload("a.hcl", tagWeb1).Shows("needs the approval of an admin other than its author").
		Lacks("Apply plan")
	plan.Apply().Is(http.StatusForbidden)
	reviewer.Get(plan.Path).Decide("approved", "").Is(http.StatusForbidden)
	reviewer.Get(plan.Path).Decide("submitted", "").Is(http.StatusForbidden)
	plan.Decide("submitted", "please").Lacks("Approve ")
	plan.Decide("approved", "").Is(http.StatusForbidden).Shows("Nobody approves their own plan")
	d.as(admin).Get(plan.Path).Decide("approved", "").Is(http.StatusForbidden)
	reviewer.Post(plan.Path+"/review", "decision", "approved", "digest", "sha256:other").Is(http.StatusForbidden)
	plan.Apply().Is(http.StatusForbidden)
	reviewer.Await("/", "Waiting for review a.hcl")
	reviewer.Get(plan.Path).Decide("approved", "fine").Shows("fine")
	reviewer.Await("/", "a.hcl .*approved by xauditor")

	author.Post(plan.Path+"/apply", "digest", "sha256:other").Is(http.StatusConflict)
	d.wrote("")
	run := plan.Apply().Ends("succeeded").Shows("approved by xauditor")
	d.wrote("update:1")

	// The same change, planned anew, is another plan. It ends the approval of the one that it replaces.
	replaced := author.Upload("b.hcl", `vm "xweb2" { tags = { A = 1 } }`)
	approve(replaced, reviewer)
	author.Post(replaced.Path + "/renew").Shows("draft").Apply().Is(http.StatusForbidden)
	replaced.Apply().Is(http.StatusForbidden).Shows("The plan has been replaced")
	d.wrote("")

	undo := author.Post(run.Path + "/undo")
	undo.Apply().Is(http.StatusForbidden)
	approve(undo, reviewer)
	second := author.Post(run.Path + "/undo")
	approve(second, reviewer)
	// Approvals outlast the process.
	d.start(requireReview)
	d.as(admin).Get(undo.Path).Apply().Ends("succeeded").Shows("The run that it undoes")
	d.Must("one.vm.update", 1, "A=1", 1)
	d.as(admin).Get(second.Path).Apply().Shows("has been resumed or undone meanwhile")
	d.wrote("update:1")
}

func TestTheAppItselfRefusesWhatIsNotApproved(t *testing.T) {
	d := newDashboard(t, requireReview)
	author := d.as(ann)
	page := author.Upload("a.hcl", tagWeb1)
	plan, _, err := planfile.Decode([]byte(author.Get(page.Path + "/download/json").Body))
	d.check(err)
	refuses := func(what string) {
		t.Helper()
		_, err := app.Session{
			App:   d.server.App,
			Cloud: d.client.As(value.Secret(ann)),
		}.Apply(t.Context(), app.ProposalOf(&history.SavedPlan{Plan: plan}), app.Confirmation{}, app.Observer{})
		if _, byReview := errors.AsType[app.ReviewError](err); !byReview {
			t.Errorf("%s: %v", what, err)
		}
	}
	refuses("a draft")
	approve(page, d.as(auditor))
	plan = plan.Copy()
	plan.Changes[0].Steps[0].Sets[0].After = value.Plain("forged")
	refuses("other steps under the approved id")
	forged, err := planfile.Encode(plan)
	d.check(err)
	author.Upload("a.json", string(forged)).Shows("with other steps")
	d.wrote("")
}

func TestARejectionIsFinalEvenWhereReviewIsAChoice(t *testing.T) {
	d := newDashboard(t)
	author := d.as(ann)
	reviewer := d.as(auditor)
	plan := author.Upload("a.hcl", tagWeb1).Shows("Apply plan").Decide("submitted", "")
	plan.Apply().Is(http.StatusForbidden)
	seen := reviewer.Get(plan.Path)
	seen.Decide("rejected", " ").Shows("needs a comment")
	seen.Decide("rejected", "not on a Friday")
	author.Get(plan.Path).Shows("not on a Friday").Apply().Is(http.StatusForbidden)
	d.as(admin).Get(plan.Path).Decide("approved", "").Is(http.StatusForbidden)
	author.Upload("again.json", author.Get(plan.Path+"/download/json").Body).Shows("not on a Friday")
	d.wrote("")
}

func TestAResumeKeepsItsApproval(t *testing.T) {
	d := newDashboard(t, requireReview)
	author := d.as(admin)
	reviewer := d.as(auditor)
	plan := author.Upload("a.hcl", resizeWeb1)
	approve(plan, reviewer)
	d.Must("sim.driver", "deploy", "failure", 0)
	run := plan.Apply().Ends("failed").Shows("has not started it again")
	reviewer.Get(plan.Path).Decide("rejected", "too late").Is(http.StatusForbidden)
	d.Must("sim.driver", "deploy", "success", 0)
	author.Post(run.Path + "/resume").Shows("The rest of run").Apply().Ends("succeeded")
	d.wrote("poweroff:1 resize:1 resume:1 resume:1")
}

func TestARunThatBeganWithoutAnApprovalNeedsOneToBeResumed(t *testing.T) {
	d := newDashboard(t, requireReview)
	d.Must("sim.driver", "deploy", "failure", 0)
	d.terminal(1, resizeWeb1, "apply", "--auto-approve", "-")
	d.Must("sim.driver", "deploy", "success", 0)
	d.wrote("poweroff:1 resize:1 resume:1")
	person := d.as(admin)
	run := path.Join("/runs", d.runsInTerminal()[0].ID)
	rest := person.Post(run + "/resume").Shows("needs the approval")
	person.Post(rest.Path+"/apply", "digest", "sha256:other").Is(http.StatusConflict)
	plan := person.Post(rest.Path + "/submit")
	d.as(auditor).Get(plan.Path).Decide("approved", "")
	d.wrote("")
	person.Get(rest.Path).Apply().Ends("succeeded")
	d.wrote("resume:1")
}

func TestAForgedFileBorrowsNeitherAnOwnerNorARun(t *testing.T) {
	d := newDashboard(t, requireReview)
	file, text := d.planInTerminal(tagWeb1)
	forge := func(alter func(*plan.Change)) string {
		plan, _, err := planfile.Decode([]byte(text))
		d.check(err)
		plan = plan.Copy()
		alter(&plan.Changes[0])
		forged, err := planfile.Encode(plan)
		d.check(err)
		return string(forged)
	}
	forger := d.as(ann)
	forger.Upload("a.json", forge(func(c *plan.Change) { c.Owner = "xbob" })).Shows("is wrong about vm xweb1")
	twin := forger.Upload("a.json", forge(func(c *plan.Change) { c.Steps[0].Sets[0].After = value.Plain("other") })).
		Shows("the file's own word")
	approve(twin, d.as(auditor))
	d.terminal(0, "", "apply", "--auto-approve", file)
	run := path.Join("/runs", d.runsInTerminal()[0].ID)
	forger.Get(run).Is(http.StatusNotFound)
	d.as(admin).Get(run).Lacks("approved by")
}

func TestATerminalOnTheSameHistoryHeedsReviews(t *testing.T) {
	d := newDashboard(t)
	file, text := d.planInTerminal(tagWeb1)
	page := d.as(ann).Upload("plan.json", text)
	for _, step := range []struct{ decision, want string }{
		{"submitted", "needs the approval"},
		{"withdrawn", "has been withdrawn"},
	} {
		page = page.Decide(step.decision, "a reason")
		if refusal := d.terminal(1, "", "apply", "--auto-approve", file); !strings.Contains(refusal, step.want) {
			t.Errorf("%s: %s", step.decision, refusal)
		}
	}
	d.wrote("")
}
