package spec

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/value"
)

// The attributes of the blocks that stand for sections.
const (
	keyElements   = "elements"
	keyValue      = "value"
	keyDefinition = "definition"
)

// keyAfterFirst says that a template_section is about the sections that follow one which has a map, such as raw.
const keyAfterFirst = "after_first"

// inputParts are the attributes of a user_input after mandatory, in the order in which the server has them.
var inputParts = []string{"type", "description", "options", "default"}

// addSectionSchema adds template_section, and the blocks that stand for sections of one name.
func (r *blockReader) addSectionSchema(s schema, t kind.Texts) {
	s.blocks[string(core.SectionOther)] = func(written *hclsyntax.Block) { r.section(t, written) }
	for _, own := range t.Blocks {
		s.blocks[own.Name] = func(written *hclsyntax.Block) {
			if own.Section == core.UserInputs {
				r.userInput(written)
			} else {
				r.ownSection(own, written)
			}
		}
	}
}

// element is one key of a section, as a block gives it.
type element struct {
	key    string
	text   value.Value
	origin core.Origin
}

// elements reads a map of any keys.
func (r *blockReader) elements(a attribute) (all []element) {
	for _, entry := range r.givenEntries(a, "KEY = ...") {
		key := strings.ToUpper(entry.name)
		entry.name = a.name + "." + key
		text, ok := r.text(entry)
		switch {
		case !core.Key(key).IsStorable():
			r.invalid(entry.origin, kind.SpecErrorf("the server cannot store the key %.60q.", key).
				Fix("Use letters, digits and _, and start with neither a digit nor XML."))
		case slices.ContainsFunc(all, func(other element) bool { return other.key == key }):
			r.invalid(entry.origin, kind.SpecErrorf("%s is given twice.", entry.name).
				Fix("Remove one; the case of a key does not matter."))
		case ok:
			all = append(all, element{key, text, entry.origin})
		}
	}
	return all
}

// extra reads the keys that have no attribute. refusal gives the remedy for a key that is not free, or "".
func (r *blockReader) extra(a attribute, refusal func(key string) string) []element {
	return slices.DeleteFunc(r.elements(a), func(e element) bool {
		remedy := refusal(e.key)
		if remedy != "" {
			r.invalid(e.origin, kind.SpecErrorf("%s cannot have %s.", a.name, e.key).Fix("%s", remedy))
		}
		return remedy != ""
	})
}

// extraOfPart is extra for a part or a record, whose keys cannot hold secrets.
func (r *blockReader) extraOfPart(a attribute, extra *kind.Extra, fields []kind.Field) (all []element) {
	for _, e := range r.extra(a, func(key string) string { return extra.Refusal(fields, key) }) {
		text, fault := kind.ExtraText.Parse(kind.Typed(e.text))
		if e.text.IsSecret() {
			fault = kind.SpecErrorf("cannot be a secret").
				Fix("Keep secrets in the context, in tags or in a template_section.")
		}
		if fault != nil {
			r.invalid(e.origin, fault.Of(a.name+"."+e.key))
			continue
		}
		all = append(all, element{e.key, text, e.origin})
	}
	return all
}

// addSection adds one more section of a name, and says that the block gives all of that name. One without
// elements adds none, so that all can be removed. first is the place at which they start.
func (r *blockReader) addSection(name string, first int, elements []element, origin core.Origin) {
	place, isMet := r.sections[name]
	if !isMet {
		place = first
		r.add(core.WholeSection(name), value.Member, origin)
	}
	for _, e := range elements {
		r.add(core.SectionKey{Name: name, Place: place, Key: e.key}.Field(), e.text, e.origin)
	}
	r.sections[name] = place + min(len(elements), 1)
}

func (r *blockReader) section(t kind.Texts, written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	faults := r.failures
	var name string
	var elements []element
	s := newBlockSchema(written.Type)
	s.leavesOutNulls = true
	s.attributes["name"] = func(a attribute) {
		given, _ := r.value(a, kind.Word)
		name = strings.ToUpper(given.Reveal())
	}
	s.attributes[keyElements] = func(a attribute) { elements = append(elements, r.elements(a)...) }
	s.attributes[keyValue] = func(a attribute) {
		if text, ok := r.text(a); ok {
			elements = append(elements, element{"", text, a.origin})
		}
	}
	var isAfterFirst bool
	if t.FirstIsMap != nil {
		s.attributes[keyAfterFirst] = func(a attribute) {
			given, _ := r.value(a, kind.Boolean)
			isAfterFirst = given.IsTrue()
		}
	}
	r.noLabel(written)
	r.walk(written.Body, s)
	remedy, isReserved := t.Reserved[core.Key(name)]
	_, hasElements := written.Body.Attributes[keyElements]
	_, hasValue := written.Body.Attributes[keyValue]
	first := 0
	if isAfterFirst && t.FirstIsMap[name] != "" {
		isReserved = false
		first = 1
	}
	if own := t.BlockFor(name); own != nil {
		remedy = kind.UseAttribute(own.Name)
		isReserved = true
	}
	switch {
	case r.failures > faults:
	case !core.Key(name).IsStorable():
		r.invalid(origin, kind.SpecErrorf("this %s block needs a name that the server can store.", written.Type).
			Fix(`Give one such as name = "NIC_DEFAULT".`))
	case isReserved:
		r.invalid(origin, kind.SpecErrorf("%s cannot give %s.", written.Type, name).Fix("%s", remedy))
	case isAfterFirst && first == 0:
		r.invalid(origin, kind.SpecErrorf("%s is only for a section whose first has a map of its own.", keyAfterFirst).
			Fix("Remove it, and give all sections of that name."))
	case len(elements) > 0 || !hasElements && !hasValue:
		// A block whose values are all computed nulls says nothing, and so removes nothing.
		r.addSection(name, first, elements, origin)
	}
}

func (r *blockReader) ownSection(own kind.SectionBlock, written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	var elements []element
	s := newBlockSchema(written.Type)
	s.leavesOutNulls = true
	for _, key := range own.Keys {
		s.attributes[string(key)] = func(a attribute) {
			if text, ok := r.text(a); ok {
				elements = append(elements, element{key.ServerName(), text, a.origin})
			}
		}
	}
	s.attributes[kind.ExtraName] = func(a attribute) {
		elements = append(elements, r.extra(a, func(key string) string {
			if lower := strings.ToLower(key); slices.Contains(own.Keys, core.Key(lower)) {
				return "Use " + lower + "."
			}
			return ""
		})...)
	}
	r.noLabel(written)
	r.walk(written.Body, s)
	if own.Repeats && (len(elements) > 0 || len(written.Body.Attributes) == 0) {
		r.addSection(own.Section, 0, elements, origin)
		return
	}
	for _, e := range elements {
		r.add(core.SectionKey{Name: own.Section, Key: e.key}.Field(), e.text, e.origin)
	}
}

// userInput reads a block into the server's "M|type|description|options|default".
func (r *blockReader) userInput(written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	name, isNamed := r.label(written)
	parts := slices.Repeat([]string{core.UnsaidPart}, core.InputParts)
	var whole core.Wish[value.Value]
	// secretPart is the first part that is a secret.
	secretPart := len(parts)
	s := newBlockSchema(written.Type)
	s.leavesOutNulls = true
	s.attributes["mandatory"] = func(a attribute) {
		parts[0] = "O"
		if is, _ := r.value(a, kind.Boolean); is.IsTrue() {
			parts[0] = "M"
		}
	}
	for i, attributeName := range inputParts {
		s.attributes[attributeName] = func(a attribute) {
			text, _ := r.text(a)
			if text.IsSecret() {
				secretPart = min(secretPart, i+1)
			}
			if strings.Contains(text.Reveal(), "|") && i < len(inputParts)-1 {
				r.invalid(a.origin, kind.SpecErrorf("%s cannot hold a |.", a.name).Fix("Leave that out."))
			}
			parts[i+1] = text.Reveal()
		}
	}
	s.attributes[keyDefinition] = func(a attribute) {
		text, _ := r.text(a)
		whole = core.Want(text, a.origin)
	}
	s.attributes[kind.Delete.Name] = func(a attribute) {
		if deletes, _ := r.value(a, kind.Boolean); deletes.IsTrue() {
			whole = core.Want(value.Value{}, a.origin)
		}
	}
	r.walk(written.Body, s)
	key := core.SectionKey{Name: core.UserInputs, Key: strings.ToUpper(name)}
	definition := value.Plain(strings.Join(parts, "|"))
	if last := len(parts) - 1; secretPart == last {
		definition = value.Secret(parts[last]).WithPrefix(strings.Join(parts[:last], "|") + "|")
	} else if secretPart < last {
		definition = definition.Concealed()
	}
	if isNamed {
		r.add(key.Field(), whole.Or(definition), origin)
	}
}
