package policy

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/history"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Subject is one object that policies are asked about.
type Subject struct {
	Ref core.Ref
	// Values has before, after and change.
	Values Object
}

// Wanted holds, for each kind that has a policy, the attributes that the policies read.
type Wanted map[core.Kind]*attributes

// WantedBy gives what some policies read.
func WantedBy(policies []Policy) Wanted {
	wanted := Wanted{}
	byKind := func(p Policy) (core.Kind, bool) { return p.Kind, p.Kind != "" }
	for of, own := range core.Grouped(policies, byKind) {
		wanted[of] = attributesOf(kinds.Of(of), own)
	}
	return wanted
}

// listsFor gives the kinds whose lists have the names in an object.
func (w Wanted) listsFor(def *kind.Def) []core.Kind {
	switch {
	case def.List == nil:
		return nil
	case def.Numerous && w[def.Kind] != nil:
		return w[def.Kind].lists
	}
	return def.List.Reads
}

// AsItIs gives the subject for an object that nothing changes.
func (w Wanted) AsItIs(item kind.Listed) Subject {
	object := factsOf(item, w[item.Def.Kind]).object(w[item.Def.Kind])
	change := Object{"action": ActionNone, "name": item.Ref.Name, "interrupts": false, "loses_data": false}
	return Subject{item.Ref, Object{Before: object, After: object, Change: change}}
}

// Touched is all that a plan does to one object.
type Touched struct {
	Ref                   core.Ref
	creates, deletes      bool
	interrupts, losesData bool
	owner                 string
	steps                 []plan.Step
	// mirrored are the edits of its sets that the steps of other objects make.
	mirrored []plan.Edit

	// now and original are what has been read for it. The second is the object that a new one is made from.
	now, original kind.Listed
	// withAdditions is nil if the server adds nothing to the steps.
	withAdditions core.Object
	planning      *kind.Planning
}

// Interrupts reports whether a change interrupts its guest when it runs.
func Interrupts(change plan.Change) bool {
	if !change.Object.Kind.RunsGuests() || change.Creates() {
		return false
	}
	cost := change.Cost()
	isHarmful := func(traits plan.EffectTraits) bool {
		return traits.Harm == plan.Interrupts && slices.Contains(cost, traits.Effect)
	}
	return change.InterruptsGuest() || slices.ContainsFunc(plan.Effects(), isHarmful)
}

// TouchedBy gives the objects of a plan and of those that follow it. The stages of a change count with their object.
func TouchedBy(whole *plan.Plan) (all []*Touched) {
	byKey := map[string]*Touched{}
	for _, p := range append([]*plan.Plan{whole}, whole.Then...) {
		loses := map[core.Ref]bool{}
		for _, change := range p.Losses() {
			loses[change.Object] = true
		}
		for _, change := range p.Changes {
			ref := change.Object
			ref.Kind = ref.Kind.Main()
			t := byKey[ref.Key()]
			if t == nil {
				t = &Touched{Ref: ref, owner: change.Owner, creates: ref.CreatedBy != 0}
				byKey[ref.Key()] = t
				all = append(all, t)
			}
			def := kinds.Of(ref.Kind)
			t.deletes = t.deletes || change.Deletes()
			t.losesData = t.losesData || loses[change.Object]
			t.interrupts = t.interrupts || Interrupts(change) ||
				def.InterruptsLater != nil && def.InterruptsLater(change)
			t.steps = append(t.steps, change.Steps...)
		}
	}
	return all
}

// Read finds in a snapshot the objects that the policies are to be asked about, also those that a change only
// affects. Its result is whole only if nothing is left to read.
func (w Wanted) Read(whole *plan.Plan, touched []*Touched, cloud *core.Snapshot) (asked []*Touched, _ core.Needs) {
	p := kind.NewPlanning(kinds.All, cloud)
	if len(w) == 0 {
		return nil, p.AllNeeds()
	}
	// Asking for the lists first saves a round over all objects.
	for of := range w {
		isOfKind := func(t *Touched) bool { return t.Ref.Kind == of && t.Ref.Zone == p.Site.Zone }
		if slices.ContainsFunc(touched, isOfKind) {
			p.HasAll(w.listsFor(kinds.Of(of))...)
		}
	}
	if needs := p.AllNeeds(); !needs.NothingToRead() {
		return nil, needs
	}
	p.Replay(whole.Changes)
	byKey := map[string]*Touched{}
	var affected []*Touched
	for _, t := range touched {
		def := kinds.Of(t.Ref.Kind)
		affected = append(affected, t.otherSides(p)...)
		if w[def.Kind] == nil && def.Affects == nil {
			continue
		}
		own := *t
		own.read(p, w)
		if w[def.Kind] != nil {
			byKey[t.Ref.Key()] = &own
			asked = append(asked, &own)
		}
		if def.Affects != nil {
			for _, ref := range def.Affects(own.now, plan.Change{Object: t.Ref, Steps: t.steps}) {
				affected = append(affected, &Touched{Ref: ref, losesData: t.losesData})
			}
		}
	}
	for _, t := range affected {
		if same := byKey[t.Ref.Key()]; same != nil {
			same.losesData = same.losesData || t.losesData
			same.mirrored = slices.Concat(same.mirrored, t.mirrored)
		} else if w[t.Ref.Kind] != nil && t.Ref.ID >= 0 {
			t.read(p, w)
			byKey[t.Ref.Key()] = t
			asked = append(asked, t)
		}
	}
	return asked, p.AllNeeds()
}

// otherSides gives the objects whose own sets change with the memberships that the steps write.
func (t *Touched) otherSides(p *kind.Planning) (others []*Touched) {
	def := kinds.Of(t.Ref.Kind)
	for _, edit := range append(t.firstMemberships(p), t.edits()...) {
		if len(edit.Field.Of) != 1 {
			continue
		}
		line := cmp.Or(def.Field(edit.Field), &kind.Field{})
		if members, _ := line.Type.(kind.Members); members.Mirror != "" {
			mirrored := plan.Edit{Field: core.Field{Section: members.Mirror}.Member(t.Ref), After: edit.After}
			others = append(others, &Touched{Ref: edit.Field.Of[0], mirrored: []plan.Edit{mirrored}})
		}
	}
	return others
}

// firstMemberships gives those that the server gives a new object by itself, such as that of the default cluster.
func (t *Touched) firstMemberships(p *kind.Planning) (edits []plan.Edit) {
	def := kinds.Of(t.Ref.Kind)
	if !t.creates || def.Foresee == nil || t.steps[0].Op != plan.OpCreate {
		return nil
	}
	for _, line := range def.Fields {
		members, _ := line.Type.(kind.Members)
		if members.Mirror == "" || !p.HasAll(members.Kind) {
			continue
		}
		made := p.WithAdditions(nil, plan.Change{Object: t.Ref, Steps: t.steps})
		for _, field := range made.FieldsIn(core.Section(line.Name)) {
			field.Of = []core.Ref{p.RefTo(members.Kind, field.Of[0].ID)}
			edits = append(edits, plan.Edit{Field: field, After: value.Member})
		}
	}
	return edits
}

func (t *Touched) read(p *kind.Planning, w Wanted) {
	t.planning = p
	t.now = w.listedIn(p, t.Ref)
	if t.now.Object != nil && t.Ref.Name == "" {
		t.Ref.Name = t.now.Ref.Name
	}
	if len(t.steps) == 0 {
		return
	}
	if original := t.steps[0].Original(t.Ref.Kind); original != nil {
		t.original = w.listedIn(p, *original)
	}
	if t.Ref.Zone == p.Site.Zone && (t.now.Object != nil || t.steps[0].Op == plan.OpCreate) {
		t.withAdditions = p.WithAdditions(t.now.Object, plan.Change{Object: t.Ref, Steps: t.steps})
	}
}

// listedIn has no Object for one that does not exist, or cannot be read.
func (w Wanted) listedIn(p *kind.Planning, ref core.Ref) kind.Listed {
	def := kinds.Of(ref.Kind)
	item := kind.Listed{Def: def, Ref: ref, Cloud: p.Cloud}
	zone := p.WholePlan(core.Origin{}).InZone(ref.Zone)
	if zone == nil {
		return item
	}
	item.Cloud = zone.Cloud
	zone.HasAll(w.listsFor(def)...)
	if ref.CreatedBy != 0 {
		return item
	}
	object, status := zone.Current(ref.Kind, ref.ID)
	if status != core.Seen {
		return item
	}
	if !def.Numerous && core.Lacks(object, def.Sections()...) {
		zone.Has(ref.Kind, ref.ID)
	}
	item.Object = object
	item.Ref.Name = object.Identity().Name
	return item
}

// reachesOtherAttributes is false for an edit that is sure to change only the map that it is in.
func (a *attributes) reachesOtherAttributes(edit plan.Edit) bool {
	holdsItems := func(line *kind.Field) bool {
		items, isSet := line.Type.(kind.Items)
		return isSet && items.Whole.Address() == edit.Field.Address()
	}
	isTag := edit.Field.Section == core.SectionTags && !isRequirement(string(edit.Field.Key))
	return !isTag && edit.Field.Section != core.SectionContext || slices.ContainsFunc(a.lines, holdsItems)
}

// errUnread keeps a policy from being evaluated.
var errUnread = errors.New("an object cannot be read")

// EachSubject visits the values for the objects that Read has given. It gives those for which something could not be
// read. all are the objects that the plan touches.
func (w Wanted) EachSubject(asked, all []*Touched, visit func(Subject)) (unread []core.Ref) {
	others := map[string]*Touched{}
	for _, t := range all {
		// Only an object that others are made from is looked for.
		if !t.Ref.Kind.RunsGuests() {
			others[t.Ref.Key()] = t
		}
	}
	for _, t := range asked {
		if subject, err := w.subject(t, others); err == nil {
			visit(subject)
		} else {
			unread = append(unread, t.Ref)
		}
	}
	return unread
}

func (w Wanted) subject(t *Touched, others map[string]*Touched) (Subject, error) {
	wanted := w[t.Ref.Kind]
	change := Object{"action": ActionChange, "name": t.Ref.Name, "interrupts": t.interrupts, "loses_data": t.losesData}
	values := Object{Before: nil, After: nil, Change: change}
	subject := Subject{t.Ref, values}
	if !t.creates && t.now.Object == nil {
		return subject, errUnread
	}
	if t.creates {
		change["action"] = ActionAdd
		after, err := t.newFacts(others)
		if err != nil {
			return subject, err
		}
		values[After] = after.object(wanted)
		if later := t.now.Def.InterruptsLater; later != nil && later(after.asChange()) {
			change["interrupts"] = true
		}
		return subject, nil
	}
	before := factsOf(t.now, wanted)
	object := before.object(wanted)
	values[Before] = object
	if t.deletes {
		change["action"] = ActionDelete
		return subject, nil
	}
	values[After] = t.objectAfter(before, object, wanted)
	return subject, nil
}

// objectAfter makes anew only those attributes of the object that can differ.
func (t *Touched) objectAfter(before *facts, object Object, wanted *attributes) Object {
	edits := t.edits()
	mayDiffer := wanted
	editsOnlyMaps := !slices.ContainsFunc(edits, wanted.reachesOtherAttributes)
	if t.Ref.Kind.RunsGuests() && t.withAdditions == nil && editsOnlyMaps {
		mayDiffer = &attributes{}
		for _, line := range wanted.lines {
			isRead := func(edit plan.Edit) bool {
				keys, areListed := wanted.keys[line.Name]
				return string(edit.Field.Section) == line.Name && (!areListed || slices.Contains(keys, edit.Field.Key))
			}
			if slices.ContainsFunc(edits, isRead) {
				mayDiffer.lines = append(mayDiffer.lines, line)
			}
		}
		if mayDiffer.lines == nil {
			return object
		}
		before = before.onlyOf(mayDiffer.lines)
	}
	after := maps.Clone(object)
	maps.Copy(after, t.addedTo(before).edited(edits).object(mayDiffer))
	return after
}

func (t *Touched) edits() (all []plan.Edit) {
	for _, step := range t.steps {
		all = append(all, step.Sets...)
	}
	return append(all, t.mirrored...)
}

// addedTo gives the facts with what the server adds by itself. It leaves their texts, whose secrets are masked.
func (t *Touched) addedTo(own *facts) *facts {
	if t.withAdditions == nil {
		return own
	}
	item := t.now
	item.Object = t.withAdditions
	added := factsOf(item, &attributes{})
	added.all = slices.DeleteFunc(added.all, history.Fact.HoldsText)
	for _, fact := range added.all {
		// What the plan creates has only a stand-in id here.
		for i, member := range fact.Of {
			if member.ID < core.NoID {
				fact.Of[i] = t.planning.RefTo(member.Kind, member.ID)
			}
		}
	}
	for _, fact := range own.all {
		if fact.HoldsText() {
			added.all = append(added.all, fact)
		}
	}
	return added
}

// newFacts gives a new object the texts of the one that it is made from.
func (t *Touched) newFacts(others map[string]*Touched) (*facts, error) {
	own := &facts{def: t.now.Def, cloud: t.now.Cloud, ref: t.Ref}
	from := t.original
	original := &facts{def: from.Def, cloud: from.Cloud}
	switch {
	case from.Def == nil, from.Ref.CreatedBy != 0:
	case from.Object == nil, t.withAdditions == nil:
		return nil, errUnread
	default:
		original = factsOf(from, &attributes{})
	}
	if changed := others[from.Ref.Key()]; changed != nil {
		original = original.edited(changed.edits())
	}
	own.all = slices.DeleteFunc(original.all, func(fact history.Fact) bool { return !fact.HoldsText() })
	for i, fact := range own.all {
		// The server fills in the variables of a new guest's context.
		hasVariable := fact.Section == core.SectionContext && strings.Contains(fact.Value.String(), "$")
		if hasVariable && t.Ref.Kind.RunsGuests() {
			own.all[i].Value = value.Plain(Undecided + fact.Value.String())
		}
	}
	edits := t.edits()
	if t.owner != "" {
		edits = slices.Insert(edits, 0, kind.WordEdit(core.KeyOwner, "", t.owner))
	}
	return t.addedTo(own).edited(edits), nil
}
