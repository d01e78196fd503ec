package model

import (
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// The tag that holds a VM's labels, and the context key that holds its SSH keys.
const (
	KeyLabels  core.Key = "LABELS"
	KeySSHKeys core.Key = "SSH_PUBLIC_KEY"
)

// The sets as a spec has them. A plan holds the whole LabelsField or SSHKeysField.
const (
	SectionLabels  core.Section = "labels"
	SectionSSHKeys core.Section = "ssh_keys"
)

// The fields whose texts are sets.
var (
	LabelsField  = core.Field{Section: core.SectionTags, Key: KeyLabels}
	SSHKeysField = core.Field{Section: core.SectionContext, Key: KeySSHKeys}
)

// LabelsIn splits the text of LABELS.
func LabelsIn(text string) []string {
	labels := strings.Split(text, ",")
	for i, label := range labels {
		labels[i] = strings.TrimSpace(label)
	}
	return slices.DeleteFunc(labels, func(label string) bool { return label == "" })
}

// LabelKey is the same for two spellings of one label.
func LabelKey(label string) core.Key { return core.Key(strings.ToLower(value.Composed(label))) }
