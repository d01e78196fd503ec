package spec

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// blockReader reads one block of a kind, by that kind's table.
type blockReader struct {
	*decoder
	def   *kind.Def
	block plan.Block
	// isUnclear says that a fault leaves it open which object is meant. Looking for it would add a false complaint.
	isUnclear bool
	// records holds those of each list, by its name.
	records map[string][]value.Record
	// sections counts those of each name that have been read.
	sections map[string]int
}

// object reads the block of one object, or of a fleet. It gives nil if it is unclear what that means.
func (d *decoder) object(def *kind.Def, written *hclsyntax.Block) *plan.Block {
	r := &blockReader{decoder: d, def: def, block: plan.Block{Kind: def.Kind, Origin: d.at(written.TypeRange)}}
	r.records = map[string][]value.Record{}
	r.sections = map[string]int{}
	isFleet := written.Type == def.Fleet
	faults := d.failures
	var hasItsLabel bool
	if isNamed(def) {
		r.block.Name, hasItsLabel = d.label(written)
	} else {
		hasItsLabel = d.noLabel(written)
	}
	d.walk(written.Body, r.schema(written, isFleet))
	r.closeRecords()
	if isFleet && !r.admitsFleet() || r.isUnclear {
		return nil
	}
	if def.Read != nil {
		if fault := def.Read(&r.block); fault != nil {
			// A value that is unknown would be taken for one that is left out.
			if d.failures == faults || !d.access.ChecksOnly {
				d.invalid(r.block.Origin, fault)
			}
			return nil
		}
	}
	if !hasItsLabel {
		return nil
	}
	d.request.Blocks = append(d.request.Blocks, r.block)
	return &r.block
}

func (r *blockReader) schema(written *hclsyntax.Block, isFleet bool) schema {
	s := newBlockSchema(written.Type)
	s.hints = r.def.Hints
	s.leavesOutNulls = true
	s.wholeLists = map[string]bool{}
	// These have been read before.
	s.attributes[keyForEach] = func(attribute) {}
	s.attributes[keyCount] = func(attribute) {}
	if isNamed(r.def) {
		s.attributes[string(core.KeyName)] = r.readName
	}
	for i := range r.def.Fields {
		field := &r.def.Fields[i]
		if field.Internal || field.Command || isFleet && field.OwnOnly {
			continue
		}
		if t, _ := field.Type.(kind.Texts); t.HasPaths {
			r.addSectionSchema(s, t)
			continue
		}
		switch t := field.Type.(type) {
		case kind.Part:
			if t.IsMap {
				s.attributes[field.Name] = func(a attribute) { r.partAsMap(core.Section(field.Name), t, a) }
			} else {
				s.blocks[field.Name] = func(inner *hclsyntax.Block) { r.part(core.Section(field.Name), t, inner) }
			}
		case kind.Records:
			s.wholeLists[field.Name] = true
			s.blocks[field.Name] = func(inner *hclsyntax.Block) { r.record(field, t, inner) }
		default:
			s.attributes[field.SpecName()] = func(a attribute) { r.attribute(field, a) }
		}
	}
	if isFleet {
		r.addFleetSchema(s)
	}
	return s
}

func (r *blockReader) readName(a attribute) {
	name, ok := r.value(a, kind.Word)
	r.block.Name = name.Reveal()
	r.isUnclear = r.isUnclear || !ok
}

func (r *blockReader) add(field core.Field, value value.Value, origin core.Origin) *plan.Setting {
	r.block.Settings = append(r.block.Settings, plan.Setting{Field: field, Value: value, Line: origin.Line})
	return &r.block.Settings[len(r.block.Settings)-1]
}

func (r *blockReader) attribute(field *kind.Field, a attribute) {
	faults := r.failures
	section := core.Section(field.Name)
	switch t := field.Type.(type) {
	case kind.Scalar:
		r.scalar(field.Address(), t, a)
	case kind.Texts:
		r.texts(section, t, a)
	case kind.Members:
		r.members(core.Field{Section: section}, t, a)
	case kind.Items:
		r.items(section, t, a)
	case kind.References:
		for _, named := range r.someOf(a, t.Without) {
			r.add(core.Field{Section: section, Of: []core.Ref{named.Ref(t.Kind)}}, value.Member, a.origin)
		}
	}
	if field.Identifies && r.failures > faults {
		r.isUnclear = true
	}
}

func (r *blockReader) scalar(field core.Field, t kind.Scalar, a attribute) {
	if t.Secret {
		r.add(field, r.secret(a), a.origin)
		return
	}
	if t.TakesSecret && r.holdsSecret(a) {
		r.secretScalar(field, t, a)
		return
	}
	literal, isGiven := r.literal(a, t)
	if !isGiven {
		return
	}
	pattern, isLatest := strings.CutPrefix(literal.Text, latestStart)
	if isLatest && t.OrID && kinds.Of(t.Refers).IsReady != nil {
		if parsed, ok := r.parse(a, t, kind.Literal{Text: pattern}); ok {
			r.add(field, parsed, a.origin).Latest = parsed.Reveal()
		}
		return
	}
	if parsed, ok := r.parse(a, t, literal); ok {
		r.add(field, parsed, a.origin).IsID = t.OrID && literal.Form == kind.FormNumber
	}
}

// secret gives a sealed value for one that has a fault: the block still gives one,
// and that may be what creates its object.
func (r *blockReader) secret(a attribute) value.Value {
	marked, ok := r.evaluate(a)
	if ok && marked.RawEquals(generatedPassword) {
		return value.Sealed().From(value.Source{Generated: true})
	}
	var val value.Value
	if ok {
		val, ok = r.textOf(a, marked)
	}
	if ok && val.Reveal() == "" {
		r.invalid(a.origin, kind.SpecErrorf("%s cannot be empty or null.", a.name).
			Fix("Leave it out; an existing %s stays in any case.", a.name))
	}
	if val.Reveal() == "" {
		return value.Sealed()
	}
	return val.Concealed()
}

// secretScalar reads a value that holds a secret, for a type that takes one.
func (r *blockReader) secretScalar(field core.Field, t kind.Scalar, a attribute) {
	marked, ok := r.evaluate(a)
	if !ok {
		return
	}
	// Of a map, the values stand between blanks.
	if whole, _ := marked.Unmark(); t.MapKeys != nil && isMap(whole) {
		literal, isGiven := r.mapLiteral(a, t.MapKeys, r.text)
		if !isGiven {
			return
		}
		marked = cty.StringVal(literal.Text).Mark(secretMark{})
	}
	secret, ok := r.textOf(a, marked)
	if !ok {
		return
	}
	value, fault := parseSecret(t, secret)
	if fault != nil {
		r.invalid(a.origin, fault.Of(a.name))
		return
	}
	r.add(field, value, a.origin)
}

var leadingNumber = regexp.MustCompile(`^\d+`)

// parseSecret keeps a value secret. The number with which the text of a map starts, such as a port, stays visible.
func parseSecret(t kind.Scalar, secret value.Value) (value.Value, *kind.SpecError) {
	parsed, fault := t.Parse(kind.Typed(secret))
	if fault != nil || t.MapKeys == nil {
		return value.Secret(parsed.Reveal()).From(secret.Source()), fault
	}
	number := leadingNumber.FindString(parsed.Reveal())
	return value.Secret(strings.TrimPrefix(parsed.Reveal(), number)).WithPrefix(number), nil
}

// texts reads a map, in which null removes a key. For a map with fixed keys, null in its place removes them all.
func (r *blockReader) texts(section core.Section, t kind.Texts, a attribute) {
	if isNull(a) && t.Keys != nil {
		for _, key := range t.Keys {
			r.add(core.Field{Section: section, Key: key}, value.Value{}, a.origin)
		}
		return
	}
	lines := map[core.Key]int{}
	for _, entry := range r.givenEntries(a, "KEY = ...") {
		key := t.Fold(entry.name)
		question := t.Misspells(entry.name)
		entry.name = a.name + "." + string(key)
		if line, isRepeated := lines[key]; isRepeated {
			r.invalid(entry.origin, kind.SpecErrorf("%s is also given at line %d.", entry.name, line).
				Fix("Remove one; the case of a key does not matter."))
			continue
		}
		value, ok := r.text(entry)
		if !ok {
			continue
		}
		lines[key] = entry.origin.Line
		if question != "" {
			r.invalid(entry.origin, kind.SpecErrorf("%s is not one of the usual keys.", entry.name).
				Fix("%s If you mean this very key, write it in upper case.", question))
			continue
		}
		r.add(core.Field{Section: section, Key: key}, value, entry.origin)
	}
}
