package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"oneplan/core"
)

// Questions asks each policy only once for all subjects that are alike in what it reads. It keeps no more of a subject
// than that. It is not safe for concurrent use; see Join.
type Questions struct {
	ofPlan Object
	groups []*questionGroup
	key    []byte
}

// questionGroup has the questions for policies that read the same values of the same kind.
type questionGroup struct {
	policies []int
	kind     core.Kind
	reads    []Path
	selected selection
	asked    []*asked
	byKey    map[string]*asked
}

// asked is a question, and the subjects that it stands for.
type asked struct {
	Question
	key   string
	about []*core.Ref
}

func (a *asked) subjects() (refs []core.Ref) {
	for _, ref := range a.about {
		refs = append(refs, *ref)
	}
	return refs
}

// NewQuestions gives those for some policies, about no subject yet. ofPlan is the value plan. With it, the policies
// that have no kind are asked too; without it, an empty plan stands in.
func NewQuestions(policies []Policy, ofPlan Object) *Questions {
	q := &Questions{ofPlan: ofPlan}
	if ofPlan == nil {
		q.ofPlan = Object{"author": "", "groups": []string{}, "interrupted": 0, "deleted": 0}
	}
	for _, alike := range alikeInReads(policies) {
		p := policies[alike[0]]
		group := &questionGroup{policies: alike, kind: p.Kind, reads: p.Reads, byKey: map[string]*asked{}}
		group.selected = selectionOf(p.Reads, 0)
		if p.Kind == "" && ofPlan != nil {
			group.ask("", Object{Plan: ofPlan}).about = []*core.Ref{{}}
		}
		q.groups = append(q.groups, group)
	}
	return q
}

// Add has the policies of a subject's kind asked about it.
func (q *Questions) Add(subject Subject) {
	ref := subject.Ref
	for _, group := range q.groups {
		if group.kind != subject.Ref.Kind {
			continue
		}
		q.key = q.key[:0]
		for _, path := range group.reads {
			q.key = appendKey(q.key, subject.Values, path)
		}
		question := group.byKey[string(q.key)]
		if question == nil {
			values := group.selected.of(subject.Values).(Object)
			if within, isRead := group.selected[Plan]; isRead {
				values[Plan] = within.of(q.ofPlan)
			}
			question = group.ask(string(q.key), values)
		}
		question.about = append(question.about, &ref)
	}
}

// Join adds the subjects of other questions for the same policies, as if they had been added one by one.
func (q *Questions) Join(other *Questions) {
	for i, group := range q.groups {
		for _, question := range other.groups[i].asked {
			switch same := group.byKey[question.key]; {
			case same == nil:
				group.keep(question)
			case group.kind != "":
				same.about = append(same.about, question.about...)
			}
		}
	}
}

// All lists the questions.
func (q *Questions) All() (all []Question) {
	for _, question := range q.inOrder() {
		all = append(all, question.Question)
	}
	return all
}

func (q *Questions) inOrder() (all []*asked) {
	for _, group := range q.groups {
		all = append(all, group.asked...)
	}
	return all
}

func (g *questionGroup) ask(key string, values Object) *asked {
	encoded, _ := json.Marshal(values) // texts, numbers and switches always encode
	question := &asked{Question: Question{g.policies, encoded}, key: key}
	g.keep(question)
	return question
}

func (g *questionGroup) keep(question *asked) {
	g.asked = append(g.asked, question)
	g.byKey[question.key] = question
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
	case listedPart:
		return appendValue(key, found.given)
	case float64:
		key = strconv.AppendFloat(key, found, 'g', -1, 64)
	case bool:
		key = strconv.AppendBool(key, found)
	case Object:
		names := make([]string, 0, len(found))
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

// selection says what some paths lead to within a value: all of it if it is nil, or else some of its attributes.
type selection map[string]selection

// selectionOf takes paths that have all come to a value by their first depth steps.
func selectionOf(paths []Path, depth int) selection {
	endsHere := func(path Path) bool { return len(path.Steps) == depth && !path.OnlyNull }
	if slices.ContainsFunc(paths, endsHere) {
		return nil
	}
	byStep := func(path Path) (string, bool) {
		if len(path.Steps) == depth {
			return "", false
		}
		return path.Steps[depth], true
	}
	selected := selection{}
	for step, own := range core.Grouped(paths, byStep) {
		selected[step] = selectionOf(own, depth+1)
	}
	return selected
}

// of leaves of a value what is selected.
func (s selection) of(found any) any {
	object, isObject := found.(Object)
	if !isObject || s == nil {
		return found
	}
	kept := Object{}
	for step, within := range s {
		if inner, isThere := object[step]; isThere {
			kept[step] = within.of(inner)
		}
	}
	return kept
}
