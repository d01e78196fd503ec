package planner

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"oneplan/core"
)

// mergeWish joins two blocks' wishes for one thing. A conflict names no value: it may be a secret.
func mergeWish[T comparable](s *subject, what string, into *core.Wish[T], from core.Wish[T]) {
	switch {
	case !into.Given:
		*into = from
	case from.Given && from.Value != into.Value:
		s.conflict(what, into.Origin, from.Origin)
	}
}

func (s *subject) conflict(what string, first, second core.Origin) {
	if first == second {
		s.block(second, problemf(core.CodeConflict, "%s is given two different values.", what).fix("Remove one."))
		return
	}
	s.block(second, problemf(core.CodeConflict, "%s has one value at %s and another at %s.", what, first, second).
		fix("Remove one, or make them the same."))
}

func mergeAttrs(s *subject, section core.Section, into *core.AttrWishes, from core.AttrWishes) {
	for key, wish := range sorted(from) {
		earlier, seen := (*into)[key]
		switch {
		case seen && !earlier.Value.Equal(wish.Value):
			s.conflict(core.Field{Section: section, Key: key}.String(), earlier.Origin, wish.Origin)
		case *into == nil:
			*into = core.AttrWishes{key: wish}
		case !seen || wish.Value.IsSecret():
			(*into)[key] = wish
		}
	}
}

// grouped gathers the items that have the same key, in the order of their first mention.
func grouped[K comparable, T any](items []T, keyOf func(T) (K, bool)) iter.Seq2[K, []T] {
	var order []K
	groups := map[K][]T{}
	for _, item := range items {
		if key, ok := keyOf(item); ok {
			if groups[key] == nil {
				order = append(order, key)
			}
			groups[key] = append(groups[key], item)
		}
	}
	return inOrder(groups, order)
}

// sorted ranges over a map by key, so that the same spec always gives the same plan.
func sorted[M ~map[K]V, K cmp.Ordered, V any](m M) iter.Seq2[K, V] {
	return inOrder(m, slices.Sorted(maps.Keys(m)))
}

func inOrder[M ~map[K]V, K comparable, V any](m M, keys []K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range keys {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}

// distinct sorts the steps and drops repeats, and the 0 that stands for no step.
func distinct(steps []core.StepID) []core.StepID {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(steps))), func(id core.StepID) bool { return id == 0 })
}
