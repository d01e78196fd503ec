package core

import (
	"slices"
	"strings"
)

// The tag that holds a VM's labels, and the context key that holds its SSH keys.
const (
	KeyLabels  Key = "LABELS"
	KeySSHKeys Key = "SSH_PUBLIC_KEY"
)

// The fields whose texts are sets.
var (
	LabelsField  = Field{Section: SectionTags, Key: KeyLabels}
	SSHKeysField = Field{Section: SectionContext, Key: KeySSHKeys}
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
func LabelKey(label string) Key { return Key(strings.ToLower(Composed(label))) }
