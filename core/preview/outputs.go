package preview

import (
	"encoding/json"
	"fmt"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// OutputText gives a value of an output on one line, without quotes.
func OutputText(output any) string {
	switch val := output.(type) {
	case nil:
		return value.Value{}.String()
	case float64:
		return value.Number(val)
	case []string:
		return strings.Join(val, ", ")
	case []any:
		var items []string
		for _, item := range val {
			items = append(items, OutputText(item))
		}
		return strings.Join(items, ", ")
	case map[string]any:
		var pairs []string
		for key, item := range core.Sorted(val) {
			pairs = append(pairs, key+"="+OutputText(item))
		}
		return strings.Join(pairs, " ")
	}
	return fmt.Sprint(output)
}

// OutputFacts gives a line for each output or, for one that is a map, for each of its keys.
func OutputFacts(values plan.OutputValues) (facts []Fact) {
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
func OutputsText(values plan.OutputValues, paint Painter) string {
	facts := OutputFacts(values)
	if len(facts) == 0 {
		return ""
	}
	lines := strings.TrimSuffix(FactsText(facts, paint), "\n")
	return paint(core.Strong, "Outputs") + "\n" + indent + strings.ReplaceAll(lines, "\n", "\n"+indent) + "\n\n"
}
