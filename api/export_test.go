package api

import (
	"encoding/json"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// Misfits gives the places at which an operation's input, or else its reply, is not as the description says.
func Misfits(operation string, isInput bool, text string) []error {
	description := describe()
	described := description.Paths[Prefix+operation].Post
	content := described.Responses["200"].Content
	if isInput {
		content = described.RequestBody.Content
	}
	var result huma.ValidateResult
	for part := range strings.Lines(text) {
		var decoded any
		if err := json.Unmarshal([]byte(part), &decoded); err != nil {
			return []error{err}
		}
		schema := content[jsonType].Schema
		if lines := content[streamType]; lines != nil {
			schema = lines.Schema
			if object, isObject := decoded.(map[string]any); isObject && object["result"] != nil {
				schema = content[jsonType].Schema
				decoded = object["result"]
			}
		}
		huma.Validate(description.Components.Schemas, schema, huma.NewPathBuffer(nil, 0), huma.ModeReadFromServer,
			decoded, &result)
	}
	return result.Errors
}
