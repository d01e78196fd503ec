package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// These functions give Terraform's results, where those of cty's library with the same names give others.

// coalesce passes over empty texts too.
var coalesce = function.New(&function.Spec{
	VarParam: stdlib.CoalesceFunc.VarParam(),
	Type:     stdlib.CoalesceFunc.ReturnTypeForValues,
	Impl: func(args []cty.Value, result cty.Type) (cty.Value, error) {
		isEmpty := func(value cty.Value) bool { return value.RawEquals(cty.StringVal("")) }
		at := slices.IndexFunc(args, func(value cty.Value) bool { return !value.IsNull() && !isEmpty(value) })
		if at < 0 {
			return cty.NilVal, errors.New("all its arguments are null or empty")
		}
		return convert.Convert(args[at], result)
	},
})

// replace takes a text between slashes for a regular expression.
var replace = function.New(&function.Spec{
	Params: stdlib.ReplaceFunc.Params(),
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		wanted := args[1].AsString()
		if len(wanted) > 1 && strings.HasPrefix(wanted, "/") && strings.HasSuffix(wanted, "/") {
			return stdlib.RegexReplace(args[0], cty.StringVal(wanted[1:len(wanted)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	},
})

// regex names the text that does not fit, because it is often one cell of many.
var regex = function.New(&function.Spec{
	Params: stdlib.RegexFunc.Params(),
	Type:   stdlib.RegexFunc.ReturnTypeForValues,
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		found, err := stdlib.Regex(args[0], args[1])
		if err != nil {
			return cty.NilVal, fmt.Errorf("the text %+.60q does not fit the pattern", args[1].AsString())
		}
		return found, nil
	},
})

// lookup takes null as its default, or no default.
var lookup = function.New(&function.Spec{
	Params: []function.Parameter{
		{Name: "map", Type: cty.DynamicPseudoType, AllowMarked: true},
		{Name: "key", Type: cty.String},
	},
	VarParam: &function.Parameter{
		Name: "default", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true, AllowMarked: true,
	},
	Type: function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		values, marks := args[0].Unmark()
		key := args[1].AsString()
		defaults := args[2:]
		if !isMap(values) || len(defaults) > 1 {
			return cty.NilVal, errors.New("it takes a map, a key and perhaps one default")
		}
		if values.Type().IsMapType() && len(defaults) == 1 {
			converted, err := convert.Convert(defaults[0], values.Type().ElementType())
			if err != nil {
				return cty.NilVal, errors.New("the default must have the type of the map's values")
			}
			defaults = []cty.Value{converted}
		}
		switch {
		case values.Type().IsObjectType() && values.Type().HasAttribute(key):
			return values.GetAttr(key).WithMarks(marks), nil
		case values.Type().IsMapType() && values.HasIndex(args[1]).True():
			return values.Index(args[1]).WithMarks(marks), nil
		case len(defaults) == 0:
			return cty.NilVal, fmt.Errorf("the map has no key %.60q", key)
		}
		return defaults[0].WithMarks(marks), nil
	},
})
