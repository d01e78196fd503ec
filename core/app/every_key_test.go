package app_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/antchfx/xmlquery"
	"pgregory.net/rapid"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/history"
	"oneplan/core/kinds"
	"oneplan/core/model"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
	"oneplan/one/sim"
	"oneplan/test/onetest"
)

// keeper is an object with a template.
type keeper struct{ pool, name string }

var keepers = []keeper{
	{"cluster", "xhome"}, {"host", "xnode"}, {"group", "xteam"},
	{"user", "xann"}, {"vn", "xlan"}, {"secgroup", "xrules"},
	{"image", "xdata"}, {"template", "xsmall"}, {"vmgroup", "xtiers"},
	{"vdc", "xsite"}, {"datastore", "ximages"},
}

var keeperOfVM = keeper{"vm", "xweb"}

// unheardOf draws the lines of a template whose keys no table has: single values, repeated ones, and sections.
func unheardOf(t *rapid.T) string {
	var lines []string
	for i := range pick(t, 1, 2, 4) {
		for range pick(t, 1, 1, 2) {
			if i%2 == 0 {
				lines = append(lines, fmt.Sprintf("ZED_%d=[%s=%s,OTHER=%s]", i, pick(t, "A", "FOR", "X_1"), odd(t),
					odd(t)))
			} else {
				lines = append(lines, fmt.Sprintf("ZED_%d=%s", i, odd(t)))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func odd(t *rapid.T) string {
	return pick(t, `"a b"`, `"007"`, `"true"`, `"é\"x"`, `"${x}"`, `"<&>"`, `"1.10"`, `"null"`)
}

func newSimulatedRig(t *rapid.T, history app.Store) *rig {
	server := onetest.StartSim(t, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
	return newRig(t, server, "x", history)
}

// drawUnheardOfCloud gives each kind an object with keys that the product has never heard of, also in its parts.
func drawUnheardOfCloud(t *rapid.T, r *rig) {
	r.Must("one.cluster.allocate", "xspare")
	store := r.Must("one.datastore.allocate",
		"NAME=ximages\nDS_MAD=dummy\nTM_MAD=dummy\n"+pick(t, "TYPE=IMAGE_DS", ""), r.Cluster)
	r.Must("one.datastore.allocate", "NAME=xbackups\nDS_MAD=dummy\nTYPE=BACKUP_DS\n"+pick(t, "TM_MAD=-", ""), r.Cluster)
	image := r.Must("one.image.allocate", "NAME=xdata\nTYPE=DATABLOCK\nSIZE=64", store, true)
	r.Await("STATE", "1", "one.image.info", image)
	rules := r.Must("one.secgroup.allocate", fmt.Sprintf(
		"NAME=xrules\nRULE=[PROTOCOL=%s,RULE_TYPE=%s]\nRULE=[PROTOCOL=TCP,RULE_TYPE=INBOUND,NETWORK_ID=%d,ZED=%s]",
		pick(t, "ALL", "UDP"), pick(t, "outbound", "OUTBOUND", "Inbound"), r.Network, odd(t)))
	r.Must("one.vn.add_ar", r.Network, fmt.Sprintf("AR=[TYPE=IP4,IP=203.0.113.1,SIZE=4,SECURITY_GROUPS=%d,ZED=%s]",
		rules, odd(t)))
	r.Must("one.template.allocate", fmt.Sprintf(
		"NAME=xsmall\nCPU=1\nMEMORY=128\nDISK=[IMAGE_ID=%d,ZED=%s]\nNIC=[NETWORK=xlan,ZED=%s]\nOS=[ZED=%s]\n"+
			"PCI=[VENDOR=10de,ZED=%s]", image, odd(t), odd(t), odd(t), odd(t)))
	r.Must("one.vmgroup.allocate", "NAME=xtiers\nROLE=[NAME=web,POLICY=AFFINED]\nROLE=[NAME=db]\nANTI_AFFINED="+
		pick(t, `"web,db"`, `"db,web"`))
	r.Must("one.vdc.allocate", "NAME=xsite", -1)
	for _, k := range keepers {
		r.Must("one."+k.pool+".update", k.idIn(r), unheardOf(t), 1)
	}
}

func (k keeper) idIn(r *rig) int { return r.ID(k.pool, strings.TrimPrefix(k.name, "x")) }

// drawnKeys gives every stored value that was drawn, as the server itself prints it.
func drawnKeys(t *rapid.T, r *rig) (lines []string) {
	const drawn = "//*[starts-with(name(), 'ZED') or name() = 'PROTOCOL' or name() = 'RULE_TYPE']" +
		"|/VM_GROUP/TEMPLATE/ANTI_AFFINED|/DATASTORE/TEMPLATE/TYPE|/DATASTORE/TEMPLATE/TM_MAD"
	for _, k := range append(slices.Clip(keepers), keeper{"datastore", "xbackups"}) {
		reply, err := r.Read("one."+k.pool+".info", k.idIn(r))
		if err != nil {
			t.Fatal(err)
		}
		for _, node := range xmlquery.Find(reply, drawn) {
			lines = append(lines, k.name+" "+node.Parent.Data+" "+node.OutputXML(true))
		}
	}
	return lines
}

func proposalOf(t *rapid.T, r *rig, text []byte) *app.Proposal {
	access := spec.Access{Variable: func(spec.Variable) (string, bool) { return "a-password", true }}
	request, faults := spec.Load([]spec.File{{Name: "all.hcl", Data: text}}, access)
	if len(faults) > 0 {
		t.Fatalf("%v\n%s", faults, text)
	}
	return r.proposeFrom(app.FromRequest(request))
}

func TestAPortableExportBuildsEveryKeyOnAnotherCloud(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		source := newSimulatedRig(rt, newHistory(t))
		drawUnheardOfCloud(rt, source)
		export, err := source.session().Export(rt.Context(), kinds.All.Names(), nil, app.Portable)
		if err != nil {
			rt.Fatal(err)
		}
		// The objects of another prefix take the first ids.
		server := onetest.StartSim(rt, sim.Options{Release: sim.Releases[0], Latency: time.Millisecond})
		target := newRig(rt, server, "y", newHistory(t))
		target.Prefix = "x"
		proposal := proposalOf(rt, target, export.HCL())
		if proposal.Plan.Blocked() {
			rt.Fatalf("%s\n%s", export.HCL(), preview.Of(proposal.Plan).Text(preview.Unpainted))
		}
		target.mustSucceed(rt, proposal)
		if want, got := drawnKeys(rt, source), drawnKeys(rt, target); len(want) == 0 || !slices.Equal(want, got) {
			rt.Fatalf("the source has\n%s\nand the copy\n%s", strings.Join(want, "\n"), strings.Join(got, "\n"))
		}
		if second := proposalOf(rt, target, export.HCL()).Plan; len(second.Changes) > 0 {
			rt.Fatal(preview.Of(second).Text(preview.Unpainted))
		}
	})
}

func TestChangesAndDriftSeeAnyKeyThatIsChangedFromOutside(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		r := newSimulatedRig(rt, newHistory(t))
		drawUnheardOfCloud(rt, r)
		r.AddVMs(onetest.VM{Name: "web", State: "hold", Template: []string{unheardOf(rt)}})
		export, err := r.session().Export(rt.Context(), kinds.All.Names(), nil, app.Exact)
		observed, unobserved := r.session().Observe(rt.Context())
		if err := cmp.Or(err, unobserved); err != nil {
			rt.Fatal(err)
		}
		if places, _ := app.DriftOf(proposalOf(rt, r, export.HCL()).Plan); len(places) > 0 {
			rt.Fatalf("the export differs at once in %v", places)
		}
		k := pick(rt, append(keepers, keeperOfVM)...)
		edits := []string{"ZED_0=[A=changed]", "ZED_1=changed", "NEW=[KEY=1]", "NEW=1\nNEW=2", "NEW=1"}
		if k.pool == "template" {
			edits = []string{"OS=[ZED=changed]", "PCI=[VENDOR=10de]", "NIC=[NETWORK=xlan,NEW=1]", "VIDEO=[NEW=1]"}
		}
		edit := pick(rt, edits...)
		r.Must("one."+k.pool+".update", k.idIn(r), edit, 1)
		places, _ := app.DriftOf(proposalOf(rt, r, export.HCL()).Plan)
		changes, err := r.session().Changes(rt.Context(), app.ChangeFilter{Since: observed.By.At})
		if err != nil {
			rt.Fatal(err)
		}
		isOfIt := func(place string) bool { return strings.Contains(place, " "+k.name+":") }
		if !slices.ContainsFunc(places, isOfIt) || len(changes.Differences) != 1 ||
			changes.Differences[0].Object.Name != k.name {
			rt.Fatalf("after %s of %s, drift sees %v and changes sees %v", edit, k.name, places, changes.Differences)
		}
	})
}

func TestAnObservationOfTheLastReleaseShowsNoNewlySeenKeyAsAChange(t *testing.T) {
	text := func(section core.Section, key core.Key) history.Fact {
		return history.Fact{Field: core.Field{Section: section, Key: key}, Value: value.Plain("1")}
	}
	section := text(core.SectionTags, "OWN")
	section.Value = section.Value.Shaped(value.ShapeSection)
	cache := history.Fact{Field: model.DeviceField(model.SectionDisk, 0).With("cache"), Value: value.Plain("none")}
	before := &history.ObjectState{Name: "web", Facts: []history.Fact{section}}
	after := &history.ObjectState{Name: "web", HasAllKeys: true, Facts: []history.Fact{
		text(core.SectionOther, "OWN.KEY"), text(core.SectionGraphics, "random_passwd"), cache,
		text(core.SectionTags, "ADDED"),
	}}
	comparison, _ := kinds.Of(model.KindVM).Compare(core.Ref{Kind: model.KindVM}, before, after, nil)
	if len(comparison.Edits) != 1 || comparison.Edits[0].Field.Key != "ADDED" {
		t.Errorf("got %v, want only the tag that was added", comparison.Edits)
	}
}
