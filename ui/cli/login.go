package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"oneplan/core/plan"
	"oneplan/core/preview"
	"oneplan/internal/clouds"
)

// Prompter asks the user for one line. It does not show what is typed if that is secret.
type Prompter func(question string, isSecret bool) (string, error)

func (a *App) loginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "login",
		Short: "Sign in to a server with a password and a one-time code, and keep a token for 12 hours",
		Long: "Signs in to the server, and keeps the token that it issues in a file that only you can read.\n" +
			"A user who has a second factor needs this. It takes the name and the password from ONE_AUTH or\n" +
			"~/.one/one_auth, and asks for them if there is no such file. Without a terminal it reads each answer " +
			"as a\n" +
			"line of standard input.",
		Args: cobra.NoArgs,
		RunE: a.withBackend(func(ctx context.Context, backend Backend, _ []string) error {
			if backend.LogIn == nil {
				return errors.New("login is for a server; give --server, or set " + clouds.ServerVariable)
			}
			user, until, err := backend.LogIn(ctx, func(question string, isSecret bool) (string, error) {
				return a.askLine(ctx, question, isSecret)
			})
			if err == nil {
				_, err = fmt.Fprintf(a.Stdout, "Signed in as %s until %s.\n", preview.Safe(user), plan.Moment(until))
			}
			return err
		}),
	}
}

func (a *App) askLine(ctx context.Context, question string, isSecret bool) (string, error) {
	_, isTerminal := descriptor(a.Stdin)
	if isTerminal && isSecret {
		return a.askHidden(ctx, question+": ")
	}
	if isTerminal {
		fmt.Fprint(a.Stderr, question+": ")
	}
	line, err := a.awaitAnswer(ctx, func() (string, error) { return readLine(a.Stdin) })
	if line == "" && ctx.Err() == nil {
		return "", fmt.Errorf("no answer was given to the question %q", question)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimSuffix(line, "\r"), err
}
