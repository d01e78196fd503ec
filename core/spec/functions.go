package spec

import (
	"encoding/base64"
	"fmt"
	"maps"
	"path/filepath"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/value"
	"oneplan/internal/textfile"
)

// secretMark travels with a value through every expression and function.
type secretMark struct{}

// generatedMark is that of what generated() gives.
type generatedMark struct{}

// generatedPassword stands for a password that is made when its user is.
var generatedPassword = cty.StringVal("generated").Mark(generatedMark{})

func (d *decoder) functions() map[string]function.Function {
	all := maps.Clone(dataFunctions)
	for name, hash := range hashes {
		all["file"+name] = onText(func(path string, isSecret bool) (cty.Value, error) {
			data, err := d.read(path, isSecret)
			return cty.StringVal(hash(data)), err
		})
	}
	all["file"] = onText(d.readText)
	all["filebase64"] = onText(d.fileBase64)
	all[latestName] = latest
	all["env"] = onText(d.env)
	all["sensitive"] = d.sensitive()
	all["generated"] = function.New(&function.Spec{
		Type: function.StaticReturnType(cty.String),
		Impl: func([]cty.Value, cty.Type) (cty.Value, error) { return generatedPassword, nil },
	})
	// A template cannot read another.
	all["templatestring"] = templateString(maps.Clone(all))
	all["templatefile"] = d.templateFile(maps.Clone(all))
	return all
}

// onText makes a function of one text, whose result is as secret as that text.
func onText(call func(text string, isSecret bool) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String, AllowMarked: true}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			text, marks := args[0].Unmark()
			result, err := call(text.AsString(), len(marks) > 0)
			if err != nil {
				return cty.NilVal, err
			}
			return result.WithMarks(marks), nil
		},
	})
}

func encoded(data []byte) cty.Value { return cty.StringVal(base64.StdEncoding.EncodeToString(data)) }

func (d *decoder) read(path string, isSecret bool) ([]byte, error) {
	place := [2]string{filepath.Dir(d.name), path}
	if data, isRead := d.filesRead[place]; isRead {
		return data, nil
	}
	data, err := d.access.ReadFile(place[0], path)
	switch {
	case err != nil && isSecret:
		return nil, kind.SpecErrorf("cannot read a file whose path is a secret.").
			Fix("A path is relative to the spec file.")
	case err != nil:
		return nil, kind.SpecErrorf("cannot read a file: %v.", err).Fix("A path is relative to the spec file.")
	case len(data) > MaxFileSize:
		return nil, kind.SpecErrorf("a file that is read here is larger than %d MB.", MaxFileSize>>20).
			Fix("Have the guest download it.")
	}
	d.filesRead[place] = data
	return data, nil
}

func (d *decoder) templateFile(functions map[string]function.Function) function.Function {
	parsed := map[string]hclsyntax.Expression{}
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "path", Type: cty.String}, {Name: "values", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			path := args[0].AsString()
			if parsed[path] == nil {
				text, err := d.readText(path, d.secrets[path])
				if err != nil {
					return cty.NilVal, err
				}
				template, diagnostics := hclsyntax.ParseTemplate([]byte(text.AsString()), path, hcl.InitialPos)
				if diagnostics.HasErrors() {
					return cty.NilVal, diagnostics[0]
				}
				parsed[path] = template
			}
			return render(parsed[path], args[1], functions)
		},
	})
}

func templateString(functions map[string]function.Function) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "values", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			parsed, diagnostics := hclsyntax.ParseTemplate([]byte(args[0].AsString()), "the text", hcl.InitialPos)
			if diagnostics.HasErrors() {
				return cty.NilVal, diagnostics[0]
			}
			return render(parsed, args[1], functions)
		},
	})
}

func render(
	template hclsyntax.Expression, values cty.Value, functions map[string]function.Function,
) (cty.Value, error) {
	if !isMap(values) {
		return cty.NilVal, function.NewArgErrorf(1, "it must be a map")
	}
	result, diagnostics := template.Value(&hcl.EvalContext{Variables: values.AsValueMap(), Functions: functions})
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics[0]
	}
	return result, nil
}

func (d *decoder) readText(path string, isSecret bool) (cty.Value, error) {
	data, err := d.read(path, isSecret)
	text := textfile.Decode(data)
	if !utf8.ValidString(text) {
		which := fmt.Sprintf("the file %.200q", path)
		if isSecret {
			which = "a file that is read here"
		}
		err = kind.SpecErrorf("%s is not UTF-8 text.", which).Fix("Save it as UTF-8, or use filebase64.")
	}
	return cty.StringVal(text), err
}

func (d *decoder) fileBase64(path string, isSecret bool) (cty.Value, error) {
	data, err := d.read(path, isSecret)
	return encoded(data), err
}

// env refuses an empty variable too: that is how a missing secret looks in most CI systems.
func (d *decoder) env(name string, isSecret bool) (cty.Value, error) {
	text := d.access.Getenv(name)
	if isSecret {
		name = "with a secret name"
	}
	if text == "" && d.access.ChecksOnly {
		return cty.UnknownVal(cty.String).Mark(secretMark{}), nil
	}
	if text == "" {
		return cty.NilVal, kind.SpecErrorf("the environment variable %s is not set, or is empty.", name).
			Fix("Export it before running this.")
	}
	if value.Composed(text) != text {
		return cty.NilVal, kind.SpecErrorf("the environment variable %s %s.", name, core.NotExact(text)).
			Fix("Put the secret in base64 into the variable, and use a key that ends in _BASE64.")
	}
	return d.asSecret(cty.StringVal(text)), nil
}

// asSecret marks a value, and remembers the texts in it.
func (l *loading) asSecret(value cty.Value) cty.Value {
	l.secretsMade++
	for _, inner := range cty.DeepValues(value) {
		if text, isText := textIn(inner); isText {
			l.secrets[text] = true
		}
	}
	return value.Mark(secretMark{})
}

func textIn(marked cty.Value) (string, bool) {
	value, _ := marked.Unmark()
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return "", false
	}
	return value.AsString(), true
}

func (d *decoder) sensitive() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "value", Type: cty.DynamicPseudoType, AllowMarked: true, AllowNull: true, AllowDynamicType: true},
		},
		Type: func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return d.asSecret(args[0]), nil
		},
	})
}
