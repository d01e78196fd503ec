package core

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"oneplan/core/secret"
	"oneplan/core/value"
)

// Masker is the one place that decides which values of an object are secret. It goes by the key, the value, the
// object's own inputs, its other secrets, and what earlier runs have written. It is not safe for concurrent use.
type Masker struct {
	site    *Site
	written SecretFields
	ref     Ref
	// object may be nil.
	object Object
	// known are the object's secrets. They are gathered when the first value is masked.
	known    []string
	gathered bool
	// isClean says that none of the object's own texts has a secret.
	isClean bool
	// mark is nil for an object that is in no pool.
	mark *cleanMark
}

// cleanMark says that an object has no secret. That holds only until more places of written secrets are known.
type cleanMark struct{ writtenPlusOne atomic.Int64 }

func (c *cleanMark) set(written SecretFields) {
	if c != nil {
		c.writtenPlusOne.Store(int64(len(written)) + 1)
	}
}

func (c *cleanMark) holds(written SecretFields) bool {
	return c != nil && c.writtenPlusOne.Load() == int64(len(written))+1
}

// maxKnown bounds the secrets that are looked for in each text. All texts of an object that has more are secret.
const maxKnown = 200

// NewMasker gives the masker for an object, which is nil if only values of it are at hand.
func NewMasker(site *Site, written SecretFields, ref Ref, object Object) *Masker {
	m := &Masker{site: site, written: written, ref: ref, object: object}
	if site.IsMasked {
		m.known = []string{value.Masked}
	}
	return m
}

// Masker gives the masker for an object of the snapshot.
func (s *Snapshot) Masker(ref Ref, object Object) *Masker {
	m := NewMasker(&s.Site, s.WrittenSecrets, ref, object)
	if pool := s.Pool(ref.Kind); object != nil && pool.items[ref.ID] == Identified(object) {
		m.mark = pool.clean[ref.ID]
	}
	return m
}

// IsSecretKey reports whether a field makes a secret of all the text that it is given.
func (m *Masker) IsSecretKey(field Field, text string) bool {
	if !field.HoldsText() || m.isPlaceholder(field, text) {
		return false
	}
	name, canBeSecret := secretName(field, text)
	if m.site.Encrypts(m.ref.Kind, field) || canBeSecret && m.site.SecretKeys.Holds(name, text) {
		return true
	}
	object, hasOwn := m.object.(HasSecretKeys)
	return hasOwn && object.IsSecretKey(field.Key)
}

var wholeVariable = regexp.MustCompile(`^\$(?:USER\[\w+\]|([A-Z][A-Z0-9_]*))$`)

// isPlaceholder reports whether a template's context only says where a secret is to come from, as PASSWORD = $PASSWORD
// does. The variable must be named like a secret, or be an input for one: any other text may be a password itself.
func (m *Masker) isPlaceholder(field Field, text string) bool {
	if field.Section != SectionContext || !strings.HasPrefix(text, "$") || m.ref.Kind.RunsGuests() {
		return false
	}
	match := wholeVariable.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	name := match[1]
	object, hasInputs := m.object.(HasSecretKeys)
	return name == "" || m.site.SecretKeys.Has(name) || hasInputs && object.IsSecretKey(Key(name))
}

// Stored gives what the object holds in a field, as people may see it.
func (m *Masker) Stored(field Field) value.Value {
	value := m.written.MaskOwn(m.ref, m.object, field)
	if m.SecretKeyIn(value) != "" {
		return m.withinRecords(value)
	}
	if field.Section != "" && field.HoldsText() && value.Reveal() != "" {
		m.gather()
		if m.isClean && len(m.known) == 0 {
			return value
		}
	}
	return m.Mask(field, value)
}

// HoldsSecret reports whether a key of one of the object's parts, such as a disk or a rule, has a secret in its text.
func (m *Masker) HoldsSecret(key Key, text string) bool {
	asTag := Field{Section: SectionTags, Key: Key(key.ServerName())}
	return text == value.Masked || m.Mask(asTag, value.Optional(text)).IsSecret()
}

// SecretKeyIn gives a key that holds a secret in one of a list's records, or "".
func (m *Masker) SecretKeyIn(list value.Value) Key {
	for _, record := range list.Records() {
		for key, text := range Sorted(record) {
			if m.HoldsSecret(key, text) {
				return key
			}
		}
	}
	return ""
}

func (m *Masker) withinRecords(list value.Value) value.Value {
	records := list.Records()
	for _, record := range records {
		for key, text := range record {
			if m.HoldsSecret(key, text) {
				record[key] = value.Masked
			}
		}
	}
	return value.Records(records)
}

// Mask gives a value for a field as people may see it: as it is, as a secret, or with the secrets within it masked.
func (m *Masker) Mask(field Field, value value.Value) value.Value {
	if !field.HoldsText() || value.IsAbsent() || value.IsSecret() {
		return value
	}
	m.gather()
	if len(m.known) > maxKnown {
		return value.Concealed()
	}
	return m.mask(field, value, m.known)
}

func (m *Masker) mask(field Field, val value.Value, known []string) value.Value {
	text := val.Reveal()
	keys := m.site.SecretKeys
	if m.IsSecretKey(field, text) {
		if span, hasDefault := defaultOfInput(field, text); hasDefault && keys.Find(text[:span.Start], known) == nil {
			return value.Secret(text).HidingOnly(text, []secret.Span{span}, false)
		}
		return val.Concealed()
	}
	if decoded, isEncoded := secret.Decode(text); isEncoded {
		if spans := keys.Find(decoded, known); len(spans) > 0 {
			return value.Secret(text).HidingOnly(decoded, spans, true)
		}
	}
	if spans := keys.Find(text, known); len(spans) > 0 {
		return value.Secret(text).Shaped(val.Shape()).HidingOnly(text, spans, false)
	}
	return val
}

// Learn takes in a value that the object has or is to get, so that its secrets are masked in other values too.
func (m *Masker) Learn(field Field, value value.Value) {
	if value.Reveal() == "" || !field.HoldsText() {
		return
	}
	if !value.IsSecret() {
		value = m.mask(field, value, nil)
	}
	m.learnMasked(field, value)
}

func (m *Masker) learnMasked(field Field, val value.Value) {
	if !val.IsSecret() || m.site.SecretKeys.Describes(string(field.Key)) {
		return
	}
	for _, text := range val.Secrets() {
		m.know(value.AsStored(text))
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field.IsEncoded() {
			m.know(value.AsStored(string(decoded)))
		}
	}
}

func (m *Masker) know(text string) {
	if len(m.known) <= maxKnown && !slices.Contains(m.known, text) {
		m.known = append(m.known, text)
	}
}

func (m *Masker) gather() {
	if m.gathered || m.object == nil {
		return
	}
	m.gathered = true
	m.isClean = true
	if m.mark.holds(m.written) {
		return
	}
	fieldsIn := m.object.FieldsIn
	if object, hasEmpty := m.object.(HasEmptyTexts); hasEmpty {
		fieldsIn = object.FilledFieldsIn
	}
	for _, section := range TextSections {
		for _, field := range fieldsIn(section) {
			value := m.written.MaskOwn(m.ref, m.object, field)
			if value.Reveal() == "" {
				continue
			}
			if !value.IsSecret() {
				value = m.mask(field, value, nil)
			}
			m.isClean = m.isClean && !value.IsSecret()
			m.learnMasked(field, value)
		}
	}
	m.gatherFromParts()
	if m.isClean {
		m.mark.set(m.written)
	}
}

// gatherFromParts looks only at the names of keys and at URLs, because each device has many keys.
func (m *Masker) gatherFromParts() {
	object, hasParts := m.object.(HasParts)
	if !hasParts {
		return
	}
	for _, attrs := range object.PartAttrs() {
		for key, text := range attrs {
			if text == "" || !m.site.SecretKeys.Has(key) && !strings.Contains(text, "://") {
				continue
			}
			asTag := Field{Section: SectionTags, Key: Key(key)}
			masked := m.mask(asTag, value.Plain(text), nil)
			m.isClean = m.isClean && !masked.IsSecret()
			m.learnMasked(asTag, masked)
		}
	}
}

// Scrub masks the secrets in a text that others wrote about the object, such as an error of the server.
func (m *Masker) Scrub(text string) string {
	if text == "" {
		return ""
	}
	m.gather()
	spans := m.site.SecretKeys.Find(text, m.known)
	if len(spans) == 0 {
		return text
	}
	return value.Secret("").HidingOnly(text, spans, false).String()
}

// TextFields lists the fields in which an object has a text.
func TextFields(object Object) (fields []Field) {
	for _, section := range TextSections {
		fields = append(fields, object.FieldsIn(section)...)
	}
	return fields
}
