package browse

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"oneplan/core"
	"oneplan/core/app"
	"oneplan/core/kind"
	"oneplan/core/kinds"
	"oneplan/core/preview"
	"oneplan/core/value"
	"oneplan/internal/panics"
)

// Page is all that is shown of one object, with its secrets masked.
type Page struct {
	Row    *Row
	Groups []Group
	Charts []Chart
	// Timeline is newest first.
	Timeline []preview.Event
}

// Group is a heading with what stands under it on a page.
type Group struct {
	Heading string
	Facts   []Fact
}

// Fact is a label with a text, which may have several lines.
type Fact struct {
	Label string
	Spans []Span
	// Usage has a bar if the text is an amount of a limit.
	Usage kind.Cell
}

// Span is a part of a text. Its Link has a kind if it is the name of an object that has a page.
type Span struct {
	Text string
	Link core.Ref
}

// PlainFact gives a fact without links.
func PlainFact(label, text string) Fact { return factOf(kind.Fact{Label: label, Text: text}) }

// ReadPage reads an object afresh, with its monitoring and its past. One that is gone or hidden is core.ErrAbsent.
func (v *View) ReadPage(ctx context.Context, service app.Service, key string) (*Page, error) {
	rows, err := v.Pick(ctx, service, []string{key})
	if err != nil || len(rows) == 0 {
		return nil, cmp.Or(err, core.ErrAbsent)
	}
	page := &Page{Row: rows[0]}
	row := page.Row
	if !row.Def.Numerous {
		if row.Listed, err = service.Whole(ctx, row.Listed); err != nil {
			return nil, err
		}
	}
	var belonging []Group
	reads, ctx := panics.NewGroup(ctx, app.DefaultParallelism)
	reads.Go(func() (err error) {
		page.Charts, err = readCharts(ctx, service, row)
		return err
	})
	reads.Go(func() (err error) {
		belonging, err = readBelonging(ctx, service, row)
		return err
	})
	reads.Go(func() error {
		timeline, err := service.Timeline(ctx, row.Listed)
		page.Timeline = preview.Timeline(row.Ref, timeline.Runs, timeline.Deeds, timeline.Outside)
		return err
	})
	var uses []core.Use
	reads.Go(func() (err error) {
		uses, err = service.UsesOf(ctx, row.Ref)
		return err
	})
	err = reads.Wait()
	page.Groups = slices.Concat(Details(row), usedBy(uses), belonging)
	return page, err
}

// usedBy names the objects that refer to a page's own, with a line for each kind and attribute.
func usedBy(uses []core.Use) []Group {
	group := kind.FactGroup{Heading: "Used by"}
	labelOf := func(use core.Use) (string, bool) { return use.By.Kind.Noun() + ", as " + use.Field.String(), true }
	for label, own := range core.Grouped(uses, labelOf) {
		fact := kind.Fact{Label: label}
		var names []string
		for _, use := range own {
			names = append(names, use.By.Name)
			fact.Links = append(fact.Links, use.By)
		}
		fact.Text = strings.Join(names, ", ")
		group.Facts = append(group.Facts, fact)
	}
	return groupsOf([]kind.FactGroup{group})
}

// readBelonging gives the details of what comes with an object, as its quotas do with a user.
func readBelonging(ctx context.Context, service app.Service, row *Row) (groups []Group, _ error) {
	for _, def := range kinds.All {
		if def.BelongsTo != row.Ref.Kind {
			continue
		}
		own := row.Ref
		own.Kind = def.Kind
		view := ViewOf(def.Kind)
		rows, err := view.Pick(ctx, service, []string{KeyOf(own)})
		if err != nil {
			return nil, err
		}
		for _, found := range rows {
			link := Fact{Label: "to change them", Spans: []Span{{Text: preview.Safe(own.String()), Link: own}}}
			groups = append(groups, Group{view.Name, append(groupsOf(def.List.Details(found.Listed))[0].Facts, link)})
		}
	}
	return groups, nil
}

// Details gives what a row's own object says of itself.
func Details(r *Row) []Group {
	given := []kind.FactGroup{{Heading: Title(r.Ref.Kind.Noun()), Facts: r.Facts()}}
	if details := r.Def.List.Details; details != nil {
		given = details(r.Listed)
	}
	if holder := r.Def.BelongsTo; holder != "" {
		fact := kind.Fact{Label: holder.Noun(), Text: r.Ref.Name, Links: r.LinkTo(holder, r.Ref.StandIn())}
		given[0].Facts = slices.Insert(given[0].Facts, 0, fact)
	}
	for _, line := range r.Def.Fields {
		if _, isMap := line.Type.(kind.Texts); isMap {
			given = append(given, textsOf(r, core.Section(line.Name)))
		}
	}
	return groupsOf(given)
}

func groupsOf(given []kind.FactGroup) (groups []Group) {
	for _, g := range given {
		group := Group{Heading: g.Heading}
		for _, fact := range g.Facts {
			if fact.Text != "" {
				group.Facts = append(group.Facts, factOf(fact))
			}
		}
		if group.Facts != nil {
			groups = append(groups, group)
		}
	}
	return groups
}

// factOf cuts the text at the names of its links.
func factOf(given kind.Fact) Fact {
	fact := Fact{Label: preview.Safe(given.Label), Usage: given.Usage}
	rest := strings.ReplaceAll(given.Text, "\r\n", "\n")
	for _, link := range given.Links {
		before, after, isFound := strings.Cut(rest, link.Name)
		if isFound && ViewOf(link.Kind) != nil {
			fact.Spans = append(fact.Spans, Span{Text: preview.SafeLines(before)}, Span{preview.Safe(link.Name), link})
			rest = after
		}
	}
	fact.Spans = append(fact.Spans, Span{Text: preview.SafeLines(rest)})
	return fact
}

func textsOf(r *Row, section core.Section) kind.FactGroup {
	group := kind.FactGroup{Heading: Title(strings.ReplaceAll(string(section), "_", " "))}
	masker := r.Masker()
	var empty []string
	for _, field := range r.Object.FieldsIn(section) {
		switch value := masker.Stored(field); {
		case section == core.SectionTags && slices.Contains(r.Def.List.TagsInDetails, field.Key):
		case value.Reveal() == "" && !value.IsSealed():
			empty = append(empty, string(field.Key))
		default:
			group.Facts = append(group.Facts, kind.Fact{Label: string(field.Key), Text: decoded(field, value)})
		}
	}
	slices.SortFunc(group.Facts, func(a, b kind.Fact) int { return cmp.Compare(a.Label, b.Label) })
	// The server adds many such keys, so they share a line.
	group.Facts = append(group.Facts, kind.Fact{Label: "empty", Text: strings.Join(core.Distinct(empty), ", ")})
	return group
}

// decoded gives the text that a value in base64 stands for. The masker has done that for one with a secret in it.
func decoded(field core.Field, value value.Value) string {
	text, err := base64.StdEncoding.DecodeString(value.Reveal())
	if !field.IsEncoded() || value.IsSecret() || err != nil || !utf8.Valid(text) {
		return value.String()
	}
	return strings.TrimRight(string(text), "\r\n")
}
