package spec

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"oneplan/core"
	"oneplan/core/model"
	"oneplan/core/value"
)

// openToAll reports whether the inbound rules of a security group let any address reach a port.
var openToAll = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "group", Type: cty.DynamicPseudoType}, {Name: "port", Type: cty.Number}},
	Type:   function.StaticReturnType(cty.Bool),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if !args[0].Type().IsObjectType() || !args[0].Type().HasAttribute("rule") || !isList(args[0].GetAttr("rule")) {
			return cty.NilVal, function.NewArgErrorf(0, "it must be a security group")
		}
		var rules []value.Record
		for _, rule := range args[0].GetAttr("rule").AsValueSlice() {
			record := value.Record{}
			for key, text := range rule.AsValueMap() {
				record[core.Key(key)] = literalOf(text).Text
			}
			rules = append(rules, record)
		}
		return cty.BoolVal(model.IsOpenToAll(rules, core.ParseNumber(literalOf(args[1]).Text))), nil
	},
})
