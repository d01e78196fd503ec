package core

import (
	"strings"

	"oneplan/core/secret"
	"oneplan/core/value"
)

// UserInputs is the section in which a template describes the values that it asks for.
// Each has the form "M|type|description|options|default".
const UserInputs = "USER_INPUTS"

// InputParts is how many parts the description of an input can have.
const InputParts = 5

// UnsaidPart stands in a request for a part of an input that its block leaves out.
const UnsaidPart = "\ue001"

// defaultOfInput gives the place of the default within an input's description. It is false for any other text.
func defaultOfInput(f Field, text string) (_ secret.Span, hasDefault bool) {
	if key, _ := ParseSectionKey(f.Key); f.Section != SectionOther || key.Name != UserInputs {
		return secret.Span{}, false
	}
	parts := strings.SplitN(text, "|", InputParts)
	last := parts[len(parts)-1]
	return secret.Span{Start: len(text) - len(last), End: len(text)}, len(parts) == InputParts && last != UnsaidPart
}

// CompleteInput gives the parts of an input that a block leaves out the texts that they have in another description.
// What that lacks gets the usual ones.
func CompleteInput(wanted, other value.Value) value.Value {
	parts := strings.SplitN(wanted.Reveal(), "|", InputParts)
	old := []string{"O", "text", ""}
	if other.Reveal() != "" {
		old = strings.SplitN(other.Reveal(), "|", InputParts)
	}
	keepsSecret := other.IsSecret() && parts[len(parts)-1] == UnsaidPart
	for len(parts) > len(old) && parts[len(parts)-1] == UnsaidPart {
		parts = parts[:len(parts)-1]
	}
	for i, part := range parts {
		if part == UnsaidPart {
			parts[i] = ""
		}
		if part == UnsaidPart && i < len(old) {
			parts[i] = old[i]
		}
	}
	last := len(parts) - 1
	if len(parts) == InputParts && (wanted.IsPartlySecret() || keepsSecret && !wanted.IsSecret()) {
		return value.Secret(parts[last]).WithPrefix(strings.Join(parts[:last], "|") + "|")
	}
	return wanted.WithText(strings.Join(parts, "|"))
}
