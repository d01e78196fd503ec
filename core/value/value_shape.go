package value

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Shape says what a value is made of.
type Shape uint8

// The shapes.
const (
	// ShapeText is one text.
	ShapeText Shape = iota
	// ShapeSection is a section that stands where a text could. Only the names of its keys are kept.
	ShapeSection
	// ShapeRepeated is a key that occurs several times. Each of its values has a line.
	ShapeRepeated
	// ShapeRecords is a list of records, such as a security group's rules.
	ShapeRecords
)

// Record is one item of a list, by the names that a spec uses.
type Record map[Key]string

// Records gives a list as a value, which does not depend on their order or on repeats. An empty list is absent.
func Records(records []Record) Value {
	if len(records) == 0 {
		return Value{}
	}
	items := make([]string, len(records))
	for i, record := range records {
		encoded, _ := json.Marshal(record) // a map of texts always encodes
		items[i] = string(encoded)
	}
	return Plain("[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(items))),
		",") + "]").Shaped(ShapeRecords)
}

// Records gives the items of a list, or nil for any other value.
func (v Value) Records() (records []Record) {
	if v.shape == ShapeRecords {
		_ = json.Unmarshal([]byte(v.text), &records) // Records has encoded them
	}
	return records
}

// Value gives a list of the one record. A nil record is absent.
func (r Record) Value() Value {
	if r == nil {
		return Value{}
	}
	return Records([]Record{r})
}

// Record is the reverse of Record.Value.
func (v Value) Record() Record {
	if records := v.Records(); len(records) == 1 {
		return records[0]
	}
	return nil
}

// Items gives the parts of a value that is a list between commas.
func (r Record) Items(key Key) []string {
	return strings.FieldsFunc(r[key], func(c rune) bool { return c == ',' || c == ' ' })
}

// Shaped gives the value with that shape.
func (v Value) Shaped(shape Shape) Value {
	v.shape = shape
	return v
}

// Shape gives what the value is made of.
func (v Value) Shape() Shape { return v.shape }

// IsOpaque reports whether the value is more than a text, and too little is known of it to write it back.
func (v Value) IsOpaque() bool { return v.shape == ShapeSection || v.shape == ShapeRepeated }

// Bool gives a switch as a field holds it.
func Bool(on bool) Value { return Plain(strconv.FormatBool(on)) }

// IsTrue reports whether the value is a switch that is on.
func (v Value) IsTrue() bool { return v == Bool(true) }

// Member is the value of a set's field whose object is in the set.
var Member = Plain("member")

// Membership gives Member, or else an absent value.
func Membership(isMember bool) Value {
	if isMember {
		return Member
	}
	return Value{}
}
