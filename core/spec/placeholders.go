package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

// A placeholder is a text that stands for what only the cloud can tell: an attribute of an object, or the image that
// latest() means. It can be passed on, but nothing may be decided by it.

const latestName = "latest"

// latestStart stands before the pattern in what latest() gives.
const latestStart = plan.PlaceholderStart + latestName + " "

var latest = onText(func(pattern string, _ bool) (cty.Value, error) {
	if strings.TrimSpace(pattern) == "" {
		return cty.NilVal, kind.SpecErrorf("latest() needs a pattern.").Fix(`Write one such as latest("debian-12-*").`)
	}
	return cty.StringVal(latestStart + pattern), nil
})

// misplacedPlaceholder gives the fault of a text that has one in it, or nil. Its cause completes "NAME ...".
func misplacedPlaceholder(text string) *kind.SpecError {
	switch {
	case strings.Contains(text, latestStart):
		return kind.SpecErrorf("cannot use latest()").Fix("That stands only as the whole name of an image.")
	case !strings.Contains(text, plan.PlaceholderStart) || !plan.Placeholders.MatchString(text):
		return nil
	case strings.Contains(text, "."+string(core.KeyID)+"."):
		return kind.SpecErrorf("cannot use that id, which is known only when the plan is made or has run").
			Fix("An id stands only where an object of its kind is named, and in an output. Use the block's name.")
	}
	return kind.SpecErrorf("cannot use what the other block does not give, because only the cloud knows that").
		Fix("Give it in that block. Only an output can show what an object has.")
}

func isIDPlaceholder(value cty.Value) bool {
	text, _ := textIn(value)
	if text == "" || plan.Placeholders.FindString(text) != text {
		return false
	}
	_, key := plan.ReadPlaceholder(text)
	return key == core.KeyID
}

// named gives the name in place of the id of a block of a kind, or of any kind for "". It is false for other literals.
func (l *loading) named(literal kind.Literal, of core.Kind) (kind.Literal, bool) {
	if !strings.HasPrefix(literal.Text, plan.PlaceholderStart) || !isIDPlaceholder(cty.StringVal(literal.Text)) {
		return literal, false
	}
	at, _ := plan.ReadPlaceholder(literal.Text)
	if at >= len(l.objects) || of != "" && l.objects[at].Kind != of {
		return literal, false
	}
	object := l.objects[at]
	if object.Owner != "" && object.Kind.NamesRepeat() {
		return kind.Literal{Text: object.Owner + "/" + object.Name}, true
	}
	return kind.Literal{Text: object.Name}, true
}

// carriers are the functions that pass their arguments on without looking into any text.
var carriers = strings.Fields(`chunklist coalescelist concat distinct element flatten format formatlist join keys length
	lookup merge one reverse setproduct setunion slice tolist tomap toset tostring values zipmap try can`)

// guardedFunctions gives those of the others that refuse a placeholder.
func (d *decoder) guardedFunctions() map[string]function.Function {
	if d.guarded == nil {
		d.guarded = maps.Clone(d.topScope.Functions)
		for name, plain := range d.guarded {
			if !slices.Contains(carriers, name) {
				d.guarded[name] = refusingPlaceholders(plain, false)
			}
		}
	}
	return d.guarded
}

var guardedOperations = map[*hclsyntax.Operation]*hclsyntax.Operation{
	hclsyntax.OpEqual:    {Impl: refusingPlaceholders(hclsyntax.OpEqual.Impl, true), Type: cty.Bool},
	hclsyntax.OpNotEqual: {Impl: refusingPlaceholders(hclsyntax.OpNotEqual.Impl, true), Type: cty.Bool},
}

// guardComparisons has those of an expression refuse a placeholder.
func guardComparisons(expr hclsyntax.Expression) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor gives no error
		if e, isBinary := node.(*hclsyntax.BinaryOpExpr); isBinary && guardedOperations[e.Op] != nil {
			e.Op = guardedOperations[e.Op]
		}
		return nil
	})
}

var errUndecidable = kind.SpecErrorf(
	"what an object has is known only after the run, so it cannot be tested or computed with.").
	Fix("Pass it on as it is, or use what the object's block gives, such as its name.")

func refusingPlaceholders(plain function.Function, compares bool) function.Function {
	return function.New(&function.Spec{
		Params:   plain.Params(),
		VarParam: plain.VarParam(),
		Type:     plain.ReturnTypeForValues,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if compares && (asksIfGiven(args[0], args[1]) || asksIfGiven(args[1], args[0])) {
				return plain.Call(args)
			}
			for _, value := range cty.DeepValues(cty.TupleVal(args)) {
				if text, isText := textIn(value); isText && strings.Contains(text, plan.PlaceholderStart) {
					return cty.NilVal, errUndecidable
				}
			}
			return plain.Call(args)
		},
	})
}

// asksIfGiven reports whether something that is sure to be there is compared with null or the empty text.
func asksIfGiven(value, other cty.Value) bool {
	text, isText := textIn(value)
	otherText, isOtherText := textIn(other)
	isThere := !isText || isIDPlaceholder(value) || strings.HasPrefix(text, latestStart)
	return isThere && (other.IsNull() || isOtherText && otherText == "")
}
