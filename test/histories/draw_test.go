package histories

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/spec"
)

// assignment is one ATTRIBUTE=VALUE, as onetui set takes it.
type assignment struct{ attribute, value string }

// wish is what is asked of one object.
type wish struct {
	def           *kind.Def
	name, oldName string
	assignments   []assignment
}

func (w wish) value(attribute string) string {
	for _, a := range w.assignments {
		if a.attribute == attribute {
			return a.value
		}
	}
	return ""
}

func (w wish) String() string {
	words := []string{string(w.def.Kind), w.name}
	for _, a := range w.assignments {
		words = append(words, a.attribute+"="+a.value)
	}
	return spec.CommandLine(words)
}

// drawer draws wishes from the tables of the kinds.
type drawer struct {
	*rand.Rand
	prefix string
	// cloud is the server as it was last read. Most references are to objects that it has.
	cloud stored
}

func pick[T any](d *drawer, among []T) T { return among[d.IntN(len(among))] }

func (d *drawer) chance(percent int) bool { return d.IntN(100) < percent }

// names are so few that they collide.
func (d *drawer) names() []string { return []string{d.prefix + "a", d.prefix + "b", d.prefix + "c"} }

// nameOf mostly gives the name of an object that exists.
func (d *drawer) nameOf(of core.Kind, isEdited bool) string {
	var existing []string
	for _, o := range d.cloud.sorted() {
		isOwn := slices.Contains(d.names(), o.name) || !isEdited && strings.HasPrefix(o.name, d.prefix)
		if o.pool == poolOf(string(of)) && isOwn {
			existing = append(existing, o.name)
		}
	}
	if len(existing) == 0 || d.chance(20) {
		return pick(d, d.names())
	}
	return pick(d, existing)
}

// samples gives values for the types whose descriptions have these words.
var samples = []struct {
	words  string
	values []string
}{
	{"three digits", []string{"600", "640", "644", "660"}},
	{"driver", []string{"dummy"}},
	{"MB", []string{"64", "128", "192"}},
	{"whole number", []string{"0", "1", "2", "3"}},
}

// anyValues are tried on all other types.
var anyValues = []string{
	"1", "2", "0.5", "198.51.100.1", "198.51.100.2", "198.51.100.64", "02:00:00:00:77:01", "USE", "USE+MANAGE",
	"IMAGE/*", "NET+TEMPLATE/*", "80", "22:00", "vdb",
}

// scalar gives a value of the type, or "" if it knows none.
func (d *drawer) scalar(t kind.Scalar) string {
	values := slices.Concat(anyValues, []string{"@" + d.nameOf("group", false), "#" + d.nameOf("user", false)})
	values = append(values, "IMAGE/@"+d.nameOf("group", false))
	switch {
	case t.Secret:
		return "a-password"
	case t.TakesNull() && d.chance(15):
		return "null"
	case t.Refers != "":
		return d.nameOf(t.Refers, false)
	case t.Choices != nil:
		values = t.Choices
	case t.Keeps("any name"):
		values = []string{"x", "y"}
	default:
		for _, sample := range slices.Backward(samples) {
			if strings.Contains(t.Doc, sample.words) {
				values = sample.values
			}
		}
	}
	values = slices.DeleteFunc(slices.Clone(values), func(text string) bool {
		_, fault := t.Parse(kind.Literal{Text: text})
		return fault != nil
	})
	if len(values) == 0 {
		return ""
	}
	return pick(d, values)
}

// line gives the assignments for one line of a table.
func (d *drawer) line(name string, line kind.Field) (all []assignment) {
	switch t := line.Type.(type) {
	case kind.Scalar:
		all = []assignment{{name, d.scalar(t)}}
	case kind.Texts:
		if t.HasPaths {
			all = []assignment{{name + ".PART." + pick(d, []string{"KEY_A", "KEY_B"}),
				pick(d, []string{"one", "two", "null"})}}
		} else if t.Keys == nil {
			all = []assignment{{name + "." + pick(d, []string{"KEY_A", "KEY_B"}),
				pick(d, []string{"one", "two", "null"})}}
		}
	case kind.Members:
		all = []assignment{{name + "." + pick(d, []string{"add", "add", "remove", "only"}), d.nameOf(t.Kind, false)}}
	case kind.Items:
		all = []assignment{{name + "." + pick(d, []string{"add", "remove"}), pick(d, anyValues)}}
	case kind.Records:
		var pairs []string
		for _, a := range d.some("", t.Fields, 2) {
			pairs = append(pairs, a.attribute+"="+a.value)
		}
		all = []assignment{{name, strings.Join(pairs, " ")}}
	case kind.Part:
		switch {
		case t.By == kind.ByIDOrName:
			name += "[" + d.nameOf(t.Of, false) + "]"
		case t.By == kind.ByKeys && !t.HasNoID && d.chance(40):
			name += fmt.Sprintf("[%d]", d.IntN(2))
		}
		all = d.some(name+".", t.Fields, 1)
	}
	return slices.DeleteFunc(all, func(a assignment) bool { return a.value == "" })
}

// some gives assignments for a few of the lines. The first ones are the likeliest, because they say most.
func (d *drawer) some(prefix string, lines []kind.Field, likely int) (all []assignment) {
	for i, line := range lines {
		if isDrawn(line) && (i < likely && d.chance(85) || d.chance(150/len(lines))) {
			all = append(all, d.line(prefix+line.SpecName(), line)...)
		}
	}
	return all
}

func isDrawn(line kind.Field) bool {
	return !line.Internal && !line.Command && !line.Option && line.Name != kind.ID.Name &&
		line.Name != kind.RenamedFrom.Name && !strings.HasPrefix(line.Name, kind.Complete.Name)
}

// wish draws a creation, an edit, a new name or a deletion.
func (d *drawer) wish(def *kind.Def) wish {
	w := wish{def: def, name: d.nameOf(def.Kind, true)}
	lines := slices.DeleteFunc(slices.Clone(def.Fields), func(line kind.Field) bool {
		return !isDrawn(line) || line.Name == kind.Delete.Name
	})
	if def.Deletion != nil && d.chance(40) {
		w.name = pick(d, d.names())
	}
	exists := len(d.cloud.called(poolOf(string(def.Kind)), w.name)) > 0
	switch {
	case def.Deletion != nil && exists && d.chance(12):
		w.assignments = []assignment{{"delete", "true"}}
		return w
	case def.Field(kind.RenamedFrom.Address()) != nil && exists && d.chance(20):
		w.oldName = w.name
		w.name = pick(d, d.names())
	}
	// Some wishes say much, and some are about one line, which few others then get in the way of.
	usual := pick(d, []int{45, 60, 90})
	share := pick(d, []int{150, 150, 400})
	if exists && w.oldName == "" && d.chance(35) {
		line := pick(d, lines)
		w.assignments = d.line(line.SpecName(), line)
		return w
	}
	for _, line := range lines {
		isAskedFirst := slices.ContainsFunc(def.List.Creation.Attributes, func(attribute string) bool {
			return strings.HasPrefix(attribute+".", line.SpecName()+".")
		})
		helpsCreate := isAskedFirst || line.Required || line.Identifies && line.Name != string(core.KeyOwner)
		if helpsCreate && (!exists && d.chance(usual) || d.chance(10)) || d.chance(1+share/len(lines)) {
			w.assignments = append(w.assignments, d.line(line.SpecName(), line)...)
		}
	}
	return w
}

// options gives the consents, and a timeout that a test can wait for.
func options(def *kind.Def) (all []assignment) {
	for _, a := range []assignment{
		{"allow_stopping_for_update", "true"}, {"allow_starting_for_update", "true"}, {"timeout", "30s"},
	} {
		if def.Field(core.Field{Key: core.Key(a.attribute)}) != nil {
			all = append(all, a)
		}
	}
	return all
}
