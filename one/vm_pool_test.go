package one

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"oneplan/core"
	"oneplan/one/sim"
)

func TestLargePoolsAreReadWholeInAFewRanges(t *testing.T) {
	server, err := sim.New(sim.Options{Release: sim.Releases[0]})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	admin := func(method string, args ...any) {
		if _, err := server.Call(method, append([]any{sim.AdminSession}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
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
	var ranges atomic.Int32
	client := connect(t, Settings{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		if bytes.Contains(request, []byte("infoextended")) {
			ranges.Add(1)
		}
		r.Body = io.NopCloser(bytes.NewReader(request))
		server.ServeHTTP(w, r)
	})})
	for _, order := range []string{"DESC", "ASC"} {
		admin("one.user.update", 0, "OPENNEBULA=[API_LIST_ORDER="+order+"]", 1)
		found, names, err := client.searchVMs(t.Context(), &core.Site{}, core.VMSearch{{Kind: core.KindVM, Name: "vm2399"}: true})
		equal(t, "error", err, nil)
		equal(t, "every VM once", slices.Equal(slices.Sorted(slices.Values(names)), want), true)
		equal(t, "decoded", len(found), 1)
		equal(t, "ranges", ranges.Swap(0), 3)
	}
}
