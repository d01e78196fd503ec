package kind

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"oneplan/core"
	"oneplan/core/value"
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
	// Uses gives, for other kinds, the ids of the objects that one has to do with. The name of each such kind is a
	// term too, and the pages of those objects lead here.
	Uses map[core.Kind]func(Listed) []core.ID
	// Hides reports whether an object has no row.
	Hides func(Listed) bool
	// Forms come before those for the maps of texts, which every list has.
	Forms []EditForm
	// Creation is the form for a new object.
	Creation CreationForm
	// Gauges gives what the first screen shows of an object's room.
	Gauges func(Listed) []Fact
	// Capacity is set for objects that the server monitors. It is in the units of core.Load.
	Capacity func(Listed) (cpu, memory float64)
	// Details gives what is shown of one object, before its maps of texts. By default that is its other fields.
	Details func(Listed) []FactGroup
	// NamedInDetails gives the objects of numerous kinds that Details names. Only those are read for it.
	NamedInDetails func(Listed) []core.Read
	// TagsInDetails are the tags that Details shows in another form.
	TagsInDetails []core.Key
}

// Listed is an object with what was read beside it.
type Listed struct {
	Def    *Def
	Ref    core.Ref
	Object core.Object
	Cloud  *core.Snapshot
	// BusyFor is how long observations have seen the server at its present work on the object. It is only for problems.
	BusyFor time.Duration
	// Skips holds the names of the table's lines that StatedFields leaves out, and that Observe need not have.
	Skips map[string]bool
	// OnlyKeys gives, by the names of some maps, the only keys of those that StatedFields is to have.
	OnlyKeys map[string][]core.Key
}

// Masker gives the masker for the object.
func (l Listed) Masker() *core.Masker { return l.Cloud.Masker(l.Ref, l.Object) }

// FieldsIn gives the object's fields for one line of the table, with the names of its members.
func (l Listed) FieldsIn(line *Field) []core.Field {
	fields := l.Object.FieldsIn(core.Section(line.Name))
	if _, isSet := line.Type.(Members); isSet {
		for _, field := range fields {
			// An object brings the names of members that are too many to list.
			if field.Of[0].Name == "" {
				field.Of[0] = l.Cloud.RefTo(field.Of[0].Kind, field.Of[0].ID)
			}
		}
	}
	return fields
}

// MembersOf gives an entry of List.Uses for one of the objects' sets.
func MembersOf(section core.Section) func(Listed) []core.ID {
	return func(l Listed) (ids []core.ID) {
		for _, field := range l.Object.FieldsIn(section) {
			ids = append(ids, field.Of[0].ID)
		}
		return ids
	}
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
	// Words, if set, matches all that a filter can find here, in lower case. By default those are the Field's choices.
	Words *regexp.Regexp
}

// Cell is what a column shows of one object.
type Cell struct {
	Text string
	Tone core.Tone
	// Rank sorts the cells before their texts do. With HasBar, it is how full the bar is, 1 being all.
	Rank   float64
	HasBar bool
	// Time is set if the text is a time. A filter compares its age.
	Time time.Time
	// Link is the object that the text names, if the caller may open that.
	Link core.Read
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

// StatusColumn shows the server's word for how an object is doing. words is a pattern for all that it can be.
func StatusColumn(words string) Column {
	tones := map[core.Phase]core.Tone{core.Busy: core.Careful, core.Queued: core.Careful, core.Broken: core.Bad}
	cell := func(l Listed) Cell {
		status := l.Object.Status()
		return Cell{Text: strings.ToLower(status.State), Tone: tones[status.Phase]}
	}
	return Column{Heading: "STATE", Cell: cell, Words: regexp.MustCompile("^(" + words + ")$")}
}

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
	scalar, _ := listed.Def.Scalar(c.Field)
	if !scalar.Quoted {
		cell.Rank = core.ParseNumber(value.Reveal())
	}
	for _, link := range listed.linkIn(c.Field, scalar.Refers) {
		cell.Link = core.Read{Kind: link.Kind, ID: link.ID}
	}
	return cell
}

// Brief gives an amount in few characters, rounded.
func Brief(unit value.Unit, n float64) string {
	suffix := ""
	switch unit {
	case value.UnitHundredths:
		n /= 100
	case value.UnitKB:
		return Brief(value.UnitMB, n/1024)
	case value.UnitMB:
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
