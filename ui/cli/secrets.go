package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"oneplan/core/engine"
	"oneplan/core/preview"
)

// checkSecretsAvailable refuses, ahead of any question, a proposal whose secrets cannot be had.
func (a *App) checkSecretsAvailable(proposal *engine.Proposal) error {
	if _, isTerminal := descriptor(a.Stdin); isTerminal {
		return nil
	}
	var lacking []string
	for _, secret := range proposal.MissingSecrets() {
		if secret.Env == "" {
			lacking = append(lacking, "\n  "+secret.String()+", which did not come straight from env()")
		} else if a.Getenv(secret.Env) == "" {
			lacking = append(lacking, "\n  $"+secret.Env+", which is not set")
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	slices.Sort(lacking)
	if lacking = slices.Compact(lacking); proposal.BringsBack() {
		lacking = append(lacking, "\nA VM that the run has stopped is still off. onetui undo starts it, and needs no secret")
	}
	return fmt.Errorf("secrets are missing and there is no terminal to ask at, so nothing was written:%s", strings.Join(lacking, ""))
}

// secretSource reads a secret from its variable, or else asks: once for each variable, and once for each other secret.
func (a *App) secretSource(ctx context.Context) func(engine.MissingSecret) (string, error) {
	answers := map[string]string{}
	return func(secret engine.MissingSecret) (text string, err error) {
		question, key := secret.Question(), secret.Name()
		if secret.Env != "" {
			key = secret.Key()
			if text = a.Getenv(secret.Env); text != "" {
				return text, nil
			}
			if answers[key] != "" {
				return answers[key], nil
			}
		}
		if answers[key] != "" {
			question += " (Enter repeats the last)"
		}
		if text, err = a.askHidden(ctx, preview.Safe(question)+": "); text != "" {
			answers[key] = text
		}
		return answers[key], err
	}
}
