package spec

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// A few lines of HCL can ask for any amount of memory. A confined spec is held to forms whose cost is known beforehand.

const (
	// confinedBudget is how many bytes all function calls of a confined spec may give together.
	confinedBudget = 64 << 20
	confinedRemedy = "Write the value out, or upload what onetui plan --out makes of the spec."
)

// unconfinable gives the fault of an expression that a confined spec cannot have, or nil.
func unconfinable(expr hclsyntax.Expression) (f *fault) {
	const largestExponent = 64
	// The visit reports only what the callback gives, which is nothing.
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		allowed := true
		switch n := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			if n.Val.Type() == cty.Number {
				exponent := n.Val.AsBigFloat().MantExp(nil)
				allowed = max(exponent, -exponent) <= largestExponent
			}
		case *hclsyntax.BinaryOpExpr:
			allowed = n.Op.Type != cty.Number || isArithmetic(n)
		case *hclsyntax.UnaryOpExpr:
			allowed = n.Op.Type != cty.Number || isArithmetic(n)
		case *hclsyntax.FunctionCallExpr:
			allowed = !strings.HasPrefix(n.Name, "format")
		case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ObjectConsKeyExpr,
			*hclsyntax.ScopeTraversalExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.ConditionalExpr:
		default:
			allowed = false
		}
		if !allowed {
			f = faultf("an uploaded spec cannot have for, format, an index, a huge number or sums of anything but numbers.").fix(confinedRemedy)
		}
		return nil
	})
	return f
}

func isArithmetic(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val.Type() == cty.Number
	case *hclsyntax.ParenthesesExpr:
		return isArithmetic(e.Expression)
	case *hclsyntax.UnaryOpExpr:
		return isArithmetic(e.Val)
	case *hclsyntax.BinaryOpExpr:
		return isArithmetic(e.LHS) && isArithmetic(e.RHS)
	}
	return false
}

// sizeOf gives about the memory that a value takes, or would as a text.
func sizeOf(value cty.Value) (size int) {
	const perValue = 64
	for _, part := range cty.DeepValues(value) {
		switch part, _ = part.Unmark(); {
		case part.IsNull() || !part.IsKnown():
		case part.Type() == cty.String:
			size += len(part.AsString())
		case part.Type() == cty.Number:
			// Writing it out takes the square of its length.
			exponent := min(max(part.AsBigFloat().MantExp(nil), -1<<16), 1<<16)
			size += exponent * exponent
		}
		size += perValue
	}
	return size
}

// foreseenSize bounds the result of the functions that can give a multiple of what they take.
func foreseenSize(name string, args []cty.Value) int {
	text := func(i int) string {
		value, _ := args[i].Unmark()
		return value.AsString()
	}
	all := sizeOf(cty.TupleVal(args))
	switch name {
	case "replace":
		return all + strings.Count(text(0), text(1))*len(text(2))
	case "split":
		return all + strings.Count(text(1), text(0))*sizeOf(cty.StringVal(""))
	case "join":
		return all + all/sizeOf(cty.StringVal(""))*len(text(0))
	case "distinct":
		// It compares each with each.
		list, _ := args[0].Unmark()
		return all * list.LengthInt()
	}
	return all
}

// confined gives the functions with their results charged to a budget.
func confined(functions map[string]function.Function, budget *int) map[string]function.Function {
	spent := faultf("the functions of an uploaded spec may give %d MB in all.", confinedBudget>>20).fix(confinedRemedy)
	for name, plain := range maps.Clone(functions) {
		functions[name] = function.New(&function.Spec{
			Params: plain.Params(), VarParam: plain.VarParam(), Type: plain.ReturnTypeForValues,
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				if foreseenSize(name, args) > *budget {
					return cty.NilVal, spent
				}
				result, err := plain.Call(args)
				if err == nil {
					*budget -= sizeOf(result)
				}
				return result, err
			},
		})
	}
	return functions
}
