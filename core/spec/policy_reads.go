package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/policy"
)

// noteReads finds the paths at which an expression looks. It reports a name that can never be there, because within
// try() such a slip would make the policy say nothing for ever.
func (p *policyBlock) noteReads(a attribute) {
	comparedWithNull := map[hcl.Range]bool{}
	// A visitor that gives no error cannot fail.
	_ = hclsyntax.VisitAll(a.expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			if _, isKnown := p.in.scope.Functions[e.Name]; !isKnown {
				p.in.invalid(a.origin, kind.SpecErrorf("a policy has no function %q.", e.Name).
					Fix("%s", kind.Suggest(e.Name, slices.Sorted(maps.Keys(p.in.scope.Functions)), "")))
			}
		case *hclsyntax.BinaryOpExpr:
			if e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual {
				p.noteComparison(a, e.LHS, e.RHS, comparedWithNull)
				p.noteComparison(a, e.RHS, e.LHS, comparedWithNull)
			}
		}
		return nil
	})
	for _, reference := range a.expr.Variables() {
		path := policy.Path{Steps: stepsOf(reference)}
		path.OnlyNull = comparedWithNull[reference.SourceRange()] && len(path.Steps) == len(reference)
		if fault := p.checkPath(path.Steps); fault != nil {
			p.in.invalid(a.origin, fault)
		} else if path.Steps[0] != "local" {
			p.Reads = append(p.Reads, path)
		}
	}
}

func (p *policyBlock) noteComparison(a attribute, left, right hclsyntax.Expression, withNull map[hcl.Range]bool) {
	reference, isReference := left.(*hclsyntax.ScopeTraversalExpr)
	other, diagnostics := right.Value(nil)
	if !isReference || diagnostics.HasErrors() {
		return
	}
	withNull[reference.Traversal.SourceRange()] = other.IsNull()
	isAction := slices.Equal(stepsOf(reference.Traversal), []string{policy.Change, "action"})
	if word := literalOf(other).Text; isAction && !slices.Contains(policy.Actions, word) {
		p.in.invalid(a.origin, kind.SpecErrorf("change.action is never %.60q.", word).
			Fix("It is %s.", core.List(policy.Actions, "or")))
	}
}

// stepsOf gives the names with which a reference starts, up to the first index that is no text.
func stepsOf(reference hcl.Traversal) []string {
	steps := []string{reference.RootName()}
	for _, step := range reference[1:] {
		index, isIndex := step.(hcl.TraverseIndex)
		if isIndex && index.Key.Type() != cty.String {
			break
		}
		steps = append(steps, secondName(hcl.Traversal{reference[0], step}))
	}
	return steps
}

func (p *policyBlock) checkPath(steps []string) *kind.SpecError {
	known := map[string][]string{policy.Plan: policy.PlanKeys, "local": slices.Sorted(maps.Keys(p.in.locals))}
	if p.Kind != "" {
		known[policy.Change] = policy.ChangeKeys
		known[policy.Before] = policy.Attributes(kinds.Of(p.Kind))
		known[policy.After] = known[policy.Before]
	}
	attributes, isKnown := known[steps[0]]
	switch {
	case !isKnown:
		return kind.SpecErrorf("this policy cannot use %.60q.", steps[0]).
			Fix("A policy has plan and local. With a kind, it also has before, after and change.")
	case len(steps) > 1 && !slices.Contains(attributes, steps[1]):
		return kind.SpecErrorf("%s has no %.60q.", steps[0], steps[1]).
			Fix("%s", kind.Suggest(steps[1], attributes, "It has "+cmp.Or(core.List(attributes, "and"), "nothing")+"."))
	case len(steps) > 2 && (steps[1] == "tags" || steps[1] == "context") && steps[2] != strings.ToUpper(steps[2]):
		return kind.SpecErrorf("the keys of %s are in upper case.", steps[1]).
			Fix("Write %s.", strings.ToUpper(steps[2]))
	}
	return nil
}
