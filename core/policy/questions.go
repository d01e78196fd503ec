package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"oneplan/core"
)

// Questions asks each policy only once for all subjects that are alike in what it reads.
type Questions struct {
	All []Question
	// about holds the subjects of each question.
	about [][]core.Ref
}

// QuestionsFor gives those for some policies. ofPlan is the value plan. With it, the policies that have no kind are
// asked too; without it, an empty plan stands in.
func QuestionsFor(policies []Policy, subjects []Subject, ofPlan Object) *Questions {
	q := &Questions{}
	asksPlan := ofPlan != nil
	if !asksPlan {
		ofPlan = Object{"author": "", "groups": []string{}, "interrupted": 0, "deleted": 0}
	}
	for _, alike := range alikeInReads(policies) {
		p := policies[alike[0]]
		if p.Kind == "" && asksPlan {
			q.ask(alike, Object{Plan: ofPlan})
			q.about[len(q.All)-1] = []core.Ref{{}}
		}
		asked := map[string]int{}
		var key []byte
		for _, subject := range subjects {
			if subject.Ref.Kind != p.Kind {
				continue
			}
			key = key[:0]
			for _, path := range p.Reads {
				key = appendKey(key, subject.Values, path)
			}
			at, isAsked := asked[string(key)]
			if !isAsked {
				at = len(q.All)
				asked[string(key)] = at
				values := maps.Clone(subject.Values)
				values[Plan] = ofPlan
				q.ask(alike, onlyAt(values, p.Reads, 0).(Object))
			}
			q.about[at] = append(q.about[at], subject.Ref)
		}
	}
	return q
}

// alikeInReads groups the places of the policies that read the same values of the same kind.
func alikeInReads(policies []Policy) (groups [][]int) {
	places := map[string]int{}
	for i, p := range policies {
		key := fmt.Sprintf("%s %#v", p.Kind, p.Reads)
		if _, isKnown := places[key]; !isKnown {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], i)
	}
	return groups
}

func (q *Questions) ask(policies []int, values Object) {
	encoded, _ := json.Marshal(values) // texts, numbers and switches always encode
	q.All = append(q.All, Question{policies, encoded})
	q.about = append(q.about, nil)
}

// appendKey adds a text that differs whenever what a policy finds at a path does.
func appendKey(key []byte, found any, path Path) []byte {
	for _, step := range path.Steps {
		object, isObject := found.(Object)
		if !isObject {
			break
		}
		var isThere bool
		if found, isThere = object[step]; !isThere {
			return append(key, "missing,"...)
		}
		key = append(key, '.')
	}
	if path.OnlyNull {
		return strconv.AppendBool(key, found == nil)
	}
	return appendValue(key, found)
}

// appendValue is appendKey for a whole value. It leaves out the nulls of a part, because parts
// of one sort all have the same attributes.
func appendValue(key []byte, found any) []byte {
	switch found := found.(type) {
	case string:
		key = strconv.AppendInt(key, int64(len(found)), 10)
		key = append(append(key, ':'), found...)
	case []any:
		key = append(key, '[')
		for _, item := range found {
			key = appendValue(key, item)
		}
		key = append(key, ']')
	case Object:
		var names []string
		for name, inner := range found {
			if inner != nil {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		key = append(key, '{')
		for _, name := range names {
			key = appendValue(appendValue(key, name), found[name])
		}
		key = append(key, '}')
	default:
		key = fmt.Append(key, found)
	}
	return append(key, ',')
}

// onlyAt leaves of a value what some paths lead to. They have all come to it by their first depth steps.
func onlyAt(found any, paths []Path, depth int) any {
	object, isObject := found.(Object)
	endsHere := func(path Path) bool { return len(path.Steps) == depth && !path.OnlyNull }
	if !isObject || slices.ContainsFunc(paths, endsHere) {
		return found
	}
	byStep := func(path Path) (string, bool) {
		if len(path.Steps) == depth {
			return "", false
		}
		return path.Steps[depth], true
	}
	kept := Object{}
	for step, own := range core.Grouped(paths, byStep) {
		if inner, isThere := object[step]; isThere {
			kept[step] = onlyAt(inner, own, depth+1)
		}
	}
	return kept
}
