// Package secret recognises secrets: by the name of a key, and within a text. core.Masker applies it to
// the values of an object.
package secret

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Keys are the names that a site adds to the built-in ones, in upper case. They may hold * and ?.
type Keys []string

// KeysVariable is the environment variable in which a site lists its names.
const KeysVariable = "ONEPLAN_SECRET_KEYS"

// ParseKeys reads names that are separated by commas, semicolons or blanks.
func ParseKeys(list string) Keys {
	return strings.FieldsFunc(strings.ToUpper(list), func(r rune) bool {
		return r == ',' || r == ';' || unicode.IsSpace(r)
	})
}

var (
	secretHints = strings.Fields("PASS PW PSK PIN PRIV CRE KEY TOKEN")
	// secretParts mark a secret anywhere in a name.
	secretParts = strings.Fields(`PASSWORD PASSWD PASSPHRASE PASSCODE SECRET TOKEN PRIVATE CREDENTIAL
		APIKEY API_KEY PRIVKEY ACCESSKEY ACCESS_KEY AUTHKEY`)
	// secretEndings mark a secret at the end of a word, as in DB_PASS and ROOTPW.
	secretEndings = strings.Fields("PASS PWD PW PSK CREDS")
	ordinaryWords = strings.Fields("BYPASS COMPASS OVERPASS SURPASS MULTIPASS LOWPASS HIGHPASS OLDPWD")
	// A name that ends in KEY is a secret's, unless it has one of these words.
	ordinaryKeys = strings.Fields("PUBLIC PUB AUTHORIZED SORT PRIMARY FOREIGN PARTITION ROUTING CACHE HOT")
	// A name that ends in one of these words says something about a secret, as in PASSWORD_LENGTH.
	descriptions = strings.Fields(`LENGTH FILE PATH DIR TTL TYPE MODE ENABLED URL ENDPOINT
		IP IPS ADDRESS NET NETWORK SUBNET NAME USER DOMAIN HOST PORT ZONE REGION INTERFACE
		LIFETIME TIMEOUT EXPIRY EXPIRES EXPIRATION AGE DAYS COUNT SIZE VERSION POLICY FORMAT`)
	switches = strings.Fields("yes no true false on off")
)

// Has reports whether a key of that name holds a secret.
func (k Keys) Has(name string) bool {
	name = strings.ToUpper(name)
	if k.lists(name) {
		return true
	}
	// Each of the built-in names has one of these, and most other names have none.
	if !slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(name, hint) }) {
		return false
	}
	for _, part := range secretParts {
		if strings.Contains(name, part) {
			return true
		}
	}
	words := wordsOf(name)
	if slices.ContainsFunc(words, isSecretWord) {
		return true
	}
	if len(words) < 2 {
		return false
	}
	last := words[len(words)-1]
	isOrdinary := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(ordinaryKeys, word) })
	return last == "PIN" || last == "KEY" && !isOrdinary
}

// Holds is Has for a key with its value. A switch such as TOKEN = YES is no secret, and nor is a public SSH key.
func (k Keys) Holds(name, text string) bool {
	if !k.Has(name) {
		return false
	}
	name = strings.ToUpper(name)
	switch {
	case k.lists(name):
		return true
	case isSwitch(text):
		return !strings.HasSuffix(name, "TOKEN") && name != "RANDOM_PASSWD" && !k.Describes(name)
	}
	isPublicKey := strings.HasPrefix(text, "ssh-") && strings.Contains(text, " AAAA")
	return !isPublicKey || !strings.HasSuffix(name, "_KEY")
}

// Describes reports whether a name is about a secret, so that its value is not one to look for elsewhere.
func (k Keys) Describes(name string) bool {
	name = strings.ToUpper(name)
	words := wordsOf(name)
	return len(words) > 1 && slices.Contains(descriptions, words[len(words)-1]) && !k.lists(name)
}

func (k Keys) lists(name string) bool {
	return slices.ContainsFunc(k, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matches
	})
}

// wordsOf splits a name at all but letters. The ending _BASE64 says only how the value is written.
func wordsOf(name string) []string {
	name = strings.TrimSuffix(name, "_BASE64")
	return strings.FieldsFunc(name, func(r rune) bool { return r < 'A' || r > 'Z' })
}

func isSecretWord(word string) bool {
	hasEnding := slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	return hasEnding && !slices.Contains(ordinaryWords, word)
}

func isSwitch(text string) bool {
	return slices.ContainsFunc(switches, func(word string) bool { return strings.EqualFold(word, text) })
}
