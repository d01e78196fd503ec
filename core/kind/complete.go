package kind

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// The fields by which a block says that it gives all the keys of a map, or all parts of one sort.
// Every kind with tags has them.
var (
	Complete = Field{
		Name: "complete",
		Type: ListOf("names"),
		Doc: "Maps and blocks, such as `[\"tags\", \"nic\"]`. Of those, all that this block does not list is " +
			"removed. `part_keys` does that for the keys within each disk, NIC and address range.",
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
		if _, isMap := line.Type.(Texts); isMap {
			lines = append(lines, &d.Fields[i])
		}
	}
	return lines
}

// completeParts gives the names of the parts that may be complete.
func (d *Def) completeParts() (names []string) {
	for _, line := range d.Fields {
		if part, _ := line.Type.(Part); part.MayBeComplete {
			names = append(names, line.Name)
		}
	}
	if names != nil && len(d.freeMaps()) > 0 {
		names = append(names, string(PartKeys))
	}
	return names
}

// IsComplete reports whether the blocks give all parts of a section. The kind's rules then remove those that no block
// means.
func (s *Subject) IsComplete(section core.Section) bool {
	names := s.Want.Value(Complete.Address()).Value.Reveal()
	return names != "" && slices.Contains(strings.Split(names, ","), string(section))
}

// RemoveUnlisted adds, for each map that is given as complete, the wish to remove every key that is not given.
// The keys that the server writes stay.
func (s *Subject) RemoveUnlisted() {
	complete := s.Want.Value(Complete.Address())
	if complete.Value.IsAbsent() {
		return
	}
	maps := s.Def.freeMaps()
	s.checkExceptions(maps)
	for name := range strings.SplitSeq(complete.Value.Reveal(), ",") {
		at := slices.IndexFunc(maps, func(line *Field) bool { return line.Name == name })
		if at < 0 {
			if !slices.Contains(s.Def.completeParts(), name) {
				s.Block(complete.Origin, msgNoSuchMap.With(name))
			}
			continue
		}
		for _, field := range s.Object.FieldsIn(core.Section(name)) {
			if maps[at].Type.(Texts).isFree(field.Key) && !s.isKept(field) && !s.Want.Value(field).Given {
				s.Want.Put(Wish{plan.Setting{Field: field}, complete.Origin})
			}
		}
	}
}

// isKept reports whether a key stays although it is not listed: it is an exception, a set stands for it, or
// another program needs it.
func (s *Subject) isKept(field core.Field) bool {
	for _, line := range s.Def.Fields {
		items, isSet := line.Type.(Items)
		if isSet && items.Whole.Address() == field.Address() && s.Want.HasAny(core.Section(line.Name)) {
			return true
		}
	}
	name, _, _ := strings.Cut(string(field.Key), ".")
	if slices.Contains(s.Def.Field(field).Type.(Texts).OfOthers, core.Key(name)) {
		return true
	}
	return s.IsExcepted(field)
}

// IsExcepted reports whether complete_except names a field.
func (s *Subject) IsExcepted(field core.Field) bool {
	except := s.Want.Value(CompleteExcept.Address()).Value.Reveal()
	return except != "" && slices.Contains(strings.Split(strings.ToUpper(except), ","), strings.ToUpper(field.String()))
}

// checkExceptions blocks one that would protect nothing.
func (s *Subject) checkExceptions(maps []*Field) {
	except := s.Want.Value(CompleteExcept.Address())
	for entry := range strings.SplitSeq(except.Value.Reveal(), ",") {
		name, _, _ := strings.Cut(entry, ".")
		name, _, _ = strings.Cut(name, "[")
		isOfMap := func(line *Field) bool { return strings.EqualFold(line.Name, name) }
		isOfPart := func(line Field) bool {
			part, _ := line.Type.(Part)
			return part.TakesExceptions && line.Name == name
		}
		if entry != "" && !slices.ContainsFunc(maps, isOfMap) && !slices.ContainsFunc(s.Def.Fields, isOfPart) {
			s.Block(except.Origin, msgBadException.With(entry))
		}
	}
}

// Exact gives an exported block in the form in which an addition to its object is a difference too.
func (l Listed) Exact(block plan.Block) plan.Block {
	block.Settings = l.withOnlyItems(l.withOnly(block.Settings))
	block.Settings = append(block.Settings, l.nulls()...)
	if l.Def.AlsoExact != nil {
		for _, field := range l.Def.AlsoExact(l) {
			block.Set(field, l.Object.Value(field))
		}
	}
	var names []string
	for _, line := range l.Def.freeMaps() {
		names = append(names, line.Name)
	}
	if names = append(names, l.Def.completeParts()...); names != nil {
		block.Set(Complete.Address(), value.Plain(strings.Join(names, ",")))
	}
	l.setExceptions(&block)
	return block
}

// setExceptions has complete_except name the keys and the parts that the object has, and that its block does not give.
func (l Listed) setExceptions(block *plan.Block) {
	var except []string
	for _, line := range l.Def.freeMaps() {
		for _, field := range l.FieldsIn(line) {
			isGiven := slices.ContainsFunc(block.Settings, func(s plan.Setting) bool {
				return s.Field.Section == field.Section && s.Field.Key == field.Key
			})
			if !isGiven && line.Type.(Texts).isFree(field.Key) && !l.Object.Value(field).IsAbsent() {
				except = append(except, field.String())
			}
		}
	}
	if l.Def.PartsLeftOut != nil {
		for _, setting := range l.Def.PartsLeftOut(l) {
			if part, _ := l.Def.Field(setting.Field).Type.(Part); part.TakesExceptions {
				except = append(except, setting.Field.String())
			}
		}
	}
	isList := func(s plan.Setting) bool { return s.Field.Is(core.Key(CompleteExcept.Name)) }
	block.Settings = slices.DeleteFunc(block.Settings, isList)
	if except != nil {
		block.Set(CompleteExcept.Address(), value.Plain(strings.Join(core.Distinct(except), ",")))
	}
}

// nulls says of each value that the object lacks, and that could be taken away again, that it is to lack it.
func (l Listed) nulls() (settings []plan.Setting) {
	for _, field := range l.Def.exportedFields(l) {
		scalar, isScalar := l.Def.Field(field).Type.(Scalar)
		_, isList := l.Def.Field(field).Type.(Records)
		if (isList || isScalar && !scalar.Secret && scalar.TakesNull()) && l.Object.Value(field).IsAbsent() {
			settings = append(settings, plan.Setting{Field: field})
		}
	}
	return settings
}

// withOnly gives each set as one setting that lists all its members, also if there are none.
func (l Listed) withOnly(settings []plan.Setting) (exact []plan.Setting) {
	var sets []core.Field
	members := map[core.Address][]core.NameOrID{}
	for _, line := range l.Def.Fields {
		section := core.Section(line.Name)
		set, isSet := line.Type.(Members)
		reach := HasListed
		if set.Reach != nil {
			reach = set.Reach(l)
		}
		if isSet && !line.Internal && !line.Unexported && reach != HasAll {
			sets = append(sets, core.Field{Section: section})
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
		exact = append(exact, plan.Setting{Field: set, Value: OnlyMembers(members[set.Address()])})
	}
	return exact
}

// withOnlyItems is withOnly for the sets of texts that no other attribute holds.
func (l Listed) withOnlyItems(settings []plan.Setting) []plan.Setting {
	for _, line := range l.Def.Fields {
		set, isSet := line.Type.(Items)
		if !isSet || !set.Whole.Is(core.Key(line.Name)) {
			continue
		}
		section := core.Section(line.Name)
		var items []string
		settings = slices.DeleteFunc(settings, func(setting plan.Setting) bool {
			if setting.Field.Section == section {
				items = append(items, setting.Value.Reveal())
			}
			return setting.Field.Section == section
		})
		only := value.Plain(strings.Join(items, set.Separator))
		settings = append(settings, plan.Setting{Field: core.Field{Section: section}, Value: only})
	}
	return settings
}

var msgNoSuchMap = core.DefineFinding(core.CodeInvalidValue, "kind.no-such-map",
	"complete names %q, which is nothing that can be complete here.", `Write complete = ["tags"].`)

var msgBadException = core.DefineFinding(core.CodeInvalidValue, "kind.bad-exception",
	"complete_except names %q, which is no key of a map.",
	`Write it as "tags.KEY". To keep a part such as a NIC, give it a block.`)
