package preview

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
	"oneplan/core/kinds"
)

const (
	// smallestGroup is how many like entries are folded into one.
	smallestGroup = 4
	namedInGroup  = 12
)

// Objects gives the entry's object or, for a group, all its members'.
func (e Entry) Objects() []core.Ref {
	if e.Members == nil {
		return []core.Ref{e.Object}
	}
	return e.Members
}

// Grouped folds the entries that differ in nothing but their object. Each group stands where its first member did.
func (p Preview) Grouped() Preview {
	members := map[string][]Entry{}
	order := make([]string, len(p.Entries))
	for i, entry := range p.Entries {
		order[i] = entry.gist().signature()
		members[order[i]] = append(members[order[i]], entry)
	}
	var entries []Entry
	for i, entry := range p.Entries {
		if like := members[order[i]]; len(like) < smallestGroup || entry.Object.Kind == "" {
			entries = append(entries, entry)
		} else if like[0].Object == entry.Object {
			entries = append(entries, groupOf(like))
		}
	}
	p.Entries = entries
	return p
}

// differsInGroup stands for a value that is not the same for all members.
const differsInGroup = "(differs)"

// gist is an entry without what is particular to its object: remarks, places, the entries that a set keeps, and a new
// object's owner and short texts.
func (e Entry) gist() Entry {
	e.Rows = slices.Clone(e.Rows)
	e.Findings = slices.Clone(e.Findings)
	for i, row := range e.Rows {
		e.Rows[i].Remark = ""
		isOwn := row.Field == string(core.KeyOwner) || row.Field == "group" || row.isText
		if e.Action == ActionAdd && isOwn && row.Diff == nil {
			e.Rows[i].After = differsInGroup
		}
		if row.isSet {
			e.Rows[i].Diff = slices.DeleteFunc(slices.Clone(row.Diff), func(line string) bool { return line[0] == ' ' })
		}
	}
	for i := range e.Findings {
		e.Findings[i].Object = core.Ref{}
		e.Findings[i].Origin = core.Origin{}
	}
	return e
}

func (e Entry) signature() string {
	return fmt.Sprintf("%q %q %q %q %#v %q %#v %q %q", e.Object.Kind, e.Object.ZoneName, e.Action,
		e.Cost, e.Rows, e.Steps, e.Findings, e.Turn, e.When)
}

func groupOf(like []Entry) Entry {
	group := like[0].gist()
	for i := range group.Rows {
		remark := like[0].Rows[i].Remark
		if !slices.ContainsFunc(like, func(e Entry) bool { return e.Rows[i].Remark != remark }) {
			group.Rows[i].Remark = remark
		}
		after := like[0].Rows[i].After
		if !slices.ContainsFunc(like, func(e Entry) bool { return e.Rows[i].After != after }) {
			group.Rows[i].After = after
		} else if group.Rows[i].Field != string(core.KeyOwner) {
			// The owners stand beside the members' names.
			for _, member := range like {
				group.Rows[i].Diff = append(group.Rows[i].Diff, " "+Safe(member.Object.Name)+": "+member.Rows[i].After)
			}
		}
	}
	for i := range group.Findings {
		origin := like[0].Findings[i].Origin
		origin.Instance = ""
		isElsewhere := func(e Entry) bool {
			return e.Findings[i].Origin.Source != origin.Source || e.Findings[i].Origin.Line != origin.Line
		}
		if !slices.ContainsFunc(like, isElsewhere) {
			group.Findings[i].Origin = origin
		}
	}
	for _, member := range like {
		group.Members = append(group.Members, member.Object)
	}
	group.Title = core.Count(len(like), Safe(group.Object.Kind.Noun()))
	if def := kinds.Of(group.Object.Kind); def != nil && def.BelongsTo != "" {
		group.Title = "the " + strings.ToLower(def.List.Name) + " of " + group.Title
	}
	if zone := group.Object.ZoneName; zone != "" {
		group.Title += " in zone " + Safe(zone)
	}
	return group
}

// Names lists a group's members: all of them if they go without their change, if they are deleted,
// or if all are asked for.
func (e Entry) Names(all bool) string {
	count := len(e.Members)
	if !all && !e.Blocked() && e.Action != ActionNone && e.Action != ActionDelete {
		count = min(count, namedInGroup)
	}
	ownersDiffer := slices.ContainsFunc(e.Members, func(member core.Ref) bool { return member.Owner != e.Object.Owner })
	names := make([]string, count)
	for i, member := range e.Members[:count] {
		names[i] = Safe(member.Name)
		if ownersDiffer {
			names[i] += " (" + Safe(member.Owner) + ")"
		}
	}
	if more := len(e.Members) - count; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
