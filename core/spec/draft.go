package spec

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/kinds"
	"oneplan/core/value"
)

// Setting is one thing that a form has staged. Its Value is as a person types it, such as "4GB"; an absent one is null.
// A set has the fields that SetPart gives, whose values list items.
type Setting struct {
	Object core.Ref
	Field  core.Field
	Value  value.Value
	// InBulk says that it was staged for several objects at once. It then holds as in a fleet's block.
	InBulk bool
	// IsOfCreation says that a form for new objects has staged it.
	IsOfCreation bool
	// Fingerprint is that of the part which the field names by id, as the form has shown it.
	Fingerprint string
}

// IsChange tells a value that is wanted from a consent, or a way to shut down.
func (s Setting) IsChange() bool { return !kinds.Of(s.Object.Kind).Field(s.Field).Option }

// Draft is a request that is put together from forms. Its values pass through the same tables as those of a spec file.
// The zero Draft is empty and usable.
type Draft struct {
	// Source takes the place of core.StagedSource.
	Source   string
	order    []string
	settings map[string][]Setting
	count    int
}

// keyOf goes by the id, so that an object is the same one after it has been renamed.
func keyOf(object core.Ref) string {
	if object.ID == core.NoID {
		return string(object.Kind) + "//" + object.Name
	}
	return string(object.Kind) + "/" + object.ID.String()
}

func indexOf(settings []Setting, field core.Field) int {
	address := field.Address()
	return slices.IndexFunc(settings, func(s Setting) bool { return s.Field.Address() == address })
}

// Put adds a setting, or replaces the one for its field.
func (d *Draft) Put(setting Setting) {
	key := keyOf(setting.Object)
	if d.settings == nil {
		d.settings = map[string][]Setting{}
	}
	if _, known := d.settings[key]; !known {
		d.order = append(d.order, key)
	}
	settings := append(without(d.settings[key], setting.Field), setting)
	if slices.ContainsFunc(settings, func(s Setting) bool { return s.Value.IsSecret() }) {
		settings = masked(settings)
	}
	d.replace(key, settings)
}

// masked finds the secrets in one object's settings, also where one setting holds the secret of another.
func masked(settings []Setting) []Setting {
	masker := core.NewMasker(&core.Site{}, nil, settings[0].Object, nil)
	for _, setting := range settings {
		masker.Learn(setting.Field, setting.Value)
	}
	settings = slices.Clone(settings)
	for i, setting := range settings {
		settings[i].Value = masker.Mask(setting.Field, setting.Value)
	}
	return settings
}

// without gives a new slice, because clones share the old one.
func without(settings []Setting, field core.Field) []Setting {
	if at := indexOf(settings, field); at >= 0 {
		return slices.Concat(settings[:at], settings[at+1:])
	}
	return slices.Clip(settings)
}

func (d *Draft) replace(key string, settings []Setting) {
	d.count += countChanges(settings) - countChanges(d.settings[key])
	d.settings[key] = settings
}

func countChanges(settings []Setting) (count int) {
	for _, setting := range settings {
		if setting.IsChange() {
			count++
		}
	}
	return count
}

// Drop takes a setting out, if it is there. A change takes the object's consents with it, and a state its way
// to shut down: those were given for what was staged then.
func (d *Draft) Drop(object core.Ref, field core.Field) {
	settings := d.Of(object)
	at := indexOf(settings, field)
	if at < 0 {
		return
	}
	rest := without(settings, field)
	if settings[at].IsChange() {
		keepsState := indexOf(rest, core.StateField) >= 0
		rest = slices.DeleteFunc(rest, func(s Setting) bool {
			return !s.IsChange() && (!keepsState || !s.Field.Is(core.KeyShutdown))
		})
	}
	d.replace(keyOf(object), rest)
}

// Get gives the value that is set for a field.
func (d *Draft) Get(object core.Ref, field core.Field) (value.Value, bool) {
	settings := d.Of(object)
	if at := indexOf(settings, field); at >= 0 {
		return settings[at].Value, true
	}
	return value.Value{}, false
}

// Of gives an object's settings, which must not be changed.
func (d *Draft) Of(object core.Ref) []Setting { return d.settings[keyOf(object)] }

// All gives every setting, object by object.
func (d *Draft) All() []Setting {
	all := make([]Setting, 0, d.count)
	for _, key := range d.order {
		all = append(all, d.settings[key]...)
	}
	return all
}

// NewObjects gives the objects that have no id, and so are to be created.
func (d *Draft) NewObjects() (objects []core.Ref) {
	for _, key := range d.order {
		settings := d.settings[key]
		if len(settings) > 0 && settings[0].Object.ID == core.NoID && !settings[0].Object.Kind.IsSingle() {
			objects = append(objects, settings[0].Object)
		}
	}
	return objects
}

// Len counts the changes.
func (d *Draft) Len() int { return d.count }

// Clone gives a draft that later changes to this one do not reach.
func (d *Draft) Clone() *Draft {
	return &Draft{d.Source, slices.Clone(d.order), maps.Clone(d.settings), d.count}
}
