package one

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"oneplan/core/value"
)

func TestRulesAreNotSentWhileAVMIsBeingCreated(t *testing.T) {
	t.Parallel()
	var creations, overlaps atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call, _ := io.ReadAll(r.Body)
		isCreation := bytes.Contains(call, []byte("instantiate"))
		if isCreation {
			creations.Add(1)
		}
		time.Sleep(2 * time.Millisecond)
		if isCreation {
			creations.Add(-1)
		} else if creations.Load() > 0 {
			overlaps.Add(1)
		}
		_, _ = io.WriteString(w, `<methodResponse><params><param><value><array><data><value><boolean>1</boolean>`+
			`</value><value><i4>0</i4></value><value><i4>0</i4></value></data></array></value></param></params>`+
			`</methodResponse>`)
	}))
	defer server.Close()
	client, err := New(Settings{Endpoint: server.URL, Session: value.Secret("a:b")})
	if err != nil {
		t.Fatal(err)
	}
	var calls sync.WaitGroup
	for range 20 {
		for _, method := range []string{"one.template.instantiate", "one.secgroup.update"} {
			calls.Go(func() {
				if _, err := client.As(value.Secret("c:d")).write(t.Context(), method, 0); err != nil {
					t.Error(err)
				}
			})
		}
	}
	calls.Wait()
	if overlaps.Load() > 0 {
		t.Errorf("the rules were sent %d times during a creation", overlaps.Load())
	}
}
