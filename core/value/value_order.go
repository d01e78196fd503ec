package value

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"
)

// spellingMark starts the key under which a record has another spelling of one of its texts.
const spellingMark = "~"

// Spell notes how one of the record's texts was written, unless it would be written so anyway.
func (r Record) Spell(key Key, text, anyway string) {
	if text != "" && text != anyway {
		r[spellingMark+key] = text
	}
}

// Spelling gives a text as it was written. It may come from a plan file, so check that it means the same.
func (r Record) Spelling(key Key) string { return cmp.Or(r[spellingMark+key], r[key]) }

// IsSpelled reports whether Spell has noted a text for a key.
func (r Record) IsSpelled(key Key) bool { return r[spellingMark+key] != "" }

// WithoutSpellings gives a copy that has only the usual forms.
func (r Record) WithoutSpellings() Record {
	usual := maps.Clone(r)
	maps.DeleteFunc(usual, func(key Key, _ string) bool { return strings.HasPrefix(string(key), spellingMark) })
	return usual
}

// WrittenRecords is Records for a list that keeps its order and its spellings for AsWritten. Equal ignores those.
func WrittenRecords(records []Record) Value {
	usual := make([]Record, len(records))
	for i, record := range records {
		usual[i] = record.WithoutSpellings()
	}
	list := Records(usual)
	written, _ := json.Marshal(records) // a map of texts always encodes
	if list.IsAbsent() || string(written) == list.text {
		return list
	}
	return list.withExtra(valueExtra{written: string(written)})
}

// AsWritten gives the items of a list in the order in which they were written, with their spellings.
func (v Value) AsWritten() (records []Record) {
	if v.shape == ShapeRecords {
		_ = json.Unmarshal([]byte(v.writtenText()), &records) // they were encoded here
	}
	return records
}

// Usual gives the value without the order and the spellings of its records.
func (v Value) Usual() Value { return v.with(v.Source(), v.Outline()) }

func (v Value) writtenText() string { return cmp.Or(v.extras().written, v.text) }
