package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// literalOf gives an evaluated value as the types of the tables take it.
func literalOf(val cty.Value) kind.Literal {
	switch {
	case val.IsNull():
		return kind.Literal{Form: kind.FormNull}
	case val.Type() == cty.String:
		return kind.Literal{Text: strings.TrimSpace(val.AsString())}
	case val.Type() == cty.Bool:
		return kind.Literal{Text: strconv.FormatBool(val.True()), Form: kind.FormBool}
	case val.Type() == cty.Number:
		n, _ := val.AsBigFloat().Float64()
		return kind.Literal{Text: value.Number(n), Form: kind.FormNumber}
	}
	return kind.Literal{Form: kind.FormOther}
}

func (d *decoder) parse(a attribute, t kind.Scalar, literal kind.Literal) (value.Value, bool) {
	if t.Refers != "" || t.OrID {
		literal, _ = d.named(literal, t.Refers)
	}
	value, fault := t.Parse(literal)
	if fault = cmp.Or(misplacedPlaceholder(literal.Text), fault); fault != nil {
		d.invalid(a.origin, fault.Of(a.name))
	}
	return value, fault == nil
}

// value reads an attribute that is no secret.
func (d *decoder) value(a attribute, t kind.Scalar) (value.Value, bool) {
	val, ok := d.public(a)
	if !ok {
		return value.Value{}, false
	}
	return d.parse(a, t, literalOf(val))
}

// literal reads an attribute of a block.
func (d *decoder) literal(a attribute, t kind.Scalar) (_ kind.Literal, isGiven bool) {
	val, ok := d.public(a)
	switch {
	case !ok:
		return kind.Literal{}, false
	case t.MapKeys != nil && isMap(val):
		return d.mapLiteral(a, t.MapKeys, func(entry attribute) (value.Value, bool) { return d.value(entry, anyText) })
	case t.IsList && isList(val):
		return kind.Literal{Text: strings.Join(d.each(a, anyText), ",")}, true
	}
	return literalOf(val), true
}

func (d *decoder) mapLiteral(
	a attribute, keys []string, read func(attribute) (value.Value, bool),
) (_ kind.Literal, isGiven bool) {
	texts := make([]string, len(keys))
	for _, entry := range d.givenEntries(a, keys[0]+" = ...") {
		at := slices.Index(keys, entry.name)
		if at < 0 {
			d.invalid(entry.origin, kind.SpecErrorf("there is no %q in %s.", entry.name, a.name).
				Fix("%s", kind.Suggest(entry.name, keys, "It can hold "+core.List(keys, "and")+".")))
			return kind.Literal{}, false
		}
		value, _ := read(entry)
		texts[at] = value.Reveal()
	}
	return kind.Literal{Text: strings.TrimSpace(strings.Join(texts, " "))}, true
}

func isMap(value cty.Value) bool {
	return !value.IsNull() && (value.Type().IsObjectType() || value.Type().IsMapType())
}

func isList(value cty.Value) bool {
	t := value.Type()
	return !value.IsNull() && (t.IsTupleType() || t.IsListType() || t.IsSetType())
}

// each reads one value, or a list of them.
func (d *decoder) each(a attribute, t kind.Scalar) (all []string) {
	value, ok := d.public(a)
	if !ok {
		return nil
	}
	items := []cty.Value{value}
	if isList(value) {
		items = value.AsValueSlice()
	}
	for _, item := range items {
		if parsed, ok := d.parse(a, t, literalOf(item)); ok {
			all = append(all, parsed.Reveal())
		}
	}
	return all
}

// namesOrIDs reads a list of names and ids.
func (d *decoder) namesOrIDs(a attribute) (all []core.NameOrID) {
	value, ok := d.public(a)
	if !ok {
		return nil
	}
	if !isList(value) {
		d.invalid(a.origin, kind.SpecErrorf("%s must be a list.", a.name).Fix(`Write %s = ["NAME", ...].`, a.name))
		return nil
	}
	item := attribute{name: "an item of " + a.name, origin: a.origin}
	for _, written := range value.AsValueSlice() {
		literal := literalOf(written)
		if parsed, ok := d.parse(item, kind.NameOrIDOf(""), literal); ok {
			wish := kind.Wish{
				Setting: plan.Setting{Value: parsed, IsID: literal.Form == kind.FormNumber},
				Origin:  a.origin,
			}
			all = append(all, wish.Names())
		}
	}
	return all
}

// someOf reads a list that cannot be empty. without completes "leave it out to ...".
func (d *decoder) someOf(a attribute, without string) []core.NameOrID {
	faults := d.failures
	all := d.namesOrIDs(a)
	if len(all) == 0 && d.failures == faults {
		d.invalid(a.origin, kind.SpecErrorf("%s cannot be empty.", a.name).
			Fix("Name some, or leave it out to %s.", without))
	}
	return all
}

// paddedNumber is one that would lose digits as a number, such as 1.10 and 007.
var paddedNumber = regexp.MustCompile(`^(0\d+(\.\d+)?|\d+\.\d*0)$`)

// keepDigits makes texts of such numbers in an expression, because it is not known yet what they will be used for.
// Where a number is wanted, the text is read as one.
func keepDigits(expr hcl.Expression, source []byte) {
	node, isNative := expr.(hclsyntax.Node)
	if !isNative {
		return
	}
	_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
		literal, isLiteral := node.(*hclsyntax.LiteralValueExpr)
		if isLiteral && literal.Val.Type() == cty.Number {
			if written := literal.Range().SliceBytes(source); paddedNumber.Match(written) {
				literal.Val = cty.StringVal(string(written))
			}
		}
		return nil
	})
}
