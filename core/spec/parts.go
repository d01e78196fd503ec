package spec

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// part reads a block within a block.
func (r *blockReader) part(section core.Section, t kind.Part, written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	isOfSection := func(setting plan.Setting) bool { return setting.Field.Section == section }
	if t.By == kind.Once && slices.ContainsFunc(r.block.Settings, isOfSection) {
		r.invalid(origin, kind.SpecErrorf("the block has a %s already.",
			section).Fix("Put all that they say into one."))
		return
	}
	faults := r.failures
	start := len(r.block.Settings)
	s := r.partSchema(section, t)
	var of []core.Ref
	given := 0
	r.addIdentitySchema(s, t, &of, &given)
	if !t.IsLabelled {
		r.noLabel(written)
	} else if name, isNamed := r.label(written); isNamed {
		r.add(core.Field{Section: section, Key: t.Keys[0]}, value.Plain(value.Composed(name)), origin)
		delete(s.attributes, string(t.Keys[0]))
	}
	r.walk(written.Body, s)
	own := slices.Clone(r.block.Settings[start:])
	r.block.Settings = r.block.Settings[:start]

	if t.By == kind.ByKeys && r.failures > faults {
		return
	}
	if t.By == kind.ByKeys && given == 1 && len(own) == 0 {
		// A request knows a part only by a setting, and complete would remove one that it does not know.
		own = []plan.Setting{{
			Field: core.Field{Section: section, Key: core.KeyDelete},
			Value: value.Bool(false),
			Line:  origin.Line,
		}}
	}
	if t.By == kind.ByKeys && given == 0 {
		of = r.labelOfPart(section, t, own, origin)
		given = 1
	}
	if t.By == kind.ByIDOrName && given != 1 {
		r.invalid(origin, kind.SpecErrorf("this %s block must say which %s it means, in one way.", section,
			t.Of.Noun()).
			Fix("Give either id or name."))
	} else if given == 0 || len(of) > 0 {
		for _, setting := range own {
			setting.Field.Of = slices.Concat(of, setting.Field.Of)
			r.block.Settings = append(r.block.Settings, setting)
		}
	}
}

// partSchema reads a part's attributes into settings that do not say yet which part they are about.
func (r *blockReader) partSchema(section core.Section, t kind.Part) schema {
	s := newBlockSchema(string(section))
	s.leavesOutNulls = true
	read := func(a attribute) {
		field := core.Field{Section: section, Key: core.Key(a.name)}
		if set, isSet := r.def.Inner(field).Type.(kind.Members); isSet {
			r.members(field, set, a)
			return
		}
		scalar, _ := t.Scalar(field.Key)
		r.scalar(field, scalar, a)
	}
	for _, field := range t.Fields {
		if !field.Internal {
			s.attributes[field.Name] = read
		}
	}
	if t.Extra != nil {
		s.attributes[kind.ExtraName] = func(a attribute) {
			for _, e := range r.extraOfPart(a, t.Extra, t.Fields) {
				r.add(core.Field{Section: section, Key: core.Key(e.key)}, e.text, e.origin)
			}
		}
	}
	if t.Other != nil {
		s.other = read
	}
	return s
}

// labelOfPart gives what stands for a part that has no id, or nil if it has a fault.
func (r *blockReader) labelOfPart(
	section core.Section, t kind.Part, own []plan.Setting, origin core.Origin,
) []core.Ref {
	part := core.Field{Section: section, Of: []core.Ref{{Kind: t.Of, ID: core.NoID, Name: t.LabelFor(own)}}}
	keys := t.FoundBy()
	isOfPart := func(s plan.Setting) bool { return s.Field.IsIn(part) }
	first := slices.DeleteFunc(slices.Clone(r.block.Settings), func(s plan.Setting) bool { return !isOfPart(s) })
	switch {
	case part.Of[0].Name == "":
		r.invalid(origin, kind.SpecErrorf("this %s block must say which %s it means.", section, t.Of.Noun()).
			Fix("Give its %s.%s", keys, t.WithoutKeysHint()))
	case len(first) > 0 && t.MayRepeat(own) && t.MayRepeat(first):
		label := part.Of[0].Name
		for count := 2; slices.ContainsFunc(r.block.Settings, isOfPart); count++ {
			part.Of[0].Name = kind.RepeatedLabel(label, count)
		}
		return part.Of
	case len(first) > 0:
		r.invalid(origin, kind.SpecErrorf("the block has the %s %q already.", section, part.Of[0].Name).
			Fix("Put all that they say into one. If two are meant, tell them apart by %s.", keys))
	default:
		return part.Of
	}
	return nil
}

// partAsMap reads a part that is written as an attribute.
func (r *blockReader) partAsMap(section core.Section, t kind.Part, a attribute) {
	if isNull(a) {
		r.add(core.Field{Section: section, Key: core.Key(t.Fields[0].Name)}, value.Value{}, a.origin)
		return
	}
	s := r.partSchema(section, t)
	s.name = a.name
	for _, entry := range r.givenEntries(a, t.Fields[0].Name+" = ...") {
		if read := s.attributes[entry.name]; read != nil {
			read(entry)
		} else {
			r.unknown(s, entry.name, entry.origin)
		}
	}
}

// addIdentitySchema adds the attributes that say which part is meant. given counts those of them that are read.
func (r *blockReader) addIdentitySchema(s schema, t kind.Part, of *[]core.Ref, given *int) {
	add := func(name string, read func(attribute)) {
		s.attributes[name] = func(a attribute) {
			*given++
			read(a)
		}
	}
	if t.By == kind.ByKeys && !t.HasNoID || t.By == kind.ByIDOrName {
		add("id", func(a attribute) {
			given, ok := r.public(a)
			if !ok {
				return
			}
			if name, isOfBlock := r.named(literalOf(given), t.Of); isOfBlock {
				*of = append(*of, core.NameOrID{Name: name.Text}.Ref(t.Of))
			} else if id, ok := r.parse(a, kind.ObjectID, literalOf(given)); ok {
				*of = append(*of, core.Ref{Kind: t.Of, ID: core.ID(core.ParseNumber(id.Reveal()))})
			}
		})
	}
	if t.By == kind.ByIDOrName {
		add("name", func(a attribute) {
			if name, ok := r.value(a, kind.Word); ok {
				*of = append(*of, core.NameOrID{Name: name.Reveal()}.Ref(t.Of))
			}
		})
	}
	if t.By == kind.ByList {
		add(t.List, func(a attribute) {
			for _, named := range r.someOf(a, t.Without) {
				*of = append(*of, named.Ref(t.Of))
			}
		})
	}
}

// record adds one block to the list that all such blocks of the object give together. An empty block stands for no
// record, so that a list can be emptied.
func (r *blockReader) record(field *kind.Field, t kind.Records, written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	faults := r.failures
	record := value.Record{}
	spellings := value.Record{}
	s := newBlockSchema(written.Type)
	s.leavesOutNulls = true
	for _, inner := range t.Fields {
		s.attributes[inner.Name] = func(a attribute) {
			scalar := inner.Type.(kind.Scalar)
			literal, isGiven := r.literal(a, scalar)
			if !isGiven {
				return
			}
			// The id of a block goes under the attribute that takes a name, as network_id does under network.
			of := t.Refers[core.Key(a.name)]
			if name, isOfBlock := r.named(literal, of); isOfBlock && of != "" {
				record[core.Key(strings.TrimSuffix(a.name, "_id"))] = name.Text
			} else if value, ok := r.parse(a, scalar, literal); ok {
				record[core.Key(a.name)] = value.Reveal()
				spellings[core.Key(a.name)] = literal.Text
			}
		}
	}
	if t.Extra != nil {
		s.attributes[kind.ExtraName] = func(a attribute) {
			for _, e := range r.extraOfPart(a, t.Extra, t.Fields) {
				record[kind.RecordKey(core.Key(e.key))] = e.text.Reveal()
			}
		}
	}
	r.noLabel(written)
	r.walk(written.Body, s)
	if r.failures > faults {
		return
	}
	if !r.block.Get(core.Key(field.Name)).Given {
		r.add(field.Address(), value.Value{}, origin)
	}
	// A block whose values are all computed nulls is incomplete. It does not empty the list.
	if len(written.Body.Attributes) == 0 {
		return
	}
	record, fault := t.Complete(record)
	if fault != nil {
		r.invalid(origin, fault.Of("the "+field.Name))
		return
	}
	for _, key := range t.Spelled {
		record.Spell(key, spellings[key], record[key])
	}
	r.records[field.Name] = append(r.records[field.Name], record)
}

// closeRecords gives each list the records that have been read for it.
func (r *blockReader) closeRecords() {
	for i, setting := range r.block.Settings {
		if records := r.records[string(setting.Field.Key)]; records != nil && setting.Field.Section == "" {
			r.block.Settings[i].Value = value.WrittenRecords(records)
		}
	}
}
