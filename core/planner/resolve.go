package planner

import (
	"fmt"
	"slices"
	"strings"

	"oneplan/core"
)

// has reports whether a read has been made, and asks for it otherwise.
func (p *planner) has(kind core.Kind, id core.ID) bool {
	read := core.Read{Kind: kind, ID: id}
	if !p.cloud.Made[read] {
		p.needs.Reads[read] = true
	}
	return p.cloud.Made[read]
}

// hasSearched reports whether those VMs have been looked for, and asks for that otherwise.
func (p *planner) hasSearched(term core.VMTerm) bool {
	if !p.cloud.Searched[term] {
		p.needs.VMs[term] = true
	}
	return p.cloud.Searched[term]
}

// byID finds an object, and asks for it if it is unread.
func byID[T core.Identified](p *planner, pool *core.Pool[T], kind core.Kind, id core.ID) (T, core.ReadStatus) {
	item, readStatus := pool.Get(id)
	if readStatus == core.Unread && kind == core.KindVM {
		p.needs.VMsByID[id] = true
	} else if readStatus == core.Unread {
		p.has(kind, id)
	}
	return item, readStatus
}

// byName finds the one object of a name. It reports several, or one that may be hidden from the
// caller, and then gives Forbidden; what is Absent is left for the caller to create or report.
func byName[T core.Identified](s *subject, pool *core.Pool[T], kind core.Kind, name string, origin core.Origin) (found T, readStatus core.ReadStatus) {
	if !s.has(kind, core.NoID) {
		return found, core.Unread
	}
	switch all := pool.Called(name); {
	case len(all) == 1:
		return all[0], core.Seen
	case len(all) > 1:
		var ids []string
		for _, item := range all {
			ids = append(ids, item.Identity().ID.String())
		}
		remedy := "Rename or delete all but one."
		if kind == core.KindNetwork || kind == core.KindImage || kind == core.KindTemplate {
			remedy = "Give the id in place of the name."
		}
		s.block(origin, problemf(core.CodeAmbiguousName, "%s are called %q: ids %s.", core.Count(len(all), noun(kind)), name, core.List(ids, "and")).
			fix("%s", remedy))
	case pool.Unlisted == core.Absent:
		return found, core.Absent
	default:
		s.block(origin, s.hidden(kind, fmt.Sprintf("%q", name), core.DidYouMean(name, pool.Names(), "")))
	}
	return found, core.Forbidden
}

// existing is byName for an object that must be there.
func existing[T core.Identified](s *subject, pool *core.Pool[T], kind core.Kind, name string, origin core.Origin) (T, bool) {
	found, readStatus := byName(s, pool, kind, name, origin)
	if readStatus == core.Absent {
		remedy := "Check the name."
		if kind == core.KindCluster || kind == core.KindGroup {
			remedy = fmt.Sprintf("To create it, add: %s %q {}", kind, name)
		}
		s.block(origin, problemf(core.CodeNotFound, "there is no %s %q.", noun(kind), name).fix("%s", core.DidYouMean(name, pool.Names(), remedy)))
	}
	return found, readStatus == core.Seen
}

func (p *planner) hidden(kind core.Kind, which, suggestion string) *problem {
	return problemf(core.CodeNotVisible, "%s can see no %s %s; the server hides what a user may not use, so it may well exist.", p.site.Caller.Name, noun(kind), which).
		fix("%s", strings.TrimSpace(suggestion+" Run this as a member of the oneadmin group."))
}

func noun(kind core.Kind) string {
	if kind == core.KindVM {
		return "VM"
	}
	return strings.TrimSuffix(string(kind), "_quotas")
}

// mentioned resolves any object but a VM, also one that the plan has created. The ids in leftover need not exist:
// the object that mentions them still holds them.
func (s *subject) mentioned(kind core.Kind, nameOrID core.NameOrID, leftover []core.ID) (core.Ref, bool) {
	if ref, isNew := s.made[label{kind, nameOrID.Name}]; isNew && ref.Zone == s.site.Zone {
		return ref, true
	}
	switch kind {
	case core.KindHost:
		return mentionedIn(s, &s.cloud.Hosts, kind, nameOrID, leftover)
	case core.KindCluster:
		return mentionedIn(s, &s.cloud.Clusters, kind, nameOrID, leftover)
	case core.KindUser:
		return mentionedIn(s, &s.cloud.Users, kind, nameOrID, leftover)
	case core.KindGroup:
		return mentionedIn(s, &s.cloud.Groups, kind, nameOrID, leftover)
	}
	return mentionedIn(s, s.cloud.Referred[kind], kind, nameOrID, leftover)
}

// lacks reports whether there is known to be no host, cluster, user or group of that name.
func (p *planner) lacks(kind core.Kind, name string) bool {
	lacking := map[core.Kind]bool{
		core.KindHost: p.cloud.Hosts.Lacks(name), core.KindCluster: p.cloud.Clusters.Lacks(name),
		core.KindUser: p.cloud.Users.Lacks(name), core.KindGroup: p.cloud.Groups.Lacks(name),
	}
	return name != "" && p.has(kind, core.NoID) && lacking[kind]
}

func mentionedIn[T core.Identified](s *subject, pool *core.Pool[T], kind core.Kind, nameOrID core.NameOrID, leftover []core.ID) (core.Ref, bool) {
	if nameOrID.AnyCase && len(pool.Called(nameOrID.Name)) == 0 {
		if alike := slices.DeleteFunc(pool.Names(), func(name string) bool { return !strings.EqualFold(name, nameOrID.Name) }); len(alike) == 1 {
			nameOrID.Name = alike[0]
		}
	}
	if nameOrID.Name != "" {
		found, ok := existing(s, pool, kind, nameOrID.Name, nameOrID.Origin)
		if !ok {
			return core.Ref{}, false
		}
		nameOrID.ID = found.Identity().ID
	}
	if !s.has(kind, core.NoID) {
		return core.Ref{}, false
	}
	switch found, readStatus := pool.Get(nameOrID.ID); {
	case readStatus == core.Seen:
		named := found.Identity()
		if len(pool.Called(named.Name)) > 1 {
			named.Name += "#" + named.ID.String()
		}
		return s.refTo(kind, named), true
	case slices.Contains(leftover, nameOrID.ID):
		return s.refTo(kind, core.Named{ID: nameOrID.ID, Name: "#" + nameOrID.ID.String()}), true
	case readStatus == core.Absent:
		s.block(nameOrID.Origin, problemf(core.CodeNotFound, "there is no %s with id %d.", kind, nameOrID.ID).fix("Check the id, or give the name."))
	default:
		s.block(nameOrID.Origin, s.hidden(kind, "with id "+nameOrID.ID.String(), ""))
	}
	return core.Ref{}, false
}
