package planner

import (
	"encoding/base64"
	"fmt"
	"slices"

	"oneplan/core"
)

// Supply gives an edit whose secrets were not stored the text that it is to write, as planning would have.
// secrets has the whole value or, for one that is partly secret, a text for each gap.
func Supply(edit core.Edit, secrets []string) (core.Edit, error) {
	source := edit.After.Source()
	if slices.Contains(secrets, "") {
		return edit, fmt.Errorf("the secret for %s is empty", edit.Field)
	}
	secrets = slices.Clone(secrets)
	for i, text := range secrets {
		if source.Base64 {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		if cause := core.NotExact(text); cause != "" {
			return edit, fmt.Errorf("the secret for %s %s", edit.Field, cause)
		}
		secrets[i] = core.AsStored(text)
	}
	value := core.Secret(secrets[0]).From(source)
	switch text := secrets[0]; {
	case edit.After.IsPartlySecret():
		value = edit.After.Outline().Fill(secrets)
	case text == "":
		return edit, fmt.Errorf("the secret for %s is empty", edit.Field)
	case edit.CutAt > 0:
		value = core.Secret(text[:min(len(text), edit.CutAt)]).From(source)
	}
	return withAfter(edit, value)
}

// KeepSecrets gives an edit that leaves the secrets within a value as they are the text that it is to write.
// now is what the object holds.
func KeepSecrets(edit core.Edit, now core.Value) (core.Edit, error) {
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

func withAfter(edit core.Edit, value core.Value) (core.Edit, error) {
	if cause := notLiteral(edit.Field, value.Reveal()); cause != "" {
		return edit, fmt.Errorf("the secret for %s holds %s, and would not arrive whole", edit.Field, cause)
	}
	edit.After = value
	edit.Formula = core.Value{}
	return edit, nil
}
