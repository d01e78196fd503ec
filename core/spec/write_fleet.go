package spec

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

func (w *writer) fleet(block plan.Block) {
	w.selector("match", block.Match)
	w.selector("except", block.Except)
	var after []string
	for _, first := range block.After {
		after = append(after, quoted(first.Name))
	}
	if len(after) > 0 {
		w.assign("after", "["+strings.Join(after, ", ")+"]")
	}
	if block.Rollout.Given {
		w.rollout(block.Rollout.Value)
	}
}

func (w *writer) selector(name string, selector *core.Selector) {
	if selector == nil {
		return
	}
	var terms, tags []string
	for _, term := range selector.Terms {
		var values []string
		for _, value := range term.Values {
			values = append(values, writtenScalar(kind.Scalar{Quoted: term.Name != core.PropertyID}, value))
		}
		list := "[" + strings.Join(values, ", ") + "]"
		if term.Name == core.PropertyTag {
			tags = append(tags, quoted(string(term.Key))+" = "+list)
		} else {
			terms = append(terms, term.Name+" = "+list)
		}
	}
	if len(tags) > 0 {
		terms = append(terms, selectorTags+" = { "+strings.Join(tags, ", ")+" }")
	}
	w.assign(name, "{ "+strings.Join(terms, ", ")+" }")
}

func (w *writer) rollout(rollout plan.Rollout) {
	w.open(string(core.KindRollout))
	for key, text := range core.Sorted(RolloutValues(rollout)) {
		w.assign(string(key), writtenScalar(kind.Scalar{Quoted: key == "revert_to"}, text))
	}
	w.close()
}
