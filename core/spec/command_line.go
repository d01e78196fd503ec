package spec

import (
	"regexp"
	"slices"
	"strings"
)

var safeInShell = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// CommandLine gives words as a POSIX shell must be given them.
func CommandLine(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !safeInShell.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
