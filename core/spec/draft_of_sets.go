package spec

import (
	"slices"
	"strings"

	"oneplan/core"
)

// setItem is a label or an SSH key. Two items with the same key are the same to a set.
type setItem struct {
	key  core.Key
	text string
}

// itemSettings gives an edit of a VM's labels or SSH keys as the items that it adds and removes. The whole text
// would take back what others have added or removed since. It gives nothing for an edit that only the whole text can say.
func itemSettings(object core.Ref, edit core.Edit) (settings []Setting) {
	if object.Kind != core.KindVM || object.ID == core.NoID || edit.Before.IsSecret() || edit.After.IsSecret() || !edit.Formula.IsAbsent() {
		return nil
	}
	section, separator, split := core.SectionLabels, ",", labelsOf
	switch edit.Field.String() {
	case core.LabelsField.String():
	case core.SSHKeysField.String():
		section, separator, split = core.SectionSSHKeys, "\n", sshKeysOf
	default:
		return nil
	}
	before, after := split(edit.Before.Reveal()), split(edit.After.Reveal())
	added, addsWhole := onlyIn(after, before)
	removed, removesWhole := onlyIn(before, after)
	if !addsWhole || !removesWhole {
		return nil
	}
	if len(added) > 0 {
		settings = append(settings, Setting{object, core.Field{Section: section, Key: KeyAdd}, core.Plain(strings.Join(added, separator))})
	}
	if len(removed) > 0 {
		settings = append(settings, Setting{object, core.Field{Section: section, Key: KeyRemove}, core.Plain(strings.Join(removed, separator))})
	}
	return settings
}

// onlyIn gives the texts of the items that the others lack. It is false if one of those is no item of a set,
// or is only another spelling of one that the others have.
func onlyIn(items, others []setItem) (texts []string, ok bool) {
	for _, item := range items {
		if slices.Contains(others, item) {
			continue
		}
		if item.key == "" || slices.ContainsFunc(others, func(other setItem) bool { return other.key == item.key }) {
			return nil, false
		}
		texts = append(texts, item.text)
	}
	return texts, true
}

func labelsOf(text string) (items []setItem) {
	for _, label := range core.LabelsIn(text) {
		items = append(items, setItem{core.LabelKey(label), label})
	}
	return items
}

// sshKeysOf gives a line that is no key, such as a comment, an empty key.
func sshKeysOf(text string) (items []setItem) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, _ := core.ParseSSHKey(line)
		items = append(items, setItem{key.SHA256, line})
	}
	return items
}
