package spec

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/secret"
)

// evaluate gives an attribute's value, which is marked if it is a secret.
func (d *decoder) evaluate(a attribute) (cty.Value, bool) {
	secretsBefore := len(d.secrets)
	value, diagnostics := a.expr.Value(d.scope)
	for _, diagnostic := range diagnostics {
		d.invalid(d.at(*diagnostic.Subject), d.explain(a, diagnostic, len(d.secrets) > secretsBefore))
	}
	return value, !diagnostics.HasErrors()
}

// explain rewords the evaluator's complaint. Its details can quote values, so with a secret in play they are left out.
func (d *decoder) explain(a attribute, diagnostic *hcl.Diagnostic, holdsSecret bool) *kind.Fault {
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic); ok {
		if own, ok := errors.AsType[*kind.Fault](call.FunctionCallError()); ok {
			return own
		}
	}
	if unknown, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](diagnostic); ok {
		name := unknown.CalledFunctionName()
		known := slices.Sorted(maps.Keys(d.scope.Functions))
		return kind.Faultf("there is no function %q.", name).
			Fix("%s", kind.Suggest(name, known, "There are "+core.List(known, "and")+"."))
	}
	switch _, isWord := a.expr.(*hclsyntax.ScopeTraversalExpr); {
	case diagnostic.Summary != "Variables not allowed" && diagnostic.Summary != "Unknown variable":
	case isWord && secret.Keys{}.Has(a.name):
		return kind.Faultf("%s: a text needs quotes.", a.name).Fix("Put it in double quotes.")
	case isWord:
		return kind.Faultf("%s: a text needs quotes, and specs have no variables.", a.name).
			Fix("Write %q.", a.expr.Range().SliceBytes(d.source))
	default:
		return kind.Faultf("%s: specs have no variables.", a.name).
			Fix("Put a text in quotes. Within quotes, write $${ for a literal ${.")
	}
	if holdsSecret {
		return kind.Faultf("%s: %s.", a.name, lowerFirst(diagnostic.Summary)).
			Fix("The details are withheld, because the expression holds a secret.")
	}
	return kind.Faultf("%s: %s.", a.name, lowerFirst(diagnostic.Summary)).Fix("%s", oneLine(diagnostic.Detail))
}

// public evaluates an attribute whose value every preview shows.
func (d *decoder) public(a attribute) (cty.Value, bool) {
	value, ok := d.evaluate(a)
	if ok && value.ContainsMarked() {
		d.invalid(a.origin, kind.Faultf("%s cannot hold a secret, and what comes from env() or sensitive() is one.",
			a.name).
			Fix("Write the value itself; only a password, context, tags and the hardware sections can hold secrets."))
		return value, false
	}
	return value, ok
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
	if value.IsNull() || !value.Type().IsObjectType() && !value.Type().IsMapType() {
		d.invalid(a.origin, kind.Faultf("%s must be a map.", a.name).Fix(`Write %s = { %s }.`, a.name, example))
		return nil
	}
	items := value.AsValueMap()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if len(marks) > 0 && slices.Contains(d.secrets, key) {
			d.invalid(a.origin, kind.Faultf("a key of %s is a secret, and keys are always shown.", a.name).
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
func (d *decoder) text(a attribute) (core.Value, bool) {
	marked, ok := d.evaluate(a)
	value, marks := marked.UnmarkDeep()
	if !ok || value.IsNull() {
		return core.Value{}, ok
	}
	converted, err := convert.Convert(value, cty.String)
	if err != nil {
		d.invalid(a.origin, kind.Faultf("%s must be a text, a number or null.", a.name).
			Fix(`To store a list, use join("\n", [...]).`))
		return core.Value{}, false
	}
	text := converted.AsString()
	// 1.10 and 007 mean their digits here, not the numbers 1.1 and 7.
	_, isLiteral := a.expr.(*hclsyntax.LiteralValueExpr)
	if isLiteral && value.Type() == cty.Number && !a.expr.Range().Empty() {
		text = string(a.expr.Range().SliceBytes(d.source))
	}
	if len(marks) > 0 {
		if cause := core.NotExact(text); !cause.IsZero() {
			d.invalid(a.origin, kind.Faultf("%s is a secret that %s.", a.name, cause).
				Fix("Remove those with trimspace(...), or keep them with base64encode(...)."))
			return core.Value{}, false
		}
		return core.Secret(text).From(sourceOf(a.expr)), true
	}
	return core.Plain(text), true
}

// sourceOf recognises env("X") and base64encode(env("X")), the secrets that can be read again later.
func sourceOf(expr hclsyntax.Expression) core.Source {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return sourceOf(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return sourceOf(e.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) != 1 {
			break
		}
		if name, _ := e.Args[0].Value(nil); e.Name == "env" && name.IsKnown() && name.Type() == cty.String {
			return core.Source{Env: name.AsString()}
		}
		switch inner := sourceOf(e.Args[0]); {
		case e.Name == "sensitive":
			return inner
		case e.Name == "base64encode" && inner.Env != "" && !inner.Base64:
			return core.Source{Env: inner.Env, Base64: true}
		}
	}
	return core.Source{}
}
