package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/value"
	"oneplan/internal/textfile"

	hcljson "github.com/hashicorp/hcl/v2/json"
)

// Variable is a variable block, as far as a person needs it to give a value.
type Variable struct {
	Name, Description string
	// Type is as a spec writes it. It is empty if the variable takes anything.
	Type        string
	IsSensitive bool
	// HasDefault says that it needs no value, and IsInFile that a file of values has given the one that it has then.
	HasDefault, IsInFile bool
	// Default is that value as a person would type it. It is empty for a sensitive variable.
	Default string
}

// variable is a declaration with its value so far, which is cty.NilVal if it has none.
type variable struct {
	Variable
	in          *decoder
	origin      core.Origin
	wanted      cty.Type
	defaults    *typeexpr.Defaults
	validations []*hclsyntax.Block
	value       cty.Value
	// source is set in a module, where it says how a secret that was passed in can be read again.
	source value.Source
}

func (d *decoder) declareVariable(written *hclsyntax.Block) {
	name, isNamed := d.label(written)
	v := &variable{
		Variable: Variable{Name: name},
		in:       d,
		origin:   d.at(written.TypeRange),
		wanted:   cty.DynamicPseudoType,
	}
	s := newSchema("a variable block")
	s.attributes["type"] = v.readType
	s.attributes["description"] = func(a attribute) { v.Description = strings.Join(d.each(a, anyText), " ") }
	s.attributes["sensitive"] = func(a attribute) {
		isSensitive, ok := d.value(a, kind.Boolean)
		v.IsSensitive = isSensitive.IsTrue() || !ok
	}
	s.attributes["default"] = func(a attribute) {
		var ok bool
		keepDigits(a.expr, d.source)
		if v.value, ok = d.evaluate(a); !ok {
			v.value = cty.DynamicVal
		}
	}
	s.blocks["validation"] = func(inner *hclsyntax.Block) { v.validations = append(v.validations, inner) }
	d.walk(written.Body, s)
	switch earlier := d.variables[name]; {
	case !isNamed:
	case !hclsyntax.ValidIdentifier(name):
		d.invalid(v.origin, kind.SpecErrorf("a variable cannot be called %.60q.", name).
			Fix("Use letters, digits, _ and -, and start with a letter."))
	case earlier != nil:
		d.invalid(v.origin, declaredTwice("the variable "+name, earlier.origin))
	default:
		d.variables[name] = v
	}
}

func declaredTwice(what string, first core.Origin) *kind.SpecError {
	return kind.SpecErrorf("%s is also declared at %s.", what, first).Fix("Remove one, or rename it.")
}

func (v *variable) readType(a attribute) {
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(a.expr)
	if diagnostics.HasErrors() {
		v.in.invalid(a.origin, kind.SpecErrorf("that is no type.").
			Fix("Write one such as string, number, bool, list(string) or map(number), without quotes."))
		return
	}
	v.wanted = wanted
	v.defaults = defaults
	if wanted != cty.DynamicPseudoType {
		v.Type = typeexpr.TypeString(wanted)
	}
}

// readValues reads a file of values, in HCL or in JSON. They can use no function and no other variable.
func (d *decoder) readValues() {
	if !d.file.HasValues || d.failures > 0 {
		return
	}
	d.source = []byte(textfile.Decode(d.file.Data) + "\n")
	// Its blocks are not to be read as a spec's.
	defer func() { d.source = nil }()
	if !d.hasEnding(".json") {
		s := newSchema("a file of values")
		s.other = func(a attribute) { d.setValue(a.name, a.expr, a.origin) }
		for body := range d.bodies {
			d.walk(body, s)
		}
		return
	}
	file, diagnostics := hcljson.Parse(d.source, d.name)
	given, notFlat := file.Body.JustAttributes()
	if diagnostics = append(diagnostics, notFlat...); diagnostics.HasErrors() {
		d.invalid(d.at(*diagnostics[0].Subject), kind.SpecErrorf("%s.", lowerFirst(diagnostics[0].Summary)).
			Fix("A file of values in JSON is one object, with a key for each variable."))
	}
	for name, found := range core.Sorted(given) {
		d.setValue(name, found.Expr, d.at(found.NameRange))
	}
}

func (d *decoder) setValue(name string, expr hcl.Expression, origin core.Origin) {
	v := d.variables[name]
	if v == nil {
		d.invalid(origin, NoSuchVariable(name, slices.Sorted(maps.Keys(d.variables))))
		return
	}
	v.origin = origin
	keepDigits(expr, d.source)
	value, diagnostics := expr.Value(nil)
	if diagnostics.HasErrors() {
		d.invalid(origin, kind.SpecErrorf("%s is no plain value.", name).
			Fix("Put a text in double quotes, and use no function."))
		value = cty.DynamicVal
	}
	v.value = value
	v.IsInFile = true
}

// NoSuchVariable gives the fault of a value for a variable that is not among those declared.
func NoSuchVariable(name string, declared []string) *kind.SpecError {
	otherwise := "They have none."
	if len(declared) > 0 {
		otherwise = "They have " + core.Some(declared) + "."
	}
	return kind.SpecErrorf("the specs have no variable %.60q.", name).Fix("%s", kind.Suggest(name, declared, otherwise))
}

// setVariables gives each variable its value. One that has a fault is unknown, and so is all that depends on it.
func (n *namespace) setVariables() {
	all := slices.SortedFunc(maps.Values(n.variables), func(a, b *variable) int {
		return cmp.Or(cmp.Compare(a.origin.Source, b.origin.Source), cmp.Compare(a.origin.Line, b.origin.Line))
	})
	values := map[string]cty.Value{}
	for _, v := range all {
		value, fault := v.settle()
		if fault != nil {
			v.in.invalid(v.origin, fault)
			value = cty.DynamicVal
		}
		if v.IsSensitive {
			value = v.in.asSecret(value)
		}
		values[v.Name] = value
	}
	n.globals.Variables["var"] = cty.ObjectVal(values)
	for _, v := range all {
		for _, written := range v.validations {
			v.validate(written)
		}
	}
}

func (v *variable) settle() (cty.Value, *kind.SpecError) {
	access := v.in.access
	v.HasDefault = v.value != cty.NilVal
	if v.HasDefault && !v.IsSensitive && v.value.IsWhollyKnown() && !v.value.ContainsMarked() {
		v.Default = typedForm(v.value)
	}
	val := v.value
	if access.Variable != nil && v.in.call == nil {
		if text, isGiven := access.Variable(v.Variable); isGiven {
			var fault *kind.SpecError
			if val, fault = v.parse(text); fault != nil {
				return val, fault
			}
		}
	}
	switch {
	case val == cty.NilVal && v.in.call != nil:
		v.in.call.lacks(v.Name)
		return cty.DynamicVal, nil
	case val == cty.NilVal && access.ChecksOnly:
		return cty.DynamicVal, nil
	case val == cty.NilVal:
		return val, kind.SpecErrorf("the variable %s has no value.", v.Name).
			Fix("Give --var %s=VALUE or --var-file FILE, or set %s%[1]s.", v.Name, value.VariablePrefix)
	case v.wanted == cty.Number && isIDPlaceholder(val):
		// It stands for a number, and is a text until the object is looked up.
		return val, nil
	case v.defaults != nil:
		val = v.defaults.Apply(val)
	}
	val, err := convert.Convert(val, v.wanted)
	if err != nil {
		return val, v.unfit(err.Error())
	}
	return val, nil
}

// unfit gives the fault of a value that does not have the variable's type. detail can quote the value.
func (v *variable) unfit(detail string) *kind.SpecError {
	if v.IsSensitive || v.HasDefault && v.value.ContainsMarked() {
		detail = "the details are withheld, because it is sensitive"
	}
	fault := kind.SpecErrorf("the value of the variable %s is no %s: %s.", v.Name, cmp.Or(v.Type, "list or map"),
		detail)
	if v.wanted.IsPrimitiveType() {
		return fault.Fix("Give a %s.", v.Type)
	}
	return fault.Fix(`A list is written as ["a", "b"], and a map as { a = 1 }.`)
}

func typedForm(value cty.Value) string {
	if value.Type() == cty.String && !value.IsNull() {
		return value.AsString()
	}
	return string(hclwrite.TokensForValue(value).Bytes())
}

// parse reads a typed value. That is a text, unless the variable's type or its default says otherwise.
func (v *variable) parse(text string) (cty.Value, *kind.SpecError) {
	like := v.wanted
	if like == cty.DynamicPseudoType && v.HasDefault {
		like = v.value.Type()
	}
	if v.IsSensitive && value.Composed(text) != text {
		return cty.NilVal, kind.SpecErrorf("the variable %s %s.", v.Name, core.NotExact(text)).
			Fix("Give the secret in base64, and use a key that ends in _BASE64.")
	}
	if like.IsPrimitiveType() || like == cty.DynamicPseudoType {
		if value, err := convert.Convert(cty.StringVal(text), like); err == nil {
			return value, nil
		}
		return cty.StringVal(text), nil
	}
	expr, diagnostics := hclsyntax.ParseExpression([]byte(text), v.Name, hcl.InitialPos)
	keepDigits(expr, []byte(text))
	value, unevaluated := expr.Value(nil)
	if diagnostics = append(diagnostics, unevaluated...); diagnostics.HasErrors() {
		return value, v.unfit(lowerFirst(diagnostics[0].Summary))
	}
	return value, nil
}

func (v *variable) validate(written *hclsyntax.Block) {
	d := v.in
	holds := value.Bool(true)
	remedy := "Give another."
	s := newSchema("a validation block")
	s.attributes["condition"] = func(a attribute) {
		if value, ok := d.evaluate(a); ok {
			value, _ = value.UnmarkDeep()
			holds, _ = d.parse(a, kind.Boolean, literalOf(value))
		}
	}
	s.attributes["error_message"] = func(a attribute) { remedy = strings.Join(d.each(a, anyText), " ") }
	d.walk(written.Body, s)
	if holds == value.Bool(false) {
		d.invalid(d.at(written.TypeRange),
			kind.SpecErrorf("the variable %s cannot have that value.", v.Name).Fix("%s", remedy))
	}
}
