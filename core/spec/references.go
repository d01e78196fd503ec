package spec

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/secret"
)

// An expression can refer to a block, as in network.lab.gateway. Only the attributes that it names are worked out,
// so two blocks can refer to each other. What a block does not give is a placeholder.

// address is the type and the label of a block.
type address struct{ of, label string }

func (a address) String() string { return a.of + "." + a.label }

// isReferable reports whether a word is the type of blocks that can be referred to.
func isReferable(word string) bool {
	def := kinds.Of(core.Kind(word))
	return word == blockModule || def != nil && isNamed(def) && def.List != nil
}

// mentionedIn gives the blocks that the files may refer to. It does not parse them, so that large specs without
// references are parsed only once. An empty label stands for all of a type.
func mentionedIn(files []*decoder) map[address]bool {
	const mostSearched = 20
	mentioned := map[address]bool{}
	for _, d := range files {
		for at, sign := range d.source {
			if sign != '.' && sign != '[' {
				continue
			}
			before := d.source[max(at-longestType, 0):at]
			of := before[bytes.LastIndexFunc(before, func(r rune) bool { return !isInName(r) && r != '.' })+1:]
			if !isReferable(string(of)) {
				continue
			}
			after := d.source[at+1:]
			label := after[:bytes.IndexFunc(after, func(r rune) bool { return !isInName(r) && r != '-' && r < 0x80 })]
			if sign == '[' {
				label = nil
			}
			mentioned[address{string(of), string(label)}] = true
		}
	}
	if len(mentioned) > mostSearched {
		return mentioned
	}
	// A text such as "vm.swappiness" names no block.
	maps.DeleteFunc(mentioned, func(a address, _ bool) bool {
		return a.label != "" && !slices.ContainsFunc(files, func(d *decoder) bool {
			return bytes.Contains(d.source, []byte(`"`+a.label+`"`)) ||
				bytes.Contains(d.source, []byte(" "+a.label+" {"))
		})
	})
	return mentioned
}

// longestType is more than the name of any type of block has letters.
const longestType = 40

func isInName(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// referredBlock is all blocks of one type and label.
type referredBlock struct {
	address
	def     *kind.Def
	written []writtenBlock
	// all are the instances of the first. objects has the place of each in loading.objects.
	all     *instances
	objects []int
	// isUnclear says that the blocks mean different objects.
	isUnclear bool
	// given holds each attribute's value in every instance, and values what valueFor has made.
	given      map[string][]cty.Value
	values     map[string]cty.Value
	isUnderWay map[string]bool
}

type writtenBlock struct {
	*hclsyntax.Block
	in *decoder
}

func (d *decoder) declareBlock(written *hclsyntax.Block) {
	if len(written.Labels) != 1 || !isReferable(written.Type) {
		return
	}
	at := address{written.Type, written.Labels[0]}
	if !d.mentioned[at] && !d.mentioned[address{of: at.of}] {
		return
	}
	if d.blocks[at] == nil {
		d.blocks[at] = &referredBlock{
			address:    at,
			def:        kinds.Of(core.Kind(at.of)),
			given:      map[string][]cty.Value{},
			values:     map[string]cty.Value{},
			isUnderWay: map[string]bool{},
		}
	}
	d.blocks[at].written = append(d.blocks[at].written, writtenBlock{written, d})
}

func (n *namespace) hasVariables() bool { return n.globals.Variables["var"] != cty.NilVal }

// isShadowed reports whether a loop has given its item that name.
func (d *decoder) isShadowed(name string) bool {
	for scope := d.scope; scope != d.topScope; scope = scope.Parent() {
		if _, has := scope.Variables[name]; has && scope.Functions == nil {
			return true
		}
	}
	return false
}

// scopeFor gives the scope with the blocks, the modules and the locals that an expression uses.
func (d *decoder) scopeFor(expr hclsyntax.Expression) *hcl.EvalContext {
	_, isLiteral := expr.(*hclsyntax.LiteralValueExpr)
	hasLocals := d.globals.Variables["local"] != cty.NilVal
	if isLiteral || !d.hasVariables() || hasLocals && !d.mayHavePlaceholders {
		return d.scope
	}
	guardComparisons(expr)
	used := map[string]map[string]cty.Value{}
	put := func(at address, value cty.Value) {
		if used[at.of] == nil {
			used[at.of] = map[string]cty.Value{}
		}
		used[at.of][at.label] = value
	}
	for at, attributes := range core.Grouped(usesIn(expr), func(u use) (address, bool) { return u.address, true }) {
		switch block := d.blocks[at]; {
		case d.isShadowed(at.of):
		case at.of == "local" && !hasLocals && d.locals[at.label] != nil:
			put(at, d.locals[at.label].settle())
		case at.of == blockModule && d.modules[at.label] != nil:
			put(at, d.modules[at.label].settle())
		case block != nil && block.identify():
			put(at, block.valueFor(attributes, expr == d.shown))
		}
	}
	scope := d.scope.NewChild()
	scope.Functions = d.guardedFunctions()
	scope.Variables = map[string]cty.Value{}
	for of, values := range used {
		scope.Variables[of] = cty.ObjectVal(values)
	}
	return scope
}

// use is one reference, with the steps that follow its label. An index that is computed is the empty step.
type use struct {
	address
	steps []string
}

func usesIn(expr hclsyntax.Expression) (uses []use) {
	// The steps after a computed index or a splat are no part of the reference before that.
	later := map[hcl.Range][]string{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics { // the visitor gives no error
		switch e := node.(type) {
		case *hclsyntax.RelativeTraversalExpr:
			if index, isIndex := e.Source.(*hclsyntax.IndexExpr); isIndex {
				later[index.Collection.Range()] = append([]string{""}, namesOfSteps(e.Traversal)...)
			}
		case *hclsyntax.SplatExpr:
			if each, hasSteps := e.Each.(*hclsyntax.RelativeTraversalExpr); hasSteps && each.Source == e.Item {
				later[e.Source.Range()] = append([]string{""}, namesOfSteps(each.Traversal)...)
			}
		}
		return nil
	})
	for _, reference := range expr.Variables() {
		if steps := slices.Concat(namesOfSteps(reference[1:]), later[reference.SourceRange()]); len(steps) > 0 {
			uses = append(uses, use{address{reference.RootName(), steps[0]}, steps[1:]})
		}
	}
	return uses
}

func namesOfSteps(traversal hcl.Traversal) (steps []string) {
	for _, step := range traversal {
		steps = append(steps, secondName(hcl.Traversal{nil, step}))
	}
	return steps
}

// once calls work, unless that is under way for the same name. It then reports the circle, and is false.
func (b *referredBlock) once(name string, work func()) bool {
	first := b.written[0]
	if b.isUnderWay[name] {
		first.in.atTop(func() {
			first.in.invalid(first.in.at(first.TypeRange), dependsOnItself(b.String()+"."+name))
		})
		return false
	}
	b.isUnderWay[name] = true
	work()
	b.isUnderWay[name] = false
	return true
}

// identify works out which objects the block stands for. It is false if several blocks disagree on that.
func (b *referredBlock) identify() bool {
	if b.all != nil {
		return !b.isUnclear
	}
	first := b.written[0]
	all := instances{by: keyForEach, items: []item{unknownItem}}
	b.once(keyForEach, func() { first.in.atTop(func() { all = first.in.instancesOf(first.Block) }) })
	b.all = &all
	isRepeated := func(w writtenBlock) bool {
		return w.Body.Attributes[keyForEach] != nil || w.Body.Attributes[keyCount] != nil
	}
	b.isUnclear = len(b.written) > 1 && (slices.ContainsFunc(b.written, isRepeated) || b.disagree())
	return !b.isUnclear
}

// disagree reports whether blocks that are not repeated give different names, owners or ids.
func (b *referredBlock) disagree() bool {
	return slices.ContainsFunc([]core.Key{core.KeyName, core.KeyOwner, core.KeyID}, func(key core.Key) bool {
		texts := map[string]bool{}
		for _, w := range b.written {
			w.in.atTop(func() { texts[knownText(b.read(w, string(key)))] = true })
		}
		delete(texts, "")
		return len(texts) > 1
	})
}

// knownText is empty for a value that is null, unknown or secret.
func knownText(value cty.Value) string {
	if value == cty.NilVal || value.IsMarked() || !value.IsKnown() {
		return ""
	}
	return literalOf(value).Text
}

// read gives what one written block says under a name, or cty.NilVal. Blocks within it are a list.
func (b *referredBlock) read(w writtenBlock, name string) cty.Value {
	value := w.in.valuesIn(w.Body, func(own string) bool { return own == name })[name]
	scalar, _ := b.def.Scalar(core.Field{Key: core.Key(name)})
	switch {
	case value == cty.NilVal && name == string(core.KeyName):
		return cty.StringVal(b.label)
	case value != cty.NilVal && scalar.Secret:
		return w.in.asSecret(value)
	}
	return value
}

// valuesIn works out those attributes and blocks of a body that are wanted. It leaves out each null.
func (d *decoder) valuesIn(body *hclsyntax.Body, isWanted func(string) bool) map[string]cty.Value {
	values := map[string]cty.Value{}
	for name, found := range core.Sorted(body.Attributes) {
		if !isWanted(name) {
			continue
		}
		keepDigits(found.Expr, d.source)
		value, ok := d.evaluate(attribute{name, found.Expr, d.at(found.NameRange)})
		if !ok {
			value = cty.DynamicVal
		}
		if !value.IsNull() {
			values[name] = d.withSecretKeysMarked(value)
		}
	}
	lists := map[string][]cty.Value{}
	s := newSchema("this block")
	add := func(inner *hclsyntax.Block) {
		all := d.valuesIn(inner.Body, func(string) bool { return true })
		lists[inner.Type] = append(lists[inner.Type], cty.ObjectVal(all))
	}
	for _, inner := range body.Blocks {
		switch name := nameOfBlock(inner); {
		case !isWanted(name):
		case inner.Type == name:
			add(inner)
		default:
			s.blocks[name] = add
			d.dynamic(inner, s)
		}
	}
	for name, list := range lists {
		values[name] = cty.TupleVal(list)
	}
	return values
}

// withSecretKeysMarked keeps what a map holds under a secret's key a secret, wherever another block puts it.
func (d *decoder) withSecretKeysMarked(given cty.Value) cty.Value {
	marked, _ := cty.Transform(given, func(path cty.Path, found cty.Value) (cty.Value, error) {
		if len(path) == 0 || !found.Type().IsPrimitiveType() {
			return found, nil
		}
		var key string
		switch step := path[len(path)-1].(type) {
		case cty.GetAttrStep:
			key = step.Name
		case cty.IndexStep:
			key = knownText(step.Key)
		}
		// A text such as $DB_PASSWORD only says where a template's secret comes from.
		text := knownText(found)
		if text == "" || strings.EqualFold(text, "$"+key) || !(secret.Keys{}).Holds(key, text) {
			return found, nil
		}
		return d.asSecret(found), nil
	})
	return marked
}

// nameOfBlock gives the type of a block or, for a dynamic one, of those that it makes.
func nameOfBlock(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// attribute gives what the spec says under a name in each instance. That is cty.NilVal where it says nothing.
func (b *referredBlock) attribute(name string) []cty.Value {
	if known, isKnown := b.given[name]; isKnown {
		return known
	}
	values := make([]cty.Value, len(b.all.items))
	isRead := b.once(name, func() {
		for n, i := range b.all.items {
			for _, w := range b.written {
				w.in.atTop(func() { b.all.in(w.in, i, func() { values[n] = overlaid(values[n], b.read(w, name)) }) })
			}
		}
		b.given[name] = values
	})
	if !isRead {
		return slices.Repeat([]cty.Value{cty.DynamicVal}, len(values))
	}
	return values
}

// overlaid joins what two blocks for one object say.
func overlaid(first, second cty.Value) cty.Value {
	switch {
	case first == cty.NilVal:
		return second
	case second == cty.NilVal || first.IsMarked() || second.IsMarked() || !first.IsKnown() || !second.IsKnown():
	case isMap(first) && isMap(second):
		both := map[string]cty.Value{}
		maps.Copy(both, first.AsValueMap())
		maps.Copy(both, second.AsValueMap())
		return cty.ObjectVal(both)
	case isList(first) && isList(second):
		return cty.TupleVal(slices.Concat(first.AsValueSlice(), second.AsValueSlice()))
	}
	return first
}

// names lists all that can be read of the block.
func (b *referredBlock) names() []string {
	names := append(kind.Strings(b.def.OutputKeys()), string(core.KeyName))
	for _, w := range b.written {
		names = slices.AppendSeq(names, maps.Keys(w.Body.Attributes))
		for _, inner := range w.Body.Blocks {
			names = append(names, nameOfBlock(inner))
		}
	}
	repeats := func(name string) bool { return name == keyForEach || name == keyCount }
	return slices.DeleteFunc(core.Distinct(names), repeats)
}

// valueFor gives the block with the attributes that some uses need. With showsCloud, each that the cloud can tell is
// a placeholder, also if the spec gives it.
func (b *referredBlock) valueFor(uses []use, showsCloud bool) cty.Value {
	at := 0
	if b.all.by != "" {
		at = 1
	}
	var wanted []string
	for _, u := range uses {
		if len(u.steps) > at && slices.Contains(b.names(), u.steps[at]) {
			wanted = append(wanted, u.steps[at])
		} else {
			wanted = append(wanted, b.names()...)
		}
	}
	wanted = core.Distinct(wanted)
	key := strings.Join(wanted, " ")
	if value, isKnown := b.values[key]; isKnown && !showsCloud {
		return value
	}
	objects := make([]map[string]cty.Value, len(b.all.items))
	for n := range objects {
		objects[n] = map[string]cty.Value{}
	}
	for _, name := range wanted {
		isInCloud := name != string(core.KeyName) && slices.Contains(b.def.OutputKeys(), core.Key(name))
		for n, value := range b.attribute(name) {
			if isInCloud && (showsCloud || value == cty.NilVal) {
				value = b.placeholder(n, core.Key(name))
			}
			if value != cty.NilVal {
				objects[n][name] = value
			}
		}
	}
	values := make([]cty.Value, len(objects))
	for n, object := range objects {
		values[n] = cty.ObjectVal(object)
	}
	value := b.all.collect(values)
	if !showsCloud {
		b.values[key] = value
	}
	return value
}

// placeholder stands for what the cloud has in an attribute of the instance at a place.
func (b *referredBlock) placeholder(instance int, key core.Key) cty.Value {
	l := b.written[0].in.loading
	if b.objects == nil {
		names := b.attribute(string(core.KeyName))
		owners := b.attribute(string(core.KeyOwner))
		ids := b.attribute(string(core.KeyID))
		for n := range names {
			b.objects = append(b.objects, len(l.objects))
			l.objects = append(l.objects, plan.OutputObject{
				Kind:  b.def.Kind,
				Name:  knownText(names[n]),
				Owner: knownText(owners[n]),
				ID:    knownText(ids[n]),
			})
		}
	}
	if l.objects[b.objects[instance]].Name == "" {
		return cty.DynamicVal
	}
	return cty.StringVal(plan.Placeholder(b.objects[instance], key))
}

func (n *namespace) isUnclear(reference hcl.Traversal) bool {
	block := n.blocks[address{reference.RootName(), secondName(reference)}]
	return block != nil && block.isUnclear
}

func (n *namespace) noSuchBlock(at address) *kind.SpecError {
	where := "the specs have"
	if n.call != nil {
		where = "the module has"
	}
	fault := kind.SpecErrorf("%s no block %s %.60q.", where, at.of, at.label)
	if at.of == blockModule {
		return fault.Fix("%s", kind.Suggest(at.label, slices.Sorted(maps.Keys(n.modules)), "Check its label."))
	}
	return fault.Fix("A block is named by its label. For an object that has no block, give its name in quotes.")
}
