package spec

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// outputs are the output blocks of all files, and the blocks that they refer to.
type outputs struct {
	all []output
	// used goes by the type of a block, and then by its label.
	used map[string]map[string]*usedBlock
}

type output struct {
	in      *decoder
	name    string
	origin  core.Origin
	written *hclsyntax.Block
}

// usedBlock is what the blocks of one type and label stand for. A nil usedBlock is one that no output refers to.
type usedBlock struct {
	isKeyed, isCounted bool
	keys               []cty.Value
	objects            []plan.OutputObject
	// isMet says that there is such a block, isUnknown that it could not be read whole, and isUnclear that several
	// blocks have the label and mean different objects.
	isMet, isUnknown, isUnclear bool
}

func (d *decoder) declareOutput(written *hclsyntax.Block) {
	name, isNamed := d.label(written)
	origin := d.at(written.TypeRange)
	value, hasValue := d.attributeOf(written, "value")
	switch at := slices.IndexFunc(d.outputs.all, func(o output) bool { return o.name == name }); {
	case !isNamed:
		return
	case at >= 0:
		d.invalid(origin, declaredTwice("the output "+name, d.outputs.all[at].origin))
		return
	case !hasValue:
		d.invalid(origin, kind.SpecErrorf("an output needs its value.").Fix("Add value = ..."))
		return
	}
	d.outputs.all = append(d.outputs.all, output{d, name, origin, written})
	for _, reference := range value.expr.Variables() {
		d.outputs.use(reference.RootName(), secondName(reference))
	}
}

func (o *outputs) use(of, label string) {
	def := kinds.Of(core.Kind(of))
	if def == nil || !isNamed(def) || def.List == nil {
		return
	}
	if o.used == nil {
		o.used = map[string]map[string]*usedBlock{}
	}
	if o.used[of] == nil {
		o.used[of] = map[string]*usedBlock{}
	}
	o.used[of][label] = &usedBlock{}
}

// watch gives where the objects of a block are to be noted.
func (o *outputs) watch(written *hclsyntax.Block, isKeyed, isCounted bool) *usedBlock {
	if len(written.Labels) != 1 || o.used[written.Type][written.Labels[0]] == nil {
		return nil
	}
	used := o.used[written.Type][written.Labels[0]]
	used.isUnclear = used.isUnclear || used.isMet && (isKeyed || isCounted || used.isKeyed || used.isCounted)
	used.isMet = true
	used.isKeyed = isKeyed
	used.isCounted = isCounted
	return used
}

// add takes the block that was read for a key. block is nil if it has a fault.
func (u *usedBlock) add(key cty.Value, block *plan.Block) {
	if u == nil {
		return
	}
	if block == nil || key != cty.NilVal && !key.IsKnown() {
		u.isUnknown = true
		return
	}
	object := plan.OutputObject{
		Kind:  block.Kind,
		Name:  block.Name,
		Owner: block.Get(core.KeyOwner).Value.Reveal(),
		ID:    block.Get(core.KeyID).Value.Reveal(),
	}
	if key == cty.NilVal && len(u.objects) > 0 {
		first := &u.objects[0]
		first.Owner = cmp.Or(first.Owner, object.Owner)
		first.ID = cmp.Or(first.ID, object.ID)
		u.isUnclear = u.isUnclear || first.Name != object.Name || first.Owner != cmp.Or(object.Owner, first.Owner) ||
			first.ID != cmp.Or(object.ID, first.ID)
		return
	}
	u.keys = append(u.keys, key)
	u.objects = append(u.objects, object)
}

// close is told how many instances the block has.
func (u *usedBlock) close(count int) {
	if u != nil && len(u.objects) < count {
		u.isUnknown = true
	}
}

// valueOf gives a block as outputs see it, and adds its objects to the request.
func (l *loading) valueOf(u *usedBlock) cty.Value {
	if u.isUnknown || u.isUnclear {
		return cty.DynamicVal
	}
	var values []cty.Value
	byKey := map[string]cty.Value{}
	for i, object := range u.objects {
		attributes := map[string]cty.Value{}
		for _, key := range kinds.Of(object.Kind).OutputKeys() {
			attributes[string(key)] = cty.StringVal(plan.Placeholder(len(l.request.Outputs.Objects), key))
		}
		attributes[string(core.KeyName)] = cty.StringVal(object.Name)
		l.request.Outputs.Objects = append(l.request.Outputs.Objects, object)
		values = append(values, cty.ObjectVal(attributes))
		if u.isKeyed {
			byKey[u.keys[i].AsString()] = values[i]
		}
	}
	switch {
	case u.isKeyed:
		return cty.ObjectVal(byKey)
	case u.isCounted:
		return cty.TupleVal(values)
	}
	return values[0]
}

func (l *loading) setOutputs() {
	for of, labels := range core.Sorted(l.outputs.used) {
		values := map[string]cty.Value{}
		for label, used := range core.Sorted(labels) {
			if used.isMet {
				values[label] = l.valueOf(used)
			}
		}
		l.globals.Variables[of] = cty.ObjectVal(values)
	}
	if len(l.outputs.all) > 0 {
		l.gatherSecrets()
	}
	for _, o := range l.outputs.all {
		s := newSchema("an output block")
		s.attributes["description"] = func(attribute) {}
		s.attributes["value"] = o.read
		s.hints = map[string]string{"sensitive": "An output is shown and stored, so it cannot hold a secret."}
		o.in.walk(o.written.Body, s)
	}
}

func (o output) read(a attribute) {
	d := o.in
	a.name = "the output " + o.name
	for _, reference := range a.expr.Variables() {
		if used := d.outputs.used[reference.RootName()][secondName(reference)]; used != nil && used.isUnclear {
			d.invalid(a.origin, kind.SpecErrorf("several %s blocks have the label %q, and mean different objects.",
				reference.RootName(), secondName(reference)).
				Fix("Give each a label of its own, and its name with name."))
		}
	}
	scope := d.scope
	d.scope = scope.NewChild()
	d.scope.Functions = guardPlaceholders(a.expr, scope.Functions)
	value, ok := d.public(a)
	d.scope = scope
	if !ok {
		return
	}
	if d.showsSecret(value) {
		d.invalid(a.origin, kind.SpecErrorf("%s holds a text that the specs also use as a secret.", a.name).
			Fix("An output is shown and stored. Leave the secret out, such as a table's column of passwords."))
		return
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		d.invalid(a.origin, kind.SpecErrorf("%s cannot be written as JSON: %v.", a.name, err))
		return
	}
	if d.request.Outputs.Values == nil {
		d.request.Outputs.Values = plan.OutputValues{}
	}
	d.request.Outputs.Values[o.name] = encoded
}

// gatherSecrets takes in the texts that are secrets by where they stand, such as a table's cell that is a password.
func (l *loading) gatherSecrets() {
	masked := l.request.Clone()
	masked.MaskSecrets(&core.Site{})
	for _, block := range masked.Blocks {
		for _, setting := range block.Settings {
			l.written = append(l.written, setting.Value.Secrets()...)
		}
	}
}

// showsSecret reports whether a text or a key within a value is one of those, or has a longer one in it.
func (l *loading) showsSecret(value cty.Value) bool {
	const shortestWithin = 4
	isShort := func(text string) bool { return len(text) < shortestWithin }
	within := finderOf(slices.DeleteFunc(slices.Clone(l.written), isShort))
	shows := func(text string) bool {
		return holdsSecret(within, text) || isShort(text) && text != "" && slices.Contains(l.written, text)
	}
	for path, inner := range cty.DeepValues(value) {
		if shows(literalOf(inner).Text) {
			return true
		}
		for _, step := range path {
			if key, isKey := step.(cty.GetAttrStep); isKey && shows(key.Name) {
				return true
			}
		}
	}
	return false
}

// carriers are the functions that pass their arguments on without looking into any text.
var carriers = strings.Fields(
	`concat element flatten format formatlist join keys length merge reverse slice tolist tomap
	tostring values`)

// guardPlaceholders keeps an expression from deciding anything by what is known only after the run. It gives the
// functions to use for it.
func guardPlaceholders(expr hclsyntax.Expression, functions map[string]function.Function) map[string]function.Function {
	// A visitor that gives no error cannot fail.
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		e, isBinary := node.(*hclsyntax.BinaryOpExpr)
		if isBinary && (e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual) {
			e.Op = &hclsyntax.Operation{Impl: refusingPlaceholders(e.Op.Impl), Type: e.Op.Type}
		}
		return nil
	})
	guarded := map[string]function.Function{}
	for name, plain := range functions {
		if !slices.Contains(carriers, name) {
			guarded[name] = refusingPlaceholders(plain)
		}
	}
	return guarded
}

func refusingPlaceholders(plain function.Function) function.Function {
	return function.New(&function.Spec{
		Params:   plain.Params(),
		VarParam: plain.VarParam(),
		Type:     plain.ReturnTypeForValues,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			for _, value := range cty.DeepValues(cty.TupleVal(args)) {
				if text, isText := textIn(value); isText && strings.Contains(text, plan.PlaceholderStart) {
					return cty.NilVal, kind.SpecErrorf(
						"what an object has is known only after the run, so it can only be shown.").
						Fix("Put it into a text, a list or a map as it is.")
				}
			}
			return plain.Call(args)
		},
	})
}
