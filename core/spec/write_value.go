package spec

import (
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

func (w *writer) attributes(settings []plan.Setting) {
	for _, setting := range settings {
		name := string(setting.Field.Key)
		if setting.Field.Section == "" {
			name = w.def.SpecName(setting.Field)
		} else if t, _ := w.def.Field(setting.Field).Type.(kind.Texts); t.Misspells(name) != "" {
			name = setting.Field.Key.ServerName()
		} else if !setting.Field.Key.IsStorable() && !bareKey.MatchString(name) {
			name = quoted(name)
		}
		w.assign(name, w.value(setting))
	}
}

func (w *writer) value(setting plan.Setting) string {
	field := setting.Field
	given := setting.Value
	scalar, _ := w.def.Scalar(field)
	switch source := given.Source(); {
	case w.asked[field.Address()] != "":
		return "var." + w.asked[field.Address()]
	case given.IsAbsent():
		return "null"
	case setting.Latest != "":
		return latestName + "(" + quoted(setting.Latest) + ")"
	case setting.IsID:
		return given.Reveal()
	case source.Generated:
		return "generated()"
	case !field.HoldsText():

		return writtenScalar(scalar, w.def.Typed(field, given).Reveal())
	case source.Base64:
		return "base64encode(env(" + quoted(source.Env) + "))"
	case source.Env != "":
		return "env(" + quoted(source.Env) + ")"
	case given.IsSecret(), w.looksSecret(setting):
		return "env(" + quoted(w.variable(setting)) + ")"
	}
	return quoted(given.Reveal())
}

func writtenScalar(t kind.Scalar, text string) string {
	if t.IsList {
		return "[" + strings.Join(quotedAll(strings.Split(text, ",")), ", ") + "]"
	}
	if !t.Quoted && bareForm.MatchString(text) {
		return text
	}
	return quoted(text)
}

// variable names a secret after its key. Objects that get the same secret share the name.
func (w *writer) variable(setting plan.Setting) string {
	name := notWord.ReplaceAllString(setting.Field.Key.ServerName(), "_")
	identity := name + "=" + setting.Value.Reveal()
	if w.variables[identity] == "" || setting.Value.IsSealed() {
		w.uses[name]++
		if w.uses[name] > 1 {
			name += "_" + strconv.Itoa(w.uses[name])
		}
		w.variables[identity] = name
	}
	return w.variables[identity]
}

// looksSecret reports whether a typed value has the key of a secret. An export has been masked already, and with more
// knowledge of its object.
func (w *writer) looksSecret(setting plan.Setting) bool {
	return w.asked == nil &&
		core.NewMasker(&core.Site{}, nil, core.Ref{}, nil).IsSecretKey(setting.Field, setting.Value.Reveal())
}
