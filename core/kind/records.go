package kind

import (
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/value"
)

// Scalar gives the type of one of a record's attributes.
func (r Records) Scalar(key core.Key) (Scalar, bool) { return scalarAmong(r.Fields, key) }

// Names lists a record's attributes.
func (r Records) Names() (names []core.Key) {
	for _, field := range r.Fields {
		names = append(names, core.Key(field.Name))
	}
	return names
}

// Keys gives those of one record: the known ones in the order of the table, and then any others.
func (r Records) Keys(record value.Record) (keys []core.Key) {
	for _, key := range append(r.Names(), slices.Sorted(maps.Keys(record))...) {
		if _, has := record[key]; has && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Line gives a record on one line, as in "protocol=tcp range=80".
func (r Records) Line(record value.Record) string {
	var pairs []string
	for _, key := range r.Keys(record) {
		pairs = append(pairs, string(key)+"="+record[key])
	}
	return strings.Join(pairs, " ")
}

// Lines gives the Line of each record of a value.
func (r Records) Lines(value value.Value) (lines []string) {
	for _, record := range value.Records() {
		lines = append(lines, r.Line(record))
	}
	slices.Sort(lines)
	return lines
}

// ParseLine reads what a person has typed in the form of Line.
func (r Records) ParseLine(line string) (value.Record, *SpecError) {
	typed := value.Record{}
	for pair := range strings.FieldsSeq(line) {
		name, text, _ := strings.Cut(pair, "=")
		key := core.Key(strings.ToLower(name))
		if _, isRepeated := typed[key]; isRepeated || text == "" {
			return nil, SpecErrorf("has %.60q, which is no NAME=VALUE or is there twice", pair).
				Fix("Put blanks only between the pairs.")
		}
		typed[key] = text
	}
	return r.Parse(typed)
}

// Parse gives a record of typed texts in the form that the server stores.
func (r Records) Parse(typed value.Record) (value.Record, *SpecError) {
	record := value.Record{}
	for key, text := range core.Sorted(typed) {
		scalar, isKnown := r.Scalar(key)
		if !isKnown {
			return nil, SpecErrorf("cannot have %.60q", key).Fix("It can have %s.", core.List(r.Names(), "and"))
		}
		value, fault := scalar.Parse(Literal{Text: text})
		if fault != nil {
			return nil, SpecErrorf("has a %s that %s", key, fault.Cause).Fix("%s", fault.Remedy)
		}
		record[key] = value.Reveal()
	}
	return r.Complete(record)
}

// Accepts reports whether a value is a list that a spec could have given.
func (r Records) Accepts(val value.Value) bool {
	var records []value.Record
	for _, record := range val.Records() {
		extra := r.ExtraOf(record)
		maps.DeleteFunc(record, func(key core.Key, _ string) bool { return extra[key] != "" })
		parsed, fault := r.Parse(record)
		if fault != nil {
			return false
		}
		maps.Copy(parsed, extra)
		records = append(records, parsed)
	}
	return value.Records(records) == val.Usual()
}

// ExtraOf gives those keys of a record that a spec has in extra.
func (r Records) ExtraOf(record value.Record) value.Record {
	extra := value.Record{}
	for key, text := range record {
		name := key.ServerName()
		isFree := r.Extra != nil && key == RecordKey(key) && r.Extra.Refusal(r.Fields, name) == ""
		if isFree && core.Key(name).IsStorable() && core.Unstorable(text).IsZero() {
			extra[key] = text
		}
	}
	return extra
}

// WithNames gives a list in which the objects that are mentioned have their names in place of their ids.
func (r Records) WithNames(list value.Value, mentions map[core.Key][]core.Ref) value.Value {
	records := list.Records()
	for _, record := range records {
		for key, refs := range mentions {
			if record[key] != "" {
				record[core.Key(strings.TrimSuffix(string(key), "_id"))] = namesIn(record.Items(key), refs)
				delete(record, key)
			}
		}
	}
	return value.Records(records)
}
