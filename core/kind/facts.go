package kind

import (
	"cmp"
	"slices"
	"strings"

	"oneplan/core"
)

// FactGroup is a heading with what stands under it in an object's details.
type FactGroup struct {
	Heading string
	Facts   []Fact
}

// Fact is a label with a text, which may have several lines. One without a text is not shown.
type Fact struct {
	Label, Text string
	// Links are the objects whose names stand in the text, in that order.
	Links []core.Ref
	// Usage has a bar if the text is an amount of a limit.
	Usage Cell
}

// LinkTo refers to another object, unless the caller may not open it.
func (l Listed) LinkTo(of core.Kind, other core.Named) []core.Ref {
	caller := l.Cloud.Site.Caller
	_, status := l.Cloud.Pool(of).Get(other.ID)
	isOwn := of == core.KindOfUsers && other.ID == caller.ID ||
		of == core.KindOfGroups && slices.Contains(caller.Groups, other.ID)
	if other.ID != core.NoID && (status == core.Seen || status == core.Unread && (isOwn || caller.IsAdmin())) {
		return []core.Ref{l.Cloud.Site.RefTo(of, other)}
	}
	return nil
}

// Names gives the fact that names some objects of a kind which has been read.
func (l Listed) Names(label string, of core.Kind, ids ...core.ID) Fact {
	fact := Fact{Label: label}
	var names []string
	for _, id := range ids {
		name := l.Cloud.Pool(of).NameOf(id)
		names = append(names, name)
		fact.Links = append(fact.Links, l.LinkTo(of, core.Named{ID: id, Name: name})...)
	}
	fact.Text = strings.Join(names, ", ")
	return fact
}

// linkIn refers to the object of that kind which a field names, if it names one.
func (l Listed) linkIn(field core.Field, of core.Kind) []core.Ref {
	if of == "" {
		return nil
	}
	if referrer, hasIDs := l.Object.(core.Referrer); hasIDs {
		if other, isKnown := referrer.NamedIn(field); isKnown {
			return l.LinkTo(of, other)
		}
	}
	if called := l.Cloud.Pool(of).Called(l.Object.Value(field).Reveal()); len(called) == 1 {
		return l.LinkTo(of, called[0].Identity())
	}
	return nil
}

// Fact gives the object's value for one line of the table, which is of the type Scalar, Records or Members.
func (l Listed) Fact(line *Field) Fact {
	fact := Fact{Label: line.SpecName()}
	if line.HasSection() {
		var names []string
		for _, field := range l.FieldsIn(line) {
			names = append(names, field.Of[0].Name)
			fact.Links = append(fact.Links, l.LinkTo(field.Of[0].Kind, field.Of[0].StandIn())...)
		}
		fact.Text = cmp.Or(strings.Join(names, ", "), "none")
		return fact
	}
	value := l.Masker().Stored(line.Address())
	if lines, isList := l.Def.Lines(line.Address(), value); isList {
		fact.Text = cmp.Or(strings.Join(lines, "\n"), "none")
	} else if !value.IsAbsent() && !value.IsSecret() {
		fact.Text = l.Def.Show(line.Address(), value)
		scalar, _ := line.Type.(Scalar)
		fact.Links = l.linkIn(line.Address(), scalar.Refers)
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
				record := l.Masker().Stored(field).Record()
				mentions := keyed.mentionsIn(record, l.Cloud.RefTo)
				fact := Fact{Label: line.Label + " " + string(field.Key), Text: keyed.Line(record, mentions)}
				for _, refs := range core.Sorted(mentions) {
					for _, ref := range refs {
						fact.Links = append(fact.Links, l.LinkTo(ref.Kind, ref.StandIn())...)
					}
				}
				facts = append(facts, fact)
			}
		case line.Internal, line.Command:
		case (len(line.Write) > 0 || line.Exported) && (isSet || !line.HasSection()):
			facts = append(facts, l.Fact(line))
		}
	}
	return facts
}
