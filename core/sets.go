package core

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"regexp"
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

// SSHKey is a line of an authorized_keys file. Its fingerprints are as ssh-keygen -l prints them.
type SSHKey struct {
	SHA256, MD5 Key
	Comment     string
}

var sshKeyForm = regexp.MustCompile(`(?:^|\s)(?:ssh|ecdsa|sk)-[\w@.-]+\s+([A-Za-z0-9+/]+)=*(?:\s+(.*))?$`)

// ParseSSHKey reads a line, whatever options stand before the key.
func ParseSSHKey(line string) (SSHKey, bool) {
	match := sshKeyForm.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return SSHKey{}, false
	}
	blob, err := base64.RawStdEncoding.DecodeString(match[1])
	strong, old := sha256.Sum256(blob), md5.Sum(blob)
	pairs := make([]string, len(old))
	for i := range old {
		pairs[i] = hex.EncodeToString(old[i : i+1])
	}
	return SSHKey{Key("SHA256:" + base64.RawStdEncoding.EncodeToString(strong[:])), Key("MD5:" + strings.Join(pairs, ":")), match[2]}, err == nil
}
