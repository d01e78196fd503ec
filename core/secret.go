package core

import (
	"regexp"
	"slices"
	"strings"
)

var secretKey = regexp.MustCompile(`(?i)PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|PRIVATE|API_?KEY`)

// LooksSecret reports whether a key's name marks its value as a secret.
func LooksSecret(key, text string) bool {
	isSwitch := strings.EqualFold(key, "TOKEN") && (strings.EqualFold(text, "yes") || strings.EqualFold(text, "no"))
	return !isSwitch && secretKey.MatchString(key)
}

// Scrubber masks known secrets in text that others wrote, such as the server's errors.
func Scrubber(secrets []string) *strings.Replacer {
	// Longest first, so that no secret is left half masked by a shorter one inside it.
	sorted := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range sorted {
		if secret != "" {
			pairs = append(pairs, secret, Masked)
		}
	}
	return strings.NewReplacer(pairs...)
}
