// Package kind says what a kind of object is: a table of its fields, with the few rules that are its own.
// Merging, comparing, undoing, exporting and checking a plan from outside are derived from that table here.
// Package kinds lists the tables.
package kind

import (
	"maps"
	"slices"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Def is the table of one kind.
type Def struct {
	Kind core.Kind
	// Doc says in a sentence what an object is, and what a block needs to create one.
	Doc string
	// Fields are in the order in which they are written to the server.
	Fields []Field
	// Actions are the steps that change no value.
	Actions []plan.Op
	// Commands are what onetui do offers for such objects.
	Commands []Command
	// Deletion is nil if a plan cannot delete such an object.
	Deletion *Deletion

	// Fleet is the type of the block that selects many objects, and Selects what it can select them by.
	Fleet   string
	Selects []Selectable
	// Numerous says that there are too many to keep all: they are searched for, and read many at a time.
	Numerous bool
	// CreatedByName says that a block needs no more than its name to create an object.
	CreatedByName bool
	// CarriesMark reports whether the call that creates an object can send core.MarkField along. If
	// it is nil, none can.
	CarriesMark func(creation plan.Step) bool
	// NotPortable, unless it is empty, says why an export for another cloud goes without such objects.
	NotPortable string
	// Stock names the objects that a new cloud comes with, and that can be deleted. An export for another cloud deletes
	// those that its own has lost.
	Stock []string
	// HasNoName says that an object is known by its values, so that its block has no label. Rules.Read names the
	// block, and gives one that has only a name the values that this is made of.
	HasNoName bool
	// BelongsTo is set for what comes with each object of another kind, and has its name and id.
	BelongsTo core.Kind
	// Zoned says that a plan can change its objects in other zones too.
	Zoned bool
	// Done is the word for a change that has succeeded, where "changed" would not do.
	Done string
	// Hints give the remedy for an attribute that people expect here, and that is elsewhere.
	Hints map[string]string

	// Outputs are what an output can show of an object, beside its id, its name and its fields of the type Scalar.
	Outputs map[core.Key]func(core.Object) any
	// List is how the UIs show the objects. Several kinds may share one.
	List  *List
	Watch Watch
	Rules
}

// Rules are the parts of a kind that are code. Each may be nil.
type Rules struct {
	// Read completes a block that has just been read, or says what is wrong with it as a whole.
	Read func(*plan.Block) *SpecError
	// IsReady is set for a kind that latest() can name. It reports whether an object is one that that may mean.
	IsReady func(core.Object) bool
	// Prepare rewrites the request before any kind is planned. It must not change the one that it is given.
	Prepare func(*Planning, plan.Request) plan.Request

	// Plan takes the place of Planning.PlanEach, and so of Create, Update and Check.
	Plan func(*Planning, []plan.Block)
	// Create adds the step that creates the subject, and gives the object as that leaves it.
	// It gives nil once it has reported why it cannot.
	Create func(*Subject) core.Object
	// Update adds the steps that make the subject's object as it is wanted. The default is Subject.WriteAll.
	Update func(*Subject)
	// Check reports on the steps that have been planned.
	Check func(*Subject)
	// Foresee gives an object as a change leaves it, for the rules of later kinds. now is nil for a new one, and must
	// not be changed.
	Foresee func(p *Planning, now core.Object, change plan.Change) core.Object
	// Finish runs once all kinds are planned, and before the deletions.
	Finish func(*Planning)

	// InterruptsLater reports whether a change arranges for its guest to be interrupted, as a schedule can.
	InterruptsLater func(plan.Change) bool
	// Additions gives the subject's object with what the server adds by itself to its steps, such as the size of a
	// disk's image. Policies lay the steps' edits over it. It gives nil if there is nothing to add.
	Additions func(*Subject) core.Object
	// Affects gives the guests that a change has something done to, though it has no steps for them. now has no Object
	// for a new one.
	Affects func(now Listed, change plan.Change) []core.Ref

	// Validate holds a change from a file to the rules that the fields cannot state. Without it, a step may only
	// store values, on the success of those before it.
	Validate func(plan.Change) error
	// Recheck blocks a change of an older plan that can no longer be made. The subject has its steps.
	Recheck func(*Subject)
	// Undo gives the blocks that take a change back. The default asks for all of Undo.Revertible.
	Undo func(*Undo) []plan.Block
	// Exports takes the place of the fields that an export would have of an object.
	Exports func(Listed) []core.Field
	// AlsoExact gives the fields that only an exact export has.
	AlsoExact func(Listed) []core.Field
	// ExportsParts gives what an export has of the parts that are ByKeys, and of all else that takes more than a value.
	ExportsParts func(Listed) []plan.Setting
	// Portable completes the export of an object for another cloud.
	Portable func(Listed, *Exported)
	// PartsLeftOut gives, for each part that an export goes without, the value that no spec can say.
	PartsLeftOut func(Listed) []plan.Setting
}

// Command is something that is done once, and that no spec can state.
type Command struct {
	Name, Doc string
	// Key, unless it is empty, is the field that is set to true.
	Key   core.Key
	Flags []Flag
}

// Flag is one of a command's. Its value is for the field of that Key.
type Flag struct {
	Name, Doc, Default string
	Key                core.Key
	Required           bool
}

// Deletion says how the objects of a kind are deleted.
type Deletion struct {
	// Loses tells what goes with the object, one thing a line.
	Loses func(plan.Change) []string
	// Holds is the remedy for an object that still has something. The deletion is blocked unless the plan empties it.
	// If the table has Contents, the run checks that again.
	Holds core.Message
	// FirstFreeID is where the ids start that are not the server's own.
	FirstFreeID core.ID
	// OnlyAdmins is for an object whose holdings only an admin can list.
	OnlyAdmins bool
	// Takes, unless it is 0, is how long the server may be at work on the deletion.
	Takes value.Duration
	// Before adds the steps that come ahead of the deletion. Check blocks one that must not be made.
	Before, Check func(*Subject)
	// Emptied are the sets from which Before removes what the block says.
	Emptied []core.Section
}

// Removes reports whether a block that deletes can also remove members of the set.
func (d *Deletion) Removes(set core.Section) bool { return slices.Contains(d.Emptied, set) }

// Always gives a Deletion.Loses that is the same for every object.
func Always(loses string) func(plan.Change) []string {
	return func(plan.Change) []string { return []string{loses} }
}

// Selectable is one key of a fleet's match.
type Selectable struct {
	Name string
	Type Scalar
	// Patterns says that its values may have * and ? in them.
	Patterns bool
}

// Catalog is all the tables, in the order in which they are planned. Deletions go in the reverse order.
type Catalog []*Def

// Of gives the table of a kind, or nil.
func (c Catalog) Of(kind core.Kind) *Def {
	for _, def := range c {
		if def.Kind == kind {
			return def
		}
	}
	return nil
}

// Names gives the kinds that a spec can have a block for.
func (c Catalog) Names() (kinds []core.Kind) {
	for _, def := range c {
		if def.Kind == def.Kind.Main() {
			kinds = append(kinds, def.Kind)
		}
	}
	return kinds
}

// NewCatalog completes the tables with the lines that follow from their others, and declares their server keys.
func NewCatalog(defs ...*Def) Catalog {
	for _, def := range defs {
		line := def.Field(core.Field{Section: core.SectionTags})
		if line == nil {
			continue
		}
		tags := line.Type.(Texts)
		tags.Reserved = def.declareServerKeys(tags.Reserved)
		line.Type = tags
		if def.Field(core.Field{Section: core.SectionOther}) == nil {
			def.Fields = append(def.Fields, OtherSections(Texts{Reserved: tags.Reserved}, plan.OpUpdate))
		}
		def.Fields = append(def.Fields, Complete, CompleteExcept)
	}
	return defs
}

// declareServerKeys gives the reserved tags with the keys of the table's attributes.
func (d *Def) declareServerKeys(reserved map[core.Key]core.Message) map[core.Key]core.Message {
	all := map[core.Key]core.Message{}
	for _, line := range d.Fields {
		if line.Key.Name != "" {
			core.DefineServerKey(d.Kind, core.Key(line.Name), line.Key)
			all[core.Key(line.Key.Name)] = UseAttribute(line.SpecName())
		}
	}
	maps.Copy(all, reserved)
	return all
}

// UseAttribute gives the remedy for a key that has an attribute of its own.
func UseAttribute(name string) core.Message { return msgUseAttribute.With(name) }

var msgUseAttribute = core.DefineMessage("kind.use-attribute", "Use %s.")
