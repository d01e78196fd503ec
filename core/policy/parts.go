package policy

import (
	"encoding/json"
	"maps"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
)

// listedPart is one of several blocks of a sort, such as a disk. It holds only the attributes that it has, because most
// parts are compared and never sent.
type listedPart struct {
	given  Object
	fields []kind.Field
}

// whole has every attribute, so that a policy can ask for one that the part lacks.
func (p listedPart) whole() Object {
	part := emptyPart(p.fields)
	maps.Copy(part, p.given)
	return part
}

// MarshalJSON implements json.Marshaler.
func (p listedPart) MarshalJSON() ([]byte, error) { return json.Marshal(p.whole()) }

func emptyPart(fields []kind.Field) Object {
	part := Object{kind.ExtraName: Object{}}
	for _, field := range fields {
		if _, isSet := field.Type.(kind.Members); isSet {
			part[field.Name] = []any{}
		} else if !field.Internal && field.Name != kind.Delete.Name {
			part[field.Name] = nil
		}
	}
	return part
}

func (f *facts) parts(line *kind.Field, t kind.Part) any {
	list := []any{}
	parts := map[core.Address]listedPart{}
	for fact := range f.in(line.Name) {
		address := fact.With("").Address()
		if t.By == kind.ByKeys {
			address = fact.Part().Address()
		}
		part, isKnown := parts[address]
		if !isKnown {
			part = listedPart{Object{}, t.Fields}
			if len(fact.Of) > 0 && !fact.Of[0].Kind.IsPart() {
				part.given[string(core.KeyName)] = nameOf(fact.Of[0].Name)
			}
			parts[address] = part
			list = append(list, part)
		}
		part.add(fact, t)
	}
	switch {
	case t.By != kind.Once:
		return list
	case len(list) == 0:
		return nil
	}
	return list[0].(listedPart).whole()
}

func (p listedPart) add(fact history.Fact, t kind.Part) {
	key := string(fact.Key)
	switch scalar, isScalar := t.Scalar(fact.Key); {
	case t.IsSet(fact.Key):
		members, _ := p.given[key].([]any)
		p.given[key] = append(members, memberName(fact))
	case t.IsExtra(fact.Key):
		if p.given[kind.ExtraName] == nil {
			p.given[kind.ExtraName] = Object{}
		}
		p.given[kind.ExtraName].(Object)[key] = fact.Value.String()
	case isScalar:
		p.given[key] = typed(scalar, fact.Value)
	}
}
