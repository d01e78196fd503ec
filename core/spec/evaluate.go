package spec

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/secret"
	"oneplan/core/value"
)

// evaluate gives an attribute's value, which is marked if it is a secret. One that is unknown is no fault here:
// either it follows from one that has been reported, or the spec is only being checked.
func (d *decoder) evaluate(a attribute) (cty.Value, bool) {
	secretsBefore := d.secretsMade
	scope := d.scopeFor(a.expr)
	value, diagnostics := a.expr.Value(scope)
	for _, diagnostic := range diagnostics[:min(len(diagnostics), mostFaultyInstances)] {
		outer := d.scope
		d.scope = scope
		holdsSecret := d.secretsMade > secretsBefore || d.usesSecret(a.expr)
		d.invalidOnce(d.at(*diagnostic.Subject), d.explain(a, diagnostic, holdsSecret))
		d.scope = outer
	}
	if !diagnostics.HasErrors() && !value.IsWhollyKnown() {
		d.failures++
		return value, false
	}
	return value, !diagnostics.HasErrors()
}

// invalidOnce reports a fault that an expression meets for each of its items only once.
func (d *decoder) invalidOnce(origin core.Origin, fault *kind.SpecError) {
	if slices.Contains(d.findings, fault.Finding(core.CodeInvalidSpec, origin)) {
		d.failures++
		return
	}
	d.invalid(origin, fault)
}

// holdsSecret reports whether an attribute's value has a secret in it.
func (d *decoder) holdsSecret(a attribute) bool {
	// An error is reported when the attribute is read.
	value, _ := a.expr.Value(d.scopeFor(a.expr))
	return value.ContainsMarked()
}

// usesSecret reports whether an expression refers to a variable, a local or an item that holds one.
func (d *decoder) usesSecret(expr hclsyntax.Expression) bool {
	return slices.ContainsFunc(expr.Variables(), func(reference hcl.Traversal) bool {
		value, _ := reference[:min(len(reference), 2)].TraverseAbs(d.scope)
		return value.ContainsMarked()
	})
}

// explainName tells what is wrong with a reference, or gives nil if it has no word on it.
func (d *decoder) explainName(a attribute, reference hcl.Traversal) *kind.SpecError {
	root := reference.RootName()
	name := secondName(reference)
	_, isWord := a.expr.(*hclsyntax.ScopeTraversalExpr)
	_, unknownRoot := reference[:1].TraverseAbs(d.scope)
	_, unknownName := reference[:min(len(reference), 2)].TraverseAbs(d.scope)
	switch {
	case !unknownName.HasErrors():
		return nil
	case !d.hasVariables() && (root == "var" || root == "local" || name != "" && isReferable(root)):
		return kind.SpecErrorf("%s: a variable block cannot use a variable, a local or a block.", a.name).
			Fix("Work it out in locals.")
	case root == "var":
		return NoSuchVariable(name, slices.Sorted(maps.Keys(d.variables)))
	case root == "local":
		known := slices.Sorted(maps.Keys(d.locals))
		return kind.SpecErrorf("the specs have no local %.60q.", name).
			Fix("%s", kind.Suggest(name, known, "Add it to a locals block."))
	case name != "" && isReferable(root) && !d.isShadowed(root):
		return d.noSuchBlock(address{root, name})
	case !unknownRoot.HasErrors():
		return nil
	case root == "each" || root == keyCount:
		return kind.SpecErrorf("%s: %s is only there in a block that has for_each, or count.", a.name, root).
			Fix("Add that.")
	case isWord && secret.Keys{}.Has(a.name):
		return kind.SpecErrorf("%s: a text needs quotes.", a.name).Fix("Put it in double quotes.")
	case isWord:
		return kind.SpecErrorf("%s: a text needs quotes, and a variable is written as var.NAME.", a.name).
			Fix("Write %q.", a.expr.Range().SliceBytes(d.source))
	}
	return kind.SpecErrorf("%s: a name that is used here is not known.", a.name).
		Fix("A variable is written as var.NAME. Put a text in quotes, and within those write $${ for a literal ${.")
}

// explainKey tells of an attribute that an object lacks, such as a column of a table. It gives nil for other faults.
func explainKey(a attribute, reference hcl.Traversal, diagnostic *hcl.Diagnostic) *kind.SpecError {
	for n := 1; n < len(reference) && diagnostic.EvalContext != nil; n++ {
		holder, _ := reference[:n].TraverseAbs(diagnostic.EvalContext)
		step, isAttribute := reference[n].(hcl.TraverseAttr)
		if isAttribute && holder.Type().IsObjectType() && !holder.IsMarked() && !holder.Type().HasAttribute(step.Name) {
			known := slices.Sorted(maps.Keys(holder.Type().AttributeTypes()))
			remedy := kind.Suggest(step.Name, known, "") + " It has " + cmp.Or(core.Some(known), "none") + "."
			fault := kind.SpecErrorf("%s: there is no attribute or column %.60q.", a.name, step.Name).
				Fix("%s", strings.TrimSpace(remedy))
			// Every instance of the block has this fault, so it is not told for each.
			fault.At = core.Origin{Source: a.origin.Source, Line: diagnostic.Subject.Start.Line}
			return fault
		}
	}
	return nil
}

// explain rewords the evaluator's complaint. Its details can quote values, so with a secret in play they are left out.
func (d *decoder) explain(a attribute, diagnostic *hcl.Diagnostic, holdsSecret bool) *kind.SpecError {
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic); ok {
		if own, ok := errors.AsType[*kind.SpecError](call.FunctionCallError()); ok {
			return own
		}
	}
	if strings.Contains(diagnostic.Detail, errUndecidable.Cause) {
		// An operator tells its error only as a text.
		return errUndecidable
	}
	if unknown, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](diagnostic); ok {
		name := unknown.CalledFunctionName()
		known := slices.Sorted(maps.Keys(d.topScope.Functions))
		return kind.SpecErrorf("there is no function %q.", name).
			Fix("%s", kind.Suggest(name, known, "docs/language.md lists the functions."))
	}
	// Variables lacks the names that a for expression gives to its items.
	references := a.expr.Variables()
	if own, isReference := diagnostic.Expression.(*hclsyntax.ScopeTraversalExpr); isReference {
		if fault := explainKey(a, own.Traversal, diagnostic); fault != nil && !slices.ContainsFunc(references,
			func(other hcl.Traversal) bool { return other.SourceRange() == own.SrcRange }) {
			return fault
		}
	}
	for _, reference := range references {
		if d.isUnclear(reference) {
			return kind.SpecErrorf("several %s blocks have the label %q, and mean different objects.",
				reference.RootName(), secondName(reference)).
				Fix("Give each a label of its own, and its name with name.")
		}
		if !reference.SourceRange().Overlaps(*diagnostic.Subject) {
			continue
		}
		if fault := cmp.Or(d.explainName(a, reference), explainKey(a, reference, diagnostic)); fault != nil {
			return fault
		}
	}
	if holdsSecret {
		return kind.SpecErrorf("%s: %s.", a.name, lowerFirst(diagnostic.Summary)).
			Fix("The details are withheld, because the expression holds a secret.")
	}
	return kind.SpecErrorf("%s: %s.", a.name, lowerFirst(diagnostic.Summary)).Fix("%s", oneLine(diagnostic.Detail))
}

// public evaluates an attribute whose value every preview shows.
func (d *decoder) public(a attribute) (cty.Value, bool) {
	value, ok := d.evaluate(a)
	if ok && value.HasMarkDeep(generatedMark{}) {
		d.invalid(a.origin, misplacedPassword(a))
		return value, false
	}
	if ok && value.ContainsMarked() {
		d.invalid(a.origin, kind.SpecErrorf(
			"%s cannot hold a secret, and what comes from env(), sensitive() or a sensitive variable is one.",
			a.name).
			Fix("Write the value itself; only a password, context, tags, hardware and health checks can hold secrets."))
		return value, false
	}
	return value, ok
}

func misplacedPassword(a attribute) *kind.SpecError {
	return kind.SpecErrorf("%s cannot use generated(), which stands only as a user's whole password.", a.name).
		Fix("Use a sensitive variable, or env().")
}

// entries gives a map's keys with their expressions. Written out, each has a line of its own, and
// a key that is repeated is seen; HCL itself would keep the last.
func (d *decoder) entries(a attribute, example string) (entries []attribute) {
	if written, ok := a.expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range written.Items {
			origin := d.at(item.KeyExpr.Range())
			if key, ok := d.value(attribute{"a key of " + a.name, item.KeyExpr, origin}, kind.Word); ok {
				entries = append(entries, attribute{key.Reveal(), item.ValueExpr, origin})
			}
		}
		return entries
	}
	marked, ok := d.evaluate(a)
	if !ok {
		return nil
	}
	value, marks := marked.Unmark()
	if value.IsNull() && !isNull(a) {
		return nil
	}
	if value.IsNull() || !value.Type().IsObjectType() && !value.Type().IsMapType() {
		d.invalid(a.origin, kind.SpecErrorf("%s must be a map.", a.name).Fix(`Write %s = { %s }.`, a.name, example))
		return nil
	}
	items := value.AsValueMap()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if len(marks) > 0 && d.secrets[key] {
			d.invalid(a.origin, kind.SpecErrorf("a key of %s is a secret, and keys are always shown.", a.name).
				Fix("Write the key itself."))
			continue
		}
		entries = append(entries, attribute{
			key, &hclsyntax.LiteralValueExpr{Val: items[key].WithMarks(marks)}, a.origin,
		})
	}
	return entries
}

// text reads a value that may be a secret.
func (d *decoder) text(a attribute) (value.Value, bool) {
	marked, ok := d.evaluate(a)
	if !ok {
		return value.Value{}, false
	}
	return d.textOf(a, marked)
}

func (d *decoder) textOf(a attribute, marked cty.Value) (value.Value, bool) {
	val, marks := marked.UnmarkDeep()
	if marks.Has(generatedMark{}) {
		d.invalid(a.origin, misplacedPassword(a))
		return value.Value{}, false
	}
	if val.IsNull() {
		return value.Value{}, true
	}
	converted, err := convert.Convert(val, cty.String)
	if err != nil {
		d.invalid(a.origin, kind.SpecErrorf("%s must be a text, a number or null.", a.name).
			Fix(`To store a list, use join("\n", [...]).`))
		return value.Value{}, false
	}
	text := converted.AsString()
	if fault := misplacedPlaceholder(text); fault != nil {
		d.invalid(a.origin, fault.Of(a.name))
		return value.Value{}, false
	}
	// 1.10 and 007 mean their digits here, not the numbers 1.1 and 7.
	_, isLiteral := a.expr.(*hclsyntax.LiteralValueExpr)
	if isLiteral && val.Type() == cty.Number && !a.expr.Range().Empty() {
		text = string(a.expr.Range().SliceBytes(d.source))
	}
	if len(marks) > 0 {
		if cause := core.NotExact(text); !cause.IsZero() {
			d.invalid(a.origin, kind.SpecErrorf("%s is a secret that %s.", a.name, cause).
				Fix("Remove those with trimspace(...), or keep them with base64encode(...)."))
			return value.Value{}, false
		}
		return value.Secret(text).From(d.sourceOf(a.expr)), true
	}
	return value.Plain(text), true
}

// sourceOf recognises env("X") and var.x, also within base64encode: the secrets that can be read again later.
func (d *decoder) sourceOf(expr hclsyntax.Expression) value.Source {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		v := d.variables[secondName(e.Traversal)]
		switch {
		case len(e.Traversal) != 2 || e.Traversal.RootName() != "var" || v == nil:
		case d.call != nil:
			return v.source
		default:
			return value.Source{Env: value.VariablePrefix + v.Name}
		}
	case *hclsyntax.ParenthesesExpr:
		return d.sourceOf(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return d.sourceOf(e.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) != 1 {
			break
		}
		if name, _ := e.Args[0].Value(nil); e.Name == "env" && name.IsKnown() && name.Type() == cty.String {
			return value.Source{Env: name.AsString()}
		}
		switch inner := d.sourceOf(e.Args[0]); {
		case e.Name == "sensitive":
			return inner
		case e.Name == "base64encode" && inner.Env != "" && !inner.Base64:
			return value.Source{Env: inner.Env, Base64: true}
		}
	}
	return value.Source{}
}
