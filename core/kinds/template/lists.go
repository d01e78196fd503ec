package template

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds/vm"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

const sectionVMGroup core.Section = "vm_group"

// list is a template's disks, NICs or aliases, or its VM group. A spec speaks of each by a block as it does for a VM,
// and a plan holds each as a record with the server's own keys, under its place in the list.
type list struct {
	blocks, records core.Section
	// source is the attribute that names another object, of the kind of. idKey is where a record has that object's id.
	source, idKey core.Key
	of            core.Kind
	// bootName is how a boot order calls an entry, before its place.
	bootName string
}

var lists = []list{
	{model.SectionDisk, model.SectionDiskList, model.KeyImage, "image_id", model.KindImage, "disk"},
	{model.SectionNIC, model.SectionNICList, model.KeyNetwork, "network_id", model.KindNetwork, "nic"},
	{model.SectionAlias, model.SectionAliasList, model.KeyNetwork, "network_id", model.KindNetwork, ""},
	{sectionVMGroup, model.SectionVMGroupList, core.KeyName, "vmgroup_id", model.KindVMGroup, ""},
}

var byName = kind.Field{
	Name: "by_name",
	Type: kind.Boolean,
	Doc:  "Stores the name of what it names, and not its id. The server then looks that up for each VM.",
}

// mostEntries bounds the places of a list.
const mostEntries = 1000

func listFields() (fields []kind.Field) {
	for _, l := range lists {
		part := vm.VM.Line(string(l.blocks)).Type.(kind.Part)
		part.Identity = l.identity
		part.TakesExceptions = true
		part.Fields = slices.Clone(part.Fields)
		if l.blocks == model.SectionAlias {
			// A template stores them for an alias too.
			groups := vm.VM.Inner(core.Field{Section: model.SectionNIC, Key: model.KeySecurityGroups})
			part.Fields = append(part.Fields, *groups)
		}
		for i, field := range part.Fields {
			part.Fields[i].Write = nil
			if field.Name == kind.Delete.Name {
				part.Fields[i].Doc = "Removes it."
			}
		}
		part.Fields = append(part.Fields, byName)
		part.Extra = &kind.Extra{Attributes: map[string]string{l.idKey.ServerName(): string(l.source)}}
		switch l.blocks {
		case model.SectionDisk:
			part.Extra.Attributes["FORMAT"] = string(model.KeyVolatileFormat)
			part.Extra.Attributes["TYPE"] = string(model.KeyVolatileType)
		case sectionVMGroup:
			part.Extra.Attributes["VMGROUP_NAME"] = string(l.source)
		default:
			part.Extra.Attributes["IP6"] = string(model.KeyIP)
		}
		doc := "As a VM's. It is added if it is missing, and its `id` is its place, from 0 on."
		if part.IsMap {
			doc = "The VM group that its VMs join."
		}
		keyed := kind.Keyed{
			Order:  []core.Key{l.idKey},
			Refers: map[core.Key]core.Kind{l.idKey: l.of, model.KeySecurityGroups: model.KindSecurityGroup},
			Accepts: func(key core.Key, _ value.Record) bool {
				place, err := strconv.ParseUint(string(key), 10, 31)
				return err == nil && place < mostEntries
			},
		}
		fields = append(fields,
			kind.Field{Name: string(l.blocks), Type: part, Doc: doc},
			kind.Field{
				Name:    string(l.records),
				Type:    keyed,
				Write:   kind.Ops(plan.OpCreate, plan.OpUpdateList),
				Label:   string(l.blocks),
				Command: true,
				Leaves:  leaves,
			})
	}
	return fields
}

// identity implements kind.Part.Identity. An entry gets the id of the one before it when that is removed.
func (l list) identity(object core.Object, field core.Field) (values []string) {
	records := templateOf(object).List(l.records)
	place := int(field.Of[0].ID)
	if place >= len(records) {
		return nil
	}
	keys := []core.Key{l.idKey, l.source}
	if field.Key == core.KeyDelete {
		keys = append(keys, model.KeyTarget, model.KeySize, model.KeyIP, model.KeyMAC, core.KeyName)
	}
	for _, key := range keys {
		values = append(values, records[place][key])
	}
	return values
}

func leaves(edit plan.Edit, holder core.Ref) bool {
	uses := func(value value.Value) bool {
		return model.RecordUses(value.Record(), holder.Kind, holder.StandIn(), core.Named{})
	}
	return uses(edit.Before) && !uses(edit.After)
}

// nameKey is where a record has the name of the object that it means.
func (l list) nameKey() core.Key {
	if l.blocks == sectionVMGroup {
		return "vmgroup_name"
	}
	return l.source
}

// isByName reports whether the server looks up what a record means anew for each VM.
func (l list) isByName(record value.Record) bool {
	return record[l.idKey] == "" && record[l.nameKey()] != ""
}

// recordKey gives the key under which a record has an attribute's value.
func recordKey(key core.Key, text string) core.Key {
	return core.Key(strings.ToLower(model.ServerKeyOf(key, text)))
}

// sourceIn gives the object that a record of a template names. Where several have the name, it is that of the
// template's owner. Its id is core.NoID if that cannot be told.
func (l list) sourceIn(cloud *core.Snapshot, template core.Object, record value.Record) core.Named {
	if id, err := strconv.Atoi(record[l.idKey]); err == nil {
		return core.Named{ID: core.ID(id)}
	}
	key := core.Key(strings.TrimSuffix(string(l.idKey), "_id"))
	named := core.Unresolved(cmp.Or(record[key], record[key+"_name"]))
	var fitting []core.Named
	for _, object := range cloud.Pool(l.of).Called(named.Name) {
		owner := object.(interface{ Owned() model.Ownership }).Owned().Owner
		if !model.RecordUses(record, l.of, object.Identity(), owner) {
			continue
		}
		if owner.Name == core.OwnerOf(template) {
			return object.Identity()
		}
		fitting = append(fitting, object.Identity())
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	return named
}

// edits gives what makes the list as it is wanted.
func (l list) edits(s *kind.Subject) (edits []plan.Edit) {
	stored := templateOf(s.Object).List(l.records)
	records := slices.Clone(stored)
	for _, wish := range s.Want.In(l.records) {
		place := int(core.ParseNumber(string(wish.Field.Key)))
		for len(records) <= place {
			records = append(records, nil)
		}
		records[place] = wish.Value.Record()
	}
	if (s.Want.HasAny(l.blocks) || s.IsComplete(l.blocks)) && s.HasAll(l.of) {
		records = (&listEditor{Subject: s, list: l, records: records}).edit()
	}
	l.checkBootOrder(s, records)
	records = slices.DeleteFunc(records, func(record value.Record) bool { return record == nil })
	for place := range max(len(stored), len(records)) {
		var record value.Record
		if place < len(records) {
			record = records[place]
		}
		edit, differs := s.RecordEdit(core.Field{Section: l.records, Key: core.Key(strconv.Itoa(place))}, record)
		if differs {
			edits = append(edits, edit)
		}
	}
	return edits
}

// checkBootOrder blocks a removal that would make the boot order mean another device. Those that go are nil.
func (l list) checkBootOrder(s *kind.Subject, records []value.Record) {
	order := core.Field{Section: core.SectionOS, Key: "boot"}
	gap := slices.IndexFunc(records, func(record value.Record) bool { return record == nil })
	if gap < 0 || l.bootName == "" || s.Want.Value(order).Given {
		return
	}
	for name := range strings.SplitSeq(s.Object.Value(order).Reveal(), ",") {
		place, isOwn := strings.CutPrefix(strings.ToLower(name), l.bootName)
		if isOwn && int(core.ParseNumber(place)) >= gap {
			s.Block(s.Origin, msgBootOrderShifts.With(name))
		}
	}
}

// listEditor makes what the blocks say of a list. An entry that goes becomes nil.
type listEditor struct {
	*kind.Subject
	list
	records []value.Record
	// sources holds the image, network or group that each block names, by the block's part.
	sources map[core.Address]*core.Ref
}

func (ed *listEditor) edit() []value.Record {
	var blocks []kind.PartWishes
	ed.sources = map[core.Address]*core.Ref{}
	for _, block := range ed.Want.Parts(ed.blocks) {
		wish, namesSource := block.Find(ed.source)
		if ed.blocks == sectionVMGroup && namesSource && wish.Value.IsAbsent() {
			return nil
		}
		if namesSource && (!block.Deletes() || !ed.Lacks(ed.of, wish.Names().Name)) {
			source, isFound := ed.Resolve(ed.of, wish.Names(), ed.sourceIDs()...)
			if !isFound {
				continue
			}
			ed.sources[block.Part.Address()] = &source
		}
		blocks = append(blocks, block)
	}

	listed := kind.Listed{Def: ed.Def, Object: ed.Object, Cloud: ed.Cloud}
	matches, unlisted := ed.matcherOf(ed.records).Match(blocks)
	for _, match := range matches {
		block := match.PartWishes
		source := ed.sources[block.Part.Address()]
		switch place := match.Place(); {
		case place >= 0 && block.Deletes():
			ed.records[place] = nil
		case place >= 0:
			block = ed.Completed(block, func() []plan.Setting {
				return ed.exportEntry(listed, block.Part, ed.records[place])
			})
			ed.records[place] = ed.merged(block, source, ed.keptBy(block, source, ed.records[place]))
		case block.Deletes():
		case block.ID() != core.NoID && int(block.ID()) != len(ed.records):
			ed.Block(block.Origin, msgPlaceBeyondEnd.With(ed.blocks, block.ID(), len(ed.records)))
		case source == nil && !ed.needsNoSource(block):
			ed.Block(block.Origin, msgNoSuchEntry.With(ed.blocks, ed.source))
		default:
			ed.records = append(ed.records, ed.merged(block, source, nil))
		}
	}
	for _, place := range unlisted {
		// No block could mean an entry that an export goes without.
		if record := ed.records[place]; record != nil && ed.IsComplete(ed.blocks) &&
			ed.isExported(listed, place, record) && !ed.IsExcepted(ed.partAt(listed, place).With(ed.source)) {
			ed.records[place] = nil
		}
	}
	ed.checkSecondApply(blocks)
	return ed.records
}

// matcherOf matches blocks with those records. An id is a place, and beside it the other keys say what is to be there.
func (ed *listEditor) matcherOf(records []value.Record) kind.Matcher {
	compare := func(place int, block kind.PartWishes, key core.Key) kind.Fit {
		record := records[place]
		own := record[recordKey(key, block.Text(key))]
		switch {
		case record == nil, key == core.KeyID:
			return kind.SameIf(record != nil && int(block.ID()) == place)
		case key == "":
			isEmpty := record[ed.idKey]+record[ed.nameKey()] == ""
			return kind.SameIf(isEmpty && vm.IsVolatileAs(block, record[model.KeyType]))
		case key == ed.source && ed.hasSource(record, block), key != ed.source && own == block.Text(key):
			return kind.Same
		case int(block.ID()) == place, key != ed.source && own == "":
			return kind.Changeable
		}
		return kind.Other
	}
	part := ed.Def.Line(string(ed.blocks)).Type.(kind.Part)
	return kind.Matcher{Parts: len(records), Keys: part.Keys, Vague: part.Vague, Compare: compare}
}

// hasSource reports whether a record names the image or the network that a block does.
func (ed *listEditor) hasSource(record value.Record, block kind.PartWishes) bool {
	own := ed.sourceIn(ed.Cloud, ed.Object, record)
	source := ed.sources[block.Part.Address()]
	if source == nil {
		return own.Name == block.Text(ed.source)
	}
	// The entry that has an earlier image of latest() gets the new one.
	wish, _ := block.Find(ed.source)
	earlier, _ := core.Objects[core.Object]{Kind: ed.of}.Get(ed.Cloud, own.ID)
	if kind.FitsLatest(wish.Latest, earlier) {
		return true
	}
	// Where the plan gives the name to another object, the entry goes with the name.
	hadName := ed.Cloud.Pool(ed.of).NameOf(own.ID) == source.Name && ed.RefTo(ed.of, own.ID).Name != source.Name
	return own.ID == source.StandIn().ID || hadName
}

// needsNoSource reports whether a block describes an empty disk, or a NIC whose network is chosen later.
func (l list) needsNoSource(part kind.PartWishes) bool {
	if l.blocks == model.SectionDisk {
		return part.Text(model.KeySize) != ""
	}
	return l.blocks == model.SectionNIC && strings.EqualFold(part.Text("NETWORK_MODE"), "auto")
}

// checkSecondApply blocks a spec that would mean other entries when it is applied again: an id is a place, and the
// entries after one that goes move up. A command or a form, whose wishes have no line, is applied only once.
func (ed *listEditor) checkSecondApply(blocks []kind.PartWishes) {
	isGone := func(record value.Record) bool { return record == nil }
	gap := slices.IndexFunc(ed.records, isGone)
	again, _ := ed.matcherOf(slices.DeleteFunc(slices.Clone(ed.records), isGone)).Match(blocks)
	for _, block := range again {
		switch {
		case block.Origin.Line == 0:
		case block.Deletes() && block.Place() >= 0:
			ed.Block(block.Origin, msgWouldDeleteNext.With(ed.blocks, ed.source))
		case !block.Deletes() && gap >= 0 && int(block.ID()) > gap:
			ed.Block(block.Origin, msgIDsShift.With(ed.blocks, gap))
		}
	}
}

func (ed *listEditor) sourceIDs() (ids []core.ID) {
	for _, record := range ed.records {
		ids = append(ids, ed.sourceIn(ed.Cloud, ed.Object, record).ID)
	}
	return ids
}

// removeSource takes out of a record all the keys by which it names its image, network or group.
func (l list) removeSource(record value.Record) {
	start := strings.TrimSuffix(string(l.idKey), "_id")
	for _, ending := range []string{"", "_id", "_name", "_uname", "_uid"} {
		delete(record, core.Key(start+ending))
	}
}

// keptBy gives what stays of a record that a block means. An id is a place, so the record may be of another entry that
// has moved up. A block for an empty disk or an automatic NIC keeps no source. A complete one keeps only what it gives.
func (ed *listEditor) keptBy(block kind.PartWishes, source *core.Ref, stored value.Record) value.Record {
	record := maps.Clone(stored)
	isWhole := ed.IsComplete(ed.blocks) && ed.IsComplete(kind.PartKeys)
	isSourceless := source == nil && ed.needsNoSource(block) &&
		(ed.blocks != model.SectionDisk || block.Text(model.KeyVolatileType) != "")
	if isSourceless {
		ed.removeSource(record)
	}
	if !isWhole || source == nil && !isSourceless {
		return record
	}
	for _, field := range ed.Def.Line(string(ed.blocks)).Type.(kind.Part).Fields {
		key := core.Key(field.Name)
		// A value that no block can give is left out of an export, and stays.
		scalar, isScalar := field.Type.(kind.Scalar)
		isStatable := isScalar && scalar.Keeps(strings.ToLower(record[recordKey(key, "")]))
		if _, isGiven := block.Find(key); !isGiven && isStatable && key != ed.source {
			delete(record, recordKey(key, ""))
		}
	}
	return record
}

// merged gives a record with a block's values. stored is nil for a new one.
func (ed *listEditor) merged(part kind.PartWishes, source *core.Ref, stored value.Record) value.Record {
	record := value.Record{}
	maps.Copy(record, stored)
	form, saysForm := part.Find(core.Key(byName.Name))
	hasOtherForm := (saysForm || ed.IsComplete(kind.PartKeys)) && form.Value.IsTrue() != ed.isByName(stored)
	if source != nil &&
		(stored == nil || hasOtherForm || ed.sourceIn(ed.Cloud, ed.Object, stored).ID != source.StandIn().ID) {
		ed.removeSource(record)
		record[ed.idKey] = source.StandIn().ID.String()
		if form.Value.IsTrue() {
			delete(record, ed.idKey)
			record[ed.nameKey()] = core.BareName(source.Name)
		}
	}
	for _, wish := range part.Extras() {
		key := kind.RecordKey(wish.Field.Key)
		field := core.Field{Section: ed.blocks, Key: key}
		switch text := wish.Value.Reveal(); {
		case record[key] == text, !vm.MayEdit(ed.Subject, field, wish.Origin):
		case text == "":
			delete(record, key)
		default:
			record[key] = text
		}
	}
	for _, field := range ed.Def.Line(string(ed.blocks)).Type.(kind.Part).Fields {
		key := core.Key(field.Name)
		wish, isGiven := part.Find(key)
		text := wish.Value.Reveal()
		switch {
		case !isGiven, key == ed.source, key == core.KeyDelete, strings.EqualFold(record[recordKey(key, text)], text):
		case key == model.KeySecurityGroups, field.Name == byName.Name:
		case !vm.MayEdit(ed.Subject, core.Field{Section: ed.blocks, Key: key}, wish.Origin):
		case text == "":
			delete(record, recordKey(key, text))
		default:
			record[recordKey(key, text)] = text
		}
	}
	ed.mergeSecurityGroups(part, record)
	if stored == nil {
		ed.fillIn(record)
	}
	return record
}

func (ed *listEditor) mergeSecurityGroups(part kind.PartWishes, record value.Record) {
	wishes := part.In(model.KeySecurityGroups)
	if wishes == nil {
		return
	}
	present := model.IDsIn(record[model.KeySecurityGroups])
	change := plan.Change{Steps: []plan.Step{{}}}
	for _, wish := range ed.MemberWishesAmong(part.Part.With(model.KeySecurityGroups), wishes, present) {
		if isPresent := slices.Contains(present, wish.Member().StandIn().ID); isPresent != wish.Adds() {
			field := core.Field{Section: model.SectionSecurityGroups}.Member(wish.Member())
			change.Steps[0].Sets = append(change.Steps[0].Sets, plan.Edit{
				Field:  field,
				Before: value.Membership(isPresent),
				After:  wish.Value,
			})
		}
	}
	if change.Steps[0].Sets == nil {
		return
	}
	record[model.KeySecurityGroups] = model.JoinIDs(model.MembersAfter(present, model.SectionSecurityGroups, change))
	maps.DeleteFunc(record, func(_ core.Key, text string) bool { return text == "" })
}

// fillIn gives a new record what the server needs and a block may leave out.
func (ed *listEditor) fillIn(record value.Record) {
	isWhole := ed.IsComplete(kind.PartKeys)
	if ed.blocks == model.SectionDisk && record[ed.idKey]+record[ed.nameKey()] == "" {
		record[model.KeyType] = cmp.Or(record[model.KeyType], "fs")
	}
	if prefix := model.BusOf(record[model.KeyTarget]); prefix != "" && !isWhole {
		record[model.KeyDevPrefix] = cmp.Or(record[model.KeyDevPrefix], prefix)
	}
	if ed.blocks == model.SectionAlias {
		record[model.KeyParent] = cmp.Or(record[model.KeyParent], "NIC0")
	}
}

func deviceEntries(templates []kind.Listed) []kind.FormEntry {
	entries := []kind.FormEntry{
		kind.PartEntry(model.SectionDisk, model.KeyImage, "a new disk"),
		kind.PartEntry(model.SectionDisk, model.KeySize, "by default the image's"),
		kind.PartEntry(model.SectionNIC, model.KeyNetwork, "a new NIC"),
	}
	if len(templates) > 1 {
		return entries
	}
	only := templates[0]
	for _, l := range lists[:2] {
		for place, record := range templateOf(only.Object).List(l.records) {
			source := l.sourceIn(only.Cloud, only.Object, record)
			if source.ID != core.NoID {
				source.Name = only.Cloud.Pool(l.of).NameOf(source.ID)
			}
			entries = append(entries, kind.Ask(model.DeviceField(l.blocks, core.ID(place)).With(core.KeyDelete),
				cmp.Or(source.Name, "removes it")))
		}
	}
	return entries
}

var (
	msgBootOrderShifts = core.DefineFinding(core.CodeBootDisk, "template.boot-order-shifts",
		"the boot order names %s, which would be another device or none.",
		`Give the new order too, as in os = { boot = "disk0" }.`)
	msgIDsShift = core.DefineFinding(core.CodeConflict, "template.ids-shift",
		"the plan removes %s %d, and that changes the ids of those after it.", "Leave the ids out of their blocks.")
	msgWouldDeleteNext = core.DefineFinding(core.CodeConflict, "template.would-delete-next",
		"this block also fits a %s that stays, so the next apply would delete that one too.",
		"Give its %s and its id, or delete it once with onetui set.")
	msgNoSuchEntry = core.DefineFinding(core.CodeNotFound, "template.no-such-entry", "the template has no such %s.",
		"To add one, give its %s.")
)

var msgPlaceBeyondEnd = core.DefineFinding(core.CodeInvalidValue, "template.place-beyond-end",
	"the template has no %s with id %s. An id is a place in the list, and a new one would get %s.",
	"Correct the id, or leave it out.")
