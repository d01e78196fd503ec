package value

import (
	"cmp"
	"strings"
	"unique"

	"golang.org/x/text/unicode/norm"
)

type valueForm uint8

const (
	formAbsent valueForm = iota
	formPlain
	formSecret
	formSealed
)

// Value is what a field holds. The zero Value is an absent one. A secret's text leaves only
// through Reveal: printing and encoding mask it, or the parts of it that its outline leaves out.
type Value struct {
	text  string
	form  valueForm
	shape Shape
	// extra is zero for most values. A plan holds several for each field of each object, so they must be small.
	extra unique.Handle[valueExtra]
}

// valueExtra holds no secret.
type valueExtra struct {
	source  Source
	outline Outline
	// written is a list of records as WrittenRecords was given it.
	written string
}

func (v Value) extras() valueExtra {
	if v.extra == (unique.Handle[valueExtra]{}) {
		return valueExtra{}
	}
	return v.extra.Value()
}

func (v Value) with(source Source, outline Outline) Value {
	return v.withExtra(valueExtra{source: source, outline: outline})
}

func (v Value) withExtra(extra valueExtra) Value {
	v.extra = unique.Handle[valueExtra]{}
	if extra != (valueExtra{}) {
		v.extra = unique.Make(extra)
	}
	return v
}

func (v Value) outlined(outline Outline) Value { return v.with(v.Source(), outline) }

// Source says how a secret can be had again. The zero Source is one that must be asked for.
type Source struct {
	Env string `json:"env,omitempty"`
	// Base64 says that the secret is the variable's text, encoded.
	Base64 bool `json:"base64,omitempty"`
	// Generated says that the secret is made when it is needed.
	Generated bool `json:"generated,omitempty"`
}

// VariablePrefix starts the name of the environment variable that gives one of a spec's variables.
const VariablePrefix = "ONEPLAN_VAR_"

// Masked stands for a secret wherever one would be shown.
const Masked = "(secret)"

// Plain is a value that anyone may see.
func Plain(text string) Value { return Value{text: text, form: formPlain} }

// Secret is a value that lives in memory only.
func Secret(text string) Value { return Value{text: text, form: formSecret} }

// Sealed is a secret that is there but cannot be read.
func Sealed() Value { return Value{form: formSealed} }

// Optional is Plain, or absent for the empty text.
func Optional(text string) Value {
	if text == "" {
		return Value{}
	}
	return Plain(text)
}

// IsAbsent reports whether there is no value at all, not even an empty one.
func (v Value) IsAbsent() bool { return v.form == formAbsent }

// IsSecret reports whether the value must not be shown or stored.
func (v Value) IsSecret() bool { return v.form == formSecret || v.form == formSealed }

// IsSealed reports whether the value's text is unknown.
func (v Value) IsSealed() bool { return v.form == formSealed }

// Reveal gives the text, a secret's too.
func (v Value) Reveal() string { return v.text }

// IsPartlySecret reports whether the value is a text with secrets within it, whose outline may be shown.
func (v Value) IsPartlySecret() bool { return !v.Outline().IsZero() }

// IsWhollySecret reports whether nothing of the value may be shown.
func (v Value) IsWhollySecret() bool { return v.IsSecret() && v.Outline().IsZero() }

// Outline gives what may be shown of a value that is partly secret.
func (v Value) Outline() Outline { return v.extras().outline }

// Secrets gives the texts that must not be shown: none, the whole, or the secrets within it.
func (v Value) Secrets() []string {
	if v.form != formSecret {
		return nil
	}
	if secrets, fits := v.Outline().SecretsIn(v); fits {
		return secrets
	}
	return []string{v.text}
}

// Concealed is the same value as one that is wholly secret.
func (v Value) Concealed() Value {
	if v.form == formPlain {
		v.form = formSecret
	}
	return v.outlined(Outline{})
}

// From is the same secret, with its source.
func (v Value) From(source Source) Value { return v.with(source, v.Outline()) }

// Source says where a secret came from.
func (v Value) Source() Source { return v.extras().source }

// WithText is a value computed from v: it is as secret as v.
func (v Value) WithText(text string) Value {
	if v.IsSecret() {
		return Secret(text)
	}
	return Plain(text)
}

// WithPrefix puts a text that is no secret before the value.
func (v Value) WithPrefix(prefix string) Value {
	if !v.IsSealed() {
		v.text = prefix + v.text
	}
	if !v.IsSecret() {
		return v
	}
	return v.with(Source{}, Outline{text: prefix + cmp.Or(v.Outline().text, gap)})
}

// WithoutPrefix is the reverse of WithPrefix.
func (v Value) WithoutPrefix(prefix string) Value {
	v.text = strings.TrimPrefix(v.text, prefix)
	if outline := strings.TrimPrefix(v.Outline().text, prefix); outline != gap {
		return v.outlined(Outline{text: outline})
	}
	return v.Concealed()
}

// Equal compares as the server stores, and under Unicode NFC. A sealed value equals nothing.
func (v Value) Equal(other Value) bool {
	if v.IsSealed() || other.IsSealed() || v.IsAbsent() != other.IsAbsent() || v.shape != other.shape {
		return false
	}
	return v.text == other.text || Composed(AsStored(v.text)) == Composed(AsStored(other.text))
}

// Admits reports whether found can be v: it is equal as far as the two can be read.
func (v Value) Admits(found Value) bool {
	if v.IsSealed() && v.IsPartlySecret() && !found.IsSealed() {
		_, fits := v.Outline().SecretsIn(found)
		return fits
	}
	if v.IsSealed() || found.IsSealed() {
		return v.IsAbsent() == found.IsAbsent()
	}
	return v.Equal(found)
}

func (v Value) String() string {
	switch {
	case v.IsAbsent():
		return "(none)"
	case v.IsPartlySecret() && !v.Outline().Encoded:
		return v.Outline().String()
	case v.IsSecret():
		return Masked
	case v.shape == ShapeSection:
		return "(a section with " + v.text + ")"
	case v.shape == ShapeRepeated:
		return "(several values) " + v.text
	}
	return v.text
}

// Composed gives text in Unicode NFC, the form that every text of a spec has.
func Composed(text string) string { return norm.NFC.String(text) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// AsStored gives text as every supported server keeps it: LF line ends and no outer blanks.
func AsStored(text string) string { return strings.Trim(lineEnds.Replace(text), " \t\n") }

// Attrs are the keys and values of one section of a template. Keys are in upper case.
type Attrs map[string]string

// Value gives the value under key, absent if there is none.
func (a Attrs) Value(key string) Value {
	if text, ok := a[key]; ok {
		return Plain(text)
	}
	return Value{}
}

// IsYes reports whether the server takes the value under key as true.
func (a Attrs) IsYes(key string) bool { return strings.EqualFold(a[key], "yes") }

// Opened gives a sealed value the text that it had before it was encoded. It keeps its source and its outline.
func (v Value) Opened(text string) Value {
	v.text = text
	v.form = formSecret
	return v
}

// WithoutSecrets gives the value as it is after it has been stored: a secret is sealed.
func (v Value) WithoutSecrets() Value {
	if v.form == formSecret {
		v.text = ""
		v.form = formSealed
	}
	return v
}
