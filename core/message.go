package core

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Message is something to tell a person, as a code and values. That is how plans and the history hold it;
// the sentence is made when it is shown. The zero Message says nothing.
type Message struct {
	code string
	// values is a JSON array of texts and other messages. As a string, it lets messages be compared.
	values string
}

// Wording is the sentence of one code. Its verbs are %s, %d and %q, perhaps with a most length, as in %.200s.
type Wording struct{ code, format string }

var (
	wordings = map[string]string{}
	verb     = regexp.MustCompile(`%(?:\.(\d+))?([sqdv])`)
)

// DefineMessage declares a code. It is for package-level variables. A released code keeps its values and
// their order for good; its words may change.
func DefineMessage(code, format string) Wording {
	if _, isTaken := wordings[code]; isTaken {
		panic("the message " + code + " is defined twice")
	}
	wordings[code] = format
	return Wording{code, format}
}

// ValueCount gives how many values the wording takes.
func (w Wording) ValueCount() int { return len(verb.FindAllStringIndex(w.format, -1)) }

// With gives the message. Each value is another Message, or is kept as it prints.
func (w Wording) With(values ...any) Message {
	if len(values) == 0 {
		return Message{code: w.code}
	}
	verbs := verb.FindAllStringSubmatch(w.format, -1)
	kept := make([]messageValue, len(values))
	for i, value := range values {
		if message, isMessage := value.(Message); isMessage {
			kept[i].message = message
			continue
		}
		kept[i].text = fmt.Sprint(value)
		if i < len(verbs) && verbs[i][1] != "" {
			kept[i].text = fmt.Sprintf("%."+verbs[i][1]+"s", kept[i].text)
		}
	}
	return newMessage(w.code, kept)
}

// DefineText is DefineMessage for a sentence without values.
func DefineText(code, text string) Message { return DefineMessage(code, text).With() }

var quoted = DefineMessage("quoted", "%s")

// Quote gives the words of the server or of a person as a message.
func Quote(text string) Message {
	if text == "" {
		return Message{}
	}
	return quoted.With(text)
}

var verbatim = DefineMessage("text", "%s")

// Verbatim gives a text that has no code. It is for what format 1 has stored, and for what is never stored.
func Verbatim(text string) Message {
	if text == "" {
		return Message{}
	}
	return verbatim.With(text)
}

// The codes that join any number of messages.
const (
	sentencesCode = "sentences"
	clausesCode   = "clauses"
)

var separators = map[string]string{sentencesCode: " ", clausesCode: "; "}

// Sentences joins whole sentences. Those that say nothing are left out.
func Sentences(parts ...Message) Message { return joined(sentencesCode, parts) }

// Clauses joins parts of one sentence with semicolons. Those that say nothing are left out.
func Clauses(parts ...Message) Message { return joined(clausesCode, parts) }

func joined(code string, parts []Message) Message {
	var values []messageValue
	for _, part := range parts {
		if !part.IsZero() {
			values = append(values, messageValue{message: part})
		}
	}
	switch len(values) {
	case 0:
		return Message{}
	case 1:
		return values[0].message
	}
	return newMessage(code, values)
}

func newMessage(code string, values []messageValue) Message {
	if len(values) == 0 {
		return Message{code: code}
	}
	encoded, _ := json.Marshal(values) // texts and messages always encode
	return Message{code, string(encoded)}
}

func (m Message) decodedValues() (values []messageValue) {
	if m.values != "" {
		_ = json.Unmarshal([]byte(m.values), &values) // newMessage has encoded them
	}
	return values
}

// listCode is that of a list of names.
const listCode = "list"

// ListOf gives names as a message that keeps all of them. String shortens it as Some does, and Whole does not.
func ListOf(names []string) Message {
	values := make([]messageValue, len(names))
	for i, name := range names {
		values[i].text = name
	}
	return newMessage(listCode, values)
}

// clauseCode is that of a sentence which stands within another.
const clauseCode = "clause"

// AsClause gives a sentence without its full stop.
func (m Message) AsClause() Message { return newMessage(clauseCode, []messageValue{{message: m}}) }

// IsZero reports whether the message says nothing.
func (m Message) IsZero() bool { return m.code == "" }

// String gives the sentence. A code that a newer oneplan has stored is shown with its values.
func (m Message) String() string { return m.sentence(Some) }

// Whole is String with all the names of each list.
func (m Message) Whole() string {
	return m.sentence(func(names []string) string { return List(names, "and") })
}

func (m Message) sentence(list func([]string) string) string {
	var texts []string
	for _, value := range m.decodedValues() {
		texts = append(texts, value.text+value.message.sentence(list))
	}
	if m.code == listCode {
		return list(texts)
	}
	if m.code == clauseCode {
		return strings.TrimSuffix(strings.Join(texts, ""), ".")
	}
	if separator, joins := separators[m.code]; joins {
		return strings.Join(texts, separator)
	}
	format, isKnown := wordings[m.code]

	if !isKnown || len(texts) != (Wording{format: format}).ValueCount() {
		return strings.TrimSuffix(m.code+": "+strings.Join(texts, ", "), ": ")
	}
	return verb.ReplaceAllStringFunc(format, func(found string) string {
		text := texts[0]
		texts = texts[1:]
		if strings.HasSuffix(found, "q") {
			return strconv.Quote(text)
		}
		return text
	})
}

// Scrubbed gives the message with its sentence passed through scrub.
// One that this changes has no code of its own any more.
func (m Message) Scrubbed(scrub func(string) string) Message {
	text := m.String()
	if scrubbed := scrub(text); scrubbed != text {
		return Verbatim(scrubbed)
	}
	return m
}
