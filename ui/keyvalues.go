package ui

import (
	"cmp"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"oneplan/core"
	"oneplan/core/preview"
	"oneplan/core/spec"
)

// keyValues lists the context or the tags of one object or of several, to stage edits.
type keyValues struct {
	pager
	section core.Section
	targets []*row
	// held gives each key's value, masked, where all the objects agree on it, and else an absent one.
	held map[core.Key]core.Value
	keys []core.Key
}

func attrsOf(object core.Object, section core.Section) core.Attrs {
	switch o := object.(type) {
	case *core.VM:
		return o.Section(section)
	case *core.Host:
		return o.Tags
	case *core.Cluster:
		return o.Tags
	}
	return nil
}

func (m *model) opensKeys(section core.Section) func([]*row) tea.Cmd {
	return func(targets []*row) tea.Cmd {
		const few = 20
		kv := &keyValues{pager: pager{selects: true}, section: section, targets: targets}
		kv.render = func(i, width int) []string { return []string{kv.line(m, kv.keys[i], width)} }
		m.push(kv)
		job := func() update {
			held := commonValues(targets, section)
			return act(func() {
				kv.held = held
				kv.list(m, "")
			})
		}
		if len(targets) <= few {
			return job()()
		}
		return background(job)
	}
}

func commonValues(targets []*row, section core.Section) map[core.Key]core.Value {
	held, holders := map[core.Key]core.Value{}, map[core.Key]int{}
	for _, r := range targets {
		for name := range attrsOf(r.object, section) {
			field := core.Field{Section: section, Key: core.Key(name)}
			value := r.cloud.Shown(r.ref, field, r.object.Value(field))
			if holders[field.Key]++; holders[field.Key] > 1 && held[field.Key] != value {
				value = core.Value{}
			}
			held[field.Key] = value
		}
	}
	for key, count := range holders {
		if count < len(targets) {
			held[key] = core.Value{}
		}
	}
	return held
}

func (kv *keyValues) field(key core.Key) core.Field { return core.Field{Section: kv.section, Key: key} }

// list gathers the keys that are there or staged, and puts the cursor on one. Empty ones go last: most are the server's.
func (kv *keyValues) list(m *model, cursorOn core.Key) {
	all := map[core.Key]core.Value{}
	maps.Copy(all, kv.held)
	for _, r := range kv.targets {
		for _, setting := range m.draft.Of(r.ref) {
			if setting.Field.Section == kv.section {
				all[setting.Field.Key] = kv.held[setting.Field.Key]
			}
		}
	}
	isEmpty := func(key core.Key) int { return map[bool]int{true: 1}[all[key] == core.Plain("")] }
	kv.keys = slices.SortedFunc(maps.Keys(all), func(a, b core.Key) int { return cmp.Or(isEmpty(a)-isEmpty(b), cmp.Compare(a, b)) })
	kv.blocks, kv.cursor.block = len(kv.keys), max(slices.Index(kv.keys, cursorOn), 0)
	kv.forget()
}

func (kv *keyValues) line(m *model, key core.Key, width int) string {
	held, isHeld := kv.held[key]
	text := inBrief(held)
	if isHeld && held.IsAbsent() {
		text = m.paint(preview.Faint, "(differs)")
	}
	keyWidth := min(max(width/3, 20), 36)
	if staged, ok := m.commonlyStaged(kv.targets, kv.field(key)); ok {
		text = clip(text, (width-keyWidth)/2-3) + m.paint(preview.Careful, " → "+stagedText(spec.Setting{Value: staged}))
	} else if !isHeld {
		text = m.paint(preview.Careful, "(staged for some)")
	}
	return clip(fit(preview.Safe(string(key)), keyWidth)+"  "+text, width)
}

func (kv *keyValues) title(*model) string {
	return preview.SectionTitle(kv.section) + " of " + subjectOf(kv.targets)
}

func (kv *keyValues) bindings(m *model) []binding {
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
			m.stage(kv.targets, kv.field(key), core.Value{})
			kv.list(m, key)
		})),
		bind("u", "unstage", "drop what is staged for the key", onKey(func(key core.Key) {
			for _, r := range kv.targets {
				m.draft.Drop(r.ref, kv.field(key))
			}
			kv.list(m, key)
		})),
		bind("p", "preview", "preview what is staged", m.previewStaged),
	}, kv.pager.bindings()...)
}

func (kv *keyValues) view(m *model, width, height int) []string {
	switch {
	case kv.held == nil:
		return []string{"", "   " + m.paint(preview.Faint, "Comparing...")}
	case len(kv.keys) == 0:
		return []string{"", "   " + m.paint(preview.Faint, "There are no keys. Press a to add one.")}
	}
	return append([]string{""}, kv.pager.view(m, width, height-1)...)
}
