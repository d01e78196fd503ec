package template

import (
	"cmp"
	"fmt"
	"slices"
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
	case status == core.Seen, source == core.Unresolved(""):
		return ""
	case source.Name == "":
		return "#" + source.ID.String() + ", which cannot be found, so the whole entry is left out"
	}
	return source.Name + ", which cannot be found, so the whole entry is left out"
}

func (l list) exportEntry(listed kind.Listed, part core.Field, record value.Record) (settings []plan.Setting) {
	source := l.sourceIn(listed.Cloud, listed.Object, record)
	if source.ID != core.NoID {
		settings = append(settings, listed.Naming(part.With(l.source), l.of, source.ID))
	}
	if source.ID != core.NoID && l.isByName(record) {
		settings = append(settings, plan.Setting{Field: part.With(core.Key(byName.Name)), Value: value.Bool(true)})
	}
	t := listed.Def.Line(string(l.blocks)).Type.(kind.Part)
	for key, text := range core.Sorted(record) {
		attribute := core.Key(cmp.Or(t.Extra.Attributes[key.ServerName()], string(key)))
		if t.IsExtra(core.Key(key.ServerName())) {
			attribute = core.Key(key.ServerName())
		}
		if attribute != l.source && attribute != model.KeySecurityGroups {
			// A template keeps a word in the letter case that it was given in.
			if scalar, _ := t.Scalar(attribute); scalar.Choices != nil {
				text = strings.ToLower(text)
			}
			settings = append(settings, listed.PartSetting(part.With(attribute), text))
		}
	}
	if l.of != model.KindNetwork {
		return settings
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

// portable names the owners and the images of files, where a template has their ids.
func portable(l kind.Listed, e *kind.Exported) {
	for i, setting := range e.Block.Settings {
		text := setting.Value.Reveal()
		if owner, isOwnersID := strings.CutSuffix(string(setting.Field.Key), "_UID"); isOwnersID &&
			!setting.Field.HoldsText() {
			e.Block.Settings[i].Field.Key = core.Key(owner + "_UNAME")
			name := l.Cloud.Pool(model.KindUser).NameOf(core.ID(core.ParseNumber(text)))
			e.Block.Settings[i].Value = value.Plain(name)
		}
		if setting.Field.HoldsText() && model.FileUse.MatchString(text) {
			named := model.FileUse.ReplaceAllStringFunc(text,
				func(use string) string { return fileByName(l.Cloud, use) })
			e.Block.Settings[i].Value = value.Plain(named)
		}
	}
	for _, list := range lists {
		list.withoutPlaces(l.Def, e.Block.Settings)
	}
	e.Block.Set(core.Field{Key: keyCreate}, value.Bool(true))
}

// withoutPlaces lets each entry that its image or network tells from all others go without its id. The others are
// numbered anew, because an entry before them may have been left out.
func (l list) withoutPlaces(def *kind.Def, settings []plan.Setting) {
	if def.Line(string(l.blocks)).Type.(kind.Part).IsMap {
		return
	}
	var places []core.ID
	sourceAt := map[core.ID]string{}
	uses := map[string]int{}
	for _, setting := range settings {
		if field := setting.Field; field.Section == l.blocks {
			places = append(places, field.Of[0].ID)
			if field.Key == l.source {
				sourceAt[field.Of[0].ID] = setting.Value.Reveal()
				uses[setting.Value.Reveal()]++
			}
		}
	}
	places = core.Distinct(places)
	for i, setting := range settings {
		if setting.Field.Section != l.blocks {
			continue
		}
		part := setting.Field.Of[0]
		if source := sourceAt[part.ID]; uses[source] == 1 {
			part = core.Ref{Kind: part.Kind, ID: core.NoID, Name: source}
		} else {
			part.ID = core.ID(slices.Index(places, part.ID))
		}
		settings[i].Field.Of = slices.Concat([]core.Ref{part}, setting.Field.Of[1:])
	}
}

// fileByName gives a $FILE with its image's name and owner in place of the id.
func fileByName(cloud *core.Snapshot, use string) string {
	for _, reference := range model.FileReferences(core.Field{}, use) {
		if image, status := model.Images.Get(cloud, reference.To.ID); status == core.Seen {
			return fmt.Sprintf(`$FILE[IMAGE="%s", IMAGE_UNAME="%s"]`, image.Name, image.Owner.Name)
		}
	}
	return use
}

// lackOfVMGroup has an exact export say that a template is in no VM group.
func lackOfVMGroup(l kind.Listed) []core.Field {
	if len(templateOf(l.Object).List(model.SectionVMGroupList)) > 0 {
		return nil
	}
	return []core.Field{{Section: sectionVMGroup, Key: core.KeyName}}
}
