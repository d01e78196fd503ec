package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The parts of a set.
const (
	KeyAdd     core.Key = "add"
	KeyRemove  core.Key = "remove"
	KeyOnly    core.Key = "only"
	KeyReplace core.Key = "replace"
)

// SetKeys gives the parts that a set of that type takes, or nil for any other type.
func SetKeys(t kind.Type) []core.Key {
	switch t := t.(type) {
	case kind.Members:
	case kind.Items:
		if t.Replaces {
			return []core.Key{KeyAdd, KeyRemove, KeyOnly, KeyReplace}
		}
	default:
		return nil
	}
	return []core.Key{KeyAdd, KeyRemove, KeyOnly}
}

// setParts hands over each part of a set.
func (d *decoder) setParts(a attribute, t kind.Type, take func(core.Key, attribute)) {
	if _, isList := a.expr.(*hclsyntax.TupleConsExpr); isList {
		d.invalid(a.origin, kind.SpecErrorf("%s must say what to add and what to remove; all else stays.", a.name).
			Fix("Write %s = { add = [...] } or, for exactly these, { only = [...] }.", a.name))
		return
	}
	for _, entry := range d.givenEntries(a, "add = [...], remove = [...]") {
		if key := core.Key(entry.name); slices.Contains(SetKeys(t), key) {
			take(key, entry)
		} else {
			d.invalid(entry.origin, kind.SpecErrorf("there is no %q in %s.", entry.name, a.name).
				Fix("It can hold %s.", core.List(SetKeys(t), "and")))
		}
	}
}

func (r *blockReader) members(set core.Field, t kind.Members, a attribute) {
	r.setParts(a, t, func(key core.Key, part attribute) {
		for _, setting := range memberSettings(set, t, key, r.namesOrIDs(part)) {
			r.add(setting.Field, setting.Value, part.origin)
		}
	})
}

func memberSettings(set core.Field, t kind.Members, key core.Key, members []core.NameOrID) (settings []plan.Setting) {
	if key == KeyOnly {
		return []plan.Setting{{Field: set, Value: kind.OnlyMembers(members)}}
	}
	for _, named := range members {
		settings = append(settings, plan.Setting{
			Field: set.Member(named.Ref(t.Kind)),
			Value: value.Membership(key == KeyAdd),
		})
	}
	return settings
}

var anyText = kind.Scalar{Parse: func(literal kind.Literal) (value.Value, *kind.SpecError) {
	if literal.Form == kind.FormNull || literal.Form == kind.FormOther {
		return value.Value{}, kind.CannotBe(literal).Fix("Give a list of texts.")
	}
	return value.Plain(literal.Text), nil
}}

func (r *blockReader) items(section core.Section, t kind.Items, a attribute) {
	wanted := newItemSet(section, t)
	report := func(origin core.Origin, code core.Code, fault *kind.SpecError) {
		if fault != nil {
			r.report(code, origin, fault)
		}
	}
	r.setParts(a, t, func(key core.Key, part attribute) {
		part.name = a.name + "." + part.name
		if key != KeyReplace {
			// Each item that has a fault is told of.
			sound := slices.DeleteFunc(r.each(part, anyText), func(text string) bool {
				_, fault := wanted.read(key, []string{text}, key != KeyRemove)
				report(part.origin, core.CodeInvalidSpec, fault)
				return fault != nil
			})
			code, fault := wanted.take(key, sound, part.origin.Line)
			report(part.origin, code, fault)
			return
		}
		for _, entry := range r.entries(part, `"SHA256:..." = file("new.pub")`) {
			if text, ok := r.value(attribute{part.name, entry.expr, entry.origin}, anyText); ok {
				report(entry.origin, core.CodeInvalidSpec, wanted.replace(entry.name, text.Reveal(), entry.origin.Line))
			}
		}
	})
	r.block.Settings = append(r.block.Settings, wanted.settings()...)
}

// itemSet gathers what one block says of a set of texts.
type itemSet struct {
	section core.Section
	t       kind.Items
	byKey   map[core.Key]plan.Setting
}

func newItemSet(section core.Section, t kind.Items) *itemSet {
	return &itemSet{section, t, map[core.Key]plan.Setting{}}
}

func (s *itemSet) put(key core.Key, value value.Value, line int) {
	s.byKey[key] = plan.Setting{Field: core.Field{Section: s.section, Key: key}, Value: value, Line: line}
}

// read gives the items that the texts stand for. part is the one that they are given in.
func (s *itemSet) read(part core.Key, texts []string, areWhole bool) (map[core.Key]string, *kind.SpecError) {
	all := map[core.Key]string{}
	for _, text := range texts {
		items, fault := s.t.Read(text, areWhole)
		if fault != nil {
			return nil, fault.Of(fmt.Sprintf("an item of %s.%s", s.section, part))
		}
		maps.Copy(all, items)
	}
	return all, nil
}

func (s *itemSet) joined(items map[core.Key]string) value.Value {
	return value.Plain(strings.Join(slices.Sorted(maps.Values(items)), s.t.Separator))
}

// take is for add, remove and only.
func (s *itemSet) take(part core.Key, texts []string, line int) (core.Code, *kind.SpecError) {
	items, fault := s.read(part, texts, part != KeyRemove)
	if fault != nil {
		return core.CodeInvalidSpec, fault
	}
	if part == KeyOnly {
		s.put("", s.joined(items), line)
		return "", nil
	}
	for key, item := range core.Sorted(items) {
		if earlier, has := s.byKey[key]; has && earlier.Value.IsAbsent() == (part == KeyAdd) {
			return core.CodeConflict, kind.SpecErrorf("%s both adds and removes %s.", s.section, key).Fix("Remove one.")
		}
		if part == KeyRemove {
			item = ""
		}
		s.put(key, value.Optional(item), line)
	}
	return "", nil
}

func (s *itemSet) replace(old, with string, line int) *kind.SpecError {
	going, badOld := s.read(KeyReplace, []string{old}, false)
	coming, badNew := s.read(KeyReplace, []string{with}, true)
	for key := range going {
		s.put(kind.ReplacePrefix+key, s.joined(coming), line)
	}
	return cmp.Or(badOld, badNew)
}

func (s *itemSet) settings() (all []plan.Setting) {
	for _, setting := range core.Sorted(s.byKey) {
		all = append(all, setting)
	}
	return all
}
