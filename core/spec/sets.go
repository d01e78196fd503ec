package spec

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"oneplan/core"
	"oneplan/core/kind"
)

// The parts of a set.
const (
	KeyAdd    core.Key = "add"
	KeyRemove core.Key = "remove"
)

// setParts hands over the add and the remove of a set.
func (d *decoder) setParts(a attribute, take func(part attribute, adds bool)) {
	if _, isList := a.expr.(*hclsyntax.TupleConsExpr); isList {
		d.invalid(a.origin, kind.Faultf("%s must say what to add and what to remove; all else stays.", a.name).
			Fix("Write %s = { add = [...] }.", a.name))
		return
	}
	for _, entry := range d.entries(a, "add = [...], remove = [...]") {
		if entry.name != string(KeyAdd) && entry.name != string(KeyRemove) {
			d.invalid(entry.origin, kind.Faultf("there is no %q in %s.", entry.name, a.name).
				Fix("It can hold add and remove."))
			continue
		}
		take(entry, entry.name == string(KeyAdd))
	}
}

func (r *blockReader) members(section core.Section, t kind.Members, a attribute) {
	r.setParts(a, func(part attribute, adds bool) {
		for _, named := range r.namesOrIDs(part) {
			r.add(core.Field{Section: section, Of: []core.Ref{named.Ref(t.Kind)}}, core.Membership(adds), part.origin)
		}
	})
}

var anyText = kind.Scalar{Parse: func(literal kind.Literal) (core.Value, *kind.Fault) {
	if literal.Form == kind.FormNull || literal.Form == kind.FormOther {
		return core.Value{}, kind.CannotBe(literal).Fix("Give a list of texts.")
	}
	return core.Plain(literal.Text), nil
}}

func (r *blockReader) items(section core.Section, t kind.Items, a attribute) {
	wanted := itemSet{section: section, t: t}
	r.setParts(a, func(part attribute, adds bool) {
		part.name = a.name + "." + part.name
		for _, text := range r.each(part, anyText) {
			if code, fault := wanted.take(text, adds, part.origin.Line); fault != nil {
				r.report(code, part.origin, fault)
			}
		}
	})
	r.block.Settings = append(r.block.Settings, wanted.settings()...)
}

// itemSet gathers what one block adds to a set of texts, and removes from it.
type itemSet struct {
	section core.Section
	t       kind.Items
	byKey   map[core.Key]core.Setting
}

func (s *itemSet) take(text string, adds bool, line int) (core.Code, *kind.Fault) {
	items, fault := s.t.Read(text, adds)
	if fault != nil {
		part := KeyRemove
		if adds {
			part = KeyAdd
		}
		return core.CodeInvalidSpec, fault.Of(fmt.Sprintf("an item of %s.%s", s.section, part))
	}
	if s.byKey == nil {
		s.byKey = map[core.Key]core.Setting{}
	}
	for key, item := range core.Sorted(items) {
		if earlier, has := s.byKey[key]; has && earlier.Value.IsAbsent() == adds {
			return core.CodeConflict, kind.Faultf("%s both adds and removes %s.", s.section, key).Fix("Remove one.")
		}
		setting := core.Setting{Field: core.Field{Section: s.section, Key: key}, Line: line}
		if adds {
			setting.Value = core.Plain(item)
		}
		s.byKey[key] = setting
	}
	return "", nil
}

func (s *itemSet) settings() (all []core.Setting) {
	for _, setting := range core.Sorted(s.byKey) {
		all = append(all, setting)
	}
	return all
}
