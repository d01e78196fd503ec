package core

import (
	"strings"

	"oneplan/core/value"
)

// ServerKey says where in its template the server keeps an attribute, and in which form.
type ServerKey struct {
	Name string
	// IsList says that the server has blanks between the items, where a value has commas.
	IsList bool
	// IsUpperCase says that the server has the value in upper case, and a spec in lower case.
	IsUpperCase bool
	// StaysEmpty says that the key is emptied, and not removed, when the attribute is null.
	StaysEmpty bool
}

type attributeOf struct {
	kind Kind
	key  Key
}

var serverKeys = map[attributeOf]ServerKey{}

// DefineServerKey declares where an attribute of a kind is kept. The catalog does that for each line of its tables.
func DefineServerKey(kind Kind, attribute Key, key ServerKey) {
	serverKeys[attributeOf{kind, attribute}] = key
}

// ServerKey gives where the server keeps a field of the kind. Its Name is empty for a field that is no plain attribute.
func (k Kind) ServerKey(f Field) ServerKey {
	if f.Section != "" {
		return ServerKey{}
	}
	return serverKeys[attributeOf{k.Main(), f.Key}]
}

// Read gives the attribute's value among the keys of a template.
func (k ServerKey) Read(attrs value.Attrs) value.Value {
	text := attrs[k.Name]
	if k.IsList {
		text = strings.Join(strings.Fields(text), ",")
	}
	if k.IsUpperCase {
		text = strings.ToLower(text)
	}
	return value.Optional(text)
}

// Text gives what the server stores for a value.
func (k ServerKey) Text(given value.Value) string {
	text := given.Reveal()
	if k.IsList {
		text = strings.ReplaceAll(text, ",", " ")
	}
	if k.IsUpperCase {
		text = strings.ToUpper(text)
	}
	return text
}
