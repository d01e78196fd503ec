package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/preview"
)

// checkSecretsAvailable refuses, ahead of any question, a proposal whose secrets cannot be had.
func (a *App) checkSecretsAvailable(proposal *app.Proposal, unanswered []app.Question) error {
	if _, isTerminal := descriptor(a.Stdin); isTerminal || len(unanswered) == 0 {
		return nil
	}
	var lacking []string
	for _, secret := range proposal.MissingSecrets {
		switch {
		case secret.IsGenerated:
		case secret.Env == "":
			lacking = append(lacking, "\n  "+secret.String()+", which did not come straight from env() or a variable")
		case a.Getenv(secret.Env) == "":
			lacking = append(lacking, "\n  $"+secret.Env+", which is not set")
		}
	}
	text := strings.Join(core.Distinct(lacking), "")
	text += "\nRun this at a terminal, which asks for them. A secret is read again by itself only if env() or a " +
		"variable gave the whole value"
	if proposal.BringsBack {
		text += "\nA VM that the run has stopped is still off. To start it without a secret, use onetui set vm NAME " +
			"desired_state=running"
	}
	return fmt.Errorf("secrets are missing and there is no terminal to ask at, so nothing was written:%s", text)
}

// askSecrets puts each question at the terminal.
func (a *App) askSecrets(ctx context.Context, questions []app.Question, answers app.Answers) error {
	last := map[string]string{}
	for _, question := range questions {
		text := preview.Safe(question.Text)
		if question.Repeats {
			text += " (Enter repeats the last)"
		}
		typed, err := a.askHidden(ctx, text+": ")
		if err != nil {
			return err
		}
		last[question.Likeness] = cmp.Or(typed, last[question.Likeness])
		answers[question.Key] = last[question.Likeness]
	}
	return nil
}
