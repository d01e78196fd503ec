package engine

import (
	"encoding/base64"
	"fmt"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Unseal gives a value that was stored without its secrets the text that it had. secrets has the whole value or,
// for one that is partly secret, a text for each gap.
func Unseal(field core.Field, sealed value.Value, secrets []string) (value.Value, error) {
	source := sealed.Source()
	stored := make([]string, len(secrets))
	for i, text := range secrets {
		if source.Base64 {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		if cause := core.NotExact(text); !cause.IsZero() {
			return sealed, fmt.Errorf("the secret for %s %s", field, cause)
		}
		stored[i] = value.AsStored(text)
		if stored[i] == "" {
			return sealed, fmt.Errorf("the secret for %s is empty", field)
		}
	}
	if sealed.IsPartlySecret() {
		return sealed.Outline().Fill(stored), nil
	}
	return value.Secret(stored[0]).From(source), nil
}

// supply gives an edit whose secrets were not stored the text that it is to write, as planning would have.
func supply(edit plan.Edit, secrets []string) (plan.Edit, error) {
	val, err := Unseal(edit.Field, edit.After, secrets)
	if err != nil {
		return edit, err
	}
	if text := val.Reveal(); edit.CutAt > 0 && val.IsWhollySecret() {
		val = value.Secret(text[:min(len(text), edit.CutAt)]).From(val.Source())
	}
	return withAfter(edit, val)
}

// keepSecretsOf gives an edit that leaves the secrets within a value as they are the text that it is to write.
// now is what the object holds.
func keepSecretsOf(edit plan.Edit, now value.Value) (plan.Edit, error) {
	secrets, fits := edit.Before.Outline().SecretsIn(now)
	if !fits {
		// A resumed run may find its own write.
		secrets, fits = edit.After.Outline().SecretsIn(now)
	}
	if !fits {
		return edit, fmt.Errorf("the secrets within %s cannot be read from the cloud", edit.Field)
	}
	return withAfter(edit, edit.After.Outline().Fill(secrets))
}

func withAfter(edit plan.Edit, val value.Value) (plan.Edit, error) {
	if cause := core.NotLiteral(edit.Field, val.Reveal()); !cause.IsZero() {
		return edit, fmt.Errorf("the secret for %s holds %s, and would not arrive whole", edit.Field, cause)
	}
	edit.After = val
	edit.Formula = value.Value{}
	return edit, nil
}
