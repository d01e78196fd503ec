package planner

import (
	"encoding/base64"
	"fmt"

	"oneplan/core"
)

// Supply gives an edit whose secret was not stored the text that it is to write, as planning would have.
func Supply(edit core.Edit, text string) (core.Edit, error) {
	source := edit.After.Source()
	if text = core.Composed(text); source.Base64 {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	if text = core.AsStored(text); edit.CutAt > 0 {
		text = text[:min(len(text), edit.CutAt)]
	}
	if text == "" {
		return edit, fmt.Errorf("the secret for %s is empty", edit.Field)
	}
	if cause := notLiteral(edit.Field, text); cause != "" {
		return edit, fmt.Errorf("the secret for %s holds %s, and would not arrive whole", edit.Field, cause)
	}
	edit.After, edit.Formula = core.Secret(text).From(source), core.Value{}
	return edit, nil
}
