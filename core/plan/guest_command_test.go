package plan

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// The host's driver splits a command into words, joins them with blanks, and splits them again.
func TestTheGuestGetsTheWordsOfACommand(t *testing.T) {
	for command, want := range map[string][]string{
		`true`:                              {"true"},
		`sh -c "systemctl is-active nginx"`: {"sh", "-c", "systemctl is-active nginx"},
		`sh -c "ps ax | grep \"a  b\""`:     {"sh", "-c", `ps ax | grep "a  b"`},
		`test -z ""`:                        {"test", "-z", ""},
		`echo a\ b "c\\d" "e "`:             {"echo", "a b", `c\d`, "e "},
	} {
		sent, err := GuestCommand(command)
		once, _ := shellquote.Split(strings.TrimSpace(sent))
		got, _ := shellquote.Split(strings.Join(once, " "))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: the guest gets %q, want %q: %v", command, got, want, err)
		}
	}
}

func TestACommandThatNeedsAShellIsRefused(t *testing.T) {
	for command, want := range map[string]error{
		`ps ax | grep nginx`: ErrNeedsShell,
		`a && b`:             ErrNeedsShell,
		`a; b`:               ErrNeedsShell,
		`a >/dev/null`:       ErrNeedsShell,
		`echo $(id)`:         ErrNeedsShell,
		`sh -c "a`:           ErrOpenQuote,
		`sh -c 'a b'`:        ErrCommandForm,
		` `:                  ErrCommandForm,
	} {
		if _, err := GuestCommand(command); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", command, err, want)
		}
	}
}
