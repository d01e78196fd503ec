package model

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// InputType says which values an Input takes.
type InputType string

// The types that oneplan treats in a way of their own. Any other takes any text.
const (
	InputPassword     InputType = "password"
	InputText64       InputType = "text64"
	InputBoolean      InputType = "boolean"
	InputNumber       InputType = "number"
	InputNumberFloat  InputType = "number-float"
	InputRange        InputType = "range"
	InputRangeFloat   InputType = "range-float"
	InputList         InputType = "list"
	InputListMultiple InputType = "list-multiple"
	InputFixed        InputType = "fixed"
)

// Input is a value that a template asks for: a tag, or CPU, VCPU or MEMORY. The server neither fills in nor checks
// inputs; that is left to each client.
type Input struct {
	Mandatory   bool
	Type        InputType
	Description string
	// Options is a range such as "1..8", or a list between commas.
	Options string
	// Default is as the VM would hold it.
	Default string
}

// ParseInputs reads USER_INPUTS, each of which is written as "M|type|description|options|default".
func ParseInputs(attrs value.Attrs) map[core.Key]Input {
	if len(attrs) == 0 {
		return nil
	}
	inputs := map[core.Key]Input{}
	for name, text := range attrs {
		parts := make([]string, 5)
		for i, part := range strings.SplitN(text, "|", len(parts)) {
			parts[i] = strings.TrimSpace(part)
		}
		input := Input{
			Mandatory:   parts[0] == "M",
			Type:        InputType(parts[1]),
			Description: parts[2],
			Options:     parts[3],
			Default:     parts[4],
		}
		if input.Type == InputText64 {
			input.Default = base64.StdEncoding.EncodeToString([]byte(input.Default))
		}
		inputs[core.Key(name)] = input
	}
	return inputs
}

// InputField gives the field that holds the input of that name.
func InputField(name core.Key) core.Field {
	for _, size := range []core.Key{KeyCPU, KeyVCPU, KeyMemory} {
		if size.ServerName() == string(name) {
			return core.Field{Key: size}
		}
	}
	return core.Field{Section: core.SectionTags, Key: name}
}

// Choices gives the items of a list, or the two ends of a range.
func (i Input) Choices() []string {
	separator := ","
	if i.Type == InputRange || i.Type == InputRangeFloat {
		separator = ".."
	}
	choices := strings.Split(i.Options, separator)
	for n, choice := range choices {
		choices[n] = strings.TrimSpace(choice)
	}
	return choices
}

// Allows reports whether the official tools would accept a value.
func (i Input) Allows(text string) bool {
	n, err := strconv.ParseFloat(text, 64)
	isNumber := err == nil
	isWhole := isNumber && n == float64(int64(n))
	isSame := func(other string) bool {
		m, err := strconv.ParseFloat(other, 64)
		return other == text || isNumber && err == nil && m == n
	}
	switch i.Type {
	case InputBoolean:
		return text == "YES" || text == "NO"
	case InputNumber:
		return isWhole
	case InputNumberFloat:
		return isNumber
	case InputRange:
		return isWhole && i.spans(n)
	case InputRangeFloat:
		return isNumber && i.spans(n)
	case InputList:
		return slices.ContainsFunc(i.Choices(), isSame)
	case InputListMultiple:
		isUnknown := func(item string) bool { return !slices.Contains(i.Choices(), strings.TrimSpace(item)) }
		return !slices.ContainsFunc(strings.Split(text, ","), isUnknown)
	case InputFixed:
		return i.Default == "" || isSame(i.Default)
	default:
		return true
	}
}

// spans takes an end that is no number as open.
func (i Input) spans(n float64) bool {
	ends := i.Choices()
	if lowest, err := strconv.ParseFloat(ends[0], 64); err == nil && n < lowest {
		return false
	}
	highest, err := strconv.ParseFloat(ends[len(ends)-1], 64)
	return err != nil || n <= highest
}
