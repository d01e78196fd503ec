package app

import (
	"bytes"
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
	Tables plan.Request
	// blocks are all of them in HCL, which takes far less memory than their settings do.
	blocks [][]byte
	// Omissions say in sentences what it had to go without.
	Omissions []string
	// secrets gives, for each field, the objects that have a secret there.
	secrets map[string][]string
}

// HCL gives the export as a spec file.
func (e *Export) HCL() []byte { return bytes.Join(e.blocks, []byte("\n")) }

// LeftOut gives the omissions, and then a sentence for each field whose secrets are left out.
func (e *Export) LeftOut() []string {
	sentences := slices.Clone(e.Omissions)
	for field, names := range core.Sorted(e.secrets) {
		sentences = append(sentences, fmt.Sprintf("%s is a secret, and is left out of %s.", field, core.Some(names)))
	}
	return sentences
}

// exported is one object's block.
type exported struct {
	ref core.Ref
	// text is nil if the block says nothing. Only a kind that has a table keeps the block.
	text    []byte
	block   *plan.Block
	leftOut []plan.Setting
}

// Export reads the objects of the kinds. A name may be an id or a pattern, and may end in a colon and one kind of
// part, as in alice:image. With no names it has all the objects. An exact export also rules out additions to them.
func (s Session) Export(ctx context.Context, of []core.Kind, names []string, exact bool) (export Export, err error) {
	export.secrets = map[string][]string{}
	unmet := slices.Clone(names)
	for _, name := range of {
		def := kinds.Of(name)
		objects, err := s.exportAll(ctx, def, names, exact)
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
	}
	if len(unmet) > 0 {
		return export, fmt.Errorf("there is no %s %s that you may see", of[0], core.List(unmet, "or"))
	}
	return export, nil
}

func (e *Export) omit(format string, args ...any) {
	e.Omissions = append(e.Omissions, fmt.Sprintf(format, args...))
}

// exportOne gives the parts of an object that the names ask for.
func exportOne(item kind.Listed, names []string, exact bool) exported {
	def := item.Def
	block, leftOut := def.Export(item)
	if exact {
		block = item.Exact(block)
	}
	isUnasked := func(setting plan.Setting) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
			p := patternOf(def, name)
			return (p.part == "" || p.part == setting.Field.Section) && p.matches(item.Ref)
		})
	}
	object := exported{ref: item.Ref, leftOut: slices.DeleteFunc(leftOut, isUnasked)}
	block.Settings = slices.DeleteFunc(block.Settings, isUnasked)
	// A block that says nothing is of use only where it creates its object.
	if len(block.Settings) == 0 && !def.CreatedByName {
		return object
	}
	object.text = spec.HCL(plan.Request{Blocks: []plan.Block{block}})
	if spec.HasTable(def.Kind) {
		object.block = &block
	}
	return object
}

func (e *Export) add(def *kind.Def, object exported) {
	for _, setting := range object.leftOut {
		if field := setting.Field.String(); setting.Value.IsSecret() {
			e.secrets[field] = append(e.secrets[field], object.ref.Name)
			continue
		}
		e.omit("%s of %s is left out: a spec cannot say %q.", setting.Field, object.ref,
			def.Show(setting.Field, setting.Value))
	}
	if object.text != nil {
		e.blocks = append(e.blocks, object.text)
	}
	if object.block != nil {
		e.Tables.Blocks = append(e.Tables.Blocks, *object.block)
	}
}

func (s Session) exportAll(ctx context.Context, def *kind.Def, names []string, exact bool) (all []exported, _ error) {
	snapshot, err := s.surroundings(ctx, []*kind.Def{def})
	if err != nil {
		return nil, err
	}
	isWanted := func(object core.Ref) bool {
		return len(names) == 0 ||
			slices.ContainsFunc(names, func(name string) bool { return patternOf(def, name).matches(object) })
	}
	var mu sync.Mutex
	err = s.eachWhole(ctx, def, snapshot, isWanted, func(item kind.Listed) {
		object := exportOne(item, names, exact)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, object)
	})
	slices.SortFunc(all, func(a, b exported) int {
		return cmp.Or(cmp.Compare(a.ref.Name, b.ref.Name), cmp.Compare(a.ref.ID, b.ref.ID))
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
