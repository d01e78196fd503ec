package spec

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"oneplan/core"
)

// collectionFunctions are Terraform's for lists and maps, beside the basicFunctions.
var collectionFunctions = map[string]function.Function{
	"chunklist":       stdlib.ChunklistFunc,
	"coalescelist":    stdlib.CoalesceListFunc,
	"setintersection": stdlib.SetIntersectionFunc,

	"alltrue": onValues(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(!slices.ContainsFunc(args[0].AsValueSlice(), isNotTrue)), nil
	}, cty.List(cty.Bool)),
	"anytrue": onValues(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(slices.ContainsFunc(args[0].AsValueSlice(), cty.True.RawEquals)), nil
	}, cty.List(cty.Bool)),
	"index":     onValues(placeInList, cty.DynamicPseudoType, cty.DynamicPseudoType),
	"matchkeys": onValues(matchKeys, anyList, anyList, anyList),
	"one":       onValues(onlyItem, cty.DynamicPseudoType),
	"sum":       onValues(sum, cty.List(cty.Number)),
	"transpose": onValues(transpose, cty.Map(cty.List(cty.String))),
}

var anyList = cty.List(cty.DynamicPseudoType)

// onValues makes a function whose arguments have those types. They are wholly known, and hold no mark.
func onValues(call func([]cty.Value) (cty.Value, error), types ...cty.Type) function.Function {
	var params []function.Parameter
	for _, t := range types {
		params = append(params, function.Parameter{Name: "value", Type: t})
	}
	return function.New(&function.Spec{
		Params: params,
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if !cty.TupleVal(args).IsWhollyKnown() {
				return cty.DynamicVal, nil
			}
			return call(args)
		},
	})
}

func isNotTrue(value cty.Value) bool { return !value.RawEquals(cty.True) }

func equalTo(wanted cty.Value) func(cty.Value) bool {
	return func(value cty.Value) bool { return value.Equals(wanted).True() }
}

func placeInList(args []cty.Value) (cty.Value, error) {
	if !isList(args[0]) || args[0].Type().IsSetType() {
		return cty.NilVal, errors.New("it takes a list")
	}
	at := slices.IndexFunc(args[0].AsValueSlice(), equalTo(args[1]))
	if at < 0 {
		return cty.NilVal, errors.New("the list does not have that item")
	}
	return cty.NumberIntVal(int64(at)), nil
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	values := args[0].AsValueSlice()
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if len(values) != args[1].LengthInt() || common == cty.NilType {
		return cty.NilVal, errors.New("it takes as many keys as values, and searches for keys of the same type")
	}
	keys, badKeys := convert.Convert(args[1], common)
	wanted, badWanted := convert.Convert(args[2], common)
	if err := errors.Join(badKeys, badWanted); err != nil {
		return cty.NilVal, err
	}
	var found []cty.Value
	searched := wanted.AsValueSlice()
	for i, key := range keys.AsValueSlice() {
		if slices.ContainsFunc(searched, equalTo(key)) {
			found = append(found, values[i])
		}
	}
	if found == nil {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(found), nil
}

func onlyItem(args []cty.Value) (cty.Value, error) {
	if !isList(args[0]) || args[0].LengthInt() > 1 {
		return cty.NilVal, errors.New("it takes a list of at most one item")
	}
	return append(args[0].AsValueSlice(), cty.NullVal(cty.DynamicPseudoType))[0], nil
}

func sum(args []cty.Value) (cty.Value, error) {
	numbers := args[0].AsValueSlice()
	if len(numbers) == 0 || slices.ContainsFunc(numbers, cty.Value.IsNull) {
		return cty.NilVal, errors.New("it takes at least one number, and no null")
	}
	total := cty.Zero
	for _, number := range numbers {
		total = total.Add(number)
	}
	return total, nil
}

func transpose(args []cty.Value) (cty.Value, error) {
	holders := map[string][]string{}
	for key, list := range core.Sorted(args[0].AsValueMap()) {
		if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, errors.New("it takes no null")
		}
		for _, item := range list.AsValueSlice() {
			holders[item.AsString()] = append(holders[item.AsString()], key)
		}
	}
	if len(holders) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := map[string]cty.Value{}
	for item, keys := range holders {
		lists[item] = listOfTexts(keys)
	}
	return cty.MapVal(lists), nil
}
