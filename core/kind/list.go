package kind

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
)

// List is how the UIs show the objects of a kind, and which forms they offer for them.
type List struct {
	// Name is in the plural. Noun is the word for one row, where that is not the kind's.
	Name, Noun string
	// Place orders the lists: the lowest comes first, and 0 comes after all others.
	Place int
	// Example is a filter that suits it.
	Example string
	// Reads are the other kinds that its rows and forms look at.
	Reads   []core.Kind
	Columns []Column
	// Facets are the terms that have few enough values for a menu.
	Facets []string
	// Terms name what a filter can test beside the columns and the tags. Properties gives an object's values for
	// those, and further ones for the columns.
	Terms      []string
	Properties func(Listed) core.Properties
	// Hides reports whether an object has no row.
	Hides func(Listed) bool
	// Forms come before those for the maps of texts, which every list has.
	Forms []EditForm
	// Details gives what is shown of one object, before its maps of texts. By default that is its other fields.
	Details func(Listed) []FactGroup
	// TagsInDetails are the tags that Details shows in another form.
	TagsInDetails []core.Key
}

// Listed is an object with what was read beside it.
type Listed struct {
	Def    *Def
	Ref    core.Ref
	Object core.Object
	Cloud  *core.Snapshot
	// BusyFor is how long observations have seen the server at its present work on the object. It is only for troubles.
	BusyFor time.Duration
}

// Masker gives the masker for the object.
func (l Listed) Masker() *core.Masker { return l.Cloud.Masker(l.Ref, l.Object) }

// FieldsIn gives the object's fields for one line of the table, with the names of its members.
func (l Listed) FieldsIn(line *Field) []core.Field {
	fields := l.Object.FieldsIn(core.Section(line.Name))
	if _, isSet := line.Type.(Members); isSet {
		for _, field := range fields {
			field.Of[0] = l.Cloud.RefTo(field.Of[0].Kind, field.Of[0].ID)
		}
	}
	return fields
}

// Column is one column of a list. Its heading, in lower case, is also a filter term.
type Column struct {
	Heading string
	// Expendable says which columns go first on a narrow screen: the highest. 0 always stays.
	Expendable int
	// IsWide marks one that takes all the room which is left.
	IsWide bool
	// Field, if set, is the one whose staged value shows here. Without Cell, its value shows too.
	Field core.Field
	Cell  func(Listed) Cell
}

// Cell is what a column shows of one object.
type Cell struct {
	Text string
	Tone core.Tone
	// Rank sorts the cells before their texts do. With HasBar, it is how full the bar is, 1 being all.
	Rank   float64
	HasBar bool
}

// NearlyFull is the share from which a limit or a host is worth a look.
const NearlyFull = 0.8

// CountCell shows a whole number.
func CountCell(n int) Cell { return Cell{Text: strconv.Itoa(n), Rank: float64(n)} }

// BarCell shows an amount of a limit or a capacity.
func BarCell(label string, share float64) Cell {
	cell := Cell{Text: label, Rank: share, HasBar: true}
	if share >= 1 {
		cell.Tone = core.Bad
	} else if share >= NearlyFull {
		cell.Tone = core.Careful
	}
	return cell
}

// IDColumn shows an object's id.
func IDColumn(expendable int) Column {
	return Column{Heading: "ID", Expendable: expendable, Cell: func(l Listed) Cell { return CountCell(int(l.Ref.ID)) }}
}

// NameColumn shows an object's name. A list is sorted by it at first.
var NameColumn = Column{Heading: "NAME", Cell: func(l Listed) Cell { return Cell{Text: l.Ref.Name} }}

// FieldColumn shows a field that stands in no section.
func FieldColumn(heading string, key core.Key, expendable int) Column {
	return Column{Heading: heading, Expendable: expendable, Field: core.Field{Key: key}}
}

// TextColumn shows a text that is worked out from an object of the type T.
func TextColumn[T core.Object](heading string, expendable int, text func(T) string) Column {
	cell := func(l Listed) Cell { return Cell{Text: text(l.Object.(T))} }
	return Column{Heading: heading, Expendable: expendable, Cell: cell}
}

// NumberColumn is TextColumn for a count.
func NumberColumn[T core.Object](heading string, expendable int, count func(T) int) Column {
	cell := func(l Listed) Cell { return CountCell(count(l.Object.(T))) }
	return Column{Heading: heading, Expendable: expendable, Cell: cell}
}

// StatusColumn shows the server's word for how an object is doing.
var StatusColumn = Column{Heading: "STATE", Cell: func(l Listed) Cell {
	status := l.Object.Status()
	tones := map[core.Phase]core.Tone{core.Busy: core.Careful, core.Queued: core.Careful, core.Broken: core.Bad}
	return Cell{Text: strings.ToLower(status.State), Tone: tones[status.Phase]}
}}

// CountColumn counts the members of a set.
func CountColumn(heading string, section core.Section, expendable int) Column {
	cell := func(l Listed) Cell { return CountCell(len(l.Object.FieldsIn(section))) }
	return Column{Heading: heading, Expendable: expendable, Cell: cell}
}

// CellOf gives the column's cell for an object.
func (c Column) CellOf(listed Listed) Cell {
	if c.Cell != nil {
		return c.Cell(listed)
	}
	value := listed.Object.Value(c.Field)
	if value.IsAbsent() {
		return Cell{}
	}
	cell := Cell{Text: listed.Def.Show(c.Field, value)}
	if scalar, _ := listed.Def.Scalar(c.Field); !scalar.Quoted {
		cell.Rank = core.ParseNumber(value.Reveal())
	}
	return cell
}

// EditForm is one form for the objects of a list.
type EditForm struct {
	// Name is in lower case, and fit for an address. Key opens it in the terminal UI.
	Name, Key string
	// Label is the word for its button, where that is not its name. Stages completes "stage ...".
	Label, Heading, Stages, Advice string
	// Rare keeps its key out of the terminal UI's footer.
	Rare bool
	// Fields name lines of the table. Entries takes their place where the entries depend on more than that.
	Fields  []string
	Entries func([]Listed) []FormEntry
}

// FormEntry is one field of a form. Without Now, it tells of the objects' value.
type FormEntry struct {
	Field core.Field
	Now   string
	// Choices, if there are any, take the place of those of the field's type.
	Choices []string
	// Usage has a bar if the field is a limit that is in force.
	Usage Cell
}

// PartEntry is for an attribute of a part that is known by what is typed.
func PartEntry(section core.Section, key core.Key, hint string) FormEntry {
	return FormEntry{Field: core.Field{Section: section, Key: key}, Now: hint}
}

// Ask is for what is done if it is chosen.
func Ask(field core.Field, hint string) FormEntry {
	return FormEntry{Field: field, Now: hint, Choices: []string{core.Bool(true).Reveal()}}
}

// FactGroup is a heading with what stands under it in an object's details.
type FactGroup struct {
	Heading string
	Facts   []Fact
}

// Fact is a label with a text, which may have several lines. One without a text is not shown.
type Fact struct{ Label, Text string }

// Fact gives the object's value for one line of the table, which is of the type Scalar, Records or Members.
func (l Listed) Fact(line *Field) Fact {
	fact := Fact{Label: line.SpecName()}
	if line.HasSection() {
		var names []string
		for _, field := range l.FieldsIn(line) {
			names = append(names, field.Of[0].Name)
		}
		fact.Text = cmp.Or(strings.Join(names, ", "), "none")
		return fact
	}
	value := l.Object.Value(line.Address())
	if lines, isList := l.Def.Lines(line.Address(), value); isList {
		fact.Text = cmp.Or(strings.Join(lines, "\n"), "none")
	} else if !value.IsAbsent() && !value.IsSecret() {
		fact.Text = l.Def.Show(line.Address(), value)
	}
	return fact
}

// Facts gives the Fact of each such line that holds a value of the object.
func (l Listed) Facts() (facts []Fact) {
	for i := range l.Def.Fields {
		line := &l.Def.Fields[i]
		_, isSet := line.Type.(Members)
		switch keyed, isKeyed := line.Type.(Keyed); {
		case isKeyed:
			for _, field := range l.FieldsIn(line) {
				record := l.Object.Value(field).Record()
				text := keyed.Line(record, keyed.mentionsIn(record, l.Cloud.RefTo))
				facts = append(facts, Fact{line.Label + " " + string(field.Key), text})
			}
		case line.Internal, line.Command:
		case (len(line.Write) > 0 || line.Exported) && (isSet || !line.HasSection()):
			facts = append(facts, l.Fact(line))
		}
	}
	return facts
}

// Brief gives an amount in few characters, rounded.
func Brief(unit core.Unit, n float64) string {
	suffix := ""
	switch unit {
	case core.UnitHundredths:
		n /= 100
	case core.UnitKB:
		return Brief(core.UnitMB, n/1024)
	case core.UnitMB:
		for _, suffix = range []string{"M", "G", "T"} {
			if n < 1000 || suffix == "T" {
				break
			}
			n /= 1024
		}
	default:
	}
	if n == 0 {
		return "0"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", n), ".0") + suffix
}
