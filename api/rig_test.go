package api_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"oneplan/api"
	"oneplan/cmd/shared/setup"
	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
	"oneplan/test/webtest"
	"oneplan/web"
)

// The people of a server. The VMs are ann's.
const (
	admin = sim.AdminSession
	ann   = "xann:ann-password"
	bob   = "xbob:bob-password"
)

// rig serves a simulated cloud with the running VM xweb.
type rig struct {
	*onetest.Fixture
	t       *testing.T
	proxy   *onetest.Proxy
	server  *webtest.Server
	history string
	log     onetest.Log
	vm      int
}

func newRig(t *testing.T, adjust ...func(*web.Options)) *rig {
	t.Helper()
	t.Parallel()
	cloud := onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
	r := &rig{
		Fixture: onetest.NewFixture(t, cloud, "x"),
		t:       t,
		proxy:   onetest.StartProxy(t, cloud.URL),
		history: filepath.Join(t.TempDir(), "history.db"),
	}
	r.vm = r.AddVMs(onetest.VM{Name: "web", State: "running"})[0]
	r.Must("one.user.allocate", "xbob", "bob-password", "", []int{1})
	client, err := one.New(one.Settings{BootDelay: onetest.NoBootDelay, Endpoint: r.proxy.URL})
	r.check(err)
	history := store.At(r.history)
	t.Cleanup(func() { _ = history.Close() })
	options := web.Options{
		App: setup.NewApp(history),
		Log: slog.New(slog.NewJSONHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	for _, change := range adjust {
		change(&options)
	}
	r.server = webtest.Serve(t, client, options)
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) settings(credentials string) api.Settings {
	return api.Settings{Address: r.server.URL, Credentials: value.Secret(credentials)}
}

func (r *rig) as(credentials string) *api.Client {
	r.t.Helper()
	client, err := api.Connect(r.t.Context(), r.settings(credentials))
	r.check(err)
	return client
}

// propose reads a spec in which every env() gives the same secret.
func (r *rig) propose(client app.Service, text string) *app.Proposal {
	r.t.Helper()
	access := spec.Access{Getenv: func(string) string { return "marker-secret" }}
	request, faults := spec.Load([]spec.File{{Name: "a.hcl", Data: []byte(text)}}, access)
	proposal, err := client.Propose(r.t.Context(), app.Source{Request: &request, Faults: faults}, nil)
	r.check(err)
	return proposal
}

// post calls an operation as a program would that goes by the description. headers are pairs of a name and a value.
func (r *rig) post(credentials, operation, body string, headers ...string) (status int, reply string) {
	r.t.Helper()
	address := r.server.URL + api.Prefix + operation
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, address, strings.NewReader(body))
	r.check(err)
	request.Header.Set("Content-Type", "application/json")
	if name, password, isGiven := strings.Cut(credentials, ":"); isGiven {
		request.SetBasicAuth(name, password)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := onetest.HTTP.Do(request)
	r.check(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	r.check(err)
	return response.StatusCode, string(data)
}

// operations gives those that the server describes to anybody.
func (r *rig) operations() (names []string) {
	r.t.Helper()
	var description struct{ Paths map[string]any }
	r.check(json.Unmarshal([]byte(webtest.NewPerson(r.t, r.server.URL).Get(api.Prefix+"openapi.json").Body),
		&description))
	for path := range core.Sorted(description.Paths) {
		names = append(names, strings.TrimPrefix(path, api.Prefix))
	}
	if len(names) < 30 {
		r.t.Fatalf("the description has only %v", names)
	}
	return names
}

func (r *rig) wroteNothing() {
	r.t.Helper()
	if writes := r.proxy.TakeWrites(); len(writes) > 0 {
		r.t.Errorf("wrote %v", writes)
	}
}
