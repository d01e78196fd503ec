package plan

import (
	"errors"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"oneplan/core"
)

var (
	quotedPart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\\.`)
	// shellSyntax matches what only a shell would act on: pipes, lists, redirections and command substitutions.
	shellSyntax = regexp.MustCompile(`(^|\s)(\d?[<>]|[|&;])|[|;&](\s|$)|&&|\|\||\$\(|` + "`")
	needsEscape = regexp.MustCompile(`[\s"\\]`)
)

// Why a command cannot be an exec check. None quotes the command, because it may be a secret.
var (
	ErrCommandForm = errors.New("is empty, or holds a single quote or a line end")
	ErrOpenQuote   = errors.New("has a quote that is not closed, or ends in a backslash")
	ErrNeedsShell  = errors.New("holds a pipe, a redirection or a list of commands, and no shell runs it")
)

// GuestCommand gives the text to send to the server so that the guest runs exactly the words of a command.
// The host's driver splits that text into words twice, and drops the quotes each time, so each word is escaped twice.
func GuestCommand(command string) (string, error) {
	words, err := shellquote.Split(command)
	switch {
	// The driver reaches the host by ssh, within single quotes.
	case strings.TrimSpace(command) == "", strings.ContainsAny(command, "'\n"), !core.Unstorable(command).IsZero():
		return "", ErrCommandForm
	case err != nil:
		return "", ErrOpenQuote
	case shellSyntax.MatchString(quotedPart.ReplaceAllString(command, "x")):
		return "", ErrNeedsShell
	}
	for i, word := range words {
		words[i] = escapeWord(escapeWord(word))
	}
	return strings.Join(words, " "), nil
}

func escapeWord(word string) string {
	if word == "" {
		return `""`
	}
	escaped := needsEscape.ReplaceAllString(word, `\$0`)
	// The server trims the text, and would take a blank at its end away.
	if strings.TrimSpace(escaped) != escaped {
		return escaped + `""`
	}
	return escaped
}
