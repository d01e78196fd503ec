package planner

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
)

// textSet is a field whose text lists items.
type textSet struct {
	field     core.Field
	section   core.Section
	separator string
	split     func(text string) []string
	// keys gives the names by which a wish can mean an item.
	keys func(item string) []core.Key
}

var (
	labels = textSet{core.LabelsField, core.SectionLabels, ",", core.LabelsIn, func(label string) []core.Key { return []core.Key{core.LabelKey(label)} }}

	sshKeys = textSet{core.SSHKeysField, core.SectionSSHKeys, "\n", func(text string) []string { return strings.Split(text, "\n") }, func(line string) []core.Key {
		if key, ok := core.ParseSSHKey(line); ok && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return []core.Key{key.SHA256, key.MD5}
		}
		return nil
	}}
)

// wishWhole turns the wishes for a set's items into one for its whole text, which keeps the VM's other items as they are.
func (j *vmJob) wishWhole(set textSet, items core.AttrWishes, into *core.AttrWishes) {
	if len(items) == 0 {
		return
	}
	var origin core.Origin
	for _, wish := range sorted(items) {
		origin = cmp.Or(origin, wish.Origin)
	}
	stored := j.stored(set.field)
	switch whole, given := (*into)[set.field.Key]; {
	case given:
		j.block(origin, problemf(core.CodeConflict, "%s at %s and %s at %s both set %s.", set.section, origin, set.field, whole.Origin, set.field.Key).fix("Use one of the two."))
		return
	case stored.IsSealed(), strings.HasPrefix(stored.Reveal(), core.RepeatedMark), strings.HasPrefix(stored.Reveal(), core.SectionMark):
		j.block(origin, problemf(core.CodeInvalidValue, "%s is encrypted, or is no single text, so its other entries cannot be kept.", set.field).fix("Set the whole of it."))
		return
	}
	had, present := set.split(stored.Reveal()), map[core.Key]bool{}
	kept := slices.DeleteFunc(slices.Clone(had), func(item string) bool {
		return slices.ContainsFunc(set.keys(item), func(key core.Key) bool {
			present[key] = true
			return items[key].Given && items[key].Value.IsAbsent()
		})
	})
	changed := len(kept) < len(had)
	for key, wish := range sorted(items) {
		if !wish.Value.IsAbsent() && !present[key] {
			kept, changed = append(kept, wish.Value.Reveal()), true
		}
	}
	if !changed {
		return
	}
	text := core.AsStored(strings.Join(kept, set.separator))
	if cause := notLiteral(set.field, text); cause != "" {
		j.block(origin, problemf(core.CodeInvalidValue, "%s would hold %s, and so would not arrive whole.", set.field, cause).fix("Take that out of the entry's comment."))
		return
	}
	wish := core.Want(core.Value{}, origin)
	if text != "" {
		wish.Value = stored.WithText(text)
	}
	mergeAttrs(j.subject, set.field.Section, into, core.AttrWishes{set.field.Key: wish})
}

// warnOfRemovedKeys holds however the keys were changed: the context agent only ever adds to authorized_keys.
func (j *vmJob) warnOfRemovedKeys() {
	for _, edit := range j.context {
		if edit.Field.Key != core.KeySSHKeys {
			continue
		}
		var left []core.Key
		for _, line := range sshKeys.split(edit.After.Reveal()) {
			left = append(left, sshKeys.keys(line)...)
		}
		for _, line := range sshKeys.split(edit.Before.Reveal()) {
			if keys := sshKeys.keys(line); keys != nil && !slices.Contains(left, keys[0]) {
				name := string(keys[0])
				if edit.Before.IsSecret() {
					name = core.Masked
				}
				j.warn(j.want.Context[core.KeySSHKeys].Origin, problemf(core.CodeKeyRemains, "the key %s may still work inside the guest: its context agent adds keys, and removes none.", name).
					fix("Take it out of the guest's authorized_keys too."))
			}
		}
	}
}
