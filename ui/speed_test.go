package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/engine"
)

func manyRows(count int) []*browse.Row {
	cloud, rows := core.NewSnapshot(core.Site{}), make([]*browse.Row, count)
	for i := range rows {
		// Names are in another order than ids, as in a real cloud.
		rows[i] = browse.VMRow(cloud, &core.VM{
			Named: core.Named{ID: core.ID(i), Name: fmt.Sprint("web-", i*7919%count)}, Owner: core.Named{Name: fmt.Sprint("user", i%400)},
			State: core.DesiredStates[i%5], CPU: 1, Memory: core.MB(512 << (i % 4)), Tags: core.Attrs{"TEAM": fmt.Sprint("team", i%30)},
			Vectors: map[string][]core.Attrs{"NIC": {{"IP": fmt.Sprintf("10.0.%d.%d", i/256, i%256)}}},
		})
	}
	return rows
}

func largeModel(ctx context.Context) *model {
	m := newModel(ctx, Options{Getenv: func(string) string { return "" }}, core.Site{})
	m.width, m.height = 160, 50
	return m
}

func TestRowsShowAsPagesArrive(t *testing.T) {
	m, rows, secondPage := largeModel(t.Context()), manyRows(1000), make(chan struct{})
	view := *browse.VMs
	m.lists[0].View = &view
	view.Read = func(_ context.Context, _ *engine.Engine, _ engine.Cloud, page func([]*browse.Row)) error {
		page(rows[:500])
		<-secondPage
		page(rows[500:])
		return nil
	}
	for _, work := range m.lists[0].refresh(m)().(tea.BatchMsg) {
		go work()
	}
	for i, want := range []string{"1 of 500", "1 of 1000"} {
		if m.Update(m.readInbox()); !strings.Contains(m.View().Content, want) {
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
	backspace, markAll := tea.KeyPressMsg{Code: tea.KeyBackspace}, tea.KeyPressMsg{Code: 'a', Mod: tea.ModCtrl}
	for _, test := range []struct {
		name, before string
		staged       bool
		strokes      []tea.KeyPressMsg
	}{
		{"move", "", false, []tea.KeyPressMsg{text('j'), text('k')}},
		{"move, all marked and staged", "", true, []tea.KeyPressMsg{text('j'), text('k')}},
		{"filter by text", "/we", false, []tea.KeyPressMsg{text('b'), backspace}},
		{"filter by terms", "/state:running,poweroff tag:team owner:use", false, []tea.KeyPressMsg{text('r'), backspace}},
		{"sort", "", false, []tea.KeyPressMsg{text('>')}},
		{"mark all", "", false, []tea.KeyPressMsg{markAll}},
	} {
		b.Run(test.name, func(b *testing.B) {
			m, rows := largeModel(b.Context()), manyRows(10_000)
			if m.lists[0].setRows(rows, true); test.staged {
				m.Update(markAll)
				browse.Stage(&m.draft, rows, fieldOf(core.KeyMemory), core.Plain("4GB"))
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
