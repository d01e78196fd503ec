package spec

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
)

// part reads a block within a block.
func (r *blockReader) part(section core.Section, t kind.Part, written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	isOfSection := func(setting core.Setting) bool { return setting.Field.Section == section }
	if t.By == kind.Once && slices.ContainsFunc(r.block.Settings, isOfSection) {
		r.invalid(origin, kind.Faultf("the block has a %s already.", section).Fix("Put all that they say into one."))
		return
	}
	s := newSchema("a " + written.Type + " block")
	var values []core.Setting
	read := func(a attribute) {
		scalar, _ := t.Scalar(core.Key(a.name))
		if value, ok := r.value(a, scalar); ok {
			values = append(values, core.Setting{
				Field: core.Field{Section: section, Key: core.Key(a.name)},
				Value: value,
				Line:  a.origin.Line,
			})
		}
	}
	for _, field := range t.Fields {
		s.attributes[field.Name] = read
	}
	if t.Other != nil {
		s.other = read
	}
	var of []core.Ref
	given := r.addIdentitySchema(s, t, written, &of)
	isUnlabelled := r.noLabel(written)
	r.walk(written.Body, s)

	switch {
	case !isUnlabelled:
	case t.By == kind.ByID && given == 0:
		r.invalid(origin, kind.Faultf("a %s block must say which %s it means.", section, t.Of.Noun()).
			Fix("Add its id, as in id = 0."))
	case t.By == kind.ByIDOrName && given != 1:
		r.invalid(origin, kind.Faultf("a %s block must say which %s it means, in one way.", section, t.Of.Noun()).
			Fix("Give either id or name."))
	case given == 0 || len(of) > 0:
		for _, setting := range values {
			setting.Field.Of = of
			r.block.Settings = append(r.block.Settings, setting)
		}
	}
}

// addIdentitySchema adds the attributes that say which part is meant, and counts those of them that the block has.
func (r *blockReader) addIdentitySchema(s schema, t kind.Part, written *hclsyntax.Block, of *[]core.Ref) (given int) {
	add := func(name string, read func(attribute)) {
		s.attributes[name] = read
		if written.Body.Attributes[name] != nil {
			given++
		}
	}
	if t.By == kind.ByID || t.By == kind.ByIDOrName {
		add("id", func(a attribute) {
			if id, ok := r.value(a, kind.ObjectID); ok {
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
	return given
}

// record adds one block to the list that all such blocks of the object give together. An empty block stands for no
// record, so that a list can be emptied.
func (r *blockReader) record(field *kind.Field, t kind.Records, written *hclsyntax.Block) {
	origin := r.at(written.TypeRange)
	faults := len(r.findings)
	record := core.Record{}
	s := newSchema("a " + written.Type + " block")
	for _, inner := range t.Fields {
		s.attributes[inner.Name] = func(a attribute) {
			if value, ok := r.value(a, inner.Type.(kind.Scalar)); ok {
				record[core.Key(a.name)] = value.Reveal()
			}
		}
	}
	r.noLabel(written)
	r.walk(written.Body, s)
	if len(r.findings) > faults {
		return
	}
	if !r.block.Get(core.Key(field.Name)).Given {
		r.add(field.Address(), core.Value{}, origin)
	}
	if len(record) == 0 {
		return
	}
	record, fault := t.Complete(record)
	if fault != nil {
		r.invalid(origin, fault.Of("the "+field.Name))
		return
	}
	r.records[field.Name] = append(r.records[field.Name], record)
}

// closeRecords gives each list the records that have been read for it.
func (r *blockReader) closeRecords() {
	for i, setting := range r.block.Settings {
		if records := r.records[string(setting.Field.Key)]; records != nil && setting.Field.Section == "" {
			r.block.Settings[i].Value = core.Records(records)
		}
	}
}
