package kind

import (
	"regexp"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/plan"
	"oneplan/core/value"
)

// Type says what a field holds, and so how it is written in a spec. It is one of the types of this file.
type Type interface {
	// Takes says what can be written, for the reference.
	Takes() string
}

// Scalar is one value: memory = "4GB".
type Scalar struct {
	Doc string
	// Parse gives the form that the server stores. Its fault's cause completes "NAME ...".
	Parse func(Literal) (value.Value, *SpecError)
	// Stored is what a value of that form looks like, unless it can be any text.
	Stored *regexp.Regexp
	Unit   value.Unit
	// Choices, if there are any, are all that it takes.
	Choices []string
	// Refers is the kind of object that the value names. With OrID, a number is that object's id.
	Refers core.Kind
	OrID   bool
	// Quoted says that a value is a text even if it looks like a number.
	Quoted bool
	// IsList says that a spec can give a list, which Parse gets with commas between its items.
	IsList bool
	// MapKeys, if there are any, are those of a map that a spec can give. Parse gets their values, between blanks.
	MapKeys []string
	// TakesSecret says that the value may be a secret, or hold one. The faults of Parse must not quote a text.
	TakesSecret bool
	// Secret says that the value is always a secret. Parse is not used.
	Secret bool
}

// Texts is a map of texts, which may be secrets: tags = { TEAM = "blue" }.
type Texts struct {
	// Keys, if there are any, are the usual ones. All keys of such a map are in lower case; others are in upper case.
	Keys []core.Key
	// HasPaths says that each key is that of a core.SectionKey. Blocks then lists the sections that a spec has blocks
	// for.
	HasPaths bool
	Blocks   []SectionBlock
	// FirstIsMap gives, by their names, the sections of which the first has a map of its own. Only the later ones are
	// here.
	FirstIsMap map[string]core.Section
	// Reserved gives the remedy for each key that is not a user's to set.
	Reserved map[core.Key]core.Message
	// Generated reports whether the server or the guest writes a key, so that an export leaves it out.
	Generated func(core.Key) bool
	// OfOthers are the keys by which other programs manage the object. Only a null removes one.
	OfOthers []core.Key
	// KeepsVariables says that the server stores a $ as it is, even in a context.
	KeepsVariables bool
	// Allows, if set, blocks the edits that the kind's own rules refuse, and reports whether this one may be made.
	Allows func(*Subject, plan.Edit, core.Origin) bool
}

// Members is a set of other objects: groups = { add = ["physics"] }.
type Members struct {
	Kind core.Kind
	// HasRoles says that a field's key is the role in which the object is a member.
	HasRoles bool
	// WrittenOnMember names the set of a member in which a run writes the same membership, if it does.
	WrittenOnMember core.Section
	// Mirror names the set of a member that lists the same membership, if there is one.
	Mirror core.Section
	// Except names the attribute for the one member that the set leaves out, if there is one.
	Except core.Key
	// Reach tells how far an object's set goes. If it is nil, the set has what it lists.
	Reach func(Listed) Reach
}

// Reach says whether a set has more than it lists.
type Reach uint8

// The reaches.
const (
	HasListed Reach = iota
	HasAll          // it has every object of its kind, so no list can stand for it
)

// Entries is a set that only plans have. Each entry is a field's key, and its value is value.Member.
type Entries struct {
	// Accepts reports whether a key is one that the server can be given.
	Accepts func(core.Key) bool
	// Refers is the kind of the new object that an entry may name; see plan.Edit.KeyWithID.
	Refers core.Kind
}

// Keyed is a map of records that only plans and undos have, such as a network's address ranges by their first
// addresses. A spec speaks of each through a Part. The ids that the server gives them are looked up when a step is
// sent.
type Keyed struct {
	// Order lists the keys of a record that are shown first.
	Order []core.Key
	// Refers gives, for each key of a record that lists ids, the kind of those objects.
	Refers map[core.Key]core.Kind
	// Accepts reports whether the server can be given a record under that key.
	Accepts func(core.Key, value.Record) bool
}

// References is a list of other objects that says where a block holds: zones = ["south"].
type References struct {
	Kind core.Kind
	// Without completes "leave it out to ...".
	Without string
}

// Items is a set of texts that the server keeps in one field: labels = { add = ["gpu"] }.
type Items struct {
	// Whole is that field. Separator joins the items, and Split is its reverse.
	Whole     core.Field
	Separator string
	Split     func(text string) []string
	// Read gives the items that one text stands for, each under the key by which it is the same as another.
	Read func(text string, adds bool) (map[core.Key]string, *SpecError)
	// Adds and Removes say what a form takes.
	Adds, Removes string
	// Keys gives the keys by which a wish can mean an item. The first is the one that Read gives.
	Keys func(item string) []core.Key
	// Replaces says that the set takes replace.
	Replaces bool
}

// Part is a block within a block: disk { id = 0 ... }. It may have an identity of its own.
type Part struct {
	// Of is the kind of object that tells one part from the others, and By how a spec gives that.
	Of core.Kind
	By PartIdentity
	// List names the attribute for ByList, and Without completes "leave it out to ...".
	List, Without string
	// Keys are the attributes for ByKeys. With IsLabelled, the block's label is the first of them.
	Keys       []core.Key
	IsLabelled bool
	// Vague are those of the Keys for which many parts may have one value. Blocks that give no other may repeat.
	Vague []core.Key
	// Keyless are the attributes of which a block gives one to mean a part that has none of the Keys.
	Keyless []core.Key
	// MayBeComplete says that a block can give all such parts, so that the others go; see Subject.IsComplete.
	MayBeComplete bool
	// TakesExceptions says that complete_except can keep a part which no block can state.
	TakesExceptions bool
	// HasNoID says that a spec cannot give a part's id.
	HasNoID bool
	// IsMap says that a spec writes it as an attribute: vm_group = { ... }. null then removes its first field.
	IsMap bool
	// Fields are of the type Scalar or, for ByKeys, Members.
	Fields []Field
	// Identity gives the values by which the part of a field differs from one that may get its id later, or nil if the
	// object lacks that part. It is nil where the server never uses an id twice.
	Identity func(core.Object, core.Field) []string
	// Proof names the value that no later part with the same id and name has, for a part that can carry no mark.
	Proof core.Key
	// Extra is nil if the part has no keys beside its attributes.
	Extra *Extra
	// Other, if set, gives the type of an attribute that is not listed.
	Other func(core.Key) Scalar
}

// PartIdentity is how a spec says which part it means.
type PartIdentity uint8

// The ways.
const (
	// Once is for a part that an object has one of.
	Once PartIdentity = iota
	// ByKeys is for a part that has an id within its object, and can be found by some of its values too.
	ByKeys
	ByIDOrName
	// ByList is for a part that is about several objects, or about none.
	ByList
)

// Records is a list of blocks that is always given whole: rule { ... }. Its order means nothing.
type Records struct {
	// Fields are all of the type Scalar.
	Fields []Field
	// Extra is nil if a record has no keys beside its attributes. It holds such keys in lower case.
	Extra *Extra
	// Refers gives, for each key of a record that has an id, the kind of that object.
	Refers map[core.Key]core.Kind
	// Complete gives a record in the form that the server stores, or says what is wrong with it as a whole.
	Complete func(value.Record) (value.Record, *SpecError)
	// Spelled lists the attributes that the server gets as the spec writes them, though all their forms mean the same.
	Spelled []core.Key
}

// Takes implements Type.
func (s Scalar) Takes() string { return s.Doc }

// Takes implements Type.
func (t Texts) Takes() string {
	switch {
	case t.HasPaths:
		return "blocks, each with a `name`, and a map of `elements` or a `value`"
	case t.Keys == nil:
		return "a map of texts"
	}
	return "a map of texts, such as " + core.List(t.Keys, "and")
}

// Takes implements Type.
func (m Members) Takes() string { return "`add` and `remove`, or `only`: lists of names or ids" }

// Takes implements Type.
func (Entries) Takes() string { return "" }

// Takes implements Type.
func (Keyed) Takes() string { return "" }

// Takes implements Type.
func (r References) Takes() string { return "a list of names or ids" }

// Takes implements Type.
func (i Items) Takes() string {
	const lists = "`add` and `remove`, or `only`: lists of texts"
	if i.Replaces {
		return lists + "; and `replace`, a map from old to new"
	}
	return lists
}

// Takes implements Type.
func (p Part) Takes() string {
	switch {
	case p.IsMap:
		return "a map, or null"
	case p.IsLabelled:
		return "blocks, each with a name"
	case p.By == ByKeys:
		return "blocks, found by " + p.FoundBy()
	case p.By == ByIDOrName:
		return "blocks, each with the " + p.Of.Noun() + "'s `id` or `name`"
	case p.By == ByList:
		return "blocks, each with or without `" + p.List + "`"
	default:
		return "a block"
	}
}

// Takes implements Type.
func (r Records) Takes() string { return "blocks, which together give the whole list" }

// FoundBy names the attributes that say which part is meant.
func (p Part) FoundBy() string {
	if p.HasNoID {
		return core.List(p.Keys, "or")
	}
	return core.List(append([]core.Key{core.KeyID}, p.Keys...), "or")
}

// Scalar gives the type of one of the part's attributes.
func (p Part) Scalar(key core.Key) (Scalar, bool) {
	if p.IsExtra(key) {
		return ExtraText, true
	}
	if scalar, isListed := scalarAmong(p.Fields, key); isListed || p.Other == nil {
		return scalar, isListed
	}
	return p.Other(key), true
}

// IsSet reports whether one of the part's attributes is a set of members.
func (p Part) IsSet(key core.Key) (isSet bool) {
	if field := fieldAmong(p.Fields, key); field != nil {
		_, isSet = field.Type.(Members)
	}
	return isSet
}

func scalarAmong(fields []Field, key core.Key) (scalar Scalar, isScalar bool) {
	if field := fieldAmong(fields, key); field != nil {
		scalar, isScalar = field.Type.(Scalar)
	}
	return scalar, isScalar
}

func fieldAmong(fields []Field, key core.Key) *Field {
	for i := range fields {
		if fields[i].Name == string(key) {
			return &fields[i]
		}
	}
	return nil
}

// Accepts reports whether a value has the form that the server stores.
func (s Scalar) Accepts(val value.Value) bool {
	isWellFormed := s.Stored == nil || s.Stored.MatchString(val.Reveal())
	return val.Shape() == value.ShapeText && (s.TakesSecret || val.IsSecret() == s.Secret) && isWellFormed
}

// Accepts reports whether the map can have that key.
func (t Texts) Accepts(key core.Key) bool {
	if t.HasPaths {
		_, isPath := core.ParseSectionKey(key)
		return isPath
	}
	return key == t.Fold(string(key)) && core.Key(key.ServerName()).IsStorable()
}

// IsKeyValueList reports whether the map has keys of the user's own choice, as tags do.
func (t Texts) IsKeyValueList() bool { return t.Keys == nil && !t.HasPaths }

// Misspells gives a question about the usual key that a typed one is close to, or "". A key in upper case is taken as
// it is.
func (t Texts) Misspells(typed string) string {
	if slices.Contains(t.Keys, t.Fold(typed)) || typed == strings.ToUpper(typed) {
		return ""
	}
	return Suggest(t.Fold(typed), t.Keys, "")
}

// reservedFor gives the remedy for a key that is not a user's to set.
func (t Texts) reservedFor(key core.Key) (core.Message, bool) {
	if t.HasPaths {
		path, isText := core.ParseSectionKey(key)
		if t.FirstIsMap[path.Name] != "" && (path.Place > 0 || string(key) == path.Name && !isText) {
			return core.Message{}, false
		}
		key = core.Key(path.Name)
	}
	remedy, isReserved := t.Reserved[key]
	return remedy, isReserved
}

// NotLiteral is core.NotLiteral for one of the map's fields.
func (t Texts) NotLiteral(field core.Field, text string) core.Message {
	if t.KeepsVariables {
		return core.Unstorable(text)
	}
	return core.NotLiteral(field, text)
}

// Fold gives a key's one spelling.
func (t Texts) Fold(key string) core.Key {
	if t.Keys == nil {
		return core.Key(strings.ToUpper(key))
	}
	return core.Key(strings.ToLower(key))
}
