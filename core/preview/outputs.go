package preview

import (
	"encoding/json"
	"fmt"
	"strings"

	"oneplan/core"
)

// OutputText gives a value of an output on one line, without quotes.
func OutputText(value any) string {
	switch value := value.(type) {
	case nil:
		return core.Value{}.String()
	case float64:
		return core.Number(value)
	case []string:
		return strings.Join(value, ", ")
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, OutputText(item))
		}
		return strings.Join(items, ", ")
	case map[string]any:
		var pairs []string
		for key, item := range core.Sorted(value) {
			pairs = append(pairs, key+"="+OutputText(item))
		}
		return strings.Join(pairs, " ")
	}
	return fmt.Sprint(value)
}

// OutputFacts gives a line for each output or, for one that is a map, for each of its keys.
func OutputFacts(values core.OutputValues) (facts []Fact) {
	for name, encoded := range core.Sorted(values) {
		var value any
		_ = json.Unmarshal(encoded, &value) // it is JSON, or it would not have been stored
		entries, isMap := value.(map[string]any)
		for key, entry := range core.Sorted(entries) {
			facts = append(facts, Fact{Safe(name + "[" + key + "]"), SafeLines(OutputText(entry))})
		}
		if !isMap {
			facts = append(facts, Fact{Safe(name), SafeLines(OutputText(value))})
		}
	}
	return facts
}

// OutputsText gives the outputs for a terminal, with a blank line after them. It is empty if there are none.
func OutputsText(values core.OutputValues, paint Painter) string {
	facts := OutputFacts(values)
	if len(facts) == 0 {
		return ""
	}
	lines := strings.TrimSuffix(FactsText(facts, paint), "\n")
	return paint(core.Strong, "Outputs") + "\n" + indent + strings.ReplaceAll(lines, "\n", "\n"+indent) + "\n\n"
}
