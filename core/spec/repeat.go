package spec

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
)

// The attributes that make several blocks of one.
const (
	keyForEach = "for_each"
	keyCount   = "count"
)

// mostFaultyInstances is after how many the others are not read: they tend to have the same faults.
const mostFaultyInstances = 5

// item is one of those that a block is repeated for. Both values are unknown if the collection is.
type item struct{ key, value cty.Value }

var unknownItem = item{cty.DynamicVal, cty.DynamicVal}

func (i item) object() cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"key": i.key, "value": i.value})
}

// instanceOf gives the name of a block's instance, as in desks["ann"].
func (i item) instanceOf(label string) string {
	if !i.key.IsKnown() {
		return ""
	}
	return fmt.Sprintf("%s[%.100s]", label, hclwrite.TokensForValue(i.key).Bytes())
}

// within reads with one more name in scope.
func (d *decoder) within(name string, value cty.Value, instance string, read func()) {
	scope := d.scope
	outer := d.instance
	d.scope = scope.NewChild()
	d.scope.Variables = map[string]cty.Value{name: value}
	d.instance = strings.Trim(outer+"."+instance, ".")
	read()
	d.scope = scope
	d.instance = outer
}

// atTop reads outside every loop, whatever is being read.
func (d *decoder) atTop(read func()) {
	scope := d.scope
	outer := d.instance
	d.scope = d.topScope
	d.instance = d.instanceName()
	read()
	d.scope = scope
	d.instance = outer
}

func (d *decoder) attributeOf(written *hclsyntax.Block, name string) (attribute, bool) {
	found := written.Body.Attributes[name]
	if found == nil {
		return attribute{}, false
	}
	return attribute{name, found.Expr, d.at(found.NameRange)}, true
}

// instances are those that one written block stands for.
type instances struct {
	// by is keyForEach or keyCount. It is empty for a block that is not repeated, which has one item without a key.
	by    string
	label string
	items []item
}

func (d *decoder) instancesOf(written *hclsyntax.Block) instances {
	all := instances{label: strings.Join(append([]string{written.Type}, written.Labels...), ".")}
	forEach, hasForEach := d.attributeOf(written, keyForEach)
	count, hasCount := d.attributeOf(written, keyCount)
	switch {
	case hasForEach && hasCount:
		d.invalid(count.origin, kind.SpecErrorf("a block has for_each or count, not both.").Fix("Remove one."))
		all.by = keyForEach
	case hasForEach:
		all.by = keyForEach
		all.items = d.keyedItems(forEach)
	case hasCount:
		all.by = keyCount
		all.items = d.countedItems(count)
	default:
		all.items = []item{{}}
	}
	return all
}

// in reads with each or count in scope, as one of the instances has that.
func (all instances) in(d *decoder, i item, read func()) {
	switch all.by {
	case keyForEach:
		d.within("each", i.object(), i.instanceOf(all.label), read)
	case keyCount:
		d.within(keyCount, cty.ObjectVal(map[string]cty.Value{"index": i.key}), i.instanceOf(all.label), read)
	default:
		read()
	}
}

// collect gives the value of the block from those of its instances: a map, a list or the only one.
func (all instances) collect(values []cty.Value) cty.Value {
	isUnknown := func(i item) bool { return !i.key.IsKnown() }
	switch {
	case len(values) < len(all.items), all.by != "" && slices.ContainsFunc(all.items, isUnknown):
		return cty.DynamicVal
	case all.by == "":
		return values[0]
	case all.by == keyCount:
		return cty.TupleVal(values)
	}
	byKey := map[string]cty.Value{}
	for n, i := range all.items {
		byKey[i.key.AsString()] = values[n]
	}
	return cty.ObjectVal(byKey)
}

// objects reads a block of a kind: once, or once for each item of its for_each or its count.
func (d *decoder) objects(def *kind.Def, written *hclsyntax.Block) {
	if written.Body.Attributes[keyForEach] == nil && written.Body.Attributes[keyCount] == nil {
		d.object(def, written)
		return
	}
	all := d.instancesOf(written)
	items := all.items
	origin := d.at(written.TypeRange)
	_, hasName := d.attributeOf(written, string(core.KeyName))
	if !hasName && isNamed(def) && (all.by == keyForEach || len(items) > 1) {
		d.invalid(origin, kind.SpecErrorf("a block with for_each or count needs a name for each %s.", def.Kind.Noun()).
			Fix(`Add name = each.key, or one such as "web-${count.index}".`))
		items = []item{unknownItem}
	}
	var previous *plan.Block
	d.repeat(origin, items, func(i item) {
		all.in(d, i, func() {
			block := d.object(def, written)
			if block != nil && previous != nil && block.Name == previous.Name && isNamed(def) &&
				reflect.DeepEqual(block.Settings, previous.Settings) {
				d.invalid(origin, kind.SpecErrorf("two instances of the block are the same %s, %.60q.",
					def.Kind.Noun(), block.Name).
					Fix("Make the name depend on each.key or count.index."))
			}
			previous = block
		})
	})
}

// isNamed reports whether the blocks of a kind have labels.
func isNamed(def *kind.Def) bool { return !def.Kind.IsSingle() && !def.HasNoName }

func (d *decoder) repeat(origin core.Origin, items []item, read func(item)) {
	if !d.admitsMore(len(items), origin) {
		return
	}
	faulty := 0
	for n, i := range items {
		if faulty == mostFaultyInstances {
			d.invalid(origin,
				kind.SpecErrorf("the block's other %s not read.", core.Count(len(items)-n, "instance")+" are").
					Fix("Correct these errors first."))
			return
		}
		before := len(d.findings)
		read(i)
		if len(d.findings) > before {
			faulty++
		}
	}
}

// collection gives the items of a list, a set or a map. They may hold secrets, and their keys may not.
func (d *decoder) collection(a attribute) (items []item, isMap bool) {
	value, ok := d.evaluate(a)
	switch {
	case !ok:
	case value.IsMarked():
		d.invalid(a.origin, kind.SpecErrorf("%s cannot be a secret, because its keys are shown.", a.name).
			Fix("Repeat over something else, and look the secrets up by each.key."))
	case value.IsNull() || !value.CanIterateElements():
		d.invalid(a.origin, kind.SpecErrorf("%s must be a map or a list.", a.name).
			Fix("For a number, use count or range()."))
	default:
		for key, element := range value.Elements() {
			items = append(items, item{key, element})
		}
		return items, !isList(value)
	}
	return []item{unknownItem}, true
}

// keyedItems takes each text of a list for its own key.
func (d *decoder) keyedItems(a attribute) []item {
	items, isMap := d.collection(a)
	if isMap {
		return items
	}
	seen := map[string]bool{}
	for n, i := range items {
		key, err := convert.Convert(i.value, cty.String)
		if err != nil || key.IsNull() || key.IsMarked() || seen[key.AsString()] {
			d.invalid(a.origin, kind.SpecErrorf("item %d of for_each is no plain text, or is there twice.", n+1).
				Fix("Give a map, as in { for row in local.rows : row.login => row }."))
			return []item{unknownItem}
		}
		seen[key.AsString()] = true
		items[n].key = key
	}
	return items
}

func (d *decoder) countedItems(a attribute) (items []item) {
	value, ok := d.value(a, kind.Whole(0))
	count := int(core.ParseNumber(value.Reveal()))
	if !ok || count > mostCounted {
		if ok {
			d.invalid(a.origin, kind.SpecErrorf("count is more than %d.",
				mostCounted).Fix("Split it into several plans."))
		}
		return []item{unknownItem}
	}
	for n := range count {
		items = append(items, item{key: cty.NumberIntVal(int64(n))})
	}
	return items
}

const mostCounted = 100_000

// dynamic reads the content of a dynamic block once for each item, as a block of the schema.
func (d *decoder) dynamic(written *hclsyntax.Block, outer schema) {
	origin := d.at(written.TypeRange)
	of, isNamed := d.label(written)
	var items []item
	var content *hclsyntax.Block
	iterator := of
	s := newSchema("a dynamic block")
	s.attributes[keyForEach] = func(a attribute) { items, _ = d.collection(a) }
	s.attributes["iterator"] = func(a attribute) { iterator = hcl.ExprAsKeyword(a.expr) }
	s.attributes["labels"] = func(attribute) {}
	s.blocks["content"] = func(inner *hclsyntax.Block) { content = inner }
	d.walk(written.Body, s)
	switch _, hasForEach := d.attributeOf(written, keyForEach); {
	case !isNamed:
	case outer.blocks[of] == nil:
		d.invalid(origin, kind.SpecErrorf("there is no block %q in %s.", of, outer.name).
			Fix("It can hold %s.", cmp.Or(core.List(slices.Sorted(maps.Keys(outer.blocks)), "and"), "none")))
	case !hasForEach || len(written.Body.Blocks) != 1 || content == nil || iterator == "":
		d.invalid(origin, kind.SpecErrorf("a dynamic block needs for_each and one content block.").
			Fix("Write dynamic %q { for_each = ...  content { ... } }, on several lines.", of))
	case len(items) == 0 && outer.wholeLists[of]:
		outer.blocks[of](&hclsyntax.Block{Type: of, Body: &hclsyntax.Body{}, TypeRange: written.TypeRange})
	default:
		d.repeat(origin, items, func(i item) {
			d.within(iterator, i.object(), i.instanceOf(of), func() {
				made := &hclsyntax.Block{Type: of, Body: content.Body, TypeRange: content.TypeRange}
				faults := d.failures
				if labels, hasLabels := d.attributeOf(written, "labels"); hasLabels {
					made.Labels = d.each(labels, kind.Word)
				}
				if d.failures == faults {
					outer.blocks[of](made)
				}
			})
		})
	}
}
