package spec

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"oneplan/core"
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
func (d *decoder) explain(a attribute, diagnostic *hcl.Diagnostic, holdsSecret bool) *fault {
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic); ok {
		if own, ok := errors.AsType[*fault](call.FunctionCallError()); ok {
			return own
		}
	}
	if unknown, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](diagnostic); ok {
		name, known := unknown.CalledFunctionName(), slices.Sorted(maps.Keys(d.scope.Functions))
		return faultf("there is no function %q.", name).fix("%s", core.DidYouMean(name, known, "There are "+core.List(known, "and")+"."))
	}
	switch _, isWord := a.expr.(*hclsyntax.ScopeTraversalExpr); {
	case diagnostic.Summary != "Variables not allowed" && diagnostic.Summary != "Unknown variable":
	case isWord && secret.Keys{}.Has(a.name):
		return faultf("%s: a text needs quotes.", a.name).fix("Put it in double quotes.")
	case isWord:
		return faultf("%s: a text needs quotes, and specs have no variables.", a.name).fix("Write %q.", a.expr.Range().SliceBytes(d.source))
	default:
		return faultf("%s: specs have no variables.", a.name).fix("Put a text in quotes. Within quotes, write $${ for a literal ${.")
	}
	if holdsSecret {
		return faultf("%s: %s.", a.name, lowerFirst(diagnostic.Summary)).fix("The details are withheld, because the expression holds a secret.")
	}
	return faultf("%s: %s.", a.name, lowerFirst(diagnostic.Summary)).fix("%s", oneLine(diagnostic.Detail))
}

// parser reads a value that is no secret. Its fault's cause completes "NAME ...".
type parser[T comparable] func(cty.Value) (T, *fault)

// wish makes the handler that parses an attribute into a wish.
func wish[T comparable](d *decoder, into *core.Wish[T], parse parser[T]) func(attribute) {
	return func(a attribute) {
		if value, ok := d.public(a); ok {
			if parsed, f := parse(value); f != nil {
				d.invalid(a.origin, faultf("%s %s.", a.name, f.cause).fix("%s", f.remedy))
			} else {
				*into = core.Want(parsed, a.origin)
			}
		}
	}
}

// public evaluates an attribute whose value every preview shows.
func (d *decoder) public(a attribute) (cty.Value, bool) {
	value, ok := d.evaluate(a)
	if ok && value.ContainsMarked() {
		d.invalid(a.origin, faultf("%s cannot hold a secret, and what comes from env() or sensitive() is one.", a.name).
			fix("Write the value itself; only a password, context, tags and the hardware sections can hold secrets."))
		return value, false
	}
	return value, ok
}

// entries gives a map's keys with their expressions. Written out, each has a line of its own, and
// a key that is repeated is seen; HCL itself would keep the last.
func (d *decoder) entries(a attribute, example string) (entries []attribute) {
	if written, ok := a.expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range written.Items {
			var key core.Wish[string]
			wish(d, &key, name)(attribute{"a key of " + a.name, item.KeyExpr, d.at(item.KeyExpr.Range())})
			if key.Given {
				entries = append(entries, attribute{key.Value, item.ValueExpr, key.Origin})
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
		d.invalid(a.origin, faultf("%s must be a map.", a.name).fix(`Write %s = { %s }.`, a.name, example))
		return nil
	}
	items := value.AsValueMap()
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if len(marks) > 0 && slices.Contains(d.secrets, key) {
			d.invalid(a.origin, faultf("a key of %s is a secret, and keys are always shown.", a.name).fix("Write the key itself."))
			continue
		}
		entries = append(entries, attribute{key, &hclsyntax.LiteralValueExpr{Val: items[key].WithMarks(marks)}, a.origin})
	}
	return entries
}

// attrs reads a map of texts, in which null removes a key. fold gives a key's one spelling.
func (d *decoder) attrs(a attribute, fold func(string) string) core.AttrWishes {
	wishes := core.AttrWishes{}
	for _, entry := range d.entries(a, "KEY = ...") {
		key := core.Key(fold(entry.name))
		entry.name = a.name + "." + string(key)
		if earlier, repeated := wishes[key]; repeated {
			d.invalid(entry.origin, faultf("%s is also given at line %d.", entry.name, earlier.Origin.Line).fix("Remove one; the case of a key does not matter."))
		} else if value, ok := d.text(entry); ok {
			wishes[key] = core.Want(value, entry.origin)
		}
	}
	return wishes
}

func (d *decoder) upperAttrs(into *core.AttrWishes) func(attribute) {
	return func(a attribute) { *into = d.attrs(a, strings.ToUpper) }
}

func (d *decoder) text(a attribute) (core.Value, bool) {
	marked, ok := d.evaluate(a)
	value, marks := marked.UnmarkDeep()
	if !ok || value.IsNull() {
		return core.Value{}, ok
	}
	converted, err := convert.Convert(value, cty.String)
	if err != nil {
		d.invalid(a.origin, faultf("%s must be a text, a number or null.", a.name).fix(`To store a list, use join("\n", [...]).`))
		return core.Value{}, false
	}
	text := converted.AsString()
	// 1.10 and 007 mean their digits here, not the numbers 1.1 and 7.
	if _, isLiteral := a.expr.(*hclsyntax.LiteralValueExpr); isLiteral && value.Type() == cty.Number && !a.expr.Range().Empty() {
		text = string(a.expr.Range().SliceBytes(d.source))
	}
	if len(marks) > 0 {
		if cause := core.NotExact(text); cause != "" {
			d.invalid(a.origin, faultf("%s is a secret that %s.", a.name, cause).
				fix("Remove those with trimspace(...), or keep them with base64encode(...)."))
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

// namesOrIDs reads a list of names and ids.
func (d *decoder) namesOrIDs(a attribute) (namesOrIDs []core.NameOrID) {
	value, ok := d.public(a)
	if !ok {
		return nil
	}
	if kind := value.Type(); value.IsNull() || !kind.IsTupleType() && !kind.IsListType() && !kind.IsSetType() {
		d.invalid(a.origin, faultf("%s must be a list.", a.name).fix(`Write %s = ["NAME", ...].`, a.name))
		return nil
	}
	for _, item := range value.AsValueSlice() {
		nameOrID, f := nameOrID(item)
		if nameOrID.Origin = a.origin; f != nil {
			d.invalid(a.origin, faultf("an item of %s %s.", a.name, f.cause).fix("%s", f.remedy))
			continue
		}
		namesOrIDs = append(namesOrIDs, nameOrID)
	}
	return namesOrIDs
}
