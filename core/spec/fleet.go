package spec

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/value"
)

func (r *blockReader) addFleetSchema(s schema) {
	s.attributes["match"] = func(a attribute) { r.block.Match = r.selector(a) }
	s.attributes["except"] = func(a attribute) { r.block.Except = r.selector(a) }
	s.attributes["after"] = func(a attribute) {
		for _, other := range r.each(a, kind.Word) {
			r.block.After = append(r.block.After, core.NameOrID{Name: other, Origin: a.origin})
		}
	}
	s.blocks[string(core.KindRollout)] = func(inner *hclsyntax.Block) {
		if earlier := r.block.Rollout; earlier.Given {
			r.invalid(r.at(inner.TypeRange), kind.SpecErrorf("the %s block has a rollout at line %d already.",
				r.def.Fleet,
				earlier.Origin.Line).Fix("Remove one."))
		}
		r.block.Rollout = r.rollout(inner)
	}
}

// admitsFleet reports whether a fleet's block says which objects it means, and is not one too many.
func (r *blockReader) admitsFleet() bool {
	r.counts.fleets++
	switch {
	case r.block.Match == nil:
		r.invalid(r.block.Origin, kind.SpecErrorf("this %s block must say which %ss it means.", r.def.Fleet,
			r.def.Kind.Noun()).Fix(`Add match = { name = "web-*" }, for one.`))
	case r.counts.fleets > maxFleets:
		r.invalid(r.block.Origin, kind.SpecErrorf("the specs have more than %d %s blocks.", maxFleets, r.def.Fleet).
			Fix("Split them into several plans."))
	default:
		return true
	}
	return false
}

const selectorTags = "tags"

// selector refuses whatever is empty: it would select everything.
func (r *blockReader) selector(a attribute) *core.Selector {
	selector := &core.Selector{Origin: a.origin}
	faults := r.failures
	requireSome := func(of attribute, count int) {
		if count == 0 && r.failures == faults {
			r.invalid(of.origin, kind.SpecErrorf("%s cannot be empty.", of.name).
				Fix(`Say which %ss; for all of them, write name = "*".`, r.def.Kind.Noun()))
		}
	}
	seen := map[core.Property]bool{}
	add := func(of attribute, term core.Term) {
		if seen[term.Property] {
			r.invalid(of.origin, kind.SpecErrorf("%s is given twice.", of.name).Fix("For any of several, give a list."))
		}
		seen[term.Property] = true
		selector.Terms = append(selector.Terms, term)
		requireSome(of, len(term.Values))
	}
	for _, entry := range r.entries(a, `name = "web-*"`) {
		key := entry.name
		entry.name = a.name + "." + key
		at := slices.IndexFunc(r.def.Selects, func(s kind.Selectable) bool { return s.Name == key })
		switch {
		case at >= 0:
			by := r.def.Selects[at]
			add(entry, core.Term{
				Property: core.Property{Name: key},
				Values:   r.each(entry, by.Type),
				Patterns: by.Patterns,
			})
		case key == selectorTags:
			tags := r.entries(entry, `TEAM = "blue"`)
			for _, tag := range tags {
				property := core.Property{Name: core.PropertyTag, Key: core.Key(strings.ToUpper(tag.name))}
				tag.name = entry.name + "." + tag.name
				add(tag, core.Term{Property: property, Values: r.tagValues(tag)})
			}
			requireSome(entry, len(tags))
		default:
			known := r.selectorKeys()
			r.invalid(entry.origin, kind.SpecErrorf("there is no %q in %s.", key, a.name).
				Fix("%s", kind.Suggest(key, known, "It can hold "+core.List(known, "and")+".")))
		}
	}
	requireSome(a, len(selector.Terms))
	r.isUnclear = r.isUnclear || r.failures > faults
	return selector
}

func (r *blockReader) selectorKeys() (keys []string) {
	for _, by := range r.def.Selects {
		keys = append(keys, by.Name)
	}
	return append(keys, selectorTags)
}

// tagValues keeps the digits of a number, as tags does.
func (d *decoder) tagValues(a attribute) (values []string) {
	items := []hclsyntax.Expression{a.expr}
	if list, isList := a.expr.(*hclsyntax.TupleConsExpr); isList {
		items = list.Exprs
	}
	for _, item := range items {
		val, ok := d.text(attribute{a.name, item, a.origin})
		if ok && (val.IsAbsent() || val.IsSecret()) {
			d.invalid(a.origin, kind.SpecErrorf("%s cannot be null or a secret.", a.name).Fix("Give the tag's value."))
		} else if ok {
			values = append(values, value.AsStored(val.Reveal()))
		}
	}
	return values
}
