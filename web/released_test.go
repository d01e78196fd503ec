package web_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"oneplan/one"
	"oneplan/test/onetest"
)

func TestTheReviewsOfRelease01StillHold(t *testing.T) {
	// The sample's plans each give a tag to this VM.
	const (
		asked     = 16
		draft     = "/plans/e40e07f9b336d0b0c63a75c6d580489c"
		waiting   = "/plans/9d868231ab9829d0ea9328c0e0b79637"
		approved  = "/plans/fb0b6f64c38c5d8dfd439eb343cf8f4b"
		rejected  = "/plans/814e37e136592155ac3a1ef282dc7a96"
		withdrawn = "/plans/929f5b5633213ce96650065510dbfc4a"
	)
	d := newDashboard(t)
	for id := 0; id < asked; {
		id = d.AddVMs(onetest.VM{Name: "-asked", State: "hold"})[0]
	}
	var err error
	d.client, err = one.New(one.Settings{Endpoint: d.line.URL, Cloud: "production"})
	d.check(err)
	d.history = filepath.Join(t.TempDir(), "old.db")
	d.check(onetest.RestoreHistory("../store/testdata/0.1/history.sql", d.history))
	d.start(requireReview)

	person := d.as(admin)
	person.Await("/", "waiting.json").Lacks("rejected.json", "withdrawn.json", "draft.json")
	for path, text := range map[string]string{
		draft:     "draft",
		waiting:   "for the exam",
		rejected:  "not this week",
		withdrawn: "no longer needed",
	} {
		person.Get(path).Shows(text).Apply().Is(http.StatusForbidden)
	}
	person.Post(draft + "/renew").Shows("did not keep what was asked for")
	d.wrote("")
	person.Get(approved).Shows("go ahead").Apply().Ends("succeeded")
	person.Get(waiting).Decide("approved", "").Apply().Ends("succeeded")
	d.holds(asked, "USER_TEMPLATE/APPROVED", "1")
	d.holds(asked, "USER_TEMPLATE/WAITING", "1")
}
