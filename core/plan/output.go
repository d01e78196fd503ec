package plan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"

	"oneplan/core"
)

// Outputs are a request's output blocks. What only the cloud can tell stands in their values as placeholders.
type Outputs struct {
	Values OutputValues `json:"values,omitempty"`
	// Objects are those that the placeholders are about.
	Objects []OutputObject `json:"objects,omitempty"`
}

// OutputValues holds each output in JSON, by its name.
type OutputValues map[string]json.RawMessage

// OutputObject is the object of a block. Its Owner and its ID are there if the block gives them.
type OutputObject struct {
	Kind  core.Kind `json:"kind"`
	Name  string    `json:"name"`
	Owner string    `json:"owner,omitempty"`
	ID    string    `json:"id,omitempty"`
}

// PlaceholderStart begins each placeholder. It is a character of no script.
const PlaceholderStart = "\ue000"

// Placeholders matches each in a text.
var Placeholders = regexp.MustCompile(PlaceholderStart + `(\d{1,9})\.(\w+)\.`)

// Placeholder stands for an attribute of the object at that index of Outputs.Objects.
func Placeholder(object int, attribute core.Key) string {
	return fmt.Sprintf("%s%d.%s.", PlaceholderStart, object, attribute)
}

// ReadPlaceholder is the reverse of Placeholder.
func ReadPlaceholder(text string) (object int, attribute core.Key) {
	match := Placeholders.FindStringSubmatch(text)
	object, _ = strconv.Atoi(match[1]) // the pattern has only digits there
	return object, core.Key(match[2])
}
