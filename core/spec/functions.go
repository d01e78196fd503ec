package spec

import (
	"encoding/base64"
	"path/filepath"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/internal/textfile"
)

// secretMark travels with a value through every expression and function.
type secretMark struct{}

func (d *decoder) functions() map[string]function.Function {
	return map[string]function.Function{
		"file":         onText(d.file),
		"filebase64":   onText(d.fileBase64),
		"env":          onText(d.env),
		"sensitive":    d.sensitive(),
		"base64encode": onText(func(text string, _ bool) (cty.Value, error) { return encoded([]byte(text)), nil }),

		"chomp":      stdlib.ChompFunc,
		"format":     stdlib.FormatFunc,
		"formatlist": stdlib.FormatListFunc,
		"join":       stdlib.JoinFunc,
		"lower":      stdlib.LowerFunc,
		"upper":      stdlib.UpperFunc,
		"title":      stdlib.TitleFunc,
		"replace":    stdlib.ReplaceFunc,
		"split":      stdlib.SplitFunc,
		"substr":     stdlib.SubstrFunc,
		"trim":       stdlib.TrimFunc,
		"trimspace":  stdlib.TrimSpaceFunc,
		"trimprefix": stdlib.TrimPrefixFunc,
		"trimsuffix": stdlib.TrimSuffixFunc,
		"jsonencode": stdlib.JSONEncodeFunc,

		"compact":  stdlib.CompactFunc,
		"concat":   stdlib.ConcatFunc,
		"contains": stdlib.ContainsFunc,
		"distinct": stdlib.DistinctFunc,
		"element":  stdlib.ElementFunc,
		"flatten":  stdlib.FlattenFunc,
		"keys":     stdlib.KeysFunc,
		"length":   stdlib.LengthFunc,
		"lookup":   stdlib.LookupFunc,
		"merge":    stdlib.MergeFunc,
		"reverse":  stdlib.ReverseListFunc,
		"slice":    stdlib.SliceFunc,
		"sort":     stdlib.SortFunc,
		"values":   stdlib.ValuesFunc,
		"min":      stdlib.MinFunc,
		"max":      stdlib.MaxFunc,
	}
}

// onText makes a function of one text, whose result is as secret as that text.
func onText(call func(text string, isSecret bool) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String, AllowMarked: true}},
		Type:   function.StaticReturnType(cty.String),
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
	data, err := d.access.ReadFile(filepath.Dir(d.name), path)
	switch {
	case err != nil && isSecret:
		return nil, kind.Faultf("cannot read a file whose path is a secret.").
			Fix("A path is relative to the spec file.")
	case err != nil:
		return nil, kind.Faultf("cannot read a file: %v.", err).Fix("A path is relative to the spec file.")
	case len(data) > MaxFileSize:
		return nil, kind.Faultf("a file that is read here is larger than %d MB.", MaxFileSize>>20).
			Fix("Have the guest download it.")
	}
	return data, nil
}

func (d *decoder) file(path string, isSecret bool) (cty.Value, error) {
	data, err := d.read(path, isSecret)
	text := textfile.Decode(data)
	if !utf8.ValidString(text) {
		err = kind.Faultf("a file that is read here is not UTF-8 text.").Fix("Save it as UTF-8, or use filebase64.")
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
	if text == "" {
		return cty.NilVal, kind.Faultf("the environment variable %s is not set, or is empty.", name).
			Fix("Export it before running this.")
	}
	if core.Composed(text) != text {
		return cty.NilVal, kind.Faultf("the environment variable %s %s.", name, core.NotExact(text)).
			Fix("Put the secret in base64 into the variable, and use a key that ends in _BASE64.")
	}
	d.secrets = append(d.secrets, text)
	return cty.StringVal(text).Mark(secretMark{}), nil
}

func (d *decoder) sensitive() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "value", Type: cty.DynamicPseudoType, AllowMarked: true, AllowNull: true, AllowDynamicType: true},
		},
		Type: func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			var text string
			if value, _ := args[0].Unmark(); value.Type() == cty.String && !value.IsNull() {
				text = value.AsString()
			}
			d.secrets = append(d.secrets, text)
			return args[0].Mark(secretMark{}), nil
		},
	})
}
