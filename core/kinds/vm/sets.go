package vm

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/account"
	"oneplan/core/model"
	"oneplan/core/value"
)

var labels = kind.Items{
	Whole:     model.LabelsField,
	Separator: ",",
	Split:     model.LabelsIn,
	Read:      readLabel,
	Keys:      func(label string) []core.Key { return []core.Key{model.LabelKey(label)} },
	Adds:      "between commas",
	Removes:   "between commas",
}

var sshKeys = account.SSHKeysIn(model.SSHKeysField)

func readLabel(text string, _ bool) (map[core.Key]string, *kind.SpecError) {
	if text == "" || strings.ContainsAny(text, ",\n") {
		return nil, kind.SpecErrorf("is empty, or holds a comma or a line end").
			Fix(`Give each label as a text of its own, as in ["exam", "gpu"].`)
	}
	return map[core.Key]string{model.LabelKey(text): text}, nil
}

// wishSets turns the wishes for both sets into wishes for their texts. held gives what the VM has.
func wishSets(t *target, held func(core.Field) value.Value) {
	t.want.Tags = withWish(t.want.Tags, model.KeyLabels, t.WholeText(model.SectionLabels, held))
	t.want.Context = withWish(t.want.Context, model.KeySSHKeys, t.WholeText(model.SectionSSHKeys, held))
}

// withWish adds a wish that is given to a map that may be nil.
func withWish(wishes core.AttrWishes, key core.Key, wish core.Wish[value.Value]) core.AttrWishes {
	if !wish.Given {
		return wishes
	}
	if wishes == nil {
		wishes = core.AttrWishes{}
	}
	wishes[key] = wish
	return wishes
}

// warnOfRemovedKeys holds however the keys were changed: the context agent only ever adds to authorized_keys.
func warnOfRemovedKeys(d draft) {
	for _, edit := range d.context {
		if edit.Field.Key != model.KeySSHKeys {
			continue
		}

		var left []core.Key
		for _, line := range sshKeys.Split(edit.After.Reveal()) {
			left = append(left, sshKeys.Keys(line)...)
		}
		for _, line := range sshKeys.Split(edit.Before.Reveal()) {
			if keys := sshKeys.Keys(line); keys != nil && !slices.Contains(left, keys[0]) {
				name := string(keys[0])
				if edit.Before.IsSecret() {
					name = value.Masked
				}
				d.Warn(d.want.Context[model.KeySSHKeys].Origin, msgKeyRemains.With(name))
			}
		}
	}
}

var msgKeyRemains = core.DefineFinding(core.CodeKeyRemains, "vm.key-remains",
	"the key %s may still work inside the guest: its context agent adds keys, and removes none.",
	"Take it out of the guest's authorized_keys too.")
