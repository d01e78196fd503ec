package spec

import (
	"bytes"
	"slices"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

type output struct {
	in      *decoder
	name    string
	origin  core.Origin
	written *hclsyntax.Block
}

func (d *decoder) declareOutput(written *hclsyntax.Block) {
	name, isNamed := d.label(written)
	origin := d.at(written.TypeRange)
	_, hasValue := d.attributeOf(written, "value")
	switch at := slices.IndexFunc(d.outputs, func(o output) bool { return o.name == name }); {
	case !isNamed:
		return
	case at >= 0:
		d.invalid(origin, declaredTwice("the output "+name, d.outputs[at].origin))
		return
	case !hasValue:
		d.invalid(origin, kind.SpecErrorf("an output needs its value.").Fix("Add value = ..."))
		return
	}
	d.outputs = append(d.outputs, output{d, name, origin, written})
}

// setOutputs gives the request those of the specs themselves.
func (l *loading) setOutputs(root *namespace) {
	if len(root.outputs) > 0 {
		l.gatherSecrets()
	}
	for _, o := range root.outputs {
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
	d.shown = a.expr
	value, ok := d.public(a)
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
	if bytes.Contains(encoded, []byte(latestStart)) {
		d.invalid(a.origin, misplacedPlaceholder(latestStart).Of(a.name))
		return
	}
	if d.request.Outputs.Values == nil {
		d.request.Outputs.Values = plan.OutputValues{}
	}
	d.request.Outputs.Values[o.name] = plan.Placeholders.ReplaceAllFunc(encoded, d.inRequest)
}

// inRequest gives a placeholder as the request has it, which lists only the objects that outputs are about.
func (l *loading) inRequest(placeholder []byte) []byte {
	at, key := plan.ReadPlaceholder(string(placeholder))
	if at >= len(l.objects) {
		return nil
	}
	if _, isListed := l.placeInRequest[at]; !isListed {
		l.placeInRequest[at] = len(l.request.Outputs.Objects)
		l.request.Outputs.Objects = append(l.request.Outputs.Objects, l.objects[at])
	}
	return []byte(plan.Placeholder(l.placeInRequest[at], key))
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
