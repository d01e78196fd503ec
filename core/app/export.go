package app

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/plan"
	"oneplan/core/spec"
	"oneplan/core/value"
)

// Export is what asks for the cloud as it is.
type Export struct {
	// Tables holds the blocks of those kinds that can be written as a table.
	Tables plan.Request `json:"tables"`
	// Blocks are all of them in HCL, which takes far less memory than their settings do.
	Blocks []string `json:"blocks"`
	// Omissions say in sentences what it had to go without.
	Omissions []string `json:"omissions"`
	// Secrets gives, for each field, the names of the objects that have a secret there.
	Secrets map[string][]string `json:"secrets"`
	// variables holds the names that a portable export has declared.
	variables map[string]bool
}

// ExportForm says how much an export rules out.
type ExportForm uint8

// The forms. Each says all that the one before it does.
const (
	// AsItIs asks for the values that the objects have.
	AsItIs ExportForm = iota
	// Exact also rules out additions to them.
	Exact
	// Portable builds them on another cloud.
	Portable
)

// HCL gives the export as a spec file.
func (e *Export) HCL() []byte { return []byte(strings.Join(e.Blocks, "\n")) }

// LeftOut gives the omissions, and then a sentence for each field whose secrets are left out.
func (e *Export) LeftOut() []string {
	sentences := slices.Clone(e.Omissions)
	for field, names := range core.Sorted(e.Secrets) {
		sentences = append(sentences, fmt.Sprintf("%s is a secret, and is left out of %s.", field, core.Some(names)))
	}
	return sentences
}

// exported is one object's block.
type exported struct {
	ref   core.Ref
	owner string
	// text is nil if the block says nothing, or has variables that are yet to be named.
	text []byte
	// Its Block keeps its settings only for such variables, and for a kind that has a table.
	kind.Exported
}

// Export reads the objects of the kinds. A name may be an id or a pattern, and may end in a colon and one kind of
// part, as in alice:image. With no names it has all the objects.
func (s Session) Export(
	ctx context.Context, of []core.Kind, names []string, form ExportForm,
) (export Export, err error) {
	export.variables = map[string]bool{}
	export.Secrets = map[string][]string{}
	unmet := slices.Clone(names)
	for _, name := range of {
		def := kinds.Of(name)
		if form == Portable && def.NotPortable != "" {
			export.omit("%s", def.NotPortable)
			export.addText(spec.ExportedHCL(kind.Exported{Comments: []string{def.NotPortable}, IsOmitted: true}, nil))
			unmet = nil
			continue
		}
		objects, err := s.exportAll(ctx, def, names, form)
		if err != nil {
			return export, err
		}
		called := map[string]int{}
		for _, object := range objects {
			called[object.ref.Name]++
		}
		for _, object := range objects {
			unmet = slices.DeleteFunc(unmet, func(name string) bool { return patternOf(def, name).matches(object.ref) })
			if called[object.ref.Name] > 1 && !name.NamesRepeat() {
				export.omit("%s (%s) is left out: a spec cannot tell it from another of its name.", object.ref,
					object.ref.ID)
			} else {
				export.add(def, object)
			}
		}
		for _, stock := range def.Stock {
			if form == Portable && len(names) == 0 && called[stock] == 0 {
				export.addText(spec.ExportedHCL(def.DeletionOf(stock), nil))
			}
		}
	}
	if len(unmet) > 0 {
		return export, fmt.Errorf("there is no %s %s that you may see", of[0], core.List(unmet, "or"))
	}
	return export, nil
}

func (e *Export) addText(block []byte) {
	if len(block) > 0 {
		e.Blocks = append(e.Blocks, string(block))
	}
}

func (e *Export) omit(format string, args ...any) {
	e.Omissions = append(e.Omissions, fmt.Sprintf(format, args...))
}

// exportOne gives the parts of an object that the names ask for.
func exportOne(item kind.Listed, names []string, form ExportForm) exported {
	def := item.Def
	object := exported{ref: item.Ref, owner: core.OwnerOf(item.Object)}
	object.Block, object.LeftOut = def.Export(item)
	if form >= Exact {
		object.Block = item.Exact(object.Block)
	}
	isUnasked := func(setting plan.Setting) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
			p := patternOf(def, name)
			return (p.part == "" || p.part == setting.Field.Section) && p.matches(item.Ref)
		})
	}
	object.LeftOut = slices.DeleteFunc(object.LeftOut, isUnasked)
	object.Remove(isUnasked)
	if form == Portable {
		item.MakePortable(&object.Exported)
	}
	for _, setting := range object.LeftOut {
		_, isList := cmp.Or(def.Field(setting.Field), &kind.Field{}).Type.(kind.Records)
		switch {
		case isList && setting.Value.IsSecret():
			object.Comment("The %s blocks of %s are left out, because one has a secret. So drift does not "+
				"compare them, and a plan on another cloud is blocked until you add them.", setting.Field, object.ref)
		case !setting.Value.IsSecret():
			object.Comment("%s of %s is left out: a spec cannot say %q.", setting.Field, object.ref,
				def.Show(setting.Field, setting.Value))
		case form == Portable && setting.Field.Section != "":
			object.Comment("%s of %s is left out: it is a secret that a plan cannot write.", setting.Field, object.ref)
		}
	}
	// A block that says nothing is of use only where it creates its object.
	saysNothing := len(object.Block.Settings) == 0 && !def.CreatedByName
	object.IsOmitted = object.IsOmitted || saysNothing
	if object.Variables == nil {
		object.text = spec.ExportedHCL(object.Exported, nil)
	}
	if object.Variables == nil && !spec.HasTable(def.Kind) {
		object.Block.Settings = nil
	}
	return object
}

func (e *Export) add(def *kind.Def, object exported) {
	for _, setting := range object.LeftOut {
		if field := setting.Field.String(); setting.Value.IsSecret() {
			e.Secrets[field] = append(e.Secrets[field], object.ref.Name)
		}
	}
	e.Omissions = append(e.Omissions, object.Comments...)
	if object.Variables != nil {
		object.text = spec.ExportedHCL(object.Exported, e.declare)
	}
	e.addText(object.text)
	if spec.HasTable(def.Kind) && !object.IsOmitted {
		object.Remove(func(s plan.Setting) bool { return s.Field.Is(core.Key(kind.Complete.Name)) })
		e.Tables.Blocks = append(e.Tables.Blocks, object.Block)
	}
}

// declare gives a name for a variable that no other has.
func (e *Export) declare(wanted string) string {
	name := wanted
	for count := 2; e.variables[name]; count++ {
		name = fmt.Sprintf("%s_%d", wanted, count)
	}
	e.variables[name] = true
	return name
}

func (s Session) exportAll(
	ctx context.Context, def *kind.Def, names []string, form ExportForm,
) (all []exported, _ error) {
	snapshot, err := s.surroundings(ctx, []*kind.Def{def})
	if err != nil {
		return nil, err
	}
	if form == Portable {
		if err := s.Cloud.Observe(ctx, core.NeedLists(def.Kind.RefersTo()...), snapshot); err != nil {
			return nil, err
		}
		for _, other := range kinds.All {
			snapshot.Filling(other.Kind).NamesOwners = other.Kind.NamesRepeat()
		}
	}
	isWanted := func(object core.Ref) bool {
		return len(names) == 0 ||
			slices.ContainsFunc(names, func(name string) bool { return patternOf(def, name).matches(object) })
	}
	var mu sync.Mutex
	var sealed []kind.Listed
	err = s.eachWhole(ctx, def, snapshot, isWanted, func(item kind.Listed) {
		if form == Portable && item.HasSealedTexts() {
			// Only the object by itself is decrypted, and shows which of those are no secrets at all.
			sealed = append(sealed, item)
			return
		}
		object := exportOne(item, names, form)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, object)
	})
	sealed, unread := s.readEach(ctx, sealed)
	err = cmp.Or(err, unread)
	for _, item := range sealed {
		all = append(all, exportOne(item, names, form))
	}
	// A new object is the caller's at first. So of those that have one name, the caller's own must be made last.
	turn := func(object exported) int {
		if form == Portable && object.owner == snapshot.Site.Caller.Name {
			return 1
		}
		return 0
	}
	slices.SortFunc(all, func(a, b exported) int {
		return cmp.Or(cmp.Compare(a.ref.Name, b.ref.Name), turn(a)-turn(b), cmp.Compare(a.ref.ID, b.ref.ID))
	})
	return all, err
}

// namePattern is a name as people give it on a command line.
type namePattern struct {
	text string
	// part narrows an export to that section.
	part core.Section
}

func patternOf(def *kind.Def, name string) namePattern {
	text, part, _ := strings.Cut(name, ":")
	if def.BelongsTo != "" && part != "" && def.Field(core.Field{Section: core.Section(part)}) != nil {
		return namePattern{text, core.Section(part)}
	}
	return namePattern{text: name}
}

// IsAmong reports whether one of the names, patterns or ids stands for the object.
func IsAmong(ref core.Ref, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return namePattern{text: name}.matches(ref) })
}

func (p namePattern) matches(ref core.Ref) bool {
	if p.text == ref.ID.String() || core.Glob(value.Composed(p.text), value.Composed(ref.Name)) {
		return true
	}
	// An LDAP user's name is stored with its blanks escaped.
	known, err := url.PathUnescape(ref.Name)
	return err == nil && known != ref.Name && !ref.Kind.NamesRepeat() &&
		core.Glob(strings.ToLower(p.text), strings.ToLower(known))
}
