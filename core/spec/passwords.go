package spec

import (
	"encoding/base64"
	"encoding/json"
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

	known := finderOf(passwords)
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

// finderOf gives what holdsSecret needs to find the secrets in any case of letters, also with the escapes of JSON.
func finderOf(secrets []string) *strings.Replacer {
	var forms []string
	for _, text := range secrets {
		quoted, _ := json.Marshal(text) // a text always encodes
		forms = append(forms, strings.ToLower(text), strings.ToLower(string(quoted[1:len(quoted)-1])))
	}
	return core.Scrubber(forms)
}

// holdsSecret reports whether a text has one of a finder's secrets, also if the text is in base64.
func holdsSecret(finder *strings.Replacer, text string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(text) // what is no base64 gives nothing, or only its start
	both := strings.ToLower(text + "\n" + string(decoded))
	return finder.Replace(both) != both
}
