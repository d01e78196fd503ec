package policy

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Object is an object in the shape of its block, as JSON has it. It holds no secret.
type Object = map[string]any

// facts are the values of one object, in the order in which a block lists them.
type facts struct {
	def   *kind.Def
	cloud *core.Snapshot
	ref   core.Ref
	all   []history.Fact
	// mentioned holds the names of the objects whose ids stand in records.
	mentioned map[core.Read]string
}

// factsOf gives at least the facts for the attributes that are wanted.
func factsOf(item kind.Listed, wanted *attributes) *facts {
	f := &facts{def: item.Def, cloud: item.Cloud, ref: item.Ref}
	item.Skips = wanted.skipped
	item.OnlyKeys = wanted.keys
	if state := item.Observe(); state != nil {
		f.all = state.AppendTexts(state.Facts)
	}
	for i := range item.Def.Fields {
		if line := &item.Def.Fields[i]; !wanted.skipped[line.Name] {
			f.addUnobserved(item, line)
		}
	}
	return f
}

// addUnobserved adds what an object has for a line, where an observation leaves that out or has it in another form.
func (f *facts) addUnobserved(item kind.Listed, line *kind.Field) {
	switch t := line.Type.(type) {
	case kind.Items:
		// The text that holds the items may be in a map that has been left out.
		if f.value(t.Whole).IsAbsent() && !item.Object.Value(t.Whole).IsAbsent() {
			f.all = append(f.all, history.Fact{Field: t.Whole, Value: item.Masker().Stored(t.Whole)})
		}
	case kind.Members:
		if line.Unexported && slices.Collect(f.in(line.Name)) == nil {
			for _, field := range item.Object.FieldsIn(core.Section(line.Name)) {
				field.Of = []core.Ref{f.cloud.RefTo(t.Kind, field.Of[0].ID)}
				f.all = append(f.all, history.Fact{Field: field, Value: value.Member})
			}
		}
	case kind.Part:
		for part := range f.in(line.Name) {
			if part.IsPart() {
				f.addKeysOfPart(item, part.Field, t)
			}
		}
	case kind.Scalar:
		if f.def.Numerous || attributeOf(line) == "" || !f.value(line.Address()).IsAbsent() {
			return
		}
		if held := item.Object.Value(line.Address()); !held.IsSecret() && held.Reveal() != "" {
			if f.ref.CreatedBy != 0 && held.Reveal() == "0" {
				// It is an amount that only the run will tell, such as the size of an image that is copied in.
				return
			}
			shown := value.Plain(item.Masker().Scrub(held.Reveal()))
			f.all = append(f.all, history.Fact{Field: line.Address(), Value: shown})
		}
	default:
	}
}

// addKeysOfPart adds those attributes of a disk or a NIC that an observation leaves out.
func (f *facts) addKeysOfPart(item kind.Listed, part core.Field, t kind.Part) {
	for _, key := range t.Keyless {
		if held := item.Object.Value(part.With(key)); held.Reveal() != "" {
			f.all = append(f.all, history.Fact{Field: part.With(key), Value: held})
		}
	}
}

// edited gives the facts as some edits leave them.
func (f *facts) edited(edits []plan.Edit) *facts {
	after := *f
	after.all = append(make([]history.Fact, 0, len(f.all)+len(edits)), f.all...)
	after.mentioned = map[core.Read]string{}
	for _, edit := range edits {
		address := edit.Field.Address()
		isPartGone := edit.Field.IsPart() && edit.After.IsAbsent()
		isReplaced := func(fact history.Fact) bool {
			return fact.Section == edit.Field.Section &&
				(fact.Address() == address || isPartGone && fact.IsIn(edit.Field))
		}
		at := slices.IndexFunc(after.all, isReplaced)
		after.all = slices.DeleteFunc(after.all, isReplaced)
		if at < 0 {
			at = len(after.all)
		}
		if !edit.After.IsAbsent() {
			after.all = slices.Insert(after.all, at, history.Fact{Field: edit.Field, Value: edit.After})
		}
		if edit.Field.Is(core.KeyName) {
			after.ref.Name = edit.After.Reveal()
		}
		for _, ref := range edit.References() {
			after.mentioned[core.Read{Kind: ref.Kind, ID: ref.StandIn().ID}] = ref.Name
		}
	}
	return &after
}

// asChange gives a change that writes all the facts.
func (f *facts) asChange() plan.Change {
	var step plan.Step
	for _, fact := range f.all {
		step.Sets = append(step.Sets, plan.Edit{Field: fact.Field, After: fact.Value})
	}
	return plan.Change{Object: f.ref, Steps: []plan.Step{step}}
}

// attributeOf gives the name under which a policy sees a line of a table, or "" if it does not.
func attributeOf(line *kind.Field) string {
	switch t := line.Type.(type) {
	case kind.Keyed:
		return strings.ReplaceAll(line.Label, " ", "_")
	case kind.Entries, kind.Items:
		return line.Name
	case kind.Members:
		if t.HasRoles {
			return string(t.Kind)
		}
	case kind.Part:
		if t.By == kind.ByKeys && len(line.Write) == 0 {
			// Another line holds what such blocks say.
			return ""
		}
	default:
	}
	isStored := len(line.Write) > 0 || line.Exported
	if line.Internal || line.Command || line.Option || !isStored {
		return ""
	}
	return line.SpecName()
}

// Attributes lists those that before and after have for a kind.
func Attributes(def *kind.Def) []string {
	names := []string{string(core.KeyID), string(core.KeyName)}
	for i := range def.Fields {
		if name := attributeOf(&def.Fields[i]); name != "" {
			names = append(names, name)
		}
		texts, _ := def.Fields[i].Type.(kind.Texts)
		for _, block := range texts.Blocks {
			names = append(names, block.Name)
		}
	}
	return core.Distinct(names)
}

// attributes are those of a kind that policies read.
type attributes struct {
	lines  []*kind.Field
	blocks []kind.SectionBlock
	// skipped holds the names of the table's lines that need not be observed for them.
	skipped map[string]bool
	// lists are those kinds of the table's list to which the lines refer.
	lists []core.Kind
	// keys lists, for a map of which the policies read only some keys, those keys.
	keys map[string][]core.Key
}

func attributesOf(def *kind.Def, policies []Policy) *attributes {
	isRead := func(name string) bool { return AnyReads(policies, Before, name) || AnyReads(policies, After, name) }
	wanted := &attributes{skipped: map[string]bool{}, keys: map[string][]core.Key{}}
	for i := range def.Fields {
		line := &def.Fields[i]
		name := attributeOf(line)
		isNeeded := name != "" && isRead(name)
		if isNeeded {
			wanted.lines = append(wanted.lines, line)
			isUnlisted := func(of core.Kind) bool { return def.List == nil || !slices.Contains(def.List.Reads, of) }
			wanted.lists = append(wanted.lists, slices.DeleteFunc(line.Referred(), isUnlisted)...)
		}
		texts, _ := line.Type.(kind.Texts)
		for _, block := range texts.Blocks {
			if isRead(block.Name) {
				wanted.blocks = append(wanted.blocks, block)
				isNeeded = true
			}
		}
		// Only a numerous kind is worth the choice.
		isTag := line.Name == string(core.SectionTags) || isRequirement(line.Name)
		wanted.skipped[line.Name] = !isNeeded && !isTag && def.Numerous
		if keys, areAll := keysRead(policies, name); def.Numerous && !areAll && isFreeMap(line) {
			wanted.keys[line.Name] = keys
		}
	}
	return wanted
}

// keysRead gives the keys of a map that some policies read, unless one of them reads it as a whole.
func keysRead(policies []Policy, attribute string) (keys []core.Key, areAll bool) {
	for _, p := range policies {
		for _, path := range p.Reads {
			switch steps := path.Steps; {
			case steps[0] != Before && steps[0] != After, len(steps) > 1 && steps[1] != attribute:
			case len(steps) > 2:
				keys = append(keys, core.Key(steps[2]))
			case !path.OnlyNull:
				return nil, true
			}
		}
	}
	return core.Distinct(keys), false
}

// isRequirement reports whether an attribute or a tag is one of a VM's requirements, which are observed as tags.
func isRequirement(name string) bool {
	const start = "sched_"
	return len(name) > len(start) && strings.EqualFold(name[:len(start)], start)
}

// isFreeMap reports whether a line is the tags or the context, whose keys are the same in a policy and on the server.
func isFreeMap(line *kind.Field) bool {
	return line.Name == string(core.SectionTags) || line.Name == string(core.SectionContext)
}

// object gives the attributes that are wanted.
func (f *facts) object(wanted *attributes) Object {
	f = f.withUndecided()
	object := Object{string(core.KeyName): f.ref.Name, string(core.KeyID): nil}
	if f.ref.ID != core.NoID {
		object[string(core.KeyID)] = f.ref.ID
	}
	for _, line := range wanted.lines {
		object[attributeOf(line)] = f.attribute(line)
	}
	for _, block := range wanted.blocks {
		object[block.Name] = f.ownSections(block)
	}
	return object
}

// withUndecided marks the secrets whose keys are not secret. People choose those, and must not get round a policy so.
func (f *facts) withUndecided() *facts {
	isSecret := func(fact history.Fact) bool { return fact.Value.IsSecret() && fact.HoldsText() }
	if !slices.ContainsFunc(f.all, isSecret) {
		return f
	}
	marked := *f
	marked.all = slices.Clone(f.all)
	masker := core.NewMasker(&f.cloud.Site, nil, f.ref, nil)
	for i, fact := range f.all {
		if isSecret(fact) && !masker.IsSecretKey(fact.Field, value.Masked) {
			marked.all[i].Value = value.Plain(Undecided + fact.Value.String())
		}
	}
	return &marked
}

func (f *facts) in(section string) iter.Seq[history.Fact] {
	return func(yield func(history.Fact) bool) {
		for _, fact := range f.all {
			if string(fact.Section) == section && !yield(fact) {
				return
			}
		}
	}
}

// onlyOf keeps the facts of some lines that have sections.
func (f *facts) onlyOf(lines []*kind.Field) *facts {
	some := *f
	some.all = nil
	for _, line := range lines {
		some.all = slices.AppendSeq(some.all, f.in(line.Name))
	}
	return &some
}

func (f *facts) value(field core.Field) value.Value {
	for _, fact := range f.all {
		if fact.Section == field.Section && fact.Key == field.Key && fact.Of == nil {
			return fact.Value
		}
	}
	return value.Value{}
}

func (f *facts) attribute(line *kind.Field) any {
	list := []any{}
	switch t := line.Type.(type) {
	case kind.Scalar:
		if f.def.Kind.RunsGuests() && isRequirement(line.Name) {
			tag := core.Field{Section: core.SectionTags, Key: core.Key(line.Address().Key.ServerName())}
			return typed(t, cmp.Or(f.value(line.Address()), f.value(tag)))
		}
		return typed(t, f.value(line.Address()))
	case kind.Texts:
		if t.HasPaths {
			return f.sections()
		}
		texts := Object{}
		for fact := range f.in(line.Name) {
			texts[string(fact.Key)] = fact.Value.String()
		}
		return texts
	case kind.Part:
		return f.parts(line, t)
	case kind.Records:
		for _, record := range f.value(line.Address()).Records() {
			list = append(list, f.record(record, t.Fields, t.Refers))
		}
	case kind.Keyed:
		for fact := range f.in(line.Name) {
			list = append(list, f.record(fact.Value.Record(), f.blockFields(attributeOf(line)), t.Refers))
		}
	case kind.Items:
		items, _ := f.def.Lines(t.Whole, f.value(t.Whole))
		for _, item := range items {
			list = append(list, item)
		}
	default:
		members, _ := t.(kind.Members)
		if members.HasRoles {
			return f.role(line)
		}
		for fact := range f.in(line.Name) {
			if members.Except == "" || memberName(fact) != f.value(core.Field{Key: members.Except}).String() {
				list = append(list, memberName(fact))
			}
		}
	}
	return list
}

// role gives the one object in which this one has a role, or nil.
func (f *facts) role(line *kind.Field) (found any) {
	for fact := range f.in(line.Name) {
		found = Object{string(core.KeyName): memberName(fact), "role": string(fact.Key)}
	}
	return found
}

func memberName(fact history.Fact) string {
	if len(fact.Of) == 0 {
		return string(fact.Key)
	}
	return nameOf(fact.Of[len(fact.Of)-1].Name)
}

// nameOf leaves out the id by which a list tells two objects of one name apart.
func nameOf(shown string) string { return cmp.Or(core.BareName(shown), shown) }

// blockFields gives the attributes of a block within the object's.
func (f *facts) blockFields(block string) []kind.Field {
	line := cmp.Or(f.def.Field(core.Field{Section: core.Section(block)}), &kind.Field{})
	part, _ := line.Type.(kind.Part)
	return part.Fields
}

// typed gives a number or a switch as that, and any other value as a text.
func typed(t kind.Scalar, given value.Value) any {
	text := given.String()
	switch {
	case given.IsAbsent():
		return nil
	case slices.Equal(t.Choices, kind.Boolean.Choices):
		return given.IsTrue()
	case t.Refers != "":
		return nameOf(text)
	case !t.Quoted && kind.AmountForm.MatchString(text):
		return core.ParseNumber(text)
	}
	return text
}

// record has the name of each object beside its id, as in image and image_id.
func (f *facts) record(record value.Record, fields []kind.Field, refers map[core.Key]core.Kind) Object {
	part := emptyPart(fields)
	for key, text := range record {
		if refers[key] != "" && strings.HasSuffix(string(key), "_id") {
			// The object may be new, and have no id yet.
			continue
		}
		at := slices.IndexFunc(fields, func(field kind.Field) bool { return field.Name == string(key) })
		scalar := kind.Word
		if at >= 0 {
			scalar, _ = fields[at].Type.(kind.Scalar)
		} else {
			part[kind.ExtraName].(Object)[key.ServerName()] = text
		}
		part[string(key)] = typed(scalar, value.Plain(text))
	}
	for key, of := range refers {
		names := []any{}
		for _, id := range record.Items(key) {
			read := core.Read{Kind: of, ID: core.ID(core.ParseNumber(id))}
			names = append(names, nameOf(cmp.Or(f.mentioned[read], f.cloud.Pool(of).NameOf(read.ID))))
		}
		if name, isOne := strings.CutSuffix(string(key), "_id"); !isOne {
			part[name] = names
		} else if len(names) > 0 {
			part[name] = names[0]
		}
	}
	return part
}

// sections gives each section of the template as a template_section block, also those that have a block of their own.
func (f *facts) sections() []any {
	list := []any{}
	bySection := func(fact history.Fact) (core.SectionKey, bool) {
		key, isText := core.ParseSectionKey(fact.Key)
		return core.SectionKey{Name: key.Name, Place: key.Place}, isText
	}
	for section, own := range core.Grouped(slices.Collect(f.in(string(core.SectionOther))), bySection) {
		block := Object{"name": section.Name, "elements": Object{}, "value": nil}
		for _, fact := range own {
			if key, _ := core.ParseSectionKey(fact.Key); key.Key == "" {
				block["value"] = fact.Value.String()
			} else {
				block["elements"].(Object)[key.Key] = fact.Value.String()
			}
		}
		list = append(list, block)
	}
	return list
}

// ownSections gives the sections that a spec has a block for, such as pci.
func (f *facts) ownSections(own kind.SectionBlock) []any {
	list := []any{}
	for _, section := range f.sections() {
		if section.(Object)["name"] != own.Section {
			continue
		}
		block := Object{}
		for _, key := range own.Keys {
			block[string(key)] = nil
		}
		for key, text := range section.(Object)["elements"].(Object) {
			if slices.Contains(own.Keys, core.Key(strings.ToLower(key))) {
				key = strings.ToLower(key)
			}
			block[key] = text
		}
		list = append(list, block)
	}
	return list
}
