package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/browse"
	"oneplan/core/preview"
	"oneplan/core/value"
)

// keyValues lists the context or the tags of one object or of several, to stage edits.
type keyValues struct {
	pager
	// Keys is nil until the objects have been compared.
	*browse.Keys
	heading string
	keys    []core.Key
}

func (m *model) openKeys(section core.Section, targets []*browse.Row) tea.Cmd {
	const few = 20
	kv := &keyValues{
		pager:   pager{selects: true},
		heading: browse.Title(string(section)) + " of " + browse.SubjectOf(targets),
	}
	kv.render = func(i, width int) []string { return []string{kv.line(m, kv.keys[i], width)} }
	m.push(kv)
	job := func() update {
		compared := browse.KeysOf(targets, section)
		return act(func() {
			kv.Keys = compared
			kv.list(m, "")
		})
	}
	if len(targets) <= few {
		return job()()
	}
	return background(job)
}

// list gathers the keys anew, and puts the cursor on one.
func (kv *keyValues) list(m *model, cursorOn core.Key) {
	kv.keys = kv.All(&m.draft)
	kv.blocks = len(kv.keys)
	kv.cursor.block = max(slices.Index(kv.keys, cursorOn), 0)
	kv.forget()
}

func (kv *keyValues) line(m *model, key core.Key, width int) string {
	text, staged := kv.Texts(&m.draft, key)
	keyWidth := min(max(width/3, 20), 36)
	if staged != "" {
		text = clip(text, (width-keyWidth)/2-3) + m.paint(core.Careful, " → "+staged)
	}
	return clip(fit(preview.Safe(string(key)), keyWidth)+"  "+text, width)
}

func (kv *keyValues) conceal(m *model, key core.Key) tea.Cmd {
	service := m.Service
	return background(func() update {
		told := kv.Conceal(m.ctx, service, key)
		return func() tea.Cmd {
			if told.Tone == core.Good {
				kv.Held[key] = kv.Held[key].Concealed()
				kv.list(m, key)
			}
			m.say(told.Tone, told.Text)
			return m.outdateLists()
		}
	})
}

func (kv *keyValues) title(*model) string { return kv.heading }

func (kv *keyValues) bindings(m *model) []binding {
	if kv.Keys == nil {
		return nil
	}
	onKey := func(do func(core.Key)) func() tea.Cmd {
		return act(func() {
			if kv.cursor.block < len(kv.keys) {
				do(kv.keys[kv.cursor.block])
			}
		})
	}
	return append([]binding{
		bind("enter e", "edit", "stage a new value", onKey(func(key core.Key) { m.push(newValueForm(m, kv, key)) })),
		bind("a", "add", "stage a new key", func() tea.Cmd { return m.push(newValueForm(m, kv, "")) }),
		bind("d", "remove", "stage the key's removal", onKey(func(key core.Key) {
			browse.Stage(&m.draft, kv.Rows, kv.Field(key), value.Value{})
			kv.list(m, key)
		})),
		bind("s", "secret", "mask the value from now on", func() tea.Cmd {
			if kv.cursor.block >= len(kv.keys) {
				return nil
			}
			key := kv.keys[kv.cursor.block]
			return m.confirm("Mask "+string(key)+" from now on, for all who share the history?", func() tea.Cmd {
				return kv.conceal(m, key)
			})
		}),
		bind("u", "unstage", "drop what is staged for the key", onKey(func(key core.Key) {
			browse.Unstage(&m.draft, kv.Rows, kv.Field(key))
			kv.list(m, key)
		})),
		bind("p", "preview", "preview what is staged", m.previewStaged),
	}, kv.pager.bindings()...)
}

func (kv *keyValues) view(m *model, width, height int) []string {
	switch {
	case kv.Keys == nil:
		return []string{"", "   " + m.paint(core.Faint, "Comparing...")}
	case len(kv.keys) == 0:
		return []string{"", "   " + m.paint(core.Faint, "There are no keys. Press a to add one.")}
	}
	return append([]string{""}, kv.pager.view(m, width, height-1)...)
}
