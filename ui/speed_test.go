package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/value"
	"oneplan/store"

	objects "oneplan/core/model"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
)

var vms = browse.ViewOf(objects.KindVM)

func manyRows(count int) []*browse.Row {
	cloud := core.NewSnapshot(core.Site{})
	rows := make([]*browse.Row, count)
	for i := range rows {
		// Names are in another order than ids, as in a real cloud.
		vm := &objects.VM{
			Named:     core.Named{ID: core.ID(i), Name: fmt.Sprint("web-", i*7919%count)},
			Ownership: objects.Ownership{Owner: core.Named{Name: fmt.Sprint("user", i%400)}},
			State:     core.DesiredStates()[i%5],
			CPU:       1,
			Memory:    value.MB(512 << (i % 4)),
			Tags:      value.Attrs{"TEAM": fmt.Sprint("team", i%30)},
			Vectors:   map[string][]value.Attrs{"NIC": {{"IP": fmt.Sprintf("10.0.%d.%d", i/256, i%256)}}},
		}
		rows[i] = vms.RowOf(kind.Listed{
			Def:    vms.Kinds[0],
			Ref:    cloud.Site.RefTo(objects.KindVM, vm.Named),
			Object: vm,
			Cloud:  cloud,
		})
	}
	return rows
}

func largeModel(ctx context.Context) *model {
	m := newModel(ctx, Options{Getenv: func(string) string { return "" }}, core.Site{})
	m.stack = []screen{m.lists[1]}
	m.width = 160
	m.height = 50
	return m
}

// slowCloud has the second page of its VMs wait.
type slowCloud struct {
	app.Cloud
	secondPage chan struct{}
}

func (slowCloud) Site(context.Context) (core.Site, error) { return core.Site{}, nil }

func (slowCloud) Observe(context.Context, core.Needs, *core.Snapshot) error { return nil }

func (c slowCloud) List(_ context.Context, _ core.Kind, page func([]core.Object)) error {
	var all []core.Object
	for _, row := range manyRows(1000) {
		all = append(all, row.Object)
	}
	page(all[:500])
	<-c.secondPage
	page(all[500:])
	return nil
}

func TestRowsShowAsPagesArrive(t *testing.T) {
	m := largeModel(t.Context())
	secondPage := make(chan struct{})
	m.Service = app.Session{App: app.New(store.At(t.TempDir() + "/none.db")), Cloud: slowCloud{secondPage: secondPage}}
	for _, work := range m.current().refresh(m)().(tea.BatchMsg) {
		go work()
	}
	for i, want := range []string{"1 of 500", "1 of 1000"} {
		m.Update(m.readInbox())
		if !strings.Contains(m.View().Content, want) {
			t.Fatalf("no %q in\n%s", want, m.View().Content)
		}
		if i == 0 {
			close(secondPage)
		}
	}
}

// BenchmarkStroke handles one key and draws the screen, with 10,000 VMs at 160x50.
func BenchmarkStroke(b *testing.B) {
	text := func(r rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: r, Text: string(r)} }
	backspace := tea.KeyPressMsg{Code: tea.KeyBackspace}
	markAll := tea.KeyPressMsg{Code: 'a', Mod: tea.ModCtrl}
	for _, test := range []struct {
		name, before string
		staged       bool
		strokes      []tea.KeyPressMsg
	}{
		{"move", "", false, []tea.KeyPressMsg{text('j'), text('k')}},
		{"move, all marked and staged", "", true, []tea.KeyPressMsg{text('j'), text('k')}},
		{"filter by text", "/we", false, []tea.KeyPressMsg{text('b'), backspace}},
		{
			"filter by terms",
			"/state:running,poweroff tag:team owner:use",
			false,
			[]tea.KeyPressMsg{text('r'), backspace},
		},
		{"sort", "", false, []tea.KeyPressMsg{text('>')}},
		{"mark all", "", false, []tea.KeyPressMsg{markAll}},
	} {
		b.Run(test.name, func(b *testing.B) {
			m := largeModel(b.Context())
			rows := manyRows(10_000)
			m.current().setRows(rows, true)
			if test.staged {
				m.Update(markAll)
				browse.Stage(&m.draft, rows, core.Field{Key: objects.KeyMemory}, value.Plain("4GB"))
			}
			for _, r := range test.before {
				m.Update(text(r))
			}
			for i := 0; b.Loop(); i++ {
				m.Update(test.strokes[i%len(test.strokes)])
				m.View()
			}
		})
	}
}
