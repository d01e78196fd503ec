package core

import (
	"bytes"
	"encoding/json"
	"errors"
)

// messageValue is a text or a message.
type messageValue struct {
	text    string
	message Message
}

func (v messageValue) MarshalJSON() ([]byte, error) {
	if v.message.IsZero() {
		return json.Marshal(v.text)
	}
	return v.message.MarshalJSON()
}

func (v *messageValue) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return v.message.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, &v.text)
}

type encodedMessage struct {
	Code   string          `json:"code"`
	Values json.RawMessage `json:"values,omitempty"`
}

// MarshalJSON writes the code and the values.
func (m Message) MarshalJSON() ([]byte, error) {
	return json.Marshal(encodedMessage{m.code, json.RawMessage(m.values)})
}

// deepestMessage bounds the messages within a message. Each level is decoded once for each that is around it.
const deepestMessage = 16

// UnmarshalJSON reads what MarshalJSON wrote.
func (m *Message) UnmarshalJSON(data []byte) error {
	if depthOf(data) > 2*deepestMessage {
		return errors.New("a message is nested too deep")
	}
	var decoded struct {
		Code   string
		Values []messageValue
	}
	err := json.Unmarshal(data, &decoded)
	*m = newMessage(decoded.Code, decoded.Values)
	return err
}

// depthOf gives how deep the objects and arrays of a JSON document are nested.
func depthOf(data []byte) (deepest int) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for depth := 0; ; deepest = max(deepest, depth) {
		switch token, err := decoder.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
}

// GobEncode is for the pipe from the process that reads specs.
func (m Message) GobEncode() ([]byte, error) { return m.MarshalJSON() }

// GobDecode reads what GobEncode wrote.
func (m *Message) GobDecode(data []byte) error { return m.UnmarshalJSON(data) }
