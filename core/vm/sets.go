package vm

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
)

// setEditor plans the changes of a VM's labels and SSH keys.
type setEditor struct{ *target }

// wishSets turns the wishes for both sets into wishes for their texts. held gives what the VM has.
func (ed setEditor) wishSets(held func(core.Field) core.Value) {
	ed.wishWhole(labels, held, ed.want.Labels, &ed.want.Tags)
	ed.wishWhole(sshKeys, held, ed.want.SSHKeys, &ed.want.Context)
}

// wishWhole turns the wishes for a set's items into one for its whole text,
// which keeps the VM's other items as they are.
func (ed setEditor) wishWhole(
	set textSet, held func(core.Field) core.Value, items core.AttrWishes, into *core.AttrWishes,
) {
	if len(items) == 0 {
		return
	}
	var origin core.Origin
	for _, wish := range core.Sorted(items) {
		origin = cmp.Or(origin, wish.Origin)
	}
	stored := held(set.Whole)
	switch whole, given := (*into)[set.Whole.Key]; {
	case given:
		ed.Block(origin, msgSetAndWhole.With(set.section, origin, set.Whole, whole.Origin, set.Whole.Key))
		return
	case stored.IsSealed(), stored.IsOpaque():
		ed.Block(origin, msgSetUnreadable.With(set.Whole))
		return
	}
	had := set.Split(stored.Reveal())
	present := map[core.Key]bool{}
	kept := slices.DeleteFunc(slices.Clone(had), func(item string) bool {
		return slices.ContainsFunc(set.keys(item), func(key core.Key) bool {
			present[key] = true
			return items[key].Given && items[key].Value.IsAbsent()
		})
	})
	changed := len(kept) < len(had)
	for key, wish := range core.Sorted(items) {
		if !wish.Value.IsAbsent() && !present[key] {
			kept = append(kept, wish.Value.Reveal())
			changed = true
		}
	}
	if !changed {
		return
	}
	text := core.AsStored(strings.Join(kept, set.Separator))
	if cause := core.NotLiteral(set.Whole, text); !cause.IsZero() {
		ed.Block(origin, msgSetWouldBeMangled.With(set.Whole, cause))
		return
	}
	wish := core.Want(core.Value{}, origin)
	if text != "" {
		wish.Value = stored.WithText(text)
	}
	if *into == nil {
		*into = core.AttrWishes{}
	}
	(*into)[set.Whole.Key] = wish
}

// warnOfRemovedKeys holds however the keys were changed: the context agent only ever adds to authorized_keys.
func (ed setEditor) warnOfRemovedKeys() {
	for _, edit := range ed.context {
		if edit.Field.Key != model.KeySSHKeys {
			continue
		}
		var left []core.Key
		for _, line := range sshKeys.Split(edit.After.Reveal()) {
			left = append(left, sshKeys.keys(line)...)
		}
		for _, line := range sshKeys.Split(edit.Before.Reveal()) {
			if keys := sshKeys.keys(line); keys != nil && !slices.Contains(left, keys[0]) {
				name := string(keys[0])
				if edit.Before.IsSecret() {
					name = core.Masked
				}
				ed.Warn(ed.want.Context[model.KeySSHKeys].Origin, msgKeyRemains.With(name))
			}
		}
	}
}

var (
	msgSetAndWhole = core.DefineProblem(core.CodeConflict, "vm.set-and-whole",
		"%s at %s and %s at %s both set %s.",
		"Use one of the two.")
	msgSetUnreadable = core.DefineProblem(core.CodeInvalidValue, "vm.set-unreadable",
		"%s is encrypted, or is no single text, so its other entries cannot be kept.",
		"Set the whole of it.")
	msgSetWouldBeMangled = core.DefineProblem(core.CodeInvalidValue, "vm.set-would-be-mangled",
		"%s would hold %s, and so would not arrive whole.",
		"Take that out of the entry's comment.")
	msgKeyRemains = core.DefineProblem(core.CodeKeyRemains, "vm.key-remains",
		"the key %s may still work inside the guest: its context agent adds keys, and removes none.",
		"Take it out of the guest's authorized_keys too.")
)
