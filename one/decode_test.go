package one

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
	"oneplan/one/sim"
)

var methodName = regexp.MustCompile(`<methodName>one\.(.*?)<`)

func envelope(ok bool, text string, code int) string {
	flag := 0
	if ok {
		flag = 1
	}
	return fmt.Sprintf("<?xml version=\"1.0\"?>\r\n<methodResponse>\r\n<params>\r\n<param><value><array><data>\r\n"+
		"<value><boolean>%d</boolean></value>\r\n"+
		"<value><string>%s</string></value>\r\n<value><i4>%d</i4></value>\r\n</data></array></value></param>\r\n"+
		"</params>\r\n</methodResponse>", flag, html.EscapeString(text), code)
}

func connect(t testing.TB, settings Settings) *Client {
	t.Helper()
	settings.Session = cmp.Or(settings.Session, value.Secret(sim.AdminSession))
	client, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/RPC2"
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// observeRecorded reads every kind of object from a release's recorded replies.
func observeRecorded(t *testing.T, release string) *core.Snapshot {
	t.Helper()
	client := connect(t, Settings{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		reply, err := os.ReadFile(
			filepath.Join("testdata", release, string(methodName.FindSubmatch(request)[1])+".xml"))
		if err != nil {
			reply = []byte("<VM_POOL/>")
		}
		fmt.Fprint(w, envelope(true, string(reply), 0))
	})})
	snapshot := core.NewSnapshot(core.Site{Encrypted: map[core.Kind][]string{model.KindVM: {"CONTEXT/PASSWORD"}}})
	needs := core.NewNeeds()
	needs.Searches[core.Search{Kind: model.KindVM, Name: "web-1"}] = nil
	for _, kind := range []core.Kind{
		model.KindHost, model.KindCluster, model.KindUser, model.KindUserQuotas, model.KindGroupQuotas,
		model.KindDefaultUserQuotas,
		model.KindDatastore, model.KindNetwork, model.KindImage,
	} {
		needs.Reads[core.Read{Kind: kind, ID: core.NoID}] = true
	}
	if err := client.Observe(t.Context(), needs, snapshot); err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestRealRepliesDecode(t *testing.T) {
	for _, release := range sim.Releases {
		t.Run(release, func(t *testing.T) {
			cloud := observeRecorded(t, release)
			equal(t, "names passed", cloud.Pool(model.KindVM).Passed, []string{"db-1", "web-1"})
			equal(t, "VMs decoded", len(model.VMs.All(cloud)), 1)
			vm, _ := model.VMs.Get(cloud, 0)
			equal(t, "VM", fmt.Sprintf("%s %s %s %v %s %t %s", vm.Name, vm.Owner.Name, vm.State, vm.CPU, vm.Memory,
				vm.HotMemory, vm.Tags["TEAM"]), "web-1 alice running 0.5 256 MB true blue")
			began := vm.Placement.Began
			equal(t, "placement", vm.Placement,
				model.Placement{HostName: "kvm1", Driver: "dummy", Starts: 1, Began: began, EndedBy: core.NoID})
			equal(t, "day of the placement", began.UTC().Format("2006-01-02"), "2026-12-31")
			equal(t, "disk", vm.Disk(0)["SIZE"], "100")
			equal(t, "empty context key", vm.Value(core.Field{Section: core.SectionContext, Key: "ETH0_DNS"}),
				value.Plain(""))
			equal(t, "password", vm.Value(core.Field{Section: core.SectionContext, Key: "PASSWORD"}), value.Sealed())
			equal(t, "ciphertext", vm.Section(core.SectionContext)["PASSWORD"], "")

			working := model.Hosts.Called(cloud, "kvm1")[0]
			failed := model.Hosts.Called(cloud, "kvm2")[0]
			equal(t, "capacity", working.CPU, model.Capacity{Total: 800, Max: 800, Used: 100})
			equal(t, "failed host", fmt.Sprint(failed.Cluster, failed.Setting, failed.Monitor.Phase == core.Broken),
				"{100 blue}enabledtrue")
			equal(t, "datastores", model.Clusters.Called(cloud, "default")[0].Members[model.SectionDatastores],
				[]core.ID{0, 1, 2})
			equal(t, "network", cloud.Pool(model.KindNetwork).Names(), []string{"lan"})

			alice := (core.Objects[*model.Quotas]{Kind: model.KindUserQuotas}).Called(cloud, "alice")[0]
			cpu := core.Field{Section: model.FamilyVM, Key: model.KeyCPU}
			vms := core.Field{Section: model.FamilyVM, Key: model.KeyVMs}
			equal(t, "cpu", fmt.Sprint(alice.Limit(cpu), alice.Used(cpu)), "4 0.5")
			equal(t, "own vms", alice.Limit(vms), model.DefaultLimit)
			defaults := core.Objects[*model.Quotas]{Kind: model.KindDefaultUserQuotas}.All(cloud)[0]
			equal(t, "default vms", defaults.Limit(vms), 9)
			equal(t, "image", alice.Limit(core.Field{
				Section: model.FamilyImage,
				Of:      []core.Ref{{}},
				Key:     model.KeyRunningVMs,
			}), 1)
		})
	}
}

func TestUserRepliesLeaveNoSecretInTheSnapshot(t *testing.T) {
	reply, err := os.ReadFile("testdata/7.4.0/userpool.info.xml")
	if err != nil {
		t.Fatal(err)
	}
	var kept strings.Builder
	snapshot := observeRecorded(t, "7.4.0")
	for _, user := range model.Users.All(snapshot) {
		quotas, _ := (core.Objects[*model.Quotas]{Kind: model.KindUserQuotas}).Get(snapshot, user.ID)
		fmt.Fprintf(&kept, "%#v %#v", *user, *quotas)
	}
	secrets := regexp.MustCompile(`[0-9a-f]{64}`).FindAllString(string(reply), -1)
	if len(secrets) == 0 || !strings.Contains(kept.String(), "alice") {
		t.Fatal("the reply holds no secret, or no user was decoded")
	}
	for _, secret := range secrets {
		if strings.Contains(kept.String(), secret) {
			t.Errorf("kept %s", secret)
		}
	}
}

func TestSchedulerMessages(t *testing.T) {
	const at = "Thu Dec 31 13:18:05 2026"
	for message, want := range map[string]string{
		"Cannot dispatch VM: No host meets SCHED_REQUIREMENTS":               "definite",
		"Cannot schedule VM. Not enough space in datastore: 1":               "definite",
		"Cannot allocate VM. Not enough capacity in hosts 19":                "definite",
		"[HOST] Not enough MEMORY on hosts: 13":                              "definite",
		"[VNET] Unavailable leases on vnets: 4":                              "definite",
		"[HOST] Not enough CPU on hosts: 1\n[HOST] Dispatch limit reached":   "vague",
		"[HOST] Not enough CPU on hosts: 1 2... see more details in VM log":  "vague",
		"Cannot dispatch VM to any Host. Check VM log for detailed reasons.": "vague",
		"Successfully dispatched to host: kvm1":                              "none",
	} {
		got := "none"
		refusal := decodeRefusal(at + ": " + message)
		if refusal.Time == at && refusal.Vague {
			got = "vague"
		} else if refusal.Time == at {
			got = "definite"
		}
		equal(t, message, got, want)
	}
}

func TestASecondDeployIsNoComplaint(t *testing.T) {
	const failed = "Thu Dec 31 21:57:07 2026: DEPLOY: could not create domain"
	equal(t, "a second deploy",
		decodeComplaint("Thu Dec 31 21:57:07 2026: [deploy] Deploy action is not available for state PROLOG_UNDEPLOY"),
		"")
	equal(t, "a failed deploy", decodeComplaint(failed), failed)
}

// BenchmarkPoolRange passes over one range of real VM records, as a search by name does.
func BenchmarkPoolRange(b *testing.B) {
	vm, err := os.ReadFile("testdata/7.4.0/vm.info.xml")
	if err != nil {
		b.Fatal(err)
	}
	reply := []byte(envelope(true, "<VM_POOL>"+strings.Repeat(string(vm), vmsPerRange)+"</VM_POOL>", 0))
	b.SetBytes(int64(len(reply)))
	for b.Loop() {
		named := 0
		text, err := new(Client).textResult(reply)
		err = cmp.Or(err, walk(text, 1, func(n *node) { named += min(len(n.text("NAME")), 1) }))
		if err != nil || named != vmsPerRange {
			b.Fatal(named, err)
		}
	}
}

func TestRequirementsThatCannotBeReadAreAClearRefusal(t *testing.T) {
	refusal := decodeRefusal("Sat Jan  2 14:37:59 2027: Cannot dispatch VM: Error in SCHED_DS_REQUIREMENTS: 'x', " +
		"error: syntax error, unexpecte... see more details in VM log")
	if refusal.Reason == "" || refusal.Vague {
		t.Errorf("got %+v", refusal)
	}
}
