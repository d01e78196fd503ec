package browse

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/preview"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// Keys are the context or the tags of one object or of several.
type Keys struct {
	Section core.Section
	Rows    []*Row
	// Held gives each key's value, masked, where all the objects agree on it, and else an absent one.
	Held map[core.Key]value.Value
}

// KeysOf compares the rows' keys.
func KeysOf(rows []*Row, section core.Section) *Keys {
	k := &Keys{Section: section, Rows: rows, Held: map[core.Key]value.Value{}}
	holders := map[core.Key]int{}
	for _, r := range rows {
		masker := r.Masker()
		reserved := r.Def.Line(string(section)).Type.(kind.Texts).Reserved
		for _, field := range r.Object.FieldsIn(section) {
			// These have attributes of their own, or are the server's.
			name, _, _ := strings.Cut(string(field.Key), ".")
			if _, isReserved := reserved[core.Key(name)]; isReserved {
				continue
			}
			val := masker.Stored(field)
			holders[field.Key]++
			if holders[field.Key] > 1 && k.Held[field.Key] != val {
				val = value.Value{}
			}
			k.Held[field.Key] = val
		}
	}
	for key, count := range holders {
		if count < len(rows) {
			k.Held[key] = value.Value{}
		}
	}
	return k
}

// Field gives a key's field.
func (k *Keys) Field(key core.Key) core.Field { return core.Field{Section: k.Section, Key: key} }

// All lists the keys that are there or staged. Empty ones go last: most are the server's.
func (k *Keys) All(draft *spec.Draft) []core.Key {
	all := maps.Clone(k.Held)
	for _, r := range k.Rows {
		for _, setting := range draft.Of(r.Ref) {
			if setting.Field.Section == k.Section {
				all[setting.Field.Key] = k.Held[setting.Field.Key]
			}
		}
	}
	var filled, empty []core.Key
	for key, val := range core.Sorted(all) {
		if val == value.Plain("") {
			empty = append(empty, key)
		} else {
			filled = append(filled, key)
		}
	}
	return append(filled, empty...)
}

// Texts gives a key's value and what is staged for it, if anything is, each on one line.
func (k *Keys) Texts(draft *spec.Draft, key core.Key) (now, staged string) {
	held, isHeld := k.Held[key]
	now = InBrief(held)
	if isHeld && held.IsAbsent() {
		now = "(differs)"
	}
	if value, ok := CommonlyStaged(draft, k.Rows, k.Field(key)); ok {
		return now, StagedText(value)
	}
	if slices.ContainsFunc(k.Rows, func(r *Row) bool { _, is := draft.Get(r.Ref, k.Field(key)); return is }) {
		staged = "(staged for some)"
	}
	return now, staged
}

// IsEncoded reports whether a key's value is typed as text, and stored in base64.
func IsEncoded(key string) bool {
	return strings.HasSuffix(strings.ToUpper(strings.TrimSpace(key)), "_BASE64")
}

// Current gives the text from which an edit starts: of the staged value, or else of the one that is held.
// That of a secret is empty, and so is that of encoded bytes which are no text.
func (k *Keys) Current(draft *spec.Draft, key core.Key) (text string, isSecret bool) {
	value, staged := CommonlyStaged(draft, k.Rows, k.Field(key))
	if !staged || value.IsAbsent() {
		value = k.Held[key]
	}
	decoded, err := base64.StdEncoding.DecodeString(value.Reveal())
	switch {
	case value.IsOpaque():
		return "", false
	case value.IsSecret():
		return "", true
	case !IsEncoded(string(key)):
		return value.Reveal(), false
	case err == nil && utf8.Valid(decoded):
		return string(decoded), false
	}
	return "", false
}

// Setting gives, for the first row, what has been typed. The key can make it a secret even if it is not hidden.
func (k *Keys) Setting(key, text string, hidden bool) spec.Setting {
	if IsEncoded(key) {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	first := k.Rows[0]
	field := k.Field(core.Key(strings.ToUpper(strings.TrimSpace(key))))
	value := value.Plain(text)
	if hidden || k.isSecretKey(field, text) {
		value = value.Concealed()
	}
	return spec.Setting{Object: first.Ref, Field: field, Value: first.Masker().Mask(field, value)}
}

// OnlyConceals reports whether a setting makes a secret of the value that all the rows have, and so changes nothing in
// the cloud. Conceal is for that.
func (k *Keys) OnlyConceals(setting spec.Setting) bool {
	differs := func(r *Row) bool { return !r.Object.Value(setting.Field).Equal(setting.Value) }
	return setting.Value.IsWhollySecret() && !k.Held[setting.Field.Key].IsWhollySecret() &&
		!slices.ContainsFunc(k.Rows, differs)
}

// Conceal has a key's value masked from now on, and tells of that.
func (k *Keys) Conceal(ctx context.Context, service app.Service, key core.Key) Remark {
	if err := service.MarkSecret(ctx, objectsOf(k.Rows), k.Field(key)); err != nil {
		return Remark{Text: preview.Safe("It is not marked: " + err.Error() + "."), Tone: core.Bad}
	}
	text := fmt.Sprintf("%s of %s is masked from now on.", k.Field(key), SubjectOf(k.Rows))
	return Remark{Text: preview.Safe(text), Tone: core.Good}
}

func (k *Keys) isSecretKey(field core.Field, text string) bool {
	return slices.ContainsFunc(k.Rows, func(r *Row) bool { return r.Masker().IsSecretKey(field, text) })
}
