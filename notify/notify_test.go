package notify_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/notify"
)

func TestTextFromTheCloudMentionsAndLinksNothing(t *testing.T) {
	bodies := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var notice struct{ Text string }
		_ = json.NewDecoder(request.Body).Decode(&notice)
		bodies <- notice.Text
	}))
	defer receiver.Close()
	webhook, err := notify.Open(receiver.URL, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	defer webhook.Close()

	saved := &history.SavedPlan{ID: "0123456789abcdef", Title: core.Quote("` <!channel> @all\n[x](http://a)")}
	webhook.Notify(app.Notice{Submitted: saved})
	text := <-bodies
	if strings.ContainsAny(text, "<>@\n") || !regexp.MustCompile("review: `[^`]*\\(http://a\\)`").MatchString(text) {
		t.Error(text)
	}
}

func TestASilentReceiverHoldsNothingUp(t *testing.T) {
	release := make(chan struct{})
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer receiver.Close()
	defer close(release)
	complaints := make(chan error, 1000)
	webhook, err := notify.Open(receiver.URL+"/t0ken", func(err error) { complaints <- err })
	if err != nil {
		t.Fatal(err)
	}
	// These are more than can wait, and the receiver answers none until the test has ended.
	for range 200 {
		webhook.Notify(app.Notice{Submitted: &history.SavedPlan{ID: "0123456789abcdef"}})
	}
	if text := (<-complaints).Error(); !strings.Contains(text, "dropped") || strings.Contains(text, "t0ken") {
		t.Error(text)
	}
}
