package value

import (
	"encoding/binary"
	"encoding/json"
	"strings"
)

// encodedValue is any value that is not a plain text.
type encodedValue struct {
	Secret bool `json:"secret,omitempty"`
	Source
	Around   []string `json:"around,omitempty"`
	Encoded  bool     `json:"encoded,omitempty"`
	Section  *string  `json:"section,omitempty"`
	Repeated *string  `json:"repeated,omitempty"`
}

// MarshalJSON writes null, a string, an array of records, or an object: for a secret, {"secret":true} with
// its source or the value's outline.
func (v Value) MarshalJSON() ([]byte, error) {
	switch {
	case v.IsAbsent():
		return []byte("null"), nil
	case v.IsSecret():
		return json.Marshal(encodedValue{
			Secret:  true,
			Source:  v.Source(),
			Around:  v.Outline().Pieces(),
			Encoded: v.Outline().Encoded,
		})
	case v.shape == ShapeSection:
		return json.Marshal(encodedValue{Section: &v.text})
	case v.shape == ShapeRepeated:
		return json.Marshal(encodedValue{Repeated: &v.text})
	case v.shape == ShapeRecords:
		return []byte(v.writtenText()), nil
	}
	return json.Marshal(v.text)
}

// UnmarshalJSON reads what MarshalJSON wrote. A secret comes back sealed.
func (v *Value) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case 'n':
		*v = Value{}
		return nil
	case '[':
		var records []Record
		err := json.Unmarshal(data, &records)
		*v = WrittenRecords(records)
		return err
	case '{':
		var encoded encodedValue
		err := json.Unmarshal(data, &encoded)
		*v = encoded.value()
		return err
	}
	*v = Plain("")
	return json.Unmarshal(data, &v.text)
}

func (e encodedValue) value() Value {
	switch {
	case e.Section != nil:
		return Plain(*e.Section).Shaped(ShapeSection)
	case e.Repeated != nil:
		return Plain(*e.Repeated).Shaped(ShapeRepeated)
	}
	value := Sealed().From(e.Source)
	if len(e.Around) > 1 {
		return value.outlined(Outline{text: strings.Join(e.Around, gap), Encoded: e.Encoded})
	}
	return value
}

const (
	base64Flag = 1 << iota
	generatedFlag
	encodedFlag
	writtenFlag
)

// GobEncode is for the pipe from the process that reads specs. Unlike JSON, it holds a secret's text.
func (v Value) GobEncode() ([]byte, error) {
	var flags byte
	text := v.text
	if v.extras().written != "" {
		flags |= writtenFlag
		text = v.extras().written
	}
	if v.Source().Base64 {
		flags |= base64Flag
	}
	if v.Source().Generated {
		flags |= generatedFlag
	}
	if v.Outline().Encoded {
		flags |= encodedFlag
	}
	head := binary.AppendUvarint([]byte{byte(v.form), byte(v.shape), flags}, uint64(len(v.Outline().text)))
	return append(head, v.Outline().text+v.Source().Env+gap+text...), nil
}

// GobDecode reads what GobEncode wrote.
func (v *Value) GobDecode(data []byte) error {
	length, size := binary.Uvarint(data[3:])
	rest := string(data[3+size:])
	outline := Outline{text: rest[:length], Encoded: data[2]&encodedFlag != 0}
	variable, text, _ := strings.Cut(rest[length:], gap)
	if data[2]&writtenFlag != 0 {
		return v.UnmarshalJSON([]byte(text))
	}
	source := Source{Env: variable, Base64: data[2]&base64Flag != 0, Generated: data[2]&generatedFlag != 0}
	*v = Value{text: text, form: valueForm(data[0]), shape: Shape(data[1])}.with(source, outline)
	return nil
}
