package account

import (
	"regexp"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
)

// SSHKeysIn gives the type of a set of SSH keys that the server keeps in that field.
func SSHKeysIn(whole core.Field) kind.Items {
	return kind.Items{
		Whole:     whole,
		Separator: "\n",
		Split:     func(text string) []string { return strings.Split(text, "\n") },
		Read:      readSSHKeys,
		Keys:      fingerprintsOf,
		Replaces:  true,
		Adds:      "the line of a .pub file",
		Removes:   "such a line, or SHA256:...",
	}
}

func fingerprintsOf(line string) []core.Key {
	if key, ok := model.ParseSSHKey(line); ok && !strings.HasPrefix(strings.TrimSpace(line), "#") {
		return []core.Key{key.SHA256, key.MD5}
	}
	return nil
}

var fingerprint = regexp.MustCompile(
	`(?i)(?:^|\s)(?:sha256:([a-z0-9+/]{43})=?|(?:md5:)?((?:[0-9a-f]{2}:){15}[0-9a-f]{2}))(?:\s|$)`)

// readSSHKeys quotes nothing: the text may be a private key, given by mistake.
func readSSHKeys(text string, adds bool) (map[core.Key]string, *kind.SpecError) {
	if strings.Contains(text, "PRIVATE KEY") {
		return nil, kind.SpecErrorf("is a private key").Fix("Give the public one, whose file ends in .pub.")
	}
	items := map[core.Key]string{}
	for _, line := range model.SplitSSHKeys(text) {
		key, isKey := model.ParseSSHKey(line)
		switch printed := fingerprint.FindStringSubmatch(line); {
		case line == "" || strings.HasPrefix(line, "#"):
		case isKey:
			items[key.SHA256] = line
		case model.LooksLikeSSHKey(line):
			return nil, kind.SpecErrorf("is an SSH key that is cut short or damaged").
				Fix("Copy the whole line of its .pub file, without line ends within it.")
		case printed == nil || adds:
			return nil, kind.SpecErrorf("is not an OpenSSH public key").
				Fix(`Give the line of a .pub file, which starts ` +
					`like "ssh-ed25519 AAAA". To remove one, its fingerprint will do: "SHA256:...".`)
		case printed[1] != "":
			items[core.Key("SHA256:"+printed[1])] = line
		default:
			items[core.Key("MD5:"+strings.ToLower(printed[2]))] = line
		}
	}
	if len(items) == 0 {
		return nil, kind.SpecErrorf("holds no key").Fix("Give the line of a .pub file.")
	}
	return items, nil
}
