package vm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/model"
)

var (
	requirementToken = regexp.MustCompile(`"[^"]*"|[A-Za-z]\w*|-?\d+(?:\.\d+)?|!\s*=|@\s*>|\S`)
	numberToken      = regexp.MustCompile(`^-?\d`)
	textToken        = regexp.MustCompile(`^("[^"]*"|[A-Za-z]\w*)$`)
)

// requirement reads the scheduler's expressions, in which & and | bind alike, from the left.
type requirement struct {
	tokens []string
	facts  func(name string) []string
	wrong  bool
}

// meets judges an expression by a host's facts. A comparison with a fact that is not there is false.
func meets(text string, facts func(name string) []string) (met, understood bool) {
	const mostTokens = 2000
	r := &requirement{tokens: requirementToken.FindAllString(text, mostTokens+1), facts: facts}
	if len(r.tokens) == 0 || len(r.tokens) > mostTokens {
		return true, len(r.tokens) == 0
	}
	met = r.chain()
	return met, !r.wrong && len(r.tokens) == 0
}

func (r *requirement) next() (token string) {
	r.wrong = r.wrong || len(r.tokens) == 0
	if len(r.tokens) > 0 {
		token = r.tokens[0]
		r.tokens = r.tokens[1:]
	}
	return token
}

func (r *requirement) chain() bool {
	result := r.term()
	for len(r.tokens) > 0 && (r.tokens[0] == "&" || r.tokens[0] == "|") {
		operator := r.next()
		right := r.term()
		if operator == "&" {
			result = result && right
		} else {
			result = result || right
		}
	}
	return result
}

func (r *requirement) term() bool {
	switch first := r.next(); first {
	case "!":
		return !r.term()
	case "(":
		result := r.chain()
		r.wrong = r.next() != ")" || r.wrong
		return result
	default:
		return r.comparison(first, strings.Join(strings.Fields(r.next()), ""), r.next())
	}
}

func (r *requirement) comparison(name, operator, operand string) bool {
	isNumber := numberToken.MatchString(operand)
	// A name with a slash is an XPath into the host's document.
	if !textToken.MatchString(name) || strings.Contains(name, "/") || !isNumber && !textToken.MatchString(operand) {
		r.wrong = true
	}
	facts := r.facts(strings.Trim(name, `"`))
	some := func(holds func(fact string) bool) bool { return slices.ContainsFunc(facts, holds) }
	equal := some(func(fact string) bool {
		if isNumber {
			return numberToken.MatchString(fact) && core.ParseNumber(fact) == core.ParseNumber(operand)
		}
		// Unlike a path's, this * also stands for slashes.
		unslashed := strings.NewReplacer("/", "\x00", "[!", "[^")
		fits, _ := path.Match(unslashed.Replace(strings.Trim(operand, `"`)), unslashed.Replace(fact))
		return fits && operand != `""`
	})
	switch {
	case operator == "=", operator == "@>":
		return equal
	case operator == "!=":
		return !equal && operand != `""` && (len(facts) > 0 || name == "CURRENT_VMS")
	case operator == ">" && isNumber:
		return some(func(fact string) bool {
			return numberToken.MatchString(fact) && core.ParseNumber(fact) > core.ParseNumber(operand)
		})
	case operator == "<" && isNumber:
		return some(func(fact string) bool {
			return numberToken.MatchString(fact) && core.ParseNumber(fact) < core.ParseNumber(operand)
		})
	}
	r.wrong = true
	return false
}

// wishRequirements turns the attributes for placement into wishes for the tags that the scheduler reads.
func (t *target) wishRequirements() {
	for _, key := range []core.Key{model.KeyHostRequirements, model.KeyDatastoreRequirements} {
		wish := t.Want.Get(key)
		if !wish.Given {
			continue
		}
		tag := core.Key(key.ServerName())
		if other := t.want.Tags[tag]; other.Given && !other.Value.Equal(wish.Value) {
			t.Conflict(string(key), other.Origin, wish.Origin)
		}
		t.want.Tags = withWish(t.want.Tags, tag, wish)
		if wish.Value.Equal(t.vm.Value(core.Field{Key: key})) {
			continue
		}
		if _, understood := meets(wish.Value.Reveal(), func(string) []string { return nil }); !understood {
			t.Warn(wish.Origin, msgUnclearExpression.With(key))
		}
		if t.vm.State.HoldsHost() {
			t.Note(msgCountsAtNextPlacing.With(key, t.vm.Host()))
		}
	}
}

var (
	msgUnclearExpression = core.DefineFinding(core.CodeUnchecked, "vm.unclear-expression",
		"%s cannot be read as comparisons. If the scheduler cannot read it either, it never places the VM.",
		`Write it as in "RACK = r7 & FREE_CPU > 100".`)
	msgCountsAtNextPlacing = core.DefineFinding(core.CodeTakesEffect, "vm.counts-at-next-placing",
		"%s counts when the VM is next placed or moved. It stays on %s now.", "")
)
