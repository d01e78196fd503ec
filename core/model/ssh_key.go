package model

import (
	"regexp"
	"strings"

	"oneplan/core"

	"golang.org/x/crypto/ssh"
)

// SSHKey is a line of an authorized_keys file. Its fingerprints are as ssh-keygen -l prints them.
type SSHKey struct {
	SHA256, MD5 core.Key
	Comment     string
}

// ParseSSHKey reads a line, whatever options stand before the key. It is false for a key that is damaged or cut short.
func ParseSSHKey(line string) (SSHKey, bool) {
	key, comment, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return SSHKey{}, false
	}
	return SSHKey{core.Key(ssh.FingerprintSHA256(key)), core.Key("MD5:" + ssh.FingerprintLegacyMD5(key)), comment}, true
}

var sshKeyStart = regexp.MustCompile(`(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-|sk-(?:ssh|ecdsa)-)[\w@.-]*[ \t]+AAAA`)

// LooksLikeSSHKey reports whether a line has the start of a public key.
func LooksLikeSSHKey(line string) bool { return sshKeyStart.MatchString(line) }

// SplitSSHKeys gives the lines of a text. Keys that a paste has joined into one line get a line each.
func SplitSSHKeys(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		from := 0
		for i, start := range sshKeyStart.FindAllStringIndex(line, -1) {
			if i > 0 && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				lines = append(lines, strings.TrimRight(strings.TrimSpace(line[from:start[0]]), ",;"))
				from = start[0]
			}
		}
		lines = append(lines, strings.TrimSpace(line[from:]))
	}
	return lines
}
