package kind

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Line gives a record on one line, with the names of the objects that are mentioned in place of their ids.
func (k Keyed) Line(record value.Record, mentions map[core.Key][]core.Ref) string {
	var pairs []string
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(record)), func(key core.Key) bool {
		return slices.Contains(k.Order, key)
	})
	for _, key := range slices.Concat(k.Order, keys) {
		text, has := record[key]
		name := string(key)
		if refs := mentions[key]; refs != nil {
			name = strings.TrimSuffix(name, "_id")
			text = namesIn(record.Items(key), refs)
		}
		if has {
			pairs = append(pairs, name+"="+text)
		}
	}
	return strings.Join(pairs, " ")
}

func namesIn(ids []string, refs []core.Ref) string {
	for i, id := range ids {
		ids[i] = "#" + id
		if at := slices.IndexFunc(refs, func(ref core.Ref) bool { return ref.StandIn().ID.String() == id }); at >= 0 {
			ids[i] = refs[at].Name
		}
	}
	return strings.Join(ids, ",")
}

func (k Keyed) mentionsIn(record value.Record, refTo func(core.Kind, core.ID) core.Ref) (all map[core.Key][]core.Ref) {
	for key, kind := range k.Refers {
		for _, item := range record.Items(key) {
			id, err := strconv.Atoi(item)
			if err != nil || core.ID(id) == core.NoID {
				continue
			}
			if all == nil {
				all = map[core.Key][]core.Ref{}
			}
			all[key] = append(all[key], refTo(kind, core.ID(id)))
		}
	}
	return all
}

func (k Keyed) allows(key core.Key, value value.Value) bool {
	record := value.Record()
	for name, text := range record {
		if !core.Key(name.ServerName()).IsStorable() || !core.Unstorable(text).IsZero() {
			return false
		}
	}
	return value.IsAbsent() || record != nil && k.Accepts(key, record)
}

// suits holds a step to what its name says.
func (k Keyed) suits(op plan.Op, edit plan.Edit) bool {
	for key, refs := range edit.Mentions {
		if slices.ContainsFunc(refs, func(ref core.Ref) bool { return ref.Kind != k.Refers[key] }) {
			return false
		}
	}
	return op == plan.OpCreate || op == plan.OpUpdateList || op == OpFor(edit)
}

// OpFor gives the step for an edit of one record, or of one entry.
func OpFor(edit plan.Edit) plan.Op {
	switch {
	case edit.Before.IsAbsent():
		return plan.OpAddMember
	case edit.After.IsAbsent():
		return plan.OpRemoveMember
	}
	return plan.OpUpdate
}

// RecordEdit gives the edit that makes one field of a Keyed line hold a record, or none for nil.
// It is false if that is so already.
func (s *Subject) RecordEdit(field core.Field, record value.Record) (plan.Edit, bool) {
	keyed := s.Def.Field(field).Type.(Keyed)
	edit := plan.Edit{Field: field, Before: s.Object.Value(field), After: record.Value()}
	if edit.Before.Equal(edit.After) {
		return edit, false
	}
	for _, own := range []value.Record{edit.Before.Record(), record} {
		for key, text := range core.Sorted(own) {
			if s.Masker.HoldsSecret(key, text) {
				s.Block(s.Origin, SecretInPart(s.Def.Field(field).Label+" "+string(field.Key), key))
				return edit, false
			}
		}
	}
	refTo := func(kind core.Kind, id core.ID) core.Ref {
		s.HasAll(kind) // for the name
		return s.RefTo(kind, id)
	}
	edit.Mentions = keyed.mentionsIn(record, refTo)
	var former []core.Message
	for key, refs := range core.Sorted(keyed.mentionsIn(edit.Before.Record(), refTo)) {
		for _, ref := range refs {
			if !slices.Contains(edit.Mentions[key], ref) && !strings.HasPrefix(ref.Name, "#") {
				former = append(former, msgIDIs.With(ref.Kind.Noun(), ref.ID, ref.Name))
			}
		}
	}
	edit.Remark = core.Clauses(former...)
	return edit, true
}

// RecordWish is the record that is wanted under one key of a Keyed line. A nil Record is to go.
type RecordWish struct {
	Field  core.Field
	Record value.Record
	Origin core.Origin
}

// RecordWishes gives what is wanted of a Keyed line: the records that an undo asks for, and those that the blocks of
// a part make of the stored ones. A block is about the record under the value of its first key.
func (s *Subject) RecordWishes(keyed, blocks core.Section) (wishes []RecordWish) {
	for _, wish := range s.Want.In(keyed) {
		wishes = append(wishes, RecordWish{wish.Field, wish.Value.Record(), wish.Origin})
	}
	t := s.Def.Line(string(blocks)).Type.(Part)
	nameOf := func(block PartWishes) (name core.Key) {
		for _, key := range t.Keys {
			name = cmp.Or(name, core.Key(block.Text(key)))
		}
		return name
	}
	stored := s.Object.FieldsIn(keyed)
	compare := func(place int, block PartWishes, _ core.Key) Fit { return SameIf(stored[place].Key == nameOf(block)) }
	matches, unlisted := Matcher{Parts: len(stored), Keys: t.Keys, Compare: compare}.Match(s.Want.Parts(blocks))
	origins := map[core.Key]core.Origin{}
	for _, wish := range wishes {
		origins[wish.Field.Key] = wish.Origin
	}
	for _, match := range matches {
		part := match.PartWishes
		if nameOf(part) == "" {
			s.Block(part.Origin, msgPartHasNoID.With(blocks, t.FoundBy()))
			continue
		}
		wish := RecordWish{Field: core.Field{Section: keyed, Key: nameOf(part)}, Origin: part.Origin}
		if !part.Deletes() {
			part = s.Completed(part, func() []plan.Setting {
				return Listed{Def: s.Def, Object: s.Object, Cloud: s.Cloud}.recordAsPart(wish.Field, blocks)
			})
			wish.Record = s.mergePart(part, s.Object.Value(wish.Field).Record(), s.Def.Line(string(keyed)).Type.(Keyed))
		}
		if other, isTwice := origins[wish.Field.Key]; isTwice {
			s.Conflict(string(blocks)+" "+string(wish.Field.Key), other, wish.Origin)
		}
		origins[wish.Field.Key] = wish.Origin
		wishes = append(wishes, wish)
	}
	if !s.IsComplete(blocks) {
		return wishes
	}
	for _, field := range At(stored, unlisted) {
		if _, isWished := origins[field.Key]; !isWished {
			wishes = append(wishes, RecordWish{Field: field, Origin: s.Origin})
		}
	}
	return wishes
}

func (s *Subject) mergePart(part PartWishes, stored value.Record, keyed Keyed) value.Record {
	record := value.Record{}
	maps.Copy(record, stored)
	for _, wish := range part.all {
		key := RecordKey(wish.Field.Key)
		switch kind, refers := keyed.Refers[key]; {
		case key == core.KeyDelete:
		case wish.Value.Reveal() == "":
			delete(record, key)
		case refers:
			ids := s.idsOf(kind, wish.wish(), stored.Items(key))
			// The order means nothing, so the stored one stays.
			if !slices.Equal(core.Distinct(ids), core.Distinct(stored.Items(key))) {
				record[key] = strings.Join(ids, ",")
			}
		default:
			record[key] = wish.Value.Reveal()
		}
	}
	return record
}

// idsOf lets the stored ids stand, also those of objects that are gone.
func (s *Subject) idsOf(kind core.Kind, wish Wish, stored []string) (ids []string) {
	var leftover []core.ID
	for _, text := range stored {
		leftover = append(leftover, core.ID(core.ParseNumber(text)))
	}
	for text := range strings.SplitSeq(wish.Value.Reveal(), ",") {
		named := NameOrIDIn(text)
		if id, err := strconv.ParseUint(text, 10, 31); err == nil {
			named = core.NameOrID{ID: core.ID(id)}
		}
		named.Origin = wish.Origin
		if ref, isFound := s.Resolve(kind, named, leftover...); isFound {
			ids = append(ids, ref.StandIn().ID.String())
		}
	}
	return core.Distinct(ids)
}

// RecordsAsParts gives the settings of the blocks that ask for the records of a Keyed line as they are.
func (l Listed) RecordsAsParts(keyed, blocks core.Section) (settings []plan.Setting) {
	for _, field := range l.FieldsIn(l.Def.Line(string(keyed))) {
		settings = append(settings, l.recordAsPart(field, blocks)...)
	}
	return settings
}

func (l Listed) recordAsPart(field core.Field, blocks core.Section) (settings []plan.Setting) {
	t := l.Def.Line(string(blocks)).Type.(Part)
	record := l.Object.Value(field).Record()
	mentions := l.Def.Field(field).Type.(Keyed).mentionsIn(record, l.Cloud.RefTo)
	part := Labelled(blocks, t.Of, string(field.Key))
	for key, text := range core.Sorted(record) {
		if mentions[key] != nil {
			text = namesIn(record.Items(key), mentions[key])
		}
		if extra := core.Key(key.ServerName()); t.IsExtra(extra) {
			key = extra
		}
		settings = append(settings, l.PartSetting(part.With(key), text))
	}
	return settings
}

// Keeps reports whether a spec can give that very text.
func (s Scalar) Keeps(text string) bool {
	value, fault := s.Parse(Literal{Text: text})
	return fault == nil && value.Reveal() == text
}

// ListOf is a list of names. Its value has commas between them, and is absent for an empty list.
func ListOf(what string) Scalar {
	parse := func(literal Literal) (value.Value, *SpecError) {
		if literal.Form == FormBool || literal.Form == FormOther {
			return value.Value{}, CannotBe(literal).Fix("Give a list of %s.", what)
		}
		var items []string
		for item := range strings.SplitSeq(literal.Text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return value.Optional(strings.Join(items, ",")), nil
	}
	return Scalar{Doc: "a list of " + what, Parse: parse, IsList: true, Quoted: true}
}

var (
	msgIDIs        = core.DefineMessage("kind.id-is", "%s %s is %s")
	msgPartHasNoID = core.DefineFinding(core.CodeInvalidValue, "kind.part-has-no-id",
		"this %s block cannot have an id.",
		"Give its %s.")
)
