package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"oneplan/core/policy"
)

// answerAll gives the answers of the policies that apply or fail. It uses all cores.
func answerAll(blocks []*policyBlock, questions []policy.Question) []policy.Answer {
	answers := make([][]policy.Answer, len(questions))
	cores := runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for first := range cores {
		group.Go(func() {
			for i := first; i < len(questions); i += cores {
				answers[i] = answerOne(blocks, i, questions[i])
			}
		})
	}
	group.Wait()
	return slices.Concat(answers...)
}

func answerOne(blocks []*policyBlock, place int, question policy.Question) (answers []policy.Answer) {
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(question.Values))
	// As a float, 0.1 would not equal the 0.1 of a policy.
	decoder.UseNumber()
	err := decoder.Decode(&values)
	forCondition := valuesOf(values, func(string) cty.Value { return cty.UnknownVal(cty.String) })
	for _, at := range question.Policies {
		answer, failure := blocks[at].answer(forCondition, values)
		if failure := cmp.Or(err, failure); failure != nil {
			answer = policy.Answer{Failure: failure.Error()}
		}
		if answer != (policy.Answer{}) {
			answer.Question = place
			answer.Policy = at
			answers = append(answers, answer)
		}
	}
	return answers
}

// answer evaluates the condition with what is undecided as unknown, and the message with that as it is shown.
func (p *policyBlock) answer(forCondition map[string]cty.Value, values map[string]any) (policy.Answer, error) {
	scope := p.in.scope.NewChild()
	scope.Variables = forCondition
	applies, err := evaluateAs(cty.Bool, p.when, cty.True, scope)
	if err != nil || applies.IsKnown() && applies.False() {
		return policy.Answer{}, err
	}
	scope.Variables = valuesOf(values, cty.StringVal)
	message, err := evaluateAs(cty.String, p.message, cty.StringVal(""), scope)
	if err != nil {
		return policy.Answer{}, err
	}
	return policy.Answer{Applies: true, IsUndecided: !applies.IsKnown(), Message: knownText(message)}, nil
}

// valuesOf converts what has been decoded from JSON. undecided gives the value for a text that is policy.Undecided.
func valuesOf(object map[string]any, undecided func(shown string) cty.Value) map[string]cty.Value {
	values := make(map[string]cty.Value, len(object))
	for name, found := range object {
		values[name] = valueOfJSON(found, undecided)
	}
	return values
}

func valueOfJSON(found any, undecided func(shown string) cty.Value) cty.Value {
	switch found := found.(type) {
	case bool:
		return cty.BoolVal(found)
	case json.Number:
		return cty.MustParseNumberVal(found.String())
	case string:
		if shown, isUndecided := strings.CutPrefix(found, policy.Undecided); isUndecided {
			return undecided(shown)
		}
		return cty.StringVal(found)
	case []any:
		items := make([]cty.Value, len(found))
		for i, item := range found {
			items[i] = valueOfJSON(item, undecided)
		}
		return cty.TupleVal(items)
	case map[string]any:
		return cty.ObjectVal(valuesOf(found, undecided))
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// evaluateAs gives the default for an expression that is nil.
func evaluateAs(
	wanted cty.Type, expr hclsyntax.Expression, byDefault cty.Value, scope *hcl.EvalContext,
) (cty.Value, error) {
	if expr == nil {
		return byDefault, nil
	}
	result, diagnostics := expr.Value(scope)
	if diagnostics.HasErrors() {
		first := diagnostics[0]
		return result, fmt.Errorf("line %d: %s", first.Subject.Start.Line, oneLine(cmp.Or(first.Detail, first.Summary)))
	}
	result, err := convert.Convert(result, wanted)
	if err != nil || result.IsNull() {
		return result, fmt.Errorf("line %d gives no %s", expr.Range().Start.Line, wanted.FriendlyName())
	}
	return result, nil
}
