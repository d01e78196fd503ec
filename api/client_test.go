package api_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"oneplan/api"
	"oneplan/cmd/shared/demo"
	"oneplan/core/app"
	"oneplan/core/browse"
	"oneplan/core/kinds"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/test/webtest"
	"oneplan/web"
)

// shownBy gives every row of every list, and the page of each row, as text.
func shownBy(t *testing.T, service app.Service) (lines []string) {
	t.Helper()
	for _, view := range browse.Views {
		rows, err := view.Select(t.Context(), service, view.Kinds, "", true)
		if err != nil {
			lines = append(lines, err.Error())
		}
		for _, row := range rows {
			page, err := view.ReadPage(t.Context(), service, row.Key)
			if err != nil {
				t.Fatal(row.Ref, err)
			}
			lines = append(lines, fmt.Sprint(row.Ref, row.Values, page.Groups, len(page.Charts), len(page.Timeline)))
		}
	}
	return lines
}

func TestListsAndPagesAreTheSameThroughAServer(t *testing.T) {
	t.Parallel()
	cloud, err := demo.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cloud.Close() })
	server := webtest.Serve(t, cloud.Cloud, web.Options{App: cloud.App, Cloud: demo.Name})
	// Ages and loads go on between the two readings.
	moving := regexp.MustCompile(`\d+(\.\d+)?(e\+\d+)?`)
	for _, credentials := range []value.Value{value.Secret(admin), value.Secret("alice:alice")} {
		client, err := api.Connect(t.Context(), api.Settings{Address: server.URL, Credentials: credentials})
		if err != nil {
			t.Fatal(err)
		}
		remote := shownBy(t, client)
		local := shownBy(t, app.Session{App: cloud.App, Cloud: cloud.Cloud.As(credentials), HidesOthers: true})
		if len(remote) != len(local) || len(local) < 10 {
			t.Fatalf("%d rows through the server, and %d without", len(remote), len(local))
		}
		for i := range local {
			if moving.ReplaceAllString(remote[i], "0") != moving.ReplaceAllString(local[i], "0") {
				t.Errorf("through the server:\n%s\nwithout:\n%s", remote[i], local[i])
			}
		}
	}
}

func TestTerminalsOfOneUserShareWhatIsReadUntilItChanges(t *testing.T) {
	r := newRig(t)
	client := r.as(ann)
	memory := func() (shown string) {
		view := browse.ViewOf("vm")
		_, err := view.Read(t.Context(), client, func(rows []*browse.Row) { shown = view.Cell(rows[0], "memory").Text })
		if err != nil {
			t.Error(err)
		}
		return shown
	}
	r.proxy.TakeReads()
	before := memory()
	one := r.proxy.TakeReads()
	var terminals sync.WaitGroup
	for range 50 {
		terminals.Go(func() { memory() })
	}
	terminals.Wait()
	// The first reading may have become too old meanwhile.
	if more := r.proxy.TakeReads(); one == 0 || more > one {
		t.Errorf("one terminal has cost %d calls, and 50 more %d", one, more)
	}
	resize := r.propose(client, "vm \"xweb\" {\n memory = 256\n allow_stopping_for_update = true\n}")
	_, err := client.Apply(t.Context(), resize, app.Confirmation{}, app.Observer{})
	if after := memory(); err != nil || after == before {
		t.Errorf("after the run it shows %s: %v", after, err)
	}
}

func TestDifferentReleasesSayWhichToUpgrade(t *testing.T) {
	r := newRig(t)
	for revision, want := range map[int]string{api.Revision - 1: "upgrade onetui", api.Revision + 1: "upgrade oneweb"} {
		if _, reply := r.post(ann, "site", "", "Oneplan-Revision", strconv.Itoa(revision)); !strings.Contains(reply,
			want) {
			t.Errorf("a client of revision %d is told %s", revision, reply)
		}
	}
	for revision, want := range map[string]string{"": "upgrade oneweb",
		strconv.Itoa(api.Revision + 1): "upgrade onetui"} {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Oneplan-Revision", revision)
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		}))
		defer other.Close()
		_, err := api.Connect(t.Context(), api.Settings{Address: other.URL, Credentials: value.Secret(ann)})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("a server of revision %q gives %v", revision, err)
		}
	}
}

// The revision is all that keeps a client from misreading a server of another release.
func TestTheRevisionFollowsTheDescriptionAndTheCatalog(t *testing.T) {
	description, err := api.Description()
	pinned, unread := os.ReadFile("testdata/revision.txt")
	if err := cmp.Or(err, unread); err != nil {
		t.Fatal(err)
	}
	for _, def := range kinds.All {
		description = fmt.Append(description, def.Kind, spec.Attributes(def))
	}
	if now := fmt.Sprintf("%d %x\n", api.Revision, sha256.Sum256(description)); now != string(pinned) {
		t.Errorf("the API has changed. Raise api.Revision if the last one was released, and pin it in the file:\n%s",
			now)
	}
}

func TestAPasswordNeverGoesToAServerInClear(t *testing.T) {
	for address, want := range map[string]string{
		"https://one.example.org/":           "https://one.example.org",
		"https://one.example.org/api/v1":     "https://one.example.org",
		"http://localhost:8080":              "http://localhost:8080",
		"http://[::1]:8080":                  "http://[::1]:8080",
		"http://one.example.org":             "",
		"http://127.0.0.1.example.org":       "",
		"https://ann:secret@one.example.org": "",
		"one.example.org":                    "",
	} {
		if got, err := api.CleanAddress(address); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v", address, got, err)
		}
	}
}

func TestInputsAndRepliesAreAsDescribed(t *testing.T) {
	r := newRig(t)
	inputs := r.annsWork()
	r.each(ann, inputs, func(operation string, status int, reply string) {
		misfits := api.Misfits(operation, true, strings.ReplaceAll(inputs[operation], "\n", ""))
		if status == http.StatusOK {
			misfits = append(misfits, api.Misfits(operation, false, reply)...)
		}
		if misfits != nil {
			t.Errorf("%s: %.900v", operation, fmt.Sprint(misfits))
		}
	})
}
