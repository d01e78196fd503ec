package kind

import (
	"oneplan/core"
	"oneplan/core/value"
)

// Reader looks into a snapshot. What is not there yet, it adds to its needs.
type Reader struct {
	Cloud *core.Snapshot
	Site  *core.Site
	Needs core.Needs
}

// NewReader gives a reader that needs nothing yet.
func NewReader(cloud *core.Snapshot) *Reader {
	return &Reader{Cloud: cloud, Site: &cloud.Site, Needs: core.NewNeeds()}
}

// Has reports whether one object has been read by itself, and asks for that otherwise.
func (r *Reader) Has(kind core.Kind, id core.ID) bool {
	read := core.Read{Kind: kind, ID: id}
	if !r.Cloud.Made[read] {
		r.Needs.Reads[read] = true
	}
	return r.Cloud.Made[read]
}

// HasAll reports whether the kinds have been listed, and asks for those that have not.
func (r *Reader) HasAll(kinds ...core.Kind) bool {
	hasAll := true
	for _, kind := range kinds {
		hasAll = r.Has(kind, core.NoID) && hasAll
	}
	return hasAll
}

// HasNamed reports whether the objects of a name have been searched for, and asks for that otherwise.
func (r *Reader) HasNamed(kind core.Kind, name string) bool {
	return r.hasSearched(core.Search{Kind: kind, Name: name}, nil)
}

// HasSelected is HasNamed for a selector.
func (r *Reader) HasSelected(kind core.Kind, selector *core.Selector) bool {
	return r.hasSearched(core.SearchFor(kind, selector), selector)
}

func (r *Reader) hasSearched(search core.Search, selector *core.Selector) bool {
	if !r.Cloud.Searched[search] {
		r.Needs.Searches[search] = selector
	}
	return r.Cloud.Searched[search]
}

// Lacks reports whether there is known to be no object of that name.
func (r *Reader) Lacks(kind core.Kind, name string) bool {
	return name != "" && r.HasAll(kind) && r.Cloud.Pool(kind).Lacks(name) &&
		(!kind.NamesRepeat() || r.Cloud.Pool(kind).Lacks(core.BareName(name)))
}

// LookUp gives one key of an object's template.
func (r *Reader) LookUp(lookup core.Lookup) value.Value {
	value, isRead := r.Cloud.Lookups[lookup]
	if !isRead {
		r.Needs.Lookups[lookup] = true
	}
	return value
}

// Get finds an object, and asks for it if it is unread. Its secrets may not be decrypted.
func Get[T core.Identified](r *Reader, among core.Objects[T], id core.ID) (T, core.ReadStatus) {
	found, status := among.Get(r.Cloud, id)
	if status == core.Unread {
		r.Needs.BatchReads[core.Read{Kind: among.Kind, ID: id}] = true
	}
	return found, status
}

// Hidden gives the problem of an object that the caller cannot see. which tells it from the others of its kind.
func (r *Reader) Hidden(kind core.Kind, which core.NameOrID) *core.FindingText {
	remedy := msgRunAsAdmin.With()
	if which.Name == "" {
		return msgHiddenID.With(r.Site.Caller.Name, kind.Noun(), which.ID).Fix(remedy)
	}
	suggestion := core.DidYouMean(which.Name, r.Cloud.Pool(kind).Names(), core.Message{})
	return msgHiddenName.With(r.Site.Caller.Name, kind.Noun(), which.Name).Fix(core.Sentences(suggestion, remedy))
}

var (
	msgRunAsAdmin = core.DefineMessage("kind.run-as-admin",
		"Run this as a member of the oneadmin group.")
	msgHiddenID = core.DefineFinding(core.CodeNotVisible, "kind.hidden-id",
		"%s can see no %s with id %s; the server hides what a user may not use, so it may well exist.",
		"")
	msgHiddenName = core.DefineFinding(core.CodeNotVisible, "kind.hidden-name",
		"%s can see no %s %q; the server hides what a user may not use, so it may well exist.",
		"")
)
