package kind

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
)

// The fields by which a block says that it gives all the keys of a map. Every kind with tags has them.
var (
	Complete = Field{
		Name: "complete",
		Type: ListOf("maps"),
		Doc:  "`[\"tags\"]`, `[\"context\"]` or both: a key that the block does not give is removed.",
	}
	CompleteExcept = Field{
		Name: "complete_except",
		Type: ListOf("keys"),
		Doc:  "Keys that stay all the same, such as `\"context.PASSWORD\"`.",
	}
)

// freeMaps gives the lines of the table that take any key.
func (d *Def) freeMaps() (lines []*Field) {
	for i, line := range d.Fields {
		if texts, isMap := line.Type.(Texts); isMap && texts.Keys == nil {
			lines = append(lines, &d.Fields[i])
		}
	}
	return lines
}

// RemoveUnlisted adds, for each map that is given as complete, the wish to remove every key that is not given.
// The keys that the server writes stay.
func (s *Subject) RemoveUnlisted() {
	complete := s.Want.Value(Complete.Address())
	if complete.Value.IsAbsent() {
		return
	}
	kept := strings.Split(strings.ToUpper(s.Want.Value(CompleteExcept.Address()).Value.Reveal()), ",")
	for _, line := range s.Def.Fields {
		if items, isSet := line.Type.(Items); isSet && s.Want.HasAny(core.Section(line.Name)) {
			kept = append(kept, strings.ToUpper(items.Whole.String()))
		}
	}
	maps := s.Def.freeMaps()
	for name := range strings.SplitSeq(complete.Value.Reveal(), ",") {
		at := slices.IndexFunc(maps, func(line *Field) bool { return line.Name == name })
		if at < 0 {
			s.Block(complete.Origin, msgNoSuchMap.With(name))
			continue
		}
		for _, field := range s.Object.FieldsIn(core.Section(name)) {
			isKept := slices.Contains(kept, strings.ToUpper(field.String()))
			if maps[at].Type.(Texts).isFree(field.Key) && !isKept && !s.Want.Value(field).Given {
				s.Want.Put(Wish{core.Setting{Field: field}, complete.Origin})
			}
		}
	}
}

// Exact gives an exported block in the form in which an addition to its object is a difference too.
func (l Listed) Exact(block core.Block) core.Block {
	block.Settings = l.withOnly(block.Settings)
	var names, except []string
	for _, line := range l.Def.freeMaps() {
		names = append(names, line.Name)
		for _, field := range l.FieldsIn(line) {
			isGiven := slices.ContainsFunc(block.Settings, func(s core.Setting) bool {
				return s.Field.Section == field.Section && s.Field.Key == field.Key
			})
			if !isGiven && line.Type.(Texts).isFree(field.Key) {
				except = append(except, field.String())
			}
		}
	}
	if names != nil {
		block.Set(Complete.Address(), core.Plain(strings.Join(names, ",")))
	}
	if except != nil {
		block.Set(CompleteExcept.Address(), core.Plain(strings.Join(core.Distinct(except), ",")))
	}
	return block
}

// withOnly gives each set as one setting that lists all its members, also if there are none.
func (l Listed) withOnly(settings []core.Setting) (exact []core.Setting) {
	var sets []core.Field
	members := map[core.Address][]core.NameOrID{}
	for _, line := range l.Def.Fields {
		hasAll := l.Def.Watch.HasAll != nil && l.Def.Watch.HasAll(l, core.Section(line.Name))
		if _, isSet := line.Type.(Members); isSet && !line.Internal && !line.Unexported && !hasAll {
			sets = append(sets, core.Field{Section: core.Section(line.Name)})
		}
	}
	for _, setting := range settings {
		field := setting.Field
		if _, isSet := cmp.Or(l.Def.Inner(field).Type, l.Def.Field(field).Type).(Members); !isSet {
			exact = append(exact, setting)
			continue
		}
		member := field.Of[len(field.Of)-1]
		field.Of = field.Of[:len(field.Of)-1]
		if members[field.Address()] == nil && len(field.Of) > 0 {
			sets = append(sets, field)
		}
		members[field.Address()] = append(members[field.Address()], NameOrIDIn(member.Name))
	}
	for _, set := range sets {
		exact = append(exact, core.Setting{Field: set, Value: OnlyMembers(members[set.Address()])})
	}
	return exact
}

var msgNoSuchMap = core.DefineProblem(core.CodeInvalidValue, "kind.no-such-map",
	"complete names %q, which is no map of free keys here.", `Write complete = ["tags"].`)
