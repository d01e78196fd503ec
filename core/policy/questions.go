package policy

import (
	"encoding/json"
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
	for i, p := range policies {
		if p.Kind == "" && asksPlan {
			q.ask(i, Object{Plan: ofPlan})
			q.about = append(q.about, []core.Ref{{}})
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
				q.ask(i, onlyAt(values, p.Reads, 0).(Object))
				q.about = append(q.about, nil)
			}
			q.about[at] = append(q.about[at], subject.Ref)
		}
	}
	return q
}

func (q *Questions) ask(policy int, values Object) {
	encoded, _ := json.Marshal(values) // texts, numbers and switches always encode
	q.All = append(q.All, Question{policy, encoded})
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
	switch text, isText := found.(string); {
	case found == nil:
		key = append(key, "null"...)
	case path.OnlyNull:
	case isText:
		key = strconv.AppendQuote(key, text)
	default:
		encoded, _ := json.Marshal(found) // as in ask
		key = append(key, encoded...)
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
