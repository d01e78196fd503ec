package spec

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// isNull reports whether null is written as an attribute's whole value. Only that removes something.
func isNull(a attribute) bool {
	literal, isLiteral := a.expr.(*hclsyntax.LiteralValueExpr)
	// An entry of a computed map is a literal that has no place in a file.
	return isLiteral && literal.Val.IsNull() && !literal.Range().Empty()
}

// isComputedNull reports whether an attribute is null in any other way. It then counts as left out.
func (d *decoder) isComputedNull(a attribute) bool {
	switch a.expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ForExpr:
		return false
	}
	// An error is reported when the attribute is read.
	value, diagnostics := a.expr.Value(d.scopeFor(a.expr))
	return !diagnostics.HasErrors() && value.IsNull() && !isNull(a)
}

// givenEntries is entries without those that are computed nulls.
func (d *decoder) givenEntries(a attribute, example string) []attribute {
	return slices.DeleteFunc(d.entries(a, example), d.isComputedNull)
}
