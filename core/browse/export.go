package browse

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/spec"
)

// ExportedKinds are in the order in which an export has them.
var ExportedKinds = []core.Kind{
	core.KindCluster, core.KindHost, core.KindGroup, core.KindUser, core.KindDefaultUserQuotas, core.KindDefaultGroupQuotas, core.KindGroupQuotas, core.KindUserQuotas, core.KindVM,
}

type described struct {
	ref    core.Ref
	values []core.Condition
}

// Export gives the spec that the cloud is now, and what it had to go without. A name may be an id or a
// pattern, and for quotas may end in a colon and a family. With no names it has all the objects of the kinds.
func Export(ctx context.Context, e *engine.Engine, cloud engine.Cloud, kinds []core.Kind, names []string) (draft *spec.Draft, omissions []string, err error) {
	draft = &spec.Draft{}
	unmet, fits := slices.Clone(names), map[string]bool{}
	for _, kind := range kinds {
		objects, err := describeAll(ctx, e, cloud, kind, names)
		if err != nil {
			return nil, nil, err
		}
		called := map[string]int{}
		for _, object := range objects {
			called[object.ref.Name]++
		}
		for _, object := range objects {
			unmet = slices.DeleteFunc(unmet, func(name string) bool { _, meant := means(name, object.ref); return meant })
			if called[object.ref.Name] > 1 && kind != core.KindVM {
				omissions = append(omissions, fmt.Sprintf("%s (%s) is left out: a spec cannot tell it from another of its name.", object.ref, object.ref.ID))
				continue
			}
			for _, held := range object.values {
				setting := spec.Setting{Object: object.ref, Field: held.Field, Value: spec.Typed(held.Field, held.Value)}
				if !isAskedFor(names, setting) {
					continue
				}
				if writable(setting, fits) {
					draft.Put(setting)
				} else {
					omissions = append(omissions, fmt.Sprintf("%s of %s is left out: a spec cannot say %q.", held.Field, object.ref, held.Value))
				}
			}
		}
	}
	if len(unmet) > 0 {
		return nil, nil, fmt.Errorf("there is no %s %s that you may see", kinds[0], core.List(unmet, "or"))
	}
	return draft, omissions, nil
}

// means gives the family that a name narrows the object to, if it is the object's at all.
func means(name string, ref core.Ref) (family core.Family, meant bool) {
	if owner, rest, _ := strings.Cut(name, ":"); ViewOf(ref.Kind) == Quotas && slices.Contains(core.Families, core.Family(rest)) {
		name, family = owner, core.Family(rest)
	}
	// An LDAP user's name is stored with its blanks escaped.
	known, err := url.PathUnescape(ref.Name)
	isKnownAs := err == nil && known != ref.Name && ref.Kind != core.KindVM && core.Glob(strings.ToLower(name), strings.ToLower(known))
	return family, name == ref.ID.String() || core.Glob(name, ref.Name) || isKnownAs
}

func isAskedFor(names []string, setting spec.Setting) bool {
	return len(names) == 0 || slices.ContainsFunc(names, func(name string) bool {
		family, meant := means(name, setting.Object)
		return meant && (family == "" || family == setting.Field.Section)
	})
}

// writable asks once for each value of a field: most are the same on many objects.
func writable(setting spec.Setting, known map[string]bool) bool {
	if setting.Field.HoldsText() {
		return true
	}
	key := fmt.Sprint(setting.Object.Kind, setting.Field.Section, setting.Field.Key, setting.Value)
	if _, asked := known[key]; !asked {
		known[key] = len(spec.Check(setting)) == 0
	}
	return known[key]
}

// readAccounts gives users and groups as rows, though no list shows them.
func readAccounts(ctx context.Context, e *engine.Engine, from engine.Cloud, page func([]*Row)) error {
	cloud, err := e.Browse(ctx, from, core.KindUser, core.KindGroup)
	if err != nil {
		return err
	}
	for _, user := range cloud.Users.All() {
		page([]*Row{objectRow(cloud, core.KindUser, user)})
	}
	for _, group := range cloud.Groups.All() {
		page([]*Row{objectRow(cloud, core.KindGroup, group)})
	}
	return nil
}

func describeAll(ctx context.Context, e *engine.Engine, cloud engine.Cloud, kind core.Kind, names []string) (all []described, err error) {
	var mu sync.Mutex
	read := readAccounts
	if view := ViewOf(kind); view != nil {
		read = view.Read
	}
	err = read(ctx, e, cloud, func(page []*Row) {
		mu.Lock()
		defer mu.Unlock()
		for _, row := range page {
			isNamed := len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { _, meant := means(name, row.Ref); return meant })
			if row.Ref.Kind == kind && isNamed {
				all = append(all, described{row.Ref, engine.Describe(row.Ref, row.Object, row.Cloud)})
			}
		}
	})
	slices.SortFunc(all, func(a, b described) int {
		return cmp.Or(cmp.Compare(a.ref.Name, b.ref.Name), cmp.Compare(a.ref.ID, b.ref.ID))
	})
	return all, err
}
