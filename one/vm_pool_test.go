package one

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/one/sim"
)

// watchedSim gives the admin's way into a simulator, and a client for it.
// takeCalls gives the client's requests since it was last called.
func watchedSim(t *testing.T) (admin func(method string, args ...any), client *Client, takeCalls func() string) {
	t.Helper()
	server, err := sim.New(sim.Options{Release: sim.Releases[0]})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	admin = func(method string, args ...any) {
		if _, err := server.Call(method, append([]any{sim.AdminSession}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	var mu sync.Mutex
	var requests strings.Builder
	client = connect(t, Settings{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		mu.Lock()
		requests.Write(request)
		mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(request))
		server.ServeHTTP(w, r)
	})})
	return admin, client, func() string {
		mu.Lock()
		defer mu.Unlock()
		defer requests.Reset()
		return requests.String()
	}
}

func TestLargePoolsAreReadWholeInAFewRanges(t *testing.T) {
	admin, client, takeCalls := watchedSim(t)
	// The gap is wider than a range, so that an empty one is not taken for the end.
	var want []string
	for id := range 2400 {
		admin("one.vm.allocate", fmt.Sprintf("NAME=vm%04d\nCPU=1\nMEMORY=1", id), true)
		if id >= 300 && id < 1500 {
			admin("one.vm.recover", id, 3)
		} else {
			want = append(want, fmt.Sprintf("vm%04d", id))
		}
	}
	for _, order := range []string{"DESC", "ASC"} {
		admin("one.user.update", 0, "OPENNEBULA=[API_LIST_ORDER="+order+"]", 1)
		found, names, err := client.searchVMs(t.Context(), &core.Site{},
			map[core.Search]*core.Selector{{Kind: model.KindVM, Name: "vm2399"}: nil})
		equal(t, "error", err, nil)
		equal(t, "every VM once", slices.Equal(slices.Sorted(slices.Values(names)), want), true)
		equal(t, "decoded", len(found), 1)
		ranges := strings.Count(takeCalls(), "infoextended")
		equal(t, "a few ranges", ranges > 1 && ranges <= 8, true)
	}
}

// A follower has the leader answer vmpool.infoset, so that a later read of its own copy would go back in time.
func TestOnHAVMsAreReadFromTheServersOwnCopy(t *testing.T) {
	admin, client, takeCalls := watchedSim(t)
	admin("sim.config", "FEDERATION=[MODE=STANDALONE,ZONE_ID=0,SERVER_ID=1]")
	for range 700 {
		admin("one.vm.allocate", "CPU=1\nMEMORY=1", true)
	}
	admin("one.vm.recover", 5, 3)
	var everyTenth []core.ID
	for id := core.ID(0); id < 700; id += 10 {
		everyTenth = append(everyTenth, id)
	}
	for name, test := range map[string]struct {
		ids    []core.ID
		ranges int
	}{
		"neighbours, one deleted": {[]core.ID{7, 3, 5}, 1},
		"far apart":               {[]core.ID{400, 0, 401}, 2},
		"more than a range holds": {everyTenth, 3},
	} {
		vms, err := client.ReadMany(t.Context(), model.KindVM, test.ids)
		equal(t, "error", err, nil)
		var got []core.ID
		for _, vm := range vms {
			got = append(got, vm.Identity().ID)
		}
		equal(t, name, fmt.Sprint(slices.Sorted(slices.Values(got))),
			fmt.Sprint(slices.Sorted(slices.Values(test.ids))))
		calls := takeCalls()
		equal(t, name+": calls that go to the leader", strings.Count(calls, "infoset"), 0)
		equal(t, name+": ranges", strings.Count(calls, "infoextended"), test.ranges)
	}
}

func TestRangesHaveEveryIDOnceAndAreSmallWhereTheIDsAreEven(t *testing.T) {
	for name, test := range map[string]struct {
		marks         []poolMark
		highest, step int
	}{
		"oldest first":  {[]poolMark{{500, 500}, {2000, 2000}, {8000, 8000}}, 10_000, 1},
		"newest first":  {[]poolMark{{500, 9500}, {2000, 8000}, {8000, 2000}}, 10_000, 1},
		"one id in ten": {[]poolMark{{500, 5000}, {2000, 20_000}}, 50_000, 10},
	} {
		starts := slices.Concat(rangeStarts(test.marks))
		equal(t, name+": the first", starts[0], 0)
		equal(t, name+": in order", slices.Equal(starts, core.Distinct(starts)), true)
		for i, start := range starts {
			end := test.highest
			if i+1 < len(starts) {
				end = min(starts[i+1], end)
			}
			equal(t, fmt.Sprint(name, ": small from ", start), (end-start)/test.step <= 2*vmsPerRange, true)
		}
	}
}

func TestAReplyIsUnescapedAsTheLibraryWould(t *testing.T) {
	for _, text := range []string{
		"", "&", "&lt;A&gt;&amp;lt;&quot;&apos;&#13;&#x0d;&#x1F600;&lt;/A&gt;", "& ; &&lt;", "é&amp;amp;é",
	} {
		equal(t, text, string(unescapeInPlace([]byte(text))), html.UnescapeString(text))
	}
}
