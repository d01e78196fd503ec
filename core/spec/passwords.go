package spec

import (
	"encoding/base64"
	"strings"

	"oneplan/core"
)

// concealPasswords makes a secret of each text that holds the password of a user of the specs. A password from a table
// is a plain text until it is used as one, so other blocks may have it too.
func (l *loading) concealPasswords() {
	const shortestWithin = 6
	var passwords []string
	for _, block := range l.request.Blocks {
		if password := block.Get(core.KeyPassword).Value.Reveal(); len(password) >= shortestWithin {
			passwords = append(passwords, password)
		}
	}
	if len(passwords) == 0 {
		return
	}

	known := core.Scrubber(passwords)
	for _, block := range l.request.Blocks {
		own := block.Get(core.KeyPassword).Value.Reveal()
		for i, setting := range block.Settings {
			// In the user's own block, the planner masks only the password within the text.
			isOwn := own != "" && strings.Contains(setting.Value.Reveal(), own)
			if setting.Field.HoldsText() && !setting.Value.IsSecret() && !isOwn &&
				holdsSecret(known, setting.Value.Reveal()) {
				block.Settings[i].Value = setting.Value.Concealed()
			}
		}
	}
}

// holdsSecret reports whether a text has one of the secrets that a core.Scrubber knows, also if the text is in base64.
func holdsSecret(known *strings.Replacer, text string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(text) // what is no base64 gives nothing, or only its start
	both := text + "\n" + string(decoded)
	return known.Replace(both) != both
}
