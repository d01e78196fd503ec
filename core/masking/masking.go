// Package masking takes the secrets out of objects, for those who may not have them even in memory.
package masking

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
)

// Copy gives a copy of an object that has value.Masked in the place of each secret. It goes through every text that
// the object holds, so a new field of the model is masked without a line here.
func Copy[T core.Identified](snapshot *core.Snapshot, of core.Kind, original T) T {
	ref := snapshot.Site.RefTo(of, original.Identity())
	object, hasValues := any(original).(core.Object)
	m := masking{site: &snapshot.Site, of: ref.Kind, masker: snapshot.Masker(ref, object), shown: map[entry]string{}}
	if hasValues {
		for _, field := range core.TextFields(object) {
			m.learn(field, object.Value(field).Reveal())
		}
	}
	return m.copyOf(reflect.ValueOf(original), "").Interface().(T)
}

// entry is a text under its key, as the server has it.
type entry struct{ key, text string }

type masking struct {
	site   *core.Site
	of     core.Kind
	masker *core.Masker
	// shown holds what may be shown of the texts that the masker has fields for.
	shown map[entry]string
}

func (m masking) learn(field core.Field, text string) {
	if text == "" {
		return
	}
	own := entry{field.Key.ServerName(), text}
	if key, _ := core.ParseSectionKey(field.Key); field.Section == core.SectionOther {
		own.key = key.Key
	}
	switch stored := m.masker.Stored(field); {
	case stored.IsPartlySecret():
		m.shown[own] = stored.Outline().Fill(slices.Repeat([]string{value.Masked}, stored.Outline().Gaps())).Reveal()
	case stored.IsSecret():
		m.shown[own] = value.Masked
	case m.shown[own] == "":
		m.shown[own] = text
	}
}

// text gives what may be shown of a text. key is empty for one that stands in no map.
func (m masking) text(key, text string) string {
	if shown, isKnown := m.shown[entry{key, text}]; isKnown || text == "" {
		return shown
	}
	isEncrypted := func(path string) bool { return path == key || strings.HasSuffix(path, "/"+key) }
	if key != "" && (m.site.SecretKeys.Holds(key, text) || slices.ContainsFunc(m.site.Encrypted[m.of], isEncrypted)) {
		return value.Masked
	}
	return m.masker.Scrub(text)
}

// copyOf copies a part of an object, which stands under a key of a map unless that is empty.
func (m masking) copyOf(original reflect.Value, key string) reflect.Value {
	copied := reflect.New(original.Type()).Elem()
	if original.IsZero() {
		return copied
	}
	switch own := original.Interface().(type) {
	case core.Named, time.Time:
		// Names are shown everywhere.
		return original
	case string:
		return reflect.ValueOf(m.text(key, own))
	case value.Attrs:
		attrs := make(value.Attrs, len(own))
		for name, text := range own {
			attrs[name] = m.text(name, text)
		}
		return reflect.ValueOf(attrs)
	case value.Value:
		return reflect.ValueOf(m.records(own))
	case model.Input:
		if own.Type == model.InputPassword && own.Default != "" {
			own.Default = value.Masked
		}
		own.Default = m.text(key, own.Default)
		own.Description = m.text("", own.Description)
		own.Options = m.text("", own.Options)
		return reflect.ValueOf(own)
	}
	m.copyParts(copied, original)
	return copied
}

func (m masking) copyParts(copied, original reflect.Value) {
	switch original.Kind() {
	case reflect.Pointer:
		copied.Set(reflect.New(original.Type().Elem()))
		copied.Elem().Set(m.copyOf(original.Elem(), ""))
	case reflect.Struct:
		for i := range original.NumField() {
			copied.Field(i).Set(m.copyOf(original.Field(i), ""))
		}
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(original.Type(), original.Len(), original.Len()))
		for i := range original.Len() {
			copied.Index(i).Set(m.copyOf(original.Index(i), ""))
		}
	case reflect.Map:
		copied.Set(reflect.MakeMapWithSize(original.Type(), original.Len()))
		for key, part := range original.Seq2() {
			copied.SetMapIndex(key, m.copyOf(part, strings.ToUpper(fmt.Sprint(key))))
		}
	default:
		copied.Set(original)
	}
}

// records masks the keys of a list of records, and seals a value that is secret.
func (m masking) records(list value.Value) value.Value {
	records := list.Records()
	if records == nil || list.IsSecret() {
		return list.WithoutSecrets()
	}
	for _, record := range records {
		for key, text := range record {
			record[key] = m.text(key.ServerName(), text)
		}
	}
	return value.Records(records)
}
