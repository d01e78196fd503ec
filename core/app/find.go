package app

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"oneplan/core"
	"oneplan/core/engine"
	"oneplan/core/kind"
	"oneplan/core/value"
)

// Find gives the objects that names, patterns and ids stand for, as Choose does.
func (s Session) Find(ctx context.Context, def *kind.Def, names []string) ([]core.Ref, error) {
	snapshot, err := s.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	search := func(cloud *core.Snapshot) ([]core.Ref, core.Needs) {
		reader := kind.NewReader(cloud)
		askForNamed(reader, def, names)
		var refs []core.Ref
		for _, object := range (core.Objects[core.Object]{Kind: def.Kind}).All(cloud) {
			if core.Exists(object) {
				refs = append(refs, cloud.Site.RefTo(def.Kind, object.Identity()))
			}
		}
		return refs, reader.Needs
	}
	candidates, _, err := engine.Observe(ctx, s.Cloud, snapshot, search)
	if err != nil || def.Kind.IsSingle() {
		return candidates, err
	}
	return Choose(def, candidates, names)
}

// askForNamed reads no more of a numerous kind than the names can stand for.
func askForNamed(r *kind.Reader, def *kind.Def, names []string) {
	if !def.Numerous {
		r.HasAll(def.Kind)
		return
	}
	byName := core.Term{Property: core.Property{Name: core.PropertyName}, Patterns: true}
	for _, name := range names {
		if id, err := strconv.ParseUint(name, 10, 31); err == nil {
			kind.Get(r, core.Objects[core.Object]{Kind: def.Kind}, core.ID(id))
		} else {
			byName.Values = append(byName.Values, value.Composed(name))
		}
	}
	if len(byName.Values) > 0 {
		r.HasSelected(def.Kind, &core.Selector{Terms: []core.Term{byName}})
	}
}

// IsPlainName is false for a pattern and for an id.
func IsPlainName(name string) bool {
	_, err := strconv.ParseUint(name, 10, 31)
	return err != nil && !strings.ContainsAny(name, "*?")
}

// Choose gives those of the candidates that the names stand for. A plain name must mean only one. If it means none,
// it gives a reference without an id: the plan then creates that object, or says that it is missing.
func Choose(def *kind.Def, candidates []core.Ref, names []string) (chosen []core.Ref, err error) {
	isChosen := map[core.Ref]bool{}
	for _, name := range names {
		pattern := namePattern{text: value.Composed(name)}
		found := slices.DeleteFunc(slices.Clone(candidates), func(ref core.Ref) bool { return !pattern.matches(ref) })
		switch {
		case len(found) == 0 && IsPlainName(name):
			found = []core.Ref{{Kind: def.Kind, ID: core.NoID, Name: pattern.text}}
		case len(found) == 0:
			return nil, fmt.Errorf("there is no %s %s that you may see", def.Kind.Noun(), name)
		case len(found) > 1 && !strings.ContainsAny(name, "*?"):
			return nil, fmt.Errorf("%s can mean the %ss with the ids %s; give the id of one", name, def.Kind.Noun(),
				idsOf(found))
		}
		for _, ref := range found {
			if !isChosen[ref] {
				isChosen[ref] = true
				chosen = append(chosen, ref)
			}
		}
	}
	return chosen, nil
}

func idsOf(refs []core.Ref) string {
	var ids []string
	for _, ref := range refs {
		ids = append(ids, ref.ID.String())
	}
	return core.Some(ids)
}
