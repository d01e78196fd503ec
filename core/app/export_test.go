package app_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"pgregory.net/rapid"

	"oneplan/core/app"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one"
	"oneplan/one/sim"
	"oneplan/store"
	"oneplan/test/onetest"
)

// awkward gives a quoted text for a template.
func awkward(t *rapid.T) string {
	pieces := []string{
		"a", " ", "\n", "\t", `\"`, `\\x`, `\$`, "${x}", "%{if}", "$${", "e\u0301", "é", "007", "1.10", "true", "null",
		"<<EOT", "#", "/*", "\u202e", "<&>",
	}
	return `"` + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, ""), "") + `"`
}

func drawAwkwardCloud(t *rapid.T, f *onetest.Fixture, release string) {
	// What the server refuses is not in the cloud, which is as good a draw.
	try := func(method string, args ...any) { _, _ = f.Call(method, args...) }
	for range pick(t, 0, 2, 6) {
		id := f.AddVMs(onetest.VM{
			Name:  pick(t, "web", "web", "007", "a b", "cafe\u0301", "%x"),
			State: pick(t, "running", "poweroff", "suspended", "stopped", "undeployed", "hold", "pending"),
			Template: []string{
				"CPU=" + pick(t, "0.1", "0.333333", "1"),
				pick(t, "VCPU=", "VCPU=2"),
				"MEMORY=" + pick(t, "128", "1000", "1280"),
				"API_KEY=s3cret",
				"FORM=[A=1]",
				pick(t, "CONTEXT=", "CONTEXT=[NETWORK=YES,PASSWORD=s3cret,EMPTY=\"\"]"),
				pick(t, "GRAPHICS=", "GRAPHICS=[TYPE=VNC,PASSWD=s3cret]"),
				"RAW=[TYPE=kvm,DATA=" + awkward(t) + "]",
			},
		})[0]
		try("one.vm.update", id, pick(t, "A", "FOR", "NULL", "LABELS")+"="+awkward(t)+pick(t, "", "\nTWICE=1\nTWICE=2"),
			1)
		try("one.vm.updateconf", id, "CONTEXT=[B="+awkward(t)+"]", 1)
		try("sim.state", id, pick(t, "", "", "", "UNKNOWN", "BOOT_FAILURE"))
	}
	reservations := func() string {
		return fmt.Sprintf("RESERVED_CPU=%q\nRESERVED_MEM=%q\nA=%s", pick(t, "", "150", "10%", "-33", "x"),
			pick(t, "", "1048576", "1000", "5%", "-2048"), awkward(t))
	}
	try("one.host.update", f.Host, reservations(), 1)
	try("one.cluster.update", f.Cluster, reservations(), 1)
	try("one.host.status", f.Host, pick(t, 0, 1, 2))
	try("one.cluster.allocate", pick(t, "007", "true", "a b"))
	limit := func() string { return pick(t, "-1", "-2", "0", "3", "1536", "1000001") }
	quotas := fmt.Sprintf("VM=[VMS=%s,CPU=%s,MEMORY=%s]\nDATASTORE=[ID=%d,SIZE=%s]\nNETWORK=[ID=%d,LEASES=%s]",
		limit(), pick(t, "0.25", "-2"), limit(), f.Datastore, limit(), f.Network, limit())
	try("one.user.quota", f.User, quotas)
	try("one.userquota.update", strings.ReplaceAll(quotas, "-1", "5"))
	if release == sim.Releases[0] {
		try("one.group.quota", f.Group, fmt.Sprintf(`VM=[CLUSTER_IDS="0,%d",VMS=%s]`, f.Cluster, limit()))
	}
}

func TestTheExportOfAnyCloudPlansEmpty(t *testing.T) {
	a := app.New(store.At(filepath.Join(t.TempDir(), "none.db")))
	rapid.Check(t, func(t *rapid.T) {
		release := pick(t, sim.Releases...)
		f := onetest.NewFixture(t, onetest.StartSim(t, sim.Options{Release: release, Latency: time.Millisecond}), "x")
		drawAwkwardCloud(t, f, release)
		cloud, err := one.New(one.Settings{
			Endpoint: f.URL,
			Session:  value.Secret(pick(t, f.Session, f.Session, f.UserSession())),
		})
		if err != nil {
			t.Fatal(err)
		}
		session := app.Session{App: a, Cloud: cloud}
		export, err := session.Export(t.Context(), kinds.All.Names(), nil, pick(t, app.AsItIs, app.Exact))
		if err != nil {
			t.Fatal(err)
		}
		if formatted := hclwrite.Format(export.HCL()); !bytes.Equal(formatted, export.HCL()) {
			t.Fatalf("HCL's formatter changes\n%s\ninto\n%s", export.HCL(), formatted)
		}
		for name, data := range map[string][]byte{
			"all.hcl":    export.HCL(),
			"users.csv":  spec.CSV(export.Tables, model.KindUserQuotas),
			"groups.csv": spec.CSV(export.Tables, model.KindGroupQuotas),
		} {
			request, faults := spec.Load([]spec.File{{Name: name, Data: data}}, spec.Access{})
			proposal, err := session.Propose(t.Context(), app.FromRequest(request), nil)
			if err != nil || len(faults) > 0 {
				t.Fatalf("%v %v\n%s", err, faults, data)
			}
			p := proposal.Plan
			vms := slices.DeleteFunc(request.Blocks, func(b plan.Block) bool { return b.Kind != model.KindVM })
			isWhole := name != "all.hcl" || len(vms) == len(f.IDs("vm", func(string) bool { return true }))
			if len(p.Changes) > 0 || p.Blocked() || !isWhole || strings.Contains(string(data), "s3cret") {
				t.Fatalf("%s\n%s", data, preview.Of(p).Text(preview.Unpainted))
			}
		}
	})
}
