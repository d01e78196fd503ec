package template

import (
	"strings"

	"oneplan/core"
	"oneplan/core/kind"
	"oneplan/core/model"
	"oneplan/core/plan"
	"oneplan/core/value"
)

func exportLists(listed kind.Listed) (settings []plan.Setting) {
	for _, l := range lists {
		for place, record := range templateOf(listed.Object).List(l.records) {
			if l.unusableSource(listed, record) == "" {
				settings = append(settings, l.exportEntry(listed, l.partAt(listed, place), record)...)
			}
		}
	}
	return settings
}

func entriesLeftOut(listed kind.Listed) (settings []plan.Setting) {
	for _, l := range lists {
		for place, record := range templateOf(listed.Object).List(l.records) {
			if source := l.unusableSource(listed, record); source != "" {
				field := l.partAt(listed, place).With(l.source)
				settings = append(settings, plan.Setting{Field: field, Value: value.Plain(source)})
			}
		}
	}
	return settings
}

func (l list) isExported(listed kind.Listed, place int, record value.Record) bool {
	return l.unusableSource(listed, record) == "" && l.exportEntry(listed, l.partAt(listed, place), record) != nil
}

func (l list) partAt(listed kind.Listed, place int) core.Field {
	part := core.Field{Section: l.blocks}
	if t := listed.Def.Line(string(l.blocks)).Type.(kind.Part); !t.IsMap {
		return part.Member(core.Ref{Kind: t.Of, ID: core.ID(place)})
	}
	return part
}

// unusableSource tells what an entry names if a spec cannot name that, and gives "" otherwise.
func (l list) unusableSource(listed kind.Listed, record value.Record) string {
	source := l.sourceIn(listed.Cloud, listed.Object, record)
	_, status := listed.Cloud.Pool(l.of).Get(source.ID)
	switch {
	case strings.EqualFold(record["network_mode"], "auto"):
		return "the scheduler's choice"
	case status == core.Seen, source == core.Unresolved(""):
		return ""
	case source.Name == "":
		return "#" + source.ID.String() + ", which cannot be found"
	}
	return source.Name + ", which cannot be found"
}

func (l list) exportEntry(listed kind.Listed, part core.Field, record value.Record) (settings []plan.Setting) {
	source := l.sourceIn(listed.Cloud, listed.Object, record)
	if source.ID != core.NoID {
		settings = append(settings, listed.Naming(part.With(l.source), l.of, source.ID))
	}
	for _, field := range listed.Def.Line(string(l.blocks)).Type.(kind.Part).Fields {
		key := core.Key(field.Name)
		text := record[recordKey(key, "")]
		isOfVolatile := key == model.KeyVolatileType || key == model.KeyVolatileFormat
		scalar, isScalar := field.Type.(kind.Scalar)
		if isScalar && !field.Internal && key != l.source && text != "" && scalar.Keeps(text) &&
			(!isOfVolatile || source.ID == core.NoID) {
			settings = append(settings, plan.Setting{Field: part.With(key), Value: value.Plain(text)})
		}
	}
	for _, id := range model.IDsIn(record[model.KeySecurityGroups]) {
		group := listed.Cloud.RefTo(model.KindSecurityGroup, id)
		settings = append(settings, plan.Setting{
			Field: part.With(model.KeySecurityGroups).Member(group),
			Value: value.Member,
		})
	}
	return settings
}
