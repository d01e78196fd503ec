package spec

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
)

// local is one attribute of a locals block. Its value is cty.NilVal until it has been worked out.
type local struct {
	attribute
	in         *decoder
	value      cty.Value
	isUnderWay bool
}

func (d *decoder) declareLocals(written *hclsyntax.Block) {
	s := newSchema("a locals block")
	s.other = func(a attribute) {
		name := a.name
		a.name = "local." + name
		keepDigits(a.expr, d.source)
		if earlier := d.locals[name]; earlier != nil {
			d.invalid(a.origin, declaredTwice(a.name, earlier.origin))
		} else {
			d.locals[name] = &local{attribute: a, in: d}
		}
	}
	d.noLabel(written)
	d.walk(written.Body, s)
}

func (n *namespace) setLocals() {
	values := map[string]cty.Value{}
	for name, own := range core.Sorted(n.locals) {
		values[name] = own.settle()
	}
	n.globals.Variables["local"] = cty.ObjectVal(values)
}

// settle works the value out when it is first needed.
func (own *local) settle() cty.Value {
	d := own.in
	if own.isUnderWay {
		d.invalid(own.origin, dependsOnItself(own.name))
		return cty.DynamicVal
	}
	if own.value != cty.NilVal {
		return own.value
	}
	own.isUnderWay = true
	d.atTop(func() {
		var ok bool
		if own.value, ok = d.evaluate(own.attribute); !ok {
			own.value = cty.DynamicVal
		}
	})
	own.isUnderWay = false
	return own.value
}

func dependsOnItself(name string) *kind.SpecError {
	return kind.SpecErrorf("%s depends on itself.", name).Fix("Work it out from other values.")
}

// secondName gives the b of a.b and of a["b"], or "".
func secondName(reference hcl.Traversal) string {
	if len(reference) < 2 {
		return ""
	}
	switch step := reference[1].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		return literalOf(step.Key).Text
	}
	return ""
}
